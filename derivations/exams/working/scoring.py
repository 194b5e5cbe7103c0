"""A part's points, from its result and the steps that count for it."""

from msgspec import Struct, field

from derivations.exams.key import record
from derivations.exams.marking.follow_through import Followed
from derivations.exams.working.assessment import Outcome, PartMark, Slip
from derivations.exams.working.results import Result
from derivations.exams.working.script import Script, pattern
from derivations.exams.working.setting import Stage
from derivations.exams.working.steps import Step
from derivations.exams.working.targets import Target
from derivations.phrases import wording, words
from derivations.proof.judge import Verdict

# Shares of a part's points
_SLIP = 0.25
_LEAST_AFTER_SLIPS = 0.25
_FORMULA = 0.75
_WITHOUT_PRIOR = {Stage.LIKELIHOOD: 0.25, Stage.LOG_LIKELIHOOD: 0.25, Stage.DERIVATIVE: 0.5}
_WITH_PRIOR = {**_WITHOUT_PRIOR, Stage.POSTERIOR: 0.5}
_WITHOUT_LIKELIHOOD = ("moments", "kl", "distribution", "method_of_moments", "exponential_family")
_BY_LIKELIHOOD = ("mle", "standard_error", "fisher_information", "observed_information", "bias", "variance", "mse")


def shares_for(target: Target) -> dict[Stage, float]:
    """What each stage earns towards a result, by the key's mark scheme if it lists it. Others are beside the point."""
    if target.topic.partition(".")[0] in _WITHOUT_LIKELIHOOD:
        return {}
    usual = _WITHOUT_PRIOR if target.topic in _BY_LIKELIHOOD else _WITH_PRIOR
    return {stage: _listed(target.part, stage) or share for stage, share in usual.items()}


def _listed(part: record.Part, stage: str) -> float:
    return part.earned_by(stage) / part.points if part.points else 0


