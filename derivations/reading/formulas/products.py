"""Things side by side: which are factors, and how far each function, operator and slash reaches."""

from sympy import Expr, Integer, factorial

from derivations.reading.formulas.calls import PREFIXES, call, prefixed
from derivations.reading.names import operators
from derivations.reading.names.applications import MOMENTS, is_random, moment
from derivations.reading.names.conditions import indicator, is_subscripted_indicator
from derivations.reading.names.dots import continued, has_dots
from derivations.reading.names.names import raised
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
    run_of,
    scripts_of,
    terms_of,
    word_of,
)
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power

Items = tuple[Tree, ...]
_MOST_OPERATORS = 30  # each takes the rest of a run as its operand, and so nests


def product(items: Items, state: ParserState) -> Expr:
    if has_dots(items):
        return continued([item for item in items if not is_mark(item, "·")], state).product()
    if sum(_is_operator(item) or is_mark(item, "/") for item in items) > _MOST_OPERATORS:
        raise ReadingError(f"a term can have at most {_MOST_OPERATORS} operators", run_of(items).span)
    items = operators.with_stacked_derivatives(items)
    factors: list[Expr] = []
    while items:
        if isinstance(items[0], Mark) and (not factors or len(items) == 1):
            raise ReadingError(f"'{items[0].sign}' is not expected here", items[0].span)
        if is_mark(items[0], "/"):
            denominator, items = _denominator(items[1:], factors[-1], state)
            factors = [Over(unwrapped(_joined(factors)), unwrapped(denominator))]
            continue
        is_dotted = is_mark(items[0], "·")
        factor, items = _factor(items[is_dotted:], state)
        if is_dotted and (scientific := _scientific(factors[-1], factor)):
            factors[-1] = scientific
        else:
            factors.append(factor)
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
    return word_of(item) in PREFIXES and getattr(scripts_of(item)[0], "upright", False)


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


def _factor(items: Items, state: ParserState) -> tuple[Expr, Items]:
    """The first factor, and the items after it."""
    head, rest = items[0], items[1:]
    is_greek = word_of(head) in ("Sigma", "Pi") and not isinstance(scripts_of(head)[1], Relation)
    is_variable = is_greek and not operators.mentions(rest, operators.written_indices(head))
    if _is_operator(head) and not is_variable:
        if not rest or isinstance(rest[0], Mark):
            raise ReadingError(f"something is missing after {word_of(head) or 'this derivative'}", head.span)
        return _applied(head, rest, state) if _is_prefix(head) else _operated(head, rest, state)
    if (below := scripts_of(head)[1]) and is_subscripted_indicator(head):
        if rest and isinstance(rest[0], Group) and not any(isinstance(part, Relation) for part in below.walk()):
            return indicator(Relation(head.span, (rest[0].content, below), ("∈",)), state), rest[1:]
        inside = indicator(below.content if isinstance(below, Group) else below, state)
        return raised(inside, scripts_of(head)[2], state), rest
    if rest and isinstance(head, Number) and head.digits == "1" and _is_event(rest[0]):
        return indicator(rest[0].children[0], state), rest[1:]
    if rest and _is_moment(head, rest[0], state) and (averaged := _averaged(head, rest, state)):
        return averaged
    if rest and (called := call(head, _core(rest[0]), state)) is not None:
        return _finished(called, rest[0], state), rest[1:]
    if rest:
        _refuse_accident(head, rest[0], state)
    return state.read(head), rest


def _is_event(item: Tree) -> bool:
    return isinstance(item, Group) and isinstance(item.content, Relation)


def _is_moment(head: Tree, following: Tree, state: ParserState) -> bool:
    if word_of(head) not in MOMENTS or state.dialect is not Dialect.LATEX or isinstance(following, Mark):
        return False
    is_bracketed = isinstance(_core(following), Group) and any(map(is_random, following.walk()))
    return getattr(scripts_of(head)[0], "upright", False) or is_random(following) or is_bracketed


def _averaged(head: Tree, rest: Items, state: ParserState) -> tuple[Expr, Items] | None:
    """A moment without brackets around it: E X², E|X| or E(X - μ)². Or one with its distribution last: E[X]_p."""
    first, group, end = rest[0], _core(rest[0]), 1
    if isinstance(first, Scripted) and isinstance(first.base, Group) and first.below:
        value = moment(MOMENTS[word_of(head)], first.below, first.base.content, state)
        return raised(value, first.above, state), rest[1:]
    if isinstance(group, Group) and group.opener in ("(", "[", r"\{"):
        if word_of(head) != "E" or not isinstance(group.content, Series):
            return None
        is_continued = (
            len(rest) > 1 and group.opener == "(" and _is_bracket(rest[1]) and any(map(is_random, rest[1].walk()))
        )
        if group is first and not is_continued:
            return None
        if (group.opener == "(") == state.prefers(Ambiguity.POWER_OF_FUNCTION, first.span):
            return None
        end += is_continued
    else:
        ends = (i for i, item in enumerate(rest) if i and (isinstance(item, Mark) or word_of(item) in MOMENTS))
        end = next(ends, len(rest))
        is_doubtful = end > 1 and not _is_operator(first) and not _is_bracket(rest[1])
        end = 1 if is_doubtful and state.prefers(Ambiguity.NARROW_FUNCTION, head.span.through(rest[1].span)) else end
    _, below, above = scripts_of(head)
    return raised(moment(MOMENTS[word_of(head)], below, run_of(rest[:end]), state), above, state), rest[end:]


