"""The names in a draft, as far as shapes go: x_i and x_j have one shape, and x may have another."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sympy import Basic, Indexed, IndexedBase, Integral, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.reading.names.drafts import is_bold
from derivations.terms.nodes import Density, Term
from derivations.terms.symbols import Name, name_of
from derivations.terms.written import Minus, Power

MOMENTS = ("E", "E_under", "Var", "Cov")
T = Symbol("T")


class Key(NamedTuple):
    name: str
    indices: int = 0
    is_bold: bool = False

    @classmethod
    def of(cls, name: "Basic | Key") -> "Key":
        if isinstance(name, Key):
            return name
        if isinstance(name, AppliedUndef):
            return cls(f"{name.name}()")
        return cls(name_of(name), len(name.indices) if isinstance(name, Indexed) else 0, is_bold(name))

    @property
    def twin(self) -> "Key":
        """The same name in the other weight."""
        return self._replace(is_bold=not self.is_bold)

    @property
    def plain(self) -> "Key":
        return self._replace(is_bold=False)

    @property
    def stem(self) -> str:
        return Name.of(self.name).stem

    @property
    def is_call(self) -> bool:
        return self.name.endswith("()")

    @property
    def is_capital(self) -> bool:
        return self.name[0].isupper()


def is_name(expr: Basic) -> bool:
    return isinstance(expr, Symbol | Indexed | IndexedBase)


def is_raised_to_t(expr: Basic) -> bool:
    return isinstance(expr, Power) and expr.args[1] in (T, Minus(T))


@lru_cache(maxsize=1 << 12)
def operands_in(draft: Basic) -> tuple[Key, ...]:
    """The names that take part in arithmetic, in order. The x of p(x) does not: it may be anything."""
    return tuple(dict.fromkeys(_operands(draft)))


def keys_in(draft: Basic) -> set[Key]:
    """Those of all its names."""
    return {Key.of(draft)} if is_name(draft) else set(operands_in(draft)).union(*map(keys_in, draft.args))


def _operands(draft: Basic) -> Iterator[Key]:
    if is_name(draft) or isinstance(draft, AppliedUndef):
        yield Key.of(draft)
    if is_name(draft) or isinstance(draft, Density):
        return
    parts = draft.args[:1] if is_raised_to_t(draft) or isinstance(draft, Integral) else draft.args
    if isinstance(draft, Term):
        labels, moment = (*draft.subjects, *draft.given), draft.subjects if draft.operator in MOMENTS else ()
        parts = [part for part in labels if not isinstance(part, Tuple) and (not is_name(part) or part in moment)]
    elif isinstance(draft, AppliedUndef):
        parts = [part for part in parts if not is_name(part)]
    for part in parts:
        yield from operands_in(part)
