"""The ends of a range, as they are written or as a set implies them."""

from sympy import Expr, Integer, Limit, Symbol, oo

from derivations.phrases import words
from derivations.reading.names.dots import has_dots, read_listed
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import label_of
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import Group, Listing, Mark, Number, Tree, Word, items_of, scripts_of, word_of
from derivations.terms.nodes import Unstated
from derivations.terms.symbols import Name

Ends = tuple[Expr, Expr]
UNSTATED: Ends = (Unstated(-1), Unstated(1))


def bound(tree: Tree, state: ParserState) -> Expr:
    """The end of a range. Shifting infinity or scaling it, as in (∞ - μ)/σ, leaves it what it is."""
    value = state.read(tree)
    if not value.has(oo) or value.has(Limit):
        return value
    end = evaluated(value, tree.span, dict.fromkeys(value.atoms(Symbol), Integer(1)))
    return end if end in (oo, -oo) else value


def whole_numbers_in(members: Tree, index: str, state: ParserState) -> Ends | None:
    """The first and last of a set such as {0, 1} or {1, …, n}; nothing if it is all that the index can be."""
    items = items_of(members.content) if isinstance(members, Group) and members.opener == r"\{" else ()
    numbers = [
        int(item.digits)
        for item in items
        if isinstance(item, Number) and item.digits.isdigit() and len(item.digits) < 9
    ]
    if len(items) == 3 and has_dots(items[1:2]):
        return bound(items[0], state), bound(items[2], state)
    if isinstance(members, Group) and has_dots(items):
        listed = read_listed(members.content, state)
        if listed.range and listed.entries[0] == listed.range[0]:
            return listed.range[1], listed.range[2]
    if numbers and numbers == list(range(numbers[0], numbers[0] + len(items))):
        return Integer(numbers[0]), Integer(numbers[-1])
    if members == Word(members.span, "ℤ"):
        return -oo, oo
    _require_whole_space(members, index)
    return None


def interval(members: Tree, variable: str, state: ParserState) -> Ends | None:
    """The ends of a set such as ℝ or [a, b]; nothing if it is all that the variable can be."""
    match members:
        case Group(opener="(" | "[", content=Listing(items=(lower, upper), separators=(",",))):
            return bound(lower, state), bound(upper, state)
    if word_of(members) == "ℝ":
        scripts = [script.sign if isinstance(script, Mark) else label_of(script) for script in members.children[1:]]
        if scripts in ([], ["+"]):
            return Integer(0) if scripts else -oo, oo
    _require_whole_space(members, variable)
    return None


def _require_whole_space(members: Tree, variable: str) -> None:
    """𝒳 for x, Θ for θ, R_X and Ω are whole spaces. Any other set may be a part, and two parts must not be confused."""
    letter, (_, below, above) = Name.of(variable).stem.lower(), scripts_of(members)
    name = Name.of(word_of(members)).stem
    is_own = name in ("R", "S", "Omega") and word_of(below).lower() == letter
    if above or not (is_own or (below is None and (name == "Omega" or name.lower() == letter))):
        raise ReadingError(words("meaning.unknown_set"), members.span)
