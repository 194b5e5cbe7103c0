"""A side with an unspecified constant: log p = g(θ) + const, or p = C g(θ)."""

from dataclasses import replace

from sympy import E, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.interpret.step_checker import Question, StepChecker, noted
from derivations.checking.page.heads import CONSTANT_LETTERS, CONSTANT_WORDS
from derivations.checking.relations.proportion import rule_on_proportionality
from derivations.terms.binding import free_variables, substitute
from derivations.terms.claim import Sign
from derivations.terms.nodes import Term
from derivations.terms.symbols import Name
from derivations.terms.written import Minus, Power, Terms, plain


def rule_up_to_a_constant(checker: StepChecker, question: Question) -> Ruling | None:
    """A letter is such a constant only where it enters, and may mean something else, so it is never blamed."""
    left, right = question.sides
    symbols = {v for side in (left, right) for v in free_variables(side) if isinstance(v, Symbol)}
    words = {symbol for symbol in symbols if symbol.name in CONSTANT_WORDS}
    letters = {s for s in symbols - free_variables(left) if Name.of(s.name).stem in CONSTANT_LETTERS}
    entering = [letter for letter in letters if not checker.table.definitions(letter, question.at)]
    is_about_a_function = any(expr.has(Term, AppliedUndef) for expr in question.at.exprs)
    if len(constants := list(words) or (entering if is_about_a_function else [])) != 1:
        return None
    constant = constants[0]
    holders = [side for side in (left, right) if constant in free_variables(side)]
    if all(_is_term_of(side, constant) for side in holders):
        left, right = (Power(E, substitute(side, {constant: S.Zero})) for side in (left, right))
    elif not all(_is_factor_of(side, constant) for side in holders):
        return None
    ruling = rule_on_proportionality(checker, replace(question, left=left, sign=Sign.PROPORTIONAL, right=right), False)
    if ruling.judgement.verified:
        return Ruling(noted(ruling.judgement, f"with {constant} a constant"))
    return Ruling(ruling.judgement) if words else None


def _is_term_of(side: Expr, constant: Symbol) -> bool:
    terms = side.args if isinstance(side, Terms) else ()
    return [term for term in terms if term.has(constant)] in ([constant], [Minus(constant)])


def _is_factor_of(side: Expr, constant: Symbol) -> bool:
    return side != constant and plain(side).as_independent(constant, as_Add=False)[1] in (constant, 1 / constant)
