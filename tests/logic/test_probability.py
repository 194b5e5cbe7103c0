"""Each rule of probability, against a joint table, and with false twins that it must refuse to state."""

from itertools import product

import pytest
from sympy import Eq, Integer, Integral, Rational, Sum, Tuple, binomial, symbols

from derivations.logic import probability as rules
from derivations.logic.rules import by_algebra
from derivations.logic.theorem import assumed, chain
from derivations.terms.assumption import Assumption, Independent, Origin
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, Domain
from derivations.terms.nodes import At, Term, term
from derivations.terms.symbols import vector
from derivations.terms.variable import Variable
from derivations.terms.written import Terms, plain

a, b, d, n, N, heads, tails, hat, A, B = symbols("a b d n N N_1 N_0 ahat A B")
BIT, THREE = (Domain(Integer(0), Integer(last), integer=True) for last in (1, 2))
CONTEXT = Context().declare(*(Variable(v, support=s, random=True) for v, s in {a: THREE, b: BIT, d: BIT}.items()))
VALUES = {a: range(3), b: range(2), d: range(2)}
# No variable is independent of another in this table.
WEIGHTS = dict(zip(product(*VALUES.values()), [3, 1, 4, 7, 5, 9, 2, 6, 11, 8, 13, 10], strict=True))


def p(*subjects, given=()):
    return term("p", *subjects, given=given)


def mean(subject, *given):
    return term("E", subject, given=given)


def variance(subject, *given):
    return term("Var", subject, given=given)


def equal(variable, value):
    return Eq(variable, value, evaluate=False)


def over(variable, values=None):
    return lambda body: Terms(*(At(body, variable, value) for value in values or VALUES[variable]))


def average(function, conditions, point):
    fixed = dict(c.args if isinstance(c, Eq) else (c, point[c]) for c in conditions)
    rows = [(dict(zip(VALUES, map(Integer, row), strict=True)), weight) for row, weight in WEIGHTS.items()]
    rows = [(row, weight) for row, weight in rows if fixed.items() <= row.items()]
    return sum(weight * function(row) for row, weight in rows) / Integer(sum(weight for _, weight in rows))


def value(expr, point):
    """By counting in the table."""
    if isinstance(expr, At):
        return value(expr.args[0], {**point, expr.args[1]: expr.args[2]})
    if not isinstance(expr, Term):
        return plain(expr.func(*(value(arg, point) for arg in expr.args))) if expr.args else point.get(expr, expr)
    if expr.operator == "p":
        event = dict(s.args if isinstance(s, Eq) else (s, point[s]) for s in expr.subjects)
        return average(lambda row: int(event.items() <= row.items()), expr.given, point)
    first, second = (average(lambda row, r=r: expr.subjects[0].subs(row) ** r, expr.given, point) for r in (1, 2))
    return first if expr.operator == "E" else second - first**2


