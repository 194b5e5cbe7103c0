"""An equation that is solved row by row: each row must follow from the one before."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from sympy import Add, Eq, Expr, Mul, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.algebra.rational import factored
from derivations.algebra.sums import tidy_sums
from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.diagnose.repairs import Repair, find_repair
from derivations.checking.interpret.expansion import Expansion, Interpretation
from derivations.checking.interpret.obligation import ProofObligation, set_up
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import (
    differentiated_by,
    estimated,
    head_of,
    is_constant,
    is_variable,
    names_in,
    renamed,
)
from derivations.checking.page.outline import Section, Statement
from derivations.errors import OutOfReachError
from derivations.proof.judge import Judgement, Verdict, unchecked
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, OrderStatistic, Partial, Term
from derivations.terms.symbols import name_of
from derivations.terms.unfolding import unfold
from derivations.terms.written import Minus, Terms

_REMEMBERED = 4
_REPAIRS = 100


@dataclass(eq=False)
class Equation:
    """residual = 0. ``unknown`` is the variable of the derivative that it comes from, if it does."""

    residual: Expr
    statement: Statement
    unknown: Expr | None = None
    is_solved: bool = False


@dataclass
class Solver:
    """The equations that later rows may be solving."""

    checker: StepChecker
    equations: list[Equation] = field(default_factory=list)
    _solutions: dict[Section, dict[Expr, Expr]] = field(default_factory=dict)

    def note_derivative(self, statement: Statement) -> None:
        """A first derivative may be set to zero next, in a formula or in words."""
        exprs = [
            operand.expr
            for operand, sign in zip(statement.operands, ["=", *(s.sign for s in statement.signs)], strict=True)
            if sign == "="
        ]
        first = next((expr for expr in exprs[:2] if expr is not None and expr != 0), None)
        first = first.args[0] if isinstance(first, At) else first
        values = [expr for expr in exprs if expr is not None and not is_constant(expr)]
        if isinstance(first, Partial) and len(first.args) == 2 and values:
            residual = values[-1] if values[-1] != first or not first.args[0].has(AppliedUndef) else first
            self.equations.append(Equation(residual, statement, differentiated_by(first)[0]))

    def note_row(self, statement: Statement, source: Equation | None = None) -> None:
        left, right = (operand.expr for operand in statement.operands[:2])
        if left is not None and right is not None:
            unknown = source.unknown if source else None
            self.equations.append(
                Equation(Terms(left, Minus(right)), statement, unknown, _isolates(left, right, unknown))
            )
            if self.equations[-1].is_solved and isinstance(unknown, Symbol) and (head := head_of(left)):
                self._solutions.setdefault(statement.section, {})[unknown] = head.undo(right)
            for equation in self._recent(statement) if self.equations[-1].is_solved else ():
                equation.is_solved |= equation.unknown == unknown

    def is_estimate(self, statement: Statement) -> bool:
        """Whether the statement gives the solution for the variable of a derivative in its section."""
        left, right = (operand.expr for operand in statement.operands[:2])
        return any(_isolates(left, right, equation.unknown) for equation in self._candidates(statement))

    def follow(self, statement: Statement) -> tuple[Ruling, Equation] | None:
        """The verdict on the statement's first relation as a row of a recent equation, if that gives one."""
        left, right = (operand.expr for operand in statement.operands[:2])
        candidates = self._candidates(statement)
        if isinstance(left, Term):
            candidates = [equation for equation in candidates if equation.residual.has(Term)]
        failures = []
        for equation in candidates:
            judgement, obligation = self._follows(left, right, equation, statement)
            if judgement.verified:
                return Ruling(replace(judgement, message="follows from the equation above")), equation
            failures += [(equation, judgement, obligation)] if judgement.verdict is Verdict.WRONG and obligation else []
        for equation, judgement, obligation in failures:
            # Only the latest row for an unknown is owed anything: a slip before it has had its alarm.
            is_latest = equation is next(e for e in candidates if e.unknown == equation.unknown)
            if is_latest and (found := self._blame(statement, equation, judgement, obligation)):
                return found, equation
        return None

    def _recent(self, at: Statement) -> Iterator[Equation]:
        """The equations of a statement's section, the latest first."""
        return takewhile(lambda equation: equation.statement.section == at.section, reversed(self.equations))

    def _candidates(self, at: Statement) -> list[Equation]:
        recent = [equation for equation in self._recent(at) if equation.statement is not at]
        names = {estimated(name) or name for expr in at.exprs[:2] for name in names_in(expr)}
        derived = [e for e in recent if e.unknown is not None and name_of(e.unknown) in names][:_REMEMBERED]
        latest = [e for e in recent[:1] if at.position - e.statement.position <= _REMEMBERED and e not in derived]
        return [self._with_solutions(equation, names) for equation in latest + derived]

    def _with_solutions(self, equation: Equation, kept: set[str]) -> Equation:
        """The equation with the other unknowns put in, where they have been solved for and the row has lost them."""
        residual = equation.residual
        for unknown, value in reversed(self._solutions.get(equation.statement.section, {}).items()):
            if unknown != equation.unknown and name_of(unknown) in names_in(residual) - kept:
                residual = At(residual, unknown, value)
        return equation if residual == equation.residual else replace(equation, residual=residual)

    def _follows(
        self, left: Expr, right: Expr, equation: Equation, at: Statement
    ) -> tuple[Judgement, ProofObligation | None]:
        first: tuple[Judgement, ProofObligation | None] = unchecked("it shares no variable with the equation"), None
        tried: list[Context] = []
        fixed = Interpretation(undefined=names_in(equation.residual) & (names_in(left) | names_in(right)))
        for view in (
            fixed,
            Interpretation(),
            Interpretation(with_assumptions=True, with_constraints=True),
            Interpretation(with_symbols=False),
        ):
            try:
                obligation = self._setting(left, right, equation, at, view)
            except OutOfReachError:
                break
            shared = (obligation.variables[0] | obligation.variables[1]) & obligation.variables[2]
            is_chosen_value = (
                is_constant(right) and right != 0 and is_variable(left) and len(obligation.variables[2]) > 1
            )
            if not shared or is_chosen_value or obligation.context in tried:
                continue
            tried.append(obligation.context)
            judgement = _consequence(self.checker, obligation)
            if judgement.verified:
                return judgement, obligation
            is_closer = judgement.verdict is Verdict.WRONG and _is_balanced(obligation) and not _is_balanced(first[1])
            first = first if first[0].verdict is Verdict.WRONG and not is_closer else (judgement, obligation)
        return first

    def _setting(
        self, left: Expr, right: Expr, equation: Equation, at: Statement, view: Interpretation
    ) -> ProofObligation:
        expansion = Expansion(self.checker.table, self.checker.domains, at, view)
        head = head_of(left)
        sides = [head.name, head.undo(right)] if head and is_variable(head.name) else [left, right]
        sides = [expansion(side) for side in (*sides, equation.residual)]
        # θ̂ and θ are one unknown here, unless a side has both.
        names = [names_in(side) for side in sides]
        hats = {name: plain for some in names for name in some if (plain := estimated(name))}
        hats = {name: plain for name, plain in hats.items() if not any({name, plain} <= some for some in names)}
        sides = [renamed(side, hats) for side in sides]
        free = [*filter(None, [equation.unknown]), *([sides[0]] if is_variable(sides[0]) else [])]
        return set_up(sides, expansion, free=free)

    def _blame(
        self, at: Statement, equation: Equation, judgement: Judgement, obligation: ProofObligation
    ) -> Ruling | None:
        left, right = at.exprs[:2]
        row, source = obligation.variables[0] | obligation.variables[1], obligation.variables[2]
        unknown = name_of(equation.unknown) if equation.unknown is not None else None
        if not row <= source or any(obligation.opaque) or equation.is_solved or right.has(OrderStatistic):
            return None
        if source - row and not _cancels(obligation, source - row, unknown):
            return None
        is_next = equation.statement.position == at.position - 1
        names = names_in(left) | names_in(right)
        is_solving = unknown is not None and (
            any(estimated(name) == unknown for name in names)
            or _isolates(left, right, equation.unknown)
            or (is_next and unknown in names and equation.statement.formula == at.formula)
        )
        if not (is_solving or is_next or unknown in names):
            return None
        repair = self._repair(at, equation, obligation.expansion.view)
        # Neighbouring rows may be a system of equations, so there it takes a near miss.
        is_system = len(row) < 2 or (right == 0 and equation.statement.exprs[-1] == 0 and unknown is None)
        is_below_a_row = equation.statement.formula == at.formula and not head_of(equation.statement.operands[0].expr)
        is_definition = head_of(left) is not None and not is_below_a_row and not any(map(estimated, names_in(left)))
        is_restated = bool(self.checker.table.definitions(left, at, may_follow=False))
        if at.is_hedged and (source - row or is_restated) and not (repair and repair.keeps_names):
            return None
        if is_solving or (is_next and at.is_implied) or (repair and not is_system and not is_definition):
            message = f"it does not follow from the equation above: {judgement.message}"
            return Ruling(replace(judgement, message=message), repair)
        return None

    def _repair(self, at: Statement, equation: Equation, view: Interpretation) -> Repair | None:
        left, right = at.exprs[:2]

        def holds(left: Expr, right: Expr) -> bool:
            return _consequence(self.checker, self._setting(left, right, equation, at, view)).verified

        repair = None
        with suppress(OutOfReachError):
            if right != 0:
                repair = find_repair(right, equation.residual, partial(holds, left), _REPAIRS)
            if repair is None and not is_variable(left):
                self.checker.begin_step()
                repair = find_repair(left, equation.residual, lambda edited: holds(edited, right), _REPAIRS)
                repair = replace(repair, is_on_left=True) if repair else None
        return repair


