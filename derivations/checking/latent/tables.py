"""Densities as finite tables, whose entries the judge draws at random.

All the p of a step come from one joint table, and all the q from another, so the sum and product rules hold and
nothing else does. Each value of a variable has a width, unless a Σ shows the variable to be discrete. So a density may
exceed 1 and an entropy may be negative, as they may under an integral.
"""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct, field
from sympy import Basic, Eq, Expr, Indexed, Integral, Limit, Mul, S, Sum, Symbol, Tuple, oo

from derivations.checking.latent.notation import plain_variable
from derivations.checking.page.densities import as_density, densities_in, variable_of
from derivations.checking.page.heads import indices_of, is_variable
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import words
from derivations.reading.names.applications import unprimed
from derivations.reading.names.limits import UNSTATED
from derivations.terms.binding import free_variables, peel
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import At, Density, Indicator, Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, vector
from derivations.terms.written import Factors, Over, rebuilt

_MOST_VARIABLES = 4
_WHOLE = (UNSTATED, (-oo, oo))
_BEYOND_TABLES = (At, Density, Indicator, Limit, Matrix, Partial, Term)


class Tables(Struct, dict=True):
    """``merged``: parameters and marks are ignored, so p(x | θ) is p(x), and q* is q.

    ``independent``: every joint density is the product of its marginals.
    """

    sides: Sequence[Expr]
    merged: bool = False
    independent: bool = False
    domains: dict[Expr, Domain] = field(default_factory=dict)

    @cached_property
    def densities(self) -> tuple[Term, ...]:
        return densities_in(Tuple(*self.sides))

    @cached_property
    def variables(self) -> list[str]:
        """Those that have a density."""
        return sorted({_name(subject) for density in self.densities for subject in density.subjects})

    @cached_property
    def totals(self) -> list[tuple[str, type, tuple[Expr, ...]]]:
        """Each variable that is summed or integrated over, with the operator and its limits."""
        items = {item for density in self.densities for item in (*density.subjects, *density.given)}
        values = {(_value(item), _name(item)) for item in items if self._is_drawn(item)}
        ranges = ((r.func, limits) for r in atoms(Tuple(*self.sides), Sum, Integral) for limits in r.limits)
        return [(name, kind, tuple(ends)) for kind, (bound, *ends) in ranges for v, name in values if v == bound]

    @property
    def factorises(self) -> bool:
        """Whether q has several variables, each with a density of its own."""
        own = [density for density in self.densities if density.operator != "p"]
        drawn = {_name(subject) for density in own for subject in density.subjects}
        is_chained = any(self._is_drawn(item) and _name(item) in drawn for density in own for item in density.given)
        return len(drawn) > 1 and not is_chained and drawn == {_name(d.subjects[0]) for d in own if not d.subjects[1:]}

    def conditions(self, density: Term) -> list[Basic]:
        """What it is given that its own table has no axis for: a parameter, or the x of q(z | x)."""
        axes = self._axes(density)
        return sorted((i for i in density.given if not self._is_drawn(i) or _name(i) not in axes), key=str)

    def worked_out(self) -> list[Expr]:
        """The sides without densities. Raises ``OutOfReachError`` if no tables will do."""
        items = [item for density in self.densities for item in (*density.subjects, *density.given)]
        drawn = [item for item in items if self._is_drawn(item)]
        # x beside x_n, z_t beside z_{t-1}, and one k for two variables need a model of how they are tied.
        spellings = {(_name(item), indices_of(variable_of(item))) for item in drawn}
        values = {(_value(item), _name(item)) for item in drawn}
        if not len(spellings) == len(self.variables) <= _MOST_VARIABLES or len(dict(values)) < len(values):
            raise _no_table()
        sides = [self._put_in(side, frozenset()) for side in self.sides]
        left, right = (free_variables(side) & {self._outcome(item) for item in drawn} for side in sides)
        if (left ^ right) & {_axis(name) for name, _, _ in self.totals}:  # a sum may reach further than it seems to
            raise _no_table()
        return sides

    def _is_drawn(self, item: Basic) -> bool:
        return is_variable(variable_of(item)) and _name(item) in self.variables

    def _letter(self, density: Term) -> str:
        return density.operator[0] if self.merged else density.operator

    def _axes(self, density: Term) -> list[str]:
        alike = (other for other in self.densities if self._letter(other) == self._letter(density))
        return sorted({_name(subject) for other in alike for subject in other.subjects})

    def _size(self, name: str) -> Expr:
        ranges = [ends for variable, _, ends in self.totals if variable == name]
        written = {ends for ends in ranges if ends not in _WHOLE}
        if set(ranges) <= {(0, oo), UNSTATED}:  # the variable is positive
            written = set()
        if len(written) > 1 or any(ends[0] != 1 or not isinstance(ends[1], Symbol) for ends in written):
            raise _no_table()
        return written.pop()[1] if written else S(3 if ranges else 2)

    def _width(self, name: str, outcome: Expr) -> Expr:
        if any(variable == name and kind is Sum for variable, kind, _ in self.totals):
            return S.One
        return self._positive(str(words("latent.width", name=name)), [outcome])

    def _positive(self, name: str, indices: Sequence[Expr]) -> Expr:
        self.domains[vector(name)[tuple(Symbol(f"#{place}") for place in range(len(indices)))]] = POSITIVE
        return vector(name)[tuple(indices)]

    def _outcome(self, item: Basic, bound: frozenset[Expr] = frozenset()) -> Expr:
        """The number of the variable's value. Each x_n has its own."""
        value = _value(item)
        outcome = value if isinstance(item, Eq) else _axis(name_of(value))
        if indices_of(value) and value not in bound:
            outcome = vector(f"{outcome}s")[value.indices]
        self.domains[outcome] = Domain(S.One, self._size(_name(item)), integer=True)
        return outcome

    def _put_in(self, expr: Basic, bound: frozenset[Expr]) -> Expr:
        if (density := as_density(expr)) is not None:
            return self._density(density, bound)
        if isinstance(expr, _BEYOND_TABLES):
            raise _no_table()
        if isinstance(expr, Sum | Integral):
            return self._total(expr, bound)
        if expr in bound and not self._size(_name(expr)).is_Symbol:
            return vector(str(words("latent.value", name=_name(expr))))[_axis(name_of(expr))]
        if expr in bound:
            return _axis(name_of(expr))
        if isinstance(expr, Indexed):
            return expr.base[tuple(_axis(name_of(i)) if i in bound else i for i in expr.indices)]
        return rebuilt(expr, tuple(self._put_in(arg, bound) for arg in expr.args)) if expr.args else expr

    def _total(self, ranged: Expr, bound: frozenset[Expr]) -> Expr:
        body, variable, *ends = peel(ranged)
        items = (item for density in self.densities for item in (*density.subjects, *density.given))
        item = next((item for item in items if self._is_drawn(item) and _value(item) == variable), None)
        if item is None and (isinstance(ranged, Integral) or Tuple(*ends).has(*UNSTATED)):
            raise _no_table()
        if item is None:
            return Sum(self._put_in(body, bound), (variable, *ends))
        inner = bound if isinstance(item, Eq) else bound | {variable}
        name, outcome = _name(item), self._outcome(item, inner)
        return Sum(Factors(self._width(name, outcome), self._put_in(body, inner)), (outcome, 1, self._size(name)))

    def _density(self, density: Term, bound: frozenset[Expr]) -> Expr:
        conditions = self.conditions(density)
        items = [item for item in (*density.subjects, *density.given) if item not in conditions]
        outcomes = {_name(item): self._outcome(item, bound) for item in items}
        if len(outcomes) < len(items):
            raise _no_table()
        conditions = [] if self.merged else conditions
        label = self._letter(density) + "".join(f" | {spelt(condition)}" for condition in conditions)
        rows = [self._outcome(condition, bound) for condition in conditions if self._is_drawn(condition)]
        # There is a q for each n, and a parameter such as μ_k or θ^(t) gives a table for each of its indices.
        owners = [c for c in conditions if not self._is_drawn(c)] + (items if density.operator != "p" else [])
        rows += sorted(self._indices & free_variables(Tuple(*map(variable_of, owners))), key=str)
        is_product = self.independent or (density.operator != "p" and self.factorises)
        subjects = list(map(_name, density.subjects))
        value = S.One
        for axes in [[name] for name in subjects] if is_product else [self._axes(density)]:
            table = str(words("latent.weight", density=label, names=", ".join(axes)))
            given = {name: outcome for name, outcome in outcomes.items() if name not in subjects}
            value *= Over(*(self._margin(table, rows, axes, known) for known in (outcomes, given)))
        return value

    @cached_property
    def _indices(self) -> frozenset[Expr]:
        whole = Tuple(*self.sides)
        summed = {limits[0] for total in atoms(whole, Sum) for limits in total.limits}
        return frozenset(summed - {Symbol(name) for name in self.variables})

    def _margin(self, table: str, rows: list[Expr], axes: list[str], known: dict[str, Expr]) -> Expr:
        others = {name: Symbol(f"{_axis(name)}#") for name in axes if name not in known}
        weight = self._positive(table, [*rows, *((known | others)[name] for name in axes)])
        body = Mul(weight, *(self._width(name, outcome) for name, outcome in others.items()))
        return Sum(body, *((outcome, 1, self._size(name)) for name, outcome in others.items())) if others else body


def _name(item: Basic) -> str:
    """The variable that an item is about. z′ is another value of z."""
    return unprimed(name_of(variable_of(item)))[0]


def _value(item: Basic) -> Expr:
    """What a sum over the variable binds: the k of z = k, or else z itself."""
    return item.rhs if isinstance(item, Eq) else plain_variable(item)


def _axis(name: str) -> Symbol:
    return Symbol(str(words("latent.outcome", name=name)))


def _no_table() -> OutOfReachError:
    return OutOfReachError(words("latent.no_table"))
