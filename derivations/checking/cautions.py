"""Things that are suspicious without being refutable."""

from collections.abc import Iterator, Sequence

from sympy import Indexed, Product, Sum

from derivations.algebra.binding import free_variables
from derivations.algebra.nodes import Term
from derivations.algebra.symbols import Name, name_of
from derivations.checking.findings import Caution
from derivations.checking.heads import head_of, is_variable, names_in
from derivations.checking.ledger import Ledger
from derivations.checking.outline import Operand, Statement
from derivations.checking.repairs import Repair
from derivations.reading.place import Span

_OPERATORS = ("+", "-", "·", "/")


def cautions(statement: Statement, ledger: Ledger) -> Iterator[Caution]:
    yield from _escaped_indices(statement, ledger)
    yield from _dangling_operators(statement)
    yield from _second_definition(statement, ledger)


def from_nowhere(stranger: Repair, operands: Sequence[Operand], ledger: Ledger) -> Iterator[Caution]:
    """A step holds with one name for another, and the page never introduces one of the two."""
    pairs = ((stranger.old, stranger.new, operands[-1]), (stranger.new, stranger.old, operands[0]))
    for odd, meant, operand in pairs:
        name = name_of(odd)
        is_variant = Name.of(name).stem.lower() == Name.of(name_of(meant)).stem.lower()
        if not is_variant and not _is_introduced(name, ledger) and _is_introduced(name_of(meant), ledger):
            yield Caution(place_of(name, operand), f"{name} appears from nowhere; did you mean {name_of(meant)}?")


def place_of(name: str, operand: Operand) -> Span:
    """Where the name is written in a side, if that can be told; otherwise the whole side."""
    parts = Name.of(name)
    spans = [token.span for token in operand.side.tokens if token.text == parts.stem]
    return spans[0] if len(spans) == 1 else operand.side.span


def _is_introduced(name: str, ledger: Ledger) -> bool:
    """Whether the name is met in the prose, in a distribution or on the left of a definition."""
    for statement in ledger.statements:
        is_introduction = not statement.formula.is_display or any(sign.sign == "~" for sign in statement.signs)
        first = statement.operands[0]
        for operand in statement.operands if is_introduction else [first] if head_of(first.expr) else []:
            if Name.of(name).stem in operand.spelling:
                return True
    return False


def _escaped_indices(statement: Statement, ledger: Ledger) -> Iterator[Caution]:
    """An index that one side binds, and a later side uses outside any sum or product although the first does not."""
    exprs = [operand.expr for operand in statement.operands]
    if exprs[0] is None or any(sign.sign not in "=∝" for sign in statement.signs):
        return
    allowed = names_in(exprs[0]) | set(statement.operands[0].spelling)
    allowed |= {n for aside in ledger.asides[statement.position] for o in aside.operands[:1] for n in o.spelling}
    ranges = [part for expr in exprs if expr is not None for part in expr.atoms(Sum, Product)]
    sizes = {v for part in ranges for limits in part.limits for end in limits[1:] for v in free_variables(end)}
    kinds = {limits[0]: "sum" if isinstance(part, Sum) else "product" for part in ranges for limits in part.limits}
    for operand in statement.operands[1:]:
        expr = operand.expr
        free = free_variables(expr) if expr is not None and not expr.has(Term) else frozenset()
        for index in sorted(free & set(kinds) - sizes, key=str):
            is_subscript = any(index in entry.indices for entry in expr.atoms(Indexed))
            if is_subscript and index.name not in allowed:
                allowed |= {index.name}
                yield Caution(operand.side.span, f"{index} is used outside its {kinds[index]}")


def _dangling_operators(statement: Statement) -> Iterator[Caution]:
    for operand in statement.operands[1:-1]:
        tokens = operand.side.tokens
        if len(tokens) > 1 and tokens[-1].sign in _OPERATORS and tokens[-2].sign not in ("^", "_"):
            yield Caution(tokens[-1].span, f"the row ends in '{tokens[-1].text}', so something is missing")


def _second_definition(statement: Statement, ledger: Ledger) -> Iterator[Caution]:
    """Two neighbouring rows that define one name from different variables: the second probably meant another name."""
    before = ledger.statements[statement.position - 1]
    if (
        statement.position == 0
        or before.formula != statement.formula
        or statement.is_implied
        or statement.host is not None
    ):
        return
    rows = [[operand.expr for operand in row.operands] for row in (before, statement)]
    if any(len(row) != 2 or None in row for row in rows) or rows[0][0] != rows[1][0] or not is_variable(rows[0][0]):
        return
    first, second = names_in(rows[0][1]), names_in(rows[1][1])
    is_defined = any(ledger.facts.get(v) for row in rows for v in free_variables(row[1]))
    if first - second and second - first and not is_defined and not ledger.asides[before.position]:
        yield Caution(statement.operands[0].side.span, f"{name_of(rows[0][0])} is defined twice, in different ways")
