"""What a family declares, and a member of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from sympy import Add, Basic, Expr, Indexed, Integer, Mul, Product, Sum, Symbol, Tuple, true
from sympy.core.symbol import Str

from derivations.terms.binding import substitute
from derivations.terms.domain import Domain
from derivations.terms.nodes import Density
from derivations.terms.written import plain


@dataclass(frozen=True)
class Categories:
    """The range k = 1..K. A vector over it is its k-th entry, such as θ_k, or a ``Tuple`` of all its entries."""

    index: Symbol
    size: Expr

    @property
    def range(self) -> Tuple:
        return Tuple(self.index, 1, self.size)

    def sum(self, term: Callable[..., Expr], *vectors: Expr) -> Expr:
        return self._fold(Sum, Add, term, vectors)

    def product(self, factor: Callable[..., Expr], *vectors: Expr) -> Expr:
        return self._fold(Product, Mul, factor, vectors)

    def _fold(self, ranged: type, listed: type, body: Callable[..., Expr], vectors: tuple[Expr, ...]) -> Expr:
        if not any(isinstance(entries, Tuple) for entries in vectors):
            return ranged(body(*vectors), self.range)
        return listed(*(body(*(self.entry(v, k) for v in vectors)) for k in range(1, int(self.size) + 1)))

    def entry(self, entries: Expr, k: int) -> Expr:
        return entries[k - 1] if isinstance(entries, Tuple) else substitute(entries, {self.index: Integer(k)})


@dataclass(frozen=True)
class Parameter:
    """One argument of a family.

    ``letter`` is its customary symbol. ``spellings`` are other ways to give it, each with the function that turns
    that value into this one; they share its domain. A vector's domain is that of its entries.
    """

    name: str
    letter: str
    domain: Domain
    spellings: Mapping[str, Callable[[Expr], Expr]] = field(default_factory=dict)
    is_vector: bool = False
    sums_to_one: bool = False


@dataclass(frozen=True, eq=False)
class Family:
    """``density(x, *arguments)`` holds on ``support(*arguments)``, if ``requires(*arguments)`` does.

    In a family with a vector parameter, all these take the ``Categories`` first. If x is itself a vector, the support
    is that of its entries and ``total(*arguments)`` is what they add up to.
    """

    name: str
    parameters: tuple[Parameter, ...]
    density: Callable[..., Expr]
    support: Callable[..., Domain]
    requires: Callable[..., Basic] = lambda *_: true
    total: Callable[..., Expr] | None = None

    @property
    def has_categories(self) -> bool:
        return any(parameter.is_vector for parameter in self.parameters)

    def positional(self, arguments: Mapping[str, Expr]) -> tuple[Expr, ...]:
        """The parameters' own values, from arguments in any of their spellings."""
        return tuple(
            value if spelling == parameter.name else parameter.spellings[spelling](plain(value))
            for parameter, (spelling, value) in zip(self.parameters, arguments.items(), strict=True)
        )

    def leading(self, categories: Categories | None) -> tuple[Categories | None, ...]:
        """What the family's functions take before their other arguments."""
        return (categories,) if self.has_categories else ()

    def __call__(
        self, variate: Expr, arguments: Mapping[str, Expr], categories: Categories | None = None
    ) -> "Distribution":
        """The member with these arguments: one for each parameter, in order, keyed by any of its spellings."""
        positional, leading = self.positional(arguments), self.leading(categories)
        values = tuple(map(plain, positional))
        return Distribution(
            variate=variate,
            formula=self.density(*leading, variate, *values),
            support=self.support(*leading, *values),
            family=self,
            arguments=dict(arguments),
            positional=positional,
            categories=categories if leading else None,
            total=self.total(*leading, *values) if self.total else None,
        )


@dataclass(frozen=True)
class Distribution:
    """A density or mass function on its support. One that the user typed has no family, and its formula as written.

    The variate is a symbol (θ), the entry of an observation (x_n), or the k-th entry of a vector (θ_k, x_nk).
    """

    variate: Expr
    formula: Expr
    support: Domain
    family: Family | None = None
    arguments: Mapping[str, Expr] = field(default_factory=dict)
    positional: tuple[Expr, ...] = ()
    categories: Categories | None = None
    total: Expr | None = None

    @property
    def named(self) -> Expr:
        """The density by its family's name, such as Beta(θ | a, b), where it has one."""
        if self.family is None:
            return self.formula
        arguments = Tuple(*map(self.whole, self.positional))
        return Density(Str(self.family.name), self.whole(self.variate), arguments, self.formula)

    def whole(self, entry: Expr) -> Expr:
        """The vector θ for its entry θ_k; anything else as it is."""
        if self.categories and isinstance(entry, Indexed) and entry.indices[-1] == self.categories.index:
            return entry.base[entry.indices[:-1]] if len(entry.indices) > 1 else entry.base
        return entry

    def substituted(self, replacements: Mapping[Basic, Basic]) -> "Distribution":
        """The same distribution with other symbols or entries for its variate or in its arguments."""
        variate = substitute(self.variate, replacements)
        if self.family is None:
            formula = substitute(self.formula, replacements)
            return replace(self, variate=variate, formula=formula, support=self.support.substituted(replacements))
        arguments = {spelling: substitute(value, replacements) for spelling, value in self.arguments.items()}
        return self.family(variate, arguments, self.categories)
