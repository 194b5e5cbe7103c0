"""The second pass: a tree and a vocabulary to an expression, in the order and form that it was written."""

import re
from collections.abc import Callable
from typing import Any

from sympy import Abs, Expr, Integer, Rational, binomial, ceiling, factorial, floor

from derivations.phrases import words
from derivations.reading.formulas.products import postfixed, product, unwrapped
from derivations.reading.names import operators
from derivations.reading.names.applications import moment
from derivations.reading.names.arrays import grid, ones_or_identity, require_matrices, scripted_array
from derivations.reading.names.conditions import indicator, is_subscripted_indicator, piecewise
from derivations.reading.names.dots import continued, has_dots, read_listed
from derivations.reading.names.drafts import InnerProduct, NormOf
from derivations.reading.names.integrals import evaluation, integral
from derivations.reading.names.names import raised, unbracketed, variable
from derivations.reading.names.vocabulary import Ambiguity, ParserState
from derivations.reading.syntax.lexicon import FUNCTION_WORDS
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import (
    Cases,
    Grid,
    Group,
    Integration,
    Listing,
    Mark,
    Negated,
    Number,
    Postfix,
    Relation,
    Run,
    Scripted,
    Series,
    Stacked,
    Tree,
    Word,
    factors_of,
    items_of,
    run_of,
    scripts_of,
    separators_of,
    word_of,
)
from derivations.terms.nodes import term
from derivations.terms.written import Bracket, Minus, Numeral, Over, Power, Terms

MOST_DIGITS = 1000
_LARGEST_EXPONENT = 99_999
_MULTIPLE_OF_E = re.compile(r"[2-9]e[-+][0-9]")  # as in e^2 - 2e+1
_ENCLOSING = {"|": Abs, "⌊": floor, "⌈": ceiling}
_NO_VARIABLES = {
    **dict.fromkeys(FUNCTION_WORDS, "meaning.no_operand"),
    **dict.fromkeys(("arg", "argmax", "argmin"), "meaning.arg_max"),
    **dict.fromkeys(("lim", "sup", "inf"), "meaning.misplaced_operator"),
}


def meaning(tree: Tree, state: ParserState) -> Expr:
    return _RULES[type(tree)](tree, state)


def _misplaced(tree: Mark | Relation | Listing, state: ParserState) -> Expr:
    if isinstance(tree, Mark):
        raise ReadingError(words("syntax.unexpected", sign=tree.sign), tree.span)
    sign = tree.signs[0] if isinstance(tree, Relation) else tree.separators[0]
    raise ReadingError(words("meaning.not_a_formula", sign=sign), tree.span)


def _word(tree: Tree, state: ParserState) -> Expr:
    if refusal := _NO_VARIABLES.get(word_of(tree)):
        raise ReadingError(words(refusal, name=word_of(tree)), tree.span)
    if isinstance(tree, Word) and (tree.text, tree.upright) == ("d", True):
        raise ReadingError(words("meaning.lone_differential"), tree.span)
    if isinstance(tree, Word) and tree.text == "𝕀" and state.vocabulary.has_matrices:
        return ones_or_identity(tree, None, state)
    return variable(tree, state)


def _scripted(tree: Scripted, state: ParserState) -> Expr:
    if state.vocabulary.has_matrices and (array := scripted_array(tree, state)) is not None:
        return array
    match tree.base:
        case _ if is_subscripted_indicator(tree):
            return product((tree,), state)
        case Word():
            return _word(tree, state)
        case base if tree.below is None:
            return raised(unwrapped(state.read(base)), tree.above, state)
        case Group(opener="⟨", content=content):
            return raised(moment("E", tree.below, content, state), tree.above, state)
        case Group(opener=".", content=content):
            return evaluation(tree, content, state)
        # A lone subscript on brackets may be anything: an entry, or the distribution of an expectation.
        case Group(opener="[" | "(", content=content):
            if tree.above or any(isinstance(point, Relation) for point in items_of(tree.children[1])):
                return evaluation(tree, content, state)
    raise ReadingError(words("meaning.misplaced_subscript"), tree.span)


def _number(tree: Number, state: ParserState) -> Expr:
    digits = tree.digits.lower()
    if len(digits) > MOST_DIGITS or abs(int(digits.partition("e")[2] or 0)) > _LARGEST_EXPONENT:
        raise ReadingError(words("meaning.long_number"), tree.span)
    if not state.vocabulary.is_closed and state.dialect is Dialect.LATEX and _MULTIPLE_OF_E.fullmatch(tree.digits):
        raise ReadingError(words("meaning.exponent_or_e", text=tree.digits), tree.span)
    return Integer(int(digits)) if digits.isdigit() else Numeral(f"0{digits}" if digits[0] == "." else digits)


