"""Shapes from use.

Each name is a number, a column or a matrix. Formula by formula, starting with those that leave least to choose, the
names take the least surprising outlines that make the formula well formed, and its sizes are unified.
"""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice, pairwise

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Dummy, Expr, S, Symbol, Tuple

from derivations.reading.names.drafts import Rows, Table
from derivations.reading.shapes import rules
from derivations.reading.shapes.algebra import NEVER, SELDOM
from derivations.reading.shapes.customs import costs_of, is_customary_number, marked_names, numeric_names, oblong_names
from derivations.reading.shapes.keys import Key, is_name, operands_in
from derivations.reading.shapes.leaves import is_identity
from derivations.reading.shapes.shapes import Declared, Shapes, key_of
from derivations.reading.shapes.sizes import Sizes, is_nameless, outline, unknown_size
from derivations.reading.shapes.trial import Trial
from derivations.terms.binding import RANGED
from derivations.terms.matrices import NUMBER, Inverse, Matrix, Shape, ShapeError, Structure
from derivations.terms.nodes import Partial
from derivations.terms.parts import atoms
from derivations.terms.products import factors_of, transposed
from derivations.terms.symbols import fresh, name_of
from derivations.terms.written import plain

_MOST_TRIALS = 300  # for one formula
_MOST_RESTARTS = 3
_SIZE_NAMES = ("D", "M", "K", "L", "J", "P", "Q")


class Use(Struct, frozen=True, dict=True):
    """Drafts that have one shape, which may be given. A structure goes to the matrices that they are built around.

    Unless it ``is_algebra``, it is taken to be about numbers until one of its names proves to be none.
    """

    sides: tuple[Expr, ...]
    shape: Shape | None = None
    structure: Structure = Structure.GENERAL
    is_algebra: bool = True

    @cached_property
    def keys(self) -> tuple[Key, ...]:
        return operands_in(Tuple(*self.sides))

    @cached_property
    def has_blocks(self) -> bool:
        """Its entries may be numbers or matrices, which other formulas tell better."""
        return any(side.has(Table) for side in self.sides)

    def parts(self) -> list["Use"]:
        """What may be well formed if the whole is not."""
        groups = list(pairwise(self.sides)) if len(self.sides) > 2 else [(side,) for side in self.sides]
        return [replace(self, sides=sides) for sides in groups if len(sides) < len(self.sides)]


def infer_shapes(
    uses: Sequence[Use],
    declared: Mapping[Expr | Key, Declared] | None = None,
    taken: Collection[str] = (),
    suffix: str = "",
) -> Shapes:
    """Sizes that stay free get letters that are not ``taken``, and the suffix. An ill-formed use is passed over."""
    stated = {Key.of(name): declaration for name, declaration in (declared or {}).items()}
    drafts = Tuple(*(side for use in uses for side in use.sides))
    inference = _Inference(stated, uses, drafts)
    # An early guess may be what a later use founders on, so that use gets to go first.
    for misfit in inference.misfits[:_MOST_RESTARTS]:
        if misfit in inference.misfits and inference.has_guesses(misfit):
            other = _Inference(stated, uses, drafts, (*inference.first, misfit))
            inference = min(inference, other, key=lambda each: len(each.misfits))
    names = {symbol.name for symbol in atoms(drafts, Symbol)} | {key.name for key in stated}
    shapes = inference.closed(uses, names.union(taken), suffix)
    structures = {key.plain: it.structure for key, it in stated.items() if it.structure is not Structure.GENERAL}
    stacked = frozenset(_stacked(uses)) - shapes.varied
    return replace(shapes, structures=dict(_structures(uses, shapes)) | structures, stacked=stacked)


