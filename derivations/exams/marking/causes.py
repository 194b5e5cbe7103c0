"""The likely cause of a wrong answer, if it is one of those that the key expects."""

from derivations.exams.key import record
from derivations.exams.marking.asked import asked_in
from derivations.exams.marking.marker import Marker


def cause_of(question: record.Question, part: record.Part, cell: str, has_decimal_commas: bool = False) -> str | None:
    """A sentence, if the typed answer would have counted had one of the part's mistakes been the key."""
    for mistake in part.mistakes:
        mistaken = {"entries": mistake.entries} if mistake.option is None else {"right": [mistake.option]}
        if Marker(part.answer.model_copy(update=mistaken), asked_in(question, part), has_decimal_commas)(cell).is_right:
            return mistake.cause
    return None
