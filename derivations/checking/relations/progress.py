"""What the steps so far leave for the next one."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace

from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.page_context import TESTED, UNVERIFIED
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.relations.equations import Equations
from derivations.proof.judge import Judgement, Verdict
from derivations.terms.assumption import Assumption, Origin


class Progress(Struct, frozen=True):
    """``values`` holds the last thing that each left side of the latest section was said to equal, by its spelling."""

    checker: StepChecker
    equations: Equations = field(default_factory=Equations)
    values: Mapping[tuple[object, ...], Operand] = field(default_factory=dict)

    def last_value(self, at: Statement) -> Operand | None:
        return self.values.get((at.section, *at.operands[0].spelling)) if at.operands[0].spelling else None

    def with_table(self, table: SymbolTable) -> "Progress":
        return replace(self, checker=replace(self.checker, page=replace(self.checker.page, table=table)))

    def after_step(self, at: Statement, i: int, question: Question | None, ruling: Ruling) -> "Progress":
        """The right side now carries the doubts of every row before it in its chain."""
        checker = self.checker.after(question, ruling.verified_in) if question and ruling.verified_in else self.checker
        page, (left, right) = checker.page, at.operands[i : i + 2]
        if doubts := page.doubts.get(left, frozenset()) | _doubts_of(ruling.judgement):
            checker = replace(checker, page=replace(page, doubts={**page.doubts, right: doubts}))
        return replace(self, checker=replace(checker, slip=at) if ruling.is_wrong else checker)

    def after_statement(self, statement: Statement) -> "Progress":
        values = self.values
        if equals := [operand for operand in statement.equals if operand.expr is not None and operand.expr != 0]:
            values = {key: value for key, value in values.items() if key[0] == statement.section}
            values[statement.section, *statement.operands[0].spelling] = equals[-1]
        return replace(self, equations=self.equations.with_derivative(statement, self.checker.page), values=values)


def _doubts_of(judgement: Judgement) -> frozenset[Assumption]:
    if judgement.verdict in (Verdict.WRONG, Verdict.UNCHECKED):
        return frozenset({UNVERIFIED})
    doubts = judgement.theorem.doubts if judgement.theorem else ()
    return frozenset(TESTED if doubt.origin is Origin.TESTED else doubt for doubt in doubts)
