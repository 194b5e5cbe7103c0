"""The notation of operators that reach over what follows them: sums, products, integrals, limits and derivatives."""

from itertools import groupby

from msgspec.structs import replace
from sympy import Expr, Integral, Limit, Product, Sum, Symbol

from derivations.notation import names
from derivations.notation.boxes import (
    GAP,
    Box,
    Mark,
    Rank,
    fenced,
    held,
    raised,
    row,
    separated,
    subscript,
    unbreakable,
)
from derivations.notation.functions import relation_sign
from derivations.notation.typesetter import Style, Typesetter, notation
from derivations.terms.binding import depends, peel
from derivations.terms.matrices import Transpose
from derivations.terms.nodes import At, Largest, Median, Partial, SimplexIntegral, Smallest, Unstated
from derivations.terms.written import Factors, Over

_SERIES = {Sum: Mark(r"\sum", "Σ", 1.45), Product: Mark(r"\prod", "Π", 1.28)}
_ORDER_STATISTICS = {
    Smallest: Mark(r"\min", "min", 1.67),
    Largest: Mark(r"\max", "max", 1.87),
    Median: names.word("median"),
}
_PARTIAL = Mark(r"\partial", "∂", 0.59)
_SOURCE_SPACE = Mark(" ", "")


def _applied(operator: Mark, body: Box) -> Box:
    return row(operator, GAP, held(body, Rank.SLASHED), rank=Rank.PREFIXED, greedy=True)


def _body(body: Expr, index: Symbol, typeset: Typesetter) -> Box:
    """Bracketed if it ends in a factor without the index, which could be thought to lie outside."""
    last = body
    while isinstance(last, Factors) or (isinstance(last, Over) and typeset.linear):
        last = last.args[-1]
    return typeset(body) if last is body or depends(last, index) else fenced(typeset(body))


def _width(sign: Mark, limits: list[Box], typeset: Typesetter) -> float:
    """Limits go under and over a sign in a display, and beside it elsewhere."""
    widest = max(limit.script_width for limit in limits)
    return max(sign.width, widest) if typeset.style is Style.DISPLAY else min(sign.width, 1.06) + widest + 0.05


def _underset(sign: Mark, condition: Box, width: float) -> Mark:
    return Mark(f"{sign.latex}_{{{condition.latex}}}", f"{sign.text}_{{{condition.text}}}", width)


@notation(*_SERIES)
def _series(expr: Expr, typeset: Typesetter) -> Box:
    body, index, first, last = peel(expr)
    sign, script = _SERIES[expr.func], typeset.script
    if isinstance(last, Unstated):
        below = (
            script(index) if isinstance(first, Unstated) else row(script(index), Mark("=", "=", 0.78), script(first))
        )
        operator = replace(_underset(sign, below, _width(sign, [below], typeset)), tall=True)
        return _applied(operator, _body(body, index, typeset))
    start, end = row(script(index), Mark("=", "=", 0.78), script(first)), script(last)
    operator = Mark(
        f"{sign.latex}_{{{start.latex}}}^{{{end.latex}}}",
        f"{sign.text}_{{{start.text}..{end.text}}}",
        _width(sign, [start, end], typeset),
        tall=True,
    )
    return _applied(operator, typeset(body) if isinstance(expr, Sum) else _body(body, index, typeset))


@notation(*_ORDER_STATISTICS)
def _order_statistic(expr: Expr, typeset: Typesetter) -> Box:
    body, index, first, last = peel(expr)
    sign = _ORDER_STATISTICS[expr.func]
    condition = separated(map(typeset.script, (first, index, last)), relation_sign("<="))
    is_beside = isinstance(expr, Median) or typeset.style is not Style.DISPLAY
    width = sign.width + condition.script_width if is_beside else max(sign.width, condition.script_width)
    return _applied(_underset(sign, condition, width), _body(body, index, typeset))


