"""A reader may refuse its input, but only with one of the two errors that users are shown, and after bounded work.

``FUZZ_TIMES=100 FUZZ_SEED=7 pytest tests/fuzz`` tries a hundred times as many inputs, and other ones.
"""

import os
import sys
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from hypothesis import HealthCheck, given, seed, settings

from derivations import InputError, OutOfReachError, solve
from derivations.checking.checker import check_page
from derivations.exams.grading.typed import TypedMarker
from derivations.exams.working.assessing import assess
from derivations.reading.data.counts import read_counts
from derivations.reading.data.examples import read_table
from derivations.reading.data.numbers import read_list
from derivations.reading.models.model import read_model
from derivations.reading.pages.formats import page_of
from derivations.reading.syntax.tokens import Dialect
from render.prose import read_prose
from tests.fuzz import inputs
from tests.reading.formulas import read_formula

TIMES, SEED = (int(os.environ.get(name, 1)) for name in ("FUZZ_TIMES", "FUZZ_SEED"))
TO_READ, TO_JUDGE = 5_000_000, 200_000_000  # function calls


@contextmanager
def calls_within(most):
    calls, before = count(), sys.gettrace()

    def counted(*_):
        if next(calls) > most:
            pytest.fail(f"more than {most:,} calls")  # which `except Exception` does not catch

    sys.settrace(counted)
    try:
        yield
    finally:
        sys.settrace(before)


def read_as(name, text):
    page = page_of(text, name)
    assert all(page.place(offset).line >= 1 for offset in range(0, len(page.text) + 1, len(page.text) // 100 + 1))
    assert all(0 <= found.span.start <= found.span.end <= len(page.text) for found in page.formulas)


def read_in_each_format(text):
    for name in ("a.md", "a.tex", "a.txt"):
        read_as(name, text)
    read_prose(text)


def within_the_points(assessment):
    assert all(0 <= part.points <= part.out_of for part in assessment.parts)


TARGETS = {
    "latex": (inputs.latex_formulas, read_formula, 500, TO_READ),
    "plain": (inputs.plain_formulas, lambda text: read_formula(text, Dialect.PLAIN), 300, TO_READ),
    "model": (inputs.models, read_model, 200, TO_READ),
    "list": (inputs.lists, read_list, 200, TO_READ),
    "counts": (inputs.lists, read_counts, 200, TO_READ),
    "examples": (inputs.lists, read_table, 200, TO_READ),
    "page": (inputs.markup, read_in_each_format, 150, TO_READ),
    "notebook": (inputs.notebooks(), lambda text: read_as("a.ipynb", text), 100, TO_READ),
    "check": (inputs.derivations, lambda text: check_page(page_of(text, "a.md")), 30, TO_JUDGE),
    "solve": (inputs.models, lambda text: str(solve(text, data="1, 1, 2")), 15, TO_JUDGE),
    "typed": (inputs.typed_answers, lambda a: within_the_points(TypedMarker(a[0], False)(a[1])), 60, TO_JUDGE),
    "working": (inputs.working, lambda answer: within_the_points(assess(*answer)), 15, TO_JUDGE),
}


@pytest.mark.parametrize("target", TARGETS)
def test_any_input_is_read_or_refused(target):
    strategy, read, runs, most_calls = TARGETS[target]

    @seed(SEED)
    @settings(max_examples=runs * TIMES, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(strategy)
    def holds(written):
        with suppress(InputError, OutOfReachError), calls_within(most_calls):
            read(written)

    holds()


def test_a_sample_of_the_entries_of_a_vector_is_no_model():
    text = r"The $x_i$ are i.i.d. normal with mean $\mathbf{x}$ and variance $\sqrt[e]{\theta_k}$."
    assert check_page(page_of(text + r" $$i \propto \frac{10}{\Gamma(\theta)}$$", "a.md")).models == ()


@pytest.mark.parametrize("rate", ["t + oo", "t*oo", "exp(t - oo*t)"])
def test_an_argument_with_an_infinite_part_is_refused(rate):
    with pytest.raises(InputError, match=r"must be .*, not .*oo"):
        read_model(f"t ~ Gamma(2, a); x ~ Poisson({rate})")
