"""With no prior given: which family would be conjugate?"""

from itertools import permutations

from sympy import Expr, Mul, S, Symbol, log

from derivations.algebra.conditions import supposing
from derivations.families.integrals import Integration, integrate
from derivations.families.kernel import Kernel
from derivations.inference.bayes.update import joint_kernel
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import Likelihood
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.symbols import owner
from derivations.terms.written import Factors

_MOST_UNKNOWNS = 2  # every order of them is tried


def conjugate_prior(board: Board, analysis: Analysis, likelihood: Likelihood) -> None:
    unknowns, p = list(analysis.model.unknowns), analysis.names.likelihood
    kernel = joint_kernel(analysis, likelihood.formula, unknowns, likelihood.statistics, board.context)
    analysis.state("conjugate_prior", None)
    board.say("conjugate_prior.question")
    if any(depends(function, analysis.model.observation.variate) for function in kernel.terms):
        board.say("conjugate_prior.none")
        return
    board.start(p)
    board.proportional(kernel.expr, p.given, "likelihood.drop_constants")
    if chain := _any_chain(board, analysis, likelihood, kernel):
        _name_families(board, analysis, likelihood, chain)
    else:
        board.say("conjugate_prior.unnamed", terms=tuple(kernel.terms))


def _any_chain(board: Board, analysis: Analysis, likelihood: Likelihood, kernel: Kernel) -> list[Integration] | None:
    """A family for each unknown, or for a power of it such as σ². The board then supposes that each is proper."""
    unknowns = analysis.model.unknowns
    powers = {unknown: power for unknown in unknowns if (power := _natural_power(kernel, unknown, likelihood))}
    variables = {u: Symbol(f"{u}^{powers[u]}") if u in powers else u for u in unknowns}
    formula = substitute(likelihood.formula, {u: variables[u] ** (1 / power) for u, power in powers.items()})
    context = board.context.within({variables[u]: POSITIVE for u in powers})
    ranges = {variables[unknown]: likelihood.ranges[unknown] for unknown in unknowns}
    orders = permutations(ranges) if len(ranges) <= _MOST_UNKNOWNS else ()
    chain = next(filter(None, (_chain(analysis, formula, order, ranges, context) for order in orders)), None)
    if chain:
        context = supposing(context, [condition for link in chain for condition in link.conditions])
        board.context = context.defining({variables[u]: u**power for u, power in powers.items()})
    return chain


def _name_families(board: Board, analysis: Analysis, likelihood: Likelihood, chain: list[Integration]) -> None:
    if not analysis.unknown_categories:
        named = [_by_name(link, likelihood) for link in chain]
        product = Factors(*named) if len(named) > 1 else named[0]
        board.proportional(product, analysis.names.likelihood.given, "conjugate_prior.recognise")
    members = {owner(link.distribution.variate): link.family for link in chain}
    families = tuple(words("conjugate_prior.on", family=family.title, theta=theta) for theta, family in members.items())
    board.say("conjugate_prior.chain" if len(chain) > 1 else "conjugate_prior.found", families=families)
    if not analysis.unknown_categories and (conditions := tuple(c for link in chain for c in link.conditions)):
        board.say("conjugate_prior.proper", conditions=tuple(map(likelihood.statistics.named, conditions)))
    analysis.state("conjugate_prior", {theta.name: family.name for theta, family in members.items()})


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
    size, *others = sizes or {S.One}
    return (
        size if likelihood.ranges[unknown].interior == POSITIVE and not others and size != 1 and size.is_Atom else None
    )


def _chain(
    analysis: Analysis, formula: Expr, order: tuple[Expr, ...], ranges: dict[Expr, Domain], context: Context
) -> list[Integration] | None:
    """Recognises the first unknown's kernel, integrates it out, and goes on with the rest."""
    chain = []
    for variable in order:
        link = integrate(formula, variable, ranges[variable], context, analysis.unknown_categories)
        if link is None:
            return None
        chain.append(link)
        formula, context = link.value, supposing(context, link.conditions)
    return chain