POSTERIOR, LIKELIHOOD = p(a, given=(d,)), p(d, given=(a,))
BAYES = rules.bayes_rule(POSTERIOR, LIKELIHOOD, p(a), CONTEXT)
TRUE = {
    "bayes_formula": lambda: rules.bayes_formula(p(a, given=(d, b)), p(d, given=(a, b)), p(a, given=(b,)), CONTEXT),
    "normalised": lambda: rules.normalised(BAYES, over(a), CONTEXT),
    "conditioned": lambda: rules.conditioned(p(a, given=(b, d)), p(b, a, given=(d,)), over(a), CONTEXT),
    "product_rule": lambda: rules.product_rule(p(a, b, given=(d,)), [p(b, given=(a, d)), POSTERIOR], CONTEXT),
    "sum_rule": lambda: rules.sum_rule(p(d), LIKELIHOOD, p(a), over(a), CONTEXT),
    "total expectation": lambda: rules.sum_rule(mean(a, d), mean(a, b, d), p(b, given=(d,)), over(b), CONTEXT),
    "expected_value": lambda: rules.expected_value(mean(a**2, d), POSTERIOR, over(a), CONTEXT),
    "about a number": lambda: rules.expected_value(mean(a, d), POSTERIOR, over(a), CONTEXT, about=Rational(7, 5)),
    "variance_from_moments": lambda: rules.variance_from_moments(variance(a, d), CONTEXT),
    "variance_about_mean": lambda: rules.variance_about_mean(variance(a, d), POSTERIOR, over(a), CONTEXT),
    "total_variance": lambda: rules.total_variance(variance(a, d), p(b, given=(d,)), over(b), CONTEXT),
    "linearity": lambda: rules.linearity(mean((a - 3) ** 2, d), {a**2: 1, a: -6, 1: 9}, CONTEXT),
    "at_value": lambda: rules.at_value(POSTERIOR, Integer(2), CONTEXT),
    "complement": lambda: rules.complement(p(equal(b, 0), given=(d,)), p(equal(b, 1), given=(d,)), CONTEXT),
}
FALSE = {
    "likelihood turned round": lambda: rules.bayes_rule(POSTERIOR, POSTERIOR, p(a), CONTEXT),
    "data used twice": lambda: rules.bayes_rule(POSTERIOR, LIKELIHOOD, POSTERIOR, CONTEXT),
    "a condition dropped": lambda: rules.bayes_formula(p(a, given=(d, b)), LIKELIHOOD, p(a, given=(b,)), CONTEXT),
    "a mean for a density": lambda: rules.bayes_rule(mean(a, d), LIKELIHOOD, p(a), CONTEXT),
    "normalised over the data": lambda: rules.normalised(BAYES, over(d), CONTEXT),
    "a joint without the condition": lambda: rules.conditioned(p(a, given=(b, d)), POSTERIOR, over(a), CONTEXT),
    "independent factors": lambda: rules.product_rule(p(a, b), [p(b), p(a)], CONTEXT),
    "a factor missing": lambda: rules.product_rule(p(a, b), [p(a)], CONTEXT),
    "evidence under the posterior": lambda: rules.sum_rule(p(d), LIKELIHOOD, POSTERIOR, over(a), CONTEXT),
    "a value left out": lambda: rules.sum_rule(p(d), LIKELIHOOD, p(a), over(a, [0, 1]), CONTEXT),
    "a value counted twice": lambda: rules.sum_rule(p(d), LIKELIHOOD, p(a), over(a, [0, 1, 2, 2]), CONTEXT),
    "a doubled sum": lambda: rules.sum_rule(p(d), LIKELIHOOD, p(a), lambda f: 2 * Sum(f, (a, 0, 2)), CONTEXT),
    "a doubled integrand": lambda: rules.sum_rule(p(d), LIKELIHOOD, p(a), lambda f: Sum(2 * f, (a, 0, 2)), CONTEXT),
    "another variable": lambda: rules.sum_rule(p(d), LIKELIHOOD, p(a), lambda f: Integral(f, (b, 0, 1)), CONTEXT),
    "mean of variances": lambda: rules.sum_rule(variance(a), variance(a, b), p(b), over(b), CONTEXT),
    "mean under the prior": lambda: rules.expected_value(mean(a, d), p(a), over(a), CONTEXT),
    "something left random": lambda: rules.expected_value(mean(a * b, d), POSTERIOR, over(a), CONTEXT),
    "about a variable": lambda: rules.expected_value(mean(a, d), POSTERIOR, over(a), CONTEXT, about=a),
    "a mean for a variance": lambda: rules.variance_from_moments(mean(a, d), CONTEXT),
    "variance of another": lambda: rules.variance_about_mean(variance(b, d), POSTERIOR, over(a), CONTEXT),
    "total under the prior": lambda: rules.total_variance(variance(a, d), p(b), over(b), CONTEXT),
    "a random coefficient": lambda: rules.linearity(mean(a * b, d), {a: b}, CONTEXT),
    "another function": lambda: rules.linearity(mean((a - 3) ** 2, d), {a**2: 1, 1: 9}, CONTEXT),
    "a value of a mean": lambda: rules.at_value(mean(a, d), Integer(2), CONTEXT),
    "a third value": lambda: rules.complement(p(equal(a, 0)), p(equal(a, 1)), CONTEXT),
    "another condition": lambda: rules.complement(p(equal(b, 0)), p(equal(b, 1), given=(d,)), CONTEXT),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_rule_holds_in_the_table(name):
    theorem = TRUE[name]()
    assert theorem.is_axiom
    for row in WEIGHTS:
        point = dict(zip(VALUES, map(Integer, row), strict=True))
        assert value(theorem.claim.left, point) == value(theorem.claim.right, point)


@pytest.mark.parametrize("name", FALSE)
def test_a_false_twin_is_refused(name):
    with pytest.raises(ValueError, match="do not fit"):
        FALSE[name]()


@pytest.mark.parametrize("origin", [Origin.STATED, Origin.GUESSED])
def test_a_condition_is_dropped_only_by_the_right_independence(origin):
    def predictive(given):
        fact = Assumption(Independent(Tuple(b), Tuple(d), Tuple(*given)), origin)
        return rules.sum_rule(p(b, given=(d,)), p(b, given=(a,)), POSTERIOR, over(a), CONTEXT, [fact])

    assert bool(predictive([a]).doubts) == (origin is Origin.GUESSED)
    with pytest.raises(ValueError, match="do not fit"):
        predictive([])


def test_normalising_keeps_the_doubts_of_the_kernel():
    tested = assumed(Claim(BAYES.claim.right, Sign.PROPORTIONAL, a + d, (a,)), Origin.TESTED, CONTEXT)
    assert rules.normalised(chain(BAYES, tested, CONTEXT), over(a), CONTEXT).doubts == tested.doubts


def test_cases_must_have_all_the_probability():
    def evidence(second):
        context = Context(definitions={p(A): n, p(B): second})
        return rules.sum_over_cases(p(d), [A, B], context).claim.right

    assert plain(evidence(1 - n)) == p(d, given=(A,)) * p(A) + p(d, given=(B,)) * p(B)
    with pytest.raises(ValueError, match="do not fit"):
        evidence(n)


def test_the_mode_must_beat_every_other_value():
    chances = [p(equal(a, v)) for v in range(3)]
    context = CONTEXT.joined(
        Context({}, {chance: Rational(n, 10) for chance, n in zip(chances, (2, 5, 3), strict=True)})
    )

    def mode(best, *others):
        leads = [by_algebra(Claim(chances[best], Sign.GREATER, chances[other]), context) for other in others]
        return rules.most_probable(hat, leads, chances[best], context).claim.right

    assert mode(1, 0, 2) == 1
    with pytest.raises(ValueError, match="do not fit"):
        mode(2, 0)


def test_counts_in_any_order():
    x, name, sequence = vector("x"), p(heads, given=(a,)), p(d, given=(a,))
    tosses = Context({heads: COUNT, tails: COUNT}, {N: heads + tails}).declare(Variable(x[n], (Tuple(n, 1, N),)))

    def orders(formula, counts=(tails, heads), size=N):
        right = rules.any_order(
            name, sequence, counts, size, tosses.joined(Context({}, {sequence: formula}))
        ).claim.right
        return plain(substitute(right, {N: Integer(5), heads: Integer(2), tails: Integer(3)})) / sequence

    assert orders(a**heads) == binomial(5, 2)
    for twin in ({"formula": a**heads * x[1]}, {"counts": (heads,)}, {"counts": (tails, heads, b), "size": N + b}):
        with pytest.raises(ValueError, match="do not fit"):
            orders(**{"formula": a**heads, **twin})
