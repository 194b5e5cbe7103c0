"""A word with its scripts: a constant, a symbol with a label, or an entry of a vector, perhaps raised to a power."""

from collections.abc import Callable
from itertools import zip_longest

from sympy import E, Eq, Expr, Symbol, oo, pi

from derivations.reading.names.vocabulary import Ambiguity, ParserState
from derivations.reading.syntax.lexicon import MARGINS
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Mark,
    Negated,
    Number,
    Run,
    Scripted,
    Series,
    Stacked,
    Tree,
    Word,
    factors_of,
    items_of,
    scripts_of,
    word_of,
)
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import GREEK, Name, vector
from derivations.terms.written import Power

_CONSTANTS = {"e": E, "pi": pi, "∞": oo}
STEPS = frozenset("mnst")  # these count iterations or samples, even where nothing sums over them
_RAISED_LABELS = frozenset({"MAP", "MLE", "ML", "mle", "map", "new", "old"})


def variable(tree: Tree, state: ParserState) -> Expr:
    """The meaning of a word, with or without scripts."""
    stem, (_, below, above) = word_of(tree), scripts_of(tree)
    symbols = state.vocabulary.symbols
    if stem in _CONSTANTS and below is None and stem not in symbols | state.bound:
        return raised(_CONSTANTS[stem], above, state)
    if not stem.isascii():
        raise ReadingError(f"'{stem}' cannot be read here", tree.span)
    if stem == "C" and below and above and label_of(above) and not _is_raised_label(above) and stem not in symbols:
        raise ReadingError("this could be a power or a binomial coefficient", tree.span)
    if below and any(word_of(place) in MARGINS for place in factors_of(below)):
        return raised(_margin(stem, factors_of(below), state), above, state)
    if (
        isinstance(below, Run)
        and isinstance(below.items[0], Number)
        and all(state.is_index(word_of(item)) for item in below.items[1:])
    ):
        below = Listing(below.span, below.items, (",",) * (len(below.items) - 1))
    if isinstance(below, Listing) and _starts_with_label(stem, below, state):
        stem, below = f"{stem}_{_label(below.items[0])}", Listing(below.span, below.items[1:], below.separators[1:])
    elif below and above and f"{stem}_{label_of(above)}" in state.vocabulary.vectors and _is_raised_label(above):
        stem, above = f"{stem}_{_label(above)}", None
    indices = _indices(stem, below, state) if below else []
    name = stem if below is None or indices else f"{stem}_{_subscript(below, state)}"
    if below and not indices and any(word_of(part) in state.bound for part in below.walk()):
        raise ReadingError("it is not clear how this subscript varies with its index", below.span)
    if stem == "delta" and len(indices) == 2 and state.prefers(Ambiguity.KRONECKER_DELTA, tree.span):
        return raised(Indicator(Eq(*indices, evaluate=False)), above, state)
    step = raised_step(tree) if state.dialect is Dialect.LATEX else None
    if step and (stem in state.vocabulary.iterates or state.is_index(word_of(step)) or word_of(step) in STEPS):
        indices, above = [state.read(step), *indices], None
    elif (above and (isinstance(step, Number) or word_of(step) in _RAISED_LABELS)) or (
        above and (f"{name}^{label_of(above)}" in symbols or _is_raised_label(above))
    ):
        name, above = f"{name}^{_label(above)}", None
    return raised(vector(name)[tuple(indices)] if indices else Symbol(name), above, state)


def raised(base: Expr, exponent: Tree | None, state: ParserState) -> Expr:
    if exponent is None:
        return base
    return Power(base, state.read(unbracketed(exponent)))


def unbracketed(tree: Tree) -> Tree:
    """The inside of round brackets or braces that serve only to hold it together."""
    return tree.content if isinstance(tree, Group) and tree.opener in ("(", "{") else tree


def label_of(tree: Tree) -> str | None:
    """A script as part of a name, if it is only letters, digits and separators."""
    match tree:
        case Word(text=text) | Number(digits=text):
            return text
        case Group(opener="{"):
            return label_of(tree.content)
        case Mark(sign="·"):
            return "×"
        case Run(items=parts) | Listing(items=parts):
            labels = [label_of(part) or "" for part in parts]
            separators = tree.separators if isinstance(tree, Listing) else ()
            return "".join(map("".join, zip_longest(labels, separators, fillvalue=""))) if all(labels) else None
    return None


def spelling(tree: Tree) -> str:
    """The name that a word and its subscript would have as a symbol; empty if they would have none."""
    stem, below = word_of(tree), scripts_of(tree)[1]
    if below is None or not stem:
        return stem
    return f"{stem}_{label}" if (label := label_of(below)) else ""


def is_name(tree: Tree) -> bool:
    """Whether this is one variable, which would need no brackets in a product."""
    return bool(word_of(tree)) and scripts_of(tree)[2] is None


def _label(tree: Tree) -> str:
    if isinstance(tree, Group) and tree.opener == "(" and (inside := label_of(tree.content)):
        return f"({inside})"
    if (label := label_of(tree)) is None:
        raise ReadingError("this subscript is neither an index nor a label", tree.span)
    return label


