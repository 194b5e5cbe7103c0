"""Compiles expressions, just as they are written, into closures. It simplifies nothing and shares no algebra."""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from derivations.columns import column_of
from derivations.notation import spelt
from derivations.numeric.compile import matrices as matrix_nodes
from derivations.numeric.compile import matrix_variables
from derivations.numeric.compile.matrices import holds_matrices, is_matrix_valued
from derivations.numeric.evaluate import calculus, operations, ranges, variables
from derivations.numeric.evaluate.arithmetic import FLOATING, Number, whole
from derivations.numeric.evaluate.frame import Code, Frame, Index, Vector, key_of
from derivations.numeric.evaluate.obstacles import Undecided
from derivations.numeric.linear import operations as linear
from derivations.numeric.linear.named import named
from derivations.phrases import words
from derivations.terms import nodes, written
from derivations.terms.binding import peel
from derivations.terms.context import Context
from derivations.terms.matrices import Entry, Inverse, Matrix, MatrixNode, MultivariateGamma, Stack, Transpose, shape_of
from derivations.terms.symbols import owner


def program_for(context: Context) -> "Program":
    """The compiler for a context's definitions. Contexts that define the same share it, and so their compiled code."""
    return _program(tuple(item for item in context.definitions.items() if owner(item[0]) not in context.values))


@lru_cache(maxsize=64)
def _program(definitions: tuple[tuple[Expr, Expr], ...]) -> "Program":
    return Program(Context(definitions=dict(definitions)))


