"""A cell of an answer sheet, divided into the entries that the key expects."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derivations.algebra.symbols import GREEK
from derivations.reading.densities import FAMILY_NAMES

_LONGEST = 1000  # characters
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {ord(dash): ord("-") for dash in "−–—"}
_DECORATION = re.compile(r"\$|\\[()\[\]]|\\(?:left|right)(?![A-Za-z])|\\[,;:! ]|[\u200b-\u200d\ufeff]")
_ABOUT = re.compile(r"(?<!\\)\b(?:about|approximately|approx)\b\.?", re.IGNORECASE)
_FRACTION_AND_DECIMAL = re.compile(r"([0-9]/[0-9]+) \(([0-9]*[.,][0-9]+%?)\)")
_GUESSES = re.compile(r"\b(?:or|not|maybe|either)\b|±|\\pm\b|\+/?-(?= )|\+/-", re.IGNORECASE)
_RELATION = re.compile(r"(?<![!<>])[:~]?=+|[≈≃∝~∼]|(?<![0-9]):|:(?= )|\\(?:approx|simeq|sim|propto)(?![A-Za-z])")
# A comma between digits may be a decimal comma, and so divides only if nothing else gives enough entries.
_SEPARATORS = (
    re.compile(r"(?:[;\n、]|,(?![0-9])|(?<![0-9]),|\band\b|\\q?quad\b)(?:\s|\band\b)*"),
    re.compile(r"[;,\n]"),
    re.compile(r"(?<=[0-9%])\s+(?:to\s+)?(?=-?[0-9.]|\w+\s*=)"),
)
_OPERATOR = re.compile(r"[-+*/·×]|\\[dt]?frac|\\cdot")
_HEAD = re.compile(r"(?:\\(?:math\w+|text|operatorname)\s*)?[\\{]?([\w -]*)\}?\s*(?=[(\[{])")
_ORNAMENT = re.compile(
    r"\\(?:math\w+|text)|(?:wide)?hat|(?:_|\b)\{?(?:N|n|MLE|mle|ML|MAP|map|post|new)\b|\b\w = (?=[0-9])"
)
_SYNONYMS = (
    {"a", "alpha", "shape"}, {"b", "beta", "rate"}, {"mu", "m", "mean"}, {"sigma", "sd"},
    {"sigma2", "tau2", "var", "variance"},
)  # fmt: skip


class DoubtError(Exception):
    """An answer that scores nothing, but that a person should look at. The message says why."""


@dataclass(frozen=True)
class Typed:
    """``theta = 5/7 = 0.714`` has a label and two sides."""

    label: str
    sides: tuple[str, ...]


def tidied(cell: str) -> str:
    """Without what Excel or LaTeX puts around an answer."""
    text = _DECORATION.sub(" ", unicodedata.normalize("NFC", cell).translate(_NARROW))
    text = re.sub(r"[^\S\n]+", " ", text.replace(r"\{", "(").replace(r"\}", ")"))
    return _FRACTION_AND_DECIMAL.sub(r"\1 = \2", _ABOUT.sub("≈", text)).lstrip("'=≈~ \n").rstrip(".…,; \n")


def entries_of(text: str, labels: Sequence[str], family: str | None = None) -> list[Typed]:
    """An entry for each of the key's labels, in their order. The family's name may stand before the brackets."""
    if len(text) > _LONGEST:
        raise DoubtError("too long to read")
    if _GUESSES.search(text):
        raise DoubtError("not one definite answer")
    text = _unwrapped(text, len(labels), family)
    divisions = [_divided(text, separator) for separator in _SEPARATORS]
    pieces = next((pieces for pieces in divisions if len(pieces) == len(labels)), None)
    if pieces is None or len(divisions[0]) > len(labels):
        found = len(divisions[0])
        raise DoubtError(f"{found} {'value' if found == 1 else 'values'} instead of {len(labels)}")
    return _in_order(list(map(_typed, pieces)), labels)


def _depths(text: str) -> Iterator[int]:
    """For each character, the number of brackets around it."""
    depth = 0
    for character in text:
        depth -= character in ")]}"
        yield depth
        depth += character in "([{"


def _outside_brackets(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    depths = list(_depths(text))
    return [match for match in pattern.finditer(text) if not depths[match.start()]]


def _divided(text: str, separator: re.Pattern[str]) -> list[str]:
    ends = [0, *(end for match in _outside_brackets(separator, text) for end in match.span()), len(text)]
    return [piece for start, end in zip(ends[::2], ends[1::2], strict=True) if (piece := text[start:end].strip())]


def _typed(piece: str) -> Typed:
    first, *others = _divided(piece, _RELATION) or [piece]
    is_name = not re.match(r"[0-9.(\[]", first) and not re.search(r" [0-9.]+ ", first)
    if others and is_name and not _outside_brackets(_OPERATOR, first):
        return Typed(first, tuple(others))
    return Typed("", (first, *others))


def _unwrapped(text: str, count: int, family: str | None) -> str:
    """The inside of ``(1, 2)``, ``theta = [1, 2]`` or ``theta | D ~ Beta(1, 2)``."""
    value, *others = _typed(text).sides
    head = _HEAD.match(value)
    if others or not head or not (group := value[head.end() :]) or list(_depths(group)).count(0) != 2:
        return text
    if group[-1] not in ")]}":
        return text
    inside, name = group[1:-1].strip(), re.sub(r"[ -]", "", unicodedata.normalize("NFKC", head[1])).casefold()
    if family and any(name == known.casefold() and named.name == family for known, named in FAMILY_NAMES.items()):
        return _unwrapped(re.sub(r"^[^0-9|,()]+(?:\||\\mid\b)", "", inside).strip(), count, None)
    if count > 1 and name not in ("", "c"):
        raise DoubtError(f"it names '{head[1].strip()}'" + (f", not {family}" if family else ""))
    return _unwrapped(inside, count, None) if count > 1 else text


def _in_order(entries: list[Typed], labels: Sequence[str]) -> list[Typed]:
    names = list(map(_folded, labels))
    if len(entries) == 1:
        if (name := _folded(entries[0].label)) and names[0] and (name == f"{names[0]}2" or names[0] == f"{name}2"):
            raise DoubtError(f"it gives {entries[0].label} instead of {labels[0]}")
        return entries
    places = [_place(entry.label, names) if entry.label else place for place, entry in enumerate(entries)]
    if set(places) != set(range(len(labels))):
        raise DoubtError(f"its labels are not {'; '.join(labels)}")
    return [entries[places.index(place)] for place in range(len(labels))]


def _place(label: str, names: list[str]) -> int | None:
    """Which of the names a label means: the same one, a synonym, or the one with its number."""
    name = _folded(label)
    synonyms = next((group for group in _SYNONYMS if name in group), set())
    is_vector = len({other.rstrip("0123456789") for other in names}) == 1
    number = re.findall(r"[0-9]+", name)
    for fits in (
        [other == name for other in names],
        [other in synonyms for other in names],
        [is_vector and re.findall(r"[0-9]+", other) == number for other in names],
        [other.endswith(name) for other in names] if len(name) > 3 else [],
    ):
        if sum(fits) == 1:
            return fits.index(True)
    return None


def _folded(label: str) -> str:
    """``\\hat\\theta_{1}`` and ``θ₁`` are both ``theta1``."""
    text = unicodedata.normalize("NFKD", label)
    for name, letter in GREEK.items():
        text = text.replace(letter, name)
    return "".join(filter(str.isalnum, _ORNAMENT.sub("", text))).casefold()
