"""Naive Bayes as a graph: a die π gives each example its label, and a coin θ_jc each feature in each class."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Eq, Expr, S, Sum, Symbol, Tuple, log

from derivations.algebra.powers import cancel_gammas
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.families.continuous import BETA, DIRICHLET
from derivations.families.discrete import BERNOULLI, CATEGORICAL
from derivations.families.family import Distribution
from derivations.families.integrals import Integration, integrate
from derivations.families.kernel import Kernel
from derivations.families.supports import Categories
from derivations.models.conditional import Conditional, conditional, with_named_terms
from derivations.models.model import Model
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import vector
from derivations.terms.variable import Variable
from derivations.terms.written import Factors

N, C, J, n, c, j = map(Symbol, "NCJncj")
EXAMPLES, CLASSES, FEATURES = Tuple(n, 1, N), Tuple(c, 1, C), Tuple(j, 1, J)

label, feature = vector("y")[n], vector("x")[n, j]
new_label, new_feature = Symbol("ytilde"), vector("xtilde")[j]

pi, theta = vector("pi")[c], vector("theta")[j, c]
pi_hat, theta_hat = vector("pihat")[c], vector("thetahat")[j, c]
pi_bar, theta_bar = vector("pibar")[c], vector("thetabar")[j, c]
alpha, A, a, b = vector("alpha")[c], Symbol("A"), Symbol("a"), Symbol("b")

in_class = Indicator(Eq(label, c))
class_count, feature_count = vector("N")[c], vector("M")[j, c]
COUNTS = {class_count: Sum(in_class, EXAMPLES), feature_count: Sum(Factors(in_class, feature), EXAMPLES)}


def _naive_bayes() -> Model:
    faces = Categories(c, C)
    nodes = {
        Variable(pi, (), (C,), UNIT, random=True): DIRICHLET(pi, {"alpha": alpha}, faces),
        Variable(theta, (FEATURES, CLASSES), (), UNIT, random=True): BETA(theta, {"a": a, "b": b}),
    }
    for y, x, plates in ((label, feature, (EXAMPLES,)), (new_label, new_feature, ())):
        die, coin = CATEGORICAL(y, {"p": pi}, faces), BERNOULLI(x, {"p": theta.base[j, y]})
        nodes[Variable(y, plates, (), die.support, random=True)] = die
        nodes[Variable(x, (*plates, FEATURES), (), coin.support, random=True)] = coin
    sizes = {C: Domain(S(2), integer=True), J: SIZE, N: SIZE}
    indices = {index: Domain(first, last, integer=True) for index, first, last in (CLASSES, FEATURES, EXAMPLES)}
    context = Context(sizes | indices | dict.fromkeys((alpha, a, b), POSITIVE), conditions=(Eq(Sum(pi, CLASSES), 1),))
    return Model(nodes, (label, feature), context.declare(*nodes))


def is_c(variable: Expr) -> Basic:
    return Eq(variable, c, evaluate=False)


def over_classes(body: Expr) -> Expr:
    return Sum(body, CLASSES)


MODEL = _naive_bayes()
UNKNOWNS = (pi.base, theta.base)
p, data = MODEL.p, MODEL.data
likelihood = p(data, given=UNKNOWNS)
joint = p(new_feature.base, is_c(new_label), given=(data,))
prediction = p(is_c(new_label), given=(new_feature.base, data))


def with_counts(context: Context, least: int = 0) -> Context:
    """The counts vary on their own. Each feature is present in at least so many examples of a class, and absent too."""
    counts = {
        class_count: Domain(S(2 * least), integer=True),
        feature_count: Domain(S(least), class_count - least, integer=True),
    }
    return context.freeing(*counts).within(counts).defining({N: Sum(class_count, CLASSES)})


class Unknown(Struct, frozen=True, dict=True):
    """The die or one coin, and what the data say of it. ``child`` is the variable that it draws."""

    name: Expr
    child: Expr

    @cached_property
    def conditional(self) -> Conditional:
        return conditional(
            replace(MODEL, context=with_counts(MODEL.context).freeing(N).defining(COUNTS)), self.name, [data]
        )

    @property
    def prior(self) -> Distribution:
        return _distribution(self.name)

    @property
    def posterior(self) -> Distribution:
        return self.conditional.distribution

    @cached_property
    def observation(self) -> Distribution:
        """A roll of the die, or a toss of the coin of class c."""
        return _distribution(self.child).substituted({theta.base[j, label]: theta})

    @cached_property
    def likelihood(self) -> Kernel:
        message = self.conditional.message
        kernel = Kernel.of(message.formula, [self.name], message.context, self.posterior.categories)
        return with_named_terms(kernel, message.tidy, ())

    @cached_property
    def mle(self) -> Expr:
        """The share of the unknown's own exponent in the total of all the exponents."""
        terms = self.likelihood.terms
        total = Sum(terms[log(self.name)], CLASSES) if self.likelihood.categories else Add(*terms.values())
        return terms[log(self.name)] / _with_totals(total)

    @cached_property
    def mean(self) -> Expr:
        return cancel_gammas(_with_totals(self.integration(self.name).value))

    def integration(self, function: Expr) -> Integration:
        """The posterior mean of a power of the unknown."""
        posterior = self.posterior
        context = with_counts(MODEL.context)
        found = integrate(function * posterior.formula, self.name, posterior.support, context, posterior.categories)
        assert found is not None
        return found


DIE, COIN = Unknown(pi, label), Unknown(theta, feature)


def _distribution(name: Expr) -> Distribution:
    distribution = MODEL.distribution(name)
    assert isinstance(distribution, Distribution)
    return distribution


def _with_totals(expr: Expr) -> Expr:
    return with_named_sums(tidy_sums(expr), {Sum(class_count, CLASSES): N, Sum(alpha, CLASSES): A})
