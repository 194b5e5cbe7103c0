"""The checker reads the course back, which tests the engine, the printer and the reader against each other."""

from collections import Counter
from pathlib import Path

import pytest

from derivations.checking.checker import check_page
from derivations.proof.judge import Verdict
from derivations.reading.pages.formats import read_page

OUTPUT = Path(__file__).parents[2] / "output"


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_nine_in_ten_claims_are_confirmed_and_none_is_wrong(suffix):
    pages = map(read_page, OUTPUT.glob(f"*.{suffix}"))
    counts = Counter(step.judgement.verdict for page in pages for step in check_page(page).steps)
    assert not counts[Verdict.WRONG]
    assert counts[Verdict.PROVED] + counts[Verdict.TESTED] > 9 * counts[Verdict.UNCHECKED]
