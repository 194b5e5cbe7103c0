"""One application of Bayes' rule: multiply likelihood and prior, collect, and recognise the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sympy import Expr, Indexed, Mul, Symbol, fraction

from derivations.algebra.binding import depends, free_variables, substitute
from derivations.algebra.powers import Powers, in_factors, neat
from derivations.algebra.scope import POSITIVE, Domain, Scope
from derivations.algebra.symbols import Name, name_of, vector
from derivations.algebra.written import plain
from derivations.families.family import Distribution, Family, Parameter
from derivations.inference.desk import Desk
from derivations.inference.integrals import normaliser
from derivations.inference.kernel import Kernel, simplified
from derivations.inference.recognition import recognise
from derivations.inference.statistics import Statistics


@dataclass(frozen=True)
class Update:
    """likelihood × prior = kernel.constant × kernel = marginal × posterior.

    The posterior's arguments are written with new names, such as a_N, which ``definitions`` explains and ``scope``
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
    scope: Scope

    @property
    def marginal(self) -> Expr:
        return simplified(self.kernel.constant * self.normaliser, self.scope)

    @property
    def family_kernel(self) -> Expr:
        """The kernel as the posterior's family writes it, with its square completed."""
        powers, x = Powers.of(plain(self.posterior.formula), self.scope), self.posterior.variate
        return Powers({key: e for key, e in powers.exponents.items() if depends(key[0], x) or depends(e, x)}).expr


def joint_kernel(desk: Desk, product: Expr, unknowns: list[Expr], statistics: Statistics, scope: Scope) -> Kernel:
    kernel = Kernel.of(product, unknowns, scope, desk.unknown_categories)
    terms = {function: statistics.named(coefficient) for function, coefficient in kernel.terms.items()}
    terms = {f: neat(c, scope) if depends(c, *desk.model.unknowns) else c for f, c in terms.items()}
    return replace(kernel, constant=statistics.named(kernel.constant), terms=terms)


def update(
    desk: Desk, likelihood: Expr, prior: Distribution, support: Domain, statistics: Statistics, scope: Scope, label: str
) -> Update | None:
    """None if the product is the kernel of no known family. ``label`` is the subscript of the new names."""
    theta = prior.variate
    kernel = joint_kernel(desk, likelihood * plain(prior.formula), [theta], statistics, scope)
    match = recognise(kernel, theta, support, [prior]) or recognise(kernel, theta, support, [_own_family(desk, prior)])
    if match is None:
        return None
    explicit, family = match.distribution, match.family
    prior_kernel = Kernel.of(plain(prior.formula), [theta], scope, desk.unknown_categories)
    is_conjugate = family is prior.family or bool(recognise(prior_kernel, theta, prior.support, [explicit], only=True))

    arguments = {spelling: statistics.named(value) for spelling, value in explicit.arguments.items()}
    like = prior if family is prior.family else _own_family(desk, prior) if family.name == _OWN else None
    definitions: dict[Expr, Expr] = {}
    named = {}
    for parameter, (spelling, value) in zip(family.parameters, arguments.items(), strict=True):
        before = plain(like.arguments[spelling]) if like else None
        letter = parameter.letter if spelling == parameter.name else spelling[0]
        named[spelling], definition = _with_name(desk, value, before, letter, label, definitions, scope)
        definitions |= definition
        if named[spelling] in definition:
            scope = scope.within({named[spelling]: parameter.domain})
        elif definition and parameter.domain == POSITIVE:
            scope = scope.within(dict.fromkeys(definition, POSITIVE))
    scope = scope.defining(definitions)
    posterior = family(theta, named, explicit.categories)
    mass = normaliser(posterior, kernel, scope)
    return Update(prior, kernel, family, posterior, arguments, definitions, mass, is_conjugate, scope)


_OWN = "Prior"


def _own_family(desk: Desk, prior: Distribution) -> Distribution:
    """A typed prior as a member of the family that its own constants index."""
    if prior.family:
        return prior
    constants = [known for known in desk.model.knowns if known.is_Symbol and depends(prior.formula, known)]

    def member(*values: Expr) -> dict[Expr, Expr]:
        return dict(zip(constants, values, strict=True))

    family = Family(
        _OWN,
        tuple(Parameter(c.name, c.name, desk.model.scope.domain_of(c)) for c in constants),
        density=lambda x, *values: substitute(plain(prior.formula), {prior.variate: x, **member(*values)}),
        support=lambda *values: prior.support.substituted(member(*values)),
    )
    return family(prior.variate, {constant.name: constant for constant in constants})


def _with_name(
    desk: Desk, value: Expr, before: Expr | None, letter: str, label: str, taken: Mapping[Expr, Expr], scope: Scope
) -> tuple[Expr, dict[Expr, Expr]]:
    """The value with a name for its constant part, after the prior's own symbol: v/k becomes v/k_N."""
    unknowns, categories = desk.model.unknowns, desk.unknown_categories
    constant, varying = split_off(in_factors(value, scope), unknowns) if depends(value, *unknowns) else (value, 1)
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
        name = desk.names.marked(vector(name_of(base))[categories.index], "prime")
        return name, {name: value}
    spelling = Name.of(base.name)
    primed = replace(spelling, accents=(*spelling.accents, "prime"))
    superscript = "2" if power == 2 else spelling.superscript
    wishes = [replace(spelling, subscript=label)] if spelling.subscript in ("", "0") else []
    wishes += [replace(primed, subscript=primed.subscript + label * label.isdigit())]
    name = desk.names.symbol(*(str(replace(wish, superscript=superscript)) for wish in wishes))
    if name in taken or name in scope.definitions:
        return _with_name(desk, value, None, letter + "prime" * (base.name == letter), label, taken, scope)
    return (varying / name, {name: 1 / constant}) if power == -1 else (varying * name, {name: constant})


def split_off(product: Expr, unknowns: tuple[Expr, ...]) -> tuple[Expr, Expr]:
    """The factors that are free of the unknowns, and the others."""
    factors = Mul.make_args(product)
    return Mul(*(f for f in factors if not depends(f, *unknowns))), Mul(*(f for f in factors if depends(f, *unknowns)))
