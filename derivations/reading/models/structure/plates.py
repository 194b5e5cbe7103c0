"""An index and a size for each of a model's ranges, and so the entry that each name stands for."""

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from itertools import starmap

from sympy import Basic, Expr, Indexed, Integer, S, Symbol, Tuple

from derivations.families.supports import Categories
from derivations.phrases import words
from derivations.phrases.lettering import lettering
from derivations.reading.models.parts.distributions import Argument
from derivations.reading.models.parts.domains import variables_of
from derivations.reading.models.structure.declarations import Declarations
from derivations.reading.models.structure.graph import Stated
from derivations.reading.models.structure.ranges import VALUES, Ranges
from derivations.reading.syntax.place import ReadingError
from derivations.terms.domain import SIZE, Domain
from derivations.terms.symbols import Name, fresh, name_of, vector


class Plates:
    """``used`` are the variables of all formulas, and ``taken`` other names. ``given`` may name a size."""

    def __init__(
        self,
        draws: list[Stated],
        declarations: Declarations,
        used: Sequence[Expr],
        taken: Collection[str],
        given: Collection[str],
    ) -> None:
        self._draws, self._used, self._ranges = draws, used, Ranges(draws, declarations, used)
        self._taken = {*taken, *map(name_of, used)}
        self._limits: dict[Hashable, Tuple] = {}
        self._name_samples()
        self.sample_sizes = [size for _, _, size in self._limits.values()]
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
        self._ranges.add_vector(name, draw)
        return name

    @cached_property
    def entries(self) -> dict[Basic, Expr]:
        """What each name and each entry stands for in the model."""
        names = {Symbol(name): self._entry(name) for name in (*self._ranges.ranks, *sorted(self._ranges.vectors))}
        entries = (v for v in (*self._used, *(draw.variate for draw in self._draws)) if isinstance(v, Indexed))
        return names | {entry: self._entry(name_of(entry), entry.indices) for entry in entries}

    def general(self, entry: Expr) -> Expr:
        """μ_k for μ[z_n]."""
        return self._entry(name_of(entry))

    def ranges_of(self, name: Expr) -> tuple[tuple[Tuple, ...], tuple[Expr, ...]]:
        """Its plates, and its length if it is a vector over categories."""
        stem = name_of(name)
        plates = tuple(self._range(stem, position) for position in range(self._ranges.ranks.get(stem, 0)))
        return plates, (self._range(stem, VALUES)[2],) if stem in self._ranges.vectors else ()

    def categories(self, draw: Stated) -> Categories | None:
        return Categories(*self._range(draw.name, VALUES)[::2]) if draw.vector_arguments else None

    def names_list(self, argument: Argument, draw: Stated) -> bool:
        """A list of numbers becomes a named vector, so that the derivation stays general. Chances do, if they pick."""
        is_numerical = isinstance(argument.value, Tuple) and not variables_of(argument.value)
        return is_numerical and (
            not argument.parameter.sums_to_one or self._ranges.is_picked_in(self._ranges.of(draw.name, VALUES))
        )

    @property
    def domains(self) -> dict[Expr, Domain]:
        """Of the sizes other than a sample's and, unless there is just one sample, of the indices."""
        domains = {
            size: SIZE if self._ranges.is_picked_in(member) else Domain(Integer(2), integer=True)
            for member, (_, _, size) in self._limits.items()
            if size.is_Symbol and size not in self.sample_sizes
        }
        indices = {index: Domain(S.One, size, integer=True) for index, _, size in self._limits.values()}
        return domains if self._ranges.is_one_sample else domains | indices

    @property
    def labels(self) -> dict[Expr, Domain]:
        names = (label.name for label in self._ranges.labels.values() if label.name in self._ranges.ranks)
        return {self._entry(name): Domain(S.One, self._range(name, VALUES)[2], integer=True) for name in names}

    def _range(self, name: str, position: int) -> Tuple:
        return self._limits[self._ranges.of(name, position)]

    def _entry(self, name: str, places: Sequence[Expr | str] = ()) -> Expr:
        labels = {position: self._ranges.labels.get(str(place)) for position, place in enumerate(places)}
        indices = [
            self._entry(label.name, label.places) if (label := labels.get(position)) else self._range(name, position)[0]
            for position in range(self._ranges.ranks.get(name, 0))
        ]
        return vector(name)[(*indices, *([self._range(name, VALUES)[0]] if name in self._ranges.vectors else []))]

    def _name_samples(self) -> None:
        """The first is n = 1..N and the second m = 1..M, unless other letters were written or are preferred."""
        ranges, chosen = self._ranges, lettering()
        members = {ranges.of(name, 0): name for name in ranges.samples}
        written = [letter for member in members for letter in ranges.letters_in(member)]
        for position, (member, name) in enumerate(members.items()):
            own = [letter for letter in ranges.samples.values() if letter in ranges.letters_in(member)]
            letters = chosen.counter + ("nmijlt" if len(members) > 1 else "nij")
            letters = letters if chosen.size.isupper() else "ijlt"
            free = [letter for letter in letters if letter not in written]
            index = self.new_symbol(*own, *free, "n")
            first = "M" if position or (index.name == "m" and len(members) > 1) else "N"
            wishes = (first, "N", f"N_{Name.of(name).subscript or name}") if len(members) > 1 else ("N", "M")
            preferred = () if chosen.size.isupper() else (first.lower(),)
            self._limits[member] = Tuple(index, 1, self.new_symbol(*preferred, *wishes))

    def _name_others(self, given: Collection[str]) -> None:
        """The letters that were written are handed out first, and k goes to groups before categories."""
        ranges = self._ranges
        places = [(draw.name, VALUES) for draw in self._draws if draw.vector_arguments]
        places += [(name, position) for name, rank in ranges.ranks.items() for position in range(rank)]
        members = [m for m in dict.fromkeys(starmap(ranges.of, places)) if m not in self._limits]
        for member in sorted(members, key=lambda m: (not ranges.letters_in(m), not ranges.is_picked_in(m))):
            index = self.new_symbol(*ranges.letters_in(member), "k", "j", "c", "l", "h")
            # With one range, the size is K to anyone who sets it, whatever its index.
            is_k = ranges.is_one_sample or index.name == "i" or (len(members) == 1 and "K" in given)
            wishes = ("K" if is_k else index.name.upper(), "K", "C", "J")
            self._limits[member] = Tuple(index, 1, self._fixed_size(member) or self.new_symbol(*wishes))

    def _fixed_size(self, member: Hashable) -> Expr | None:
        """The length of the lists over a range, if one of them stays a list."""
        draws = (draw for draw in self._draws if self._ranges.of(draw.name, VALUES) == member)
        lists = [(a, draw) for draw in draws for a in draw.vector_arguments if isinstance(a.value, Tuple)]
        for other, _ in lists[1:]:
            if len(other.value) != (length := len(lists[0][0].value)):
                raise ReadingError(words("drawn.other_length", length=len(other.value), earlier=length), other.span)
        return None if all(self.names_list(*pair) for pair in lists) else Integer(len(lists[0][0].value))

    def _check_vectors(self, draw: Stated) -> None:
        if draw.name in self._ranges.vectors and not draw.is_vector:
            raise ReadingError(words("drawn.needs_dirichlet", name=draw.name), draw.span)
        for component in draw.components:
            scalars = [a.value for a in component.arguments if not a.parameter.is_vector or isinstance(a.value, Tuple)]
            parts = Tuple(component.weight, component.formula or 0, *component.table.values(), *scalars)
            for variable in sorted(variables_of(parts), key=str):
                if name_of(variable) in self._ranges.vectors:
                    raise ReadingError(words("drawn.vector_as_number", name=name_of(variable)), draw.mentions[variable])

    def _check_indices(self, draw: Stated) -> None:
        """Whatever a statement mentions may differ only by the indices of its own variate."""
        own = {plate[0] for plate in self.ranges_of(draw.variate)[0]}
        for variable, span in {draw.variate: draw.span, **draw.mentions}.items():
            if (entry := self.entries.get(variable)) is None:
                continue
            if len(set(indices := self.general(entry).indices)) < len(indices):
                raise ReadingError(words("unsupported.same_range", name=name_of(entry)), span)
            for position, index in enumerate(entry.indices[: self._ranges.ranks.get(name_of(entry), 0)]):
                if index.is_Symbol and index not in own:
                    letter = self._ranges.letter_of(name_of(entry), position) or index
                    cause = words("unsupported.foreign_index", name=name_of(entry), index=letter, variate=draw.name)
                    raise ReadingError(cause, span)
