"""One application of Bayes' rule: the conditional of an unknown, with names for its arguments."""

from collections.abc import Collection, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Indexed, Mul, S, Symbol, fraction

from derivations.algebra.matrices import like_squares_joined
from derivations.algebra.powers import Powers, in_factors
from derivations.families.family import Distribution, Family, Rank
from derivations.families.integrals import normaliser
from derivations.families.kernel import Kernel, simplified
from derivations.families.recognition import recognise
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.statistics import Statistics
from derivations.models.conditional import Conditional, Message, conditional, with_named_terms
from derivations.models.naming import wholes
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.matrices import Dot, Matrix, Structure, is_number, shape_of
from derivations.terms.products import dot, factors_of
from derivations.terms.symbols import Name, name_of, vector, whole
from derivations.terms.written import plain


class Update(Struct, frozen=True, dict=True):
    """likelihood × prior = kernel.constant × kernel = marginal × posterior.

    The posterior's arguments are written with new names, such as a_N, which ``definitions`` explains and ``context``
    knows; ``arguments`` has them written out.
    """

    prior: Distribution
    conditional: Conditional
    family: Family
    posterior: Distribution
    definitions: Mapping[Expr, Expr]
    context: Context

    @property
    def kernel(self) -> Kernel:
        return self.conditional.kernel

    @property
    def arguments(self) -> Mapping[str, Expr]:
        return self.conditional.distribution.arguments

    @cached_property
    def normaliser(self) -> Expr:
        return normaliser(self.posterior, self.kernel, self.context)

    @cached_property
    def is_conjugate(self) -> bool:
        """Whether the prior is in the posterior's family, as Uniform(0, 1) is in the Beta family."""
        prior, theta = self.prior, self.prior.variate
        if self.family is prior.family:
            return True
        kernel = Kernel.of(plain(prior.formula), [theta], self.kernel.context, self.kernel.categories)
        return bool(recognise(kernel, theta, prior.support, [self.posterior], only=True))

    @property
    def marginal(self) -> Expr:
        theta = self.posterior.variate
        if isinstance(theta, Matrix) and theta.shape[1] == 1:
            # The ratio is the same at any θ. At the centre it keeps its squares, and so its signs and its digits.
            joint = substitute(self.conditional.message.formula * plain(self.prior.formula), {theta: self._centre})
            peak = substitute(plain(self.posterior.formula), {theta: plain(self.posterior.positional[0])})
            return Powers.of(like_squares_joined(joint / peak), self.context).expr
        return simplified(self.kernel.constant * self.normaliser, self.context)

    @property
    def _centre(self) -> Expr:
        """By its name, unless it is a weighted mean, whose distances from the means that it weighs are alike."""
        name, centre = self.posterior.positional[0], next(iter(self.arguments.values()))
        return plain(name) if centre.has(Dot) else centre

    @property
    def family_kernel(self) -> Expr:
        """The kernel as the posterior's family writes it, with its square completed."""
        powers, x = Powers.of(plain(self.posterior.formula), self.context), self.posterior.variate
        return Powers({key: e for key, e in powers.exponents.items() if depends(key[0], x) or depends(e, x)}).expr


def joint_kernel(
    analysis: Analysis, product: Expr, unknowns: list[Expr], statistics: Statistics, context: Context
) -> Kernel:
    kernel = Kernel.of(product, unknowns, context, analysis.unknown_categories)
    return with_named_terms(kernel, statistics.named, analysis.model.unknowns)


def update(
    analysis: Analysis,
    likelihood: Expr,
    prior: Distribution,
    support: Domain,
    statistics: Statistics,
    context: Context,
    label: str,
    integrated: Collection[Expr] = (),
) -> Update | None:
    """None if the product is the kernel of no known family. ``label`` is the subscript of the new names.

    The prior may be one component of the model's. The likelihood is given all unknowns but the ``integrated`` ones.
    """
    model, theta = analysis.model, prior.variate
    model = replace(model, nodes={**model.nodes, model.variable(theta): prior})
    left = wholes(*(unknown for unknown in model.unknowns if unknown not in integrated))
    message = Message(likelihood, support, context, statistics.named, model.p(model.data, given=left))
    found = conditional(model, theta, [*(other for other in left if other != whole(theta)), model.data], message)
    if (family := found.distribution.family) is None:
        return None
    like = prior.indexed_by(model.knowns, context) if family.is_typed else prior if family is prior.family else None
    definitions: dict[Expr, Expr] = {}
    named = {}
    arguments = zip(family.parameters, found.distribution.arguments.items(), strict=True)
    # A mean vector is written with the name of its covariance.
    for parameter, (spelling, value) in sorted(arguments, key=lambda argument: argument[0].rank is Rank.VECTOR):
        before = plain(like.arguments[spelling]) if like else None
        letter = parameter.letter if spelling == parameter.name else spelling[0]
        if parameter.rank is Rank.NUMBER:
            named[spelling], definition = _with_name(analysis, value, before, letter, label, definitions, context)
        else:
            value = substitute(value, {body: name for name, body in definitions.items()})
            named[spelling], definition = _with_matrix_name(analysis, value, before, spelling, label, context)
        definitions |= definition
        # A proper prior has a proper posterior, so each argument lies in its parameter's domain.
        if named[spelling] in definition:
            context = context.within({named[spelling]: parameter.domain})
        elif parameter.domain == POSITIVE or parameter.rank is Rank.MATRIX:
            context = context.within(dict.fromkeys(filter(is_number, definition), POSITIVE))
    posterior = family(
        theta, {spelling: named[spelling] for spelling in found.distribution.arguments}, found.distribution.categories
    )
    return Update(prior, found, family, posterior, definitions, context.defining(definitions))


