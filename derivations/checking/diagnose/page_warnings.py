"""Things that are suspicious without being refutable."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from sympy import Basic, Indexed, Integral, Product, Sum, Symbol, Tuple, log, oo

from derivations.checking.page.findings import PageWarning
from derivations.checking.page.heads import is_variable, names_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.prose.distributions import family_of
from derivations.checking.prose.lexicon import Kind, pattern
from derivations.phrases import words
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.syntax.tree import Mark, Series, Tree, factors_of, word_of
from derivations.terms.binding import free_variables, peel
from derivations.terms.nodes import Term
from derivations.terms.parts import atoms, by_spelling
from derivations.terms.symbols import name_of
from derivations.terms.written import Power, plain

_OPERATORS = ("+", "-", "·", "/")
_KINDS = {Sum: "sum", Product: "product", Integral: "integral"}
_LONG_TERM = 12  # parts; a term this long is not written twice on purpose


def warnings_on(statement: Statement, table: SymbolTable, text: str) -> Iterator[PageWarning]:
    yield from _lost_signs(statement, text)
    yield from _other_family(statement, table, text)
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
    ranges = [part for expr in statement.exprs for part in sorted(atoms(expr, *_KINDS), key=by_spelling)]
    kinds = {limits[0]: _KINDS[type(part)] for part in ranges for limits in part.limits}
    allowed = _free_in(statement, ranges, table)
    for operand in statement.operands[1:]:
        if (expr := operand.expr) is None or expr.has(Term):
            continue
        subscripts = {index for entry in atoms(expr, Indexed) for index in entry.indices}
        for variable in sorted(free_variables(expr) & set(kinds), key=by_spelling):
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


def _lost_signs(statement: Statement, text: str) -> Iterator[PageWarning]:
    """The ^ of e{-x}, or the + with which a row of terms should go on."""
    for operand in statement.operands:
        if (
            operand.expr is None
            and operand.problem
            and getattr(operand.problem.cause, "key", "") == "meaning.unclear_braces"
        ):
            yield PageWarning(operand.problem.span, words("warning.lost_caret"))
        terms = operand.tree.terms if isinstance(operand.tree, Series) else ()
        for first, second in (pair for term in terms[1:] for pair in pairwise(factors_of(term))):
            is_joined = isinstance(first, Mark) or isinstance(second, Mark) or word_of(first) in ("∑", "∏")
            if not is_joined and word_of(second) == "∑" and "\\\\" in text[first.span.end : second.span.start]:
                yield PageWarning(second.span, words("warning.lost_sign"))


def _other_family(statement: Statement, table: SymbolTable, text: str) -> Iterator[PageWarning]:
    """The words introduce one family, and a display that completes their sentence names another."""
    if not statement.formula.is_display or [sign.sign for sign in statement.signs] != ["~"]:
        return
    lead = [word for word in statement.sentence.words if word.start < statement.formula.span.start]
    said = {family.name for word in lead if (family := family_of(word, text))}
    row = table.statements[max(statement.position - 3, 0) : statement.position + 4]
    draws = (
        s.operands[1].spelling[:1] for s in row if s.formula == statement.formula and s.signs and s.signs[0].sign == "~"
    )
    named = {getattr(FAMILY_NAMES.get("".join(name)), "name", "") for name in draws}
    is_about_it = names_in(Tuple(*statement.exprs[:1])) & {str(name) for word in lead for name in word.names}
    is_one_clause = all(word.kind is not Kind.BREAK for word in lead[:-1])  # the last may be the display's colon
    is_plain = is_one_clause and not pattern("prior").search(statement.sentence.span.of(text))
    if len(said) == len(named) == 1 and said != named != {""} and is_about_it and is_plain:
        phrase = words("warning.other_family", said=said.pop(), named=named.pop())
        yield PageWarning(statement.operands[1].side.span, phrase)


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
        for integral in atoms(operand.expr, Integral) if operand.expr is not None else ():
            body, variable, lower, _ = peel(integral)
            if plain(lower) == -oo and _needs_positive(body, variable):
                yield PageWarning(operand.side.span, words("warning.not_real", name=variable))
                return


def _needs_positive(body: Basic, variable: Symbol) -> bool:
    """Whether the body has log x, or a power of x whose exponent is a formula in real parameters."""
    exponents = (power.args[1] for power in atoms(body, Power) if power.args[0] == variable)
    is_real_power = any(names_in(exponent) - set("ijklmnr") for exponent in exponents)
    return is_real_power or any(part.args[0] == variable for part in atoms(body, log))
