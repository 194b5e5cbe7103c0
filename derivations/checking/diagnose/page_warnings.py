"""Things that are suspicious without being refutable."""

from collections.abc import Iterator
from itertools import combinations

from sympy import Basic, Indexed, Integral, Product, Sum, Symbol, log, oo

from derivations.checking.page.findings import PageWarning
from derivations.checking.page.heads import atoms, is_variable, names_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.phrases import words
from derivations.reading.syntax.tree import Mark, Series, Tree
from derivations.terms.binding import free_variables, peel
from derivations.terms.nodes import Term
from derivations.terms.symbols import name_of
from derivations.terms.written import Power, plain

_OPERATORS = ("+", "-", "·", "/")
_KINDS = {Sum: "sum", Product: "product", Integral: "integral"}
_LONG_TERM = 12  # parts; a term this long is not written twice on purpose


def warnings_on(statement: Statement, table: SymbolTable) -> Iterator[PageWarning]:
    yield from _escaped_variables(statement, table)
    yield from _dangling_operators(statement)
    yield from _repeated_terms(statement)
    yield from _unreal_integrands(statement)


def second_definition(statement: Statement, table: SymbolTable) -> Iterator[PageWarning]:
    """Two neighbouring rows that define one name from different variables: the second probably meant another name."""
    before = table.statements[statement.position - 1]
    if statement.position == 0 or before.formula != statement.formula or statement.is_implied:
        return
    rows = [row.exprs for row in (before, statement) if len(row.signs) == 1 and row.signs[0].sign == "="]
    if list(map(len, rows)) != [2, 2] or rows[0][0] != rows[1][0] or not is_variable(rows[0][0]):
        return
    first, second = names_in(rows[0][1]), names_in(rows[1][1])
    if first - second and second - first and statement.host is None and not table.asides[before.position]:
        yield PageWarning(statement.operands[0].side.span, words("warning.defined_twice", name=name_of(rows[0][0])))


def _escaped_variables(statement: Statement, table: SymbolTable) -> Iterator[PageWarning]:
    """A variable that one side binds, and a later side uses outside its range although the first side does not."""
    first = statement.operands[0]
    if first.expr is None or any(sign.sign not in "=∝" for sign in statement.signs):
        return
    ranges = [part for expr in statement.exprs for part in sorted(expr.atoms(*_KINDS), key=str)]
    kinds = {limits[0]: _KINDS[type(part)] for part in ranges for limits in part.limits}
    allowed = _free_in(statement, ranges, table)
    for operand in statement.operands[1:]:
        if (expr := operand.expr) is None or expr.has(Term):
            continue
        subscripts = {index for entry in expr.atoms(Indexed) for index in entry.indices}
        for variable in sorted(free_variables(expr) & set(kinds), key=str):
            is_integrated = kinds[variable] == "integral" and first.expr.has(Integral) and expr.has(Integral)
            if (variable in subscripts or is_integrated) and variable.name not in allowed:
                allowed.add(variable.name)
                yield PageWarning(operand.side.span, words(f"warning.outside_{kinds[variable]}", name=variable))


def _free_in(statement: Statement, ranges: list[Basic], table: SymbolTable) -> set[str]:
    """The names that the first side, a "for all k" or the limit of a range leaves free."""
    first = statement.operands[0]
    names = set(names_in(first.expr)) | set(() if atoms(first.expr, *_KINDS) else first.spelling)
    names |= {name for aside in table.asides[statement.position] for name in aside.operands[0].spelling}
    return names | {name for part in ranges for limits in part.limits for end in limits[1:] for name in names_in(end)}


def _dangling_operators(statement: Statement) -> Iterator[PageWarning]:
    for operand in statement.operands[1:-1]:
        tokens = operand.side.tokens
        if len(tokens) > 1 and tokens[-1].sign in _OPERATORS and tokens[-2].sign not in ("^", "_"):
            yield PageWarning(tokens[-1].span, words("warning.dangling", sign=tokens[-1].text))


def _repeated_terms(statement: Statement) -> Iterator[PageWarning]:
    """A sum that is written out, with a term that was copied and then not changed."""
    for before, operand in zip(statement.operands, statement.operands[1:], strict=False):
        if isinstance(operand.tree, Series) and before.spelling[:1] == ("∑",):
            for first, second in combinations(operand.tree.terms, 2):
                if first == second and not isinstance(first, Mark) and _size(first) >= _LONG_TERM:
                    yield PageWarning(second.span, words("warning.repeated_term"))


def _size(tree: Tree) -> int:
    return sum(1 for _ in tree.walk())


def _unreal_integrands(statement: Statement) -> Iterator[PageWarning]:
    for operand in statement.operands:
        for integral in operand.expr.atoms(Integral) if operand.expr is not None else ():
            body, variable, lower, _ = peel(integral)
            if plain(lower) == -oo and _needs_positive(body, variable):
                yield PageWarning(operand.side.span, words("warning.not_real", name=variable))
                return


def _needs_positive(body: Basic, variable: Symbol) -> bool:
    """Whether the body has log x, or a power of x whose exponent is a formula in real parameters."""
    exponents = (power.args[1] for power in body.atoms(Power) if power.args[0] == variable)
    is_real_power = any(names_in(exponent) - set("ijklmnr") for exponent in exponents)
    return is_real_power or any(part.args[0] == variable for part in body.atoms(log))