class Evidence(Struct):
    """``stages`` are those of formulas with no label. It ``is_opaque`` if some of the working was not understood.

    It has ``followed`` if the result is what the student's own wrong answer to an earlier part leads to.
    """

    result: Result
    script: Script
    steps: list[Step] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    is_opaque: bool = False
    is_after_a_slip: bool = False  # in an earlier part
    followed: Followed | None = None
    is_recounted: bool = False  # whether the result is right for the student's own count of the data
    cause: str | None = None  # of the result, if it is a mistake that the key expects

    def marked(self) -> PartMark:
        share, outcome, reason, doubt = self._judged()
        part, shown = self.result.target.part, self._shown
        slip = next((step.slip for step in self._slips), None)
        if slip is None and outcome in (Outcome.WRONG, Outcome.SLIP):
            key = "working_slip.likely_cause" if self.cause else "working_slip.not_the_keys"
            slip = Slip(self.cause or wording("working_slip.result"), str(words(key, cause=self.cause or "")))
        if not share and doubt and outcome is Outcome.NOTHING:
            outcome, reason = Outcome.UNDECIDED, "undecided"
        points = part.points if share == 1 else round(part.points * share, 4)
        is_right = self.result.share_right == 1 and outcome is not Outcome.UNDECIDED
        sentence = wording(f"working_reason.{reason}")
        wrong_at = tuple(answer.span.end for answer in self.result.final if answer.is_wrong and answer.is_firm)
        return PartMark(part.name, points, part.points, outcome, sentence, doubt, shown, slip, is_right, wrong_at)

    @property
    def is_derived(self) -> bool:
        """Whether the checker has verified the result from the student's own earlier lines."""
        statements = [answer.statement for answer in self.result.final if not answer.is_right]
        openings = [step for step in self.steps if step.statement in statements and step.place == 0]
        return bool(openings) and all(step.verdict in (Verdict.PROVED, Verdict.TESTED) for step in openings)

    @property
    def _shown(self) -> str:
        return "; ".join(" ".join(answer.span.of(self.script.written).split()) for answer in self.result.final)

    @property
    def _slips(self) -> list[Step]:
        return [step for step in self.steps if step.slip]

    def _progress(self, with_presumed: bool) -> float:
        shares = shares_for(self.result.target)
        reached = [shares.get(step.stage, 0) for step in self.steps if step.stage and not step.is_presumed]
        presumed = [min(shares.get(step.stage, 0), _SLIP) for step in self.steps if step.stage and with_presumed]
        return max([0, *reached, *presumed, *(shares.get(stage, 0) for stage in self.stages)])

    def _judged(self) -> tuple[float, Outcome, str, str]:
        result, progress = self.result, self._progress(with_presumed=True)
        if result.is_divided:
            is_hedged = any(answer.is_alternative for answer in result.answers) or not result.target.entries
            return (
                max(progress, 0 if is_hedged else 0.5),
                Outcome.UNDECIDED,
                "several",
                wording("working_doubt.several"),
            )
        if result.share_right == 1:
            return self._for_a_right_result()
        if self.is_recounted:
            return (1 - _SLIP, Outcome.SLIP, "slip", "") if self._slips else (1, Outcome.FOLLOWS, "follows", "")
        if self.followed and not self._slips:
            return 2 * _SLIP if self.followed.doubt else 1, Outcome.FOLLOWS, "follows", self.followed.doubt
        doubt = self._doubt()
        if not any(answer.is_wrong for answer in result.final):
            share = max(
                progress, result.share_right, (_listed(result.target.part, "formula") or _FORMULA) * result.has_formula
            )
            if self._slips:
                return max(share - _SLIP * result.has_formula, 0), Outcome.SLIP, "slip" if share else "wrong", doubt
            reason = "no_numbers" if result.has_formula else "unfinished" if share else "nothing"
            return share, Outcome.UNFINISHED if share else Outcome.NOTHING, reason, doubt
        return self._for_a_wrong_result(progress, doubt)

    def _for_a_right_result(self) -> tuple[float, Outcome, str, str]:
        if slips := self._slips:
            is_sure = all(step.is_sure and step.statement.formula not in self.script.undelimited for step in slips)
            share = max(1 - _SLIP * len(slips), 2 * _SLIP)
            return share, Outcome.SLIP, "right_after_slip", "" if is_sure else wording("working_doubt.slip")
        last = self.result.final[-1].span
        around = self.script.prose[max(last.start - 30, 0) : last.end + 30]
        alternatives = (answer for answer in self.result.answers if answer.is_alternative and answer.value.mark.doubt)
        if any(alternatives) or pattern("unsure").search(around):
            return (
                1 - 2 * _SLIP if any(a.is_alternative for a in self.result.answers) else 1,
                Outcome.UNDECIDED,
                "undecided",
                wording("working_doubt.unsure"),
            )
        return 1, Outcome.RIGHT, "right", ""

    def _for_a_wrong_result(self, progress: float, doubt: str) -> tuple[float, Outcome, str, str]:
        result, slips = self.result, self._slips
        if self.is_after_a_slip and self.is_derived and not slips:
            return 1 - _SLIP, Outcome.FOLLOWS, "follows", wording("working_doubt.follows")
        share = max(progress, result.share_right, (_FORMULA - _SLIP) * result.has_formula)
        if slips and (self.is_derived or result.has_formula or (progress >= 2 * _SLIP and slips[0].place)):
            # Working that is wrong from its first line may be that for another question.
            has_started = progress or result.has_formula
            share = max(share, 1 - _SLIP * (len(slips) + (not has_started)), _LEAST_AFTER_SLIPS)
            return share, Outcome.SLIP, "slip", doubt if has_started else wording("working_doubt.method")
        if not doubt and not share and (self.is_opaque or len(self.steps) > 2):
            doubt = wording("working_doubt.method")
        reason = "some_entries" if result.share_right else "wrong_after_start" if share else "wrong"
        return share, Outcome.SLIP if share else Outcome.WRONG, reason, doubt

    def _doubt(self) -> str:
        """Why a part that is not right might deserve more."""
        result, written = self.result, self.script.written
        last = max((answer.span.start for answer in result.final), default=-1)
        unmarked = [
            a for a in result.answers if a.value.mark.doubt and (a.span.start > last or not all(result.by_entry))
        ]
        if unmarked and not (result.has_formula and unmarked[-1].value.is_general):
            answer = unmarked[-1]
            return str(words("working_doubt.result", result=answer.span.of(written), cause=answer.value.mark.doubt))
        if result.stray:
            return str(words("working_doubt.unlabelled", result=result.stray.of(written)))
        is_conditional = any(pattern("condition").match(self.script.prose[a.span.end :][:40]) for a in result.final)
        is_inferred = any(answer.is_wrong and not answer.is_firm for answer in result.final) and not self.is_derived
        is_incomplete = any(result.by_entry) and not all(result.by_entry)
        if (
            is_conditional
            or is_inferred
            or is_incomplete
            or self._progress(with_presumed=True) > self._progress(with_presumed=False)
        ):
            return wording("working_doubt.method" if result.final else "working_doubt.no_result")
        return wording("working_doubt.no_result") if self.is_opaque and not all(result.by_entry) else ""
