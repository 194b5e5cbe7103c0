"""With no prior given: which family would be conjugate?"""

from itertools import permutations

from sympy import Expr, Mul, Symbol, log

from derivations.algebra.binding import depends, substitute
from derivations.algebra.conditions import supposing
from derivations.algebra.scope import POSITIVE, Domain, Scope
from derivations.algebra.symbols import owner
from derivations.algebra.written import Factors
from derivations.inference.bayes.update import joint_kernel
from derivations.inference.board import Board, words
from derivations.inference.desk import Desk
from derivations.inference.integrals import Integration, integrate
from derivations.inference.kernel import Kernel
from derivations.inference.likelihood import Likelihood

_MOST_UNKNOWNS = 2  # every order of them is tried


def conjugate_prior(board: Board, desk: Desk, likelihood: Likelihood) -> None:
    unknowns, p = list(desk.model.unknowns), desk.names.likelihood
    kernel = joint_kernel(desk, likelihood.formula, unknowns, likelihood.statistics, board.scope)
    desk.state("conjugate_prior", None)
    board.say("conjugate_prior.question")
    if any(depends(function, desk.model.observation.variate) for function in kernel.terms):
        board.say("conjugate_prior.none")
        return
    board.start(p)
    board.proportional(kernel.expr, p.given, "likelihood.drop_constants")

    powers = {unknown: power for unknown in unknowns if (power := _natural_power(kernel, unknown, likelihood))}
    variables = {u: Symbol(f"{u}^{powers[u]}") if u in powers else u for u in unknowns}
    formula = substitute(likelihood.formula, {u: variables[u] ** (1 / power) for u, power in powers.items()})
    scope = board.scope.within({variables[u]: POSITIVE for u in powers})
    ranges = {variables[unknown]: likelihood.ranges[unknown] for unknown in unknowns}
    orders = permutations(ranges) if len(ranges) <= _MOST_UNKNOWNS else ()
    chain = next(filter(None, (_chain(desk, formula, order, ranges, scope) for order in orders)), None)
    if chain is None:
        board.say("conjugate_prior.unnamed", terms=tuple(kernel.terms))
        return
    board.scope = supposing(scope, [condition for link in chain for condition in link.conditions])
    board.remember({variables[u]: u**power for u, power in powers.items()})
    if not desk.unknown_categories:
        named = [_by_name(link, likelihood) for link in chain]
        board.proportional(Factors(*named) if len(named) > 1 else named[0], p.given, "conjugate_prior.recognise")
    members = {owner(link.distribution.variate): link.family.name for link in chain}
    families = tuple(words("conjugate_prior.on", family=family, theta=theta) for theta, family in members.items())
    board.say("conjugate_prior.chain" if len(chain) > 1 else "conjugate_prior.found", families=families)
    if not desk.unknown_categories and (conditions := tuple(c for link in chain for c in link.conditions)):
        board.say("conjugate_prior.proper", conditions=tuple(map(likelihood.statistics.named, conditions)))
    desk.state("conjugate_prior", {theta.name: family for theta, family in members.items()})


def _by_name(link: Integration, likelihood: Likelihood) -> Expr:
    arguments = {spelling: likelihood.statistics.named(v) for spelling, v in link.distribution.arguments.items()}
    return link.family(link.distribution.variate, arguments).named


def _natural_power(kernel: Kernel, unknown: Expr, likelihood: Likelihood) -> Expr | None:
    """p, if the kernel holds a positive unknown only through its logarithm and its p-th power, as σ in 1/σ²."""
    exponents = {
        factor.as_base_exp()[1]
        for function in kernel.terms
        for factor in Mul.make_args(function)
        if depends(factor, unknown) and factor != log(unknown)
    }
    sizes = {-exponent if exponent.could_extract_minus_sign() else exponent for exponent in exponents}
    is_positive = (likelihood.ranges[unknown].lower, likelihood.ranges[unknown].upper) == (
        POSITIVE.lower,
        POSITIVE.upper,
    )
    return next(iter(sizes)) if is_positive and len(sizes) == 1 and sizes != {1} and next(iter(sizes)).is_Atom else None


def _chain(
    desk: Desk, formula: Expr, order: tuple[Expr, ...], ranges: dict[Expr, Domain], scope: Scope
) -> list[Integration] | None:
    """Recognises the first unknown's kernel, integrates it out, and goes on with the rest."""
    chain = []
    for variable in order:
        link = integrate(formula, variable, ranges[variable], scope, desk.unknown_categories)
        if link is None:
            return None
        chain.append(link)
        formula, scope = link.value, supposing(scope, link.conditions)
    return chain
