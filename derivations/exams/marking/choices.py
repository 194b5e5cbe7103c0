"""Which option a student has chosen, alone or in a sentence."""

import re
from collections.abc import Iterator, Sequence

from derivations.exams.marking.sentences import DoubtError, is_called, tidied, without_reason
from derivations.exams.marking.words import FILLERS, NEUTRAL, numerals, words_of
from derivations.phrases import words
from derivations.phrases.glossary import glossed
from derivations.reading.syntax.spelling import folded

_CARDINALS, _ORDINALS = numerals("cardinal"), numerals("ordinal")
_NUMERALS = _CARDINALS | _ORDINALS
_AROUND_AN_OPTION, _AROUND_A_LINE = FILLERS | NEUTRAL["around_an_option"], FILLERS | NEUTRAL["around_a_line"]

_LINE = r"(?:line|step|row|equation|eq\.?|l)"
_ORDINAL = rf"(?:[0-9]+(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})"
_A_LINE = re.compile(
    rf"""(?P<before>[^0-9]*?)
    (?: \b(?P<ordinal>{_ORDINAL})\ (?:{_LINE}|one)\b
      | (?:\b{_LINE}\ ?(?:no\.?\ ?|number\ )?)?[#(\[]?(?P<cardinal>[0-9]+|\b(?:{"|".join(_CARDINALS)})\b)
        (?:[.,]0+(?:e\+0+)?)?[)\]]?(?![\w/^*+]|[.,-][0-9]) )
    (?P<after>.*)""",
    re.VERBOSE | re.DOTALL,
)
_FROM_A_LINE = re.compile(rf"\b(?:from|as in|unlike) (?:{_LINE} ?\(?[0-9]+|the \w+ {_LINE})")
_SECOND_THOUGHTS = re.compile(
    rf"""\b(?:or|maybe|perhaps|either|possibly)\b | \?
    # another line
    | ^\W*(?:and\ |to\ )?[0-9]+\)?\ ?(?:$|[,;.]\ |(?:and|are|is|too)\b)
    | \b{_LINE}s?\ ?\(?[0-9]
    | \b(?:{_ORDINAL}|next|last|previous)\ (?:{_LINE}|one)\b
    | \b(?:it|error|mistake|slip)\ is\ (?:in\ )?[0-9]+$
    # praise for this one
    | ^\W*(?:\w+\ )?(?:is|looks|seems)\ (?:fine|ok|okay|correct|right|valid|good|not\ (?:wrong|the|it))\b
    | ^\W*(?:follows|(?:fine|ok|okay)\b|(?:correct|right)$)
    | \b(?:no\ (?:error|mistake|slip)|nothing\ wrong)""",
    re.VERBOSE,
)
_WHY = r"(?:$|[,.:;!] .*| (?=-|\(|it|the|because).*)"
_YES = re.compile(rf"(?:y|yes|true|(?:it|the prior) is(?: conjugate)?|conjugate){_WHY}")
_NO = re.compile(rf"(?:n|no|false|(?:(?:it|the prior) is ?)?(?:not|n't)(?: conjugate)?){_WHY}")
_NEGATION = re.compile(r"\b(?:no|not)\b|n't\b|\bnon-?conj")


def chosen(cell: str, options: Sequence[str]) -> str:
    if cell.strip() in options:
        return cell.strip()
    found = [option for option in options if _bare(option) == _bare(cell)]
    if not found:
        text = tidied(cell).casefold().replace("’", "'").replace("it's", "it is")
        readings = [_line_number(text) if all(map(str.isdigit, options)) else None, _yes_or_no(text)]
        found = [option for option in options if glossed(option) in readings] or _mentioned(text, options)
    if len(found) != 1:
        raise DoubtError(words("doubt.no_option"))
    return found[0]


def _bare(text: str) -> str:
    return "".join(folded(text).split()).strip("'\"“”‘’=.")


def _line_number(text: str) -> str | None:
    """The 3 of ``Line 3, it should be ...``, if what follows names no other line and does not take it back."""
    found = _A_LINE.fullmatch(text)
    if not found or not set(words_of(found["before"])) <= _AROUND_A_LINE or re.search(r"\bno [a-z]", found["before"]):
        return None
    word = found["ordinal"] or found["cardinal"]
    number = _NUMERALS.get(word) or str(int(word.rstrip("stndrh")))
    remark = re.sub(rf"\b{_LINE} ?\(?{number}\b", "", _FROM_A_LINE.sub("", found["after"]))
    return None if _SECOND_THOUGHTS.search(remark) else number


def _yes_or_no(text: str) -> str | None:
    if re.search(r"\b(?:or|maybe|perhaps|but|unless|if)\b|\?", text):
        return None
    if _YES.fullmatch(text) and not _NEGATION.search(text):
        return "yes"
    return "no" if _NO.fullmatch(text) and not re.search(r"\byes\b|\bis conjugate|\bit is$", text) else None


def _mentioned(text: str, options: Sequence[str]) -> list[str]:
    """The options that the text names with only such words around them as "the ... distribution", the longest first."""
    try:
        words = _words(without_reason(text, options))
    except DoubtError:
        return []
    names = {tuple(_words(glossed(option))): option for option in options}
    for run in _runs(words):
        found = [option for name, option in names.items() if name == run]
        if found := found or [option for option in options if is_called(glossed(option), "".join(run))]:
            return found if len(names) == len(options) else []
    return []


def _words(text: str) -> list[str]:
    return [_NUMERALS.get(word, word) for word in words_of(re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", text))]


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """What is left after dropping neutral words from both ends, the longest first."""
    telling = [place for place, word in enumerate(words) if word not in _AROUND_AN_OPTION]
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length, -1, -1):
            if all(start <= place < start + length for place in telling):
                yield tuple(words[start : start + length])
