"""The nearest right name for a wrong one."""

from collections.abc import Iterable
from difflib import get_close_matches


def nearest(name: str, names: Iterable[str], likeness: float = 0.6) -> str | None:
    by_lower_case = {other.lower(): other for other in sorted(names) if other != name}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=likeness)
    return by_lower_case[matches[0]] if matches else None


def suggestion(name: str, names: Iterable[str]) -> str:
    """The end of a message that offers the nearest name; empty if none is near."""
    return f"; did you mean {near}?" if (near := nearest(name, names)) else ""
