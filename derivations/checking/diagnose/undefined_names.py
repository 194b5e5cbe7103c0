"""Names that appear from nowhere."""

from collections.abc import Iterator, Sequence

from sympy import Product, Sum, Tuple

from derivations.checking.diagnose.repairs import Repair
from derivations.checking.page.findings import PageWarning
from derivations.checking.page.heads import CONSTANT_LETTERS, CONSTANT_WORDS, head_of, names_in
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.phrases import words
from derivations.reading.syntax.place import Span
from derivations.terms.symbols import Name, name_of


def mistaken_name(swap: Repair, operands: Sequence[Operand], table: SymbolTable) -> Iterator[PageWarning]:
    """A step holds with one name for another, and the page never introduces one of the two."""
    old, new = name_of(swap.old), name_of(swap.new)
    for odd, meant in ((old, new), (new, old)):
        is_variant = Name.of(odd).stem.lower() == Name.of(meant).stem.lower()
        if not is_variant and not _is_introduced(odd, table) and _is_introduced(meant, table):
            for operand in [operand for operand in operands if odd in names_in(operand.expr)][:1]:
                yield PageWarning(_place(odd, operand), words("warning.mistaken_name", name=odd, meant=meant))


def unexplained_names(statement: Statement, i: int, table: SymbolTable) -> Iterator[PageWarning]:
    """The names that a side brings into the middle of a chain, and that nothing before it or about it has."""
    operand = statement.operands[i + 1]
    if i == 0 or operand.expr is None or head_of(operand.expr) or statement.signs[i].sign != "=":
        return
    # A sum brings its own data and their number.
    summed = names_in(Tuple(*operand.expr.atoms(Sum, Product)))
    for name in sorted(names_in(operand.expr) - summed):
        stem = Name.of(name).stem
        is_new = table.first_uses.get(stem) is operand and stem not in CONSTANT_WORDS | CONSTANT_LETTERS
        if is_new and not _is_introduced(name, table):
            yield PageWarning(_place(name, operand), words("warning.from_nowhere", name=name))


def _place(name: str, operand: Operand) -> Span:
    return next((token.span for token in operand.side.tokens if token.text == Name.of(name).stem), operand.side.span)


def _is_introduced(name: str, table: SymbolTable) -> bool:
    return Name.of(name).stem in table.introduced
