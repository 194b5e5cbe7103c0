"""How much of a derivation a page shows. Definitions, assumptions, conditions and results are never left out."""

from collections.abc import Hashable, Iterator, Sequence
from enum import StrEnum

from msgspec.structs import replace

from derivations.logic.theorem import chain
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Derivation, Display, Part, Step
from derivations.proof.judge import Verdict
from derivations.teaching.pages.arguments import one_of
from derivations.teaching.pages.background import Background
from derivations.terms.claim import Sign


class Detail(StrEnum):
    BRIEF = "brief"  # as if the reader knew every method
    NORMAL = "normal"  # each method in full once
    FULL = "full"


# Sentences that motivate a method, and state nothing about the model that a row does not.
_ASIDES = {
    *(f"{topic}.question" for topic in ("likelihood", "mle", "posterior", "posterior_mean", "shrinkage")),
    *(f"{topic}.question" for topic in ("bias", "variance", "mse", "joint", "gibbs", "confidence_interval")),
    "information.why",
    "meaning.evidence",
    "meaning.predictive",
    "meaning.predictive_density",
    "meaning.cramer_rao",
}
# Sentences that open a display which runs alike for every model, and which nothing later refers to.
_ROUTINES = {"maximum.check", "posterior.normalise"}
# Conclusions that the boxed result shows too, and that are not drawn twice in the same words.
_REMARKS = {"likelihood.sufficient", "likelihood.one_sufficient", "posterior.conjugate"}
_SPELT_OUT = "model.spelt_out"
_NEVER_JOINED = {"example.continued", "algebra.as_gammas", "algebra.as_factorials", "average.multiply_out"}
_MOST_JOINED = {Detail.NORMAL: 2, Detail.BRIEF: 3}  # rows; a longer leap cannot be followed
_JUDGED = {Verdict.PROVED, Verdict.TESTED}


def detail_in(name: str) -> Detail:
    return Detail(one_of([level.value for level in Detail], str(name).strip().lower(), "value"))


class Abridger:
    """Shortens the derivations of one chapter or solution in turn, by what the earlier ones have shown."""

    def __init__(self) -> None:
        self._shown: set[Hashable] = (
            set()
        )  # sentences, kinds of sentence and reason, and the densities that were spelt out
        self._background = Background()

    def abridged(self, derivation: Derivation, detail: Detail) -> Derivation:
        parts = derivation.parts if detail is Detail.FULL else tuple(self._kept(derivation.parts, detail))
        shorter = replace(derivation, parts=parts or derivation.parts)
        self._shown |= {key for part in shorter.parts if isinstance(part, Phrase) for key in (part, _kind(part))}
        self._shown |= {_kind(step.reason) for step in shorter.steps}
        self._shown |= {step.claim for step in shorter.steps if step.reason.key == _SPELT_OUT}
        return shorter if detail is Detail.BRIEF else self._background.added_to(shorter)

    def _is_known(self, phrase: Phrase, detail: Detail) -> bool:
        return detail is Detail.BRIEF or _kind(phrase) in self._shown

    def _kept(self, parts: Sequence[Part], detail: Detail) -> Iterator[Part]:
        rest = list(parts)
        while rest:
            part = rest.pop(0)
            if isinstance(part, Display) and not part.is_result:
                yield Display(self._rows(part.steps, detail))
            elif not (isinstance(part, Phrase) and self._is_known(part, detail)):
                yield part
            elif part.key in _ROUTINES and _is_routine(rest):
                del rest[0]
            elif not (part.key in _ASIDES or (part.key in _REMARKS and part in self._shown)):
                yield part

    def _rows(self, steps: Sequence[Step], detail: Detail) -> tuple[Step, ...]:
        """Neighbouring rows of a chain become one where the reader knows what each of them does."""
        if len(steps) > 1 and steps[-1].continues and steps[-1].claim in self._shown:
            steps = steps[:-1]
        rows: list[Step] = []
        run = 0  # how many steps the last row stands for, if it may take another
        for step in steps:
            is_known = step.reason.key not in _NEVER_JOINED and self._is_known(step.reason, detail)
            if is_known and 0 < run < _MOST_JOINED[detail] and (row := joined_row(rows[-1], step)):
                rows[-1], run = row, run + 1
            else:
                rows.append(step)
                run = int(is_known)
        return tuple(rows)


def _kind(phrase: Phrase) -> Hashable:
    """The phrase apart from its formulas. A Gamma integral is one kind of step, and a normal integral another."""
    return phrase.key, *(gap for gap in phrase.gaps.values() if isinstance(gap, str | Phrase))


def _is_routine(parts: Sequence[Part]) -> bool:
    """Whether these begin with rows that hide no doubt, and that a boxed result follows at once."""
    match parts:
        case [Display(steps, is_result=False), Display(is_result=True), *_]:
            return all(step.judgement.verdict in (Verdict.PROVED, Verdict.GIVEN) for step in steps)
    return False


def joined_row(first: Step, second: Step) -> Step | None:
    """One row for two, if the kernel can chain them. It has both reasons, and the weaker verdict.

    A row that is given stays apart, so that an assumption never passes for algebra.
    """
    steps = (first, second)
    a, b = (step.judgement.theorem for step in steps)
    if not (second.continues and a and b and {step.judgement.verdict for step in steps} <= _JUDGED):
        return None
    if not {step.claim.sign for step in steps} <= {Sign.EQUAL, Sign.PROPORTIONAL}:
        return None  # a bound is of no use without the formula that it bounds
    try:
        theorem = chain(a, b, second.context)
    except ValueError:
        return None
    weaker = first if first.judgement.verdict is Verdict.TESTED else second
    return Step(
        replace(theorem.claim, left=first.claim.left, right=second.claim.right),
        first.reason
        if first.reason == second.reason
        else words("page.in_turn", first=first.reason, then=second.reason),
        replace(weaker.judgement, theorem=theorem),
        second.context,
        first.continues,
    )
