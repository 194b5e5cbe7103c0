"""Which names in a moment are random, and which of those are independent."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Eq, Expr, Indexed, Product, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.lookup import Lookup
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.page.heads import is_statistic, is_variable, names_in, uses_in, variables_in
from derivations.checking.prose.independence import Independence
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.names import covers, name_used
from derivations.phrases import words
from derivations.terms.binding import free_variables
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term
from derivations.terms.parts import atoms, by_spelling
from derivations.terms.symbols import Name, name_of, owner

# Custom makes a small letter a constant, but for these. The last five are data beside a capital, as in Σ x_i Y_i.
NOISE = frozenset({"e", "epsilon", "xi", "eta"})
_DATA = frozenset("uvxyz")
_CAPITAL_CONSTANTS = frozenset("KN")
_FIXED = frozenset({Kind.CONSTANT, Kind.NUMBER, Kind.PARAMETER, Kind.SIGNED, Kind.MEAN, Kind.VAR, Kind.SD, Kind.RATE})
_FUNCTIONS = frozenset("abcfgh")
_DEEPEST = 8  # definitions


@lru_cache(maxsize=1 << 12)
def _uses(expr: Basic) -> tuple[Expr, ...]:
    """With an entry for each list of numbers that is only used whole."""
    whole = variables_in(expr) - set(map(owner, uses_in(expr)))
    return tuple(sorted([*uses_in(expr), *(v[Symbol("i")] for v in whole)], key=by_spelling))


def _is_a_map(use: Expr) -> bool:
    """A matrix that is no vector. Custom makes it a constant, though it is a capital."""
    return isinstance(use, Matrix) and 1 not in use.shape


class Randomness(Struct, frozen=True):
    """A name is random unless the page makes it a constant, or custom does and the page says nothing against it."""

    lookup: Lookup
    # Names that are defined by each other, as updates are, lead to the same questions again and again.
    _known: dict[Hashable, bool] = field(default_factory=dict)

    def random_in(self, expr: Basic) -> frozenset[Expr]:
        """The symbols and vectors that may be random. Nobody takes a moment of constants, so one at least is."""
        unknown = [use for use in _uses(expr) if not self._is_constant(use, expr)]
        has_capital = any(name_of(use)[0].isupper() and not _is_a_map(use) for use in unknown)
        guessed = [use for use in unknown if self._is_constant_by_custom(use, has_capital)]
        if not self.lookup.view.by_custom or (guessed == unknown and names_in(expr) - set("abc")):
            guessed = []
        for use in guessed:
            self.lookup.guess(words("guess.constant", name=use if isinstance(use, Symbol) else name_of(use)), True)
        return frozenset(owner(use) for use in unknown if use not in guessed)

    def may_be_random(self, use: Expr) -> bool:
        return not self._is_constant(use, use) and not self._is_constant_by_custom(use, False)

    def has_random_function(self, expr: Basic, random: frozenset[Expr]) -> bool:
        """Whether it has a call such as X(t) or ℓ(θ), which may be random although its arguments are not."""
        calls = [call for call in atoms(expr, AppliedUndef) if random.isdisjoint(free_variables(call))]
        if not self.lookup.view.by_custom or not all(call.name in _FUNCTIONS for call in calls):
            return bool(calls)
        for call in calls:
            self.lookup.guess(words("guess.constant", name=call), True)
        return False

    def independences(self, given: Iterable[Basic]) -> list[Independence]:
        """Those that hold under this condition. Variables that are all independent stay so, given some of them."""
        items = [item.lhs if isinstance(item, Eq) and is_variable(item.lhs) else item for item in given]
        if not all(map(is_variable, items)):
            return []
        names = frozenset(map(name_used, items))
        return [
            stated
            for stated in self.lookup.page.declarations.independences(self.lookup.at)
            if (stated.given == names or _is_among(names, stated))
            and not any(self.has_random_parameter(member, items) for member in stated.members)
        ]

    def has_random_parameter(self, name: Name, given: Iterable[Basic]) -> bool:
        """What is said of X ~ N(θ, 1) holds only given θ, if θ has a distribution too."""
        table, at = self.lookup.table, self.lookup.at
        laws = table.laws.of(str(name), at) or table.laws.of(str(replace(name, subscript="")), at)
        parameters = names_in(Tuple(*laws[0].positional)) - names_in(Tuple(*given)) if laws else ()
        return any(table.laws.draws_of(parameter, at) for parameter in parameters)

    def _is_constant(self, use: Expr, within: Basic, depth: int = 0) -> bool:
        if (key := (use, within, depth)) not in self._known:
            self._known[key] = self._is_constant_by_the_page(use, within, depth)
        return self._known[key]

    def _is_constant_by_the_page(self, use: Expr, within: Basic, depth: int) -> bool:
        table, declarations, at = self.lookup.table, self.lookup.page.declarations, self.lookup.at
        if table.laws.draws_of(name_of(use), at) or declarations.variable(use, at).random:
            return False
        if Kind.CONSTANT in declarations.affirmed_of(use, at) or name_of(use) in _counters(within):
            return True
        if name_of(use).islower() and use in self.lookup.page.model.sizes(at):
            return True
        if facts := table.definitions(use, at):
            body = _without_means(facts[0].value)
            is_plain = depth < _DEEPEST and not body.has(AppliedUndef, Term)
            return is_plain and all(self._is_constant(inner, body, depth + 1) for inner in _uses(body))
        parameters = (names_in(Tuple(*law.positional)) for _, law in table.laws.latest(at))
        return not Name.of(name_of(use)).accents and any(name_of(use) in names for names in parameters)

    def _is_constant_by_custom(self, use: Expr, has_capital: bool, depth: int = 0) -> bool:
        table, declarations, at = self.lookup.table, self.lookup.page.declarations, self.lookup.at
        name, said = Name.of(name_of(use)), declarations.said_of(use, at)
        is_described = {Kind.BE, Kind.UNKNOWN} <= said and not said & _FIXED  # "b is the face that a die shows"
        is_described = is_described and not _is_a_map(use)
        if declarations.variable(use, at).random or declarations.is_said_of_all(Kind.RANDOM, at) or is_described:
            return False
        if facts := table.definitions(use, at):
            body = _without_means(facts[0].value)
            unknown = (inner for inner in _uses(body) if not self._is_constant(inner, body))
            return depth < _DEEPEST and all(self._is_constant_by_custom(u, False, depth + 1) for u in unknown)
        is_small = name.stem[0].islower() and name.stem not in NOISE and (has_capital or name.stem not in _DATA)
        return not is_statistic(name_of(use)) and (is_small or _is_a_map(use) or name.stem in _CAPITAL_CONSTANTS)


def _is_among(given: frozenset[Name], stated: Independence) -> bool:
    is_mutual = stated.kind is Kind.INDEPENDENT and not stated.given
    return is_mutual and all(any(covers(member, name) for member in stated.members) for name in given)


@lru_cache(maxsize=1 << 12)
def _counters(expr: Basic) -> frozenset[str]:
    """The indices, and the small letters up to which a sum runs. A capital N there may be random."""
    ends = (end for ranged in atoms(expr, Sum, Product) for _, *limits in ranged.limits for end in limits)
    indices = (index for entry in atoms(expr, Indexed) for index in entry.indices)
    return frozenset(name for name in names_in(Tuple(*ends, *indices)) if name.islower())


@lru_cache(maxsize=1 << 12)
def _without_means(expr: Expr) -> Expr:
    """E[X] is a constant, though X is not."""
    return expr.xreplace({t: S.One for t in atoms(expr, Term) if t.operator in MOMENTS and not t.given})