def _with_name(
    analysis: Analysis,
    value: Expr,
    before: Expr | None,
    letter: str,
    label: str,
    taken: Mapping[Expr, Expr],
    context: Context,
) -> tuple[Expr, dict[Expr, Expr]]:
    """The value with a name for its constant part, after the prior's own symbol: v/k becomes v/k_N."""
    unknowns, categories = analysis.model.unknowns, analysis.unknown_categories
    constant, varying = split_off(in_factors(value, context), unknowns) if depends(value, *unknowns) else (value, 1)
    is_short = constant.is_Atom or constant == 1 / analysis.model.size
    if value == before or is_short or not free_variables(Mul(varying)) <= set(unknowns):
        return value, {}
    base, power = split_off(before, unknowns)[0].as_base_exp() if before is not None else (None, 1)
    if not (isinstance(base, Symbol | Indexed) and power in (1, -1, 2)):
        # A multiple of another unknown counts observations, as v/k does.
        is_count = fraction(constant)[0] == 1
        base, power = (
            (Symbol("kappa"), -1 if is_count else 1)
            if varying in unknowns and before is not None
            else (Symbol(letter), 1)
        )
    if categories:
        name = analysis.names.marked(vector(name_of(base))[categories.index], "prime")
        return name, {name: value}
    spelling = Name.of(base.name)
    name = _updated(analysis, replace(spelling, superscript="2") if power == 2 else spelling, label)
    if name in taken or name in context.definitions:
        return _with_name(analysis, value, None, letter + "prime" * (base.name == letter), label, taken, context)
    return (varying / name, {name: 1 / constant}) if power == -1 else (varying * name, {name: constant})


def _with_matrix_name(
    analysis: Analysis, value: Expr, before: Expr | None, spelling: str, label: str, context: Context
) -> tuple[Expr, dict[Expr, Expr]]:
    """Likewise: v (V⁻¹ + XᵀX)⁻¹ becomes v V_N, and Σ/(κ + N) becomes Σ/κ_N."""
    unknowns, (scale, factors) = analysis.model.unknowns, factors_of(value)
    old_scale, old_factors = factors_of(S.Zero if before is None else before)
    if len(factors) == 1 and factors == old_factors:
        count = Symbol("kappa") ** (1 if spelling == "precision" else -1)
        scale, definition = _with_name(
            analysis, scale, count if old_scale.is_number else old_scale, "c", label, {}, context
        )
        return scale * factors[0], definition
    constant, varying = split_off(scale, unknowns)
    if depends(dot(*factors), *unknowns):
        return value, {}
    is_vector, own = shape_of(value)[1] == 1, [factor for factor in old_factors if isinstance(factor, Matrix)]
    letter = "m" if is_vector else "Lambda" if spelling == "precision" else "S"
    symbol = _updated(analysis, Name.of(name_of(own[0]) if len(own) == len(old_factors) == 1 else letter), label)
    while any(name_of(head) == symbol.name for head in context.definitions if isinstance(head, Matrix)):
        symbol = _updated(analysis, Name.of(symbol.name), label)
    name = Matrix(vector(symbol.name), *shape_of(value), Structure.GENERAL if is_vector else Structure.DEFINITE)
    return varying * name, {name: dot(constant, *factors)}


def _updated(analysis: Analysis, spelling: Name, label: str) -> Symbol:
    """a_N for a, or a prime if the name has a subscript already."""
    primed = replace(spelling, accents=(*spelling.accents, "prime"))
    wishes = [replace(spelling, subscript=label)] if spelling.subscript in ("", "0") else []
    wishes += [replace(primed, subscript=primed.subscript + label * label.isdigit())]
    return analysis.names.symbol(*map(str, wishes))


def split_off(product: Expr, unknowns: tuple[Expr, ...]) -> tuple[Expr, Expr]:
    """The factors that are free of the unknowns, and the others."""
    factors = Mul.make_args(product)
    return Mul(*(f for f in factors if not depends(f, *unknowns))), Mul(*(f for f in factors if depends(f, *unknowns)))