class Program:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._compiled: dict[Basic, Code] = {}
        self._parts: dict[Basic, tuple[Basic, ...]] = {}
        self._underway: set[Expr] = set()
        self._builders: dict[Any, Callable[[Any], Code]] = {
            Symbol: self._symbol,
            IndexedBase: self._vector,
            Indexed: self._entry,
            Matrix: self._matrix,
            AppliedUndef | nodes.Term: self._call,
            sympy.Atom | BooleanAtom | written.Numeral: operations.number,
            written.Bracket | nodes.Indicator: lambda wrapped: self.compile(wrapped.args[0]),
            nodes.Density: lambda density: self.compile(density.formula),
            sympy.Piecewise: lambda cases: operations.cases([tuple(map(self.compile, c.args)) for c in cases.args]),
            sympy.Sum | sympy.Product | sympy.Integral | nodes.OrderStatistic | Stack: self._ranged,
            nodes.Partial | nodes.At | sympy.Limit | nodes.SimplexIntegral: self._pointed,
        }

    def compile(self, expr: Basic) -> Code:
        """Raises ``Undecided`` if the expression holds something that has no value, or ``ShapeError``."""
        if (code := self._compiled.get(expr)) is None:
            code = self._compiled[expr] = self._build(expr)
        return code

    def parts(self, expr: Basic) -> tuple[Basic, ...]:
        """All subexpressions, with those of the definitions that they lead to."""
        if (parts := self._parts.get(expr)) is None:
            found, queue = {expr: None}, [expr]
            for part in queue:
                fresh = [inner for inner in self._inside(part) if inner not in found]
                found.update(dict.fromkeys(fresh))
                queue += fresh
            parts = self._parts[expr] = tuple(found)
        return parts

    def defines(self, variable: Expr) -> bool:
        return self._context.head_of(variable) is not None

    def _inside(self, expr: Basic) -> Iterator[Basic]:
        if isinstance(expr, Symbol | Indexed | Matrix | AppliedUndef | nodes.Term):
            head = self._context.head_of(expr)
            if head is not None:
                yield self._context.definitions[head]
        if isinstance(expr, Matrix):
            yield from (*expr.indices, *expr.shape)
        elif not isinstance(expr, IndexedBase | nodes.Term):
            yield from expr.args

    def _build(self, expr: Basic) -> Code:
        is_matrix = is_matrix_valued(expr)
        for kinds, build in self._builders.items():
            if isinstance(expr, kinds):
                return matrix_nodes.fitted(build(expr), self._size(expr)) if is_matrix else build(expr)
        compares_matrices = isinstance(expr, Relational) and any(map(is_matrix_valued, expr.args))
        if is_matrix or compares_matrices or isinstance(expr, MatrixNode | MultivariateGamma):
            return matrix_nodes.operation(expr, self.compile)
        return operations.operation(expr, [self.compile(arg) for arg in expr.args])

    def _size(self, expr: Expr) -> Code:
        return matrix_nodes.size(expr, self.compile)

    def _definition(self, head: Expr) -> Code:
        if is_matrix_valued(body := self._context.definitions[head]) and not is_matrix_valued(head):
            raise Undecided(words("undecided.cannot_be", what=spelt(head), value=spelt(body)))
        if head in self._underway:
            raise Undecided(words("undecided.circular", what=spelt(head)))
        self._underway.add(head)
        try:
            return self.compile(body).memoised()
        finally:
            self._underway.discard(head)

    def _symbol(self, symbol: Symbol) -> Code:
        key = key_of(symbol)
        place = (key, ())

        def read(frame: Frame) -> Number:
            if key in frame.bound:
                return frame.bound[key]
            return frame.known[place] if place in frame.known else frame.free(key)

        own = Code(read, frozenset({key}))
        if symbol not in self._context.definitions:
            return own
        body = self._definition(symbol)
        return Code.of(lambda frame: frame.bound[key] if key in frame.bound else body.run(frame), [own, body])

    def _entries(self, base: IndexedBase, matrix: Matrix | None = None) -> tuple[Vector, list[Code]]:
        """How to find the entries of a vector that is not bound, and the code that this runs.

        If the name is that of a matrix, each entry is a whole matrix.
        """
        key, size = key_of(base), [] if matrix is None else [self._size(matrix)]
        heads = [head for head in self._context.definitions if isinstance(head, Indexed | Matrix) and head.base == base]
        if any(isinstance(head, Matrix) != bool(size) for head in heads):
            raise Undecided(words("undecided.two_meanings", what=spelt(base)))
        is_vector = matrix is not None and matrix.shape[1] == 1
        # A definition of a single entry comes before one of all entries, and a later one before an earlier.
        heads = sorted(heads, key=lambda head: -len(sympy.Tuple(base, *head.indices).atoms(Symbol)))[::-1]
        cases = [
            ([key_of(i) if i.is_Symbol else self.compile(i) for i in h.indices], self._definition(h)) for h in heads
        ]

        def entry(frame: Frame, index: Index) -> Number:
            for formals, body in cases:
                pairs = list(zip(formals, index, strict=False))
                if len(formals) == len(index) and all(isinstance(f, str) or f.run(frame) == i for f, i in pairs):
                    return body.run(frame.binding({f: i for f, i in pairs if isinstance(f, str)}))
            return named(frame, key, index, size[0].run(frame), is_vector) if size else frame.free(key, index)

        parts = [Code.of(body.run, [], body, [f for f in formals if isinstance(f, str)]) for formals, body in cases]
        return entry, [Code(lambda frame: entry, frozenset({key})), *parts, *size]

    def _vector(self, base: IndexedBase, matrix: Matrix | None = None) -> Code:
        key = key_of(base)
        unbound, parts = self._entries(base, matrix)
        return Code.of(lambda frame: frame.bound.get(key, unbound), parts)

    def _matrix(self, matrix: Matrix) -> Code:
        family, indices = self._vector(matrix.base, matrix), list(map(self.compile, matrix.indices))

        def run(frame: Frame) -> Number:
            return family.run(frame)(frame, tuple(whole(index.run(frame)) for index in indices))

        return Code.of(run, [family, *indices])

    def _entry(self, entry: Indexed) -> Code:
        key = key_of(entry)
        unbound, parts = self._entries(entry.base)
        indices = [self.compile(index) for index in entry.indices]
        first, *others = (index.run for index in indices)

        def run(frame: Frame) -> Number:
            index = (
                (whole(first(frame)), *[whole(other(frame)) for other in others]) if others else (whole(first(frame)),)
            )
            return frame.bound.get(key, unbound)(frame, index)

        return Code.of(run, parts + indices)

    def _call(self, use: Expr) -> Code:
        head = self._context.head_of(use)
        if head is None:
            raise Undecided(words("undecided.not_defined", what=spelt(use)))
        pairs = [(formal, actual) for formal, actual in zip(head.args, use.args, strict=True) if formal != actual]
        if not all(_can_take(formal, actual) for formal, actual in pairs):
            raise Undecided(words("undecided.mismatch", what=spelt(use), head=spelt(head)))
        assignments = [(self.variable(formal), self.compile(actual)) for formal, actual in pairs]
        return variables.assigned(self._definition(head), assignments) if pairs else self._definition(head)

    def variable(self, expr: Basic) -> variables.Variable:
        code = self.compile(expr)
        match expr:
            case Symbol() | IndexedBase():
                return variables.whole_variable(key_of(expr), code)
            case Indexed():
                indices = [self.compile(index) for index in expr.indices]
                return variables.entry_variable(key_of(expr), code, self.compile(expr.base), indices)
            case sympy.Pow() | written.Power():
                return variables.power_variable(code, self.variable(expr.args[0]), self.compile(expr.args[1]))
            case written.Bracket():
                return self.variable(expr.args[0])
            case Matrix():
                family, indices = self._vector(expr.base, expr), list(map(self.compile, expr.indices))
                return matrix_variables.matrix_variable(key_of(expr), code, self._size(expr), family, indices)
            case Transpose() | Inverse():
                involution = linear.inverse if isinstance(expr, Inverse) else linear.transposed
                return matrix_variables.mirrored_variable(code, self.variable(expr.args[0]), involution)
            case Entry(args=[matrix, row, column]):
                place = self.compile(row), self.compile(column)
                return matrix_variables.entry_variable(code, self.variable(matrix), *place, _is_symmetric(matrix))
        raise Undecided(words("undecided.not_a_variable", what=spelt(expr)))

    def _end(self, expr: Expr) -> calculus.End:
        if isinstance(expr, written.Minus) and expr.args[0] == sympy.oo:
            return -math.inf
        return float(expr) if expr in (sympy.oo, -sympy.oo) else self.compile(expr)

    def _ranged(self, expr: Expr) -> Code:
        if len(expr.args[-1]) != 3:
            raise Undecided(words("undecided.no_limits"))
        inner, bound, *limits = peel(expr)
        body, (first, last) = self.compile(inner), map(self._end, limits)
        if is_matrix_valued(bound):
            raise Undecided(words("undecided.not_a_variable", what=spelt(bound)))
        is_matrix = isinstance(expr, Stack) or is_matrix_valued(expr)
        if isinstance(expr, sympy.Integral):
            return calculus.integral(body, self.variable(bound), first, last)
        if isinstance(first, Code) and isinstance(last, Code):
            columns = cache(lambda: None if isinstance(expr, Stack) else self._columns(inner, bound))
            at_once = partial(self._in_bulk, type(expr), inner, key_of(bound))
            combine = partial(matrix_nodes.combined if is_matrix else ranges.combined, type(expr))
            return ranges.ranged(combine, body, key_of(bound), [first, last], columns, at_once).memoised()
        if is_matrix or not isinstance(expr, sympy.Sum) or first == math.inf or last == -math.inf:
            raise Undecided(words("undecided.endless", what=spelt(expr)))
        return calculus.series(body, self.variable(bound), first, last)

    def _in_bulk(self, kind: type, body: Expr, index: str, frame: Frame, span: range) -> Number | None:
        code = self.compile(body)
        if kind is Stack or any(map(holds_matrices, self.parts(body))):
            if not frame.source.is_approximate(code) or (index not in code.reads and kind is not Stack):
                return None
            from derivations.numeric.linear.batches import in_batches  # NumPy is slow to load

            return in_batches(kind, kind is Stack or is_matrix_valued(body), code, index, frame, span)
        columns = [column_of(entries) for entries in map(frame.source.column, code.reads) if entries]
        in_floats = frame.math is FLOATING and frame.trace is None
        if index not in code.reads or not any(c.is_bulky or (in_floats and c.is_worth_an_array) for c in columns):
            return None
        from derivations.numeric.evaluate.bulk import at_once  # NumPy is slow to load

        return at_once(kind, code, index, self.parts(body), frame, span)

    def _columns(self, body: Expr, index: Symbol) -> list[str] | None:
        """The vectors that an index selects from, or None if the body uses it in any other way."""
        if key_of(index) not in self.compile(body).reads:
            return []
        users = [part for part in self.parts(body) if index in self._inside(part) and not isinstance(part, sympy.Tuple)]
        if body == index or not all(isinstance(user, Indexed) and user.indices == (index,) for user in users):
            return None
        return sorted({key_of(user) for user in users})

    def _pointed(self, expr: Expr) -> Code:
        body, bound, *rest = expr.args
        code = self.compile(body)
        if isinstance(expr, nodes.Partial):
            return self._partial(expr)
        if isinstance(expr, nodes.SimplexIntegral):
            return calculus.simplex_integral(code, key_of(bound), self.compile(rest[0]))
        if isinstance(expr, sympy.Limit):
            sides = [{"+": 1, "-": -1}[side] for side in str(rest[1])]
            return calculus.limit(code, self.variable(bound), self._end(rest[0]), sides)
        value = self.compile(rest[0])
        if not _can_take(bound, rest[0]):
            raise Undecided(words("undecided.cannot_be", what=spelt(bound), value=spelt(rest[0])))
        if isinstance(bound, Indexed) and all(index.is_Symbol for index in bound.indices):
            bound, value = bound.base, variables.pattern([key_of(index) for index in bound.indices], value)
        if isinstance(bound, Matrix) and bound.indices and all(index.is_Symbol for index in bound.indices):
            family = variables.whole_variable(key_of(bound), self._vector(bound.base, bound))
            return variables.assigned(code, [(family, variables.pattern(list(map(key_of, bound.indices)), value))])
        return variables.assigned(code, [(self.variable(bound), value)])

    def _partial(self, derivative: nodes.Partial) -> Code:
        *earlier, by = derivative.args
        body = nodes.Partial(*earlier) if earlier[1:] else earlier[0]
        code, variable, are_matrices = self.compile(body), self.variable(by), list(map(is_matrix_valued, (body, by)))
        if not any(are_matrices):
            return calculus.partial(code, variable)
        layout = "like" if not all(are_matrices) else "columns" if shape_of(by)[0] == 1 else "rows"
        return matrix_variables.partial(code, variable, _is_symmetric(by), layout)


def _can_take(variable: Expr, value: Expr) -> bool:
    is_list = isinstance(variable, IndexedBase)
    return is_list == isinstance(value, IndexedBase) and (is_matrix_valued(variable) or not is_matrix_valued(value))


def _is_symmetric(variable: Expr) -> bool:
    if isinstance(variable, Transpose | Inverse | written.Bracket):
        return _is_symmetric(variable.args[0])
    return isinstance(variable, Matrix) and variable.structure.is_symmetric
