"""Formulas by cases, such as max(0, x̄): when a question may ask for one case, and data that reach them all."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from sympy import Abs, Add, Basic, Expr, Gt, Indexed, Max, Min, Piecewise, Rational, S, Tuple, ceiling, floor, sign

from derivations.algebra.conditions import conditions_for, usual_case
from derivations.proof.judge import judge
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Indicator
from derivations.terms.written import plain

_SWITCHES = (Max, Min, Abs, sign, Piecewise, Indicator)
_FAR = 1000  # times the largest number in a formula


def textbook_mode(mode: Expr, knowns: Collection[Expr], context: Context) -> tuple[Expr, tuple[Basic, ...]] | None:
    """The mode inside the range with its conditions, if a strong enough prior meets them whatever the data.

    A textbook gives (N_1 + a - 1)/(N + a + b - 2) for the prior Beta(a, b), and has a > 1 and b > 1 in mind.
    """
    value, conditions = usual_case(mode)
    if not isinstance(mode, Piecewise):
        conditions = conditions_for([plain(each.gts - each.lts) for each in conditions], context)
    is_usual = all(isinstance(each, Gt) and _is_met_by_the_prior(each, knowns, context) for each in conditions)
    return (value, conditions) if conditions and is_usual else None


def _is_met_by_the_prior(condition: Gt, knowns: Collection[Expr], context: Context) -> bool:
    terms = Add.make_args(plain(condition.lhs - condition.rhs).expand())
    of_the_data = [term for term in terms if not (term.is_number or depends(term, *knowns))]
    return depends(condition, *knowns) and judge(Claim(Add(*of_the_data), Sign.AT_LEAST, S.Zero), context).verified


def stretches(context: Context, *formulas: Expr) -> Iterator[Context]:
    """Contexts that hold the data between the numbers at which a formula may change its case, and far beyond them.

    Data that are drawn freely lie near 0, and would never tell max(100, x̄) from 100.
    """
    switches = Tuple(*Tuple(*map(plain, formulas)).atoms(*_SWITCHES))
    if not switches:
        return
    sizes = {abs(number) for number in switches.atoms(Rational)} - {S.Zero} | {S.One}
    sizes |= {_FAR * max(sizes), 2 * _FAR * max(sizes)}
    cuts = sorted({S.Zero, *(side * size**power for size in sizes for side in (-1, 1) for power in (-1, 1))})
    data = Tuple(*formulas, *context.definitions.values()).atoms(Indexed)
    for head, domain in context.domains.items():
        if isinstance(head, Indexed) and any(entry.base == head.base for entry in data) and not context.head_of(head):
            parts = (_between(domain, *ends) for ends in pairwise(cuts))
            yield from (context.within({head: part}) for part in dict.fromkeys(parts) if part)


def _between(domain: Domain, lower: Expr, upper: Expr) -> Domain | None:
    if domain.points or not (domain.lower.is_number and domain.upper.is_number):
        return None
    lower, upper = max(lower, domain.lower), min(upper, domain.upper)
    if domain.integer:
        lower, upper = ceiling(lower), floor(upper)
    return replace(domain, lower=lower, upper=upper) if lower < upper or (domain.integer and lower == upper) else None
