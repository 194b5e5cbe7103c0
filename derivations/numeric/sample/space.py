"""The space from which the points for some expressions are drawn."""

from functools import cached_property

import sympy
from msgspec import Struct, field
from sympy import Basic, Expr, Indexed, S, Symbol, oo
from sympy.core.relational import Relational

from derivations.columns import is_bulky
from derivations.numeric.compile.program import program_for
from derivations.numeric.evaluate.arithmetic import Number
from derivations.numeric.evaluate.frame import Code, Place, key_of
from derivations.numeric.evaluate.numerals import numeral_value
from derivations.numeric.evaluate.obstacles import Undecided
from derivations.numeric.sample.matrices import MatrixRoles
from derivations.terms.binding import free_variables
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.matrices import Matrix, ShapeError, Stack
from derivations.terms.nodes import Indicator, OrderStatistic, SimplexIntegral
from derivations.terms.written import Numeral

_COUNTED = (sympy.Sum, sympy.Product, OrderStatistic, Stack)
_SWITCHING = (sympy.Max, sympy.Min, sympy.Abs, sympy.sign, sympy.Piecewise)


class Bound(Struct, frozen=True):
    """One end of a variable's range, in terms of the formal indices of an entry."""

    code: Code
    is_upper: bool
    included: bool
    formals: tuple[str, ...]


class Region(Struct):
    """Where a variable lies."""

    integer: bool = False
    bounds: list[Bound] = field(default_factory=list)
    points: list[Code] = field(default_factory=list)  # if any, the only values
    span: tuple[Number, Number] | None = None  # its ends, once they are known to be the same at every point


