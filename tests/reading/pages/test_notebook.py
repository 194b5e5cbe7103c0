import json

import pytest

from derivations.errors import InputError
from derivations.reading.pages.formats import page_of

CELLS = [
    {"cell_type": "markdown", "source": "$\\def\\t{T}$\n```\nnever closed"},
    {"cell_type": "code", "source": ["x = '$y = 1$'"], "outputs": []},
    {"cell_type": "markdown", "source": ["Text\n", "$$\\t = b$$"]},
    {"cell_type": "markdown", "source": ["$c = d$ and the end"]},
]
NOTEBOOK = json.dumps({"cells": CELLS, "nbformat": 4}, indent=1)


def test_markdown_cells_share_macros_and_keep_their_places(maths):
    page = page_of(NOTEBOOK, "page.ipynb")
    place = page.place(page.formulas[0].span.start)
    assert (maths(page), place.cell, place.line) == (["T = b", "c = d"], 3, 2)


def test_a_notebook_that_is_cut_off_is_read_up_to_there(maths):
    page = page_of(NOTEBOOK[: NOTEBOOK.index("the end")], "page.ipynb")
    assert maths(page) == ["T = b"]
    assert "cut off" in page.problems[0][1]


@pytest.mark.parametrize("text", ["", "$a = b$", "[]", '{"cells": 1}', "[" * 100_000], ids=len)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        page_of(text, "page.ipynb")
