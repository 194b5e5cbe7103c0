"""The verdict on each step of the working, by the checker and by the question's model, and the stage it reaches."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import Struct
from sympy import Expr, Indexed, Symbol, Tuple, log
from sympy.core.function import AppliedUndef

from derivations.checking.page.findings import Finding
from derivations.checking.page.outline import EQUALS, Operand, Statement
from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.exams.working.assessment import Slip
from derivations.exams.working.names import Names
from derivations.exams.working.setting import Setting, Stage, compared, is_a_slope, refuted_slope
from derivations.notation import spelt
from derivations.phrases import wording, words
from derivations.proof.judge import Judgement, Verdict, judge
from derivations.reading.syntax.place import Span
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import Partial, Term
from derivations.terms.symbols import Name

_STATING = (*EQUALS, "∝", "~")
_LIKELIHOODS = ("L", "Lik", "lik")
_LOG_LIKELIHOODS = ("ell", "l", "LL", "loglik", "logL")


class Step(Struct):
    """The sign at this place in a statement. A slip ``is_sure`` if it rests on nothing but what the student wrote."""

    statement: Statement
    place: int
    verdict: Verdict
    slip: Slip | None = None
    is_sure: bool = True
    stage: Stage | None = None
    is_presumed: bool = False  # whether its label alone shows the stage
    miscount: tuple[Expr, Expr] | None = None  # a statistic, and the wrong value that it is given

    @property
    def right(self) -> Operand:
        return self.statement.operands[self.place + 1]

    @property
    def sides(self) -> list[Expr | None]:
        return [operand.expr for operand in self.statement.operands[self.place : self.place + 2]]

    @property
    def is_unchecked(self) -> bool:
        return self.verdict is Verdict.UNCHECKED


class Review:
    def __init__(self, setting: Setting, names: Names, findings: Mapping[Span, Finding]) -> None:
        self._setting, self._names, self._findings = setting, names, findings
        self.steps: list[Step] = []

    def take(self, statement: Statement) -> None:
        stage, is_log = stage_of(statement, self._names)
        is_compared = False  # once for a chain, since the checker ties its later sides to that one
        for place, sign in enumerate(statement.signs):
            finding = self._findings.get(sign.span)
            step = Step(statement, place, finding.judgement.verdict if finding else Verdict.GIVEN)
            if finding and step.verdict is Verdict.WRONG:
                self._reconsider(step, finding, stage, is_log)
            elif sign.sign in _STATING and not statement.is_denied and (not is_compared or step.is_unchecked):
                is_compared |= self._against_the_model(step, stage, is_log)
            if sign.sign in EQUALS:
                self._in_the_models_names(step)
                self._as_a_premise(step)
                self._against_the_data(step)
            self.steps.append(step)

    def unlabelled(self, statement: Statement) -> Stage | None:
        """The stage of a formula that does not say what it is."""
        formulas = (self._formula(operand) for operand in statement.operands)
        formula = next((f for f in formulas if f is not None and depends(f, *self._setting.unknowns)), None)
        return None if formula is None else self._reached(formula, None, False)

    @property
    def _has_slipped(self) -> bool:
        return any(step.slip for step in self.steps)

    def _formula(self, operand: Operand) -> Expr | None:
        law = self._names.law(operand)
        return self._names.translated(law.formula if law else operand.expr)

    def _second_readings(self, operand: Operand) -> Iterator[Expr | None]:
        """Such as that in which a product ends at a dot."""
        first = operand.reading()
        for doubt in sorted(first.doubts if first else ()):
            if reading := operand.reading(frozenset({doubt})):
                yield self._names.translated(reading.expr)

    def _reconsider(self, step: Step, finding: Finding, stage: Stage | None, is_log: bool) -> None:
        """The checker knows neither the data nor the model, by which the step may hold after all."""
        left, right = map(self._names.translated, step.sides)
        sign = step.statement.signs[step.place].sign
        is_understood = left is not None and right is not None and bool(Tuple(left, right).free_symbols)
        if is_understood and sign in EQUALS:
            is_defined = self._names.is_defined_in(step.statement, step.sides[0])
            holds = not is_defined and judge(Claim(left, Sign.EQUAL, right), self._setting.context).verified
        elif is_understood and sign == "∝" and step.place:
            holds = compared(self._setting, right, left, is_log=False).verified
        else:
            formula = self._formula(step.right)
            is_opening = stage is not None and step.place == 0 and formula is not None
            holds = is_opening and formula is not None and self._reached(formula, stage, is_log) is stage
            step.stage = stage if holds else None
        if holds:
            step.verdict = Verdict.TESTED
            return
        values, size = finding.judgement.counterexample or {}, self._setting.size.name
        twin = Symbol(size.swapcase())
        if not is_understood and twin not in self._setting.names and {size, twin.name} <= values.keys():
            step.verdict = Verdict.UNCHECKED  # n and N are both the number of the data
            return
        sides = [side for side in step.sides if side is not None]
        if not is_understood and self._setting.data in self._setting.context.values:
            step.is_sure = not Tuple(*sides).has(Indexed)  # the counterexample may need other data
        is_arithmetic = len(sides) == 2 and not Tuple(*sides).free_symbols
        cause = "arithmetic" if is_arithmetic else stage or ("algebra" if step.place else "solving")
        step.slip = _slip(cause, finding.judgement.message, finding.judgement, finding.suggestion or "")

    def _in_the_models_names(self, step: Step) -> None:
        """A link of a chain may need what only the model says, such as N₁ + N₀ = N."""
        if not (step.is_unchecked and step.place):
            return
        sides = step.sides
        left, right = map(self._names.translated, sides)
        is_understood = left is not None and right is not None and not any(map(self._names.is_guess, sides))
        is_understood = is_understood and not self._names.is_defined_in(step.statement, Tuple(*sides))
        if is_understood and judge(Claim(left, Sign.EQUAL, right), self._setting.context).verified:
            step.verdict = Verdict.TESTED

    def _as_a_premise(self, step: Step) -> None:
        """The first equation for the unknown rests on the model. The checker might verify it by its own solution."""
        is_first = not any(earlier.stage is Stage.DERIVATIVE or earlier.right.expr == 0 for earlier in self.steps)
        if not is_first or step.place or step.stage or step.slip or not self._setting.kernels:
            return
        left, right = map(self._names.translated, step.sides)
        if left is None or right is None or not depends(left, *self._setting.unknowns):
            return
        if isinstance(step.sides[0], Symbol):  # a name, which the line may define
            return
        if is_a_slope(self._setting, left - right):
            step.verdict = Verdict.TESTED
        elif not (step.is_unchecked or judge(Claim(left, Sign.EQUAL, right), self._setting.context).verified):
            step.verdict = Verdict.GIVEN

    def _against_the_data(self, step: Step) -> None:
        """Whether a whole number that is given for a statistic, such as the sum of the data, is the question's."""
        setting, left, right = self._setting, step.statement.operands[0].expr, step.right.expr
        is_last = step.right is step.statement.operands[-1] and setting.data in setting.context.values
        if not is_last or right is None or not right.is_Integer or self._has_slipped:
            return
        meant, given = self._names.translated(left), set(setting.context.values) - {setting.data, setting.size}
        if meant is None or meant.is_number or self._names.is_guess(left) or depends(meant, *setting.unknowns, *given):
            return
        if isinstance(left, Symbol) and not self._names.is_a_statistic(left):
            return
        with suppress(OutOfReachError):
            value = Calculator(setting.context).number(meant)
            if value is not None and value.is_Integer and value != right:
                message = str(words("working_slip.not_the_datas", value=spelt(value)))
                step.verdict, step.is_sure, step.miscount = Verdict.WRONG, step.slip is not None, (meant, right)
                step.slip = step.slip or Slip(wording("working_slip.statistic"), message)

    def _against_the_model(self, step: Step, stage: Stage | None, is_log: bool) -> bool:
        """Whether the side could be compared. After a slip, a difference from the model is no new one."""
        if stage is None or not (self._names.has_unknown(step.right.expr) or self._names.law(step.right)):
            return False
        if stage is Stage.DERIVATIVE and step.verdict in (Verdict.PROVED, Verdict.TESTED):
            earlier = [other for other in self.steps if other.stage]
            if earlier and not self._has_slipped:
                step.stage, step.is_presumed = stage, all(other.is_presumed for other in earlier)
                return True
        formula = self._formula(step.right) if self._setting.kernels else None
        if formula is None:
            if step.right.expr is not None and not step.right.expr.has(Term, AppliedUndef) and not self._has_slipped:
                step.stage, step.is_presumed = stage, True
            return False
        formulas = (each for each in (formula, *self._second_readings(step.right)) if each is not None)
        step.stage = next(filter(None, (self._reached(each, stage, is_log) for each in formulas)), None)
        if step.stage:
            step.verdict = Verdict.TESTED if step.verdict is not Verdict.PROVED else step.verdict
        elif not self._has_slipped and step.verdict in (Verdict.GIVEN, Verdict.UNCHECKED):
            self._refute(step, formula, stage, is_log)
        return True

    def _refute(self, step: Step, formula: Expr, stage: Stage, is_log: bool) -> None:
        may_be_rounded = any(re.search(r"[0-9]\.[0-9]{2}", word) for word in step.right.spelling)
        if may_be_rounded or self._names.is_guess(step.right.expr):
            return
        if stage is Stage.DERIVATIVE:
            judgement = refuted_slope(self._setting, formula) if _is_a_score(step.statement.operands[0].expr) else None
        else:
            kernel = self._setting.kernels[-1 if stage is Stage.POSTERIOR else 0]
            judgement = compared(self._setting, formula, kernel, is_log)
        if judgement and judgement.verdict is Verdict.WRONG:
            step.verdict, step.is_sure = Verdict.WRONG, False
            step.slip = _slip(stage, wording("working_slip.not_the_models"), judgement, "")

    def _reached(self, formula: Expr, labelled: Stage | None, is_log: bool) -> Stage | None:
        """Labels are loose: L may be a logarithm, and ℓ may have the prior in it, or the other sign."""
        setting = self._setting
        if labelled in (None, Stage.DERIVATIVE) and is_a_slope(setting, formula):
            return Stage.DERIVATIVE
        if labelled is Stage.DERIVATIVE:
            return None
        for kernel, as_log, written in self._readings(formula, labelled, is_log):
            if compared(setting, written, kernel, as_log).verified:
                of_the_data = Stage.LOG_LIKELIHOOD if as_log else Stage.LIKELIHOOD
                return (
                    of_the_data if kernel == setting.kernels[0] and labelled is not Stage.POSTERIOR else Stage.POSTERIOR
                )
        return None

    def _readings(self, formula: Expr, labelled: Stage | None, is_log: bool) -> Iterator[tuple[Expr, bool, Expr]]:
        for kernel in self._setting.kernels[-1:] if labelled is Stage.POSTERIOR else self._setting.kernels:
            yield kernel, is_log, formula
            if labelled is not Stage.POSTERIOR and (not is_log or formula.has(log)):
                yield from (
                    [(kernel, True, -formula), (kernel, True, formula * self._setting.size)]
                    if is_log
                    else [(kernel, True, formula)]
                )


