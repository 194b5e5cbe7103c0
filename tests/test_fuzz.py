"""Seeded random input. A reader may refuse it, but only with one of the two errors that users are shown."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from derivations import InputError, OutOfReachError, check, solve
from derivations.reading.data.counts import read_counts
from derivations.reading.data.numbers import read_list
from derivations.reading.models.model import read_model
from derivations.reading.pages.formats import page_of
from derivations.reading.syntax.tokens import Dialect
from render.prose import read_prose
from tests.reading.formulas import read_formula

COURSE = "".join(path.read_text("utf-8") for path in sorted((Path(__file__).parents[1] / "output").glob("0*.md")))
DISPLAYS = [display for display in re.findall(r"\$\$.*?\$\$", COURSE, re.DOTALL) if len(display) < 500]

words = str.split

LATEX_ATOMS = words(r"x y n k i \theta \sigma N x_i \theta_k 0 1 2 0.5 10 -1 e \pi \infty \bar{x} \hat\theta X \dots")
LATEX_FORMS = words(r"""
    @+@ @-@ @~@ @/@ (@) {@}^{@} x_{@} \frac{@}{@} \sqrt{@} \sqrt[@]{@} \log(@) e^{@} (@)! |@| \binom{@}{@} \Gamma(@)
    B(@,@) \sum_{i=@}^{@}@ \prod_{k=1}^{@}@ \sum_{@}@ \int_{@}^{@}@\,dx \int~@\,d\theta \frac{d}{dx}@ f(@) f'(@)
    \frac{\partial~@}{\partial~@} \lim_{x\to~@}@ E[@] Var(@) Cov(@,@) p(@|@) P(@=@) \max(@,@) \mathbb{1}[@<@]
    [@]_{@}^{@} N(@|@,@) Beta(@,@) @+\dots+@ @\cdots~@ \lfloor~@\rfloor @\pm~@ @^T@
    \begin{cases}@&@>@\\@&\text{else}\end{cases}
""")
STATEMENTS = words(r"@=@ @=@=@ x=@ f(x)=@ p(x|\theta)=@ @\propto~@ @\le~@ @\approx~@ X\sim~N(@,@) x\in[@,@] x>@ @=0")
PLAIN_ATOMS = words("t t t a x 0 1 2 0.5 -1 pi oo")
PLAIN_FORMS = words("@+@ @-@ @*@ (@)/(@) (@)^(@) exp(@) log(@) sqrt(@) (@)! gamma(@) abs(@) [@,@]")
MODELS = [
    "t ~ Beta(@, 2); x ~ Bernoulli(@)",
    "t ~ Gamma(shape=2, rate=@); x ~ Poisson(@)",
    "t ~ Dirichlet(@); x ~ Categorical(t)",
    "t ~ Discrete({@: 0.9, 0.8: 0.1}); x ~ Binomial(@, t)",
    "t ~ 0.5*Beta(20, @) + 0.5*Beta(3, 1); x ~ Geometric(t)",
    "x ~ Normal(@, @)",
    "x ~ Uniform(@, @)",
    "x ~ Exponential(rate=@); t > @",
    "x ~ Categorical([@, 1-t]); 0 < t < 1",
    "x ~ density(@*x^(t-1)) on 0 < x < @; t > 0",
    r"x ~ mass(\frac{t^x}{(1+t)^{x+1}}) on x = 0, 1, ...; t > @",
    "y_n ~ Normal(mean=t*u_n, var=@); known u",
]
LISTS = [
    "1, 0, 1",
    "x;y\n1,5;2\n3;4,5\n",
    "[[1, 2], [3, 4]]",
    "1:7, 0:3",
    '"","x"\n"1",0.5\n"2",1/3',
    "c(1e-3, sqrt(2))",
]
MARKUP = words(r"""
    $ $$ \[ \] \( { } ( ) [ ] ^ _ & \\ \ , ; : = < | ! ' " ~ # % ` ``` > * - . ... 0 ² ٣ ½ ∑ ̂ \left \right.
    \text{ \end{align} \begin{align} \begin{cases} \def\a#1{#1} \a \newcommand{\b}[1][]{ \let \input{a}
    \section{ \tag \quad <!-- \over
""")
MARKUP += ["\n", "\n\n", "    ", "\t", "\xa0"]


def grown(rng, form, atoms, forms, depth):
    """The form, with a random expression in place of each @."""

    def part(_):
        return grown(rng, rng.choice(forms), atoms, forms, depth - 1) if rng.random() < depth / 3 else rng.choice(atoms)

    return re.sub("@", part, form)


def mutated(rng, text):
    pieces = re.findall(r"\\?[A-Za-z]+|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(pieces) + 1)
        new = rng.choice([[], [rng.choice(MARKUP)], [rng.choice(LATEX_ATOMS)], [rng.choice(pieces or MARKUP)]])
        pieces[start : start + rng.randint(0, 2)] = new
    return "".join(pieces)


def sometimes_mutated(rng, text):
    return mutated(rng, text) if rng.random() < 0.4 else text


def formula(rng):
    return sometimes_mutated(rng, grown(rng, "@", LATEX_ATOMS, LATEX_FORMS, 3))


def plain_formula(rng):
    return sometimes_mutated(rng, grown(rng, "@", PLAIN_ATOMS, PLAIN_FORMS, 3))


def model(rng):
    return sometimes_mutated(rng, grown(rng, rng.choice(MODELS), PLAIN_ATOMS, PLAIN_FORMS, 1))


def numbers(rng):
    return mutated(rng, rng.choice(LISTS))


def markup(rng):
    return "".join(rng.choices([*MARKUP, "x", "a b c", "1"], k=30))


def derivation(rng):
    if rng.random() < 0.3:
        return mutated(rng, rng.choice(DISPLAYS)) + "\n"
    return "".join(f"$${grown(rng, form, LATEX_ATOMS, LATEX_FORMS, 2)}$$\n" for form in rng.choices(STATEMENTS, k=3))


def read_in_each_format(text):
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": text}] * 2})
    read_prose(text)
    for page in (page_of(text, "a.md"), page_of(text, "a.tex"), page_of(notebook[: -len(text) // 2], "a.ipynb")):
        assert all(page.place(offset).line >= 1 for offset in range(len(page.text) + 1))
        assert all(0 <= found.span.start <= found.span.end <= len(page.text) for found in page.formulas)


def check_to_the_end(text):
    (file,) = check(text).files
    assert file.error is None


TARGETS = {
    "latex": (formula, read_formula, 1500),
    "plain": (plain_formula, lambda text: read_formula(text, Dialect.PLAIN), 1000),
    "model": (model, read_model, 400),
    "list": (numbers, read_list, 1000),
    "counts": (numbers, read_counts, 1000),
    "page": (markup, read_in_each_format, 400),
    "check": (derivation, check_to_the_end, 60),
    "solve": (model, lambda text: str(solve(text, data="1, 1, 2")), 40),
}


@pytest.mark.parametrize("target", TARGETS)
def test_random_input_is_read_or_refused(target):
    write, read, runs = TARGETS[target]
    for seed in range(runs):
        text = write(random.Random(seed))
        try:
            with suppress(InputError, OutOfReachError):
                read(text)
        except Exception as crash:
            crash.add_note(f"on {text!r}")
            raise