def _consequence(checker: StepChecker, obligation: ProofObligation) -> Judgement:
    left, right, residual = obligation.sides
    context, judge = obligation.context, checker.judge
    if judge(Claim(residual, Sign.EQUAL, S.Zero), context).verdict is not Verdict.WRONG:
        return unchecked("the row above is no equation to be solved")
    if is_variable(left) and depends(residual, left) and not depends(right, left):
        return judge(Claim(left, Sign.EQUAL, right, solves=(residual,)), context)
    forward = judge(Claim(left, Sign.EQUAL, right), context.assuming(Eq(residual, 0, evaluate=False)))
    if forward.verified or judge(Claim(left, Sign.EQUAL, right), context).verified:
        return forward
    # A row may drop a factor that cannot vanish, or a root that is of no use.
    backward = judge(Claim(residual, Sign.EQUAL, S.Zero), context.assuming(Eq(left, right, evaluate=False)))
    return backward if backward.verified or forward.verdict is Verdict.UNCHECKED else forward


def _is_balanced(obligation: ProofObligation | None) -> bool:
    """Whether a row has just the variables of its equation."""
    return obligation is not None and obligation.variables[0] | obligation.variables[1] == obligation.variables[2]


def _isolates(left: Expr | None, right: Expr | None, unknown: Expr | None) -> bool:
    head = head_of(left)
    if head is None or right is None or unknown is None or not is_variable(head.name) or is_constant(right):
        return False
    name = name_of(head.name)
    return name_of(unknown) in (name, estimated(name)) and name not in names_in(right)


def _cancels(obligation: ProofObligation, lost: frozenset[str], unknown: str | None) -> bool:
    """Whether the lost variables are only in factors that have nothing to do with the roots."""
    try:
        factors = Mul.make_args(factored(tidy_sums(unfold(obligation.sides[2], obligation.context))))
    except OutOfReachError:
        return False
    kept = obligation.variables[2] - lost if unknown is None else {unknown}
    vanishing = [factor for factor in factors if factor.has(Add) and names_in(factor) & kept]
    return not any(names_in(factor) & lost for factor in vanishing)
