"""Supports that move with an unknown, as in Uniform(0, θ): what they allow of the data, and what of the unknown."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sympy import Basic, Dummy, Expr, Ge, Indexed, Le, Max, Min, Pow, S, Tuple, exp, log, oo

from derivations.algebra.conditions import decisive, lies_outside
from derivations.algebra.rational import roots
from derivations.algebra.signs import gap, sign_of
from derivations.errors import OutOfReachError
from derivations.models.model import Model, components_of
from derivations.notation import text
from derivations.phrases import words
from derivations.proof.judge import Verdict, judge
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import REAL, Domain
from derivations.terms.nodes import Largest, Smallest
from derivations.terms.written import plain


def moving_ends(model: Model) -> list[Basic]:
    """The inequalities that an observation must meet and that hold an unknown, each with x_n on its left."""
    x, support = model.observation.variate, model.observation.support
    ends = ((Ge, plain(support.lower)), (Le, plain(support.upper)))
    return [relation(x, end, evaluate=False) for relation, end in ends if depends(end, *model.unknowns)]


def widest_support(model: Model) -> Domain:
    """The values that an observation can take under some value of the unknowns."""
    support = model.observation.support
    for inequality in moving_ends(model):
        side = -1 if isinstance(inequality, Ge) else 1
        end = _extreme(inequality.rhs, side, model.unknowns, model)
        if side < 0:
            support = replace(support, lower=end, includes_lower=False)
        else:
            support = replace(support, upper=end, includes_upper=False)
    return support


def around_support(model: Model) -> Domain:
    """Values of an observation that fall on both sides of each moving end, and often enough between the two."""
    support = model.observation.support
    if len(moving_ends(model)) < 2 or support.integer:
        return widest_support(model)
    lower, upper = plain(support.lower), plain(support.upper)
    return Domain(lower - (upper - lower) / 8, upper + (upper - lower) / 8)


def bound_on_unknown(inequality: Basic, model: Model) -> Basic:
    """x_n ≤ θ for every n, as θ ≥ max x_n: the unknown stands alone on the left."""
    x, end = inequality.args
    # Of two unknowns, one that sets the support's width is bounded, for any value of the other.
    width = plain(model.observation.support.upper - model.observation.support.lower)
    unknown = max((u for u in model.unknowns if depends(end, u)), key=lambda u: depends(width, u))
    slope = sign_of(derivative(end, unknown), model.context)
    crossings = roots(end - x, unknown)
    if len(crossings) > 1:
        crossings = [
            root for root in crossings if not lies_outside(root, model.context.domain_of(unknown), model.context)
        ]
    if not slope or len(crossings) != 1:
        raise OutOfReachError(words("support.not_monotone", end=text(end), unknown=text(unknown)))
    is_lower_bound = (slope > 0) == isinstance(inequality, Le)
    rises_with_x = sign_of(derivative(crossings[0], x), model.context)
    if rises_with_x and not depends(substitute(crossings[0], {x: S.One}), model.index):
        statistic = Largest if is_lower_bound == (rises_with_x > 0) else Smallest
        bound = substitute(crossings[0], {x: statistic(x, model.observations)})
    else:
        bound = (Largest if is_lower_bound else Smallest)(crossings[0], model.observations)
    return (Ge if is_lower_bound else Le)(unknown, bound, evaluate=False)


def narrowed(domain: Domain, bound: Basic, model: Model) -> Domain:
    """The domain of an unknown, cut down by one of its bounds."""
    context = model.context.within({model.observation.variate: widest_support(model)})
    if isinstance(bound, Ge):
        return replace(domain, lower=decisive(Max(domain.lower, bound.rhs), context), includes_lower=True)
    return replace(domain, upper=decisive(Min(domain.upper, bound.rhs), context), includes_upper=True)


def range_without_prior(unknown: Expr, model: Model) -> Domain:
    """Where the maximum likelihood estimate is sought."""
    return allowed_range(unknown, model) or _range_of_prior(unknown, model)


def allowed_range(unknown: Expr, model: Model) -> Domain | None:
    """The values that the observation's distribution allows the unknown; None if only its prior says which those are.

    That is so for log θ as a mean, or for a typed density with no inequality.
    """
    with_prior, observation = model.context.domain_of(unknown), model.observation
    if not model.priors:
        return with_prior
    if model.without_priors is None:
        return None
    domain = model.without_priors.domain_of(unknown)
    # An exponential is defined everywhere and takes no value twice, as a power or a logarithm may.
    arguments = plain(Tuple(*observation.arguments.values())).replace(exp, lambda _: Dummy())
    bases = (part.args[0] for part in arguments.atoms(Pow, log))
    if observation.family and not any(depends(base, unknown) for base in bases):
        return domain
    if domain == REAL:
        return None
    keeps_sign = sign_of(with_prior.lower, model.context) in (0, 1) and domain.lower.is_extended_negative
    return replace(domain, lower=S.Zero, includes_lower=with_prior.includes_lower) if keeps_sign else domain


def _range_of_prior(unknown: Expr, model: Model) -> Domain:
    """The interval that the prior spans, widened wherever an end is only the prior's, as b is in Pareto(b, a)."""
    domain, observation = replace(model.context.domain_of(unknown), points=()), model.observation
    own = Tuple(observation.formula, observation.support.lower, observation.support.upper)
    constants = [known for known in model.knowns if not depends(own, known)]
    if depends(domain.lower, *constants):
        domain = replace(domain, lower=_extreme(plain(domain.lower), -1, constants, model), includes_lower=False)
    if depends(domain.upper, *constants):
        domain = replace(domain, upper=_extreme(plain(domain.upper), 1, constants, model), includes_upper=False)
    return domain


