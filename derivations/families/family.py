"""What a family declares, and a member of one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Eq, Expr, Ge, Gt, Indexed, Le, Lt, S, Symbol, Tuple, floor, true
from sympy.core.symbol import Str

from derivations.families.supports import Categories, over
from derivations.logic.rules import integrates_to_one
from derivations.logic.theorem import Theorem, assumed
from derivations.phrases import term
from derivations.proof.judge import judge
from derivations.terms.assumption import Origin
from derivations.terms.binding import depends, substitute, substitute_entries
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import is_number, shape_of
from derivations.terms.nodes import Density
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


class Rank(Enum):
    """What a variate or an argument is. The vectors and matrices of one distribution have the same dimension."""

    NUMBER = auto()  # or a list of them, over the categories
    VECTOR = auto()
    MATRIX = auto()  # positive definite

    @classmethod
    def of(cls, value: Expr) -> "Rank":
        return cls.NUMBER if is_number(value) else cls.VECTOR if shape_of(value)[1] == 1 else cls.MATRIX


class Parameter(Struct, frozen=True):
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
    rank: Rank = Rank.NUMBER

    def conditions(self, value: Expr, categories: Categories | None, context: Context) -> Iterator[Basic]:
        """What a value must meet to be this parameter, such as a > 0."""
        domain = self.domain
        for entry in value if isinstance(value, Tuple) else (value,):
            if not domain.lower.is_infinite:
                yield (Ge if domain.includes_lower or domain.integer else Gt)(entry, domain.lower, evaluate=False)
            if not domain.upper.is_infinite:
                yield (Le if domain.includes_upper or domain.integer else Lt)(entry, domain.upper, evaluate=False)
            if domain.integer and not _is_whole(entry, context):
                yield Eq(floor(entry), entry, evaluate=False)
        if self.sums_to_one and categories:
            yield Eq(categories.sum(lambda entry: entry, value), 1, evaluate=False)


class Family(Struct, frozen=True, eq=False):
    """``density(x, *arguments)`` holds on ``support(*arguments)``, if ``requires(*arguments)`` does.

    In a family with a vector parameter, all these take the ``Categories`` first. If x is itself a vector, the support
    is that of its entries and ``total(*arguments)`` is what they add up to.

    The density integrates to 1 wherever the arguments are in their domains and ``is_proper(*arguments)`` holds. That is
    a named theorem, unless the family ``is_typed``: made from a density that the user wrote.

    No integral over a vector or a matrix is worked out, so such a family declares ``means(x, *arguments)``: the mean of
    x and, if that is a matrix, of its inverse and of its log determinant.
    """

    name: str
    parameters: tuple[Parameter, ...]
    density: Callable[..., Expr]
    support: Callable[..., Domain]
    requires: Callable[..., Basic] = lambda *_: true
    total: Callable[..., Expr] | None = None
    is_proper: Callable[..., Basic] = lambda *_: true
    is_typed: bool = False
    rank: Rank = Rank.NUMBER
    means: Callable[..., Mapping[Expr, Expr]] = lambda *_: {}

    @property
    def title(self) -> str:
        """Its name in a sentence."""
        return term(f"family.{self.name}")

    @property
    def is_normal(self) -> bool:
        """Whether its arguments are the mean and the covariance of a normal variable."""
        return [parameter.name for parameter in self.parameters] in (["mean", "var"], ["mean", "cov"])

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


class Improper(Enum):
    """The kinds of prior that are given up to a constant factor, and need not integrate to 1, by their keywords."""

    FLAT = "Flat"
    JEFFREYS = "Jeffreys"
    TYPED = "improper"


class Distribution(Struct, frozen=True):
    """A density or mass function on its support. One that the user typed has no family, and its formula as written.

    The variate is a symbol (θ), the entry of an observation (x_n), the k-th entry of a vector (θ_k, x_nk), or a
    ``Matrix``. The formula of an ``improper`` prior is only proportional to its density.
    """

    variate: Expr
    formula: Expr
    support: Domain
    family: Family | None = None
    arguments: Mapping[str, Expr] = field(default_factory=dict)
    positional: tuple[Expr, ...] = ()
    categories: Categories | None = None
    total: Expr | None = None
    improper: Improper | None = None

    @property
    def named(self) -> Expr:
        """The density by its family's name, such as Beta(θ | a, b), where it has one."""
        if self.family is None:
            return self.formula
        arguments = Tuple(*map(self.whole, self.positional))
        return Density(Str(self.family.name), self.whole(self.variate), arguments, self.formula)

    def over(self, body: Expr) -> Expr:
        """The integral of a formula over all the values of the variate, or its sum if those are discrete."""
        if self.total is not None and self.support.integer:
            raise ValueError("there is no notation for a sum over all vectors of counts")
        if self.total is not None:
            own = self.variate.base[self.variate.indices[-1]]  # one vector of several cannot be bound either
            if own != self.variate:
                body = substitute_entries(body.xreplace({self.whole(self.variate): own.base}), self.variate, own)
            return over(body, own, self.support, self.categories)
        x = Symbol(name_of(self.variate))  # an entry such as x_n cannot be bound
        return over(substitute(body, {self.variate: x}), x, self.support)

    def integrates_to_one(self, context: Context) -> Theorem:
        """The theorem that the density integrates, or sums, to 1.

        For a family it is a named theorem, on the family's own support, and a condition such as a > 0 that the context
        does not show stays a guess. For a typed density it is only as strong as the judge finds it.
        """
        member = self.family(self.variate, self.arguments, self.categories) if self.family else self
        total = member.over(plain(member.formula))
        if self.family is None or self.family.is_typed:
            claim = Claim(total, Sign.EQUAL, S.One)
            return judge(claim, context).theorem or assumed(claim, Origin.GUESSED, context)
        values, leading = tuple(map(plain, self.positional)), self.family.leading(self.categories)
        proper = [self.family.requires(*leading, *values), self.family.is_proper(*leading, *values)]
        for parameter, value in zip(self.family.parameters, values, strict=True):
            proper += parameter.conditions(value, self.categories, context)
        # SymPy decides a relation between numbers as it builds it, and a false one must stay in sight as a guess.
        relations = [c if c.is_Relational else Lt(1, 0, evaluate=False) for c in proper if c is not true]
        return integrates_to_one(total, relations, context)

    def indexed_by(self, knowns: Iterable[Expr], context: Context) -> "Distribution":
        """A typed density, as a member of the family whose parameters are the known constants in it."""
        constants = [known for known in knowns if known.is_Symbol and depends(self.formula, known)]

        def member(*values: Expr) -> dict[Expr, Expr]:
            return dict(zip(constants, values, strict=True))

        family = Family(
            "Prior",
            tuple(Parameter(c.name, c.name, context.domain_of(c)) for c in constants),
            density=lambda x, *values: substitute(plain(self.formula), {self.variate: x, **member(*values)}),
            support=lambda *values: self.support.substituted(member(*values)),
            is_typed=True,
        )
        return family(self.variate, {constant.name: constant for constant in constants})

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


def _is_whole(value: Expr, context: Context) -> bool:
    """Whether the value is a sum or product of whole numbers."""
    if value.is_Add or value.is_Mul:
        return all(_is_whole(part, context) for part in value.args)
    return bool(value.is_Integer or (isinstance(value, Symbol | Indexed) and context.domain_of(value).integer))
