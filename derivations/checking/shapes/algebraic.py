"""Which statements are matrix algebra, and what each says about shapes by its form."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise

from msgspec.structs import replace
from sympy import Expr

from derivations.checking.page.outline import Operand, Statement
from derivations.reading.formulas.densities import family_among_matrices, is_multivariate
from derivations.reading.formulas.formula import interpret, stated_law
from derivations.reading.formulas.inner_products import with_inner_products
from derivations.reading.formulas.matrices import has_matrix_algebra
from derivations.reading.formulas.matrix_spelling import is_primed, is_slope
from derivations.reading.names.applications import unprimed
from derivations.reading.names.drafts import Law
from derivations.reading.names.names import spelling
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.shapes.inference import Use
from derivations.reading.shapes.keys import is_name, operands_in
from derivations.reading.shapes.leaves import is_identity
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect, Token
from derivations.reading.syntax.tree import (
    Group,
    Mark,
    Tree,
    Word,
    factors_of,
    is_bold,
    is_upright,
    items_of,
    scripts_of,
    separators_of,
    terms_of,
    word_of,
)
from derivations.terms.matrices import NUMBER, MultivariateGamma

_ALIKE = ("=", ":=", "=:", "≈", "<", ">", "≤", "≥")
_SIGNS = re.compile(
    r"[⊤′'‖⟨W]|\b(?:[IT]|Sigma|[Tt]r|trace|det|diag|matrix|M[Vv]\w+|Multivariate\w+)\b|\^ (?:\{ )?- 1|N (?:\} )?_"
)
_ACRONYMS = re.compile(r"[RTE]SS|SS[A-Z]?|R?MS[A-Z]|[ABD]IC|G?CV|[OGW]LS|ML[E]?|MAP|NLL|KL|ELBO|IW|MVN")


def trees_of(statements: Sequence[Statement]) -> list[Tree]:
    return [operand.tree for statement in statements for operand in statement.operands if operand.tree]


def shows_algebra(statement: Statement, vectors: frozenset[str]) -> bool:
    """Whether it does something that only vectors and matrices allow. ``vectors`` are the letters declared so."""
    vocabulary = statement.operands[0].vocabulary
    if not any(_may_show_algebra(operand.side.tokens, vocabulary) for operand in statement.operands):
        return False
    is_drawn = any(sign.sign == "~" for sign in statement.signs)
    return any(
        has_matrix_algebra(with_inner_products(tree, vocabulary), vocabulary)
        or any(_transposes(a, b, vectors, vocabulary) for a, b in _neighbours(tree))
        or any(_is_multivariate(a, b, is_drawn, vocabulary) for a, b in _neighbours(tree))
        for tree in trees_of([statement])
    )


def among_matrices(vocabulary: Vocabulary, trees: Sequence[Tree], declared: frozenset[str]) -> Vocabulary:
    """The vocabulary of those statements. A matrix before a bracket multiplies it."""
    pairs = [pair for tree in trees for pair in _neighbours(tree)]
    marked = [a for a, _ in pairs if word_of(scripts_of(a).above) in ("T", "⊤") and word_of(a) not in ("∑", "∏")]
    primed = [(a, b) for a, b in pairs if _transposes(a, b, declared, vocabulary)]
    # Beside Aᵀ, a prime makes a new name, unless it stands as in X′X.
    primes_transpose = any(not marked or unprimed(word_of(a))[0] == word_of(b) for a, b in primed)
    residual = {"e"} if _has_residual(trees, pairs) else set()
    covariance = {"Sigma"} & {word_of(part) for tree in trees for part in tree.walk()}
    if any(word_of(scripts_of(a).above) in ("T", "⊤") and word_of(b) == "∑" and not is_upright(b) for a, b in pairs):
        covariance = {"Sigma"}  # xᵀΣx_i, in which the parser saw a sum
    matrices = vocabulary.matrices | covariance
    # An E that is differentiated is an error function, and no expectation.
    has_error = any(word_of(a) in ("∇", "∂") and word_of(b) == "E" and not is_upright(b) for a, b in pairs)
    errors = {spelling(a) for a, b in pairs if has_error and word_of(a) == "E" and isinstance(b, Group)}
    return replace(
        vocabulary,
        functions=vocabulary.functions | errors,
        symbols=vocabulary.symbols | (declared | matrices | residual | {"I"}) - vocabulary.functions,
        called=vocabulary.called - declared - matrices,
        matrices=matrices,
        has_matrices=True,
        products=_products(trees),
        primes_transpose=primes_transpose,
    )


def drafts_of(statement: Statement, vocabulary: Vocabulary) -> dict[Operand, Expr]:
    """For the right side of a ~, that of its density."""
    drafts: dict[Operand, Expr] = {}
    for sign, operand in zip([None, *statement.signs], statement.operands, strict=True):
        with suppress(ReadingError):
            if operand.tree is None or (sign and sign.sign == "∈"):
                continue
            variate = drafts.get(statement.operands[0]) if sign and sign.sign == "~" else None
            law = None if variate is None else stated_law(variate, operand.tree, vocabulary)
            drafts[operand] = interpret(operand.tree, Dialect.LATEX, vocabulary).expr if law is None else law
    return drafts


def uses_of(statement: Statement, drafts: dict[Operand, Expr], is_algebra: bool) -> Iterator[Use]:
    """One for each run of sides that have one shape."""
    is_algebra = is_algebra or any(map(_is_set_as_algebra, drafts.values()))
    if any(sign.sign == "~" for sign in statement.signs):
        yield from (Use((law,), NUMBER, is_algebra=is_algebra) for law in drafts.values() if isinstance(law, Law))
        return
    for sides in runs_of(statement):
        if read := tuple(drafts[side] for side in sides if side in drafts):
            yield Use(read, is_algebra=is_algebra)


def runs_of(statement: Statement) -> list[list[Operand]]:
    breaks = [sum(sign.sign not in _ALIKE for sign in statement.signs[:i]) for i in range(len(statement.operands))]
    runs = groupby(zip(breaks, statement.operands, strict=True), key=lambda pair: pair[0])
    return [[operand for _, operand in run] for _, run in runs]


def _may_show_algebra(tokens: Sequence[Token], vocabulary: Vocabulary) -> bool:
    """A quick look, which spares most formulas the search."""
    spelt = " ".join(token.text for token in tokens)
    return any(token.is_bold or token.text in vocabulary.matrices for token in tokens) or bool(_SIGNS.search(spelt))


def _has_residual(trees: Sequence[Tree], pairs: Sequence[tuple[Tree, Tree]]) -> bool:
    """e is no constant in eᵀe, e′e or y = Xb + e."""
    terms = (term for tree in trees for term in terms_of(tree))
    marked = (a for a, b in pairs if word_of(b) == "e" and word_of(scripts_of(a).above) in ("T", "⊤"))
    is_transposed = any(word_of(a) == "eprime" for a, _ in pairs) or "e" in map(word_of, marked)
    return is_transposed or any(isinstance(term, Word) and term.text == "e" for term in terms)


def _products(trees: Sequence[Tree]) -> frozenset[str]:
    """KHP is three matrices on a page that has K and P, and RSS is one name on any."""
    names = {part.text for tree in trees for part in tree.walk() if isinstance(part, Word) and part.text.isascii()}
    runs = (name for name in names if len(name) > 1 and name.isupper() and not _ACRONYMS.fullmatch(name))
    return frozenset(run for run in runs if run.isalpha() and len(set(run) - names) < min(2, len(run) - 1))


def _is_set_as_algebra(draft: Expr) -> bool:
    has_identity = not is_name(draft) and any(is_identity(key) and not key.indices for key in operands_in(draft))
    return has_identity or draft.has(MultivariateGamma) or any(key.is_bold for key in operands_in(draft))


def _neighbours(tree: Tree) -> Iterator[tuple[Tree, Tree]]:
    return (pair for part in tree.walk() for pair in pairwise(factors_of(part)))


def _transposes(first: Tree, second: Tree, vectors: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether the prime of x′Ax, X′y or (y - Xb)′e is no derivative, and makes no new name."""
    if isinstance(second, Mark):
        return False
    if word_of(scripts_of(first).above) == "′":
        names = [part for part in first.walk() if word_of(part).isascii() and word_of(part)]
        return any(is_bold(name) or word_of(name) in vectors or word_of(name) in "ABXZ" for name in names)
    if not is_primed(first) or is_slope(first, second, vocabulary):
        return False
    name = unprimed(word_of(first))[0]
    return is_bold(first) or name in vectors or (name in "ABXZ" and bool(word_of(second)))


def _is_multivariate(head: Tree, group: Tree, is_drawn: bool, vocabulary: Vocabulary) -> bool:
    family = family_among_matrices(head) if isinstance(group, Group) else None
    if family is None or not (is_drawn or separators_of(group.children[0])[:1] in (("|",), (";",))):
        return False
    arguments = items_of(group.children[0])
    is_sized = family.name == "Normal" and scripts_of(head).below is not None
    return len(arguments) >= len(family.parameters) and (is_sized or is_multivariate(family, arguments, vocabulary))
