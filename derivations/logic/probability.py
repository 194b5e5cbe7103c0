"""The rules of probability, which alone give a meaning to a term such as p(θ | D) or E[θ | D].

Each builds its right side itself, and raises ``ValueError`` if its arguments do not fit together. A probability may
leave out a condition only where an independence, which the model has stated, allows that.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from sympy import Add, Basic, Eq, Expr, Indexed, Integral, Mul, Product, S, Sum, Tuple, factorial

from derivations.logic.deciding import holds
from derivations.logic.theorem import Theorem, axiom
from derivations.terms.assumption import Assumption, Independent
from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, Density, SimplexIntegral, Term, term
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold, variables_read
from derivations.terms.written import Factors, Minus, Over, Power, Terms, plain

# The integral or sum of a formula over some variables, or its ``At`` each of a few values, added up in ``Terms``.
# A rule checks all of it but the ends of a range, outside which the caller has found the formula to be zero.
Marginalising = Callable[[Expr], Expr]
Independences = Sequence[Assumption]


def bayes_rule(
    posterior: Term, likelihood: Term, prior: Term, context: Context, independent: Independences = ()
) -> Theorem:
    """p(θ | D, φ) ∝ p(D | θ, φ) p(θ | φ), as a function of θ."""
    theta, others = set(posterior.subjects), set(posterior.given) - set(likelihood.subjects)
    _require(set(likelihood.subjects) <= set(posterior.given) and set(prior.subjects) == theta)
    _require(_are_probabilities(posterior, likelihood, prior))
    _require_given(likelihood, theta | others, independent)
    _require_given(prior, others, independent)
    claim = Claim(posterior, Sign.PROPORTIONAL, Factors(likelihood, prior), posterior.subjects)
    return axiom(claim, context, independent)


def bayes_formula(posterior: Term, likelihood: Term, prior: Term, context: Context) -> Theorem:
    """p(θ | D) = p(D | θ) p(θ) / p(D)"""
    joint = bayes_rule(posterior, likelihood, prior, context).claim.right
    return _equation(posterior, Over(joint, term(prior.operator, *likelihood.subjects, given=prior.given)), context)


def evidence_formula(
    posterior: Term, likelihood: Term, prior: Term, context: Context, independent: Independences = ()
) -> Theorem:
    """p(D | φ) = p(D | θ, φ) p(θ | φ) / p(θ | D, φ), for any θ."""
    joint = bayes_rule(posterior, likelihood, prior, context, independent).claim.right
    others = tuple(each for each in posterior.given if each not in likelihood.subjects)
    evidence = term(prior.operator, *likelihood.subjects, given=others)
    return _equation(evidence, Over(joint, posterior), context, independent)


def same_density(proportional: Theorem, context: Context) -> Theorem:
    """From p(θ | D) ∝ f(θ) follows p(θ | D) = f(θ), if f is a family's density: both integrate to 1."""
    claim = proportional.claim
    _require(claim.sign is Sign.PROPORTIONAL and _are_probabilities(claim.left) and isinstance(claim.right, Density))
    _require(claim.variables == claim.left.subjects == (claim.right.variate,))
    return _equation(claim.left, claim.right, context, proportional.assumptions)


def normalised(proportional: Theorem, over: Marginalising, context: Context) -> Theorem:
    """From p(θ | D) ∝ k(θ) follows p(θ | D) = k(θ) / ∫ k(θ) dθ, since a density integrates to 1."""
    density, kernel = proportional.claim.left, proportional.claim.right
    _require(proportional.claim.sign is Sign.PROPORTIONAL and _are_probabilities(density))
    _require(set(proportional.claim.variables) == set(density.subjects))
    return _equation(density, Over(kernel, _total(kernel, density, over, context)), context, proportional.assumptions)


def conditioned(conditional: Term, joint: Term, over: Marginalising, context: Context) -> Theorem:
    """p(y | x, D) = p(x, y | D) / Σ_y p(x, y | D)"""
    moved = set(conditional.given) - set(joint.given)
    _require(_are_probabilities(conditional, joint) and set(joint.given) <= set(conditional.given))
    _require(set(joint.subjects) == {*conditional.subjects, *moved})
    return _equation(conditional, Over(joint, _total(joint, conditional, over, context)), context)


def product_rule(joint: Term, factors: Sequence[Term], context: Context, independent: Independences = ()) -> Theorem:
    """p(μ, τ | D) = p(μ | τ, D) p(τ | D): each factor is conditional on the subjects of those after it."""
    known = set(joint.given)
    for factor in reversed(factors):
        _require(_are_probabilities(joint, factor) and known.isdisjoint(factor.subjects))
        _require_given(factor, known, independent)
        known |= set(factor.subjects)
    _require(known == {*joint.subjects, *joint.given})
    return _equation(joint, Factors(*factors), context, independent)


