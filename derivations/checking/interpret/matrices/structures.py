"""The structure that a square matrix may have though no words give it one: by custom, or for the sake of argument."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from msgspec.structs import replace
from sympy import Expr

from derivations.checking.page.heads import stem_of
from derivations.checking.page.outline import Statement
from derivations.checking.prose.names import name_used
from derivations.checking.shapes.matrices import PageMatrices, Rival
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.matrices import Matrix, Structure, Transpose

_COVARIANCE = "Sigma"
_MOST_MATRICES = 4


def by_custom(matrices: Sequence[Matrix], page: PageMatrices, at: Statement) -> Iterator[Rival]:
    """Σ is a covariance matrix."""
    for matrix in _open(matrices, page, at, Structure.GENERAL):
        if stem_of(matrix) == _COVARIANCE:
            yield _supposing([matrix], Structure.DEFINITE)


def unsaid(matrices: Sequence[Matrix], page: PageMatrices, at: Statement) -> Iterator[Rival]:
    """Writers often leave out that a matrix is symmetric or definite. The mildest suppositions come first."""
    general = _open(matrices, page, at, Structure.GENERAL)
    indefinite = general + _open(matrices, page, at, Structure.SYMMETRIC)
    for structure, weaker in ((Structure.SYMMETRIC, general), (Structure.DEFINITE, indefinite)):
        for group in [*combinations(weaker[:_MOST_MATRICES], 1), *([weaker] if weaker[1:] else [])]:
            yield _supposing(group, structure)


def mirrored_blocks(matrices: Sequence[Matrix]) -> Iterator[Rival]:
    """Σ_ba is the transpose of Σ_ab, as is Σ_yx of Σ_xy."""
    swaps: dict[Expr, Expr] = {}
    for first, second in combinations(matrices, 2):
        ours, theirs = name_used(first), name_used(second)
        if ours.subscript and ours == replace(theirs, subscript=theirs.subscript[::-1]):
            swaps |= {second: Transpose(first)} if first.shape == second.shape[::-1] else {}
    for second, transpose in islice(swaps.items(), 1):
        phrase = words("how.equation", left=spelt(second), right=spelt(transpose))
        yield swaps, Assumption(phrase, Origin.GUESSED)


def _open(matrices: Sequence[Matrix], page: PageMatrices, at: Statement, structure: Structure) -> list[Matrix]:
    square = (m for m in matrices if m.shape[0] == m.shape[1] and m.structure is structure)
    return [matrix for matrix in square if not page.is_unrestricted(matrix, at)]


def _supposing(matrices: Sequence[Matrix], structure: Structure) -> Rival:
    swaps: dict[Expr, Expr] = {matrix: Matrix(matrix.label, *matrix.shape, structure) for matrix in matrices}
    key = "matrix_step.structure" if len(matrices) == 1 else "matrix_step.structures"
    phrase = words(key, names=tuple(map(spelt, matrices)), structure=structure.value)
    return swaps, Assumption(phrase, Origin.GUESSED)
