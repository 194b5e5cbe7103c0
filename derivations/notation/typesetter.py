"""From expressions to boxes. The rule for each kind of expression registers itself here."""

from collections.abc import Callable
from enum import Enum, auto
from functools import singledispatch
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Symbol
from sympy.core.function import AppliedUndef

from derivations.notation.boxes import Box, Mark, Rank, closed, held, leading, row, stacked, unbreakable
from derivations.phrases.language import cache_by_language
from derivations.terms.parts import atoms


class NotationError(TypeError):
    """The expression holds something that has no notation here."""


class Style(Enum):
    DISPLAY = auto()
    FRACTION = auto()
    SCRIPT = auto()
    TERMINAL = auto()


class Typesetter(Struct, frozen=True):
    """Sets expressions in one style. It knows the names in the whole formula, so as to keep clear of them."""

    style: Style
    variables: frozenset[str]
    functions: frozenset[str]

    @classmethod
    def of(cls, formula: Basic, style: Style) -> "Typesetter":
        variables = frozenset(symbol.name for symbol in atoms(formula, Symbol))
        return cls(style, variables, frozenset(call.name for call in atoms(formula, AppliedUndef)))

    def __call__(self, expr: Basic) -> Box:
        return _cached_box(expr, self)

    @property
    def linear(self) -> bool:
        return self.style in (Style.SCRIPT, Style.TERMINAL)

    @property
    def script(self) -> "Typesetter":
        return self if self.linear else replace(self, style=Style.SCRIPT)

    @property
    def in_fraction(self) -> "Typesetter":
        return self if self.linear else replace(self, style=Style.FRACTION)

    def fraction(self, above: Box, below: Box) -> Box:
        if not self.linear:
            return stacked(above, below, small=self.style is Style.FRACTION)
        slash = Mark("/", "/", 0.5)
        return unbreakable(row(leading(above), slash, closed(held(below, Rank.PREFIXED)), rank=Rank.SLASHED))


@singledispatch
def _box(expr: Basic, typeset: Typesetter) -> Box:
    raise NotationError(f"There is no notation for {type(expr).__name__}.")


_cached_box = cache_by_language(1 << 14)(_box)
Rule = Callable[[Any, Typesetter], Box]


def notation(*kinds: type) -> Callable[[Rule], Rule]:
    """Registers the rule that sets these kinds of expression."""

    def register(rule: Rule) -> Rule:
        for kind in kinds:
            _box.register(kind, rule)
        return rule

    return register