def restricted(ranges: Mapping[Expr, Domain], model: Model) -> tuple[dict[Expr, Domain], tuple[Basic, ...]]:
    """The ranges, cut by each condition that bounds one unknown, such as θ ≥ c; and the conditions that do not."""
    ranges, others = dict(ranges), []
    for condition in model.context.conditions:
        unknowns = [unknown for unknown in ranges if depends(condition, unknown)]
        if not unknowns or any(isinstance(unknown, Indexed) for unknown in unknowns):
            continue
        if condition.is_Equality:
            raise OutOfReachError(words("support.tied", condition=text(condition)))
        if len(unknowns) == 1 and (bound := _as_bound(condition, unknowns[0], model)) is not None:
            ranges[bound.lhs] = narrowed(ranges[bound.lhs], bound, model)
        elif not _orders_the_support(condition, model):
            others.append(condition)
    return ranges, tuple(others)


def require_whole_priors(model: Model) -> None:
    """Raises ``OutOfReachError`` if a condition is known to cut the priors, as a < b cuts two normal ones.

    Bayes' rule would have to leave out the values that fail it. A condition such as θ t ≤ 1 may only limit the knowns.
    """
    free = replace(
        model.context, conditions=tuple(c for c in model.context.conditions if not depends(c, *model.unknowns))
    )
    for condition in model.context.conditions:
        unknowns = [unknown for unknown in model.unknowns if depends(condition, unknown)]
        is_inequality = unknowns and not condition.is_Equality
        if is_inequality and not _orders_the_support(condition, model) and _cuts(condition, unknowns, model, free):
            raise OutOfReachError(words("support.cuts_priors", condition=text(condition)))


def _cuts(condition: Basic, unknowns: Sequence[Expr], model: Model, free: Context) -> bool:
    if not depends(condition, *model.knowns):
        return judge(Claim.of(condition), free).verdict is Verdict.WRONG
    if len(unknowns) > 1 or (bound := _as_bound(condition, unknowns[0], model)) is None:
        return False
    domain = free.domain_of(bound.lhs)
    end, side = (domain.lower, 1) if isinstance(bound, Ge) else (domain.upper, -1)
    return bool(end.is_infinite) or sign_of(bound.rhs - plain(end), free) == side


def _as_bound(condition: Basic, unknown: Expr, model: Model) -> Basic | None:
    if depends(condition, model.index):
        return None
    slope = derivative(gap(condition), unknown)
    if depends(slope, unknown) or not (direction := sign_of(slope, model.context)):
        return None
    (end,) = roots(gap(condition), unknown)
    return (Ge if direction > 0 else Le)(unknown, end, evaluate=False)


def _orders_the_support(condition: Basic, model: Model) -> bool:
    """Whether the condition only orders the ends of the support, which the data then do of themselves."""
    supports = (part.support for name in model.observed for part in components_of(model.distribution(name)))
    return any(gap(condition) == plain(support.upper) - plain(support.lower) for support in supports)


def _extreme(end: Expr, side: int, variables: Sequence[Expr], model: Model) -> Expr:
    """The least (side -1) or greatest value that an end takes as the variables vary."""
    for variable in variables:
        if depends(end, variable):
            slope, domain = sign_of(derivative(end, variable), model.context), model.context.domain_of(variable)
            if not slope:
                return side * oo
            end = substitute(end, {variable: plain(domain.upper if slope == side else domain.lower)})
    return side * oo if end.has(oo, -oo) or depends(end, *variables) or end.is_finite is False else end
