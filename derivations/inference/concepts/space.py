"""A hypothesis space: weighted rules, and perhaps every interval as well."""

from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import Struct
from sympy import Add, Expr, Rational, exp

from derivations.errors import InputError
from derivations.phrases import phrase_book, wording, words

_DIGITS = 50  # of an interval's prior, which is irrational
_MOST_WITH_INTERVALS = 200  # numbers; their intervals are 20,100


class Rule(Struct, frozen=True):
    """A named set of numbers. Its weight counts only in proportion to those of the other rules."""

    name: str
    members: frozenset[int]
    weight: Rational
    alias: str = ""  # its name in English, by which it may be called in any language


class Hypothesis(Struct, frozen=True, eq=False):
    name: str
    members: Collection[int]
    prior: Expr
    is_rule: bool
    alias: str = ""

    @property
    def size(self) -> int:
        return len(self.members)


class Space(Struct, frozen=True, dict=True):
    """Concepts on 1..largest. The rules share ``rule_weight`` of the prior, and the intervals the rest.

    An interval of s numbers gets a part in proportion to s exp(-s / interval_scale).
    """

    largest: int
    rules: tuple[Rule, ...]
    rule_weight: Rational
    interval_scale: Rational

    def __post_init__(self) -> None:
        if not (self.rule_weight.is_Rational and 0 <= self.rule_weight <= 1):
            raise InputError(words("concept_space.rule_weight", weight=str(self.rule_weight)))
        if self.has_intervals and self.largest > _MOST_WITH_INTERVALS:
            raise InputError(words("concept_space.too_large", most=_MOST_WITH_INTERVALS))

    @property
    def numbers(self) -> range:
        return range(1, self.largest + 1)

    @property
    def has_rules(self) -> bool:
        return bool(self.rule_weight > 0)

    @property
    def has_intervals(self) -> bool:
        return bool(self.rule_weight < 1)

    @cached_property
    def total_weight(self) -> Rational:
        return Add(*(rule.weight for rule in self.rules))

    @cached_property
    def total_interval_weight(self) -> Expr:
        return Add(*((self.largest + 1 - size) * self._interval_weight(size) for size in self.numbers))

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """All that the prior allows."""
        return (*(self._rules() if self.has_rules else ()), *(self._intervals() if self.has_intervals else ()))

    def _rules(self) -> Iterator[Hypothesis]:
        for rule in self.rules:
            prior = self.rule_weight * rule.weight / self.total_weight
            yield Hypothesis(rule.name, rule.members, prior, is_rule=True, alias=rule.alias)

    def _intervals(self) -> Iterator[Hypothesis]:
        forms = wording("concept_name.between"), phrase_book()["concept_name.between"]
        for size in self.numbers:
            prior = (1 - self.rule_weight) * self._interval_weight(size) / self.total_interval_weight
            for first in range(1, self.largest + 2 - size):
                name, alias = (form.format(first=first, last=first + size - 1) for form in forms)
                yield Hypothesis(name, range(first, first + size), prior, is_rule=False, alias=alias)

    def _interval_weight(self, size: int) -> Expr:
        return size * exp((-size / self.interval_scale).evalf(_DIGITS))
