"""A relation with an arg max or an arg min on its left."""

from msgspec import Struct
from msgspec.structs import replace
from sympy import Abs, E, Eq, Expr, Max, Min, Piecewise, S, Symbol, log

from derivations.checking.diagnose.diagnosis import GIVEN, Ruling, undecided
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.step_checker import StepChecker, described, explained
from derivations.checking.page.heads import head_of, is_variable
from derivations.checking.page.outline import Operand, Statement
from derivations.phrases import words
from derivations.proof.judge import Judgement, Verdict
from derivations.reading.syntax.tree import Relation, Word, factors_of, scripts_of, terms_of
from derivations.terms.binding import free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import At, Indicator, OrderStatistic, Partial
from derivations.terms.unfolding import unfold
from derivations.terms.written import Bracket, Minus, Over, Power

_KINKED = (Abs, Indicator, Max, Min, OrderStatistic, Piecewise)


class _Extreme(Struct, frozen=True):
    """The point at which ``objective`` is greatest. An arg min has the negative of its function."""

    variable: Symbol
    objective: Expr
    is_restricted: bool


def rule_on_extremes(checker: StepChecker, statement: Statement, i: int) -> Ruling | None:
    """Nothing, unless the left side is an arg max over one number."""
    left, right = statement.operands[i : i + 2]
    if statement.signs[i].sign != "=" or (ours := _extreme(left)) is None:
        return None
    theirs = _extreme(right)
    if theirs and theirs.variable == ours.variable:
        return _between(checker, statement, ours, theirs)
    if right.expr is None:
        return None
    return GIVEN if head_of(right.expr) else _at_a_point(checker, statement, ours, right.expr)


def _extreme(operand: Operand) -> _Extreme | None:
    """However "arg max" is set, its letters come before the first subscript."""
    factors = factors_of(terms_of(operand.tree)[0]) if operand.tree else ()
    place = next((i for i, factor in enumerate(factors) if scripts_of(factor).below), None)
    if place is None:
        return None
    base, below, _ = scripts_of(factors[place])
    name = "".join(part.text for tree in (*factors[:place], base) for part in tree.walk() if isinstance(part, Word))
    variable = below.sides[0] if isinstance(below, Relation) else below
    if name not in ("argmax", "argmin") or not isinstance(variable, Word):
        return None
    rest = tuple(token for token in operand.side.tokens if token.span.start >= factors[place].span.end)
    body = Operand(replace(operand.side, tokens=rest), operand.vocabulary).expr
    if body is None or Symbol(variable.text) not in free_variables(body):
        return None
    return _Extreme(Symbol(variable.text), body if name == "argmax" else Minus(Bracket(body)), variable is not below)


def _between(checker: StepChecker, at: Statement, ours: _Extreme, theirs: _Extreme) -> Ruling:
    """Verified if one function rises with the other. Wrong if neither is level wherever the other is."""
    variable, f, g = ours.variable, ours.objective, theirs.objective
    for first, second in ((f, g), (log(f, evaluate=False), g), (f, log(g, evaluate=False))):
        slopes = Partial(first, variable), Partial(second, variable)
        alike = checker.answer(Question(Power(E, first), Sign.PROPORTIONAL, Power(E, second), at, (variable,)))
        if not alike.judgement.verified and not first.has(*_KINKED):
            alike = checker.answer(Question(slopes[0], Sign.PROPORTIONAL, slopes[1], at, (variable,)))
            alike = (
                checker.answer(Question(Over(*slopes), Sign.GREATER, S.Zero, at)) if alike.judgement.verified else alike
            )
        if alike.judgement.verified and ours.is_restricted == theirs.is_restricted:
            return replace(Ruling.of(alike), judgement=described(alike.judgement, words("how.same_peak")))
    slopes_of_both = Question(Partial(f, variable), Sign.EQUAL, Partial(g, variable), at)
    obligation = checker.obligation(slopes_of_both, Interpretation())
    if _is_plain(obligation) and obligation.variables[0] == obligation.variables[1] and not ours.is_restricted:
        failures = [_is_level(checker, obligation, *pair) for pair in (obligation.sides, obligation.sides[::-1])]
        if all(failure.verdict is Verdict.WRONG for failure in failures):
            return Ruling(explained(failures[0], "step.other_peak"))
    return undecided(words("step.unclear_peak"))


def _is_level(checker: StepChecker, obligation: ProofObligation, level: Expr, other: Expr) -> Judgement:
    context = obligation.context.assuming(Eq(unfold(level, obligation.context), 0, evaluate=False))
    return checker.work.judge(Claim(other, Sign.EQUAL, S.Zero), context, may_prove=False)


def _at_a_point(checker: StepChecker, at: Statement, extreme: _Extreme, point: Expr) -> Ruling:
    """Verified if the slope is zero there, and the function is nowhere greater."""
    variable, f = extreme.variable, extreme.objective
    slope = checker.answer(Question(At(Partial(f, variable), variable, point), Sign.EQUAL, S.Zero, at))
    if slope.judgement.verified:
        highest = checker.answer(Question(f, Sign.AT_MOST, At(f, variable, point), at))
        if highest.judgement.verified:
            weakest = highest if highest.judgement.verdict is Verdict.TESTED else slope
            return replace(Ruling.of(weakest), judgement=described(weakest.judgement, words("how.peak")))
    elif slope.refuted_in and _is_plain(slope.refuted_in) and not extreme.is_restricted and not point.has(*_KINKED):
        own = checker.obligation(Question(f, Sign.EQUAL, point, at), Interpretation())
        if own.variables[1] and own.variables[1] <= own.variables[0] and not is_variable(point):
            return Ruling(explained(slope.judgement, "step.no_peak"))
    return undecided(words("step.unclear_peak"))


def _is_plain(obligation: ProofObligation) -> bool:
    """Whether every name was understood, and a peak would have to be level."""
    return obligation.is_understood and not any(side.has(*_KINKED) for side in obligation.sides)
