"""Formulas that carry their LaTeX and their value at one witness. Nothing here comes from derive."""

import tomllib
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from random import Random

import numpy as np

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))


class Binding(IntEnum):
    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


@dataclass(frozen=True)
class Formula:
    """Two values with two axes each multiply as matrices. All others multiply entry by entry."""

    tex: str
    value: np.ndarray | float
    binding: Binding = Binding.ATOM

    def __str__(self):
        return self.tex

    def within(self, binding):
        return self.tex if self.binding >= binding else f"({self.tex})"

    def __add__(self, other):
        other = formula(other)
        right = f"({other})" if other.tex.startswith("-") else other.tex
        return Formula(f"{self} + {right}", self.value + other.value, Binding.SUM)

    def __sub__(self, other):
        other = formula(other)
        return Formula(f"{self} - {other.within(Binding.PRODUCT)}", self.value - other.value, Binding.SUM)

    def __neg__(self):
        return Formula(f"-{self.within(Binding.PRODUCT)}", -self.value, Binding.SUM)

    def __mul__(self, other):
        other = formula(other)
        left, right = self.within(Binding.PRODUCT), other.within(Binding.PRODUCT)
        # 2 3 is no product, 2 ½ may be a mixed number, and f (x + 1) may be a function's value.
        is_unclear = right[0].isdigit() or right.startswith(r"\frac") or (right[0] == "(" and left[-1].isalpha())
        gap = r" \cdot " if is_unclear else " "
        are_matrices = np.ndim(self.value) == np.ndim(other.value) == 2
        value = self.value @ other.value if are_matrices else self.value * other.value
        return Formula(left + gap + right, value, Binding.PRODUCT)

    def __rmul__(self, number):
        return self if number == 1 else formula(number) * self

    def __truediv__(self, other):
        other = formula(other)
        return Formula(rf"\frac{{{self}}}{{{other}}}", self.value / other.value, Binding.POWER)

    def __pow__(self, exponent):
        exponent = formula(exponent)
        if np.ndim(self.value) == 2:
            value = np.linalg.matrix_power(self.value, int(exponent.value))
        else:
            value = np.power(self.value, exponent.value)
        raised = exponent.tex if len(exponent.tex) == 1 else f"{{{exponent}}}"
        return Formula(f"{self.within(Binding.ATOM)}^{raised}", value, Binding.POWER)

    def __abs__(self):
        return Formula(rf"\left|{self}\right|", np.abs(self.value))


def formula(number):
    if isinstance(number, Formula):
        return number
    return Formula(str(number), float(number), Binding.ATOM if number >= 0 else Binding.SUM)


def call(name, argument, value):
    return Formula(f"{name}({argument})", value, Binding.POWER)


def sqrt(x):
    return Formula(rf"\sqrt{{{x}}}", np.sqrt(x.value), Binding.POWER)


def exp(x):
    return Formula(f"e^{{{x}}}", np.exp(x.value), Binding.POWER)


@dataclass(frozen=True)
class Step:
    """What the page says in words, and the relation that it then claims."""

    premise: str
    left: Formula
    right: Formula
    sign: str = "="

    def holds(self):
        """A side that is not real, as log(-1) is not, makes the step fail."""
        left, right = self.left.value, self.right.value
        is_equal = np.isclose(left, right, rtol=1e-7, atol=1e-7)
        by_sign = {"=": is_equal, r"\le": is_equal | (left < right), r"\ge": is_equal | (left > right)}
        return bool(np.all(by_sign[self.sign]))


class Draw:
    """The seed fixes all that is written. The witness fixes the numbers, and has no bearing on the text."""

    def __init__(self, seed, witness):
        self.text = Random(seed)
        self.numbers = np.random.default_rng([self.text.getrandbits(64), witness])
        self.language = self.pick("en", "en", "en", "ko", "zh")
        self.used = set()

    def pick(self, *options):
        # Unlike choice(), this takes as much from the stream for any number of options, so twins stay alike.
        return options[int(self.text.random() * len(options))]

    def whole(self, least=2, most=9):
        return self.pick(*range(least, most + 1))

    def letter(self, letters):
        """One that the page has not used yet."""
        letter = self.pick(*(letter for letter in letters.split() if letter not in self.used))
        self.used.add(letter)
        return letter

    def positive(self, letters):
        return Formula(self.letter(letters), self.numbers.uniform(0.3, 3))

    def say(self, key, **gaps):
        """A sentence from wording.toml, in the page's language."""
        sentence = self.pick(*WORDING[key][self.language])
        for gap, filling in gaps.items():
            sentence = sentence.replace(f"<{gap}>", str(filling))
        return sentence
