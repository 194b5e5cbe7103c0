"""The names that a formula in a sentence stands for, and the uses that they cover."""

from contextlib import suppress

from msgspec.structs import replace
from sympy import Basic

from derivations.reading.names.names import label_of
from derivations.reading.syntax.chains import Chain, Side, split_chains
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import Group, Tree, Word, items_of, scripts_of
from derivations.terms.symbols import Name, name_of

EVERY = "*"  # in a subscript, stands for any index
_INDICES = frozenset("ijklmnt")
_LONGEST_NAME = 40  # tokens


def names_written(text: str, span: Span) -> tuple[Name, ...]:
    """X and Y for ``X, Y``; X_* for ``X_i`` or ``X_1, …, X_n``; σ for ``σ^2 > 0``. Nothing for ``X + Y``."""
    with suppress(ReadingError):
        return names_listed(split_chains(text, span))
    return ()


def names_listed(chains: list[Chain]) -> tuple[Name, ...]:
    sides = [chain.sides[0] for chain in chains]
    named = [side for side in sides if not is_dots(side)]
    found = [_names_of(side) for side in named]
    if not all(found):
        return ()
    names = [name for some in found for name in some]
    if len(named) < len(sides):
        names = [replace(name, subscript=EVERY) if name.subscript else name for name in names]
    return tuple(dict.fromkeys(names))


def is_range(text: str, span: Span) -> bool:
    """Whether a formula only says what an index runs over, as i = 1, …, n does."""
    with suppress(ReadingError):
        sides = [chain.sides[0] for chain in split_chains(text, span)]
        return any(map(is_dots, sides[1:])) and [token.text in _INDICES for token in sides[0].tokens] == [True]
    return False


def name_used(use: Basic) -> Name:
    """A symbol, an entry or a matrix as a name, with its indices in the subscript."""
    name = Name.of(name_of(use))
    return replace(name, subscript=",".join(map(str, use.indices))) if getattr(use, "indices", ()) else name


def letter_of(name: Name) -> str:
    """What X, X_1 and X_i have in common, and X̄ has not."""
    return str(Name(name.stem, name.accents))


def plates_of(name: Name) -> int:
    return name.subscript.count(EVERY)


def covers(written: Name, use: Name) -> bool:
    """Whether what is said of the one name is said of the other: X_* covers X_3, and X_1 only itself."""
    is_entry = bool(plates_of(written) and use.subscript)
    return (written.stem, written.accents) == (use.stem, use.accents) and (
        is_entry or written.subscript == use.subscript
    )


def is_dots(side: Side) -> bool:
    return bool(side.tokens) and all(token.sign in ("…", ".") for token in side.tokens)


def _names_of(side: Side) -> list[Name]:
    if not 0 < len(side.tokens) <= _LONGEST_NAME:
        return []
    with suppress(ReadingError):
        tree = side.parsed()
        items = items_of(tree.content) if isinstance(tree, Group) and tree.opener == r"\{" else [tree]
        names = [_name_of(item) for item in items]
        return [name for name in names if name] if all(names) else []
    return []


def _name_of(tree: Tree) -> Name | None:
    base, below, above = scripts_of(tree)
    label = label_of(below) if below else ""
    if not isinstance(base, Word) or not base.text.isascii() or label is None or (above and label_of(above) != "2"):
        return None
    letters = label.replace(",", "")
    is_indexed = 0 < len(letters) <= 3 and set(letters) <= _INDICES
    return replace(Name.of(base.text), subscript=EVERY * len(letters) if is_indexed else label)
