"""The distributions that a statistic is compared with: their tails and their quantiles."""

from collections.abc import Mapping

import mpmath
from msgspec import Struct
from sympy import Expr, Float, S, Symbol

from derivations.compute.calculator import Calculator
from derivations.compute.digits import rounded
from derivations.families.supports import over
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.written import Numeral, plain

LOWER_SHARE, UPPER_SHARE = Numeral("0.025"), Numeral("0.975")


def chi_squared_tail(statistic: Expr, freedom: Expr) -> Float:
    """The chance of a greater value, however slight."""
    with mpmath.workdps(30):
        half = mpmath.mpf(max(statistic.evalf(30), S.Zero)) / 2
        return Float(mpmath.gammainc(mpmath.mpf(int(freedom)) / 2, half, regularized=True), 30)


class Quantiles(Struct, frozen=True):
    """Names for points of a density, each with the share of it that lies below."""

    density: Expr
    variate: Symbol
    support: Domain
    shares: Mapping[Expr, Expr]

    def define(self, board: Board) -> None:
        for name, share in self.shares.items():
            board.define_implicitly(self._below(name), share)
        board.context = board.context.within(dict.fromkeys(self.shares, self.support.interior))

    def find(self, example: Example, context: Context) -> None:
        """Gives the names their values in the example, each in a judged row, if there are data to use them on."""
        if not example.problem.has_data:
            return
        sheet = example.board(context)
        whole, shares = over(self.density, self.variate, self.support), [float(plain(s)) for s in self.shares.values()]
        points = Calculator(sheet.context).quantiles(whole, shares)
        spread = float(max(points) - min(points))
        for (name, share), point in zip(self.shares.items(), points, strict=True):
            digits = rounded(point, spread)
            sheet.solves(name, digits, [self._below(name) - share], "example.numerically", Sign.ABOUT)
            example.found_by_search(name, Float(point, 30))

    def _below(self, point: Expr) -> Expr:
        return over(self.density, self.variate, Domain(self.support.lower, point))
