"""The distribution of the largest or the smallest of independent draws, by the distribution function."""

from itertools import accumulate

from msgspec.structs import replace
from sympy import Expr, Gt, Le, S, Symbol

from derivations.algebra.powers import neat
from derivations.calculus import series
from derivations.calculus.integration import by_antiderivative
from derivations.calculus.limits import ends_of
from derivations.calculus.route import Route, Row
from derivations.errors import OutOfReachError
from derivations.families.kernel import simplified
from derivations.families.supports import listed_values, over
from derivations.inference.core.board import Board
from derivations.inference.core.reasons import show_row, show_simplified
from derivations.inference.core.statement import stated
from derivations.inference.distributions.law import Law, attempt
from derivations.inference.distributions.transformations import named, tabulated
from derivations.logic.quoted import Quotation
from derivations.logic.rules import by_integration
from derivations.models.naming import event
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.domain import Domain
from derivations.terms.nodes import At, Partial, Term, term
from derivations.terms.unfolding import unfold
from derivations.terms.written import Factors, Minus, Power, Terms


def extreme(board: Board, law: Law, size: Expr, m: Symbol, is_largest: bool) -> Law:
    """Writes the derivation of p(m). The maximum is at most m if every draw is, and the minimum likewise above it."""
    if law.lattice:
        raise OutOfReachError(words("law.lattice", x=text(law.x)))
    if law.weighted(S.One, board.context).has_few_terms:
        return _by_listing(board, law, size, m, is_largest)
    support = law.support if law.is_discrete else law.support.interior
    board.context = board.context.within({m: support})
    board.say("extreme.largest" if is_largest else "extreme.smallest", m=m, size=size, x=law.x)
    one, chance = chance_of_one_draw(board, law, m, is_largest)
    every = law.names.function("F" if is_largest else "S", "G")(m)
    board.say("extreme.function" if is_largest else "extreme.survival", name=every, m=m)
    board.quote(Quotation.INDEPENDENT_EVENTS, every, Sign.EQUAL, Power(one, size))
    board.equals(Power(chance, size), "sum.insert", by_integration())
    name = law.density_of(m)
    if law.is_discrete:
        before, earlier = every.func(m - 1), substitute(chance, {m: m - 1})
        step = Terms(every, Minus(before)) if is_largest else Terms(before, Minus(every))
        board.quote(Quotation.DISTRIBUTION_FUNCTION, name, Sign.EQUAL, step)
        formula = (chance**size - earlier**size) * (1 if is_largest else -1)
        board.equals(formula, "sum.insert", by_integration())
        if not (is_largest or depends(ratio := simplified(chance / earlier, board.context), m)):
            show_simplified(board, formula := simplified(earlier**size, board.context) * (1 - ratio**size))
    else:
        slope = Partial(every, m)
        board.quote(Quotation.DISTRIBUTION_FUNCTION, name, Sign.EQUAL, slope if is_largest else Minus(slope))
        density = substitute(law.formula, {law.x: m})
        board.equals(Factors(size, Power(chance, size - 1), density), "extreme.chain_rule")
        formula = size * chance ** (size - 1) * density
    shorter = formula if chance.is_Add else simplified(formula, board.context)
    with attempt(board):
        show_simplified(board, shorter, by_integration())
        formula = shorter
    return named(board, law, formula, m, support)


def _by_listing(board: Board, law: Law, size: Expr, m: Symbol, is_largest: bool) -> Law:
    board.say("extreme.largest_of_few" if is_largest else "extreme.smallest_of_few", m=m, size=size, x=law.x)
    board.say("extreme.by_value")
    values, chances = listed_values(law.support)[:: 1 if is_largest else -1], {}
    masses = [At(law.density, law.x, value) for value in values]
    totals = [neat(total.expand(), board.context) for total in accumulate(unfold(p, board.context) for p in masses)]
    for count, value in enumerate(values, 1):
        reached, *short = (Power(Terms(*masses[:k]) if k > 1 else masses[0], size) for k in (count, count - 1) if k)
        written = Terms(reached, Minus(short[0])) if short else reached
        board.quote(Quotation.INDEPENDENT_EVENTS, event(law.density_of(m), value), Sign.EQUAL, written)
        chances[value] = totals[count - 1] ** size - (totals[count - 2] ** size if short else 0)
        board.equals(chances[value], "sum.insert")
    return tabulated(board, law, m, chances)


def chance_of_one_draw(board: Board, law: Law, m: Symbol, is_below: bool) -> tuple[Term, Expr]:
    """P(x ≤ m) or P(x > m), by its name and its formula."""
    x, (lower, upper) = law.x, ends_of(law.support)
    name = term("P", (Le if is_below else Gt)(x, m, evaluate=False), given=law.density.given)
    ends = (lower, m) if is_below else (m + 1 if law.is_discrete else m, upper)
    part = Domain(*ends, integer=law.is_discrete)
    board.by(stated(name, over(law.density, x, part), board.context), "board.definition")
    start, integrand = board.theorem, replace(law.weighted(1, board.context), support=part)
    route = series.summed(law.formula, x, part, integrand.inside) if law.is_discrete else by_antiderivative(integrand)
    unevaluated = Route((Row(over(law.formula, x, part), words("mean.insert")),))
    for way in (route, unevaluated) if route and not route.conditions else (unevaluated,):
        with attempt(board):
            board.resume(start)
            for row in way.rows:
                show_row(board, row, by_integration())
            board.keep(way.value)
            return name, way.value
    raise OutOfReachError(words("extreme.no_function", x=text(x)))
