from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from sympy import Rational

from derivations import InputError
from derivations.teaching.pages.arguments import as_text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ([0.1, 1e-7, 2.0, -3], "0.1, 0.0000001, 2, -3"),
        (np.array([0.1, 0.7], dtype=np.float32), "0.1, 0.7"),
        (np.array([True, False]), "1, 0"),
        (np.array([[1, 2], [3, 4]]), "[1, 2], [3, 4]"),
        (np.array(0.25), "0.25"),
        (np.int64(3), "3"),
        ((Fraction(1, 3), Rational(2, 3), Decimal("0.50"), True, "1/2"), "1/3, 2/3, 0.50, 1, 1/2"),
        ((n for n in range(2)), "0, 1"),
    ],
)
def test_numbers_become_what_a_user_would_type(value, text):
    assert as_text(value, "data") == text


@pytest.mark.parametrize("value", [[1, float("nan")], [1, np.inf], [1, None], [1, {2: 3}], [1, {2}], [1, 2j]])
def test_what_is_no_number_is_refused_by_its_place(value):
    with pytest.raises(InputError, match="data, entry 2"):
        as_text(value, "data")


def test_a_file_is_read(tmp_path):
    path = tmp_path / "tosses.txt"
    path.write_text("1, 0", encoding="utf-16")
    assert as_text(path, "data") == as_text(str(path), "data") == "1, 0"
