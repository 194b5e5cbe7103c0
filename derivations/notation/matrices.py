"""The notation of vectors and matrices."""

from collections.abc import Sequence

from msgspec.structs import replace
from sympy import Sum

from derivations.notation import names
from derivations.notation.arithmetic import multiplied
from derivations.notation.boxes import (
    BARS,
    DOUBLE_BARS,
    NEGATE,
    SQUARE,
    THICK,
    Box,
    Mark,
    Rank,
    Role,
    fenced,
    held,
    joint,
    listed,
    raised,
    row,
    separated,
    subscript,
    unbreakable,
)
from derivations.notation.order import is_matrix
from derivations.notation.typesetter import Typesetter, notation
from derivations.terms.matrices import (
    Blocks,
    Determinant,
    Diagonal,
    Dot,
    Entry,
    Identity,
    InSpace,
    Inverse,
    Matrix,
    MultivariateGamma,
    Norm,
    Ones,
    Stack,
    Trace,
    Transpose,
    Unit,
    shape_of,
)
from derivations.terms.symbols import Name
from derivations.terms.written import Bracket

_TOP = Mark(r"^\top", "ᵀ", 0.67)
_DOTS_DOWN = row(Mark(r"\vdots", "…", 0.28))
_DOTS_ALONG = row(Mark(r"\ldots", "…", 1.17))


@notation(Matrix)
def _matrix(expr: Matrix, typeset: Typesetter) -> Box:
    return names.name(expr.base.name, [typeset.script(index) for index in expr.indices], bold=True)


@notation(Identity)
def _identity(expr: Identity, typeset: Typesetter) -> Box:
    return names.name("I", bold=True)


@notation(Ones)
def _ones(expr: Ones, typeset: Typesetter) -> Box:
    return row(Mark(r"\mathbf{1}", "𝟏", 0.58))


@notation(Unit)
def _unit(expr: Unit, typeset: Typesetter) -> Box:
    return names.name("e", [typeset.script(expr.args[0])], bold=True)


@notation(Entry)
def _entry(expr: Entry, typeset: Typesetter) -> Box:
    """w_j and A_{i,j}, but [m_0]_j and [A⁻¹]_{i,j}. The letter of an entry of Σ would be read as a sum."""
    matrix, down, across = expr.args
    indices = [typeset.script(index) for index in ((down,) if shape_of(matrix)[1] == 1 else (down, across))]
    if isinstance(matrix, Matrix) and not matrix.indices:
        name = Name.of(matrix.base.name)
        if not name.subscript and name.stem not in ("Sigma", "Pi"):
            return names.name(matrix.base.name, indices)
    return row(fenced(typeset(matrix), SQUARE), subscript(names.index_list(indices)))


@notation(Transpose)
def _transpose(expr: Transpose, typeset: Typesetter) -> Box:
    return row(held(typeset(expr.args[0]), Rank.ATOM), _TOP, rank=Rank.RAISED)


@notation(Inverse)
def _inverse(expr: Inverse, typeset: Typesetter) -> Box:
    return raised(typeset(expr.args[0]), row(NEGATE, names.number("1")))


@notation(Dot)
def _dot(expr: Dot, typeset: Typesetter) -> Box:
    return multiplied([Bracket(factor) if isinstance(factor, Sum) else factor for factor in expr.args], typeset)


@notation(Trace)
def _trace(expr: Trace, typeset: Typesetter) -> Box:
    return _operator("tr", typeset(expr.args[0]))


@notation(Determinant)
def _determinant(expr: Determinant, typeset: Typesetter) -> Box:
    # Bars round a number would be its absolute value.
    inside = typeset(expr.args[0])
    return fenced(inside, BARS) if is_matrix(expr.args[0]) else names.determinant(inside)


@notation(Norm)
def _norm(expr: Norm, typeset: Typesetter) -> Box:
    box = fenced(typeset(expr.args[0]), DOUBLE_BARS)
    return box if 1 in shape_of(expr.args[0]) else row(box, subscript(names.name("F")))


@notation(Diagonal)
def _diagonal(expr: Diagonal, typeset: Typesetter) -> Box:
    if not isinstance(expr.args[0], Stack):
        return _operator("diag", typeset(expr.args[0]))
    first, last = _ends(expr.args[0], typeset)
    return _operator("diag", listed([first, _DOTS_ALONG, last]))


@notation(Stack)
def _stack(expr: Stack, typeset: Typesetter) -> Box:
    first, last = _ends(expr, typeset.in_fraction)
    return _array([[first], [_DOTS_DOWN], [last]])


@notation(Blocks)
def _blocks(expr: Blocks, typeset: Typesetter) -> Box:
    return _array([[typeset.in_fraction(block) for block in blocks] for blocks in expr.args])


@notation(InSpace)
def _in_space(expr: InSpace, typeset: Typesetter) -> Box:
    rows, columns = shape_of(expr.args[0])
    sizes = separated(map(typeset.script, (rows,) if columns == 1 else (rows, columns)), Mark(r" \times ", "×", 0.78))
    space = raised(row(Mark(r"\mathbb{R}", "ℝ", 0.72)), sizes)
    return unbreakable(row(typeset(expr.args[0]), joint(r"\in", "∈", 0.67, THICK), space, rank=Rank.RELATION))


@notation(MultivariateGamma)
def _multivariate_gamma(expr: MultivariateGamma, typeset: Typesetter) -> Box:
    argument, size = expr.args
    return row(Mark(r"\Gamma", "Γ", 0.63), subscript(typeset.script(size)), fenced(typeset(argument)))


def _operator(letters: str, inside: Box) -> Box:
    return row(replace(names.word(letters), role=Role.UPRIGHT), fenced(inside))


def _ends(stack: Stack, typeset: Typesetter) -> list[Box]:
    body, (index, *ends) = stack.args
    return [typeset(body.xreplace({index: end})) for end in ends]


def _array(rows: Sequence[Sequence[Box]]) -> Box:
    latex = r" \\ ".join(" & ".join(cell.latex for cell in cells) for cells in rows)
    text = "; ".join(", ".join(cell.text for cell in cells) for cells in rows)
    width = sum(max(cell.width for cell in column) + 1 for column in zip(*rows, strict=True)) + 0.34
    return row(Mark(rf"\begin{{bmatrix}} {latex} \end{{bmatrix}}", f"[{text}]", width, tall=True))