def _subscript(below: Tree, state: ParserState) -> str:
    """On a page, a label may be a formula, as in z_{α/2}."""
    is_simple = state.vocabulary.is_closed or label_of(unbracketed(below))
    return _label(below) if is_simple else flattened(below, lambda letter: letter)


def flattened(script: Tree, spell: Callable[[str], str]) -> str:
    """A script as part of a name, with each of its letters as ``spell`` gives it."""

    def text(tree: Tree) -> str:
        return flattened(tree, spell)

    match script:
        case Word(text=letter):
            return spell(letter)
        case Number(digits=digits):
            return digits
        case Mark(sign=sign):
            return sign.replace("·", "×")
        case Scripted(base=base, below=below, above=above):
            return text(base) + (f"[{text(below)}]" if below else "") + (f"**({text(above)})" if above else "")
        case Stacked(command=r"\frac", top=top, bottom=bottom):
            return "/".join(f"({text(part)})" if part.children else text(part) for part in (top, bottom))
        case Series(terms=terms):
            return "+".join(map(text, terms)).replace("+-", "-")
        case Negated(operand=operand):
            return f"-{text(operand)}"
        case Group(opener="(", content=content):
            return f"({text(content)})"
        case Listing(items=(first, *others), separators=separators):
            return text(first) + "".join(sign + text(item) for sign, item in zip(separators, others, strict=True))
        case Run(items=items):
            return "".join(map(text, items))
    raise ReadingError("this subscript is neither an index nor a label", script.span)


def _starts_with_label(stem: str, below: Listing, state: ParserState) -> bool:
    """As in α_{0,k}, the k-th entry of α_0."""
    label = label_of(below.items[0]) or ""
    if f"{stem}_{label}" in state.vocabulary.vectors:
        return True
    is_label = label == "0" or (len(label) > 1 and label.isalpha() and label not in GREEK)
    return is_label and all(state.is_index(word_of(item)) for item in below.items[1:])


def _indices(stem: str, below: Tree, state: ParserState) -> list[Expr]:
    """The indices in a subscript; none if it is a label."""
    vocabulary = state.vocabulary
    if isinstance(below, Listing) and set(below.separators) - {","}:
        return []
    parts = items_of(below) if isinstance(below, Listing) else factors_of(below)
    is_bound = any(word_of(part) in state.bound for part in below.walk())
    if f"{stem}_{label_of(below)}" in vocabulary.symbols and not is_bound:
        return []
    if isinstance(below, Run) and isinstance(parts[0], Number) and stem not in vocabulary.vectors:
        return []
    if any(isinstance(part, Mark) for part in parts) or not all(_is_index(part, stem, state) for part in parts):
        # In θ_{0k} and x_{1i}, only some parts vary; that is still an entry, and must not pass for a constant.
        has_index = any(state.is_index(word_of(part)) for part in parts)
        if not (has_index and len(parts) == 2 and (is_bound or any(isinstance(part, Number) for part in parts))):
            return []
    if isinstance(below, Run) and len(parts) > 2 and not all(state.is_index(word_of(part)) for part in parts):
        return []
    return [state.read(part) for part in parts]


def _is_index(part: Tree, stem: str, state: ParserState) -> bool:
    is_vector = stem in state.vocabulary.vectors
    match part:
        case Number(digits=digits):
            return is_vector and digits.isdigit() and digits.strip("0") != ""
        case Word(text=text):
            letter = Name.of(text).stem
            return state.is_index(text) or (is_vector and (len(letter) == 1 or letter in GREEK))
    is_count = is_vector or any(state.is_index(word_of(inner)) for inner in part.walk())
    return isinstance(part, Series | Scripted) and is_count and not state.vocabulary.is_closed


def raised_step(tree: Tree) -> Tree | None:
    """The i of x^{(i)}. Without the braces, as in x^(i), the brackets only hold an exponent together."""
    above = scripts_of(tree)[2]
    is_step = isinstance(above, Group) and above.opener == "(" and above.span.end < tree.span.end
    return above.content if isinstance(above, Group) and is_step else None


def _margin(stem: str, places: tuple[Tree, ...], state: ParserState) -> Expr:
    """y_{i•} and y_{•j} are entries of two vectors, each named by the places of its marks."""
    indices = [state.read(place) for place in places if word_of(place) not in MARGINS]
    if not indices:
        return Symbol(f"{stem}_{''.join(map(word_of, places))}")
    marks = (f"{word_of(place)}{number}" for number, place in enumerate(places, 1) if word_of(place) in MARGINS)
    return vector(f"{stem}_{''.join(marks)}")[tuple(indices)]


def _is_raised_label(above: Tree) -> bool:
    is_upright = isinstance(above, Word) and above.upright and above.text.isalpha() and len(above.text) > 1
    return is_upright or (isinstance(above, Run) and label_of(above) in _RAISED_LABELS)
