"""A side with an unspecified constant: log p = g(θ) + const, or p = C g(θ)."""

from msgspec.structs import replace
from sympy import E, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import CONSTANT_LETTERS, CONSTANT_WORDS
from derivations.checking.relations.proportion import rule_on_proportionality
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import free_variables, substitute
from derivations.terms.claim import Sign
from derivations.terms.nodes import Term
from derivations.terms.symbols import Name
from derivations.terms.written import Minus, Power, Terms, plain


def rule_up_to_a_constant(checker: StepChecker, question: Question) -> Ruling | None:
    """A letter is such a constant only where it enters, and may mean something else, so it is never called wrong."""
    left, right = question.sides
    spelt_out = {v for side in (left, right) for v in free_variables(side) if v.is_Symbol and v.name in CONSTANT_WORDS}
    if len(constants := list(spelt_out or _entering_letters(checker, question))) != 1:
        return None
    constant = constants[0]
    holders = [side for side in (left, right) if constant in free_variables(side)]
    if all(_is_term_of(side, constant) for side in holders):
        left, right = (Power(E, substitute(side, {constant: S.Zero})) for side in (left, right))
    elif not all(_is_factor_of(side, constant) for side in holders):
        return None
    question = replace(question, left=left, sign=Sign.PROPORTIONAL, right=right)
    guessing = question if spelt_out else question.guessing(words("guess.free_of", name=spelt(constant)))
    ruling = rule_on_proportionality(checker, guessing, False)
    return Ruling(ruling.judgement) if spelt_out or ruling.judgement.verified else None


def _entering_letters(checker: StepChecker, question: Question) -> set[Symbol]:
    """Each C or Z that only the right side has, in a chain about a function, and that the page does not define."""
    left, right = question.sides
    if not any(expr.has(Term, AppliedUndef) for expr in question.at.exprs):
        return set()
    new = (v for v in free_variables(right) - free_variables(left) if isinstance(v, Symbol))
    return {
        v for v in new if Name.of(v.name).stem in CONSTANT_LETTERS and not checker.table.definitions(v, question.at)
    }


def _is_term_of(side: Expr, constant: Symbol) -> bool:
    terms = side.args if isinstance(side, Terms) else ()
    return [term for term in terms if term.has(constant)] in ([constant], [Minus(constant)])


def _is_factor_of(side: Expr, constant: Symbol) -> bool:
    return side != constant and plain(side).as_independent(constant, as_Add=False)[1] in (constant, 1 / constant)