def _group(tree: Group, state: ParserState) -> Expr:
    if isinstance(tree.content, Relation) and tree.opener in ("(", "[") and not state.vocabulary.is_closed:
        return indicator(tree.content, state)
    if tree.opener == "⟨" and separators_of(tree.content) == (",",) and state.vocabulary.has_matrices:
        return InnerProduct(*map(state.read, items_of(tree.content)))
    content = state.read(tree.content)
    if tree.opener == "‖":
        require_matrices(tree, "a norm", state)
        return NormOf(content)
    if tree.opener in _ENCLOSING:
        return _ENCLOSING[tree.opener](content, evaluate=False)
    if tree.opener == "⟨":
        return term("E", content)
    if tree.opener == ".":
        raise ReadingError(words("meaning.empty_bar"), tree.span)
    return content if tree.opener == "{" else Bracket(content)


def _stacked(tree: Stacked, state: ParserState) -> Expr:
    if operators.is_derivative(tree) and not state.vocabulary.is_closed:
        return operators.derivative(tree, None, state)
    top = state.read(tree.top)
    if tree.command == r"\binom" and isinstance(unbracketed(tree.bottom), Listing):
        counts = read_listed(unbracketed(tree.bottom), state)
        return Over(factorial(top, evaluate=False), counts.product(lambda count: factorial(count, evaluate=False)))
    bottom = state.read(unbracketed(tree.bottom) if tree.command == r"\sqrt" else tree.bottom)
    if tree.command == r"\sqrt":
        return Power(bottom, Rational(1, 2) if top == 2 else Over(1, top))
    return Over(top, bottom) if tree.command == r"\frac" else binomial(top, bottom, evaluate=False)


def _series(tree: Series, state: ParserState) -> Expr:
    if has_dots(terms := tree.terms):
        return continued(terms, state).sum()
    _refuse_unclear_bar(terms, state)
    read = []
    while terms:
        first, terms = _widened(terms, state)
        read.append(state.read(first))
    return read[0] if len(read) == 1 else Terms(*read)


def _refuse_unclear_bar(terms: tuple[Tree, ...], state: ParserState) -> None:
    """In x² - x |_0^1, the bar may be meant for both terms."""
    for position, last in enumerate(map(_signless, terms)):
        base, _, above = scripts_of(last)
        if above and isinstance(base, Group) and base.opener == ".":
            varying = [name for name in state.vocabulary.integrated or "x" if operators.mentions([base], [name])]
            if any(operators.mentions([t], varying) and not _binds(t) for t in terms[:position]):
                raise ReadingError(words("meaning.unclear_bar"), last.span)


def _binds(tree: Tree) -> bool:
    return any(
        isinstance(p, Integration) or (isinstance(p, Scripted) and p.below and not word_of(p)) for p in tree.walk()
    )


def _widened(terms: tuple[Tree, ...], state: ParserState) -> tuple[Tree, tuple[Tree, ...]]:
    """The first term and the rest. In Σ_l α_l + N_l, the sum may be meant to take in the next term too."""
    first, rest = terms[0], terms[1:]
    items = factors_of(_signless(first))
    sums = [i for i, item in enumerate(items[:-1]) if operators.is_sum(item)]
    if not sums:
        return first, rest
    indices = operators.written_indices(items[sums[-1]])
    reach = max((i + 1 for i, later in enumerate(rest) if operators.mentions([later], indices)), default=0)
    if not reach or not state.prefers(Ambiguity.WIDE_SUM, items[sums[-1]].span):
        return first, rest
    body = run_of(items[sums[-1] + 1 :])
    span = body.span.through(rest[reach - 1].span)
    widened = run_of((*items[: sums[-1] + 1], Group(span, "(", Series(span, (body, *rest[:reach])), ")")))
    return (Negated(widened.span, widened) if _is_negative(first) else widened), rest[reach:]


def _is_negative(tree: Tree) -> bool:
    return isinstance(tree, Negated) and not _is_negative(tree.operand)


def _signless(tree: Tree) -> Tree:
    return _signless(tree.operand) if isinstance(tree, Negated) else tree


_RULES: dict[type[Tree], Callable[[Any, ParserState], Expr]] = {
    Number: _number,
    Word: _word,
    Scripted: _scripted,
    Postfix: lambda tree, state: postfixed(unwrapped(state.read(tree.operand)), tree),
    Group: _group,
    Stacked: _stacked,
    Integration: integral,
    Cases: piecewise,
    Grid: grid,
    Run: lambda tree, state: product(tree.items, state),
    Negated: lambda tree, state: Minus(state.read(tree.operand)),
    Series: _series,
    **dict.fromkeys((Mark, Relation, Listing), _misplaced),
}
