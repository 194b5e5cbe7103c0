"""The root of equations that lies next to a rounded vector or matrix."""

from collections.abc import Sequence
from functools import cached_property

from derivations.numeric.evaluate.arithmetic import Arithmetic, Exact, Number, precise
from derivations.numeric.evaluate.array import Value, entries_of, folded, mapped, size_of
from derivations.numeric.evaluate.frame import Effort
from derivations.numeric.evaluate.obstacles import Inexact, Undefined
from derivations.numeric.linear.elimination import Factorisation
from derivations.numeric.linear.operations import listed, spelt_out
from derivations.numeric.sample.point import Point
from derivations.phrases import words
from derivations.terms.claim import Claim
from derivations.terms.matrices import Matrix

_MOST_STEPS = 30
_SETTLED = 1e-4  # of a unit in the last digit
_FAR = 100  # such units: so long a step needs no second


class NearestRoot:
    """Newton's method from the rounded value, with the slopes that it finds there. Steps are counted in ``units``.

    They are those of least squares, since there may be more equations than unknowns.
    """

    def __init__(self, claim: Claim, units: Sequence[Number], point: Point) -> None:
        program, self._point, self._math = point.space.program, point, precise(60)
        self._variable, self._codes = program.variable(claim.left), list(map(program.compile, claim.solves))
        frame = point.frame(self._math)
        self._start = spelt_out(frame, program.compile(claim.right).run(frame))
        self._units = [self._math.number(unit or min(filter(None, units))) for unit in units]
        rows, columns = size_of(self._start)
        is_symmetric = isinstance(claim.left, Matrix) and claim.left.structure.is_symmetric and rows == columns
        # For each entry, the one whose step it takes.
        self._leaders = [min(at, at % rows * rows + at // rows) if is_symmetric else at for at in range(rows * columns)]
        self._origin = dict.fromkeys(self._leaders, 0)
        self._roots: dict[bool, Value] = {}

    def __call__(self, math: Arithmetic, effort: Effort) -> tuple[Value, Value]:
        """The root and the rounded value."""
        if isinstance(math, Exact):
            raise Inexact
        if (is_perturbed := effort is Effort.PERTURBED) not in self._roots:
            self._roots[is_perturbed] = self._root(effort if is_perturbed else Effort.QUICK)
        return mapped(math.number, self._roots[is_perturbed]), mapped(math.number, self._start)

    def _root(self, effort: Effort) -> Value:
        math, slopes, steps = self._math, self._slopes, self._origin
        normal = Factorisation(math, math.dots(slopes, slopes))
        for count in range(_MOST_STEPS):
            gaps = self._residual(steps, effort)
            changes = normal.solve([math.dot(column, gaps) for column in slopes])
            steps = {at: step - change for (at, step), change in zip(steps.items(), changes, strict=True)}
            longest, rates = max(map(abs, changes)), (sum(map(abs, row)) for row in zip(*slopes, strict=True))
            is_root = all(abs(gap) <= _SETTLED * rate for gap, rate in zip(gaps, rates, strict=True))
            if (longest < _SETTLED and is_root) or (longest > _FAR and not count):
                return folded(self._moved(steps), size_of(self._start))
            if not _SETTLED <= longest <= _FAR:
                break
        raise Undefined(words("undefined.no_root"))

    @cached_property
    def _slopes(self) -> list[list[Number]]:
        """For each unknown, those of all the equations."""
        math, share = self._math, 1e-7 if any(map(self._point.is_approximate, self._codes)) else 1e-15
        here, rounded, slopes = self._residual(self._origin), entries_of(self._start), []
        for at in self._origin:
            step = math.number(share * max(abs(rounded[at]) / self._units[at], 1))
            there = self._residual(self._origin | {at: step})
            slopes.append([math.total([after, -before]) / step for before, after in zip(here, there, strict=True)])
        return slopes

    def _moved(self, steps: dict[int, Number]) -> list[Number]:
        return [x + steps[at] * self._units[at] for x, at in zip(entries_of(self._start), self._leaders, strict=True)]

    def _residual(self, steps: dict[int, Number], effort: Effort = Effort.QUICK) -> list[Number]:
        frame = self._point.frame(self._math, effort)
        frame.spend(sum(code.size for code in self._codes))
        frame = frame.binding(self._variable.bind(frame, listed(frame, size_of(self._start), *self._moved(steps))))
        return [entry for code in self._codes for entry in entries_of(spelt_out(frame, code.run(frame)))]
