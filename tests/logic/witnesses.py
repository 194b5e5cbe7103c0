"""A context, random points in it, and an evaluator that shares no code with derive.

The points favour what the judge's seldom reach: 0, the ends of a range, equal values and small whole numbers.
"""

import math
import operator
from collections import defaultdict
from random import Random

import sympy
from sympy import Eq, Integer, Sum, symbols

from derivations.terms import nodes
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, POSITIVE, PROBABILITY, SIZE, UNIT, Domain
from derivations.terms.symbols import vector
from derivations.terms.written import plain

a, b, i, j, k, m, n, p, q, t, y, z, K, N = symbols("a b i j k m n p q t y z K N")
x, w, theta, toss = map(vector, ["x", "w", "theta", "toss"])
FACE, BINARY = Domain(Integer(1), K, integer=True), Domain(Integer(0), Integer(1), integer=True)
CONTEXT = Context(
    {a: POSITIVE, b: POSITIVE, p: UNIT, q: PROBABILITY, m: COUNT, N: SIZE, K: SIZE, k: FACE, t: BINARY}
    | {x[n]: FACE, theta[k]: Domain(Integer(0), Integer(1), includes_upper=True), toss[n]: BINARY},
    conditions=(Eq(Sum(theta[k], (k, 1, K)), 1),),
)


def point(seed):
    pick = Random(seed).choice
    reals, positives, faces = (-2.5, -1, -0.5, 0, 0.5, 1, 2), (0.25, 0.5, 1, 2, 3.5), pick((1, 2, 3))
    weights = [pick(positives) for _ in range(faces)]
    values = {a: pick(positives), b: pick(positives), p: pick((0.125, 0.5, 0.75)), q: pick((0, 0.25, 1))}
    values |= {m: pick(range(4)), N: pick(range(1, 5)), K: faces, k: pick(range(faces)) + 1, t: pick((0, 1))}
    values |= {y: pick(reals), z: pick(reals), n: 1, j: 2}
    entries = {x: range(1, faces + 1), w: reals, toss: (0, 1), theta: (0.25, 0.5)}
    values |= {name: defaultdict(lambda options=options: pick(options)) for name, options in entries.items()}
    values[theta] |= {(face,): weight / sum(weights) for face, weight in enumerate(weights, 1)}
    return values


POINTS = [point(seed) for seed in range(150)]
RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
RELATIONS |= {">": operator.gt, ">=": operator.ge}
OVER_A_RANGE = {Sum: math.fsum, sympy.Product: math.prod, nodes.Largest: max, nodes.Smallest: min}
FUNCTIONS = {
    sympy.Add: lambda *terms: math.fsum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.And: lambda *parts: all(parts),
    sympy.Pow: math.pow,
    sympy.exp: math.exp,
    sympy.log: math.log,
    sympy.Abs: abs,
    sympy.re: float,
    sympy.Max: max,
    sympy.Min: min,
    sympy.gamma: math.gamma,
    sympy.factorial: lambda n: math.gamma(n + 1),
    sympy.beta: lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
    sympy.binomial: lambda n, k: math.prod((n - i) / (i + 1) for i in range(int(k))) if k >= 0 else 0,
    nodes.Indicator: float,
}


def value(expr, at):
    """Raises ValueError or ArithmeticError where there is no real value. A sum that runs backwards is 0."""
    if expr.is_Number or expr.is_NumberSymbol or expr == sympy.true:
        return 1 if expr == sympy.true else float(expr)
    if expr.is_Indexed:
        return at[expr.base][tuple(value(index, at) for index in expr.indices)]
    if expr.is_Symbol:
        return at[expr]
    if expr.is_Piecewise:
        return next(value(piece, at) for piece, condition in expr.args if value(condition, at))
    if expr.func in OVER_A_RANGE:
        *inner, (index, first, last) = expr.args
        body = expr.func(*inner) if len(inner) > 1 else inner[0]
        places = range(int(value(first, at)), int(value(last, at)) + 1)
        return OVER_A_RANGE[expr.func]([value(body, at | {index: place}) for place in places])
    if expr == sympy.I:
        raise ValueError("not real")
    args = [value(arg, at) for arg in expr.args]
    return RELATIONS[expr.rel_op](*args) if expr.is_Relational else FUNCTIONS[expr.func](*args)


def value_or_none(expr, at):
    try:
        return value(plain(expr), at)
    except (ValueError, ArithmeticError):
        return None


def outcomes(claim, points=POINTS):
    """At each point True or False, or None if just one side has a value. Points where neither has are left out."""
    for at in points:
        left, right = value_or_none(claim.left, at), value_or_none(claim.right, at)
        if left is not None and right is not None:
            is_close = math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-12)
            yield RELATIONS[claim.sign.operator](left, left if is_close else right)
        elif left is not None or right is not None:
            yield None
