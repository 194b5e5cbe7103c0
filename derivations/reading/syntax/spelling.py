"""Names as people type them: in any case or width, and with slips."""

import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from derivations.phrases import Phrase, words


def folded(text: str) -> str:
    """The text in one case and width, so that ``Spam`` and ``ｓｐａｍ`` are alike."""
    return unicodedata.normalize("NFKC", text).casefold()


def nearest(name: str, names: Iterable[str], likeness: float = 0.6) -> str | None:
    by_lower_case = {other.lower(): other for other in sorted(names) if other != name}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def advice(name: str, names: Collection[str]) -> Phrase:
    """What to write in place of an unknown name: the nearest right one, or else any of them."""
    near = nearest(name, names)
    return words("spelling.did_you_mean", near=near) if near else words("spelling.choose_from", names=", ".join(names))


def suggestion(name: str, names: Iterable[str]) -> str:
    """The end of a message that offers the nearest name; empty if none is near."""
    return f"; {words('spelling.did_you_mean', near=near)}" if (near := nearest(name, names)) else ""
