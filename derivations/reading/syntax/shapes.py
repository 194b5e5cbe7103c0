"""Trees that are written in one shape and meant in another."""

from msgspec.structs import replace

from derivations.phrases import words
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Negated,
    Number,
    Relation,
    Run,
    Scripted,
    Series,
    Stacked,
    Tree,
    Word,
    factors_of,
    is_mark,
    run_of,
    scripts_of,
    terms_of,
    word_of,
)
from derivations.terms.symbols import Name

_GREEK_OPERATORS = {"Sigma": "∑", "Pi": "∏"}


def unbraced(group: Group) -> Tree:
    """Braces around one item mean nothing. Around more they are brackets, though unseen."""
    content = group.content
    if isinstance(terms_of(content)[0], Negated) or isinstance(content, Run | Series | Relation | Listing):
        return group
    is_raised = isinstance(content, Scripted) and content.above is not None
    return group if is_raised or is_mark(content, "…") else replace(content, span=group.span)


def accented(tree: Tree, accents: list[str], span: Span) -> Tree:
    base, below, above = scripts_of(tree)
    if above and accents[0] in ("hat", "tilde") and above == Number(span, "2"):
        # The estimate of σ² is the square of the estimate of σ.
        return Scripted(span, accented(base, accents, span), below, above)
    is_plain_name = isinstance(base, Word) and above is None and base.text.isalpha() and base.text != "𝕀"
    if accents == ["prime"] and not is_plain_name:
        return Scripted(span, tree, None, Word(span, "′"))
    if not isinstance(base, Word) or not is_plain_name:
        raise ReadingError(words("syntax.misplaced_accent", accent=accents[0]), span)
    name = Name.of(base.text)
    word = Word(span, str(Name(name.stem, (*name.accents, *accents))), base.upright, base.bold)
    return word if below is None else Scripted(span, word, below, None)


def with_greek_operators(items: list[Tree]) -> tuple[Tree, ...]:
    """A bare Σ or Π before something with an index, as in Σ x_i, is a sum or a product. It stays italic."""
    for position, item in enumerate(items):
        if isinstance(item, Word) and item.text in _GREEK_OPERATORS and not item.bold:
            subscripts = (scripts_of(part).below for later in items[position + 1 :] for part in later.walk())
            if any(word_of(below) in ("i", "j", "k", "n") for below in subscripts):
                items[position] = Word(item.span, _GREEK_OPERATORS[item.text])
    return tuple(items)


def differential_on_top(body: Tree) -> tuple[Tree, Tree] | None:
    """The integrand and the variable of ∫ dx/(1 + x), where the differential is in a numerator."""
    *before, last = factors_of(body)
    top = factors_of(last.top) if isinstance(last, Stacked) and last.command == r"\frac" else ()
    if not isinstance(last, Stacked) or len(top) < 2 or word_of(top[-2]) != "d" or not word_of(top[-1]):
        return None
    if word_of(factors_of(last.bottom)[0]) == "d":
        return None
    numerator = run_of(top[:-2]) if top[:-2] else Number(last.top.span, "1")
    return run_of((*before, replace(last, top=numerator))), top[-1]