class _Inference:
    def __init__(
        self, stated: Mapping[Key, Declared], uses: Sequence[Use], drafts: Basic, first: Sequence[Use] = ()
    ) -> None:
        self.sizes = Sizes()
        self.names = {key: self.sizes.resolved(declared.shape) for key, declared in stated.items()}
        used = {key for use in uses for key in use.keys}
        # A name that is declared in plain type may be written in bold.
        self.names = {key.twin: shape for key, shape in self.names.items() if _lends(key, shape)} | self.names
        counts = Tuple(*(limits for part in atoms(drafts, *RANGED) for limits in part.args[1:] if len(limits) == 3))
        sizes = Tuple(*(size for shape in self.names.values() for size in shape))
        counted = (symbol for symbol in Tuple(counts, sizes).atoms(Symbol) if not isinstance(symbol, Dummy))
        self.names = {Key(symbol.name): NUMBER for symbol in counted} | self.names
        variables = Tuple(*(variable for partial in atoms(drafts, Partial) for variable in partial.args[1:]))
        self.varied = frozenset(map(name_of, variables.find(is_name)))
        self.numeric = numeric_names(drafts)
        self.unknown = {key.plain: (unknown_size(), unknown_size()) for key in used}
        self.oblong = [self.unknown[key] for key in oblong_names(drafts) if key in self.unknown]
        self.marked = marked_names(drafts, Key("T") in self.names) | oblong_names(drafts)
        self.certain = set(self.names) | self.numeric
        self.first = first
        self.misfits = list(self._settle_all(uses))

    def _settle_all(self, uses: Sequence[Use]) -> Iterator[Use]:
        """Yields those that cannot be well formed."""
        pending = list(dict.fromkeys(uses))
        while ready := [use for use in pending if use in self.first or self.is_about_matrices(use)]:
            pending.remove(use := min(ready, key=self._uncertainty))
            if not self.settle(use):
                pending += use.parts()
                yield use

    def _uncertainty(self, use: Use) -> tuple[bool, bool, bool, int]:
        is_anchored = any(key in self.marked or self.names.get(key, NUMBER) != NUMBER for key in use.keys)
        return use not in self.first, use.has_blocks, not is_anchored, len(self.open_keys(use))

    def has_guesses(self, use: Use) -> bool:
        return any(key not in self.certain for key in use.keys)

    def is_about_matrices(self, use: Use) -> bool:
        return use.is_algebra or any(self.names.get(key, NUMBER) != NUMBER for key in use.keys)

    def open_keys(self, use: Use) -> list[Key]:
        return [key for key in use.keys if key not in self.names and not is_identity(key)]

    def settle(self, use: Use) -> bool:
        keys = self.open_keys(use)
        # The letter that names a result says little about the shapes in its formula.
        results = {Key.of(side) for side in use.sides if is_name(side)}
        options = [[(min(c, 1) if key in results else c, shape) for c, shape in self._options(key)] for key in keys]
        best: tuple[int, dict[Key, Shape], Sizes] | None = None
        for cost, shapes in islice(_cheapest_first(options), _MOST_TRIALS):
            if best and cost >= best[0]:
                break
            chosen = dict(zip(keys, shapes, strict=True))
            trial = Trial(rules.typed, ChainMap(chosen, self.names), self.sizes.copy())
            with suppress(ShapeError):
                shape = trial.common([trial.typed(side) for side in use.sides])
                if shape and use.shape:
                    trial.sizes.equate(shape, trial.sizes.resolved(use.shape))
                cost += trial.oddity + SELDOM * (shape is not None and outline(shape) == (False, True))
                is_squared = any(trial.sizes.find(rows) == trial.sizes.find(columns) for rows, columns in self.oblong)
                if not is_squared and trial.oddity < NEVER and (best is None or cost < best[0]):
                    best = (cost, chosen, trial.sizes)
        if best:
            self.names.update(best[1])
            self.sizes = best[2]
        return best is not None

    def _options(self, key: Key) -> list[tuple[int, Shape]]:
        rows, columns = self.unknown[key.plain]
        shapes = [NUMBER, (rows, S.One), (rows, columns)]
        if twin := self.names.get(key.twin):
            shapes = [twin if outline(twin) == outline(shape) else shape for shape in shapes]
        as_number, *others = costs_of(key, self.names, self.numeric)
        options = zip([None if key in self.marked else as_number, *others], shapes, strict=True)
        return sorted(((cost, shape) for cost, shape in options if cost is not None), key=lambda option: option[0])

    def closed(self, uses: Sequence[Use], taken: set[str], suffix: str) -> Shapes:
        """Gives the remaining bold names their customary shapes, and the free sizes their symbols."""
        for key in [key for use in uses if self.is_about_matrices(use) for key in self.open_keys(use) if key.is_bold]:
            self.names.setdefault(key, self._options(key)[0][1])
        shapes = [
            *(use.shape for use in uses if use.shape),
            *(self.names.get(key, NUMBER) for use in uses for key in use.keys),
        ]
        shapes += self.names.values()
        sizes = [size for shape in shapes for size in self.sizes.resolved(shape)]
        free = dict.fromkeys(size for size in sizes if isinstance(size, Dummy))
        for size in sorted(free, key=is_nameless):
            letter = fresh(taken, *[size.name] * (not is_nameless(size)), *_SIZE_NAMES).name
            self.sizes.links[size] = Symbol(letter + suffix)
            taken.add(letter)
        names = {key: self.sizes.resolved(shape) for key, shape in self.names.items()}
        numbers = (key for key, shape in names.items() if shape == NUMBER and not is_customary_number(key))
        return Shapes(names, {}, self.sizes, frozenset(numbers) - self.certain, self.varied)


