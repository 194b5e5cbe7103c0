"""All that is known of a page when a step is reached."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct, field
from sympy import Expr

from derivations.checking.page.conventions import Conventions, Readings
from derivations.checking.page.declarations import Declarations
from derivations.checking.page.domains import Domains
from derivations.checking.page.model import PageModel
from derivations.checking.page.outline import Operand, outline
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.shapes.matrices import PageMatrices
from derivations.checking.shapes.shaping import shape_page
from derivations.phrases import words
from derivations.reading.pages.page import Page
from derivations.terms.assumption import Assumption, Origin

# What a later step rests on if it uses a row that was only tested, or not verified at all.
TESTED = Assumption(words("guess.tested_row"), Origin.TESTED)
UNVERIFIED = Assumption(words("guess.unverified_row"), Origin.GUESSED)


class PageContext(Struct, frozen=True, dict=True):
    """What the page declares, and what its earlier steps have shown.

    ``readings``: the second readings in which a side was verified, such as a sum that takes in the next term.
    ``doubts``: what it rests on that a side equals the first of its chain, beyond the page's own word.
    """

    text: str
    table: SymbolTable
    declarations: Declarations
    domains: Domains
    conventions: Conventions
    model: PageModel
    matrices: PageMatrices
    readings: Mapping[Operand, Readings] = field(default_factory=dict)
    doubts: Mapping[Operand, frozenset[Assumption]] = field(default_factory=dict)

    @classmethod
    def of(cls, page: Page, laws: Mapping[str, str] | None = None) -> "PageContext":
        outlined = outline(page, laws)
        matrices = PageMatrices(shape_page(outlined))  # before any side is read
        table, declarations = SymbolTable(outlined), Declarations(outlined)
        conventions = Conventions(outlined, table, declarations)
        model = PageModel(outlined, table.laws, declarations)
        return cls(page.text, table, declarations, Domains(table, declarations), conventions, model, matrices)

    @cached_property
    def expanded(self) -> dict[Hashable, Any]:
        """The parts of formulas that have been expanded. A context that knows more starts without any."""
        return {}

    def expr(self, operand: Operand) -> Expr | None:
        """The side as the steps so far have shown it to be meant."""
        reading = operand.reading(self.readings.get(operand, Readings()))
        return reading.expr if reading else None
