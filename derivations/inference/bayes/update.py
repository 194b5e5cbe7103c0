"""One application of Bayes' rule: multiply likelihood and prior, collect, and recognise the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sympy import Expr, Indexed, Mul, Symbol, fraction

from derivations.algebra.powers import Powers, in_factors, neat
from derivations.families.family import Distribution, Family, Parameter
from derivations.families.integrals import normaliser
from derivations.families.kernel import Kernel, simplified
from derivations.families.recognition import recognise
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.statistics import Statistics
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import plain


@dataclass(frozen=True)
class Update:
    """likelihood × prior = kernel.constant × kernel = marginal × posterior.

    The posterior's arguments are written with new names, such as a_N, which ``definitions`` explains and ``context``
    knows; ``arguments`` has them written out.
    """

    prior: Distribution
    kernel: Kernel
    family: Family
    posterior: Distribution
    arguments: Mapping[str, Expr]
    definitions: Mapping[Expr, Expr]
    normaliser: Expr
    is_conjugate: bool
    context: Context

    @property
    def marginal(self) -> Expr:
        return simplified(self.kernel.constant * self.normaliser, self.context)

    @property
    def family_kernel(self) -> Expr:
        """The kernel as the posterior's family writes it, with its square completed."""
        powers, x = Powers.of(plain(self.posterior.formula), self.context), self.posterior.variate
        return Powers({key: e for key, e in powers.exponents.items() if depends(key[0], x) or depends(e, x)}).expr


def joint_kernel(
    analysis: Analysis, product: Expr, unknowns: list[Expr], statistics: Statistics, context: Context
) -> Kernel:
    kernel = Kernel.of(product, unknowns, context, analysis.unknown_categories)
    terms = {function: statistics.named(coefficient) for function, coefficient in kernel.terms.items()}
    terms = {f: neat(c, context) if depends(c, *analysis.model.unknowns) else c for f, c in terms.items()}
    return replace(kernel, constant=statistics.named(kernel.constant), terms=terms)


def update(
    analysis: Analysis,
    likelihood: Expr,
    prior: Distribution,
    support: Domain,
    statistics: Statistics,
    context: Context,
    label: str,
) -> Update | None:
    """None if the product is the kernel of no known family. ``label`` is the subscript of the new names."""
    theta = prior.variate
    kernel = joint_kernel(analysis, likelihood * plain(prior.formula), [theta], statistics, context)
    match = recognise(kernel, theta, support, [prior]) or recognise(
        kernel, theta, support, [_own_family(analysis, prior)]
    )
    if match is None:
        return None
    explicit, family = match.distribution, match.family
    prior_kernel = Kernel.of(plain(prior.formula), [theta], context, analysis.unknown_categories)
    is_conjugate = family is prior.family or bool(recognise(prior_kernel, theta, prior.support, [explicit], only=True))

    arguments = {spelling: statistics.named(value) for spelling, value in explicit.arguments.items()}
    like = prior if family is prior.family else _own_family(analysis, prior) if family.name == _OWN else None
    definitions: dict[Expr, Expr] = {}
    named = {}
    for parameter, (spelling, value) in zip(family.parameters, arguments.items(), strict=True):
        before = plain(like.arguments[spelling]) if like else None
        letter = parameter.letter if spelling == parameter.name else spelling[0]
        named[spelling], definition = _with_name(analysis, value, before, letter, label, definitions, context)
        definitions |= definition
        if named[spelling] in definition:
            context = context.within({named[spelling]: parameter.domain})
        elif definition and parameter.domain == POSITIVE:
            context = context.within(dict.fromkeys(definition, POSITIVE))
    context = context.defining(definitions)
    posterior = family(theta, named, explicit.categories)
    mass = normaliser(posterior, kernel, context)
    return Update(prior, kernel, family, posterior, arguments, definitions, mass, is_conjugate, context)


_OWN = "Prior"


def _own_family(analysis: Analysis, prior: Distribution) -> Distribution:
    """A typed prior as a member of the family that its own constants index."""
    if prior.family:
        return prior
    constants = [known for known in analysis.model.knowns if known.is_Symbol and depends(prior.formula, known)]

    def member(*values: Expr) -> dict[Expr, Expr]:
        return dict(zip(constants, values, strict=True))

    family = Family(
        _OWN,
        tuple(Parameter(c.name, c.name, analysis.model.context.domain_of(c)) for c in constants),
        density=lambda x, *values: substitute(plain(prior.formula), {prior.variate: x, **member(*values)}),
        support=lambda *values: prior.support.substituted(member(*values)),
        is_typed=True,
    )
    return family(prior.variate, {constant.name: constant for constant in constants})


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
    if value == before or constant.is_Atom or not free_variables(Mul(varying)) <= set(unknowns):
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
    primed = replace(spelling, accents=(*spelling.accents, "prime"))
    superscript = "2" if power == 2 else spelling.superscript
    wishes = [replace(spelling, subscript=label)] if spelling.subscript in ("", "0") else []
    wishes += [replace(primed, subscript=primed.subscript + label * label.isdigit())]
    name = analysis.names.symbol(*(str(replace(wish, superscript=superscript)) for wish in wishes))
    if name in taken or name in context.definitions:
        return _with_name(analysis, value, None, letter + "prime" * (base.name == letter), label, taken, context)
    return (varying / name, {name: 1 / constant}) if power == -1 else (varying * name, {name: constant})


def split_off(product: Expr, unknowns: tuple[Expr, ...]) -> tuple[Expr, Expr]:
    """The factors that are free of the unknowns, and the others."""
    factors = Mul.make_args(product)
    return Mul(*(f for f in factors if not depends(f, *unknowns))), Mul(*(f for f in factors if depends(f, *unknowns)))
