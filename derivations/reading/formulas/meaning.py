"""The second pass: a tree and a vocabulary to an expression, in the order and form that it was written."""

from sympy import Abs, Expr, Integer, Rational, binomial, ceiling, factorial, floor

from derivations.reading.formulas.products import postfixed, product, unwrapped
from derivations.reading.names import operators
from derivations.reading.names.applications import moment
from derivations.reading.names.conditions import indicator, is_subscripted_indicator, piecewise
from derivations.reading.names.dots import continued, has_dots, read_listed
from derivations.reading.names.integrals import evaluation, integral
from derivations.reading.names.names import raised, unbracketed, variable
from derivations.reading.names.vocabulary import Ambiguity, ParserState
from derivations.reading.syntax.lexicon import FUNCTION_WORDS
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import (
    Cases,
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
    word_of,
)
from derivations.terms.nodes import term
from derivations.terms.written import Bracket, Minus, Numeral, Over, Power, Terms

MOST_DIGITS = 1000
_LARGEST_EXPONENT = 99_999
_ENCLOSING = {"|": Abs, "⌊": floor, "⌈": ceiling}


def meaning(tree: Tree, state: ParserState) -> Expr:
    match tree:
        case Number():
            return _number(tree)
        case Scripted() if is_subscripted_indicator(tree):
            return product((tree,), state)
        case Word() | Scripted(base=Word()):
            if word_of(tree) in FUNCTION_WORDS:
                raise ReadingError(f"something is missing after {word_of(tree)}", tree.span)
            if word_of(tree) in ("arg", "argmax", "argmin"):
                raise ReadingError("an arg max or arg min is not checked", tree.span)
            if word_of(tree) in ("lim", "sup", "inf"):
                raise ReadingError(f"{word_of(tree)} cannot be read here", tree.span)
            if isinstance(tree, Word) and (tree.text, tree.upright) == ("d", True):
                raise ReadingError("a differential can be read only in an integral or a derivative", tree.span)
            return variable(tree, state)
        case Scripted(base=Group(opener="." | "[" | "(", content=content), below=Tree()) if _is_evaluation(tree):
            return evaluation(tree, content, state)
        case Scripted(base=Group(opener="⟨", content=content), below=Tree()):
            return raised(moment("E", tree.below, content, state), tree.above, state)
        case Cases():
            return piecewise(tree, state)
        case Scripted(base=base, below=None):
            return raised(unwrapped(state.read(base)), tree.above, state)
        case Postfix():
            return postfixed(unwrapped(state.read(tree.operand)), tree)
        case Group():
            return _group(tree, state)
        case Stacked():
            return _stacked(tree, state)
        case Integration():
            return integral(tree, state)
        case Run():
            return product(tree.items, state)
        case Negated():
            return Minus(state.read(tree.operand))
        case Series():
            return _series(tree.terms, state)
        case Relation():
            raise ReadingError(f"'{tree.signs[0]}' is not expected in a formula", tree.span)
        case Listing():
            raise ReadingError(f"'{tree.separators[0]}' is not expected in a formula", tree.span)
        case Mark():
            raise ReadingError(f"'{tree.sign}' is not expected here", tree.span)
    raise ReadingError("only a name can have a subscript", tree.span)


def _is_evaluation(tree: Scripted) -> bool:
    """A lone subscript on brackets may be anything: an entry, or the distribution of an expectation."""
    is_bar = isinstance(tree.base, Group) and tree.base.opener == "."
    return is_bar or tree.above is not None or any(isinstance(part, Relation) for part in items_of(tree.below or tree))


def _number(tree: Number) -> Expr:
    digits = tree.digits.lower()
    if len(digits) > MOST_DIGITS or abs(int(digits.partition("e")[2] or 0)) > _LARGEST_EXPONENT:
        raise ReadingError("this number is too long to work with exactly", tree.span)
    return Integer(int(digits)) if digits.isdigit() else Numeral(f"0{digits}" if digits[0] == "." else digits)


def _group(tree: Group, state: ParserState) -> Expr:
    if isinstance(tree.content, Relation) and tree.opener in ("(", "[") and not state.vocabulary.is_closed:
        return indicator(tree.content, state)
    content = state.read(tree.content)
    if tree.opener in _ENCLOSING:
        return _ENCLOSING[tree.opener](content, evaluate=False)
    if tree.opener == "⟨":
        return term("E", content)
    if tree.opener == ".":
        raise ReadingError("an evaluation bar needs a value below it", tree.span)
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


def _series(terms: tuple[Tree, ...], state: ParserState) -> Expr:
    if has_dots(terms):
        return continued(terms, state).sum()
    _refuse_unclear_bar(terms, state)
    read = []
    while terms:
        first, terms = _widened(terms, state)
        read.append(state.read(first))
    return read[0] if len(read) == 1 else Terms(*read)


def _refuse_unclear_bar(terms: tuple[Tree, ...], state: ParserState) -> None:
    """In x² - x |_0^1, the bar may be meant for both terms."""
    for position, last in enumerate(map(operators.signless, terms)):
        base, _, above = scripts_of(last)
        if above and isinstance(base, Group) and base.opener == ".":
            varying = [name for name in state.vocabulary.integrated or "x" if operators.mentions([base], [name])]
            if any(operators.mentions([t], varying) and not _binds(t) for t in terms[:position]):
                raise ReadingError("it is not clear which terms this bar applies to", last.span)


def _binds(tree: Tree) -> bool:
    return any(
        isinstance(p, Integration) or (isinstance(p, Scripted) and p.below and not word_of(p)) for p in tree.walk()
    )


def _widened(terms: tuple[Tree, ...], state: ParserState) -> tuple[Tree, tuple[Tree, ...]]:
    """The first term and the rest. In Σ_l α_l + N_l, the sum may be meant to take in the next term too."""
    first, rest = terms[0], terms[1:]
    items = factors_of(operators.signless(first))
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