class SampleSpace:
    """The variables and conditions that matter to some expressions, and the part that each variable plays."""

    def __init__(self, context: Context, exprs: tuple[Basic, ...]) -> None:
        self.context, self.program = context, program_for(context)
        self.fixed = {key_of(variable): value for variable, value in context.values.items()}
        self.bulky = {key for key, value in self.fixed.items() if is_bulky(value)}
        self.reads = frozenset().union(*(self.program.compile(expr).reads for expr in exprs))
        self._heads: dict[str, list[Expr]] = {}
        for head in reversed(list(context.domains)):
            self._heads.setdefault(key_of(head), []).append(head)
        self.conditions: list[Basic] = []
        self._parts = [part for expr in exprs for part in self.program.parts(expr)]
        self._reached: set[str] = set()
        self._follow()
        self._kinds = set(map(type, self._parts))
        self._regions: dict[tuple[str, Expr | None, bool], Region] = {}
        self._by_place: dict[Place, Region] = {}

        self.matrices = MatrixRoles(self._parts, context, self._keys)
        self._entries = self._of_kind(Indexed) + self.matrices.members
        self._ranges = [limits for part in self._of_kind(_COUNTED) for limits in part.args[1:]]
        self._subscripts = [index for entry in self._entries for index in entry.indices] + list(self.matrices.positions)
        self.indices = {key_of(index): index for index in self._subscripts if isinstance(index, Symbol)}
        self.simplices = self._keys(*(part.args[2] for part in self._of_kind(SimplexIntegral)))
        self.thresholds = list(filter(_is_threshold, self._of_kind((Indicator, *_SWITCHING))))

    @cached_property
    def sizes(self) -> frozenset[str]:
        """The variables that say how many terms a sum has, or how many entries a vector."""
        ends = [end for limits in self._ranges for end in limits[1:]]
        ends += self.matrices.lengths
        return self.simplices | self._keys(*ends, *(self._domain(key).upper for key in self.indices))

    @cached_property
    def small(self) -> frozenset[str]:
        """A size that data range over, like the K of x_n in 1..K, is kept small so that each value turns up."""
        return self.simplices | self._keys(*(self._domain(key_of(entry)).upper for entry in self._entries))

    @cached_property
    def leading(self) -> list[str]:
        """Symbols bounded by variables are drawn first, which settles circular domains: θ > max x_n, with x_n < θ."""
        keys = dict.fromkeys(key_of(symbol) for symbol in self._of_kind(Symbol) if not self.program.defines(symbol))
        return [key for key in keys if key not in self.indices and self._is_bounded_by_variables(key)]

    @cached_property
    def breakpoints(self) -> list[float]:
        """The numbers at which a threshold or an inequality may switch."""
        switching = (*self.thresholds, *(condition for condition in self.conditions if not condition.is_Equality))
        parts = {part for expr in switching for part in self.program.parts(expr)}
        numbers = {abs(numeral_value(part)[0]) for part in parts if isinstance(part, Numeral)}
        numbers |= {abs(part) for part in parts if part.is_Rational}
        return sorted({float(number) for number in numbers if 0 < number < 10**15} - {1.0})

    def region(self, key: str, index: tuple[int, ...] = ()) -> Region:
        if (key, index) not in self._by_place:
            head = next((head for head in self._heads.get(key, ()) if _covers(head, index)), None)
            kind = key, head, self.matrices.is_positive(key, index)
            if kind not in self._regions:
                self._regions[kind] = self._region(*kind)
            self._by_place[key, index] = self._regions[kind]
        return self._by_place[key, index]

    def free_indices(self, *exprs: Basic) -> list[str]:
        """The indices that these expressions leave free, each after those that its range depends on."""
        reads = frozenset().union(*(self.program.compile(expr).reads for expr in exprs))
        keys = [key for key, index in self.indices.items() if key in reads and not self.program.defines(index)]
        keys = [key for key in keys if key not in self.fixed and (key not in self.sizes or self._is_ranged(key))]
        return sorted(keys, key=lambda key: (len(self._keys(self._domain(key).upper) & set(keys)), key))

    def _of_kind(self, kind: type | tuple[type, ...]) -> list[Basic]:
        kinds = {each for each in self._kinds if issubclass(each, kind)}
        return [part for part in self._parts if type(part) in kinds] if kinds else []

    def _is_bounded_by_variables(self, key: str) -> bool:
        return key in self._reached and any(bound.code.reads for bound in self.region(key).bounds)

    def _is_ranged(self, key: str) -> bool:
        return key in self._heads and self._domain(key).upper != oo

    def _follow(self) -> None:
        """Adds what the domains and the conditions of the variables bring in, until nothing more comes."""
        waiting = [part for condition in self.context.conditions for part in sympy.And.make_args(condition)]
        queue = sorted(self.reads)
        while queue:
            key = queue.pop()
            if key in self._reached or key in self.fixed:
                continue
            self._reached.add(key)
            domains = [self.context.domains[head] for head in self._heads.get(key, ())]
            joined = [condition for condition in waiting if key in self._keys(condition)]
            waiting = [condition for condition in waiting if condition not in joined]
            self.conditions += joined
            for expr in (*joined, *(end for domain in domains for end in (domain.lower, domain.upper))):
                self._parts += self.program.parts(expr)
                queue += sorted(self._keys(expr))
        self.conditions.sort(key=lambda condition: not condition.is_Equality)

    def _keys(self, *exprs: Basic) -> frozenset[str]:
        keys: set[str] = set()
        for expr in exprs:
            try:
                keys |= self.program.compile(expr).reads if not expr.is_Number else frozenset()
            except (Undecided, ShapeError):
                keys |= set(map(key_of, free_variables(expr)))
        return frozenset(keys)

    def _domain(self, key: str) -> Domain:
        return self.context.domains[self._heads[key][0]] if key in self._heads else REAL

    def _region(self, key: str, head: Expr | None, is_positive: bool) -> Region:
        domain = REAL if head is None else self.context.domains[head]
        domain = POSITIVE if is_positive and domain == REAL else domain
        counts = key in self.sizes or key in self._keys(*self._subscripts)
        if counts and domain == REAL:
            domain = self._customary(key)
        region = Region(domain.integer or counts, points=list(map(self.program.compile, domain.points)))
        ends = (domain.lower, False, domain.includes_lower), (domain.upper, True, domain.includes_upper)
        for end, is_upper, included in ends:
            if end not in (oo, -oo):
                region.bounds.append(
                    Bound(self.program.compile(end), is_upper, included or domain.integer, _formals(head))
                )
        for condition in self.conditions:
            if isinstance(condition, Relational) and condition.rel_op in ("<", "<=", ">", ">="):
                region.bounds += self._stated_bounds(key, condition)
        return region

    def _customary(self, key: str) -> Domain:
        """An undeclared index ranges as the other indices of its vectors do, and any other count from 1 up."""
        for position, length in self.matrices.positions.items():
            if str(position) == key and key not in self.sizes:
                return Domain(S.One, length, integer=True)
        if key not in self.sizes:
            vectors = {(e.base, place) for e in self._entries for place, i in enumerate(e.indices) if str(i) == key}
            spans = {index: Domain(first, last, integer=True) for index, first, last in reversed(self._ranges)}
            for entry in self._entries:
                for place, index in enumerate(entry.indices):
                    if (entry.base, place) in vectors and index in spans:
                        return spans[index]
        return Domain(S.One, integer=True)

    def _stated_bounds(self, key: str, condition: Relational) -> list[Bound]:
        """A condition such as a > 100 is a bound to draw within, which rejection alone might never meet."""
        bounds = []
        for side, other, is_upper in ((condition.lts, condition.gts, True), (condition.gts, condition.lts, False)):
            if isinstance(side, Symbol) and key_of(side) == key and other not in (oo, -oo):
                reads = self._keys(other)
                if self.matrices.lengths and key in self.sizes and not reads <= self.sizes | self.fixed.keys():
                    continue  # in ν > D, it is ν that has to make room
                if key not in reads and reads.isdisjoint(self.indices):
                    bounds.append(Bound(self.program.compile(other), is_upper, "=" in condition.rel_op, ()))
        return bounds


def _is_threshold(expr: Basic) -> bool:
    """Counting data has no regions."""
    return not (isinstance(expr, Indicator) and expr.args[0].is_Equality and expr.has(Indexed))


def _formals(head: Expr | None) -> tuple[str, ...]:
    return tuple(map(str, head.indices)) if isinstance(head, Indexed | Matrix) else ()


def _covers(head: Expr, index: tuple[int, ...]) -> bool:
    if not isinstance(head, Indexed | Matrix):
        return True
    return all(not formal.is_Integer or formal == i for formal, i in zip(head.indices, index, strict=False))
