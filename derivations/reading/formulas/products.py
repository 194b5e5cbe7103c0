"""Things side by side: which are factors, and how far each function, operator and slash reaches."""

from collections.abc import Iterator
from itertools import takewhile

from sympy import Expr, Integer, factorial

from derivations.phrases import words
from derivations.reading.formulas.calls import PREFIXES, call, prefixed
from derivations.reading.names import operators
from derivations.reading.names.applications import MOMENTS, has_random, is_random, moment
from derivations.reading.names.conditions import indicator, is_subscripted_indicator
from derivations.reading.names.dots import continued, has_dots
from derivations.reading.names.drafts import Times
from derivations.reading.names.names import raised, spelling
from derivations.reading.names.vocabulary import Ambiguity, ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import (
    Group,
    Mark,
    Negated,
    Number,
    Postfix,
    Relation,
    Scripted,
    Series,
    Stacked,
    Tree,
    Word,
    factors_of,
    is_mark,
    is_upright,
    run_of,
    scripts_of,
    terms_of,
    word_of,
)
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power

Items = tuple[Tree, ...]
Factor = tuple[Expr, Items]  # a factor, and the items that are left after it
_MOST_OPERATORS = 30  # each takes the rest of a run as its operand, and so nests


def product(items: Items, state: ParserState) -> Expr:
    if has_dots(items):
        return continued([item for item in items if not is_mark(item, "·")], state).product()
    if sum(_is_operator(item) or is_mark(item, "/") for item in items) > _MOST_OPERATORS:
        raise ReadingError(words("meaning.too_many_operators", most=_MOST_OPERATORS), run_of(items).span)
    items = operators.with_stacked_derivatives(items)
    factors: list[Expr] = []
    while items:
        if isinstance(items[0], Mark) and (not factors or len(items) == 1):
            raise ReadingError(words("syntax.unexpected", sign=items[0].sign), items[0].span)
        if is_mark(items[0], "/"):
            denominator, items = _denominator(items[1:], factors[-1], state)
            factors = [Over(unwrapped(_joined(factors)), unwrapped(denominator))]
            continue
        is_dotted = is_mark(items[0], "·")
        may_be_inner = isinstance(items[0], Mark) and items[0].is_dot and state.vocabulary.has_matrices
        factor, items = _factor(items[is_dotted:], state)
        if is_dotted and (scientific := _scientific(factors[-1], factor)):
            factors[-1] = scientific
        else:
            factors += [Times(), factor] if may_be_inner else [factor]
    return _joined(factors)


