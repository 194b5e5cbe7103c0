"""Names get their shapes from declarations and from use."""

import pytest
from sympy import Dummy, Symbol

from derivations.reading.formulas.formula import unambiguous
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.shapes.inference import Use, infer_shapes
from derivations.reading.shapes.shapes import Declared, Shapes
from derivations.reading.syntax.parser import parse_text
from derivations.reading.syntax.tokens import Dialect
from derivations.terms.matrices import NUMBER, Dot, Identity, Inverse, Matrix, ShapeError, Structure, Transpose
from derivations.terms.symbols import vector
from derivations.terms.written import plain

D, M, n = map(Symbol, "DMn")
SIZE = Dummy("D")
COLUMN, SQUARE = (SIZE, 1), (SIZE, SIZE)


def draft(text):
    dialect = Dialect.typed(text)
    vocabulary = Vocabulary(indices=frozenset("n"), is_closed=True, has_matrices=True)
    return unambiguous(parse_text(text, dialect), dialect, vocabulary)


def typed(text, shape, structure=Structure.GENERAL):
    return plain(infer_shapes([Use((draft(text),), shape, structure)]).typed(draft(text), shape))


def matrix(name, rows, columns=1, structure=Structure.GENERAL):
    return Matrix(vector(name), rows, columns, structure)


@pytest.mark.parametrize("text", ["w^T*x_n", r"w^\top x_n", r"\mathbf{w}^{\mathsf T} \mathbf{x}_n", "transpose(w)*x_n"])
def test_a_transposed_name_is_a_vector_and_so_is_what_it_meets(text):
    assert typed(text, NUMBER) == Dot(Transpose(matrix("w", D)), Matrix(vector("x")[n], D, 1))


def test_sizes_are_no_more_equal_than_use_demands():
    assert typed("A*z + b", COLUMN) == Dot(matrix("A", D, M), matrix("z", M)) + matrix("b", D)


def test_the_last_small_letter_is_the_vector():
    assert typed("c*m", COLUMN) == Symbol("c") * matrix("m", D)


R = matrix("R", D, D, Structure.DEFINITE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v*R", Symbol("v") * R),
        ("R/v", R / Symbol("v")),
        ("inv(R)", Inverse(R)),
        ("R^-1", Inverse(R)),
        ("v*I", Symbol("v") * Identity(D)),
        ("0", 0),
    ],
)
def test_a_covariance_is_built_around_a_definite_matrix(text, expected):
    assert typed(text, SQUARE, Structure.DEFINITE) == expected


def test_only_the_middle_of_a_sandwich_is_definite():
    structures = {m.base.name: m.structure for m in typed("A*S*A^T + R", SQUARE, Structure.DEFINITE).atoms(Matrix)}
    assert structures == {"A": Structure.GENERAL, "S": Structure.DEFINITE, "R": Structure.DEFINITE}


def test_declared_sizes_are_never_made_equal():
    shapes = infer_shapes([Use((draft("X*X"),))], {Symbol("X"): Declared((n, D))})
    with pytest.raises(ShapeError, match="a n × D matrix cannot multiply a n × D one"):
        shapes.typed(draft("X*X"))


def test_an_inner_product_among_factors_is_a_number():
    x, y = matrix("x", D), matrix("y", M)
    assert plain(Shapes.of([x, y]).typed(draft("x^T*x*y"))) == Dot(Transpose(x), x) * y