def _refuse_accident(item: Tree, following: Tree, state: ParserState) -> None:
    """Some things side by side are more likely a slip than a product."""
    if isinstance(item, Number) and isinstance(following, Number):
        raise ReadingError("two numbers stand side by side", item.span.through(following.span))
    if isinstance(item, Word) and isinstance(following, Number) and item.span.end == following.span.start:
        raise ReadingError("a digit after a name needs _, ^ or a multiplication sign", following.span)
    is_unseen = isinstance(following, Group) and following.opener == "{" and state.dialect is Dialect.LATEX
    if is_unseen and isinstance(terms_of(following.children[0])[0], Negated):
        raise ReadingError("it is not clear whether these braces are subtracted or multiplied", following.span)


def _operated(operator: Tree, rest: Items, state: ParserState) -> tuple[Expr, Items]:
    """A big operator or a derivative takes the rest of its term, up to an operator with the same index."""
    indices = operators.written_indices(operator) if operators.is_ranged(operator) else []
    end = len(rest)
    for position, item in enumerate(rest):
        rebinds = operators.is_ranged(item) and position > 0 and indices in ([], operators.written_indices(item))
        if rebinds and operators.is_ranged(operator):
            end = position
            while end > 1 and _belongs_to_next(rest[end - 1]):
                end -= 1
            break
    if (shorter := _shorter_reach(operator, rest[:end])) and state.prefers(Ambiguity.NARROW_OPERATOR, operator.span):
        end = shorter
    elif (dot := _closing_dot(operator, rest[:end])) and state.prefers(Ambiguity.PRODUCT_TO_DOT, operator.span):
        end = dot
    body = run_of(rest[:end])
    if isinstance(operator, Stacked):
        return operators.derivative(operator, body, state), rest[end:]
    read = operators.limit if word_of(operator) == "lim" else operators.ranged
    return read(operator, body, state), rest[end:]


def _belongs_to_next(item: Tree) -> bool:
    """Between two operators: a sign, a function, or a constant that lists all entries, such as B(α_1, …, α_k)."""
    return isinstance(item, Mark) or _is_operator(item) or any(is_mark(part, "…") for part in item.walk())


def _shorter_reach(operator: Tree, body: Items) -> int | None:
    """Where else the operand might end, if that would change the value."""
    if isinstance(operator, Stacked):
        ends = [i + 1 for i, item in enumerate(body[:-1]) if _is_bracket(item) or is_mark(body[i + 1], "·")]
        return ends[0] if ends else None
    if not operators.is_product(operator):
        return None
    end = _indexed_reach(operator, body)
    return end if 0 < end < len(body) else None


def _closing_dot(operator: Tree, body: Items) -> int | None:
    if isinstance(operator, Stacked) or not operators.is_product(operator):
        return None
    return next((i for i in range(_indexed_reach(operator, body) + 1, len(body)) if is_mark(body[i], "·")), None)


def _indexed_reach(operator: Tree, body: Items) -> int:
    """How many items there are up to the last that has the operator's index."""
    indices = operators.written_indices(operator)
    return max((i + 1 for i, item in enumerate(body) if operators.mentions([item], indices)), default=0)


def _applied(function: Tree, rest: Items, state: ParserState) -> tuple[Expr, Items]:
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
    while rest and not (isinstance(rest[0], Mark) or _is_operator(rest[0]) or _is_exponential(rest[0])):
        if state.prefers(Ambiguity.NARROW_FUNCTION, function.span.through(rest[0].span)):
            break
        factor, rest = _factor(rest, state)
        factors.append(factor)
    argument = _joined(factors)
    is_divided = len(rest) > 1 and is_mark(rest[0], "/") and not _is_operator(rest[1])
    if is_divided and state.prefers(Ambiguity.FUNCTION_OF_QUOTIENT, function.span.through(rest[1].span)):
        denominator, rest = _denominator(rest[1:], argument, state)
        argument = Over(argument, denominator)
    return prefixed(function, argument, state), rest


def _is_exponential(item: Tree) -> bool:
    return word_of(item) == "e" and scripts_of(item)[2] is not None


def _denominator(items: Items, numerator: Expr, state: ParserState) -> tuple[Expr, Items]:
    """x/2σ² divides by both factors, but 1/2 x, 1/(1+θ) x and 1/θ exp(x) by the first alone."""
    factor, rest = _factor(items, state)
    factors, last = [factor], items[len(items) - len(rest) - 1]
    if not rest or isinstance(rest[0], Mark) or _is_operator(rest[0]) or _is_exponential(rest[0]):
        return factor, rest
    is_spaced = last.span.end < rest[0].span.start
    is_wide = not (is_spaced and (_is_bracket(last) or (numerator.is_Integer and factor.is_Integer)))
    is_settled = is_spaced and _is_bracket(last) and state.dialect is not Dialect.LATEX
    if not is_settled and state.prefers(Ambiguity.OTHER_DENOMINATOR, items[0].span.through(rest[0].span)):
        is_wide = not is_wide
    while is_wide and rest and not (isinstance(rest[0], Mark) or _is_operator(rest[0]) or _is_exponential(rest[0])):
        factor, rest = _factor(rest, state)
        factors.append(factor)
    return _joined(factors), rest
