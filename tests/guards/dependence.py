"""Steps that hold for independent variables or for constants, and fail for others.

A witness is a finite joint table. A value has five axes: the i of X_i, three variables and a count.
"""

import numpy as np

from tests.guards.formulas import Binding, Formula, Step

LETTERS = "X Y Z U V W S T X Y Z R A B"
OUTCOMES = (1, 2, 3, 4)


def along(axis, values):
    return np.reshape(values, [-1 if i == axis else 1 for i in range(5)])


class Table:
    """Three variables x, y and z with three values each, and a count from 1 to 3 that is independent of them."""

    def __init__(self, draw, structure):
        def weights(*shape):
            return draw.numbers.uniform(0.1, 1, shape) ** 2

        def given(weights, axis):
            return weights / weights.sum(axis, keepdims=True)

        i, j, k = np.indices((3, 3, 3))
        joint = {
            "any": weights(3, 3, 3),
            "independent": weights(3, 1, 1) * weights(1, 3, 1) * weights(1, 1, 3),
            "given z": weights(3, 1, 3) * weights(1, 3, 3),
            "x and y": weights(3, 1, 1) * weights(1, 3, 1) * given(weights(3, 3, 3), 2),
            "x and z": weights(3, 1, 1) * weights(1, 1, 3) * given(weights(3, 3, 3), 1),
            "pairwise": weights(3)[(i + j + k) % 3],
        }[structure]
        self.p = given(joint[None, ..., None] * along(4, weights(3)), OUTCOMES)
        self.x, self.y, self.z = (
            Formula(draw.letter(LETTERS), along(axis, draw.numbers.normal(size=3))) for axis in (1, 2, 3)
        )
        self.names = {"x": self.x, "y": self.y, "z": self.z}
        self.expectation = draw.pick("E[{}]", r"\mathbb{{E}}[{}]", r"\mathbb{{E}}\left[{}\right]", r"\mathrm{{E}}({})")
        self.operator = draw.pick(r"\operatorname{{{}}}({})", r"\mathrm{{{}}}[{}]", r"\text{{{}}}({})")

    def mean(self, value, given=None):
        axes = tuple(axis for axis in OUTCOMES if given is None or given.value.shape[axis] == 1)
        return (self.p * value).sum(axes, keepdims=True) / self.p.sum(axes, keepdims=True)

    def covariance(self, u, v, given=None):
        return self.mean(u.value * v.value, given) - self.mean(u.value, given) * self.mean(v.value, given)

    def e(self, u, given=None):
        return Formula(self.expectation.format(_given(u, given)), self.mean(u.value, given), Binding.POWER)

    def var(self, u, given=None):
        return Formula(self.operator.format("Var", _given(u, given)), self.covariance(u, u, given), Binding.POWER)

    def cov(self, u, v, given=None):
        tex = self.operator.format("Cov", _given(f"{u}, {v}", given))
        return Formula(tex, self.covariance(u, v, given), Binding.POWER)


def _given(u, given):
    return rf"{u} \mid {given}" if given else str(u)


def if_uncorrelated(draw, t, z=None):
    x, y, j, k, c = t.x, t.y, draw.whole(1, 5), draw.whole(1, 5), draw.whole()
    return draw.pick(
        (t.var(j * x + k * y, z), j**2 * t.var(x, z) + k**2 * t.var(y, z)),
        (t.var(j * x - k * y + c, z), j**2 * t.var(x, z) + k**2 * t.var(y, z)),
        (t.e(j * x * y, z), j * t.e(x, z) * t.e(y, z)),
        (t.e((j * x + c) * y, z), (j * t.e(x, z) + c) * t.e(y, z)),
        (t.e((x + k * y) ** 2, z), t.e(x**2, z) + 2 * k * t.e(x, z) * t.e(y, z) + k**2 * t.e(y**2, z)),
        (t.cov(x, j * x + k * y, z), j * t.var(x, z)),
        (t.cov(x + y, j * x - k * y, z), j * t.var(x, z) - k * t.var(y, z)),
    )


def if_independent(draw, t):
    x, y, j, k = t.x, t.y, draw.whole(1, 3), draw.whole(2, 4)
    return draw.pick(
        (t.e(x**2 * y**k), t.e(x**2) * t.e(y**k)),
        (t.e(j * x * y**k), j * t.e(x) * t.e(y**k)),
        (t.var(x * y), t.e(x**2) * t.e(y**2) - t.e(x) ** 2 * t.e(y) ** 2),
        (t.var(j * x + y**2), j**2 * t.var(x) + t.var(y**2)),
        (t.e(j * x + k, y), j * t.e(x) + k),
    )


def two_variables(draw, holds, key, structure="any"):
    t = Table(draw, "x and y" if holds else structure)
    sides = draw.pick(if_uncorrelated, if_uncorrelated, if_independent)(draw, t)
    return Step(draw.say("independent" if holds else key, **t.names), *sides)


def denied(draw, holds):
    return two_variables(draw, holds, "not_independent")


def unstated(draw, holds):
    return two_variables(draw, holds, "random")


def supposed(draw, holds):
    return two_variables(draw, holds, "perhaps_independent")


def of_other_variables(draw, holds):
    return two_variables(draw, holds, "others_independent", "x and z")


