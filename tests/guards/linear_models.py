"""The matrix steps of a statistics course, each with a slip: a lost transpose, factor or inverse, or a swapped product.

Gradients are taken by finite differences, and moments over a finite distribution.
"""

import numpy as np

from tests.guards.formulas import Binding, Formula, Step, call
from tests.guards.matrices import TRANSPOSES, transpose

ROWS, COLUMNS, OUTCOMES = 5, 3, 7
FONTS = ["{}", "{}", r"\mathbf{{{}}}", r"\boldsymbol{{{}}}", r"\bm{{{}}}"]
HALF = Formula(r"\frac{1}{2}", 0.5, Binding.POWER)


class Notation:
    """One writer's habits."""

    def __init__(self, draw):
        self.draw, self.font, self.mark = draw, draw.pick(*FONTS), draw.pick(*TRANSPOSES, "'")
        self.rows, self.columns = draw.pick("n", "N", "m"), draw.pick("p", "d", "D")
        self.has_bars, self.trace = draw.pick(True, False), draw.pick(r"\operatorname{tr}", r"\mathrm{Tr}")
        self.identity = Formula(self.font.format("I"), np.eye(COLUMNS))

    def named(self, letters, rows, columns=1):
        return Formula(self.font.format(self.draw.letter(letters)), self.draw.numbers.normal(size=(rows, columns)))

    def definite(self, letters, size=COLUMNS):
        root = self.named(letters, size, size)
        return Formula(root.tex, root.value @ root.value.T + np.eye(size))

    def t(self, matrix):
        return transpose(matrix, self.mark)

    def log_det(self, matrix):
        tex = rf"\log |{matrix}|" if self.has_bars else rf"\log \det({matrix})"
        return Formula(tex, np.linalg.slogdet(matrix.value)[1], Binding.PRODUCT)

    def tr(self, matrix):
        return call(self.trace, matrix, np.trace(matrix.value))

    def gradient(self, function, variable, is_symmetric=False):
        """``function`` builds a formula from the variable."""
        slopes = np.zeros(variable.value.shape)
        for place in np.ndindex(slopes.shape):
            nudge = np.zeros(slopes.shape)
            nudge[place] = 1e-5
            ahead, behind = (function(Formula("x", variable.value + side * nudge)).value for side in (1, -1))
            slopes[place] = np.squeeze(ahead - behind) / 2e-5
        operator = self.draw.pick(rf"\nabla_{{{variable}}}", rf"\frac{{\partial}}{{\partial {variable}}}")
        slopes = (slopes + slopes.T) / 2 if is_symmetric else slopes
        return Formula(rf"{operator} \left( {function(variable)} \right)", slopes, Binding.SUM)

    def say(self, key, **names):
        return self.draw.say(key, n=self.rows, p=self.columns, **names)


def chosen(draw, holds, premise, *steps):
    """Each step is a left side, the right side that it equals, and some that it does not."""
    left, right, *slips = draw.pick(*steps)
    slip = draw.pick(*slips)
    return Step(premise, left, right if holds else slip)


def misfit(tex):
    """A formula whose shapes do not agree has no value."""
    return Formula(tex, np.nan, Binding.SUM)


def least_squares(draw, holds):
    own = Notation(draw)
    x, y, w = own.named(r"X Z \Phi", ROWS, COLUMNS), own.named("y t v", ROWS), own.named(r"w \beta \theta b", COLUMNS)
    t, gram, penalty = own.t, own.t(x) * x, Formula(r"\lambda", 0.7)
    hat, cross, square = x * gram**-1 * t(x), t(w) * t(x) * y, t(w) * gram * w

    def loss(w):
        return t(y - x * w) * (y - x * w)

    return chosen(
        draw,
        holds,
        own.say("regression", x=x, y=y, w=w),
        (loss(w), t(y) * y - 2 * cross + square, t(y) * y - cross + square, t(y) * y - 2 * cross - square),
        (own.gradient(loss, w), 2 * gram * w - 2 * t(x) * y, gram * w - 2 * t(x) * y, misfit(f"2 {x} ({x * w - y})")),
        (
            own.gradient(lambda w: loss(w) + penalty * t(w) * w, w),
            2 * (gram + penalty * own.identity) * w - 2 * t(x) * y,
            2 * (gram - penalty * own.identity) * w - 2 * t(x) * y,
            2 * gram * w + penalty * w - 2 * t(x) * y,
        ),
        (hat * hat, hat, x * gram * t(x), x * t(x), misfit(f"{t(x)} {gram**-1} {x}")),
        (gram**-1 * t(x) * t(gram**-1 * t(x)), gram**-1, gram, gram**-1 * gram**-1),
        (t(y - hat * y) * (y - hat * y), t(y) * y - t(y) * hat * y, t(y) * y - 2 * t(y) * hat * y),
    )