def sum_rule(
    marginal: Term,
    conditional: Term,
    weight: Term,
    over: Marginalising,
    context: Context,
    independent: Independences = (),
    about: Expr = S.Zero,
) -> Theorem:
    """p(D | φ) = ∫ p(D | θ, φ) p(θ | φ) dθ, and likewise E[x | φ] = ∫ E[x | θ, φ] p(θ | φ) dθ."""
    _require(marginal.operator == conditional.operator != "Var" and conditional.subjects == marginal.subjects)
    _require(set(weight.subjects).isdisjoint(marginal.given))
    _require(marginal.operator == "E" or set(weight.subjects).isdisjoint(marginal.subjects))
    _require_given(conditional, {*marginal.given, *weight.subjects}, independent)
    _require_given(weight, set(marginal.given), independent)
    return _equation(marginal, _average(conditional, weight, over, context, about), context, independent)


def sum_over_cases(marginal: Term, cases: Sequence[Basic], context: Context) -> Theorem:
    """p(D) = p(D | A) p(A) + p(D | B) p(B), for cases that the model keeps apart and whose probabilities add to 1."""
    weights = [term(marginal.operator, case, given=marginal.given) for case in cases]
    _require(_are_probabilities(marginal) and len(set(cases)) == len(cases))
    _require(holds(Claim(Terms(*weights), Sign.EQUAL, S.One), context))
    conditionals = (term(marginal.operator, *marginal.subjects, given=(case, *marginal.given)) for case in cases)
    return _equation(marginal, Terms(*map(Factors, conditionals, weights)), context)


def expected_value(mean: Term, density: Term, over: Marginalising, context: Context, about: Expr = S.Zero) -> Theorem:
    """E[f(θ) | D] = ∫ f(θ) p(θ | D) dθ. About a number c, it is c + ∫ (f(θ) - c) p(θ | D) dθ."""
    _require(mean.operator == "E" and set(mean.given) == set(density.given))
    _require_settled(mean, density, context)
    return _equation(mean, _average(mean.subjects[0], density, over, context, about), context)


def linearity(mean: Term, terms: Mapping[Expr, Expr], context: Context) -> Theorem:
    """E[Σ c f(θ) | D] = Σ c E[f(θ) | D], for functions f whose means are finite, with constant coefficients c."""
    random = (variable.name for variable in context.variables.values() if variable.random)
    _require(mean.operator == "E" and not depends(unfold(Tuple(*terms.values()), context), *random))
    _require(holds(Claim(mean.subjects[0], Sign.EQUAL, Add(*(c * f for f, c in terms.items()))), context))
    means = (c if f == 1 else c * term("E", f, given=mean.given) for f, c in terms.items())
    return _equation(mean, Add(*means), context)


def variance_from_moments(variance: Term, context: Context) -> Theorem:
    """Var[θ | D] = E[θ² | D] - E[θ | D]²"""
    _require(variance.operator == "Var")
    first, second = _moments(variance, variance.given)
    return _equation(variance, Terms(second, Minus(Power(first, 2))), context)


def variance_about_mean(variance: Term, density: Term, over: Marginalising, context: Context) -> Theorem:
    """Var[θ | D] = ∫ (θ - E[θ | D])² p(θ | D) dθ"""
    _require(variance.operator == "Var" and set(variance.given) == set(density.given))
    _require_settled(variance, density, context)
    square = Power(Terms(variance.subjects[0], Minus(_moments(variance, variance.given)[0])), 2)
    return _equation(variance, _average(square, density, over, context), context)


def total_variance(variance: Term, density: Term, over: Marginalising, context: Context) -> Theorem:
    """Var[θ | D] = ∫ (Var[θ | φ, D] + (E[θ | φ, D] - E[θ | D])²) p(φ | D) dφ, with the first term by its moments."""
    _require(variance.operator == "Var" and set(variance.given) == set(density.given))
    first, second = _moments(variance, (*density.subjects, *density.given))
    between = Power(Terms(first, Minus(_moments(variance, variance.given)[0])), 2)
    return _equation(
        variance, _average(Terms(second, Minus(Power(first, 2)), between), density, over, context), context
    )


def at_value(density: Term, value: Expr, context: Context) -> Theorem:
    """p(θ = 1 | D) is p(θ | D) at θ = 1."""
    _require(_are_probabilities(density) and len(density.subjects) == 1)
    event = term(density.operator, Eq(density.subjects[0], value, evaluate=False), given=density.given)
    return _equation(event, At(density, density.subjects[0], value), context)


def complement(event: Term, other: Term, context: Context) -> Theorem:
    """p(x = 0 | D) = 1 - p(x = 1 | D), if x has no third value."""
    _require(event.subjects != other.subjects)
    _require_all_values([event, other], context)
    return _equation(event, 1 - other, context)


def most_probable(estimate: Expr, comparisons: Sequence[Theorem], best: Term, context: Context) -> Theorem:
    """The mode of θ is the value whose probability, ``best``, has been shown to be greater than each other's."""
    _require(all((each.claim.left, each.claim.sign) == (best, Sign.GREATER) for each in comparisons))
    _require_all_values([best, *(each.claim.right for each in comparisons)], context)
    premises = (assumption for each in comparisons for assumption in each.assumptions)
    return _equation(estimate, best.subjects[0].rhs, context, premises)


