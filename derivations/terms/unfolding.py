"""From a formula as it is written to what it stands for, in plain SymPy."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, IndexedBase, Limit, Pow, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import RANGED, free_variables, peel, substitute, substitute_entries
from derivations.terms.context import Context
from derivations.terms.gradient import gradient
from derivations.terms.matrices import Inverse, Matrix, Transpose
from derivations.terms.nodes import At, Density, Partial, SimplexIntegral, Term
from derivations.terms.symbols import key_of, owner
from derivations.terms.written import built, meaning_of, plain

_NAMES = (Symbol, Indexed, Matrix, AppliedUndef, Term)


def unfold(expr: Basic, context: Context) -> Expr:
    """The expression with definitions expanded, densities replaced by their formulas, and Partial and At carried out.

    A name that the context gives a value stays as it is. Raises ``OutOfReachError`` on a circular definition.
    """
    return _Unfolder(context, frozenset(context.values)).unfold(expr)


def parts_of(exprs: Iterable[Basic], context: Context) -> set[Basic]:
    """All subexpressions, with those of the definitions that they lead to."""
    return set().union(*map(_subexpressions, _reached(exprs, context)))


def names_reached(exprs: Iterable[Basic], context: Context) -> set[Basic]:
    return set().union(*map(_keys_in, _reached(exprs, context)))


def _reached(exprs: Iterable[Basic], context: Context) -> list[Basic]:
    """The expressions, and the bodies of the definitions that they lead to."""
    reached, followed = list(exprs), set[Basic]()
    for expr in reached:
        if not context.defined.isdisjoint(_keys_in(expr)):
            heads = {head for name in _names_in(expr) if (head := context.head_of(name)) is not None} - followed
            followed |= heads
            reached += (context.definitions[head] for head in heads)
    return reached


def variables_read(expr: Basic, context: Context) -> frozenset[Expr]:
    """The variables on which the value may depend, once definitions are followed."""
    heads = (context.head_of(part) for part in parts_of([expr], context) if isinstance(part, _NAMES))
    bodies = (free_variables(context.definitions[h]) - formals_of(h) for h in heads if h is not None)
    return free_variables(expr).union(*bodies)


def formals_of(head: Expr) -> set[Basic]:
    """The indices for which a definition speaks."""
    return set(head.indices if isinstance(head, Matrix) else head.args[1:])


@lru_cache(maxsize=1 << 14)
def _names_in(expr: Basic) -> frozenset[Basic]:
    inner = () if isinstance(expr, IndexedBase | Term) else expr.args
    return frozenset([expr] if isinstance(expr, _NAMES) else []).union(*map(_names_in, inner))


@lru_cache(maxsize=1 << 14)
def _keys_in(expr: Basic) -> frozenset[Basic]:
    return frozenset(map(key_of, _names_in(expr)))


@lru_cache(maxsize=1 << 14)
def _without_definitions(expr: Basic) -> Expr:
    return _Unfolder(Context(), frozenset()).afresh(expr)


@lru_cache(maxsize=1 << 14)
def _subexpressions(expr: Basic) -> frozenset[Basic]:
    inner = () if isinstance(expr, IndexedBase | Term) else expr.args
    return frozenset({expr}).union(*map(_subexpressions, inner))


def assign(expr: Expr, variable: Expr, value: Expr) -> Expr:
    """A plain expression at variable = value. The variable may be a power, or an entry that speaks for all entries."""
    if isinstance(variable, Pow):
        return assign(expr, variable.base, value ** (1 / variable.exp))
    if isinstance(variable, Inverse):
        return assign(expr, variable.args[0], Inverse(value))
    if isinstance(variable, Indexed | Matrix):
        if not all(isinstance(index, Symbol) for index in variable.indices):
            raise OutOfReachError(words("terms.single_entry", variable=variable))
        return substitute_entries(expr, variable, value)
    return substitute(expr, {variable: value})


class _Unfolder(Struct, frozen=True):
    context: Context
    shadowed: frozenset[Expr]  # bound or fixed here, so that their definitions do not apply
    underway: frozenset[Expr] = frozenset()

    def unfold(self, expr: Basic) -> Expr:
        return _without_definitions(expr) if self.context.defined.isdisjoint(_keys_in(expr)) else self.afresh(expr)

    def afresh(self, expr: Basic) -> Expr:
        if isinstance(expr, _NAMES) and owner(expr) not in self.shadowed:
            head = self.context.head_of(expr)
            if head is not None:
                return self._defined(head, expr)
        if not expr.args or isinstance(expr, IndexedBase | Term):
            return expr
        if isinstance(expr, Density):
            return self.unfold(expr.formula)
        if isinstance(expr, RANGED):
            body, bound, *ends = peel(expr)
            return built(expr.func, self._binding(bound).unfold(body), Tuple(bound, *map(self.unfold, ends)))
        if isinstance(expr, Partial):
            return self._differentiated(expr.args[0], [plain(variable) for variable in expr.args[1:]])
        if isinstance(expr, At | Limit | SimplexIntegral):
            bound = plain(expr.args[1])
            body, place = self._binding(bound).unfold(expr.args[0]), self.unfold(expr.args[2])
            return assign(body, bound, place) if isinstance(expr, At) else expr.func(body, bound, place, *expr.args[3:])
        return meaning_of(expr, tuple(map(self.unfold, expr.args)))

    def _binding(self, *variables: Expr) -> "_Unfolder":
        bound = {owner(v.args[0] if isinstance(v, Pow | Inverse | Transpose) else v) for v in variables}
        return replace(self, shadowed=self.shadowed | bound)

    def _defined(self, head: Expr, use: Expr) -> Expr:
        if head in self.underway:
            raise OutOfReachError(words("terms.circular", name=head))
        changed = {}
        if isinstance(head, Indexed | Matrix | AppliedUndef):
            pairs = zip(*(each.indices if isinstance(each, Matrix) else each.args for each in (head, use)), strict=True)
            changed = {plain(formal): self.unfold(actual) for formal, actual in pairs if formal != actual}
        # The body is unfolded first, since the names in it vary with the formal arguments too.
        body = replace(self._binding(*changed), underway=self.underway | {head}).unfold(self.context.definitions[head])
        roots = {formal.base: actual ** (1 / formal.exp) for formal, actual in changed.items() if formal.is_Pow}
        called = substitute(body, changed | roots)
        # A vector that is passed whole has its entries only now, and they may have a definition.
        return self.unfold(called) if any(isinstance(actual, IndexedBase) for actual in changed.values()) else called

    def _differentiated(self, body: Expr, variables: list[Expr]) -> Expr:
        result = self._binding(*variables).unfold(body)
        for variable in variables:
            result = gradient(result, variable)
        return self.unfold(result)
