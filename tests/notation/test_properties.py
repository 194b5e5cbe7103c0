"""What must hold for any formula, tried on random ones."""

import math

import mpmath
import sympy
from sympy import Add, Mul, Pow, Symbol, exp

from derivations.notation import arrange, latex, lines
from derivations.reading.names.vocabulary import Vocabulary
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms
from tests.reading.formulas import read_formula

POSITIVE = {"a": 0.7, "p": 0.3, "N": 1.9, "theta": 1.3, "n": 2.6, "rate": 0.45}
NEGATIVE = {name: -number for name, number in POSITIVE.items()}
FOCUS = (Symbol("theta"),)
OPERATIONS = {
    Add: lambda *terms: sum(terms), Terms: lambda *terms: sum(terms),
    Mul: lambda *factors: math.prod(factors), Factors: lambda *factors: math.prod(factors),
    Pow: mpmath.power, Power: mpmath.power, Over: mpmath.fdiv, Minus: mpmath.fneg, Bracket: mpmath.mpmathify,
    exp: mpmath.exp, sympy.log: mpmath.log, sympy.gamma: mpmath.gamma, sympy.factorial: mpmath.factorial,
    sympy.Abs: abs,
}  # fmt: skip


def evaluated(expr, point):
    if expr.is_Symbol:
        return mpmath.mpf(point[expr.name])
    if isinstance(expr, Numeral):
        return mpmath.mpf(expr.digits)
    if isinstance(expr, sympy.Sum | sympy.Product):
        body, *inner, (index, first, last) = expr.args
        body = expr.func(body, *inner) if inner else body
        parts = [evaluated(body, {**point, index.name: i}) for i in range(first, last + 1)]
        return sum(parts) if isinstance(expr, sympy.Sum) else math.prod(parts)
    if not expr.args:
        return mpmath.mpf(float(expr))
    return mpmath.chop(OPERATIONS[expr.func](*(evaluated(arg, point) for arg in expr.args)), 1e-13)


def with_values(formulas, point):
    """The formulas that have a moderate value at the point; most must."""
    pairs = []
    for formula in formulas:
        try:
            value = evaluated(formula, point)
        except (ZeroDivisionError, ValueError, TypeError):
            continue
        if abs(value) < 1e9:
            pairs.append((formula, value))
    assert len(pairs) > len(formulas) / 2
    return pairs


def close(left, right):
    return mpmath.almosteq(left, right, rel_eps=1e-9, abs_eps=1e-9)


def read(source):
    return read_formula(source, vocabulary=Vocabulary(symbols=frozenset(POSITIVE)))


def test_arranging_keeps_the_value(random_formulas):
    for point in (POSITIVE, NEGATIVE):
        for formula, value in with_values(random_formulas, point):
            assert close(evaluated(arrange(formula), point), value), formula
            assert close(evaluated(arrange(formula, FOCUS), point), value), formula


def test_arranging_leaves_only_written_arithmetic_and_is_final(random_formulas):
    for formula in random_formulas:
        arranged = arrange(formula, FOCUS)
        assert not arranged.atoms(Add, Mul, Pow, exp)
        assert arrange(arranged) == arranged


def test_what_is_printed_reads_back(random_formulas):
    for formula, value in with_values(random_formulas, POSITIVE):
        assert close(evaluated(read(latex(formula)), POSITIVE), value), latex(formula)


def test_broken_lines_read_back(random_formulas):
    for formula, value in with_values(random_formulas, POSITIVE):
        source = " ".join(line.latex for line in lines(formula, 7))
        assert close(evaluated(read(source), POSITIVE), value), source
