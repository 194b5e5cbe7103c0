"""The rules of probability, which alone give a meaning to a term such as p(θ | D) or E[θ | D].

Each builds its right side itself, and raises ``ValueError`` if its arguments do not fit together. A probability may
leave out a condition only where an independence, which the model has stated, allows that.
"""

from collections.abc import Callable, Iterable, Sequence

from sympy import Basic, Expr

from derivations.logic.theorem import Theorem, sealed
from derivations.terms.assumption import Assumption, Independent, Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import Term, term
from derivations.terms.written import Factors, Minus, Over, Power, Terms

# The integral or sum of a formula over all the values of some variables.
Marginalising = Callable[[Expr], Expr]


def bayes_rule(
    posterior: Term, likelihood: Term, prior: Term, context: Context, independent: Sequence[Assumption] = ()
) -> Theorem:
    """p(θ | D, φ) ∝ p(D | θ, φ) p(θ | φ), as a function of θ."""
    theta, others = set(posterior.subjects), set(posterior.given) - set(likelihood.subjects)
    _require(set(likelihood.subjects) <= set(posterior.given) and set(prior.subjects) == theta)
    _require_given(likelihood, theta | others, independent)
    _require_given(prior, others, independent)
    claim = Claim(posterior, Sign.PROPORTIONAL, Factors(likelihood, prior), posterior.subjects)
    return _axiom(claim, context, independent)


def product_rule(
    joint: Term, factors: Sequence[Term], context: Context, independent: Sequence[Assumption] = ()
) -> Theorem:
    """p(μ, τ | D) = p(μ | τ, D) p(τ | D): each factor is conditional on the subjects of those after it."""
    known = set(joint.given)
    for factor in reversed(factors):
        _require(factor.operator == joint.operator and known.isdisjoint(factor.subjects))
        _require_given(factor, known, independent)
        known |= set(factor.subjects)
    _require(known == {*joint.subjects, *joint.given})
    return _axiom(Claim(joint, Sign.EQUAL, Factors(*factors)), context, independent)


def sum_rule(
    marginal: Term,
    conditional: Term,
    weight: Term,
    over: Marginalising,
    context: Context,
    independent: Sequence[Assumption] = (),
) -> Theorem:
    """p(D | φ) = ∫ p(D | θ, φ) p(θ | φ) dθ"""
    _require(conditional.subjects == marginal.subjects and set(weight.subjects).isdisjoint(marginal.given))
    _require_given(conditional, {*marginal.given, *weight.subjects}, independent)
    _require_given(weight, set(marginal.given), independent)
    return _axiom(Claim(marginal, Sign.EQUAL, over(Factors(conditional, weight))), context, independent)


def normalised(proportional: Theorem, over: Marginalising, context: Context) -> Theorem:
    """From p(θ | D) ∝ k(θ) follows p(θ | D) = k(θ) / ∫ k(θ) dθ, since a density integrates to 1."""
    density, kernel = proportional.claim.left, proportional.claim.right
    _require(proportional.claim.sign is Sign.PROPORTIONAL and isinstance(density, Term))
    _require(set(proportional.claim.variables) == set(density.subjects))
    return _axiom(Claim(density, Sign.EQUAL, Over(kernel, over(kernel))), context, proportional.assumptions)


def expected_value(mean: Term, density: Term, over: Marginalising, context: Context) -> Theorem:
    """E[f(θ) | D] = ∫ f(θ) p(θ | D) dθ"""
    _require(mean.operator == "E" and set(mean.given) == set(density.given))
    return _axiom(Claim(mean, Sign.EQUAL, over(Factors(*mean.subjects, density))), context)


def variance_from_moments(variance: Term, context: Context) -> Theorem:
    """Var[θ | D] = E[θ² | D] - E[θ | D]²"""
    _require(variance.operator == "Var")
    first, second = (term("E", variance.subjects[0] ** power, given=variance.given) for power in (1, 2))
    return _axiom(Claim(variance, Sign.EQUAL, Terms(second, Minus(Power(first, 2)))), context)


def _axiom(claim: Claim, context: Context, premises: Iterable[Assumption] = ()) -> Theorem:
    return sealed(claim, context, [Assumption(claim, Origin.STATED), *premises])


def _require_given(probability: Term, known: set[Basic], independent: Sequence[Assumption]) -> None:
    """The probability is conditional on all that is known, less what it is independent of."""
    dropped = known - set(probability.given)
    facts = (map(set, fact.claim.args) for fact in independent if isinstance(fact.claim, Independent))
    allowed = ((set(probability.subjects), dropped, set(probability.given)) == tuple(fact) for fact in facts)
    _require(set(probability.given) <= known and (not dropped or any(allowed)))


def _require(fits: bool) -> None:
    if not fits:
        raise ValueError("the terms do not fit this rule of probability")
