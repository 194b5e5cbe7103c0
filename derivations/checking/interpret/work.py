"""The limits on the judge's work, for one step and for a page."""

from collections.abc import Hashable

from msgspec import Struct, field

from derivations.errors import OutOfReachError
from derivations.logic.rules import by_algebra
from derivations.numeric.evaluate.frame import Budget
from derivations.phrases import words
from derivations.proof.judge import Judge, Judgement, judge
from derivations.terms.claim import Claim
from derivations.terms.context import Context

_FOR_A_STEP = 12_000_000  # in the judge's operations
_OF_SETTING_UP = 40_000
_ORDINARY = 200_000  # what a judgement may always take
_COSTLY_FOR_A_PAGE = 120_000_000  # what all judgements together may take beyond that
_EARNED_BY_A_CHEAP_STEP = 1_000_000


class Work(Struct):
    """A meter, and the one thing that checking a step changes. Running out can only leave a step unchecked."""

    _judge: Judge = judge
    _left: int = _FOR_A_STEP
    _costly_left: int = _COSTLY_FOR_A_PAGE
    _made: dict[Hashable, tuple[Judgement, Budget]] = field(default_factory=dict)

    def begin_step(self) -> None:
        self._left = _FOR_A_STEP

    def judge(self, claim: Claim, context: Context, may_prove: bool = True, is_brief: bool = False) -> Judgement:
        """The judge's verdict. Raises ``OutOfReachError`` once the step has had its share of work."""
        if self._left <= 0:
            raise OutOfReachError(words("step.too_much_work"))
        budget = Budget() if self._costly_left > 0 and not is_brief else Budget(_ORDINARY)
        # Several rules may put the same question, and a page restates its results. Each is counted, but judged once.
        known = tuple(context.values.items()), tuple(context.variables.items()), context.assumptions
        if (key := (claim, context.key, known, may_prove, budget.most)) not in self._made:
            self._made[key] = self._judge(claim, context, budget, by_algebra if may_prove else lambda *_: None), budget
        judgement, budget = self._made[key]
        excess = min(budget.spent, budget.most) - _ORDINARY
        if excess > 0:
            self._costly_left -= excess
        elif judgement.verified:
            # A long book has many costly steps, but also many cheap ones between them.
            self._costly_left = min(self._costly_left + _EARNED_BY_A_CHEAP_STEP, _COSTLY_FOR_A_PAGE)
        self._left -= budget.spent + _OF_SETTING_UP
        return judgement
