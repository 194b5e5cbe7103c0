"""The arithmetic of the number game: exact for rules, and to fifty digits once intervals take part."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from sympy import Add, Expr, Integer

from derivations.errors import InputError
from derivations.inference.concepts.space import Hypothesis, Space
from derivations.phrases import words

_MOST_EXAMPLES = 1000


class Kind(NamedTuple):
    """All that Bayes' rule uses of a consistent hypothesis. Thousands of intervals are of a hundred kinds."""

    prior: Expr
    size: int


def kinds_of(hypotheses: Iterable[Hypothesis]) -> Counter[Kind]:
    return Counter(Kind(h.prior, h.size) for h in hypotheses)


class Belief:
    """The posterior after these examples. ``consistent`` has the hypotheses that hold them all, the likeliest first."""

    def __init__(self, data: Sequence[int], space: Space) -> None:
        self.data, self.space = tuple(data), space
        survivors = _survivors(self.data, space)
        self._joint = {kind: kind.prior / Integer(kind.size) ** len(data) for kind in kinds_of(survivors)}
        rank = {joint: place for place, joint in enumerate(sorted(set(self._joint.values()), reverse=True))}
        self.consistent = tuple(sorted(survivors, key=lambda h: rank[self.joint(h)]))
        self.evidence = self.mass(survivors)

    def likelihood(self, hypothesis: Hypothesis) -> Expr:
        return 1 / Integer(hypothesis.size) ** len(self.data)

    def joint(self, hypothesis: Hypothesis) -> Expr:
        return self._joint[Kind(hypothesis.prior, hypothesis.size)]

    def probability(self, *hypotheses: Hypothesis) -> Expr:
        """That the concept is one of these consistent hypotheses."""
        if len(hypotheses) in (0, len(self.consistent)):
            return Integer(bool(hypotheses))  # exactly, even if the priors are not exact
        return self.mass(hypotheses) / self.evidence

    def holding(self, number: int) -> tuple[Hypothesis, ...]:
        return tuple(h for h in self.consistent if number in h.members)

    @cached_property
    def predictive(self) -> dict[int, Expr]:
        """For each number, the probability that it belongs to the concept."""
        holders = {number: self.holding(number) for number in self.space.numbers}
        chances = {hypotheses: self.probability(*hypotheses) for hypotheses in set(holders.values())}
        return {number: chances[hypotheses] for number, hypotheses in holders.items()}

    @property
    def plug_in(self) -> dict[int, Expr]:
        """The same if the first most probable hypothesis is taken for the truth."""
        return {number: Integer(number in self.consistent[0].members) for number in self.space.numbers}

    @property
    def most_probable(self) -> tuple[Hypothesis, ...]:
        return tuple(h for h in self.consistent if self.joint(h) == self.joint(self.consistent[0]))

    @property
    def smallest(self) -> tuple[Hypothesis, ...]:
        """Those of maximum likelihood."""
        least = min(h.size for h in self.consistent)
        return tuple(h for h in self.consistent if h.size == least)

    @property
    def rules(self) -> tuple[Hypothesis, ...]:
        return tuple(h for h in self.consistent if h.is_rule)

    def mass(self, hypotheses: Iterable[Hypothesis]) -> Expr:
        return Add(*(count * self._joint[kind] for kind, count in kinds_of(hypotheses).items()))


def _survivors(data: Sequence[int], space: Space) -> Sequence[Hypothesis]:
    if not 1 <= len(data) <= _MOST_EXAMPLES:
        raise InputError(words("concept_error.how_many", most=_MOST_EXAMPLES, count=len(data)))
    for position, number in enumerate(data, 1):
        if number not in space.numbers:
            raise InputError(words("concept_error.outside", position=position, number=number, largest=space.largest))
    survivors: Sequence[Hypothesis] = space.hypotheses
    distinct = list(dict.fromkeys(data))
    for position, number in enumerate(distinct):
        if not (survivors := [h for h in survivors if number in h.members]):
            key = "concept_error.none_holds_all" if position else "concept_error.none_holds"
            raise InputError(words(key, number=number, others=", ".join(map(str, distinct[:position]))))
    return survivors
