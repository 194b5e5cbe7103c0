"""The numerical test of a claim: a search for a counterexample, and a count of the points that speak for it."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from derivations.numeric.evaluate.frame import Budget
from derivations.numeric.evaluate.obstacles import Divergent, NoValue, Undecided, Undefined
from derivations.numeric.sample.point import Point
from derivations.numeric.sample.refutation import Refuted, listed, named_values
from derivations.numeric.sample.sampling import Patience, Sampler
from derivations.numeric.trial.descent import suspects
from derivations.numeric.trial.matrix_relations import MatrixTest, is_between_matrices
from derivations.numeric.trial.relations import Inconclusive, PointTest
from derivations.phrases import words
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At
from derivations.terms.symbols import owner

# The informative points at which a claim must hold to be `tested`. It takes five to meet every pattern of signs.
LEAST_POINTS = 5

_POINTS = 8
_POINTS_ON_SIMPLEX = 3  # of two, three and two entries, each with an integral for every value of an index
_POINTS_FOR_REGIONS = 44  # an inequality or a threshold may fail in one region alone
_POINTS_AFTER_WORK = {60_000: 3, 1_000_000: 2}  # a costly search stops early, since a proof may make the rest needless
_FURTHER_POINTS = 40  # among which the informative ones are looked for
_WORK_FOR_PLAINNESS = 300_000


class _Passed(Struct, frozen=True):
    """A point at which the claim held. If it only ever read 0 = 0 there, ``zeros`` has the cases."""

    point: Point
    zeros: list[Point]


class Trial:
    """``run`` is enough to cross-check a proof. Without one, ``confirm`` has to follow.

    Both raise ``Refuted`` at a counterexample, and ``NoValue`` if too few points could be tested.
    """

    def __init__(self, claim: Claim, context: Context, budget: Budget | None = None) -> None:
        if claim.solves and claim.sign not in (Sign.EQUAL, Sign.ABOUT):
            raise Undecided(words("undecided.not_a_solution"))
        context = letting_vary(claim, context)
        residuals = tuple(At(expr, claim.left, claim.right) for expr in claim.solves)
        self.sampler = Sampler(context, residuals or (claim.left, claim.right), budget)
        self.test = (MatrixTest if is_between_matrices(claim) else PointTest)(claim, self.sampler)
        self._is_regional = claim.sign.is_inequality
        self._draws = self.sampler.draws()
        self._passed: list[_Passed] = []
        self._obstacle: NoValue = Undefined(words("undefined.no_point"))

    def run(self, most: int | None = None) -> None:
        space = self.sampler.space
        is_regional = self._is_regional or space.thresholds
        wanted = most or (_POINTS_FOR_REGIONS if is_regional else _POINTS_ON_SIMPLEX if space.simplices else _POINTS)
        for count, _ in enumerate(self._passing(), start=1):
            spent = self.sampler.budget.spent // (4 if is_regional else 1)
            if count >= min([wanted, *(few for work, few in _POINTS_AFTER_WORK.items() if spent > work)]):
                return
        if len(self._passed) < (1 if self.sampler.is_exhausted else 3 if isinstance(self._obstacle, Undecided) else 4):
            raise self._obstacle

    def confirm(self) -> int:
        """The number of informative points, which is at least ``LEAST_POINTS`` unless every point was tried.

        A point is informative if it is new, none of its sizes is 1, and a 0 = 0 there is not due to rounding.
        A point at which both sides are switched off does not even count as passed.
        """
        informative, known = set[Hashable](), len(self._passed)
        for count, passed in enumerate(chain(self._passed[:], islice(self._passing(), _FURTHER_POINTS)), start=1):
            is_spare = passed.zeros and len(informative) >= LEAST_POINTS  # and not worth a closer look
            if not (passed.point.has_size_one or is_spare) and self._is_beyond_rounding(passed):
                informative.add(passed.point.draw)
            if len(informative) >= LEAST_POINTS and count >= known:
                self._search_downhill()
                return len(informative)
        if self.sampler.is_exhausted and all(map(self._is_beyond_rounding, self._passed)):
            return len({passed.point.draw for passed in self._passed})
        raise Undecided(words("undecided.uninformative", count=len(informative), least=LEAST_POINTS))

    def _search_downhill(self) -> None:
        """Random points may all miss a narrow region. The search stops where it is if it runs out of work."""
        if not self._is_regional:
            return
        starts = [passed.point for passed in self._passed]
        with suppress(NoValue):
            for point in suspects(self.sampler, self.test.slack, starts):
                self._tried(point)

    def _is_beyond_rounding(self, passed: _Passed) -> bool:
        return not passed.zeros or self.test.is_true_zero(passed.zeros[0])

    def _passing(self) -> Iterator[_Passed]:
        """Further points at which the claim holds, for as long as any can be found."""
        missed, patience = 0, Patience(self.sampler.budget)
        for point in self._draws:
            try:
                self._passed.append(self._tried(point))
            except Divergent as error:
                where = listed(named_values(point))
                raise Undecided(words("undecided.at", why=str(error), where=where) if where else error) from error
            except Refuted:
                self._refute_plainly(point)
                raise
            except Inconclusive:
                raise
            except NoValue as error:
                self._obstacle, missed = error, missed + 1
                is_hopeless = missed > 60 + 10 * len(self._passed) or (not self._passed and patience.ends())
                if isinstance(error, Undecided) or is_hopeless:
                    self._draws = iter(())
                    return
            else:
                yield self._passed[-1]

    def _refute_plainly(self, point: Point) -> None:
        """Looks for a counterexample that is easier to follow than this one, if it has matrices of decimals."""
        if self.sampler.space.matrices.holding(point.drawn):
            budget = self.sampler.budget
            enough = budget.spent + _WORK_FOR_PLAINNESS
            with suppress(Undecided, OverflowError):
                for plain in takewhile(lambda _: budget.spent < enough, self.sampler.plain_draws()):
                    with suppress(Undefined):
                        self._tried(plain)

    def _tried(self, point: Point) -> _Passed:
        """Tests every value of the free indices. The point passes if the claim is defined for any of them."""
        cases = self.sampler.cases(point)
        obstacles, zeros = [], []
        for case in cases:
            try:
                zeros += [] if self.test(case) else [case]
            except Divergent:
                raise
            except Undefined as error:
                obstacles.append(error)
        if len(obstacles) == len(cases):
            raise obstacles[0]
        self.test.stop_searching_for_peaks()
        return _Passed(point, zeros if len(zeros) + len(obstacles) == len(cases) else [])


def letting_vary(claim: Claim, context: Context) -> Context:
    """The context without any definition or value of the variables in which the sides are proportional."""
    if claim.sign is not Sign.PROPORTIONAL:
        return context
    if not claim.variables:
        raise Undecided(words("undecided.no_variable"))
    varying = set(map(owner, claim.variables))
    context = context.freeing(*(head for head in context.definitions if owner(head) in varying))
    return replace(context, values={name: value for name, value in context.values.items() if name not in varying})
