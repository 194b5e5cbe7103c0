"""A word with its scripts: a constant, a symbol with a label, or an entry of a vector, perhaps raised to a power."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest

from sympy import E, Eq, Expr, Indexed, Symbol, oo, pi

from derivations.phrases import words
from derivations.reading.names.drafts import Inverted, Primed, Transposed, in_bold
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
    is_bold,
    scripts_of,
    separators_of,
    word_of,
)
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import GREEK, Name, vector
from derivations.terms.written import Power, built

_CONSTANTS = {"e": E, "pi": pi, "∞": oo}
STEPS = frozenset("mnst")  # these count iterations or samples, even where nothing sums over them
_RAISED_LABELS = frozenset({
    "MAP", "MLE", "ML", "LS", "MM", "mle", "map", "ols", "ridge", "lasso", "opt", "true",
    "new", "old", "obs", "mis", "rep", "test", "post", "pred",
})  # fmt: skip


def variable(tree: Tree, state: ParserState) -> Expr:
    """The meaning of a word, with or without scripts."""
    stem, (_, below, above) = word_of(tree), scripts_of(tree)
    if stem in state.vocabulary.overloaded and below is None:
        raise ReadingError(words("meaning.overloaded", name=stem), tree.span)
    is_declared = stem in state.vocabulary.symbols or (state.vocabulary.has_matrices and is_bold(tree))
    if stem in _CONSTANTS and below is None and not is_declared and stem not in state.bound:
        return raised(_CONSTANTS[stem], above, state)
    if not stem.isascii():
        raise ReadingError(words("meaning.misplaced_symbol", name=stem), tree.span)
    if stem == "C" and below and above and label_of(above) and not _is_raised_label(above) and not is_declared:
        raise ReadingError(words("meaning.power_or_binomial"), tree.span)
    if below and any(word_of(place) in MARGINS for place in factors_of(below)):
        return raised(_margin(stem, factors_of(below), state), above, state)
    name, indices, above = _subscripted(stem, below, above, state) if below else (stem, [], above)
    if name == "delta" and len(indices) == 2 and state.prefers(Ambiguity.KRONECKER_DELTA, tree.span):
        return raised(Indicator(Eq(*indices, evaluate=False)), above, state)
    if not above:
        return _entry(name, indices, tree, state)
    return _superscripted(tree, name, indices, state)


def _subscripted(stem: str, below: Tree, above: Tree | None, state: ParserState) -> tuple[str, list[Expr], Tree | None]:
    """The name with its labels, its indices, and what is left of its superscript.

    α_{0,k} and α_{0k} are entries of α_0, and θ_k^MAP is one of θ_MAP if that is a vector.
    """
    below = _with_commas(stem, below, state)
    if isinstance(below, Listing) and _starts_with_label(stem, below, state):
        stem, below = f"{stem}_{_label(below.items[0])}", Listing(below.span, below.items[1:], below.separators[1:])
    elif above and f"{stem}_{label_of(above)}" in state.vocabulary.vectors and _is_raised_label(above):
        stem, above = f"{stem}_{_label(above)}", None
    is_bound = any(word_of(part) in state.bound for part in below.walk())
    parts = below.items if isinstance(below, Listing | Run) else (below,)
    if _selects_entry(stem, below, parts, is_bound, state):
        return stem, list(map(state.read, parts)), above
    # On a page, a label may be a formula, as in z_{α/2}.
    label = _label(below) if state.vocabulary.is_closed or label_of(unbracketed(below)) else flattened(below)
    if is_bound:
        raise ReadingError(words("meaning.unclear_subscript"), below.span)
    return f"{stem}_{label}", [], above


def _with_commas(stem: str, below: Tree, state: ParserState) -> Tree:
    """The subscript of x_{1j} as 1,j, and on a page with x_{ij}, that of x_{12} as 1,2."""
    first, *others = places = factors_of(below)
    if not isinstance(first, Number) or not _are_indices(others, state):
        return below
    if not others and first.digits.isdigit() and (stem, len(first.digits)) in state.vocabulary.ranks:
        places = tuple(Number(below.span, digit) for digit in first.digits)
    return Listing(below.span, places, (",",) * (len(places) - 1)) if places[1:] else below


def _superscripted(tree: Tree, name: str, indices: list[Expr], state: ParserState) -> Expr:
    """A superscript is an index in θ^{(t)}, a label in θ^{(1)}, θ^{(old)} and θ^MAP, and otherwise a power."""
    above, vocabulary = tree.children[-1], state.vocabulary
    step = raised_step(tree) if state.dialect is Dialect.LATEX else None
    is_named = step is not None and label_of(step) in _RAISED_LABELS
    is_counted = word_of(tree) in vocabulary.iterates or state.is_index(word_of(step)) or word_of(step) in STEPS
    if step and is_counted and not is_named:
        return _entry(name, [state.read(step), *indices], tree, state)
    if step and (is_named or isinstance(step, Number)):
        return _entry(f"{name}^({label_of(step)})", indices, tree, state)
    if isinstance(above, Mark) and vocabulary.has_matrices:  # P⁻ and P⁺ of a Kalman filter
        return _entry(f"{name}^{above.sign}", indices, tree, state)
    if _is_raised_label(above) or f"{name}^{label_of(above)}" in vocabulary.symbols:
        return _entry(f"{name}^{_label(above)}", indices, tree, state)
    return raised(_entry(name, indices, tree, state), above, state)


def _entry(name: str, indices: list[Expr], tree: Tree, state: ParserState) -> Expr:
    entry = built(Indexed, vector(name), *indices) if indices else Symbol(name)
    return in_bold(entry) if state.vocabulary.has_matrices and is_bold(tree) else entry


def raised(base: Expr, exponent: Tree | None, state: ParserState) -> Expr:
    if exponent is None:
        return base
    if state.vocabulary.has_matrices:
        match exponent:
            case Word(text="′"):
                return Primed(base)
            case Word() if is_transpose_sign(exponent):
                return Transposed(base)
            case Negated(operand=Word() as sign) if is_transpose_sign(sign):
                return Transposed(Inverted(base))
    if word_of(exponent) == "′":
        raise ReadingError(words("syntax.misplaced_accent", accent="prime"), exponent.span)
    return Power(base, state.read(unbracketed(exponent)))


def is_transpose_sign(tree: Tree | None) -> bool:
    """⊤ or an upright T. An italic T may be a number."""
    return isinstance(tree, Word) and (tree.text == "⊤" or (tree.text == "T" and tree.upright))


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
            return _separated(labels, tree) if all(labels) else None
    return None


def spelling(tree: Tree) -> str:
    """The name that a word and its subscript would have as a symbol; empty if they would have none."""
    stem, below = word_of(tree), scripts_of(tree).below
    if below is None or not stem:
        return stem
    return f"{stem}_{label}" if (label := label_of(below)) else ""


def is_name(tree: Tree) -> bool:
    """Whether this is one variable, which would need no brackets in a product."""
    return bool(word_of(tree)) and scripts_of(tree).above is None


def _label(tree: Tree) -> str:
    if isinstance(tree, Group) and tree.opener == "(" and (inside := label_of(tree.content)):
        return f"({inside})"
    if (label := label_of(tree)) is None:
        raise ReadingError(words("meaning.unread_subscript"), tree.span)
    return label


def _separated(labels: Iterable[str], tree: Tree) -> str:
    return "".join(map("".join, zip_longest(labels, separators_of(tree), fillvalue="")))


def flattened(script: Tree, spell: Callable[[str], str] = str) -> str:
    """A script as part of a name, with each of its letters as ``spell`` gives it."""
    text = partial(flattened, spell=spell)
    match script:
        case Word(text=letter):
            return spell(letter)
        case Number(digits=written) | Mark(sign=written):
            return written.replace("·", "×")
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
        case Run(items=items) | Listing(items=items):
            return _separated(map(text, items), script)
    raise ReadingError(words("meaning.unread_subscript"), script.span)


def _starts_with_label(stem: str, below: Listing, state: ParserState) -> bool:
    """As in α_{0,k}, the k-th entry of α_0."""
    label = label_of(below.items[0]) or ""
    if f"{stem}_{label}" in state.vocabulary.vectors:
        return True
    is_label = label == "0" or (len(label) > 1 and label.isalpha() and label not in GREEK)
    return is_label and _are_indices(below.items[1:], state)


def _are_indices(parts: Sequence[Tree], state: ParserState) -> bool:
    return all(state.is_index(word_of(part)) for part in parts)


def _selects_entry(stem: str, below: Tree, parts: Sequence[Tree], is_bound: bool, state: ParserState) -> bool:
    """Whether the parts of a subscript are indices, as in y_{ij}, rather than a label, as in y_{obs}."""
    is_declared = f"{stem}_{label_of(below)}" in state.vocabulary.symbols and not is_bound
    if is_declared or set(separators_of(below)) - {","}:
        return False
    if isinstance(below, Run):
        is_numbered = isinstance(parts[0], Number) and stem not in state.vocabulary.vectors
        if is_numbered or (len(parts) > 2 and not _are_indices(parts, state)):
            return False
    if all(_is_index(part, stem, state) for part in parts):
        return True
    # In θ_{k0}, only one part varies; that is still an entry, and must not pass for a constant.
    has_index = len(parts) == 2 and any(state.is_index(word_of(part)) for part in parts)
    return has_index and (is_bound or any(isinstance(part, Number) for part in parts))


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
    """The i of x^{(i)} or x^{[i]}. Without the braces, as in x^(i), the brackets only hold an exponent together."""
    above = scripts_of(tree).above
    is_step = isinstance(above, Group) and above.opener in ("(", "[") and above.span.end < tree.span.end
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
