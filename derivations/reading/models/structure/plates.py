"""The ranges of a model's indices.

Each place of a name, the values of each label and the entries of each vector run over some range. The statements tell
which of these are the same, and each range that is left gets an index and a size.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property

from sympy import Basic, Expr, Indexed, Integer, S, Symbol, Tuple

from derivations.families.supports import Categories
from derivations.phrases import words
from derivations.reading.models.declarations import Declarations
from derivations.reading.models.distributions import Argument
from derivations.reading.models.domains import variables_of
from derivations.reading.models.structure.graph import Stated
from derivations.reading.syntax.place import ReadingError
from derivations.terms.domain import SIZE, Domain
from derivations.terms.symbols import Name, fresh, name_of, vector

_VALUES = -1  # in the place of a position: the range of a label's values, or of a vector's entries


class _Classes:
    """Disjoint sets."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def __getitem__(self, member: Hashable) -> Hashable:
        return self[self._parents[member]] if member in self._parents else member

    def join(self, first: Hashable, second: Hashable) -> None:
        if self[first] != self[second]:
            self._parents[self[second]] = self[first]


class Plates:
    """``used`` are the variables of all formulas, and ``taken`` other names. ``given`` may tell what a size is called."""

    def __init__(
        self,
        draws: list[Stated],
        declarations: Declarations,
        used: Sequence[Expr],
        taken: Collection[str],
        given: Collection[str],
    ) -> None:
        self._draws, self._declarations, self._used = draws, declarations, used
        self._labels = declarations.indexing.labels
        self._taken = {*taken, *map(name_of, used)}
        self._ranks = {
            name_of(v): len(v.indices) for v in (*used, *(d.variate for d in draws)) if isinstance(v, Indexed)
        }
        self._ranks |= {name: 1 for name, own in declarations.indices.items() if own and name not in self._ranks}
        self._ranks |= dict.fromkeys(declarations.samples, 1)
        self._vectors = {name_of(a.value) for d in draws for a in d.vector_arguments if not isinstance(a.value, Tuple)}
        self._vectors |= {draw.name for draw in draws if draw.is_vector}
        self._is_one_sample = len(declarations.samples) == 1 and not (
            self._labels or any(self._ranks.get(draw.name) for draw in draws if not draw.is_observed)
        )
        self._classes, self._letters = _Classes(), dict[Hashable, str]()
        for draw in draws:
            self._join(draw)
        self._ranges: dict[Hashable, Tuple] = {}
        self.sample_sizes = [self._name_sample(name) for name in declarations.samples]
        self._name_others(given)
        for draw in draws:
            self._check_vectors(draw)
            self._check_indices(draw)

    def new_symbol(self, *wishes: str) -> Symbol:
        symbol = fresh(self._taken, *wishes)
        self._taken.add(symbol.name)
        return symbol

    def new_vector(self, wishes: Sequence[str], draw: Stated) -> str:
        """A name for a list over the statement's categories."""
        name = str(self.new_symbol(*wishes))
        self._vectors.add(name)
        self._classes.join((draw.name, _VALUES), (name, _VALUES))
        return name

    @cached_property
    def entries(self) -> dict[Basic, Expr]:
        """What each name and each entry stands for in the model."""
        names = {Symbol(name): self._entry(name) for name in (*self._ranks, *sorted(self._vectors))}
        entries = (v for v in (*self._used, *(draw.variate for draw in self._draws)) if isinstance(v, Indexed))
        return names | {entry: self._entry(name_of(entry), map(str, entry.indices)) for entry in entries}

    def general(self, entry: Expr) -> Expr:
        """μ_k for μ[z_n]."""
        return self._entry(name_of(entry))

    def ranges_of(self, name: Expr) -> tuple[tuple[Tuple, ...], tuple[Expr, ...]]:
        """Its plates, and its length if it is a vector over categories."""
        stem = name_of(name)
        plates = tuple(self._range(stem, position) for position in range(self._ranks.get(stem, 0)))
        return plates, (self._range(stem, _VALUES)[2],) if stem in self._vectors else ()

    def categories(self, draw: Stated) -> Categories | None:
        return Categories(*self._range(draw.name, _VALUES)[::2]) if draw.vector_arguments else None

    def names_list(self, argument: Argument, draw: Stated) -> bool:
        """A list of numbers becomes a named vector, so that the derivation stays general. Chances do, if they pick."""
        is_numerical = isinstance(argument.value, Tuple) and not variables_of(argument.value)
        return is_numerical and (not argument.parameter.sums_to_one or self._picks(self._classes[draw.name, _VALUES]))

    @property
    def domains(self) -> dict[Expr, Domain]:
        """Of the sizes other than a sample's and, unless there is just one sample, of the indices."""
        domains = {
            size: SIZE if self._picks(member) else Domain(Integer(2), integer=True)
            for member, (_, _, size) in self._ranges.items()
            if size.is_Symbol and size not in self.sample_sizes
        }
        indices = {index: Domain(S.One, size, integer=True) for index, _, size in self._ranges.values()}
        return domains if self._is_one_sample else domains | indices

    @property
    def labels(self) -> dict[Expr, Domain]:
        names = (label.name for label in self._labels.values() if label.name in self._ranks)
        return {self._entry(name): Domain(S.One, self._range(name, _VALUES)[2], integer=True) for name in names}

    def _range(self, name: str, position: int) -> Tuple:
        return self._ranges[self._classes[name, position]]

    def _picks(self, member: Hashable) -> bool:
        return any(self._classes[label.name, _VALUES] == member for label in self._labels.values())

    def _entry(self, name: str, places: Iterable[str] = ()) -> Expr:
        indices = [
            self._entry(label.name, label.places) if (label := self._labels.get(place)) else self._range(name, i)[0]
            for i, place in enumerate(list(places) or "#" * self._ranks.get(name, 0))
        ]
        return vector(name)[(*indices, *([self._range(name, _VALUES)[0]] if name in self._vectors else []))]

    def _join(self, draw: Stated) -> None:
        """A sample's letter means the same everywhere. Any other letter does so within its statement."""
        samples, join = self._declarations.samples, self._classes.join
        for variable in (draw.variate, *draw.mentions):
            name = name_of(variable)
            places = (
                map(str, variable.indices)
                if isinstance(variable, Indexed)
                else self._declarations.indices.get(name, ())
            )
            for position, place in enumerate(places):
                if place in self._labels:
                    join((name, position), (self._labels[place].name, _VALUES))
                elif place != "#":
                    self._letters[name, position] = place
                    join((name, position), place if place in samples.values() else (draw.name, place))
            if draw.is_observed and name in samples and not (samples[name] and samples[draw.name]):
                join((draw.name, 0), (name, 0))
        for argument in draw.vector_arguments:
            if not isinstance(argument.value, Tuple):
                join((draw.name, _VALUES), (name_of(argument.value), _VALUES))
            if self._is_one_sample:
                join((draw.name, _VALUES), _VALUES)

    def _written(self, member: Hashable) -> list[str]:
        return list(dict.fromkeys(letter for place, letter in self._letters.items() if self._classes[place] == member))

    def _name_sample(self, name: str) -> Expr:
        member, letters = self._classes[name, 0], set(self._declarations.samples.values())
        if len(written := [letter for letter in self._written(member) if letter in letters]) > 1:
            joining = next(
                n
                for n in self._ranks
                if n not in self._declarations.indices or isinstance(self._declarations.variable(n), Indexed)
                if any(self._classes[n, i] == member for i in range(self._ranks[n]))
            )
            cause = words("unsupported.two_samples", name=joining, first=written[0], second=written[1])
            raise ReadingError(cause, self._draws[-1].span)
        if member not in self._ranges:
            is_alone = len({self._classes[other, 0] for other in self._declarations.samples}) == 1
            free = [letter for letter in ("nij" if is_alone else "nmijlt") if letter not in letters - set(written)]
            index = self.new_symbol(*written, *free)
            own = "N_" + (Name.of(name).subscript or Name.of(name).stem)
            wishes = (
                ("N", "M")
                if is_alone
                else ("M", own)
                if index.name == "m"
                else ("N", own)
                if not self._ranges
                else (index.name.upper().replace("I", "M"), "M", own)
            )
            self._ranges[member] = Tuple(index, 1, self.new_symbol(*wishes))
        return self._ranges[member][2]

    def _name_others(self, given: Collection[str]) -> None:
        places = [(draw.name, _VALUES) for draw in self._draws if draw.vector_arguments]
        places += [(name, position) for name, rank in self._ranks.items() for position in range(rank)]
        members = [m for m in dict.fromkeys(self._classes[place] for place in places) if m not in self._ranges]
        # The letters that were written are handed out first, and k goes to a range of groups before one of categories.
        for member in sorted(members, key=lambda member: (not self._written(member), not self._picks(member))):
            index = self.new_symbol(*self._written(member), "k", "j", "c", "l", "h")
            wishes = ["K", "C", "J"]
            if not self._is_one_sample and (
                index.name.upper() in given or "K" not in given or "k" in self._letters.values()
            ):
                wishes.insert(0, index.name.upper().replace("I", "K"))
            self._ranges[member] = Tuple(index, 1, self._fixed_size(member) or self.new_symbol(*wishes))

    def _fixed_size(self, member: Hashable) -> Expr | None:
        """The length of the lists over a range, if one of them stays a list."""
        draws = (draw for draw in self._draws if self._classes[draw.name, _VALUES] == member)
        lists = [(a, draw) for draw in draws for a in draw.vector_arguments if isinstance(a.value, Tuple)]
        for other, _ in lists[1:]:
            if len(other.value) != (length := len(lists[0][0].value)):
                raise ReadingError(words("drawn.other_length", length=len(other.value), earlier=length), other.span)
        return None if all(self.names_list(*pair) for pair in lists) else Integer(len(lists[0][0].value))

    def _check_vectors(self, draw: Stated) -> None:
        if draw.name in self._vectors and not draw.is_vector:
            raise ReadingError(words("drawn.needs_dirichlet", name=draw.name), draw.span)
        for component in draw.components:
            scalars = [a.value for a in component.arguments if not a.parameter.is_vector or isinstance(a.value, Tuple)]
            parts = Tuple(component.weight, component.formula or 0, *component.table.values(), *scalars)
            for variable in sorted(variables_of(parts), key=str):
                if name_of(variable) in self._vectors:
                    raise ReadingError(words("drawn.vector_as_number", name=name_of(variable)), draw.mentions[variable])

    def _check_indices(self, draw: Stated) -> None:
        """Whatever a statement mentions may differ only by the indices of its own variate."""
        own = {plate[0] for plate in self.ranges_of(draw.variate)[0]}
        for variable, span in {draw.variate: draw.span, **draw.mentions}.items():
            if (entry := self.entries.get(variable)) is None:
                continue
            if len(set(indices := self.general(entry).indices)) < len(indices):
                raise ReadingError(words("unsupported.same_range", name=name_of(entry)), span)
            for position, index in enumerate(entry.indices[: self._ranks.get(name_of(entry), 0)]):
                if index.is_Symbol and index not in own:
                    letter = self._letters.get((name_of(entry), position), str(index))
                    cause = words("unsupported.foreign_index", name=name_of(entry), index=letter, variate=draw.name)
                    raise ReadingError(cause, span)