def stage_of(statement: Statement, names: Names) -> tuple[Stage | None, bool]:
    """What the left side says that the chain is, and whether it is a logarithm."""
    first = statement.operands[0]
    left, spelling = first.expr, first.spelling
    if left is None:
        is_given = "|" in spelling or "∣" in spelling
        is_drawn = is_given and [sign.sign for sign in statement.signs[:1]] == ["~"]
        return (Stage.POSTERIOR if is_drawn and names.has_unknown(Symbol(spelling[0])) else None), False
    if isinstance(left, Partial):
        return (Stage.DERIVATIVE if len(left.args) == 2 else None), False
    if spelling[:1] in (("d",), ("∂",)) and "/" in spelling and "^" not in spelling:
        return Stage.DERIVATIVE, False
    is_log = isinstance(left, log)
    label = left.args[0] if is_log else left
    of_the_data = Stage.LOG_LIKELIHOOD if is_log else Stage.LIKELIHOOD
    if isinstance(label, Term) and label.operator in ("p", "P", "f", "pi") and label.given:
        if names.has_unknown(Tuple(*label.subjects)):
            return Stage.POSTERIOR, is_log
        is_whole = any(Name.of(name.name).stem == "D" for name in label.subjects if isinstance(name, Symbol))
        return (of_the_data if is_whole and names.has_unknown(Tuple(*label.given)) else None), is_log
    name = Name.of(label.name) if isinstance(label, AppliedUndef | Symbol) else Name("")
    if name.accents == ("prime",) and name.stem in (*_LIKELIHOODS, *_LOG_LIKELIHOODS):
        return Stage.DERIVATIVE, False
    if (
        set(name.accents) - {"cal"}
        or name.subscript not in ("", "n", "N")
        or not (isinstance(label, Symbol) or names.has_unknown(label))
    ):
        return None, False
    if name.stem in _LOG_LIKELIHOODS:
        return Stage.LOG_LIKELIHOOD, True
    return (of_the_data if name.stem in _LIKELIHOODS else None), is_log


def _is_a_score(left: Expr | None) -> bool:
    """Whether a derivative is that of ℓ by its own argument, and not of another function or in other terms."""
    call, *by = left.args if isinstance(left, Partial) else (left,)
    if call is None or not isinstance(call, AppliedUndef) or Name.of(call.name).stem not in _LOG_LIKELIHOODS:
        return False
    return len(call.args) == 1 and call.args[0].is_Symbol and by in ([], [*call.args])


def _slip(cause: str, message: str, judgement: Judgement, repair: str) -> Slip:
    counterexample = {name: str(value) for name, value in (judgement.counterexample or {}).items()}
    return Slip(
        wording(f"working_slip.{cause}"), message, counterexample, repair, cause if isinstance(cause, Stage) else ""
    )
