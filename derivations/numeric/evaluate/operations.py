"""Compiled numbers, arithmetic, functions and conditions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

import sympy
from msgspec.structs import replace
from sympy import Basic
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from derivations.notation import spelt
from derivations.numeric.evaluate.arithmetic import Number
from derivations.numeric.evaluate.frame import Code, Frame, Run
from derivations.numeric.evaluate.numerals import numeral_value
from derivations.numeric.evaluate.obstacles import LogOfZero, Pole, Undecided, Undefined
from derivations.phrases import words
from derivations.terms import written

# The commonest operations run their parts themselves, which spares a call at every node of an integral.
_DIRECT: dict[type, Callable[..., Run]] = {
    written.Minus: lambda a: lambda frame: -a(frame),
    written.Over: lambda a, b: lambda frame: frame.math.quotient(a(frame), b(frame)),
    written.Power: lambda a, b: lambda frame: frame.math.power(a(frame), b(frame)),
    sympy.Pow: lambda a, b: lambda frame: frame.math.power(a(frame), b(frame)),
    sympy.exp: lambda a: lambda frame: frame.math.function("exp", a(frame)),
}
_FUNCTIONS: dict[type, Callable[..., Number]] = {
    sympy.log: lambda m, a, *base: m.quotient(m.log(a), m.log(*base)) if base else m.log(a),
    sympy.Not: lambda m, *truths: 1 - truths[0],
    sympy.And: lambda m, *truths: min(truths),
    sympy.Or: lambda m, *truths: max(truths),
}
_COSTLY: dict[type, Callable[..., Number]] = {
    sympy.gamma: lambda m, a: m.gamma(a),
    sympy.factorial: lambda m, a: m.gamma(m.total([a, 1])),
    sympy.loggamma: lambda m, a: m.log(m.gamma(a)),
    sympy.beta: lambda m, a, *b: m.beta(a, *(b or [a])),
    sympy.binomial: lambda m, a, b: m.binomial(a, b),
    sympy.polygamma: lambda m, order, a: m.function("psi", order, a),
    sympy.digamma: lambda m, a: m.function("psi", 0, a),
    sympy.trigamma: lambda m, a: m.function("psi", 1, a),
}
_KINKED = {sympy.Abs: "abs", sympy.sign: "sign", sympy.Max: "max", sympy.Min: "min", sympy.floor: "floor"}
# What mpmath knows by the same name as SymPy.
_SHARED = (
    sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.asin, sympy.acos, sympy.atan, sympy.sinh, sympy.cosh,
    sympy.tanh, sympy.asinh, sympy.acosh, sympy.atanh, sympy.erf, sympy.erfc, sympy.erfinv,
)  # fmt: skip
_CONSTANTS = {sympy.pi: "pi", sympy.E: "e", sympy.EulerGamma: "euler"}


def number(expr: Basic) -> Code:
    match expr:
        case sympy.Rational():
            return _constant(Fraction(expr.p, expr.q))
        case sympy.Float():
            return _constant(Fraction(str(expr)))
        case written.Numeral():
            return _constant(numeral_value(expr)[0])
        case BooleanAtom():
            return _constant(Fraction(bool(expr)))
    if (name := _CONSTANTS.get(expr)) is None:
        raise Undecided(words("undecided.not_finite", what=spelt(expr)))
    return Code(lambda frame: frame.math.constant(name))


def operation(expr: Basic, parts: list[Code]) -> Code:
    """The expression's own function, applied to the code of its arguments."""
    kind = type(expr)
    if isinstance(expr, sympy.Add | written.Terms):
        return _total(parts)
    if isinstance(expr, sympy.Mul | written.Factors):
        return _product(parts)
    if isinstance(expr, Relational) or kind in _KINKED:
        return _kinked(_KINKED.get(kind) or expr.rel_op, parts)
    if kind is sympy.ceiling:
        negated = _DIRECT[written.Minus]
        return _direct(negated, [_kinked("floor", [_direct(negated, parts, 0)])], 0)
    if kind is written.Power and expr.args[0] == sympy.E:
        return _direct(_DIRECT[sympy.exp], parts[1:], 0)
    if kind in _DIRECT:
        return _direct(_DIRECT[kind], parts)
    if function := _FUNCTIONS.get(kind) or _COSTLY.get(kind):
        return _direct(partial(_calling, function), parts, work=8 if kind in _COSTLY else 1)
    if kind in _SHARED:
        return _direct(partial(_calling, lambda m, a: m.function(kind.__name__, a)), parts, work=20)
    raise Undecided(words("undecided.not_supported", what=kind.__name__))


