"""Checks every relation on a page."""

from collections.abc import Iterator

from derivations.checking.blame import Ruling
from derivations.checking.cautions import cautions, second_definition
from derivations.checking.comparison import Examiner
from derivations.checking.domains import Domains
from derivations.checking.findings import Caution, Finding, Findings
from derivations.checking.heads import head_of, key_of
from derivations.checking.ledger import Ledger
from derivations.checking.links import Links
from derivations.checking.outline import Operand, Statement, outline
from derivations.checking.strangers import mistaken_name, unexplained_names
from derivations.proof.judge import Verdict
from derivations.reading.pages.page import Page


def check_page(page: Page, model: str | None = None) -> Findings:
    ledger = Ledger(outline(page))
    examiner = Examiner(ledger, Domains(ledger))
    links = Links(examiner)
    steps: list[Finding] = []
    warnings: list[Caution] = []
    announced: set[Operand] = set()  # the right sides that were taken on trust
    for statement in ledger.statements:
        for i, ruling in links.rulings(statement):
            steps.append(_finding(statement, i, ruling))
            if ruling.judgement.verdict is Verdict.GIVEN:
                announced.add(statement.operands[i + 1])
            if ruling.is_wrong and i == 0:
                warnings += _conflicts(statement, ruling, announced, page)
            elif not ruling.is_wrong and not ruling.judgement.verified:
                warnings += _suspicions(statement, i, ruling, ledger)
        warnings += cautions(statement, ledger)
    findings = Findings(tuple(sorted(steps, key=lambda step: step.sign)), tuple(dict.fromkeys(warnings)))
    if model is None:
        return findings
    # Only a model needs the methods of inference, which are slow to import.
    from derivations.checking.against_model.review import reviewed

    return reviewed(findings, model, examiner, page.text)


def _finding(statement: Statement, i: int, ruling: Ruling) -> Finding:
    left, right = statement.operands[i : i + 2]
    repair = ruling.repair
    culprit = (left if repair.is_on_left else right).place_of(repair.old) if repair else None
    suggestion = str(repair) if repair else None
    sign = statement.signs[i].span
    return Finding(left.side.span, sign, right.side.span, ruling.judgement, i > 0, suggestion, culprit)


def _conflicts(statement: Statement, ruling: Ruling, announced: set[Operand], page: Page) -> Iterator[Caution]:
    """Where a restatement conflicts with a formula that was never verified, the slip may be in either."""
    head = head_of(statement.operands[0].expr)
    for fact in ruling.facts if head else ():
        if head and key_of(fact.head.name) == key_of(head.name) and fact.body in announced:
            line = page.place(statement.signs[0].span.start).line
            yield Caution(fact.body.side.span, f"line {line} conflicts with this formula, so one of them has a slip")


def _suspicions(statement: Statement, i: int, ruling: Ruling, ledger: Ledger) -> Iterator[Caution]:
    if ruling.stranger:
        operands = [*statement.operands[i : i + 2][::-1], *(fact.body for fact in ruling.facts)]
        yield from mistaken_name(ruling.stranger, [o for o in operands if o.expr is not None], ledger)
    else:
        yield from unexplained_names(statement, i, ledger)
    yield from second_definition(statement, ledger)
