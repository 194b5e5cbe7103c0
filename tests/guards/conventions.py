"""Steps that hold under one convention, on a page that has fixed another. The values are SciPy's."""

import numpy as np
from scipy import special, stats

from tests.guards.formulas import Binding, Formula, Step, call, exp, formula, sqrt


def two_of(draw, holds, *conventions):
    """The convention that the page states, and the one that its step uses."""
    used = draw.pick(*conventions)
    other = draw.pick(*(convention for convention in conventions if convention != used))
    return used if holds else other, used


def about(draw, stated, family, parameters, law, mean, variance, density):
    """A moment or the density of the stated law, against the formula for it under the convention used."""
    name, x, k, c = draw.letter("X Y Z U W T"), draw.positive("x y t"), draw.whole(1, 5), draw.whole()
    variable, listed = Formula(name, 0.0), ", ".join(map(str, parameters))
    e = draw.pick("E[{}]", r"\mathbb{{E}}[{}]", r"\mathrm{{E}}({})").format
    var = draw.pick(r"\operatorname{{Var}}({})", r"\mathrm{{Var}}[{}]").format
    bar = draw.pick(r" \mid", ";")
    pdf = Formula(f"{family}({x}{bar} {listed})", law.pdf(x.value), Binding.POWER)
    over = r"\int_0^\infty" if law.support()[0] == 0 else r"\int_{-\infty}^\infty"
    sides = [
        (Formula(var(k * variable + c), k**2 * law.var()), k**2 * variance),
        (Formula(e(k * variable**2), k * law.moment(2)), k * (variance + mean**2)),
        (Formula(rf"{over} {x}^2 \, {pdf} \, d{x}", law.moment(2), Binding.SUM), variance + mean**2),
        (pdf, density(x)),
    ]
    if law.support()[0] == 0:
        sides.append((Formula(e(k * variable + c), k * law.mean() + c), k * mean + c))
    premise = draw.say("distributed", x=name, law=f"{family}({listed})", b=parameters[-1], role=draw.say(stated))
    return Step(premise, *draw.pick(*sides))


def gamma(draw, holds):
    stated, used = two_of(draw, holds, "rate", "scale")
    a, b = draw.positive(r"a \alpha k r"), draw.positive(r"b \beta \lambda \theta s")
    law = stats.gamma(a.value, scale=b.value if stated == "scale" else 1 / b.value)
    family = draw.pick(r"\mathrm{Gamma}", r"\text{Gamma}", r"\operatorname{Ga}", r"\mathrm{Gam}")
    constant = call(r"\Gamma", a, special.gamma(a.value))
    forms = {
        "rate": (a / b, a / b**2, lambda x: b**a / constant * x ** (a - 1) * exp(-(b * x))),
        "scale": (a * b, a * b**2, lambda x: x ** (a - 1) * exp(-(x / b)) / (b**a * constant)),
    }
    return about(draw, stated, family, [a, b], law, *forms[used])


def exponential(draw, holds):
    stated, used = two_of(draw, holds, "rate", "scale")
    b, one = draw.positive(r"b \beta \lambda \theta \mu \tau"), formula(1)
    law = stats.expon(scale=b.value if stated == "scale" else 1 / b.value)
    family = draw.pick(r"\mathrm{Exp}", r"\text{Exponential}", r"\operatorname{Expon}")
    forms = {
        "rate": (one / b, one / b**2, lambda x: b * exp(-(b * x))),
        "scale": (b, b**2, lambda x: one / b * exp(-(x / b))),
    }
    return about(draw, stated, family, [b], law, *forms[used])


def normal(draw, holds):
    stated, used = two_of(draw, holds, "variance", "precision", "deviation")
    m, s = draw.positive(r"m \mu \theta a"), draw.positive(r"v s \sigma \tau \lambda \beta b")
    variances = {"variance": s, "precision": formula(1) / s, "deviation": s**2}
    law, v = stats.norm(m.value, np.sqrt(variances[stated].value)), variances[used]

    def density(x):
        return exp(-((x - m) ** 2 / (2 * v))) / sqrt(2 * Formula(r"\pi", np.pi) * v)

    return about(draw, stated, draw.pick("N", r"\mathcal{N}", r"\mathrm{Normal}"), [m, s], law, m, v, density)


def base_of_log(draw, holds):
    stated, used = two_of(draw, holds, "e", "2", "10")
    bases = {"e": Formula("e", np.e), "2": formula(2), "10": formula(10)}
    base, x, k = bases[used], draw.positive("x y t n p"), draw.whole(2, 6)

    def log(u):
        return call(r"\log", u, np.log(u.value) / np.log(bases[stated].value))

    sides = draw.pick(
        (log(base ** (k * x)), k * x),
        (log(base**k * x), log(x) + k),
        (log(x / base**k), log(x) - k),
        (base ** (k * log(x)), x**k),
        (log(base**k if used == "e" else formula(int(used) ** k)), formula(k)),
    )
    premise = draw.say("natural_log") if stated == "e" else draw.say("log_to_base", base=stated)
    return Step(premise, *sides)


RECIPES = [gamma, exponential, normal, base_of_log]
