import pytest

from derivations.reading.pages.formats import page_of


@pytest.fixture
def maths():
    """The formulas of a page, or of a text with that name, with single spaces."""

    def of(page, name="page.md"):
        page = page_of(page, name) if isinstance(page, str) else page
        return [" ".join(formula.span.of(page.text).split()) for formula in page.formulas]

    return of