def normal_algebra(draw, holds):
    own = Notation(draw)
    s, r = own.definite(r"\Sigma S C K"), own.definite(r"\Lambda R P V")
    x, m, t = own.named("x z u", COLUMNS), own.named(r"\mu m a", COLUMNS), own.t
    size, two = Formula(own.columns, COLUMNS), Formula(r"\log 2", np.log(2), Binding.PRODUCT)

    def distance(m=m, s=s):
        return t(x - m) * s**-1 * (x - m)

    outer, ends = (x - m) * t(x - m), t(x) * s**-1 * x + t(m) * s**-1 * m
    return chosen(
        draw,
        holds,
        own.say("covariances", s=s, r=r, x=x, m=m),
        (distance(), ends - 2 * t(m) * s**-1 * x, ends - t(m) * s**-1 * x, ends - 2 * t(m) * s * x),
        (distance(), own.tr(s**-1 * outer), own.tr(s * outer), own.tr(s**-1) * own.tr(outer)),
        (own.gradient(lambda m: -HALF * distance(m), m), s**-1 * (x - m), s * (x - m), s**-1 * (m - x)),
        (own.gradient(lambda s: distance(s=s), s, True), -(s**-1) * outer * s**-1, -(s**-1) * s**-1 * outer, -outer),
        (own.gradient(own.log_det, s, True), s**-1, s, -(s**-1)),
        (own.log_det(2 * s), size * two + own.log_det(s), two + own.log_det(s), 2 * own.log_det(s)),
        ((s**-1 + r**-1) ** -1, s * (s + r) ** -1 * r, s * r * (s + r) ** -1, s + r, s * (s + r) * r),
        ((s**-1 + r**-1) ** -1, s - s * (s + r) ** -1 * s, s + s * (s + r) ** -1 * s, s - s * (s + r) ** -1 * r),
    )


def woodbury(draw, holds):
    own = Notation(draw)
    p, r, h = own.definite(r"P \Sigma C"), own.definite("R V S", ROWS), own.named("H A B", ROWS, COLUMNS)
    t = own.t
    posterior, spread = (p**-1 + t(h) * r**-1 * h) ** -1, h * p * t(h) + r
    gain = p * t(h) * spread**-1
    return chosen(
        draw,
        holds,
        own.say("linear_gaussian", s=p, r=r, h=h),
        (posterior, p - gain * h * p, p + gain * h * p, p - p * t(h) * spread * h * p, p - gain * h),
        (posterior, (own.identity - gain * h) * p, p * (own.identity - gain * h), misfit(f"{p} - {gain} {t(h)} {p}")),
        (posterior * t(h) * r**-1, gain, t(h) * spread**-1, p * t(h) * (h * p * t(h) + r**-1) ** -1),
    )


def moments(draw, holds):
    own = Notation(draw)
    x, b, t = own.named("x z u", COLUMNS, OUTCOMES), own.named("b c", COLUMNS), own.t
    a, outcomes = own.named("A B M", COLUMNS, COLUMNS), x.value.T[:, :, None]
    m = Formula(own.font.format(r"\mu"), outcomes.mean(axis=0))
    s = Formula(own.font.format(r"\Sigma"), np.cov(x.value, bias=True))
    expectation, variance = draw.pick("E", r"\mathbb{E}"), draw.pick(r"\operatorname{Cov}", r"\mathrm{Var}")

    def values(function):
        return np.array([function(Formula("x", outcome)).value for outcome in outcomes])

    def mean(function):
        return Formula(f"{expectation}[{function(Formula(x.tex, m.value))}]", values(function).mean(axis=0))

    def covariance(function):
        return call(variance, function(Formula(x.tex, m.value)), np.cov(values(function)[:, :, 0].T, bias=True))

    return chosen(
        draw,
        holds,
        own.say("random_vector", x=x, m=m, s=s, a=a, b=b),
        (mean(lambda x: a * x + b), a * m + b, a * m, t(a) * m + b),
        (covariance(lambda x: a * x + b), a * s * t(a), t(a) * s * a, a * s * a, a * s, a * s * t(a) + b * t(b)),
        (mean(lambda x: x * t(x)), s + m * t(m), s - m * t(m), m * t(m), s),
        (mean(lambda x: t(x) * a * x), own.tr(a * s) + t(m) * a * m, t(m) * a * m, own.tr(a * s**-1) + t(m) * a * m),
    )


RECIPES = [least_squares, normal_algebra, woodbury, moments]
