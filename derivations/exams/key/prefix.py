"""Expressions as ``key.json`` stores them: ``mul:2 $N_1 pow:2 $N -1`` is N₁/N.

An operator comes before its arguments and says how many it has; ``$`` marks a symbol and ``@`` a vector. Keys of past
exams depend on these spellings, so that operators may be added but never changed.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Rational, S, Symbol, Tuple

from derivations.errors import InputError, OutOfReachError
from derivations.phrases import words
from derivations.terms import matrices
from derivations.terms.nodes import Indicator, Largest, Median, SimplexIntegral, Smallest
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Power, Terms, plain

_CONSTANTS = {"e": S.Exp1, "pi": S.Pi, "euler": S.EulerGamma, "oo": S.Infinity, "-oo": S.NegativeInfinity}
_CONSTANTS |= {"true": S.true, "false": S.false}
_STRUCTURES = {
    "add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "entry": Indexed, "list": Tuple,
    "sum": sympy.Sum, "product": sympy.Product, "integral": sympy.Integral, "simplex_integral": SimplexIntegral,
    "smallest": Smallest, "largest": Largest, "median": Median, "indicator": Indicator,
    "identity": matrices.Identity, "ones": matrices.Ones, "unit": matrices.Unit, "dot": matrices.Dot,
    "transpose": matrices.Transpose, "inverse": matrices.Inverse, "trace": matrices.Trace, "norm": matrices.Norm,
    "determinant": matrices.Determinant, "matrix_entry": matrices.Entry, "diagonal": matrices.Diagonal,
    "stack": matrices.Stack, "blocks": matrices.Blocks, "multivariate_gamma": matrices.MultivariateGamma,
    "and": sympy.And, "or": sympy.Or, "not": sympy.Not,
    "cases": sympy.Piecewise, "case": sympy.functions.elementary.piecewise.ExprCondPair,
}  # fmt: skip
_FUNCTIONS = {
    "=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
    "exp": sympy.exp, "log": sympy.log, "abs": sympy.Abs, "sign": sympy.sign, "max": sympy.Max, "min": sympy.Min,
    "floor": sympy.floor, "ceiling": sympy.ceiling, "factorial": sympy.factorial, "binomial": sympy.binomial,
    "gamma": sympy.gamma, "loggamma": sympy.loggamma, "polygamma": sympy.polygamma, "beta": sympy.beta,
    "erf": sympy.erf, "erfc": sympy.erfc, "erfinv": sympy.erfinv, "zeta": sympy.zeta,
    "sin": sympy.sin, "cos": sympy.cos, "tan": sympy.tan, "cot": sympy.cot,
    "asin": sympy.asin, "acos": sympy.acos, "atan": sympy.atan,
    "sinh": sympy.sinh, "cosh": sympy.cosh, "tanh": sympy.tanh,
}  # fmt: skip
# A named matrix is spelt by its structure: ``definite_matrix:3 @Sigma $D $D``.
_MATRICES = {f"{structure.name.lower()}_matrix": structure for structure in matrices.Structure}
_SPELLINGS = {meaning: spelling for spelling, meaning in (_CONSTANTS | _STRUCTURES | _FUNCTIONS).items()}
# Reading computes nothing, so that a damaged key cannot make it hang.
_BUILDERS: dict[str, Callable[..., Basic]] = {
    **_STRUCTURES,
    **{name: partial(function, evaluate=False) for name, function in _FUNCTIONS.items()},
    **{name: partial(matrices.Matrix, structure=structure) for name, structure in _MATRICES.items()},
    "add": Terms,
    "mul": Factors,
    "pow": Power,
}
_FRACTION = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")


def to_prefix(expr: Basic) -> str:
    return " ".join(_tokens(plain(expr)))


def from_prefix(text: str) -> Expr:
    tokens = iter(text.split())
    try:
        expr = _expression(tokens)
    except (StopIteration, LookupError, ValueError, TypeError, AttributeError, RecursionError, matrices.ShapeError):
        expr = None
    if expr is None or any(tokens):
        raise InputError(words("key_error.damaged", formula=text[:60]))
    return expr


def _tokens(expr: Basic) -> Iterator[str]:
    if isinstance(expr, Symbol | IndexedBase):
        yield ("$" if isinstance(expr, Symbol) else "@") + expr.name
    elif isinstance(expr, Rational):
        yield str(expr)
    elif isinstance(expr, matrices.Matrix):
        yield f"{expr.structure.name.lower()}_matrix:3"
        for arg in (expr.label, *expr.shape):
            yield from _tokens(arg)
    elif expr in _SPELLINGS:
        yield _SPELLINGS[expr]
    elif expr.func in _SPELLINGS:
        yield f"{_SPELLINGS[expr.func]}:{len(expr.args)}"
        for arg in expr.args:
            yield from _tokens(arg)
    else:
        raise OutOfReachError(words("key_error.unstorable", function=expr.func.__name__))


def _expression(tokens: Iterator[str]) -> Basic:
    word = next(tokens)
    if word[0] in "$@":
        return Symbol(word[1:]) if word[0] == "$" else vector(word[1:])
    if fraction := _FRACTION.fullmatch(word):
        return Rational(int(fraction[1]), int(fraction[2] or 1))
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    operator, count = word.split(":")
    return _BUILDERS[operator](*[_expression(tokens) for _ in range(int(count))])
