"""Free and bound variables, and substitution that respects them. SymPy's ``subs`` captures indices silently."""

from collections.abc import Mapping
from functools import lru_cache

from sympy import And, Basic, Expr, Indexed, IndexedBase, Integer, Integral, Limit, Product, Sum, Symbol, Tuple

from derivations.terms.matrices import Matrix, MatrixNode, Stack, shape_of
from derivations.terms.nodes import At, OrderStatistic, SimplexIntegral
from derivations.terms.symbols import fresh, name_of, owner, vector
from derivations.terms.written import built, rebuilt

RANGED = (Sum, Product, Integral, OrderStatistic, Stack)
_POINTED = (At, Limit, SimplexIntegral)  # their arguments are the body, the bound variable, and the rest
_BINDERS = RANGED + _POINTED
_INDEX_NAMES = ("l", "j", "i", "m", "r", "s")


def peel(ranged: Expr) -> tuple[Expr, Symbol, Expr, Expr]:
    """The body, variable and limits of the outermost range; SymPy merges nested sums into one object."""
    body, *inner, (variable, first, last) = ranged.args
    return (built(ranged.func, body, *inner) if inner else body), variable, first, last


def conjuncts(condition: Basic) -> tuple[Basic, ...]:
    """The parts that "and" joins, in an order that is the same in every run."""
    return condition.args if isinstance(condition, And) else (condition,)


@lru_cache(maxsize=1 << 16)
def free_variables(expr: Basic) -> frozenset[Expr]:
    """The symbols and vectors that occur free. The entry x_n contributes the vector x and the symbol n."""
    if isinstance(expr, Symbol | IndexedBase):
        return frozenset({expr})
    if isinstance(expr, _BINDERS):
        body, bound, rest = _opened(expr)
        return (free_variables(body) - {_hidden_by(bound)}).union(*map(free_variables, rest))
    return frozenset().union(*map(free_variables, expr.args))


def depends(expr: Basic, *variables: Basic) -> bool:
    """Whether any of the variables occurs free. An entry stands for its whole vector."""
    return not free_variables(expr).isdisjoint(map(owner, variables))


def substitute(expr: Basic, replacements: Mapping[Basic, Basic]) -> Expr:
    """Replaces free subexpressions all at once, and renames a bound variable that would capture a replacement."""
    if expr in replacements:
        return replacements[expr]
    if not expr.args or isinstance(expr, IndexedBase) or not replacements:
        return expr
    if not isinstance(expr, _BINDERS):
        return rebuilt(expr, tuple(substitute(arg, replacements) for arg in expr.args))
    body, bound, rest = _opened(expr)
    visible = free_variables(body) - {_hidden_by(bound)}
    inside = {old: new for old, new in replacements.items() if free_variables(old) <= visible and body.has(old)}
    if any(depends(new, bound) for new in inside.values()):
        taken = {name_of(v) for part in (body, *inside.values()) for v in part.atoms(Symbol)}
        renamed = fresh(taken, *_INDEX_NAMES)
        hidden = _hidden_by(bound)
        inside[hidden] = vector(renamed.name) if isinstance(hidden, IndexedBase) else renamed
    variable = substitute(bound, inside) if isinstance(bound, Matrix) else inside.get(bound, bound)
    return _closed(expr, substitute(body, inside), variable, [substitute(r, replacements) for r in rest])


@lru_cache(maxsize=1 << 14)
def at_index(expr: Basic, index: Symbol, position: int) -> Expr:
    return substitute(expr, {index: Integer(position)})


def substitute_entries(expr: Basic, entry: Indexed | Matrix, value: Expr) -> Expr:
    """Replaces every entry of a vector by a pattern: θ_k := N_k / N also turns θ_l into N_l / N."""
    # The pattern goes in under a placeholder for its other variables, so that no range can capture them.
    sizes = free_variables(Tuple(*(size for part in value.atoms(MatrixNode) for size in shape_of(part))))
    others = {v: _placeholder(v) for v in free_variables(value) - set(entry.indices) - sizes}
    pattern = substitute(value, others)

    def replaced(part: Basic) -> Basic:
        if not depends(part, entry) or isinstance(part, IndexedBase):
            return part
        if isinstance(part, type(entry)) and part.base == entry.base:
            return substitute(pattern, dict(zip(entry.indices, map(replaced, part.indices), strict=True)))
        return part.func(*map(replaced, part.args))

    return substitute(replaced(expr), {placeholder: v for v, placeholder in others.items()})


def _placeholder(variable: Expr) -> Expr:
    name = f"{variable.name}#"
    return vector(name) if isinstance(variable, IndexedBase) else Symbol(name)


def _hidden_by(bound: Expr) -> Expr:
    return bound.label if isinstance(bound, Matrix) else bound


def _opened(binder: Expr) -> tuple[Expr, Expr, list[Basic]]:
    body, bound, *rest = peel(binder) if isinstance(binder, RANGED) else binder.args
    # A limit's last argument is its direction, which SymPy stores as a symbol.
    return body, bound, rest[:1] if isinstance(binder, Limit) else rest


def _closed(binder: Expr, body: Expr, bound: Basic, rest: list[Expr]) -> Expr:
    if isinstance(binder, RANGED):
        return built(binder.func, body, Tuple(bound, *rest))
    return binder.func(body, bound, *rest, *binder.args[3:])
