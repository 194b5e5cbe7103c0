"""Bulky rows behave as a tuple of exact rows."""

import pickle

import numpy as np
from sympy import Rational

from derivations.columns import Rows, column_of, is_bulky, rows_of

FLOATS = np.arange(3000).reshape(1000, 3) / 10
EXACT = tuple(tuple(Rational(3 * n + j, 10) for j in range(3)) for n in range(1000))


def test_few_rows_are_exact():
    rows = rows_of(FLOATS[:2])
    assert type(rows) is tuple
    assert rows == EXACT[:2]


def test_many_rows_read_as_the_exact_ones_do():
    rows = rows_of(FLOATS)
    assert isinstance(rows, Rows)
    assert (len(rows), rows[1], rows[-1], rows[2:4]) == (1000, EXACT[1], EXACT[-1], EXACT[2:4])
    assert rows == EXACT == tuple(rows) == pickle.loads(pickle.dumps(rows))
    assert rows != EXACT[::-1]
    assert next(reversed(rows)) == EXACT[-1]
    assert EXACT[5] in rows


def test_many_rows_give_their_floats_without_a_copy():
    rows = rows_of(FLOATS)
    assert is_bulky(rows)
    assert np.shares_memory(column_of(rows).floats, FLOATS)
    assert np.array_equal(column_of(EXACT).floats, FLOATS)
