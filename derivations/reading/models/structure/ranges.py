"""Which of a model's indices run over the same range.

Each place of a name runs over some range, and so do the values of a label and the entries of a vector. The statements
tell which of these are the same.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property

from sympy import Expr, Indexed, Tuple

from derivations.phrases import words
from derivations.reading.models.structure.declarations import LEFT_OUT, Declarations
from derivations.reading.models.structure.graph import Stated
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.symbols import name_of

VALUES = -1  # in the place of a position: a label's values, or a vector's entries


class Ranges:
    """Disjoint sets of places, each of which is a name and a position. ``used`` are the variables of all formulas.

    ``ranks`` says in how many plates each name lies, and ``vectors`` are the names of the vectors over categories.
    """

    def __init__(self, draws: Sequence[Stated], declarations: Declarations, used: Sequence[Expr]) -> None:
        self.labels, self.samples = declarations.indexing.labels, declarations.samples
        self._indices = declarations.indices
        self._parents: dict[Hashable, Hashable] = {}
        self._letters: dict[tuple[str, int], str] = {}
        variables = (*used, *(draw.variate for draw in draws))
        self.ranks = {name_of(variable): len(places) for variable in variables if (places := self._places(variable))}
        self.ranks |= dict.fromkeys(self.samples, 1)
        arguments = (argument.value for draw in draws for argument in draw.vector_arguments)
        self.vectors = {name_of(value) for value in arguments if not isinstance(value, Tuple)}
        self.vectors |= {draw.name for draw in draws if draw.is_vector}
        for draw in draws:
            for variable, span in {draw.variate: draw.span, **draw.mentions}.items():
                self._join_places(variable, draw, span)
            self._join_vectors(draw)

    @cached_property
    def is_one_sample(self) -> bool:
        return not self.labels and len(self.ranks.keys() & self._indices.keys()) == 1

    def of(self, name: str, position: int) -> Hashable:
        return self._root((name, position))

    def letter_of(self, name: str, position: int) -> str | None:
        return self._letters.get((name, position))

    def letters_in(self, member: Hashable) -> list[str]:
        """Those that were written for a range."""
        return list(dict.fromkeys(letter for place, letter in self._letters.items() if self._root(place) == member))

    def is_picked_in(self, member: Hashable) -> bool:
        return any(self.of(label.name, VALUES) == member for label in self.labels.values())

    def add_vector(self, name: str, draw: Stated) -> None:
        self.vectors.add(name)
        self._join((draw.name, VALUES), (name, VALUES))

    def _places(self, variable: Expr) -> tuple[str, ...]:
        is_entry = isinstance(variable, Indexed)
        return tuple(map(str, variable.indices)) if is_entry else self._indices.get(name_of(variable), ())

    def _join_places(self, variable: Expr, draw: Stated, span: Span) -> None:
        """A sample's letter means the same everywhere. Any other letter does so within its statement."""
        name, counting = name_of(variable), sorted(set(filter(None, self.samples.values())))
        for position, place in enumerate(self._places(variable)):
            if place in self.labels:
                self._join((name, position), (self.labels[place].name, VALUES))
            elif place != LEFT_OUT:
                self._letters[name, position] = place
                self._join((name, position), place if place in counting else (draw.name, place))
            if len(met := [letter for letter in counting if self._root(letter) == self.of(name, position)]) > 1:
                raise ReadingError(words("unsupported.two_samples", name=name, first=met[0], second=met[1]), span)
        # An observation that depends on another is paired with it.
        if draw.is_observed and name in self.samples and not (self.samples[name] and self.samples[draw.name]):
            self._join((draw.name, 0), (name, 0))

    def _join_vectors(self, draw: Stated) -> None:
        """All the vectors of one sample have the same categories."""
        for argument in draw.vector_arguments:
            if not isinstance(argument.value, Tuple):
                self._join((draw.name, VALUES), (name_of(argument.value), VALUES))
            if self.is_one_sample:
                self._join((draw.name, VALUES), VALUES)

    def _root(self, member: Hashable) -> Hashable:
        return self._root(self._parents[member]) if member in self._parents else member

    def _join(self, first: Hashable, second: Hashable) -> None:
        if self._root(first) != self._root(second):
            self._parents[self._root(second)] = self._root(first)
