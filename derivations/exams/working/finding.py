"""Which of the values on offer answers which part, and whether it is right."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sympy import Symbol, Tuple

from derivations.checking.page.heads import estimated
from derivations.checking.page.outline import Statement
from derivations.exams.key import record
from derivations.exams.marking.labels import Fit
from derivations.exams.marking.marker import Mark
from derivations.exams.working.names import Names
from derivations.exams.working.offers import Offer, offers_in, sentences_in, topics_in
from derivations.exams.working.results import Answer, Result
from derivations.exams.working.script import Script, pattern
from derivations.exams.working.steps import Step, stage_of
from derivations.exams.working.targets import Target, Valued
from derivations.proof.judge import Verdict

_OTHER_VALUES = ("mle", "map", "posterior_mean", "method_of_moments", "prior", "sample")
_AFTER_THE_VERB = re.compile(r".*(?:\b(?:is|are)\b|:)", re.DOTALL)
_GIVEN = re.compile(r"^[^|]*?(?:\||\\mid\b|∣)")
_LONGEST_SENTENCE = 300  # characters


class Finder:
    def __init__(self, script: Script, names: Names, targets: Sequence[Target], steps: Sequence[Step]) -> None:
        self._script, self._names = script, names
        self._verdicts = {step.right: step.verdict for step in steps}
        self._topics = tuple(target.topic for target in targets)
        self._results = [Result(target) for target in targets]
        self._taken: dict[Offer, list[tuple[Result, Answer]]] = {}
        self._reach = 0  # the end of the last firm answer, before which a cue is spent

    def results(self, statements: list[Statement]) -> list[Result]:
        offers = list(offers_in(self._script, statements))
        for previous, offer in zip([None, *offers], offers, strict=False):
            self._take(offer, self._taken.get(previous, []) if previous and offer.is_alternative else [])
        for position, result in enumerate(self._results):
            if not all(result.by_entry) and not isinstance(result.target.part.answer, record.ByHand):
                self._from_sentences(position, result)
            if result.target.entries and not any(result.by_entry):
                self._from_the_rest(position, result, offers)
            elif result.target.entries:
                self._last_word(position, result, offers)
        return self._results

    def _take(self, offer: Offer, rivals: list[tuple[Result, Answer]]) -> None:
        found = [(result, answer) for result in self._results if (answer := self._by_its_label(offer, result.target))]
        if rivals and not offer.label:
            found = [(result, self._as_rival(offer, result.target, rival)) for result, rival in rivals]
        elif rivals and (same := [pair for pair in found if any(pair[0] is result for result, _ in rivals)]):
            found = same
        else:
            found = self._chosen(offer, found)
        self._taken[offer] = found
        for result, answer in found:
            result.answers.append(answer)
            self._reach = offer.span.end if answer.is_firm and not answer.value.is_general else self._reach

    def _as_rival(self, offer: Offer, target: Target, rival: Answer) -> Answer:
        fits = (fit for fit in target.marker.labels.fits("") if fit.place == rival.place)
        return self._answer(offer, target, next(fits, None), rival.is_firm)

    def _by_its_label(self, offer: Offer, target: Target) -> Answer | None:
        if not target.entries:
            return None
        topic = next(iter(topics_in(f"{offer.lead} {offer.label}", self._topics)[-1:]), None)
        if target.is_interval:
            answer = self._answer(offer, target, None, topic == target.topic)
            whole = offer.span.of(self._script.page.text)
            if not answer.is_right and not (mark := target.marker(whole)).doubt:
                answer = replace(answer, value=Valued(mark, whole))
            if answer.is_right or answer.is_wrong:
                return answer
        if target.asked.family and self._is_a_posterior(offer, topic):
            return self._answer(offer, target, None, is_firm=bool(offer.label) or topic == target.topic)
        if target.asked.family and self._has_stage(offer):
            last = offer.sides[-1]
            is_right = self._verdicts.get(last) is not Verdict.WRONG and target.is_the_density(
                self._names.translated(last.expr)
            )
            return (
                Answer(offer.span, None, Valued(Mark(True), ""), True, statement=offer.statement) if is_right else None
            )
        return None if self._is_a_step(offer, target) else self._as_a_value(offer, target, topic)

    def _as_a_value(self, offer: Offer, target: Target, topic: str | None) -> Answer | None:
        """By its label, or else by the words before it."""
        left = offer.statement.operands[0].expr
        if offer.label and (fitted := target.fit(self._names.respelt(offer.label, left))):
            fit, is_firm = fitted
            is_about_another = topic in _OTHER_VALUES and topic != target.topic and not target.asked.family
            is_about_another |= self._names.estimates_another(left)
            answer = self._answer(offer, target, fit, (is_firm or topic == target.topic) and not is_about_another)
            is_the_priors = target.asked.family and not is_firm and not answer.is_right
            return None if is_the_priors else answer
        if target.entries > 1 and not offer.label and topic not in ("prior", "sample"):
            words = [word for word in offer.lead.split() if word not in ("is", "of")][-2:]
            fitted = target.fit(" ".join(words)) or target.fit(" ".join(words[-1:]))
            if fitted and fitted[0]:
                return answer if (answer := self._answer(offer, target, fitted[0], False)).is_right else None
        is_value = offer.is_announced or (offer.sides[-1].expr is not None and not offer.sides[-1].expr.free_symbols)
        if topic == target.topic and is_value and not target.asked.family and not self._has_stage(offer):
            # "The mean" may be that of any distribution.
            is_named = not target.topic.startswith("posterior_") or "posterior" in offer.lead.lower()
            return self._answer(
                offer, target, None, is_named and not offer.label and bool(pattern("verb").search(offer.lead))
            )
        return None

    def _is_a_posterior(self, offer: Offer, topic: str | None) -> bool:
        """Whether it names a distribution, and neither the prior nor that of the data."""
        last = offer.sides[-1]
        if not self._names.law(last) and not (
            last.tree is None and re.search(r"\w\}?\s*(?:\\left)?\(.*,", last.side.span.of(self._script.page.text))
        ):
            return False
        if given := _GIVEN.match(offer.label):
            return not re.search(r"(?<![A-Za-z\\])[xyXYD](?![a-z])", given[0])
        is_an_example = topic != "posterior" and pattern("in_general").search(offer.lead)
        return topic not in ("prior", "sample") and not is_an_example and (not offer.label or topic == "posterior")

    def _has_stage(self, offer: Offer) -> bool:
        return stage_of(offer.statement, self._names)[0] is not None

    def _is_a_step(self, offer: Offer, target: Target) -> bool:
        """An estimate is free of the unknown, and is neither a distribution nor the 0 of an equation to solve."""
        has_unknown, first, last = self._names.has_unknown, offer.statement.operands[0], offer.sides[-1]
        is_free = target.is_estimate or isinstance(target.part.answer, record.Numbers)
        if is_free and (has_unknown(last.expr) or (target.topic != "evidence" and self._names.law(last))):
            return True
        if is_free and offer.statement.signs and offer.statement.signs[-1].sign == "∝":
            return True
        is_an_equation = not offer.label and len(offer.sides) > 1 and first.expr is not None
        has_estimate = is_an_equation and any(estimated(name.name) for name in Tuple(first.expr).atoms(Symbol))
        return is_an_equation and (
            ((is_free or last.expr == 0) and has_unknown(first.expr)) or (target.is_estimate and has_estimate)
        )

    def _answer(self, offer: Offer, target: Target, fit: Fit | None, is_firm: bool) -> Answer:
        """The last side decides. If it cannot be marked, as after early rounding, the one that it follows from does."""
        values = target.valued(offer.sides, fit, self._script.page.text, self._names)
        value = values[-1]
        for side, earlier in zip(offer.sides[:0:-1], values[-2::-1], strict=True):
            if not value.mark.doubt or self._verdicts.get(side) not in (Verdict.PROVED, Verdict.TESTED):
                break
            value = value if earlier.is_general else earlier
        has_formula = any(each.mark.is_right for each in values)
        place = fit.place if fit and target.entries > 1 else None
        return Answer(
            offer.span, place, value, is_firm or offer.is_boxed, has_formula, offer.is_alternative, offer.statement
        )

    def _chosen(self, offer: Offer, found: list[tuple[Result, Answer]]) -> list[tuple[Result, Answer]]:
        """θ̂ fits every estimate. Its part's label settles which is meant, or else the words before it, or its value."""
        if (position := self._script.part_at(offer.span.start)) is not None:
            own = [pair for pair in found if pair[0] is self._results[position]]
            named = topics_in(offer.lead, self._topics)[-1:]
            others = [pair for pair in found if pair[0] is not self._results[position] and pair[1].is_right]
            return own + [(r, replace(a, is_firm=False)) for r, a in others if not own or r.target.topic in named]
        # What comes before the first label prepares the parts that have one, and is no rival to their answers.
        labelled = [self._results[position] for _, position in self._script.labels]
        found = [pair for pair in found if pair[1].is_right or not any(pair[0] is result for result in labelled)]
        posteriors = [pair for pair in found if pair[0].target.asked.family]
        rivals = [pair for pair in found if not pair[0].target.asked.family]
        if len(rivals) > 1:
            passage = self._script.prose[self._reach : offer.span.start]
            cued = (
                [pair for pair in rivals if pair[0].target.topic == topic]
                for topic in topics_in(passage, self._topics)[::-1]
            )
            waiting = [pair for pair in rivals if not any(pair[0].by_entry)] or rivals
            right = [pair for pair in rivals if pair[1].value.mark.is_right]
            rivals = next((pairs for pairs in cued if pairs), []) or right or waiting[:1]
        return posteriors + rivals

    def _from_sentences(self, position: int, result: Result) -> None:
        """A sentence is read as a typed answer would be."""
        target, script = result.target, self._script
        sentences = [span for span in sentences_in(script) if script.part_at(span.start) in (position, None)]
        is_alone = len(self._results) == 1 or bool(script.labels)
        for span in sentences:
            text = " ".join(span.of(script.page.text).replace("**", "").split())
            is_cued = target.topic in topics_in(span.of(script.prose), self._topics)
            is_cued |= (
                bool(target.asked.family)
                and re.search(rf"(?i)\b{target.asked.family}\b.* with", text) is not None
                and "prior" not in text
            )
            is_all = is_alone and len(sentences) == 1 and not re.search("[=∝]", text)
            if len(text) > _LONGEST_SENTENCE or not (
                is_cued or is_all or (not target.entries and (is_alone or ":" not in text))
            ):
                continue
            is_committed = not (
                pattern("unsure").search(text) or pattern("alternative").search(text) or re.search(r"\bnot\b", text)
            )
            for cell in dict.fromkeys([text, *([_AFTER_THE_VERB.sub("", text)] if is_committed else [])]):
                if (mark := target.marker(cell)).is_right or (not mark.doubt and (cell == text or not target.entries)):
                    if mark.is_right or not result.answers or not target.entries:
                        result.answers.append(Answer(span, None, Valued(mark, cell), is_firm=True))
                    break

    def _from_the_rest(self, position: int, result: Result, offers: list[Offer]) -> None:
        """A value with no fitting label is the answer if it is boxed, ends the part, or is worked out and right."""
        script = self._script
        own = [offer for offer in offers if script.part_at(offer.span.start) in (position, None)]
        is_alone = len(self._results) == 1 or bool(script.labels)
        is_spoken_of = result.target.topic in topics_in(script.prose, self._topics)
        for offer in self._unclaimed(own, result.target):
            answer = self._answer(offer, result.target, None, is_firm=True)
            rivals = [o for o in own if o.is_alternative] if not offer.is_boxed else []
            is_the_end = offer.is_boxed or (offer is own[-1] and is_alone and not rivals)
            is_the_questions = bool(offer.label) and self._names.is_the_questions(offer.statement.operands[0].expr)
            is_the_questions |= not self._may_be_a_result(offer)
            is_mention = not offer.statement.signs and not offer.is_announced and offer.lead.strip(" \n*") != ""
            is_a_result = answer.has_formula or (is_alone and (offer.is_boxed or not offer.label))
            is_worked_out = answer.is_right and is_spoken_of and len(offer.sides) > 1 and not rivals
            if not is_the_questions and (is_worked_out or (is_the_end and is_a_result and not is_mention)):
                result.answers.append(answer)
            elif answer.is_right:
                result.stray = offer.span

    def _last_word(self, position: int, result: Result, offers: list[Offer]) -> None:
        """A right value does not stand if another is then boxed, or called the answer."""
        for offer in self._unclaimed(offers, result.target):
            is_own = len(self._results) == 1 or self._script.part_at(offer.span.start) == position
            is_final = not offer.label and (offer.is_boxed or pattern("the_answer").search(offer.lead))
            is_later = offer.span.start > max(answer.span.start for answer in result.final)
            if is_own and is_final and is_later and (last := self._answer(offer, result.target, None, True)).is_wrong:
                result.answers = [*(replace(answer, is_firm=True) for answer in result.final), last]

    def _may_be_a_result(self, offer: Offer) -> bool:
        """An identity in names that are not the question's is none."""
        last = offer.sides[-1].expr
        if not offer.statement.signs or last is None or not last.free_symbols:
            return True
        return self._names.translated(last) is not None or self._names.is_about_the_question(last)

    def _unclaimed(self, offers: list[Offer], target: Target) -> Iterator[Offer]:
        for offer in offers:
            is_taken = any(answer.is_firm for _, answer in self._taken[offer])
            if not (is_taken or self._has_stage(offer) or self._is_a_step(offer, target)):
                yield offer