def any_order(
    name: Term, sequence: Term, counts: Sequence[Expr], size: Expr, context: Context, categories: Tuple | None = None
) -> Theorem:
    """p(N_1, N_2) = N! / (N_1! N_2!) p(D), if p(D) is the same for every order of the N observations.

    ``counts`` has the count of each value, or the one entry N_k for the range of ``categories``.
    """
    _require(_are_probabilities(name, sequence) and name.given == sequence.given)
    _require(categories is not None or len(set(counts) - set(name.subjects)) <= 1)
    total = Sum(*counts, categories) if categories else Terms(*counts)
    _require(holds(Claim(total, Sign.EQUAL, size), context))
    observed = (variable.name for variable in context.variables.values() if variable.plates)
    _require(not depends(unfold(sequence, context.freeing(*counts)), *observed))
    ties = Mul(*map(factorial, counts))
    orders = Over(factorial(size), Product(ties, categories) if categories else ties)
    return _equation(name, Factors(orders, sequence), context)


def _equation(name: Expr, value: Expr, context: Context, premises: Iterable[Assumption] = ()) -> Theorem:
    return axiom(Claim(name, Sign.EQUAL, value), context, premises)


def _moments(variance: Term, given: tuple[Basic, ...]) -> list[Term]:
    return [term("E", variance.subjects[0] ** power, given=given) for power in (1, 2)]


def _average(function: Expr, density: Term, over: Marginalising, context: Context, about: Expr = S.Zero) -> Expr:
    _require(_are_probabilities(density) and about.is_Rational)
    total = _total(Factors(Terms(function, -about) if about else function, density), density, over, context)
    return Terms(about, total) if about else total


def _total(body: Expr, density: Term, over: Marginalising, context: Context) -> Expr:
    """The body, integrated over just those variables of which this is the density."""
    total = inner = over(body)
    if isinstance(total, Terms):
        (variable,), values = density.subjects, [each.args[-1] for each in total.args]
        _require(total == Terms(*(At(body, variable, value) for value in values)))
        _require(_are_all_values(values, variable, context))
        return total
    if _is_over_entry(total, body, density.subjects[0], context) and len(density.subjects) == 1:
        return total
    bound = []
    while inner != body:
        _require(isinstance(inner, Integral | Sum | SimplexIntegral))
        inner, variable, *_ = inner.args if isinstance(inner, SimplexIntegral) else peel(inner)
        bound.append(variable)
    _require(len(bound) == len(density.subjects) and all(depends(each, *bound) for each in density.subjects))
    return total


def _is_over_entry(total: Expr, body: Expr, entry: Basic, context: Context) -> bool:
    """An entry such as z_n is summed over by a symbol of its own, which must take its place throughout."""
    if not (isinstance(entry, Indexed) and isinstance(total, Integral | Sum)):
        return False
    inner, symbol, *_ = peel(total)
    is_renamed = inner == substitute(body, {entry: symbol}) and symbol not in variables_read(body, context)
    return is_renamed and owner(entry) not in variables_read(inner, context)


def _are_probabilities(*terms: Basic) -> bool:
    return all(isinstance(each, Term) and each.operator not in ("E", "Var") for each in terms)


def _are_all_values(values: Sequence[Expr], variable: Expr, context: Context) -> bool:
    """Whether they differ, and the variable can take no other."""
    domain, listed = context.domain_of(variable), set(map(plain, values))
    lower, width = plain(domain.lower), plain(domain.upper - domain.lower)
    is_short = domain.integer and width.is_Integer and width < len(values)
    possible = set(map(plain, domain.points)) or {lower + step for step in range(width + 1 if is_short else 0)}
    return len(listed) == len(values) and bool(possible) and possible <= listed


def _require_all_values(events: Sequence[Term], context: Context) -> None:
    """The terms are p(x = v | ...) under one condition, for all the values v of x."""
    _require(_are_probabilities(*events) and all(len(each.subjects) == 1 for each in events))
    equations = [each.subjects[0] for each in events]
    _require(all(isinstance(each, Eq) for each in equations))
    _require(len({(each.subjects[0].lhs, each.given) for each in events}) == 1)
    _require(_are_all_values([each.rhs for each in equations], equations[0].lhs, context))


def _require_settled(moment: Term, density: Term, context: Context) -> None:
    """Nothing random is left in the function once the density's variables and its conditions are known."""
    random = {owner(variable.name) for variable in context.variables.values() if variable.random}
    known = set(map(owner, (*density.subjects, *density.given)))
    _require(len(moment.subjects) == 1 and free_variables(moment.subjects[0]) & random <= known)


def _require_given(probability: Term, known: set[Basic], independent: Independences) -> None:
    """The probability is conditional on all that is known, less what it is independent of."""
    dropped = known - set(probability.given)
    facts = (map(set, fact.claim.args) for fact in independent if isinstance(fact.claim, Independent))
    allowed = ((set(probability.subjects), dropped, set(probability.given)) == tuple(fact) for fact in facts)
    _require(set(probability.given) <= known and (not dropped or any(allowed)))


def _require(fits: bool) -> None:
    if not fits:
        raise ValueError("the terms do not fit this rule of probability")
