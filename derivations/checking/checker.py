"""Checks every relation on a page."""

from derivations.algebra.symbols import name_of
from derivations.checking.blame import Blame
from derivations.checking.cautions import cautions, from_nowhere, place_of
from derivations.checking.comparison import Examiner
from derivations.checking.domains import Domains
from derivations.checking.equations import Solver
from derivations.checking.findings import Caution, Finding, Findings
from derivations.checking.heads import is_variable
from derivations.checking.ledger import Ledger
from derivations.checking.links import CLAIMS, Links
from derivations.checking.outline import Statement, outline
from derivations.errors import OutOfReachError
from derivations.proof.judge import unchecked
from derivations.reading.pages.page import Page


def check_page(page: Page, model: str | None = None) -> Findings:
    statements = outline(page)
    ledger = Ledger(statements)
    examiner = Examiner(ledger, Domains(ledger))
    links = Links(examiner, Solver(examiner))
    steps: list[Finding] = []
    warnings: list[Caution] = []
    for statement in statements:
        for i, sign in enumerate(statement.signs):
            if sign.sign in CLAIMS:
                found = _verdict(links, statement, i)
                steps.append(_finding(statement, i, found))
                if found.stranger:
                    warnings += from_nowhere(found.stranger, statement.operands[i : i + 2], ledger)
        links.finish(statement)
        warnings += cautions(statement, ledger)
    return Findings(tuple(sorted(steps, key=lambda step: step.sign)), tuple(warnings))


def _verdict(links: Links, statement: Statement, i: int) -> Blame:
    try:
        return links.verdict(statement, i)
    except OutOfReachError as obstacle:
        return Blame(unchecked(str(obstacle)))


def _finding(statement: Statement, i: int, found: Blame) -> Finding:
    left, right = statement.operands[i : i + 2]
    repair = found.repair
    culprit = place_of(name_of(repair.old), right) if repair and is_variable(repair.old) else None
    suggestion = str(repair) if repair else None
    return Finding(
        left.side.span, statement.signs[i].span, right.side.span, found.judgement, i > 0, suggestion, culprit
    )
