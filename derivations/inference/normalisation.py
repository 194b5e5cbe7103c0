"""Checks that what the user typed as a distribution is one."""

from sympy import Integral, S, Sum, Symbol, Tuple

from derivations.algebra.binding import substitute
from derivations.algebra.scope import Scope
from derivations.algebra.symbols import name_of
from derivations.algebra.written import plain
from derivations.errors import InputError
from derivations.families.family import Distribution
from derivations.families.model import Mixture, Model
from derivations.inference.integrals import integrate, over
from derivations.notation import text
from derivations.proof.claim import Claim, Sign
from derivations.proof.judge import Verdict, judge


def require_distributions(model: Model) -> None:
    parts = [part for prior in model.priors for part in (prior.components if isinstance(prior, Mixture) else [prior])]
    for distribution in (*parts, model.observation):
        if distribution.family is None or any(isinstance(argument, Tuple) for argument in distribution.positional):
            _require_distribution(distribution, model.scope)


def _require_distribution(distribution: Distribution, scope: Scope) -> None:
    support, name = distribution.support, name_of(distribution.variate)
    x = Symbol(name)
    is_mass = support.integer or bool(support.points)
    what = f"the {'mass function' if is_mass else 'density'} of {name}"
    formula = substitute(distribution.formula, {distribution.variate: x})
    listed = next((argument for argument in distribution.positional if isinstance(argument, Tuple)), None)
    whole = plain(sum(listed) if listed else over(formula, x, support))
    judgement = judge(Claim(whole, Sign.EQUAL, S.One), scope)
    if not judgement.verified:
        known = None if listed or support.points else integrate(plain(formula), x, support, scope)
        if known or listed or support.points or not whole.has(Sum, Integral):
            amount = f"to {text(known.value if known else whole)}, not to 1"
        elif judgement.verdict is Verdict.WRONG:
            amount = f"to something other than 1: {judgement.message}"
        else:
            amount = "to no finite value that could be found, and it must give 1"
        raise InputError(f"{what} {'sums' if is_mass else 'integrates'} {amount}")
    for probability in listed or [distribution.formula]:
        judgement = judge(Claim(probability, Sign.AT_LEAST, S.Zero), scope)
        if judgement.verdict is Verdict.WRONG:
            raise InputError(
                f"{what} can be negative: {judgement.message}. An inequality on its symbols may be missing"
            )
