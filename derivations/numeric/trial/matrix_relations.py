"""Whether a claim between matrices holds at one point. The entries are compared as numbers are."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import cycle

from msgspec.structs import replace
from sympy import Expr

from derivations.numeric.compile.matrices import is_matrix_valued
from derivations.numeric.evaluate.arithmetic import Arithmetic, precise
from derivations.numeric.evaluate.array import Value, grid_of, is_matrix, size_of
from derivations.numeric.evaluate.frame import Effort
from derivations.numeric.evaluate.numerals import rounding_of
from derivations.numeric.evaluate.obstacles import Undecided, Undefined
from derivations.numeric.linear.operations import filled, spelt_out
from derivations.numeric.sample.comparison import Comparison, Sides
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.refutation import refuted
from derivations.numeric.sample.sampling import Sampler
from derivations.numeric.trial.newton import NearestRoot
from derivations.numeric.trial.relations import PointTest
from derivations.phrases import words
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Blocks, Transpose, is_number
from derivations.terms.written import Bracket

Rounding = tuple[Fraction, Fraction] | None  # a value and a unit in its last digit, unless an entry is meant exactly


def is_between_matrices(claim: Claim) -> bool:
    return any(is_matrix_valued(part) or isinstance(part, Blocks) for part in claim.parts)


class MatrixTest(PointTest):
    def __init__(self, claim: Claim, sampler: Sampler) -> None:
        if claim.sign not in (Sign.EQUAL, Sign.ABOUT):
            raise Undecided(words("undecided.matrix_relation"))
        if claim.sign is Sign.ABOUT and not claim.solves and not _roundings(claim.right) and _roundings(claim.left):
            claim = replace(claim, left=claim.right, right=claim.left)
        super().__init__(claim, sampler)
        self._roundings = _roundings(claim.right) if claim.sign is Sign.ABOUT else []

    def __call__(self, point: Point) -> bool:
        if not self._roundings:
            return max(self._test_order(left, right, point) for left, right in self._pairs)
        claim = self._claim
        if claim.solves:
            units = [rounding[1] if rounding else 0 for rounding in self._roundings]
            read: Sides = cache(NearestRoot(claim, units, point))
        else:
            read = self._sides(claim.left, claim.right, point)
        is_approximate = self._is_approximate(point, *claim.parts)
        roundings = cycle(self._roundings)  # 0.00 speaks for all entries

        def differs(entry: Sides) -> bool:
            if rounding := next(roundings):
                return self._misrounded(entry, point, is_approximate, *rounding) is not None
            return bool(self._compare_sides(entry, point, is_approximate).order)

        if (found := _compared(read, differs)).order:
            raise refuted(point, found, "refuted.other_root" if claim.solves else "refuted.rounding")
        return True

    def _sides(self, left: Expr, right: Expr, point: Point) -> Sides:
        """Read once for all entries. A side that is written as 0 takes the size of the other."""
        read, is_zero = super()._sides(left, right, point), [not self._compile(side).reads for side in (left, right)]

        @cache
        def sides(math: Arithmetic, effort: Effort) -> tuple[Value, Value]:
            frame, values = point.frame(math, effort), list(read(math, effort))
            for side in (0, 1):
                if is_zero[side] and not is_matrix(values[side]) and not values[side]:
                    values[side] = filled(frame, size_of(values[1 - side]), 0)
            return spelt_out(frame, values[0]), spelt_out(frame, values[1])

        return sides

    def _numbers(self, left: Expr, right: Expr, point: Point) -> list[Sides]:
        return _entries(self._sides(left, right, point))

    def _compare(self, left: Expr, right: Expr, point: Point) -> Comparison:
        """The order is 1 if they differ in any way."""
        is_approximate, seen = self._is_approximate(point, left, right), []

        def differs(entry: Sides) -> bool:
            seen.append(self._compare_sides(entry, point, is_approximate))
            return bool(seen[-1].order)

        found = _compared(self._sides(left, right, point), differs)
        return found if found.order or any(each.left or each.right for each in seen) else Comparison(0, 0, 0)


def _compared(read: Sides, differs: Callable[[Sides], bool]) -> Comparison:
    """One entry that plainly differs settles it, even if another cannot be told."""
    left, right = read(precise(30), Effort.QUICK)
    if size_of(left) != size_of(right):
        return Comparison(left, right, 1)
    obstacle = None
    for entry in _entries(read):
        try:
            if differs(entry):
                return Comparison(left, right, 1)
        except Undefined as error:
            obstacle = error
    if obstacle:
        raise obstacle
    return Comparison(left, right, 0)


def _entries(read: Sides) -> list[Sides]:
    def at(i: int, j: int) -> Sides:
        def entry(math: Arithmetic, effort: Effort) -> tuple[Value, Value]:
            left, right = read(math, effort)
            return grid_of(left)[i][j], grid_of(right)[i][j]

        return entry

    rows, columns = size_of(read(precise(30), Effort.QUICK)[0])
    return [at(i, j) for i in range(rows) for j in range(columns)]


def _roundings(expr: Expr) -> list[Rounding]:
    """For each entry of a matrix that is written out, row by row; or none, if no entry shows any digits."""
    roundings = [rounding_of(entry) for row in _written_out(expr) for entry in row]
    return roundings if any(roundings) else []


def _written_out(expr: Expr) -> list[tuple[Expr, ...]]:
    if isinstance(expr, Bracket):
        return _written_out(expr.args[0])
    if isinstance(expr, Transpose):
        return list(zip(*_written_out(expr.args[0]), strict=True))
    rows = [tuple(row) for row in expr.args] if isinstance(expr, Blocks) else [(expr,)]
    return rows if all(is_number(entry) for row in rows for entry in row) else []