def _joined(factors: list[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else Factors(*factors)


def unwrapped(expr: Expr) -> Expr:
    """An operand without the brackets that its place forced on it, as in (a + b)/c and (a + b)²."""
    return expr.args[0] if isinstance(expr, Bracket) else expr


def _scientific(mantissa: Expr, power: Expr) -> Expr | None:
    """6.65 × 10⁻⁴ is one numeral, so that its digits count as shown."""
    if not isinstance(mantissa, Numeral) or "e" in mantissa.digits or not isinstance(power, Power):
        return None
    base, exponent = power.args
    sign, size = ("-", exponent.args[0]) if isinstance(exponent, Minus) else ("", exponent)
    is_scientific = base == 10 and isinstance(size, Integer) and size < 10_000
    return Numeral(f"{mantissa.digits}e{sign}{size}") if is_scientific else None


def _is_prefix(item: Tree) -> bool:
    return word_of(item) in PREFIXES and is_upright(item)


def _awaits_operand(item: Tree) -> bool:
    is_open_derivative = isinstance(item, Stacked) and operators.is_derivative(item) and len(factors_of(item.top)) == 1
    return is_open_derivative or operators.is_ranged(item) or word_of(item) == "lim"


def _is_operator(item: Tree) -> bool:
    return _is_prefix(item) or _awaits_operand(item)


def _is_bracket(item: Tree) -> bool:
    return isinstance(core := _core(item), Group) and core.opener in ("(", "[", r"\{", "{")


def _core(item: Tree) -> Tree:
    """The item without a power or a factorial."""
    if isinstance(item, Postfix):
        return _core(item.operand)
    return _core(item.base) if isinstance(item, Scripted) and item.below is None else item


def _finished(value: Expr, item: Tree, state: ParserState) -> Expr:
    """A value in place of the item's core, under the item's power or factorial."""
    if isinstance(item, Postfix):
        return postfixed(_finished(value, item.operand, state), item)
    if isinstance(item, Scripted) and item.below is None:
        return raised(_finished(value, item.base, state), item.above, state)
    return value


def postfixed(value: Expr, tree: Postfix) -> Expr:
    return factorial(value, evaluate=False) if tree.sign == "!" else Over(value, 100)


def _factor(items: Items, state: ParserState) -> Factor:
    head, rest = items[0], items[1:]
    for rule in (_operation, _indicator, _moment, _call):
        if factor := rule(head, rest, state):
            return factor
    if rest:
        _refuse_accident(head, rest[0], state)
    return state.read(head), rest


def _operation(head: Tree, rest: Items, state: ParserState) -> Factor | None:
    """log x, Σ_i x_i or d/dx f. A Σ or Π whose subscript does not recur is a variable."""
    is_greek = word_of(head) in ("Sigma", "Pi") and not isinstance(scripts_of(head).below, Relation)
    if not _is_operator(head) or (is_greek and not operators.mentions(rest, operators.written_indices(head))):
        return None
    if rest and not isinstance(rest[0], Mark):
        return _applied(head, rest, state) if _is_prefix(head) else _operated(head, rest, state)
    missing = "meaning.no_operand" if word_of(head) else "meaning.empty_derivative"
    raise ReadingError(words(missing, name=word_of(head)), head.span)


def _indicator(head: Tree, rest: Items, state: ParserState) -> Factor | None:
    """1(x > 0), 𝟙_{x > 0} or 𝟙_A(x)."""
    _, below, above = scripts_of(head)
    content = rest[0].content if rest and isinstance(rest[0], Group) else None
    if head == Number(head.span, "1") and isinstance(content, Relation):
        return indicator(content, state), rest[1:]
    is_array = state.vocabulary.has_matrices and isinstance(below, Word)  # 𝟏_n
    if below is None or is_array or not is_subscripted_indicator(head):
        return None
    if content and not any(isinstance(part, Relation) for part in below.walk()):
        return indicator(Relation(head.span, (content, below), ("∈",)), state), rest[1:]
    return raised(indicator(below.content if isinstance(below, Group) else below, state), above, state), rest


def _call(head: Tree, rest: Items, state: ParserState) -> Factor | None:
    called = call(head, _core(rest[0]), state) if rest else None
    return None if called is None else (_finished(called, rest[0], state), rest[1:])


def _moment(head: Tree, rest: Items, state: ParserState) -> Factor | None:
    """A moment without brackets around it: E X², E|X| or E(X - μ)². Or one with its distribution last: E[X]_p."""
    if word_of(head) not in MOMENTS or state.dialect is not Dialect.LATEX or not rest or isinstance(rest[0], Mark):
        return None
    first, name, (_, below, above) = rest[0], MOMENTS[word_of(head)], scripts_of(head)
    if spelling(head) in state.vocabulary.functions:
        return None
    if not (is_upright(head) or is_random(first) or (isinstance(_core(first), Group) and has_random(first))):
        return None
    if isinstance(first, Scripted) and isinstance(first.base, Group) and first.below:
        return raised(moment(name, first.below, first.base.content, state), first.above, state), rest[1:]
    end = _moment_reach(head, rest, state)
    return (raised(moment(name, below, run_of(rest[:end]), state), above, state), rest[end:]) if end else None


def _moment_reach(head: Tree, rest: Items, state: ParserState) -> int:
    """How many items a moment takes in; 0 if its brackets are those of a plain call."""
    first, group = rest[0], _core(rest[0])
    if isinstance(group, Group) and group.opener in ("(", "[", r"\{"):
        is_round = group.opener == "("
        is_continued = is_round and len(rest) > 1 and _is_bracket(rest[1]) and has_random(rest[1])
        is_doubtful = (
            word_of(head) == "E" and isinstance(group.content, Series) and (is_continued or group is not first)
        )
        is_inside = is_doubtful and is_round != state.prefers(Ambiguity.POWER_OF_FUNCTION, first.span)
        return 1 + is_continued if is_inside else 0
    end = 1 + len(list(takewhile(lambda item: not (isinstance(item, Mark) or word_of(item) in MOMENTS), rest[1:])))
    is_doubtful = end > 1 and not _is_operator(first) and not _is_bracket(rest[1])
    return 1 if is_doubtful and state.prefers(Ambiguity.NARROW_FUNCTION, head.span.through(rest[1].span)) else end


def _refuse_accident(item: Tree, following: Tree, state: ParserState) -> None:
    """Some things side by side are more likely a slip than a product."""
    if isinstance(item, Number) and isinstance(following, Number):
        raise ReadingError(words("meaning.two_numbers"), item.span.through(following.span))
    if isinstance(item, Word) and isinstance(following, Number) and item.span.end == following.span.start:
        raise ReadingError(words("meaning.digit_after_name"), following.span)
    if _is_mixed_number(item, following):
        raise ReadingError(words("meaning.mixed_number"), item.span.through(following.span))
    is_unseen = isinstance(following, Group) and following.opener == "{" and state.dialect is Dialect.LATEX
    if is_unseen and isinstance(terms_of(following.children[0])[0], Negated):
        raise ReadingError(words("meaning.unclear_braces"), following.span)


def _is_mixed_number(whole: Tree, fraction: Tree) -> bool:
    """Whether both may be 1½, which is no product."""
    match whole, fraction:
        case Number(digits=units), Stacked(command=r"\frac", top=Number(digits=top), bottom=Number(digits=bottom)):
            return (units + top + bottom).isdigit() and (len(top), top) < (len(bottom), bottom)
    return False


def _operated(operator: Tree, rest: Items, state: ParserState) -> Factor:
    """A big operator, a limit or a derivative, with its operand."""
    end = _operator_reach(operator, rest)
    for ambiguity, shorter in _shorter_reaches(operator, rest[:end]):
        if 0 < shorter < end and state.prefers(ambiguity, operator.span):
            end = shorter
            break
    body = run_of(rest[:end])
    if isinstance(operator, Stacked):
        return operators.derivative(operator, body, state), rest[end:]
    read = operators.limit if word_of(operator) == "lim" else operators.ranged
    return read(operator, body, state), rest[end:]


def _operator_reach(operator: Tree, rest: Items) -> int:
    """An operator takes the rest of its term, up to a big operator with the same index."""
    indices = operators.written_indices(operator)
    for end, item in enumerate(rest[1:] if operators.is_ranged(operator) else (), 1):
        if operators.is_ranged(item) and indices in ([], operators.written_indices(item)):
            while end > 1 and _belongs_to_next(rest[end - 1]):
                end -= 1
            return end
    return len(rest)


def _belongs_to_next(item: Tree) -> bool:
    """Between two operators: a sign, a function, or a constant that lists all entries, such as B(α_1, …, α_k)."""
    return isinstance(item, Mark) or _is_operator(item) or any(is_mark(part, "…") for part in item.walk())


def _shorter_reaches(operator: Tree, body: Items) -> Iterator[tuple[Ambiguity, int]]:
    """Where else the operand might end, if that would change the value."""
    dots = [i for i, item in enumerate(body) if is_mark(item, "·")]
    if isinstance(operator, Stacked):
        brackets = [i + 1 for i, item in enumerate(body) if _is_bracket(item)]
        yield Ambiguity.NARROW_OPERATOR, min([*brackets, *dots], default=0)
    elif operators.is_product(operator):
        indices = operators.written_indices(operator)
        last = max((i + 1 for i, item in enumerate(body) if operators.mentions([item], indices)), default=0)
        yield Ambiguity.NARROW_OPERATOR, last
        yield Ambiguity.PRODUCT_TO_DOT, next((dot for dot in dots if dot > last), 0)


def _applied(function: Tree, rest: Items, state: ParserState) -> Factor:
    """A function such as log, of its brackets or else of the factors up to the next operator."""
    first, group = rest[0], _core(rest[0])
    if isinstance(group, Group) and _is_bracket(first):
        # On a page, log (1 - θ)^n is the logarithm of a power; in a typed formula, log(x)^2 is a square.
        is_inside = state.dialect is Dialect.LATEX and word_of(function) in ("log", "ln")
        is_doubtful = group is not first and state.dialect is Dialect.LATEX
        if is_doubtful and state.prefers(Ambiguity.POWER_OF_FUNCTION, first.span):
            is_inside = not is_inside
        if group is first or not is_inside:
            return _finished(prefixed(function, state.read(group.content), state), first, state), rest[1:]
    factor, rest = _factor(rest, state)
    factors = [factor]
    while _goes_on(rest) and not state.prefers(Ambiguity.NARROW_FUNCTION, function.span.through(rest[0].span)):
        factor, rest = _factor(rest, state)
        factors.append(factor)
    argument = _joined(factors)
    is_divided = len(rest) > 1 and is_mark(rest[0], "/") and not _is_operator(rest[1])
    if is_divided and state.prefers(Ambiguity.FUNCTION_OF_QUOTIENT, function.span.through(rest[1].span)):
        denominator, rest = _denominator(rest[1:], argument, state)
        argument = Over(argument, denominator)
    return prefixed(function, argument, state), rest


def _goes_on(rest: Items) -> bool:
    """Whether an operand without brackets may take in the next item. A sign, an operator or a power of e ends it."""
    if not rest or isinstance(rest[0], Mark) or _is_operator(rest[0]):
        return False
    return word_of(rest[0]) != "e" or scripts_of(rest[0]).above is None


def _denominator(items: Items, numerator: Expr, state: ParserState) -> Factor:
    """x/2σ² divides by both factors, but 1/2 x, 1/(1+θ) x and 1/θ exp(x) by the first alone."""
    factor, rest = _factor(items, state)
    factors, last = [factor], items[len(items) - len(rest) - 1]
    if not _goes_on(rest):
        return factor, rest
    is_spaced = last.span.end < rest[0].span.start
    is_wide = not (is_spaced and (_is_bracket(last) or (numerator.is_Integer and factor.is_Integer)))
    is_settled = is_spaced and _is_bracket(last) and state.dialect is not Dialect.LATEX
    if not is_settled and state.prefers(Ambiguity.OTHER_DENOMINATOR, items[0].span.through(rest[0].span)):
        is_wide = not is_wide
    while is_wide and _goes_on(rest):
        factor, rest = _factor(rest, state)
        factors.append(factor)
    return _joined(factors), rest
