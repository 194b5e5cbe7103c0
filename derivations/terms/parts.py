"""SymPy's questions about the parts of an expression, remembered: neighbouring steps and repairs ask much the same."""

from functools import lru_cache

from sympy import Basic, Expr, count_ops


@lru_cache(maxsize=1 << 15)
def atoms(expr: Basic, *kinds: type) -> frozenset[Expr]:
    return frozenset([part for part in _parts(expr) if isinstance(part, kinds)] if has(expr, *kinds) else [])


def has(expr: Basic, *kinds: type) -> bool:
    return _includes(_kinds(expr), kinds)


def is_longer(expr: Basic, operations: int) -> bool:
    """Counting them is slow, and needless if there are few nodes."""
    return 2 * _nodes(expr) > operations and bool(count_ops(expr) > operations)


@lru_cache(maxsize=1 << 13, typed=True)
def by_spelling(expr: object) -> str:
    """A key for an order that is the same in every run."""
    return str(expr)


@lru_cache(maxsize=1 << 15)
def _parts(expr: Basic) -> frozenset[Basic]:
    return frozenset([expr]).union(*map(_parts, expr.args))


@lru_cache(maxsize=1 << 16)
def _kinds(expr: Basic) -> frozenset[type]:
    return frozenset([type(expr)]).union(*map(_kinds, expr.args))


@lru_cache(maxsize=1 << 14)
def _includes(present: frozenset[type], kinds: tuple[type, ...]) -> bool:
    return any(issubclass(kind, kinds) for kind in present)


@lru_cache(maxsize=1 << 15)
def _nodes(expr: Basic) -> int:
    return 1 + sum(map(_nodes, expr.args))
