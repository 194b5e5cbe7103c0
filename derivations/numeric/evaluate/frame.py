"""Where compiled expressions run: a point, an arithmetic, the bound variables, and a budget of work."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum, auto
from typing import Any, Protocol

from msgspec import Struct
from sympy import Basic, IndexedBase

from derivations.numeric.evaluate.arithmetic import Arithmetic, Exact, Number
from derivations.numeric.evaluate.array import Large
from derivations.numeric.evaluate.obstacles import Undecided
from derivations.phrases import words
from derivations.terms.matrices import Structure
from derivations.terms.symbols import owner

Index = tuple[int, ...]
Place = tuple[str, Index]  # the key of a variable, with the indices of an entry
Run = Callable[["Frame"], Number]
Vector = Callable[["Frame", Index], Number]
# For each arithmetic, the free variables that have been read and the results that have been memoised.
Memos = dict[Arithmetic, tuple[dict[Place, Number], dict[Any, Number]]]

WORK = 12_000_000  # operations on floats: a few seconds


def key_of(variable: Basic) -> str:
    """The name of a symbol or a vector as a string, since SymPy's objects are slow to look up."""
    variable = owner(variable)
    return f"{variable.name}[]" if isinstance(variable, IndexedBase) else str(variable.name)


class Budget:
    """Counts work, so that nothing can hang."""

    def __init__(self, most: int = WORK) -> None:
        self.spent, self.most = 0, most
        self.exact = Exact()  # which keeps a count of its own, for long numbers

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.most:
            raise Undecided(words("undecided.too_much_work"))

    def foresee(self, work: int) -> None:
        """Gives up at once on work that will have to be done, if it would run out."""
        if self.spent + work > self.most:
            raise Undecided(words("undecided.too_much_work"))

    @contextmanager
    def sharing(self, parts: int) -> Iterator[None]:
        """For work that is of use only if there is enough left to do it this many times."""
        most, self.most = self.most, self.spent + (self.most - self.spent) // parts
        try:
            yield
        finally:
            self.most = most


class Source(Protocol):
    """The exact values of the free variables."""

    budget: Budget

    def value(self, key: str, index: Index) -> Number: ...

    def number(self, key: str, index: Index, math: Arithmetic) -> Number:
        """The value in an arithmetic. Raises ``Inexact`` if that is exact and the value is irrational."""

    def column(self, key: str) -> tuple[Any, ...] | None:
        """All entries of a vector, if the context fixes them."""

    def structure(self, key: str) -> Structure:
        """What is known of a free matrix."""

    def is_approximate(self, code: "Code") -> bool:
        """Whether the code has only about ten good digits, since it holds an integral or reads bulky data."""

    def groups(self, keys: tuple[str, ...], start: int, stop: int) -> list[tuple[int, int]]:
        """One place for each distinct row of these fixed vectors in a range, with the number of rows like it."""


class Effort(IntEnum):
    """How integrals are done."""

    QUICK = auto()
    SEARCHING = auto()  # with a close search for peaks
    PERTURBED = auto()  # also on a finer grid, and with each result disturbed by about its error


class Frame:
    """The state of one evaluation. ``trace``, if not None, collects the branch taken at every kink."""

    __slots__ = ("bound", "effort", "integrated", "known", "math", "memo", "memos", "moving", "source", "trace")

    def __init__(
        self, source: Source, math: Arithmetic, effort: Effort = Effort.QUICK, memos: Memos | None = None
    ) -> None:
        self.source, self.math, self.effort = source, math, effort
        self.bound: dict[str, Any] = {}
        self.memos = memos or {math: ({}, {})}
        self.known, self.memo = self.memos[math]
        self.trace: list[Any] | None = None
        self.integrated: frozenset[str] = frozenset()  # the keys of the variables of the integrals around it
        self.moving = ""  # the key of a variable that has a new value at each run in this frame

    def free(self, key: str, index: Index = ()) -> Number:
        value = self.known.get((key, index))
        if value is None:
            value = self.known[key, index] = self.source.number(key, index, self.math)
        return value

    def memoise(self, key: Hashable, code: "Code") -> Number:
        self.source.budget.spend(code.size * self.math.cost)
        value = code.run(self)
        if not (isinstance(value, Large) and isinstance(key, tuple)):  # a loop would fill the memory with those
            self.memo[key] = value
        return value

    def spend(self, operations: int) -> None:
        self.source.budget.spend(operations * self.math.cost)

    def binding(self, bound: dict[str, Any], kind: "type[Frame] | None" = None) -> "Frame":
        """A frame like this one, with more variables bound."""
        frame = object.__new__(kind or type(self))
        frame.source, frame.math, frame.effort, frame.trace = self.source, self.math, self.effort, self.trace
        frame.known, frame.memo, frame.memos, frame.bound = self.known, self.memo, self.memos, self.bound | bound
        frame.integrated, frame.moving = self.integrated, ""
        return frame

    def using(self, math: Arithmetic) -> "Frame":
        """A frame like this one, in another arithmetic."""
        if math is self.math:
            return self.binding({})
        frame = self.binding({key: math.number(value) for key, value in self.bound.items() if not callable(value)})
        frame.math = math
        frame.known, frame.memo = self.memos.setdefault(math, ({}, {}))
        return frame


class Code(Struct, eq=False):
    """A compiled expression. It is shared, so only its maker may change it.

    ``reads``: the keys of the variables that it depends on, through definitions too.
    ``size``: its operations, without the repeats of sums and integrals, which count their own.
    ``depth``: how deeply integrals and series nest in it. If they occur, its value has only about ten good digits.
    ``kinked``: whether it has steps or corners.
    ``switches``: the keys of the variables that those depend on.
    """

    run: Run
    reads: frozenset[str] = frozenset()
    size: int = 1
    depth: int = 0
    kinked: bool = False
    switches: frozenset[str] = frozenset()

    @classmethod
    def of(cls, run: Run, parts: Iterable["Code"], body: "Code | None" = None, binds: Collection[str] = ()) -> "Code":
        """Code that runs these parts, and perhaps a body in which some variables are bound."""
        code = cls(run)
        # A step in a bound variable moves with whatever gives that variable its values.
        passed_on = body is not None and not body.switches.isdisjoint(binds)
        for part in parts:
            code._take_in(part, part.reads, part.reads if passed_on else part.switches)
        if body:
            code._take_in(body, body.reads.difference(binds), body.switches.difference(binds))
        code.size = min(code.size, WORK)
        return code

    def _take_in(self, part: "Code", reads: frozenset[str], switches: frozenset[str]) -> None:
        self.size += part.size
        if reads:
            self.reads = self.reads | reads if self.reads else reads
        if switches:
            self.switches |= switches
        if part.depth > self.depth:
            self.depth = part.depth
        self.kinked |= part.kinked

    def memoised(self, is_shared: bool = True) -> "Code":
        """The same code, run only once for each value of the bound variables that it reads.

        Unless several formulas share it, nothing is kept of a value that will not be asked for again.
        """
        if self.size < 4:
            return self
        run, reads, size = self.run, self.reads, self.size
        fleeting = frozenset() if is_shared else reads

        def recall(frame: Frame) -> Number:
            if frame.moving in fleeting:
                frame.source.budget.spend(size * frame.math.cost)
                return run(frame)
            key = run if reads.isdisjoint(frame.bound) else (run, *map(frame.bound.get, reads))
            value = frame.memo.get(key)
            return frame.memoise(key, self) if value is None else value

        return Code(recall, self.reads, 3, self.depth, self.kinked, self.switches)