def _constant(value: Fraction) -> Code:
    if value.denominator == 1 and abs(value) < 1 << 64:
        integer = value.numerator
        return Code(lambda frame: integer)
    converted: dict[int, Number] = {}

    def run(frame: Frame) -> Number:
        if (number := converted.get(frame.math.digits)) is None:
            number = converted[frame.math.digits] = frame.math.number(value)
        return number

    return Code(run)


def hoisted(parts: list[Code]) -> list[Code]:
    """The parts, of which those that read less than the whole are memoised: a loop may leave them unchanged."""
    if len(parts) < 2:
        return parts
    reads = frozenset().union(*[part.reads for part in parts])
    return [part.memoised(is_shared=False) if part.reads < reads else part for part in parts]


def _direct(build: Callable[..., Run], parts: list[Code], work: int = 1) -> Code:
    """The code that ``build`` makes of the runs of the parts, which costs this many extra operations."""
    parts = hoisted(parts)
    code = Code.of(build(*[part.run for part in parts]), parts)
    code.size += work
    return code


def _calling(function: Callable[..., Number], *runs: Run) -> Run:
    """For a function of the arithmetic and the values of the parts."""
    match runs:
        case [only]:
            return lambda frame: function(frame.math, only(frame))
        case [first, second]:
            return lambda frame: function(frame.math, first(frame), second(frame))
    return lambda frame: function(frame.math, *[run(frame) for run in runs])


def _values_of(parts: list[Code]) -> Callable[[Frame], Sequence[Number]]:
    """Most sums and products are short, and a loop would take longer than their arithmetic."""
    match runs := [part.run for part in parts]:
        case [a, b]:
            return lambda frame: (a(frame), b(frame))
        case [a, b, c]:
            return lambda frame: (a(frame), b(frame), c(frame))
    return lambda frame: [run(frame) for run in runs]


def _total(parts: list[Code]) -> Code:
    parts = hoisted(parts)
    if len(parts) == 2:
        a, b = parts[0].run, parts[1].run
        return Code.of(lambda frame: frame.math.total((a(frame), b(frame))), parts)
    terms = _values_of(parts)
    return Code.of(lambda frame: frame.math.total(terms(frame)), parts)


def _product(parts: list[Code]) -> Code:
    """A product in which 0 log 0 is 0, and so is an indicator of 0 times a factor that is undefined off its support."""
    parts = hoisted(parts)
    factors, is_pair, a, b = _values_of(parts), len(parts) == 2, parts[0].run, parts[-1].run

    def run(frame: Frame) -> Number:
        try:
            return frame.math.product((a(frame), b(frame)) if is_pair else factors(frame))
        except Pole:
            raise
        except Undefined as error:
            if any(_vanishes(part, frame) for part in parts if part.kinked or isinstance(error, LogOfZero)):
                return 0
            raise

    return Code.of(run, parts)


def _vanishes(factor: Code, frame: Frame) -> bool:
    with suppress(Undefined):
        return not factor.run(frame)
    return False


def _kinked(name: str, parts: list[Code]) -> Code:
    """A function with steps or corners, whose branch goes into the trace. A relation is 1 or 0."""
    parts = hoisted(parts)
    operands = _values_of(parts)

    def run(frame: Frame) -> Number:
        value, branch = frame.math.switch(name, *operands(frame))
        if frame.trace is not None:
            frame.trace.append(branch)
        return value

    code = Code.of(run, parts)
    return replace(code, kinked=True, switches=code.reads)


def cases(pieces: list[tuple[Code, ...]]) -> Code:
    """The first value whose condition holds. The others need not be defined."""

    def run(frame: Frame) -> Number:
        for value, condition in pieces:
            if condition.run(frame):
                return value.run(frame)
        raise Undefined(words("undefined.no_case"))

    return replace(Code.of(run, [part for piece in pieces for part in piece]), kinked=True)