@notation(Limit)
def _limit(expr: Limit, typeset: Typesetter) -> Box:
    body, variable, point, direction = expr.args
    target = typeset.script(point)
    if not point.is_infinite and direction.name in ("+", "-"):
        target = row(held(target, Rank.ATOM), Mark(f"^{direction.name}", "⁺" if direction.name == "+" else "⁻", 0.6))
    approach = row(typeset.script(variable), Mark(r" \to ", " → ", 1.0), target)
    sign = Mark(r"\lim", "lim", 1.39)
    return _applied(_underset(sign, approach, _width(sign, [approach], typeset)), _body(body, variable, typeset))


@notation(Integral)
def _integral(expr: Integral, typeset: Typesetter) -> Box:
    body, *inner, (variable, *ends) = expr.args
    limits = [typeset.script(end) for end in ends if not isinstance(end, Unstated)]
    return _integrated(Integral(body, *inner) if inner else body, variable, limits, typeset)


@notation(SimplexIntegral)
def _simplex_integral(expr: SimplexIntegral, typeset: Typesetter) -> Box:
    body, variable, size = expr.args
    return _integrated(body, variable, [names.name("S", [typeset.script(size)])], typeset)


def _integrated(body: Expr, variable: Expr, limits: list[Box], typeset: Typesetter) -> Box:
    latex = "".join(f"{place}{{{limit.latex}}}" for place, limit in zip("_^", limits, strict=False))
    text = f"_{{{'..'.join(limit.text for limit in limits)}}}" if limits else ""
    width = 1.0 + max((limit.script_width for limit in limits), default=0)
    integral = _applied(Mark(r"\int" + latex, "∫" + text, width, tall=True), typeset(body))
    letter = r"\mathrm{d}" if "d" in typeset.variables else "d"
    name = typeset(variable)
    return row(integral, Mark(rf" \ {letter}", " d", 0.88), name, rank=Rank.PREFIXED, greedy=True)


@notation(Partial)
def _partial(expr: Partial, typeset: Typesetter) -> Box:
    body, *variables = expr.args
    inner = typeset.in_fraction
    top = row(_PARTIAL) if len(variables) == 1 else raised(row(_PARTIAL), names.number(str(len(variables))))
    differentials = []
    for variable, repeats in groupby(variables):
        order = len(list(repeats))
        # Among several variables, the power in ∂σ² would count differentiations.
        may_be_raised = len(variables) == 1 or (isinstance(variable, Transpose) and order == 1)
        name = held(inner(variable), Rank.RAISED if may_be_raised else Rank.ATOM)
        name = name if order == 1 else raised(name, names.number(str(order)))
        differentials.append(row(_PARTIAL, _SOURCE_SPACE, name))
    bottom = replace(
        separated(differentials, _SOURCE_SPACE), rank=Rank.ATOM if len(differentials) == 1 else Rank.PRODUCT
    )
    if _is_short(body, typeset):
        return typeset.fraction(row(top, _SOURCE_SPACE, inner(body)), bottom)
    operand = held(typeset(body), Rank.PREFIXED)
    return row(typeset.fraction(top, bottom), Mark(" ", " "), operand, rank=Rank.PREFIXED, greedy=True)


def _is_short(body: Expr, typeset: Typesetter) -> bool:
    box = replace(typeset, style=Style.FRACTION)(body)
    return box.rank is Rank.ATOM and box.width < 6 and not box.tall


@notation(At)
def _at(expr: At, typeset: Typesetter) -> Box:
    body, variable, value = expr.args
    box = typeset(body) if isinstance(body, Partial) else held(typeset(body), Rank.STACKED)
    point = subscript(row(typeset.script(variable), relation_sign("=="), typeset.script(value)))
    bar = Mark(r" \right|", " |", 0.46)
    # The bar shows where the expression ends but not where it starts, so it is bracketed among factors.
    return unbreakable(row(Mark(r"\left. ", ""), box, bar, point, rank=Rank.SLASHED, greedy=True))
