"""The distribution of one variable given others: multiply the factors that mention it, and recognise the kernel.

Given the data this is the posterior. Given all else it is a Gibbs step, and of a label it is a classifier.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Eq, Expr, Ge, Indexed, Le, Mul, Product, S, Sum

from derivations.algebra.powers import Powers, neat
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.errors import OutOfReachError
from derivations.families.discrete import BERNOULLI, CATEGORICAL
from derivations.families.family import Distribution
from derivations.families.kernel import Kernel
from derivations.families.recognition import recognise
from derivations.logic.probability import bayes_rule, normalised, same_density
from derivations.logic.rules import Rule, by_algebra, by_integration
from derivations.logic.theorem import Theorem, assumed, chain
from derivations.models.independence import independence
from derivations.models.model import Mixture, Model, components_of
from derivations.phrases import words
from derivations.proof.judge import judge
from derivations.terms.assumption import Origin
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Indicator, Term, written_out
from derivations.terms.symbols import name_of, owner, whole
from derivations.terms.variable import Variable
from derivations.terms.written import Factors, Over, plain


class Message(Struct, frozen=True):
    """What a variable's descendants say of it: their probability is ``formula`` on ``support``, and 0 elsewhere.

    ``tidy`` writes the sums in a formula by their names. ``name`` is the probability's own, such as p(D | θ), if a
    derivation has given it that meaning in ``context``.
    """

    formula: Expr
    support: Domain
    context: Context
    tidy: Callable[[Expr], Expr]
    name: Term | None = None
    factors: Expr | None = None  # the formula, with its densities by name


class Weighing(Struct, frozen=True):
    """A label takes each value with the probability weight / mass. The weight is that of the value k, or of 1."""

    distribution: Distribution
    weight: Expr
    mass: Expr


class Conditional(Struct, frozen=True, dict=True):
    """``bayes`` says that p(θ | ...) ∝ message × prior. That product is kernel.constant × kernel.

    ``distribution`` has no family if none was recognised, and its formula is then the kernel over its integral.
    There is no integral over a vector or a matrix, so for one of those it is the kernel alone, and has no theorem.
    """

    bayes: Theorem
    message: Message
    kernel: Kernel
    distribution: Distribution
    factors: Expr  # those that mention the variable, by their families' names
    weighing: Weighing | None = None

    @cached_property
    def theorem(self) -> Theorem:
        """p(θ | ...) equals the distribution's density. It is as strong as the judge finds its steps."""
        context, distribution, joint = self.message.context, self.distribution, self.bayes.claim
        if isinstance(distribution.variate, Matrix) or self.weighing:
            named = _judged(replace(joint, left=joint.right, right=distribution.named), context)
            return same_density(chain(self.bayes, named, context), context)
        collected = _judged(replace(joint, left=joint.right, right=self.kernel.expr), context)
        quotient = normalised(chain(self.bayes, collected, context), distribution.over, context)
        if distribution.family is None:
            return quotient
        rule = by_integration(distribution.integrates_to_one(context))
        named = _judged(Claim(quotient.claim.right, Sign.EQUAL, distribution.named), context, rule)
        return chain(quotient, named, context)


def conditional(model: Model, of: Expr, given: Sequence[Basic], message: Message | None = None) -> Conditional:
    """p(of | given). For a variable in a plate, it is that of one entry: p(μ_j | y, m).

    The message is read off the graph, for which all of the variable's Markov blanket must be given. Pass one that has
    been derived instead, if it is in terms of statistics, or has other unknowns integrated out.
    """
    variable, prior = model.variable(of), model.distribution(of)
    message = message or _message(model, variable, given)
    categories = components_of(prior)[0].categories if variable.shape else None
    kernel = Kernel.of(message.formula * plain(prior.formula), [variable.name], message.context, categories)
    kernel = with_named_terms(kernel, message.tidy, model.unknowns)
    factors = Factors(prior.named, message.formula if message.factors is None else message.factors)
    weighing = weighed(prior, plain(prior.formula) * factors.args[1], message.context) if variable.plates else None
    distribution = weighing.distribution if weighing else recognised(kernel, prior, message, model)
    if distribution is None and isinstance(variable.name, Matrix):
        distribution = Distribution(variable.name, kernel.expr, message.support)
    if distribution is None:
        total = components_of(prior)[0].total
        unnormalised = Distribution(variable.name, kernel.expr, message.support, categories=categories, total=total)
        distribution = replace(unnormalised, formula=Over(kernel.expr, unnormalised.over(kernel.expr)))
    return Conditional(_bayes(model, variable, tuple(given), message), message, kernel, distribution, factors, weighing)


def full_conditional(model: Model, of: Expr, tidy: Callable[[Expr], Expr], context: Context) -> Conditional:
    """Given all the other variables. ``tidy`` and ``context`` are as in a ``Message``."""
    others = [whole(variable.name) for variable in model.nodes if variable.name != of]
    message = replace(_message(model, model.variable(of), others), tidy=tidy, context=context)
    return conditional(model, of, others, message)


def weighed(prior: Distribution | Mixture, kernel: Expr, context: Context) -> Weighing | None:
    """Any function of a label is the kernel of a categorical distribution, and any of a toss that of a Bernoulli."""
    if isinstance(prior, Mixture) or prior.family not in (BERNOULLI, CATEGORICAL):
        return None

    def at(value: Expr) -> Expr:
        return Powers.of(tidy_sums(substitute(kernel, {prior.variate: value})), context).expr

    categories = prior.categories
    weight = at(categories.index if categories else S.One)
    mass = Sum(weight, categories.range) if categories else weight + at(S.Zero)
    return Weighing(prior.family(prior.variate, {"p": Over(weight, mass)}, categories), weight, mass)