def _lends(key: Key, shape: Shape) -> bool:
    return not key.is_bold and shape != NUMBER


def _cheapest_first(options: list[list[tuple[int, Shape]]]) -> Iterator[tuple[int, list[Shape]]]:
    """Every choice of one option from each list, by rising total cost. Among equals, later names give way first."""
    queue = [(sum(each[0][0] for each in options), (0,) * len(options), 0)]
    while queue:
        cost, picks, start = heappop(queue)
        yield cost, [each[pick][1] for each, pick in zip(options, picks, strict=True)]
        for place in range(start, len(options)):
            if (pick := picks[place] + 1) < len(options[place]):
                rise = options[place][pick][0] - options[place][pick - 1][0]
                heappush(queue, (cost + rise, (*picks[:place], pick, *picks[place + 1 :]), place))


def _stacked(uses: Sequence[Use]) -> Iterator[str]:
    """y in y = (y_1, …, y_n)ᵀ. Its entries stay the numbers that they are in any other formula."""
    for whole, column in (use.sides[:2] for use in uses if use.sides[1:] and isinstance(use.sides[0], Symbol)):
        if column.has(Rows) and any(key.name == whole.name and key.indices for key in operands_in(column)):
            yield whole.name


def _structures(uses: Sequence[Use], shapes: Shapes) -> Iterator[tuple[Key, Structure]]:
    for use in (use for use in uses if use.structure is not Structure.GENERAL):
        for side in use.sides:
            with suppress(ShapeError):
                yield from ((key_of(core), use.structure) for core in _cores(plain(shapes.typed(side, use.shape))))


def _cores(matrix: Expr) -> Iterator[Matrix]:
    """R in vR and in R⁻¹, and both S and R in ASAᵀ + R."""
    _, factors = factors_of(matrix)
    if isinstance(matrix, Matrix):
        if matrix.shape[0] == matrix.shape[1]:
            yield matrix
    elif isinstance(matrix, Add | Inverse):
        yield from (core for part in matrix.args for core in _cores(part))
    elif factors != [matrix] and len(factors) % 2 == 1:
        half = len(factors) // 2
        if all(transposed(factors[i]) == factors[-1 - i] for i in range(half)):
            yield from _cores(factors[half])
