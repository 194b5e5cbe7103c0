"""Whether a formula with vectors and matrices, as a student types it, is the key's."""

import re

from msgspec.structs import replace
from sympy import Expr, Indexed, Symbol, Tuple

from derivations.exams.key import record
from derivations.exams.marking.formulas import FormulaMarker
from derivations.exams.marking.sentences import DoubtError
from derivations.phrases import words
from derivations.reading.names.vocabulary import Ambiguity
from derivations.reading.shapes.shapes import Shapes, key_of
from derivations.terms.matrices import Inverse, Matrix, ShapeError, is_number, shape_of
from derivations.terms.symbols import vector

_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec|pmb)(?![A-Za-z]) ?(?:\{(\\?[A-Za-z]+)\})?")
_SIGMA = re.compile(r"𝚺|Σ(?! ?_?[{(]?[nijk]\b|[ₙᵢⱼₖ])")
# The spellings of R, MATLAB and NumPy. The T of X^TX is no part of a name TX.
_KEYBOARD = {
    r"%\*%|@": "*",
    r"\bsolve\(": "inv(",
    r"\bt(\([^()]*\))": r"\1^T ",
    r"\.T\b|\^T(?=[^\W\d])": "^T ",
}


class _MisfitError(DoubtError):
    """An answer whose shapes do not fit each other, or the key's."""


class MatrixFormulaMarker(FormulaMarker):
    """An answer is read as if its names were numbers, and is then given the shapes that they have in the key."""

    def __init__(self, answer: record.Formulas) -> None:
        super().__init__(answer)
        self._vocabulary = replace(self._vocabulary, has_matrices=True)
        self._shapes = Shapes.of([self._stated, *self._context.definitions])

    def _as_typed(self, names: set[Expr]) -> set[Expr]:
        whole = [matrix for matrix in self._stated.atoms(Matrix) if not matrix.indices]
        return names - {matrix.base for matrix in whole} | {Symbol(key_of(matrix).name) for matrix in whole}

    def _mean_of(self, entry: Indexed) -> tuple[Expr, Expr]:
        name, term = super()._mean_of(entry)
        matrix = next((matrix for matrix in self._stated.atoms(Matrix) if matrix.base == entry.base), None)
        return (name, term) if matrix is None else (matrix.named(vector(name.name)), matrix.named(term))

    def _raised(self, formula: Expr, power: Expr) -> Expr:
        return super()._raised(formula, power) if is_number(formula) else Inverse(formula)

    def _respelt(self, text: str) -> str:
        """Bold or not, a name is the same. Where the model has a Σ, only one with an index is a sum."""
        text = _BOLD.sub(lambda found: f" {found[1] or ''}", text).replace(" _", "_").replace("{ ", "{")
        if any(name.startswith("Sigma") for name in self._symbols):
            text = _SIGMA.sub(r" \\Sigma" if "\\" in text else " Sigma", text)
            text = re.sub(r"(?<=Sigma)(?=[^\W_0-9₀-₉])", " ", text)
        for pattern, replacement in _KEYBOARD.items():
            text = re.sub(pattern, replacement, text)
        if not any("prime" in name for name in self._symbols):
            text = re.sub("['′’]", "^T ", text)
        return super()._respelt(text.strip())

    def _is_formula(self, text: str, formula: Expr) -> bool:
        """Nothing is divided by a matrix, so 1/N S has only one reading."""
        try:
            return super()._is_formula(text, formula)
        except _MisfitError:
            return self._agrees(self._read(text, frozenset({Ambiguity.OTHER_DENOMINATOR})).expr, formula)

    def _undefined(self, expr: Expr) -> set[Expr]:
        return super()._undefined(expr) - {Symbol("T"), Symbol("I")}

    def _translated(self, expr: Expr, formula: Expr) -> Expr:
        try:
            typed = self._shapes.typed(super()._translated(expr, formula), shape_of(formula))
        except ShapeError as error:
            raise _MisfitError(words("doubt.shapes", cause=str(error))) from None
        # The reader labels y apart from y_n in its own way, which need not be the key's.
        named = {key_of(m): m for m in Tuple(self._stated, *self._context.definitions).atoms(Matrix) if not m.indices}
        return typed.xreplace({m: named[key_of(m)] for m in typed.atoms(Matrix) if key_of(m) in named})
