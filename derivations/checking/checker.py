"""Checks every relation on a page."""

from bisect import bisect
from collections import deque
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.diagnose.page_warnings import second_definition, warnings_on
from derivations.checking.diagnose.undefined_names import mistaken_name, unexplained_names
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.page.findings import Finding, Findings, PageWarning
from derivations.checking.page.heads import head_of, key_of
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.relations.chains import rulings
from derivations.phrases import words
from derivations.processes import may_fork
from derivations.proof.judge import Verdict
from derivations.proof.lookahead import looking_ahead
from derivations.reading.pages.page import Page

_WORTH_A_FORK = 20  # relation signs


def check_page(
    page: Page, model: str | None = None, context: PageContext | None = None, established: int = 0, jobs: int | None = 1
) -> Findings:
    """A caller that has the page's ``context`` already passes it, so that the page is read once.

    The text before the offset ``established`` is known to be right, and its names keep their meanings.
    ``jobs`` is the most processes to use, or None for every core.
    """
    context = context or PageContext.of(page)
    steps: list[Finding] = []
    warnings: list[PageWarning] = []
    announced: set[Operand] = set()  # the right sides that were taken on trust
    draws = {statement for statement in context.table.statements if statement.is_in_words}
    for statement, i, ruling, table in _rulings(context, jobs):
        context = replace(context, table=table) if table is not context.table else context
        draws |= ruling.draws
        steps.append(_finding(statement, i, ruling))
        if ruling.judgement.verdict is Verdict.GIVEN:
            announced.add(statement.operands[i + 1])
        if ruling.is_wrong and i == 0:
            warnings += _conflicts(statement, ruling, announced, page)
        elif not ruling.is_wrong and not ruling.judgement.verified:
            warnings += _suspicions(statement, i, ruling, table)
    warnings += (
        warning
        for statement in context.table.statements
        for warning in warnings_on(statement, context.table, page.text)
    )
    warnings.sort(key=lambda warning: warning.span.start)
    read = (
        (draw.operands[0].side.span, context.model.described(draw)) for draw in sorted(draws, key=lambda s: s.position)
    )
    models = tuple((span, text) for span, text in read if text)
    findings = Findings(tuple(sorted(steps, key=lambda step: step.sign)), tuple(dict.fromkeys(warnings)), models)
    # Only these need the methods of inference, which are slow to import.
    if model is not None:
        from derivations.checking.against_model.review import reviewed

        findings = reviewed(findings, model, context)
    if established:
        from derivations.checking.against_model.established import second_rulings

        changed = {
            at.signs[i].span: _finding(at, i, ruling)
            for at, i, ruling in second_rulings(findings.steps, context, established)
        }
        findings = replace(findings, steps=tuple(changed.get(step.sign, step) for step in findings.steps))
    return findings


def _rulings(context: PageContext, jobs: int | None) -> Iterator[tuple[Statement, int, Ruling, SymbolTable]]:
    """A second core starts a third of the way down. This one gains on it from there, so both end at about one time."""
    signs = list(accumulate((len(statement.signs) for statement in context.table.written), initial=0))
    if signs[-1] < _WORTH_A_FORK or not may_fork(jobs):
        yield from rulings(context)
        return
    with looking_ahead(lambda ahead: deque(rulings(context, ahead, bisect(signs, signs[-1] // 3)), 0)) as judge:
        yield from rulings(context, judge)


def _finding(statement: Statement, i: int, ruling: Ruling) -> Finding:
    left, right = statement.operands[i : i + 2]
    repair = ruling.repair
    culprit = (left if repair.is_on_left else right).place_of(repair.old) if repair else None
    suggestion = str(repair) if repair else None
    sign = statement.signs[i].span
    return Finding(left.side.span, sign, right.side.span, ruling.judgement, i > 0, suggestion, culprit)


def _conflicts(statement: Statement, ruling: Ruling, announced: set[Operand], page: Page) -> Iterator[PageWarning]:
    """Where a restatement conflicts with a formula that was never verified, the slip may be in either."""
    head = head_of(statement.operands[0].expr)
    for fact in ruling.facts if head else ():
        if head and key_of(fact.head.name) == key_of(head.name) and fact.body in announced:
            line = page.place(statement.signs[0].span.start).line
            yield PageWarning(fact.body.side.span, words("warning.conflict", line=line))


def _suspicions(statement: Statement, i: int, ruling: Ruling, table: SymbolTable) -> Iterator[PageWarning]:
    if ruling.renaming:
        operands = [*statement.operands[i : i + 2][::-1], *(fact.body for fact in ruling.facts)]
        yield from mistaken_name(ruling.renaming, [o for o in operands if o.expr is not None], table)
    else:
        yield from unexplained_names(statement, i, table)
    yield from second_definition(statement, table)
