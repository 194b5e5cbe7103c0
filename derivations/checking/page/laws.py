"""What a page draws each variable from, and which of those statements holds at a given place."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile

from msgspec.structs import replace

from derivations.checking.page.outline import Statement
from derivations.checking.page.register import Register
from derivations.families.family import Distribution
from derivations.reading.formulas.formula import stated_distribution
from derivations.reading.names.vocabulary import Ambiguity
from derivations.reading.syntax.place import ReadingError
from derivations.terms.symbols import name_of

_MOST_DRAWS = 40  # before a statement, that are consulted


class Laws:
    """A draw is a statement such as X ~ Poisson(λ), and its law is the distribution on the right."""

    def __init__(self) -> None:
        self._by_name: Register[str, Statement] = Register()
        self._all: Register[None, Statement] = Register()
        self._law_in = cache(_law_in)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def add(self, name: str, draw: Statement) -> None:
        self._by_name.add(name, draw, draw)
        self._all.add(None, draw, draw)

    def draws_of(self, name: str, at: Statement) -> Sequence[Statement]:
        """All that are in sight, earlier or later."""
        return self._by_name.seen_from(at, name)

    def of(self, name: str, at: Statement, rivals: frozenset[Ambiguity] = frozenset()) -> list[Distribution]:
        """What the nearest section says that a variable is drawn from, the latest first.

        Two are enough to show that the page has changed its mind.
        """
        draws = _latest(self.draws_of(name, at), at)
        found: list[Distribution] = []
        for draw in draws:
            if draw.section != draws[0].section or len(found) == 2:
                break
            if (law := self._law_in(draw, rivals)) and law not in found:
                found.append(law)
        return found

    def draw_of(self, name: str, at: Statement) -> Statement | None:
        """The latest statement that gives the variable a distribution."""
        return next(iter(_latest(self.draws_of(name, at), at)), None)

    def latest_draws(self, at: Statement) -> dict[str, Statement]:
        """The last few variables that were given a distribution, each with the statement that did so last."""
        draws = reversed(_latest(self._all.seen_from(at, None), at))
        return {name_of(draw.operands[0].expr): draw for draw in draws}

    def latest(self, at: Statement) -> list[tuple[Statement, Distribution]]:
        """The distributions of those variables."""
        draws = self.latest_draws(at).items()
        return [(draw, law) for name, draw in draws for law in self.of(name, at)[:1]]


def _latest(draws: Sequence[Statement], at: Statement) -> Sequence[Statement]:
    """The latest first. A "where X ~ F" counts for the statement before it, unless the sentence has said so already."""
    end = bisect_right(draws, at.position, key=lambda draw: draw.position)
    earlier = draws[max(end - _MOST_DRAWS, 0) : end][::-1]
    said = {draw.operands[0].expr for draw in takewhile(lambda draw: draw.sentence is at.sentence, earlier)}
    asides = (
        draw for draw in draws[end : end + 2] if draw.position <= at.position + 2 and draw.sentence is at.sentence
    )
    return [*(draw for draw in asides if draw.operands[0].expr not in said), *earlier]


def _law_in(draw: Statement, rivals: frozenset[Ambiguity]) -> Distribution | None:
    variate, family = draw.operands[:2]
    with suppress(ReadingError):
        if family.tree is not None:
            return stated_distribution(variate.expr, family.tree, replace(family.vocabulary, rivals=rivals))
    return None
