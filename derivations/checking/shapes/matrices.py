"""What a step may assume about the vectors and matrices in it, and what their author may have left unsaid."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sympy import Basic, Expr, Gt, Indexed, Ne, S, Symbol, Tuple

from derivations.checking.page.heads import sizes_in, uses_in
from derivations.checking.page.outline import Statement
from derivations.checking.prose.shapes import Trait
from derivations.checking.shapes.scope import MADE_UP, Scope
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.reading.shapes.keys import Key
from derivations.reading.shapes.shapes import key_of
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.matrices import (
    Determinant,
    Dot,
    Entry,
    Identity,
    Inverse,
    Matrix,
    Structure,
    Trace,
    Transpose,
    shape_of,
)
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name, name_of

Rival = tuple[dict[Expr, Expr], Assumption]

_SMALL_SIZES = (S(2), S(3), S(4))
_SIZE_LETTERS = frozenset("DdkKmMnNpPqT")


class PageMatrices:
    def __init__(self, scopes: dict[Statement, Scope]) -> None:
        self._scopes = scopes

    def guesses(self, exprs: Sequence[Basic], at: Statement) -> list[Assumption]:
        """What holds for matrices holds for numbers too, so only the reverse is a guess, as is an old structure."""
        return [_guess(phrase) for phrase in self._guesses(exprs, at)]

    def _guesses(self, exprs: Sequence[Basic], at: Statement) -> Iterator[Phrase]:
        for matrix, scope in self._matrices(exprs, at):
            said = [notice for notice in scope.in_force(key_of(matrix), at) if notice.traits]
            is_old = said and all(at.is_apart_from(notice.statement) for notice in said)
            if is_old and matrix.structure is not Structure.GENERAL and key_of(matrix) not in scope.covariances:
                yield words("shaping.still", name=spelt(matrix), structure=matrix.structure.value)
            if matrix.shape[1] == 1 and not scope.is_declared(key_of(matrix)) and not _is_bold(matrix, scope):
                yield words("shaping.is_vector", name=spelt(matrix))

    def is_declared(self, exprs: Sequence[Basic], at: Statement) -> bool:
        """Whether the page itself gives each of the matrices its shape."""
        has_own_sizes = not any(MADE_UP in size.name for size in sizes_in(Tuple(*exprs)))
        return has_own_sizes and all(scope.is_declared(key_of(m)) for m, scope in self._matrices(exprs, at))

    def is_unrestricted(self, matrix: Matrix, at: Statement) -> bool:
        """Whether the words call it arbitrary, or deny that it is symmetric."""
        said = (n.said for _, scope in self._matrices([matrix], at) for n in scope.in_force(key_of(matrix), at))
        return any(s.is_unrestricted or (not s.is_affirmed and Trait.SYMMETRIC in s.traits) for s in said)

    def conditions(self, exprs: Sequence[Basic], at: Statement) -> list[Basic]:
        conditions: list[Basic] = []
        for matrix, scope in self._matrices(exprs, at):
            traits, is_square = scope.traits(key_of(matrix), at), matrix.shape[0] == matrix.shape[1]
            if is_square and traits & {Trait.INVERTIBLE, Trait.FULL_RANK} and not matrix.structure.is_definite:
                conditions.append(Ne(Determinant(matrix), 0, evaluate=False))
            elif Trait.FULL_RANK in traits and any(_has_gram(expr, matrix) for expr in exprs):
                conditions.append(Gt(Determinant(Dot(Transpose(matrix), matrix)), 0, evaluate=False))
        return conditions

    def rivals(self, exprs: Sequence[Basic], at: Statement) -> list[Rival]:
        """Substitutions under which a step that fails may be right."""
        whole, rivals = Tuple(*exprs), list[Rival]()
        letters = [use for use in uses_in(whole) if isinstance(use, Symbol) and use.name in _SIZE_LETTERS]
        for size in sorted((size for size in sizes_in(whole) if MADE_UP in size.name), key=str):
            rivals += [({size: n}, _guess(words("shaping.is_size", name=spelt(n)))) for n in (*letters, *_SMALL_SIZES)]
        marked = Tuple(*atoms(whole, Transpose, Trace, Determinant))
        diagonal: dict[Expr, Expr] = {}
        for matrix, scope in self._matrices(exprs, at):
            if Trait.DIAGONAL in scope.traits(key_of(matrix), at) and matrix.structure is Structure.SYMMETRIC:
                diagonal[matrix] = Matrix(matrix.label, *matrix.shape, Structure.DIAGONAL)
            is_shown = scope.is_declared(key_of(matrix)) or _is_bold(matrix, scope) or marked.has(matrix)
            if not is_shown and matrix.shape[0] == matrix.shape[1] and Name.of(name_of(matrix)).stem != "Sigma":
                number = Symbol(name_of(matrix)) * Identity(matrix.shape[0])
                rivals.append(({matrix: number}, _guess(words("shaping.is_number", name=spelt(matrix)))))
        names = tuple(map(spelt, diagonal))
        return [*rivals, *([(diagonal, _guess(words("shaping.diagonal_entries", names=names)))] if diagonal else [])]

    def doubt(self, exprs: Sequence[Basic], at: Statement) -> Phrase | None:
        """Why random matrices of these shapes may not be what the author means."""
        for matrix, scope in self._matrices(exprs, at):
            if name_of(matrix) == "J" and Tuple(*exprs).has(Determinant(matrix)):
                return words("shaping.jacobian")
            if key_of(matrix) in scope.defined:
                continue
            is_unit = matrix.indices and name_of(matrix) == "e"
            if is_unit or any(Trait.SPECIAL in notice.said.traits for notice in scope.all_about(key_of(matrix))):
                return words("shaping.special", name=spelt(matrix))
            if mirror := next((m for m, _ in self._matrices(exprs, at) if _are_mirrored(matrix, m)), None):
                return words("shaping.mirrored", first=spelt(matrix), second=spelt(mirror))
            free = (use for use in uses_in(Tuple(*exprs)) if _key(use) not in scope.defined)
            if part := next((use for use in free if _may_be_part(use, matrix)), None):
                return words("shaping.part", part=spelt(part), whole=spelt(matrix))
        return None

    def with_entries(self, exprs: Sequence[Expr]) -> list[Expr]:
        """A statement about numbers calls y_i what one about the vector y calls an entry of it."""
        whole = Tuple(*exprs)
        matrices = {matrix.base: matrix for matrix in atoms(whole, Matrix)}
        entries = {}
        for entry in (entry for entry in atoms(whole, Indexed) if entry.base in matrices):
            matrix = matrices[entry.base]
            own, places = entry.indices[: len(matrix.indices)], list(entry.indices[len(matrix.indices) :])
            if places and len(places) == sum(size != 1 for size in matrix.shape):
                place = [S.One if size == 1 else places.pop(0) for size in matrix.shape]
                entries[entry] = Entry(matrix.named(entry.base[own] if own else entry.base), *place)
        return [expr.xreplace(entries) for expr in exprs]

    def _matrices(self, exprs: Sequence[Basic], at: Statement) -> list[tuple[Matrix, Scope]]:
        scope = self._scopes.get(at)
        return [(matrix, scope) for matrix in sorted(atoms(Tuple(*exprs), Matrix), key=str)] if scope else []


def _guess(phrase: Phrase) -> Assumption:
    return Assumption(phrase, Origin.GUESSED)


def _is_bold(matrix: Matrix, scope: Scope) -> bool:
    return key_of(matrix).twin in scope.shapes.names


def _has_gram(expr: Basic, matrix: Matrix) -> bool:
    """Whether it inverts XᵀX. "Full rank" alone does not say which way round a matrix is the longer."""
    products = (product for inverse in atoms(expr, Inverse) for product in atoms(inverse, Dot))
    return any(product.args[0] == Transpose(matrix) and product.args[-1] == matrix for product in products)


def _may_be_part(use: Expr, whole: Matrix) -> bool:
    """x_i may be a row of X, β_0 an entry of β, and Σ_11 a block of Σ."""
    ours, theirs = (Name.of(name_of(each)) for each in (use, whole))
    if whole.indices or theirs.subscript or use == whole or ours.accents != theirs.accents:
        return False
    is_alike = ours.stem.lower() == theirs.stem.lower() if _key(use).indices else ours.stem == theirs.stem
    return is_alike and bool(_key(use).indices or ours.subscript) and shape_of(use) != whole.shape


def _are_mirrored(first: Matrix, second: Matrix) -> bool:
    """As the blocks Σ_ab and Σ_ba are."""
    ours, theirs = (Name.of(name_of(each)) for each in (first, second))
    return ours != theirs and replace(ours, subscript=ours.subscript[::-1]) == theirs


def _key(use: Expr) -> Key:
    return key_of(use) if isinstance(use, Matrix) else Key.of(use)
