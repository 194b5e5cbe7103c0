"""Whether a relation that fails is a mistake, or only rests on something that the page says in words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from sympy import Expr, Integer, Integral

from derivations.algebra.nodes import SimplexIntegral, Term
from derivations.algebra.symbols import name_of
from derivations.algebra.written import Factors, Numeral, Over
from derivations.checking.comparison import Answer, Examiner, Question
from derivations.checking.heads import names_in
from derivations.checking.outline import Operand
from derivations.checking.repairs import Repair, find_repair
from derivations.checking.setting import Setting
from derivations.errors import OutOfReachError
from derivations.proof.claim import Sign
from derivations.proof.judge import Judgement, Verdict, unchecked
from derivations.proof.wording import spelt

_REPAIRS = 250
_COSTLY_REPAIRS = 60


class Evidence(IntEnum):
    """How sure it is that the writer means an identity, rather than a definition or a condition."""

    NONE = 0
    WEAK = 1  # enough if one small edit makes it hold
    STRONG = 2


@dataclass(frozen=True)
class Blame:
    """``stranger`` is a name that the step holds without, when it is swapped for one that the step has."""

    judgement: Judgement
    repair: Repair | None = None
    stranger: Repair | None = None


def blame(examiner: Examiner, question: Question, answer: Answer, evidence: Evidence) -> Blame:
    setting = answer.setting
    if setting is None or not answer.is_refuted:
        return Blame(answer.judgement)
    if setting.opaque[0] != setting.opaque[1] or (setting.opaque[0] and _has_integral(setting)):
        return _by_rules_of_probability(examiner, question, answer, evidence)
    if not any(setting.variables) and not setting.opaque[0]:
        return Blame(answer.judgement, _repair(examiner, question, setting))
    if evidence is Evidence.NONE:
        return Blame(unchecked("it is not an identity, so it is taken as a condition"))

    left, right = setting.variables
    new, lost = right - left, left - right
    repair = _repair(examiner, question, setting)
    is_doubtful = evidence is Evidence.WEAK or setting.expansion.is_guess or _leans_on_another_section(setting)
    if new:
        return _with_new_names(answer, repair, new, question)
    if lost and (not right or (_has_new_numbers(question) and question.sign is not Sign.PROPORTIONAL)):
        # Numbers seem to have been put in.
        if not (repair and right):
            return Blame(unchecked(f"it needs values for {_listed(lost)}, which the page does not give as formulas"))
    if is_doubtful and not repair:
        return Blame(unchecked("it does not follow from the formulas alone, and no small slip explains that"))
    stranger = repair if repair and repair.is_renaming and name_of(repair.new) in lost else None
    return Blame(answer.judgement, repair, stranger)


def _with_new_names(answer: Answer, repair: Repair | None, new: frozenset[str], question: Question) -> Blame:
    """A name that only the right side has may have been given its meaning in words."""
    undecided = unchecked(f"the page does not say in a formula how {_listed(new)} relates to the left side")
    if repair is None:
        return Blame(undecided)
    if not names_in(repair.old) & new - names_in(repair.expr):
        return Blame(answer.judgement, repair)
    if not repair.is_renaming:
        return Blame(undecided)
    old, meant = name_of(repair.old), name_of(repair.new)
    is_partial = meant in names_in(_expr(question.right))
    is_twin = old.lower() == meant.lower() and old.lower() not in "xyz"
    return Blame(answer.judgement, repair) if is_partial or is_twin else Blame(undecided, stranger=repair)


def _by_rules_of_probability(examiner: Examiner, question: Question, answer: Answer, evidence: Evidence) -> Blame:
    """A product of probabilities that fails even if all its variables are independent has no excuse."""
    sides = [_expr(question.left), _expr(question.right)]
    terms = [side.atoms(Term) for side in sides]
    outcomes = [{item for label in some for item in (*label.subjects, *label.given)} for some in terms]
    is_plain = all(_is_product_of_terms(side) for side in sides) and outcomes[0] == outcomes[1]
    if question.sign is Sign.EQUAL and is_plain and sum(map(len, terms)) > 2:
        setting = examiner.setting(question, replace(answer.setting.expansion.view, with_terms=False), independent=True)
        if examiner.judged(question, setting).verdict is Verdict.WRONG:
            return Blame(examiner.attempt(question, setting.expansion.view).judgement)
    odd = sorted(
        {spelt(item) for item, _ in answer.setting.opaque[0] ^ answer.setting.opaque[1] or answer.setting.opaque[0]}
    )
    return Blame(unchecked(f"it depends on what {_listed(odd[:3])} means, which the page does not define"))


def _repair(examiner: Examiner, question: Question, setting: Setting) -> Repair | None:
    def holds(right: Expr) -> bool:
        view = setting.expansion.view
        answer = examiner.attempt(replace(question, right=right), view)
        if answer.is_refuted and needs_more:
            answer = examiner.attempt(
                replace(question, right=right), replace(view, with_constraints=True, with_assumptions=True)
            )
        return answer.judgement.verified

    richer = examiner.attempt(
        question,
        replace(setting.expansion.view, with_constraints=not question.off_constraints, with_assumptions=True),
        [setting],
    )
    needs_more = richer.setting is not None and not question.off_constraints
    most = _COSTLY_REPAIRS if _has_integral(setting) else _REPAIRS
    try:
        return find_repair(_expr(question.right), _expr(question.left), holds, most)
    except OutOfReachError:
        return None


def _leans_on_another_section(setting: Setting) -> bool:
    """A function from an earlier section may belong to an earlier problem."""
    at = setting.expansion.at
    facts = (fact for fact in setting.expansion.used if not at.section.is_within(fact.statement.section))
    return any(at.section.path[:-1] != fact.statement.section.path[:-1] or len(at.section.path) < 3 for fact in facts)


def _has_integral(setting: Setting) -> bool:
    return any(side.has(Integral, SimplexIntegral) for side in setting.sides)


def _has_new_numbers(question: Question) -> bool:
    left, right = (_expr(side).atoms(Integer, Numeral) for side in (question.left, question.right))
    return bool(right - left - {0, 1, 2})


def _is_product_of_terms(expr: Expr) -> bool:
    if isinstance(expr, Factors | Over):
        return all(map(_is_product_of_terms, expr.args))
    return isinstance(expr, Term) and expr.operator in ("p", "P")


def _expr(side: Operand | Expr) -> Expr:
    return side.expr if isinstance(side, Operand) else side


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
