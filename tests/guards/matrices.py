"""Steps that hold for numbers and fail for matrices."""

from functools import partial

import numpy as np
from scipy.linalg import expm

from tests.guards.formulas import Binding, Formula, Step, call

LETTERS = r"A B C F G H K M P R S U V W X \Sigma \Lambda \Phi"
SIZE = 3
TRANSPOSES = ["^T", r"^\top", r"^{\mathsf{T}}", r"^\intercal", r"^{\mathrm{T}}"]


def matrix(draw, name, is_symmetric=False):
    value = draw.numbers.normal(size=(SIZE, SIZE))
    return Formula(name, value @ value.T + np.eye(SIZE) if is_symmetric else value)


def transpose(m, mark):
    return Formula(m.within(Binding.ATOM) + mark, m.value.T, Binding.POWER)


def exponential(a):
    return Formula(f"e^{{{a}}}", expm(a.value) if np.ndim(a.value) else np.exp(a.value), Binding.POWER)


def commuted(draw, a, b):
    """A left side, what it would be if the factors commuted, and what it is."""
    j, k = draw.whole(1, 5), draw.whole(1, 5)
    u, v = j * a, k * b
    return draw.pick(
        ((u + v) ** 2, u**2 + 2 * j * k * a * b + v**2, u**2 + j * k * a * b + j * k * b * a + v**2),
        ((u - v) ** 2, u**2 - 2 * j * k * a * b + v**2, u**2 - j * k * a * b - j * k * b * a + v**2),
        ((u + v) * (u - v), u**2 - v**2, u**2 - j * k * a * b + j * k * b * a - v**2),
        (u * b + k * b * a, (j + k) * a * b, k * b * a + u * b),
        (u * b * a, j * a**2 * b, u * (a + b) * a - j * a**3),
        ((a * b) ** (k + 1), a ** (k + 1) * b ** (k + 1), a * (b * a) ** k * b),
        (u * b * a**-1, j * b, u * (a * b**-1) ** -1),
        ((a * b) ** -1, a**-1 * b**-1, b**-1 * a**-1),
        (a * (u + v), j * a**2 + v * a, j * a**2 + k * a * b),
        (a**-1 + b**-1, (a + b) * (a * b) ** -1, a**-1 * (a + b) * b**-1),
        (exponential(u + b), exponential(u) * exponential(b), exponential(b + u)),
    )


def with_twin(draw, holds, key, font="{}"):
    """The twin is the right step about matrices, or else the same step about numbers."""
    names = draw.letter(LETTERS), draw.letter(LETTERS)
    if draw.pick(True, False, False) and holds:
        a, b = (Formula(name, draw.numbers.uniform(0.5, 2)) for name in names)
        left, right, _ = commuted(draw, a, b)
        return Step(draw.say("numbers", a=a, b=b), left, right)
    a, b = (matrix(draw, font.format(name), key == "symmetric_matrices") for name in names)
    left, wrong, right = commuted(draw, a, b)
    return Step(draw.say(key, a=a, b=b, n=draw.pick("n", "d", "p", "D", SIZE)), left, right if holds else wrong)


def in_words(draw, holds):
    return with_twin(draw, holds, draw.pick("matrices", "matrices", "symmetric_matrices"))


def by_shape(draw, holds):
    return with_twin(draw, holds, "matrices_by_shape")


def in_bold(draw, holds):
    return with_twin(draw, holds, "nothing", draw.pick(r"\mathbf{{{}}}", r"\boldsymbol{{{}}}", r"\bm{{{}}}"))


def transposed(draw, holds):
    t = partial(transpose, mark=draw.pick(*TRANSPOSES))
    a, b = (matrix(draw, draw.letter(LETTERS.replace(r"\Sigma", ""))) for _ in range(2))  # which custom makes symmetric
    x, y = (Formula(draw.letter("x y u v w z"), draw.numbers.normal(size=(SIZE, 1))) for _ in range(2))
    k = draw.whole(1, 6)
    left, wrong, right = draw.pick(
        (t(k * a * b), k * t(a) * t(b), k * t(b) * t(a)),
        (t(a + k * b), a + k * t(b), t(a) + k * t(b)),
        (k * t(a) * a, k * a * t(a), k * t(t(a) * a)),
        (k * t(x) * a * y, k * t(y) * a * x, k * t(y) * t(a) * x),
        (k * x * t(y), k * y * t(x), k * t(y * t(x))),
        (t(a * x) * (b * y), t(x) * a * b * y, t(x) * t(a) * b * y),
        ((t(x) * y) ** 2, (t(x) * x) * (t(y) * y), t(x) * y * t(y) * x),
    )
    return Step(draw.say("nothing"), left, right if holds else wrong)


def determinant_and_trace(draw, holds):
    a, b = (matrix(draw, draw.letter(LETTERS)) for _ in range(2))
    has_bars, trace, k = draw.pick(True, False), draw.pick(r"\operatorname{tr}", r"\mathrm{Tr}"), draw.whole()

    def det(m):
        value = np.linalg.det(m.value)
        return Formula(f"|{m}|", value) if has_bars else call(r"\det", m, value)

    def tr(m):
        return call(trace, m, np.trace(m.value))

    left, wrong, right = draw.pick(
        (det(k * a), k * det(a), k**SIZE * det(a)),
        (det(-a) + k, det(a) + k, -det(a) + k),
        (det(k * a * b), k * det(a) * det(b), k**SIZE * det(a) * det(b)),
        (tr(k * a * b), k * tr(a) * tr(b), k * tr(b * a)),
        (tr(a * b * a * b), tr(a**2 * b**2), tr(b * a * b * a)),
    )
    premise = draw.say("matrices_of_size", a=a, b=b, n=SIZE)
    return Step(f"{premise} {draw.say('bars', a=a)}" if has_bars else premise, left, right if holds else wrong)


RECIPES = [in_words, by_shape, in_bold, transposed, determinant_and_trace]
