"""Signs of matrix algebra. Read as arithmetic, it would prove that AB = BA and that |2A| = 2|A|."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from derivations.phrases import words
from derivations.reading.names.applications import is_inverse
from derivations.reading.names.operators import is_ranged
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import (
    Grid,
    Group,
    Listing,
    Negated,
    Number,
    Run,
    Scripted,
    Stacked,
    Tree,
    Word,
    factors_of,
    is_bold,
    scripts_of,
    terms_of,
    word_of,
)
from derivations.terms.symbols import Name

_FUNCTIONS = {"det": "a determinant", "diag": "a matrix"} | dict.fromkeys(("tr", "Tr", "trace"), "a trace")
_ON_MATRICES = ("a transpose", "an inverse", "a power of a matrix", "a determinant or a norm", "a quotient of matrices")
_SIZES = ("N", "K", "T", "E")  # an inverse of these is a reciprocal


def refuse_matrix_algebra(tree: Tree, vocabulary: Vocabulary) -> None:
    for kind, part in _operations(tree, vocabulary):
        raise ReadingError(words("shaping.among_numbers", kind=kind), part.span)


def has_matrix_algebra(tree: Tree, vocabulary: Vocabulary) -> bool:
    return any(True for _ in _operations(tree, vocabulary))


def matrices_in(trees: Iterable[Tree], vocabulary: Vocabulary) -> frozenset[str]:
    """The capitals that something is done to which only a matrix allows."""
    parts = (part for tree in trees for kind, part in _operations(tree, vocabulary) if kind in _ON_MATRICES)
    operands = (operand for part in parts for operand in _operands(part))
    return frozenset(word_of(operand) for operand in operands if _is_capital(operand)) - set(_SIZES)


def is_matrix(tree: Tree, vocabulary: Vocabulary) -> bool:
    base, below, _ = scripts_of(tree)
    if not isinstance(base, Word) or is_ranged(tree):
        return False
    is_entry = below is not None and len(below.children) > 1
    is_named = base.text in vocabulary.matrices or Name.of(base.text).stem == "Sigma"
    return (base.bold and _is_capital(base)) or (is_named and not is_entry)


def _operations(tree: Tree, vocabulary: Vocabulary) -> Iterator[tuple[str, Tree]]:
    pairs = [pair for part in tree.walk() for pair in pairwise(factors_of(part))]
    called = {a.span for a, b in pairs if isinstance(b, Group) and b.opener in ("(", "[")}
    for part in tree.walk():
        match part:
            case Word(text=text, upright=True) if text in _FUNCTIONS:
                yield _FUNCTIONS[text], part
            case Scripted(above=Word(text="⊤" | "T") as mark) if not is_ranged(part) and word_of(part) != "e":
                if mark.upright or is_bold(part) or _is_capital(part) or not _is_counted(tree, pairs, vocabulary):
                    yield "a transpose", part
            case Run(items=items):
                yield from _products(part, items, vocabulary)
            case _ if operation := _by_its_notation(part) or _on_one_matrix(part, part.span in called, vocabulary):
                yield operation, part


def _by_its_notation(part: Tree) -> str | None:
    match part:
        case Scripted(above=Negated(operand=Word(text="⊤" | "T"))) if _is_capital(part):
            return "a transpose"
        case Scripted(
            above=Run(items=(Group() as step, Word(text="⊤" | "T")))
            | Scripted(base=Group() as step, above=Word(text="⊤" | "T"))
        ) if isinstance(step.content, Word | Number):  # x^{(i)T}
            return "a transpose"
        case Group(opener="‖") | Group(opener="⟨", content=Listing(separators=(",",))):
            return "a norm or an inner product"
        case Grid(cells=cells, width=width) if (len(cells), width) != (2, 1):  # which may be a binomial coefficient
            return "a matrix written out"
    return None


def _on_one_matrix(part: Tree, is_called: bool, vocabulary: Vocabulary) -> str | None:
    match part:
        case Scripted(above=Tree()) if is_matrix(part, vocabulary):
            return "an inverse" if is_inverse(part) else "a power of a matrix"
        case Scripted() if is_inverse(part) and _is_capital(part) and not is_called and word_of(part) not in _SIZES:
            return "an inverse"
        case Group(opener="|", content=content):
            if any(is_matrix(operand, vocabulary) or is_bold(operand) for operand in _operands(content)):
                return "a determinant or a norm"
        case Stacked() if any(is_matrix(child, vocabulary) for child in part.children):
            return "a quotient of matrices"
    return None


def _products(run: Tree, items: tuple[Tree, ...], vocabulary: Vocabulary) -> Iterator[tuple[str, Tree]]:
    # A bold E or P before a bracket is an operator.
    factors = [a for a, b in pairwise([*items, run]) if not (word_of(a) in ("E", "P") and isinstance(b, Group))]
    others = [factor for factor in factors if not isinstance(factor, Number)]
    if len(others) > 1 and any(is_matrix(factor, vocabulary) for factor in others):
        yield "a product with a matrix", run
    elif sum(map(is_bold, factors)) > 1:
        yield "a product of vectors", run
    for first, second in pairwise(items):
        name = Name.of(word_of(first))
        if name.accents[-1:] == ("prime",) and _is_capital(first) and _is_capital(second):
            yield "a transpose", run


def _is_counted(tree: Tree, neighbours: list[tuple[Tree, Tree]], vocabulary: Vocabulary) -> bool:
    """Whether T is a number here, such as a time or the count of tails in θ^H (1 - θ)^T."""
    followers = [b for a, b in neighbours if word_of(scripts_of(a)[2]) == "T" and not is_ranged(a)]
    if any(word_of(follower) and not scripts_of(follower)[2] for follower in followers):
        return False
    return "T" in vocabulary.symbols or any(word_of(scripts_of(part)[2]) == "H" for part in tree.walk())


def _operands(tree: Tree) -> Iterator[Tree]:
    """The names that a sum of products is made of."""
    base = scripts_of(tree)[0]
    if isinstance(base, Word):
        yield tree
    elif isinstance(base, Group):
        yield from _operands(base.content)
    elif len(parts := max(terms_of(base), factors_of(base), key=len)) > 1:
        yield from (operand for part in parts for operand in _operands(part))


def _is_capital(tree: Tree) -> bool:
    base = scripts_of(tree)[0]
    return isinstance(base, Word) and not base.upright and base.text[0].isupper()
