"""Compiles expressions, just as they are written, into closures. It simplifies nothing and shares no algebra."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache, partial

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from derivations.notation import spelt
from derivations.numeric.evaluate import calculus, operations, variables
from derivations.numeric.evaluate.arithmetic import FLOATING, Number, Undecided, whole
from derivations.numeric.evaluate.frame import Code, Frame, Index, Vector, key_of
from derivations.numeric.evaluate.numerals import numeral_value
from derivations.phrases import words
from derivations.terms import nodes, written
from derivations.terms.binding import peel
from derivations.terms.columns import column_of
from derivations.terms.context import Context
from derivations.terms.symbols import owner

_FUNCTIONS: dict[type, Callable[..., Number]] = {
    written.Minus: lambda m, a: -a,
    written.Over: lambda m, a, b: m.quotient(a, b),
    written.Power: lambda m, a, b: m.power(a, b),
    sympy.Pow: lambda m, a, b: m.power(a, b),
    sympy.exp: lambda m, a: m.function("exp", a),
    sympy.log: lambda m, a, *base: m.quotient(m.log(a), m.log(*base)) if base else m.log(a),
    sympy.Not: lambda m, a: 1 - a,
    sympy.And: lambda m, *truths: min(truths),
    sympy.Or: lambda m, *truths: max(truths),
}
_COSTLY: dict[type, Callable[..., Number]] = {
    sympy.gamma: lambda m, a: m.gamma(a),
    sympy.factorial: lambda m, a: m.gamma(a + 1),
    sympy.loggamma: lambda m, a: m.log(m.gamma(a)),
    sympy.beta: lambda m, a, *b: m.beta(a, *(b or [a])),
    sympy.binomial: lambda m, a, b: m.binomial(a, b),
    sympy.polygamma: lambda m, order, a: m.function("psi", order, a),
    sympy.digamma: lambda m, a: m.function("psi", 0, a),
    sympy.trigamma: lambda m, a: m.function("psi", 1, a),
}
_KINKED: dict[type, Callable[..., tuple[Number, object]]] = {
    sympy.Abs: lambda m, a: (abs(a), a > 0),
    sympy.sign: lambda m, a: ((a > 0) - (a < 0), a > 0),
    sympy.Max: lambda m, *values: (max(values), values.index(max(values))),
    sympy.Min: lambda m, *values: (min(values), values.index(min(values))),
    sympy.floor: operations.floor,
    sympy.ceiling: lambda m, a: (-operations.floor(m, -a)[0],) * 2,
}
_RANGES = {
    sympy.Sum: operations.add_up,
    sympy.Product: operations.multiply_up,
    nodes.Smallest: operations.ranked(Fraction(0)),
    nodes.Median: operations.ranked(Fraction(1, 2)),
    nodes.Largest: operations.ranked(Fraction(1)),
}
# What mpmath knows by the same name as SymPy.
_SHARED = (
    sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.asin, sympy.acos, sympy.atan, sympy.sinh, sympy.cosh,
    sympy.tanh, sympy.asinh, sympy.acosh, sympy.atanh, sympy.erf, sympy.erfc, sympy.erfinv,
)  # fmt: skip
_CONSTANTS = {sympy.pi: "pi", sympy.E: "e", sympy.EulerGamma: "euler"}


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

    def compile(self, expr: Basic) -> Code:
        """Raises ``Undecided`` if the expression holds something that has no value."""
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
        if isinstance(expr, Symbol | Indexed | AppliedUndef | nodes.Term):
            head = self._context.head_of(expr)
            if head is not None:
                yield self._context.definitions[head]
        if not isinstance(expr, IndexedBase | nodes.Term):
            yield from expr.args

    def _build(self, expr: Basic) -> Code:
        kind = type(expr)
        match expr:
            case sympy.Rational() | sympy.Float():
                return operations.constant(Fraction(str(expr)) if expr.is_Float else Fraction(expr.p, expr.q))
            case written.Numeral():
                return operations.constant(numeral_value(expr)[0])
            case BooleanAtom():
                return operations.constant(Fraction(bool(expr)))
            case Symbol():
                return self._symbol(expr)
            case IndexedBase():
                return self._vector(expr)
            case Indexed():
                return self._entry(expr)
            case AppliedUndef() | nodes.Term():
                return self._call(expr)
            case written.Bracket() | nodes.Indicator():
                return self.compile(expr.args[0])
            case nodes.Density():
                return self.compile(expr.formula)
            case written.Power() if expr.args[0] == sympy.E:
                return operations.applied(_FUNCTIONS[sympy.exp], [self.compile(expr.args[1])])
            case sympy.Sum() | sympy.Product() | sympy.Integral() | nodes.OrderStatistic():
                return self._ranged(expr)
            case nodes.Partial() | nodes.At() | sympy.Limit() | nodes.SimplexIntegral():
                return self._pointed(expr)
            case sympy.Piecewise():
                return operations.cases([(self.compile(value), self.compile(when)) for value, when in expr.args])
            case sympy.NumberSymbol() if expr in _CONSTANTS:
                name = _CONSTANTS[expr]
                return Code(lambda frame: frame.math.constant(name))
        parts = [self.compile(arg) for arg in expr.args]
        if isinstance(expr, sympy.Add | written.Terms):
            return operations.total(parts)
        if isinstance(expr, sympy.Mul | written.Factors):
            return operations.product(parts)
        if isinstance(expr, Relational):
            return operations.relation(expr.rel_op, *parts)
        if kind in _FUNCTIONS:
            return operations.applied(_FUNCTIONS[kind], parts, work=1)
        if kind in _COSTLY:
            return operations.applied(_COSTLY[kind], parts, work=8)
        if kind in _KINKED:
            return operations.kinked(_KINKED[kind], parts)
        if kind in _SHARED:
            return operations.applied(lambda m, a: m.function(kind.__name__, a), parts, work=20)
        raise Undecided(
            words("undecided.not_finite", what=spelt(expr))
            if expr.is_Atom
            else words("undecided.not_supported", what=kind.__name__)
        )

    def _definition(self, head: Expr) -> Code:
        if head in self._underway:
            raise Undecided(words("undecided.circular", what=spelt(head)))
        self._underway.add(head)
        try:
            return self.compile(self._context.definitions[head]).memoised()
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

    def _entries(self, base: IndexedBase) -> tuple[Vector, list[Code]]:
        """How to find the entries of a vector that is not bound, and the code that this runs."""
        key = key_of(base)
        heads = [head for head in self._context.definitions if isinstance(head, Indexed) and head.base == base]
        # A definition of a single entry comes before one of all entries, and a later one before an earlier.
        heads = sorted(heads, key=lambda head: -len(head.atoms(Symbol)))[::-1]
        cases = [
            ([key_of(i) if i.is_Symbol else self.compile(i) for i in h.indices], self._definition(h)) for h in heads
        ]

        def entry(frame: Frame, index: Index) -> Number:
            for formals, body in cases:
                pairs = list(zip(formals, index, strict=False))
                if len(formals) == len(index) and all(isinstance(f, str) or f.run(frame) == i for f, i in pairs):
                    return body.run(frame.binding({f: i for f, i in pairs if isinstance(f, str)}))
            return frame.free(key, index)

        parts = [Code.of(body.run, [], body, [f for f in formals if isinstance(f, str)]) for formals, body in cases]
        return entry, [Code(lambda frame: entry, frozenset({key})), *parts]

    def _vector(self, base: IndexedBase) -> Code:
        key = key_of(base)
        unbound, parts = self._entries(base)
        return Code.of(lambda frame: frame.bound.get(key, unbound), parts)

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
        if any(isinstance(formal, IndexedBase) != isinstance(actual, IndexedBase) for formal, actual in pairs):
            raise Undecided(words("undecided.mismatch", what=spelt(use), head=spelt(head)))
        assignments = [(self._variable(formal), self.compile(actual)) for formal, actual in pairs]
        return variables.assigned(self._definition(head), assignments) if pairs else self._definition(head)

    def _variable(self, expr: Basic) -> variables.Variable:
        code = self.compile(expr)
        match expr:
            case Symbol() | IndexedBase():
                return variables.whole_variable(key_of(expr), code)
            case Indexed():
                indices = [self.compile(index) for index in expr.indices]
                return variables.entry_variable(key_of(expr), code, self.compile(expr.base), indices)
            case sympy.Pow() | written.Power():
                return variables.power_variable(code, self._variable(expr.args[0]), self.compile(expr.args[1]))
            case written.Bracket():
                return self._variable(expr.args[0])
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
        if isinstance(expr, sympy.Integral):
            return calculus.integral(body, self._variable(bound), first, last)
        if isinstance(first, Code) and isinstance(last, Code):
            columns = cache(lambda: self._columns(inner, bound))
            combine, at_once = _RANGES[type(expr)], partial(self._in_bulk, type(expr), inner, bound)
            return operations.ranged(combine, body, key_of(bound), [first, last], columns, at_once).memoised()
        if not isinstance(expr, sympy.Sum) or first == math.inf or last == -math.inf:
            raise Undecided(words("undecided.endless", what=spelt(expr)))
        return calculus.series(body, self._variable(bound), first, last)

    def _in_bulk(self, kind: type, body: Expr, index: Symbol, frame: Frame, span: range) -> Number | None:
        reads = self.compile(body).reads
        columns = [column_of(entries) for entries in map(frame.source.column, reads) if entries]
        in_floats = frame.math is FLOATING and frame.trace is None
        if key_of(index) not in reads or not any(c.is_bulky or (in_floats and c.is_worth_an_array) for c in columns):
            return None
        from derivations.numeric.evaluate.bulk import Rows  # NumPy is slow to load

        return Rows(self._context, self.compile, frame, index, span).combined(kind, body)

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
            for variable in expr.args[1:]:
                code = calculus.partial(code, self._variable(variable))
            return code
        if isinstance(expr, nodes.SimplexIntegral):
            return calculus.simplex_integral(code, key_of(bound), self.compile(rest[0]))
        if isinstance(expr, sympy.Limit):
            sides = [{"+": 1, "-": -1}[side] for side in str(rest[1])]
            return calculus.limit(code, self._variable(bound), self._end(rest[0]), sides)
        value = self.compile(rest[0])
        if isinstance(bound, IndexedBase) != isinstance(rest[0], IndexedBase):
            raise Undecided(words("undecided.cannot_be", what=spelt(bound), value=spelt(rest[0])))
        if isinstance(bound, Indexed) and all(index.is_Symbol for index in bound.indices):
            bound, value = bound.base, variables.pattern([key_of(index) for index in bound.indices], value)
        return variables.assigned(code, [(self._variable(bound), value)])
