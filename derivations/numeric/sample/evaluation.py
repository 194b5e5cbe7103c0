"""The value of an expression at a point. With ``sampling.points``, this also serves to probe signs."""

from mpmath import mp
from sympy import Basic

from derivations.numeric.evaluate.arithmetic import Number, Undefined, precise
from derivations.numeric.sample.point import Point

__all__ = ["Undefined", "evaluate"]


def evaluate(expr: Basic, point: Point) -> Number:
    """The value as an mpf, good to about 25 digits, or 9 if the expression holds an integral or a series.

    Raises ``Undefined`` where it is not real and finite, or cannot be found within the budget of work that the
    points of one call to ``points`` share.
    """
    math = precise(30)
    try:
        value = point.survey.program.compile(expr).run(point.frame(math))
    except OverflowError as error:
        raise Undefined("a number that is too large") from error
    return mp.make_mpf(math.context.convert(value)._mpf_)
