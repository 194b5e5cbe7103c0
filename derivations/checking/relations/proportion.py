"""A proportionality, and which variable it is in."""

from dataclasses import replace

from sympy import Basic, Eq, Expr, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, blame, undecided
from derivations.checking.interpret.step_checker import Question, StepChecker
from derivations.checking.page.heads import stem_of
from derivations.checking.page.outline import Statement
from derivations.terms.binding import free_variables
from derivations.terms.nodes import Density, Term
from derivations.terms.symbols import GREEK, name_of, vector

_DATA = frozenset("xyzkXYZD")


def rule_on_proportionality(checker: StepChecker, question: Question, may_define: bool) -> Ruling:
    """``may_define``: the left side is a name that nothing has fixed yet."""
    choices = [replace(question, varying=varying) for varying in proportional_in(question.at, *question.sides)]
    answer = checker.answer(choices[0]) if choices else None
    if answer and answer.judgement.verified:
        return Ruling(answer.judgement)
    if may_define:
        return GIVEN
    if answer is None:
        return undecided("it is not clear in which variable the sides are proportional")
    for other in choices[1:]:
        if checker.answer(other).judgement.verified:
            names = ", ".join(dict.fromkeys(map(name_of, other.varying)))
            return undecided(f"it holds only as a proportionality in {names}")
    return blame(checker, choices[0], answer, Evidence.STRONG)


def proportional_in(statement: Statement, left: Expr, right: Expr) -> list[tuple[Expr, ...]]:
    """The sets of variables that may be meant, the likeliest first."""
    label = next((o.expr for o in statement.operands if isinstance(o.expr, Term | AppliedUndef)), None)
    if isinstance(label, AppliedUndef):
        return [_both_kinds(label.args)]
    if isinstance(label, Term):
        is_likelihood = label.given and all(stem_of(v) in _DATA for s in label.subjects for v in free_variables(s))
        is_predictive = all(stem_of(v) in _DATA for g in label.given for v in free_variables(g))
        if is_likelihood and not is_predictive:
            return [_both_kinds(label.given), _both_kinds(label.subjects)]
        return [_both_kinds(label.subjects)]
    if variates := [expr.variate for expr in statement.exprs if isinstance(expr, Density)]:
        return [_both_kinds(variates[-1:])]
    shared = {name_of(v) for v in free_variables(left)} & {name_of(v) for v in free_variables(right)}
    likeliest = ("theta", "lambda", "mu", "p", "x")
    order = sorted(
        shared, key=lambda name: (likeliest.index(name) if name in likeliest else 9, name not in GREEK, name)
    )
    return [_both_kinds([Symbol(name)]) for name in order if name in likeliest or name in GREEK or len(order) <= 2][:4]


def _both_kinds(items: tuple[Basic, ...] | list[Basic]) -> tuple[Expr, ...]:
    """A name in p(θ | x) may be that of a symbol or of a vector."""
    parts = [(item.rhs if free_variables(item.rhs) else item.lhs) if isinstance(item, Eq) else item for item in items]
    names = sorted({name_of(variable) for part in parts for variable in free_variables(part)})
    return tuple(kind(name) for name in names for kind in (Symbol, vector))
