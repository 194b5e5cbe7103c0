"""Naming a kernel: which family has these functions of the variable, on this support, and with which arguments?"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import permutations, product

from msgspec import Struct
from sympy import Abs, Add, Basic, Dummy, Expr, Poly, S, exp, gamma, log

from derivations.algebra.conditions import conditions_for, lies_outside, margins
from derivations.algebra.linear import natural_parameters, simplest_equation
from derivations.algebra.matrices import in_matrix_factors, tidied
from derivations.algebra.powers import as_gammas, in_factors
from derivations.algebra.rational import Mask, is_zero, roots, shortest
from derivations.errors import OutOfReachError
from derivations.families.catalogue import FAMILIES
from derivations.families.family import Distribution, Family, Rank
from derivations.families.kernel import Kernel
from derivations.families.supports import Categories
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Dot, Matrix, Structure, Transpose, is_number, shape_of
from derivations.terms.symbols import vector
from derivations.terms.written import plain


class Match(Struct, frozen=True):
    """The distribution is a proper one if the conditions hold."""

    family: Family
    distribution: Distribution
    conditions: tuple[Basic, ...]


class _Shape(Struct, frozen=True):
    """A function of the variable, as its kind and the numbers that tell it from others of that kind."""

    kind: tuple[object, ...]
    numbers: tuple[Expr, ...]


class _Template:
    """A family's member with a blank for each argument. Get one from ``_template``, which makes it only once."""

    def __init__(
        self, family: Family, spellings: tuple[str, ...], variate: Expr, categories: Categories | None
    ) -> None:
        pairs = zip(spellings, family.parameters, strict=True)
        self.blanks = {spelling: _blank(spelling, parameter.rank, variate) for spelling, parameter in pairs}
        self.domains = {blank: p.domain for blank, p in zip(self.blanks.values(), family.parameters, strict=True)}
        self._family, self._variate, self._categories = family, variate, categories
        self.support = family.support(*family.leading(categories), *map(plain, family.positional(self.blanks)))

    def shapes(self, context: Context) -> dict[_Shape, Expr]:
        """Only a family that the user has typed can mention the context's other variables."""
        return self._own_shapes if self._family in FAMILIES.values() else self._shapes_within(context)

    @cached_property
    def _own_shapes(self) -> dict[_Shape, Expr]:
        return self._shapes_within(Context())

    def _shapes_within(self, context: Context) -> dict[_Shape, Expr]:
        x, member = self._variate, self._family(self._variate, self.blanks, self._categories)
        context = context.within({**self.domains, x: member.support})
        return _shapes(Kernel.of(as_gammas(member.formula), [x], context, member.categories), x)


def _blank(name: str, rank: Rank, variate: Expr) -> Expr:
    if rank is Rank.NUMBER:
        return Dummy(name)
    label, size = vector(f"#{name}"), shape_of(variate)[0]
    return Matrix(label, size, 1) if rank is Rank.VECTOR else Matrix(label, size, size, Structure.DEFINITE)


_template = lru_cache(maxsize=256)(_Template)


def recognise(
    kernel: Kernel, variate: Expr, support: Domain, preferred: Iterable[Distribution] = (), only: bool = False
) -> Match | None:
    """The first family that fits: those of the preferred distributions, in their spelling, and then any other."""
    candidates = [(like.family, tuple(like.arguments)) for like in preferred if like.family]
    if not (only or _is_scale_free(kernel, variate, support)):
        candidates += [(family, tuple(p.name for p in family.parameters)) for family in FAMILIES.values()]
    fits = (_fit(family, spellings, kernel, variate, support) for family, spellings in candidates)
    return next(filter(None, fits), None)


def _is_scale_free(kernel: Kernel, variate: Expr, support: Domain) -> bool:
    """No power of x has a finite integral from 0 to ∞, so it is no family's kernel. Most Jeffreys priors are such."""
    is_whole_line = (
        support.upper is S.Infinity and support.lower in (S.Zero, S.NegativeInfinity) and not support.integer
    )
    is_power = all(isinstance(function, log) and function.args[0] == variate for function in kernel.terms)
    return is_whole_line and is_power and is_number(variate) and not kernel.categories


def _fit(family: Family, spellings: Sequence[str], kernel: Kernel, variate: Expr, support: Domain) -> Match | None:
    categories: Categories | None = kernel.categories
    if (
        family.rank is not Rank.of(variate)
        or family.has_categories != bool(categories)
        or (categories and not family.total)
    ):
        return None
    template = _template(family, tuple(spellings), variate, categories)
    blanks, domains, own = template.blanks, template.domains, template.support
    ends = [(own.lower, support.lower), (own.upper, support.upper)]
    if own.integer != support.integer or any(bool(a.is_infinite) != bool(b.is_infinite) for a, b in ends):
        return None
    for equations in _pairings(_shapes(kernel, variate), template.shapes(kernel.context)):
        equations += [plain(a) - plain(b) for a, b in ends if not a.is_infinite]
        values = solve_for_blanks(equations, domains, kernel.context)
        if values is not None:
            bounded = (margin for blank, value in values.items() for margin in margins(value, domains[blank]))
            member = family(variate, {spelling: values[blank] for spelling, blank in blanks.items()}, categories)
            return Match(family, member, conditions_for(bounded, kernel.context))
    return None


