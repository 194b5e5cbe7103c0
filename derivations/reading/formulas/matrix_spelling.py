"""The spellings that mean something else among matrices: X′, x^{(i)T}, Σ before a vector, and ∇ with no subscript."""

from itertools import pairwise

from msgspec.structs import replace

from derivations.reading.names.applications import unprimed
from derivations.reading.names.names import is_name
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.tree import (
    Grid,
    Group,
    Listing,
    Number,
    Relation,
    Run,
    Scripted,
    Stacked,
    Tree,
    Word,
    factors_of,
    is_bold,
    items_of,
    run_of,
    scripts_of,
    word_of,
)
from derivations.terms.symbols import Name


def respelt(tree: Tree, vocabulary: Vocabulary) -> Tree:
    base, below, above = scripts_of(tree)
    if isinstance(tree, Run):
        items = (_item(tree.items[place:], vocabulary) for place in range(len(tree.items)))
        return run_of(_with_gradients(tuple(factor for item in items for factor in factors_of(item))))
    if isinstance(tree, Group) and tree.opener == "[" and _is_spaced_out(blocks := factors_of(tree.content)):
        return Grid(tree.span, tuple(respelt(block, vocabulary) for block in blocks), len(blocks))
    if not isinstance(base, Word):
        return tree.with_children(respelt(child, vocabulary) for child in tree.children)
    if base.text in vocabulary.products:
        *first, last = (Word(base.span, letter, bold=base.bold) for letter in base.text)
        return respelt(
            Run(tree.span, (*first, last if tree is base else Scripted(tree.span, last, below, above))), vocabulary
        )
    if vocabulary.primes_transpose and is_primed(base):
        name = replace(base, text=base.text.removesuffix("prime"))
        inner = respelt(name if tree is base else Scripted(tree.span, name, below, above), vocabulary)
        return Scripted(tree.span, inner, None, Word(tree.span, "′"))
    if _is_covariance(base, below, vocabulary):
        base = Word(base.span, "Sigma", bold=True)
    match above:
        case (
            Run(items=(Group() as step, Word(text="T" | "⊤") as sign))
            | Scripted(base=Group() as step, below=None, above=Word(text="T" | "⊤") as sign)
        ):
            return Scripted(tree.span, Scripted(tree.span, base, below, step), None, sign)
    return Scripted(tree.span, base, below, above and respelt(above, vocabulary)) if below or above else base


def is_primed(tree: Tree) -> bool:
    return Name.of(word_of(tree)).accents[-1:] == ("prime",)


def is_slope(head: Tree, following: Tree, vocabulary: Vocabulary) -> bool:
    """Whether the prime is that of f′(x)."""
    name = unprimed(word_of(head))[0]
    is_call = isinstance(following, Group) and following.opener == "(" and not is_bold(head)
    return is_call and (name in vocabulary.functions or (name.islower() and is_name(following.children[0])))


def _item(items: tuple[Tree, ...], vocabulary: Vocabulary) -> Tree:
    is_kept = len(items) > 1 and is_primed(items[0]) and is_slope(items[0], items[1], vocabulary)
    return items[0] if is_kept else respelt(items[0], vocabulary)


def _is_spaced_out(items: tuple[Tree, ...]) -> bool:
    r"""As the blocks of [X_1 \; X_2] are, which are no factors."""
    is_one_letter = len(items) > 1 and len(set(map(word_of, items))) == 1 and all(map(is_name, items))
    return is_one_letter and all(after.span.start - before.span.end > 1 for before, after in pairwise(items))


def _is_covariance(base: Word, below: Tree | None, vocabulary: Vocabulary) -> bool:
    """A Greek Σ is then no sum, unless it has limits."""
    is_greek = base.text == "Sigma" or (base.text == "∑" and not base.upright)
    return is_greek and "Sigma" in vocabulary.matrices and not isinstance(below, Relation)


def _with_gradients(items: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """∇f(w) is taken by w, and ∇² twice."""
    result = list(items)
    for place, item in enumerate(items):
        base, below, above = scripts_of(item)
        if word_of(item) != "∇" or (variable := below or _argument(items[place:])) is None:
            continue
        if above is None or above == Number(item.span, "2"):
            sign = Word(base.span, "∂")
            top = Scripted(base.span, sign, None, above) if above else sign
            result[place] = Stacked(item.span, r"\frac", top, Run(item.span, (sign, variable) * (2 if above else 1)))
    return tuple(result)


def _argument(items: tuple[Tree, ...]) -> Tree | None:
    """The w of ∇E(w), ∇∇E(w) and ∇ log L(w)."""
    match [item for item in items if word_of(item) not in ("∇", "log", "ln")]:
        case [function, Group(opener="(", content=content), *_] if word_of(function) not in ("", "p"):
            is_one = not isinstance(content, Listing) or content.separators[0] in "|;"
            return items_of(content)[0] if is_one and is_name(items_of(content)[0]) else None
    return None