def with_named_terms(kernel: Kernel, tidy: Callable[[Expr], Expr], unknowns: Sequence[Expr]) -> Kernel:
    """The kernel with its sums named, and each coefficient that holds another unknown in its shortest form."""
    terms = {function: tidy(coefficient) for function, coefficient in kernel.terms.items()}
    terms = {f: neat(c, kernel.context) if depends(c, *unknowns) else c for f, c in terms.items()}
    return replace(kernel, constant=tidy(kernel.constant), terms=terms)


def recognised(kernel: Kernel, prior: Distribution | Mixture, message: Message, model: Model) -> Distribution | None:
    """The prior's family is tried first, and last the family that a typed prior's own constants index."""
    match = recognise(kernel, prior.variate, message.support, components_of(prior))
    if match is None and isinstance(prior, Distribution) and prior.family is None and not prior.improper:
        own = prior.indexed_by(model.knowns, model.context)
        match = recognise(kernel, prior.variate, message.support, [own], only=True)
    if match is None:
        return None
    arguments = {spelling: message.tidy(value) for spelling, value in match.distribution.arguments.items()}
    return match.family(prior.variate, arguments, match.distribution.categories)


def _bayes(model: Model, variable: Variable, given: tuple[Basic, ...], message: Message) -> Theorem:
    name, prior = model.p(model.draw(variable.name), given=given), model.factor(variable.name)
    if message.name is None:
        joint = Factors(message.formula, model.distribution(variable.name).formula)
        return assumed(Claim(name, Sign.PROPORTIONAL, joint, name.subjects), Origin.STATED, message.context)
    others = [other for other in given if other not in (*message.name.subjects, *prior.given)]
    independent = [independence(model, prior.subjects, others, prior.given)] if others else []
    return bayes_rule(name, message.name, prior, message.context, independent)


def _message(model: Model, variable: Variable, given: Sequence[Basic]) -> Message:
    """The product of the children's densities. A child drops out if neither it nor a descendant is given."""
    known = {name for each in given for name in model.named_by(each)}
    if variable.name in known or any(isinstance(each, Indexed | Eq) for each in given):
        raise ValueError("each condition must be another variable, with all its entries")
    relevant = model.ancestors(known)
    children = [child for child in model.nodes if child.name in relevant and variable.name in model.parents(child.name)]
    blanket = {name for node in (variable, *children) for name in (node.name, *model.parents(node.name))}
    if missing := blanket - known - {variable.name, *model.estimated}:
        names = tuple(sorted(map(name_of, missing)))
        raise OutOfReachError(words("conditional.not_given", name=name_of(variable.name), missing=names))
    factors = Mul(*(_factor(variable, child, model.nodes[child]) for child in children))
    sums = {plain(body): name for name, body in model.context.definitions.items() if isinstance(body, Sum)}
    return Message(written_out(factors), variable.support, model.context, partial(_with_names, sums), factors=factors)


def _factor(variable: Variable, child: Variable, distribution: Distribution | Mixture) -> Expr:
    """The product of those draws of a child that mention one entry of the variable.

    For θ_c, a child's f(θ_{y_n}) becomes the product over n of f(θ_c)^𝕀(y_n = c).
    """
    density, plates = _with_bounds(distribution, variable.name), list(child.plates)
    if variable.plates:
        entry = next(each for each in density.atoms(Indexed) if each.base == owner(variable.name))
        picks = {limits[0]: pick for limits, pick in zip(variable.plates, entry.indices, strict=False)}
        plates = [limits for limits in plates if picks.get(limits[0]) != limits[0]]
        chosen = {index: pick for index, pick in picks.items() if pick != index}
        uses = {each.indices[: len(picks)] for each in density.atoms(Indexed) if each.base == entry.base}
        is_summed = not {*picks} - {*chosen} <= {limits[0] for limits in child.plates}
        if len(uses) > 1 or is_summed or depends(density, *chosen):
            raise OutOfReachError(words("conditional.tied", name=name_of(entry), child=name_of(child.name)))
        flags = (Indicator(Eq(pick, index, evaluate=False)) for index, pick in chosen.items())
        density = substitute(density, {pick: index for index, pick in chosen.items()}) ** Mul(*flags)
    return Product(density, *plates[::-1]) if plates else density


def _with_bounds(distribution: Distribution | Mixture, parent: Expr) -> Expr:
    """The density, with an indicator for each end of its support that moves with the parent."""
    if isinstance(distribution, Mixture):
        parts = zip(distribution.weights, distribution.components, strict=True)
        return sum(weight * _with_bounds(component, parent) for weight, component in parts)
    x, support = distribution.variate, distribution.support
    ends = ((Ge, plain(support.lower)), (Le, plain(support.upper)))
    return Mul(plain(distribution.named), *(Indicator(side(x, end)) for side, end in ends if depends(end, parent)))


def _with_names(sums: dict[Expr, Expr], expr: Expr) -> Expr:
    multiplied_out = expr.replace(Sum, lambda body, *limits: Sum(body.expand() if sums else body, *limits))
    return with_named_sums(tidy_sums(multiplied_out), sums)


def _judged(claim: Claim, context: Context, rule: Rule = by_algebra) -> Theorem:
    judgement = judge(claim, context, rule=rule)
    if judgement.theorem is None:
        raise OutOfReachError(words("conditional.unverified", why=judgement.message))
    return judgement.theorem
