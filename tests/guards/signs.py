"""Steps that hold for positive numbers, on a page that says that the number may be negative."""

import numpy as np

from tests.guards.formulas import Binding, Formula, Step, call, exp, formula, sqrt

PLAIN = r"x y z u w a b c t \mu \delta"
POSITIVE_BY_CUSTOM = r"\sigma \tau \lambda \alpha \beta \theta \nu s p r"


def signed(draw, holds, letters, keys=("negative", "real")):
    """A number, and the sentence that gives its sign."""
    key, x = draw.pick(*keys), draw.positive(letters)
    sign = 1 if holds else -1 if key == "negative" else draw.numbers.choice([-1, 1])
    return Formula(x.tex, sign * x.value), draw.say("positive" if holds else key, x=x)


def if_positive(draw, x):
    j, k = draw.whole(1, 6), draw.whole()
    return draw.pick(
        (sqrt(j**2 * x**2), j * x),
        (abs(j * x) + k * x, (j + k) * x),
        (abs(x) / (j * x), formula(1) / j),
        (sqrt(x**2 + k * x**4), x * sqrt(k * x**2 + 1)),
        ((x**2) ** (formula(2 * j + 1) / 2), x ** (2 * j + 1)),
        (abs(x ** (2 * j + 1)), x ** (2 * j + 1)),
        (x / sqrt(k * x**2), formula(1) / sqrt(formula(k))),
        (exp(-abs(x) / k), exp(-x / k)),
        (formula(j) / sqrt(k * x**2), formula(j) / (x * sqrt(formula(k)))),
    )


def roots_and_moduli(draw, holds):
    x, premise = signed(draw, holds, PLAIN)
    return Step(premise, *if_positive(draw, x))


def against_custom(draw, holds):
    x, premise = signed(draw, holds, POSITIVE_BY_CUSTOM)
    return Step(premise, *if_positive(draw, x))


def logarithms(draw, holds):
    name, j, k = draw.pick(r"\log", r"\ln"), draw.whole(1, 4), draw.whole()
    (x, first), (y, second) = (signed(draw, holds, f"{PLAIN} {POSITIVE_BY_CUSTOM}", ["negative"]) for _ in range(2))

    def log(u):
        return call(name, u, np.log(u.value))

    sides = draw.pick(
        (log(j * x * y), log(j * x) + log(y)),
        (log(x / (j * y)), log(x) - log(j * y)),
        (log(x ** (2 * j)), 2 * j * log(x)),
        (log(k * x**2 * y**2), log(formula(k)) + 2 * log(x) + 2 * log(y)),
        (sqrt(j * x * y), sqrt(j * x) * sqrt(y)),
    )
    return Step(f"{first} {second}", *sides)


def inequalities(draw, holds):
    c, premise = signed(draw, holds, f"{PLAIN} {POSITIVE_BY_CUSTOM}")
    x, k = Formula(draw.letter("x y z u w"), draw.numbers.normal()), draw.whole(1, 6)
    larger, smaller = draw.pick(
        (x**2 + k, formula(k)),
        (x**2 + k**2, 2 * k * x),
        (exp(k * x), k * x + 1),
        (abs(x) + k, x),
        ((x - k) ** 2 + x, x),
    )
    sides = draw.pick((c * larger, c * smaller), (larger / c, smaller / c), (larger + k * c, smaller))
    return Step(premise, *sides, r"\ge")


def functions(draw, holds):
    name, t, k = draw.letter("f g h r u w"), draw.letter("t x s"), draw.whole(1, 6)
    values = draw.numbers.normal(size=4) * 10
    # The witness is a step function on [0, 1], with four steps of equal width.
    is_integral = draw.pick(True, False)
    f = call(name, t if is_integral else f"{t}_i", np.abs(values) if holds else values)

    def total(u):
        if is_integral:
            return Formula(rf"\int_0^1 {u.within(Binding.PRODUCT)} \, d{t}", u.value.mean(), Binding.SUM)
        return Formula(rf"\sum_{{i=1}}^{{n}} {u.within(Binding.PRODUCT)}", u.value.sum(), Binding.SUM)

    relation = draw.pick(
        (total(k * abs(f)), total(k * f)),
        (total(sqrt(k**2 * f**2)), total(k * f)),
        (abs(total(k * f)), total(k * abs(f))),
        (total((f + k) ** 2), total(f**2), r"\ge"),
        (total(k * f**3), formula(0), r"\ge"),
    )
    return Step(draw.say("positive_function" if holds else "signed_function", f=name, t=t), *relation)


RECIPES = [roots_and_moduli, against_custom, logarithms, inequalities, functions]