def _shapes(kernel: Kernel, variate: Expr) -> dict[_Shape, Expr]:
    shapes: dict[_Shape, Expr] = {}
    terms = kernel.terms
    if isinstance(variate, Matrix):
        # The terms of an exponent go together: all those in wᵀ … w have one matrix as their coefficient.
        exponent = Add(*(c * function for function, c in terms.items() if not isinstance(function, log)))
        terms = {f: c for f, c in terms.items() if isinstance(f, log)} | _paired_with(exponent, variate)
    for function, coefficient in terms.items():
        shape = _shape(function, variate)
        shapes[shape] = shapes.get(shape, 0) + coefficient
    return {shape: coefficient for shape, coefficient in shapes.items() if not is_zero(coefficient)}


def _paired_with(exponent: Expr, variate: Matrix) -> dict[Expr, Expr]:
    try:
        return natural_parameters(exponent, variate)
    except OutOfReachError:
        return {exp(exponent): S.One}


def _shape_of_matrix(function: Expr, variate: Matrix) -> _Shape:
    """log(k + (x - m)ᵀA(x - m)) is told by m and A/k. Any other function is a kind of its own."""
    if isinstance(function, log) and (square := Dot(variate, Transpose(variate))) in (
        parameters := _paired_with(function.args[0], variate)
    ):
        centre = simplest_equation(gradient(function.args[0], variate), variate).solution
        least = tidied(substitute(function.args[0], {variate: centre}))
        return _Shape(("log quadratic",), (centre, parameters[square] / least))
    return _Shape((function,), ())


@lru_cache(maxsize=1 << 10)
def _shape(function: Expr, variate: Expr) -> _Shape:
    if isinstance(variate, Matrix):
        return _shape_of_matrix(function, variate)
    base, exponent = function.as_base_exp()
    if base == variate and not depends(exponent, variate):
        return _Shape(("power",), (exponent,))
    if isinstance(function, log) and isinstance(function.args[0], gamma):
        line = _coefficients(function.args[0].args[0], variate)
        if len(line) == 2:
            return _Shape(("log gamma", line[0]), (line[1],))
    elif isinstance(function, log | Abs) and (polynomial := _coefficients(function.args[0], variate)):
        # The leading coefficient of a polynomial under a logarithm only changes the constant.
        leading = polynomial[0] if isinstance(function, log) else S.One
        return _Shape((function.func, len(polynomial)), tuple(number / leading for number in polynomial))
    return _Shape((function,), ())


def _coefficients(expr: Expr, variate: Expr) -> list[Expr]:
    """Those of a polynomial in the variate, the highest first; none for anything else."""
    mask = Mask()
    hidden, x = mask.hide(expr), mask.hide(variate)
    if any(depends(mask.show(s), variate) for s in hidden.free_symbols - {x}) or not hidden.is_polynomial(x):
        return []
    return [mask.show(coefficient) for coefficient in Poly(hidden, x).all_coeffs()]


def _pairings(ours: Mapping[_Shape, Expr], theirs: Mapping[_Shape, Expr]) -> Iterator[list[Expr]]:
    """For each way to give every one of our functions a partner of its kind, what must vanish for them to agree."""
    kinds = list(dict.fromkeys(shape.kind for shape in ours))
    groups = [[shape for shape in ours if shape.kind == kind] for kind in kinds]
    options = [permutations([s for s in theirs if s.kind == group[0].kind], len(group)) for group in groups]
    for choice in product(*options):
        partners = {
            partner: shape
            for group, chosen in zip(groups, choice, strict=True)
            for shape, partner in zip(group, chosen, strict=True)
        }
        equations = [a - b for p, shape in partners.items() for a, b in zip(p.numbers, shape.numbers, strict=True)]
        yield equations + [c - (ours[partners[p]] if p in partners else 0) for p, c in theirs.items()]


def solve_for_blanks(
    equations: list[Expr], domains: Mapping[Expr, Domain], context: Context
) -> dict[Expr, Expr] | None:
    """Values for the blanks, found one equation at a time, or None if the equations or the domains rule them out."""
    values: dict[Expr, Expr] = {}
    while equations:
        equations.sort(key=lambda equation: sum(depends(equation, blank) for blank in domains))
        equation = tidied(equations.pop(0))
        blanks = [blank for blank in domains if depends(equation, blank)]
        blanks.sort(key=lambda blank: is_number(blank) != is_number(equation))
        if is_zero(equation):
            continue
        if not blanks:
            return None
        try:
            solutions = [
                root for root in _roots(equation, blanks[0]) if not _excluded(root, domains[blanks[0]], context)
            ]
        except OutOfReachError:
            return None
        if not solutions:
            return None
        solved = {blanks[0]: solutions[0]}
        values = {blank: substitute(value, solved) for blank, value in values.items()} | solved
        equations = [substitute(other, solved) for other in equations]
    if len(values) < len(domains) or any(_excluded(value, domains[b], context) for b, value in values.items()):
        return None
    return {blank: _readable(value, context) for blank, value in values.items()}


def _roots(equation: Expr, blank: Expr) -> list[Expr]:
    return [simplest_equation(equation, blank).solution] if isinstance(blank, Matrix) else roots(equation, blank)


def _excluded(value: Expr, domain: Domain, context: Context) -> bool:
    at_closed_end = domain.integer and value in (domain.lower, domain.upper)
    fractional = domain.integer and value.is_number and not value.is_Integer
    return fractional or (not at_closed_end and lies_outside(value, domain, context))


def _readable(value: Expr, context: Context) -> Expr:
    """A sum where that is as short as the factors, since a + N/2 says more than (2a + N)/2."""
    if not is_number(value):
        return in_matrix_factors(value)
    mask = Mask()
    return shortest(value, mask.show(mask.hide(value).expand()), in_factors(value, context))
