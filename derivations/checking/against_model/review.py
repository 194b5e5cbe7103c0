"""What the comparison with a model changes in a page's findings. One slip gives one alarm."""

from collections.abc import Iterator

from msgspec.structs import replace

from derivations.checking.against_model.comparing import Comparer, Outcome
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.interpret.reference import reference_for
from derivations.checking.page.findings import Finding, Findings, PageWarning
from derivations.checking.page.outline import EQUALS, Statement
from derivations.checking.page.results import Stated, Topic, stated_by
from derivations.phrases import words
from derivations.proof.judge import Verdict, given
from derivations.terms.claim import Sign


def reviewed(findings: Findings, model: str, page: PageContext) -> Findings:
    review = _Review(findings, Comparer(reference_for(model), page))
    for statement in page.table.written:
        review.take(statement, stated_by(statement, page.text))
    steps = tuple(sorted(review.steps.values(), key=lambda step: step.sign))
    return replace(findings, steps=steps, warnings=tuple(review.warnings))


class _Review:
    def __init__(self, findings: Findings, comparer: Comparer) -> None:
        self.steps = {step.sign: step for step in findings.steps}
        self.warnings = list(findings.warnings)
        self._comparer = comparer
        self._slips: list[Statement] = []  # those with a step that is wrong by the page's own formulas
        self._misses: list[tuple[Stated, Topic]] = []  # the results that differ from the model's

    def take(self, statement: Statement, stated: Stated | None) -> None:
        is_covered = False  # whether the left side of the sign has been compared
        claims = dict(_claims(stated)) if stated else {}
        for i, token in enumerate(statement.signs):
            left, right = statement.operands[i : i + 2]
            step = self.steps.get(token.span) or Finding(left.side.span, token.span, right.side.span, given())
            if step.judgement.verdict is Verdict.WRONG:
                self._slips.append(statement)
            elif stated and i in claims and not (is_covered and step.judgement.verified):
                outcome = self._comparer.outcome(stated, right, claims[i])
                is_covered = outcome is not None and outcome.judgement.verdict is not Verdict.UNCHECKED
                if outcome:
                    self._record(stated, step, outcome)

    def _record(self, stated: Stated, step: Finding, outcome: Outcome) -> None:
        is_wrong = outcome.judgement.verdict is Verdict.WRONG
        if is_wrong and (step.judgement.verified or self._follows_a_slip(stated, outcome)):
            key = "compare.follows_but" if step.judgement.verified else "compare.after_a_slip_but"
            self.warnings.append(
                PageWarning(step.right, words(key, result=outcome.topic.phrase, formula=outcome.expected))
            )
        elif not step.judgement.verified:
            self.steps[step.sign] = replace(step, judgement=outcome.judgement, suggestion=outcome.expected or None)
        if is_wrong:
            self._misses.append((stated, outcome.topic))

    def _follows_a_slip(self, stated: Stated, outcome: Outcome) -> bool:
        """A wrong step may lead to any result. A wrong result leads to its restatements, uses and summaries."""
        section = stated.at.section
        return any(section.sees(slip.section) for slip in self._slips) or any(
            miss.at in outcome.sources
            or (miss.subject, topic) == (stated.subject, outcome.topic)
            or (topic is Topic.POSTERIOR and outcome.topic is not Topic.MLE)
            for miss, topic in self._misses
            if section.sees(miss.at.section)
        )


def _claims(stated: Stated) -> Iterator[tuple[int, Sign]]:
    """How the result is related to the side after each sign: after one ∝, only up to a constant."""
    relation = Sign.EQUAL
    for i, token in enumerate(stated.at.signs):
        if token.sign == "∝" and stated.topics == (Topic.POSTERIOR,):
            relation = Sign.PROPORTIONAL
        elif token.sign not in EQUALS and (i or token.sign != "~"):
            return
        yield i, relation