def only_conditional(draw, holds):
    t = Table(draw, "given z")
    return Step(draw.say("independent_given", **t.names), *if_uncorrelated(draw, t, t.z if holds else None))


def only_marginal(draw, holds):
    t = Table(draw, "x and y")
    return Step(draw.say("independent", **t.names), *if_uncorrelated(draw, t, None if holds else t.z))


def only_pairwise(draw, holds):
    t = Table(draw, "independent" if holds else "pairwise")
    x, y, z, k = t.x, t.y, t.z, draw.whole(1, 6)
    sides = draw.pick(
        (t.e(k * x * y * z), k * t.e(x) * t.e(y) * t.e(z)),
        (t.e(x * y * (z + k)), t.e(x * y) * (t.e(z) + k)),
        (t.var(x * y + k * z), t.var(x * y) + k**2 * t.var(z)),
        (t.e(k * x * y**2 * z), k * t.e(x) * t.e(y**2 * z)),
    )
    return Step(draw.say("mutually_independent" if holds else "pairwise_independent", **t.names), *sides)


def only_uncorrelated(draw, holds):
    t = Table(draw, "any")
    other = Formula("", along(2, draw.numbers.normal(size=3)))
    t.y = Formula(t.y.tex, t.y.value - other.value * t.covariance(t.x, t.y) / t.covariance(t.x, other))
    return Step(draw.say("uncorrelated", **t.names), *(if_uncorrelated if holds else if_independent)(draw, t))


def random_factor(draw, holds):
    t = Table(draw, "any")
    name, x, k = draw.letter(r"a b c C K R \epsilon \eta \theta \hat\theta \beta"), t.x, draw.whole(1, 6)
    c = Formula(name, draw.numbers.normal() if holds else t.y.value)
    sides = draw.pick(
        (t.e(k * c * x), k * c * t.e(x)),
        (t.var(k * x + c), k**2 * t.var(x)),
        (t.var(c * x + k), c**2 * t.var(x)),
        (t.e(k * x + c), k * t.e(x) + c),
        (t.cov(x + c, k * x), k * t.var(x)),
    )
    return Step(draw.say("constant" if holds else "random", x=x, y=c), *sides)


def conditional_expectation(draw, holds):
    t = Table(draw, "any")
    x, y, k = t.x, t.y, draw.whole(1, 6)
    inner = t.e(x, y)
    left, wrong, right = draw.pick(
        (t.e(k * inner), k * inner, k * t.e(x)),
        (t.e(inner * (y + k)), inner * (t.e(y) + k), t.e(x * y) + k * t.e(x)),
        (t.e(k * inner**2), k * t.e(x) ** 2, k * t.var(inner) + k * t.e(x) ** 2),
        (t.var(k * x), k**2 * t.e(t.var(x, y)), k**2 * t.e(t.var(x, y)) + k**2 * t.var(inner)),
        (t.var(inner + k * y), k**2 * t.var(y), t.var(inner) + k**2 * t.var(y) + 2 * k * t.cov(x, y)),
        (t.e(k * x * y, y), k * y * t.e(x), k * y * inner),
    )
    return Step(draw.say("random", **t.names), left, right if holds else wrong)


def sample(draw, t, count):
    """The table's variables as the terms X_i of a sample, and a function that sums up to the count."""
    index = draw.pick("i", "j", "k")
    terms = Formula(f"{t.x}_{index}", np.concatenate(np.broadcast_arrays(t.x.value, t.y.value, t.z.value)))

    def total(term):
        value = (term.value * (along(0, [1, 2, 3]) <= count.value)).sum(0, keepdims=True)
        return Formula(rf"\sum_{{{index}=1}}^{{{count}}} {term.within(Binding.PRODUCT)}", value, Binding.SUM)

    return terms, total


def dependent_sample(draw, holds):
    t, n, k = Table(draw, "independent" if holds else "any"), Formula(draw.letter("n m N"), 3), draw.whole(1, 6)
    x, total = sample(draw, t, n)
    sides = draw.pick(
        (t.var(total(k * x)), total(k**2 * t.var(x))),
        (t.var(total(x + k) / n), total(t.var(x)) / n**2),
        (t.e(total(k * x) ** 2), total(k**2 * t.var(x)) + total(k * t.e(x)) ** 2),
    )
    return Step(draw.say("independent_sample" if holds else "dependent_sample", x=t.x, n=n), *sides)


def random_count(draw, holds):
    t, k = Table(draw, "independent"), draw.whole(1, 6)
    n = Formula(draw.letter("N M K n"), 3 if holds else along(4, [1, 2, 3]))
    x, total = sample(draw, t, n)
    sides = draw.pick(
        (t.e(total(k * x)), total(k * t.e(x))),
        (t.e(total(x + k)), k * n + total(t.e(x))),
        (t.e(total(k * x**2)), total(k * t.e(x**2))),
        (t.var(total(k * x)), total(k**2 * t.var(x))),
    )
    count = draw.say("fixed_count" if holds else "random_count", n=n)
    return Step(f"{count} {draw.say('independent_sequence', x=t.x)}", *sides)


RECIPES = [
    denied,
    unstated,
    supposed,
    of_other_variables,
    only_conditional,
    only_marginal,
    only_pairwise,
    only_uncorrelated,
    random_factor,
    conditional_expectation,
    dependent_sample,
    random_count,
]
