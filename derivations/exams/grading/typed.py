"""The marks for one question's typed answers: all or nothing, with follow-through."""

from collections.abc import Mapping
from functools import cache

from derivations.exams.key import record
from derivations.exams.marking.asked import asked_in
from derivations.exams.marking.causes import cause_of
from derivations.exams.marking.follow_through import FollowThrough
from derivations.exams.marking.labels import Asked
from derivations.exams.marking.marker import Marker
from derivations.exams.working.assessment import Assessment, Outcome, PartMark, Slip
from derivations.phrases import wording, words

Markers = dict[tuple[str, Asked], Marker]


class TypedMarker:
    """Variants share their general formulas, and so may share their ``markers``."""

    def __init__(self, question: record.Question, has_decimal_commas: bool, markers: Markers | None = None) -> None:
        self._question = question
        self._follow_through = FollowThrough(question, has_decimal_commas)
        shared = {} if markers is None else markers
        self._markers = []
        for part in question.parts:
            if (identity := (part.answer.model_dump_json(), asked_in(question, part))) not in shared:
                shared[identity] = Marker(part.answer, identity[1], has_decimal_commas)
            self._markers.append(shared[identity])
        self._cause = cache(lambda place, cell: cause_of(question, question.parts[place], cell, has_decimal_commas))

    def __call__(self, cells: Mapping[str, str]) -> Assessment:
        """``cells`` has the answers by the names of their parts."""
        return Assessment(tuple(self._marked(place, cells) for place in range(len(self._markers))))

    def _marked(self, place: int, cells: Mapping[str, str]) -> PartMark:
        part = self._question.parts[place]
        cell = cells.get(part.name, "")
        mark = self._markers[place](cell)

        def marked(outcome: Outcome, reason: str = "", doubt: str = "", slip: Slip | None = None) -> PartMark:
            points = part.points if outcome in (Outcome.RIGHT, Outcome.FOLLOWS) else 0
            reason = reason or wording(f"typed_reason.{outcome}")
            return PartMark(part.name, points, part.points, outcome, reason, doubt, cell, slip)

        if mark.is_right:
            return marked(Outcome.RIGHT)
        followed = self._follow_through(part.name, cells)
        if followed and not followed.doubt:
            return marked(Outcome.FOLLOWS, followed.reason)
        if doubt := followed.doubt if followed else mark.doubt:
            is_blank = not (cell.strip() or isinstance(part.answer, record.ByHand))
            return marked(Outcome.NOTHING if is_blank else Outcome.UNDECIDED, doubt=doubt)
        unexplained = Slip(wording("working_slip.result"), str(words("working_slip.not_the_keys", result=cell)))
        cause = self._cause(place, cell)
        return marked(Outcome.WRONG, slip=Slip(cause, "") if cause else unexplained)
