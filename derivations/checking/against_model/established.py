"""A page whose opening is known to be right, as a chapter's derivations are for the prose around them.

On an ordinary page, a later section may give a name a new meaning. Here the names of the opening keep theirs.
"""

from collections.abc import Iterator
from contextlib import suppress

from sympy import Expr, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.against_model.comparing import has_numbers
from derivations.checking.diagnose.diagnosis import Evidence, Ruling, diagnose, undecided
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.findings import Finding
from derivations.checking.page.heads import estimated, head_of, is_constant, is_variable, names_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.results import DATA, DENSITIES, Topic, stated_by
from derivations.checking.page.symbol_table import SymbolTable
from derivations.checking.prose.lexicon import Kind
from derivations.checking.relations.chains import SYMPY_REFUSALS
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.terms.claim import Sign
from derivations.terms.nodes import Term, term
from derivations.terms.written import plain

_SUPPOSING = frozenset({Kind.IF, Kind.LIMIT, Kind.WITH})


def second_rulings(steps: tuple[Finding, ...], page: PageContext, end: int) -> Iterator[tuple[Statement, int, Ruling]]:
    """The rulings that change when each equation after the offset ``end`` is put to the opening alone."""
    opening = [statement for statement in page.table.written if statement.start < end]
    verdicts, checker = {step.sign: step.judgement for step in steps}, StepChecker(page)
    for at in page.table.written[len(opening) :] if opening else ():
        for i, sign in enumerate(at.signs):
            left, right = at.operands[i : i + 2]
            judgement = verdicts.get(sign.span)
            if sign.sign != "=" or judgement is None or judgement.verified or None in (left.expr, right.expr):
                continue
            question = Question(left, Sign.EQUAL, right, opening[-1])
            checker.work.begin_step()
            with suppress(OutOfReachError, *SYMPY_REFUSALS):
                if ruling := _ruling(checker, question, at, judgement.verdict is Verdict.WRONG):
                    yield at, i, ruling


def _ruling(checker: StepChecker, question: Question, at: Statement, is_wrong: bool) -> Ruling | None:
    answer = checker.answer(question)
    if answer.judgement.verified:
        return Ruling.of(answer)
    is_supposed = bool(at.sentence.kinds & _SUPPOSING) or at.host is not None or checker.table.is_conditional(at)
    refuted = answer.refuted_in
    if is_wrong:
        is_excused = (is_supposed and has_numbers(plain(question.sides[1]))) or (
            refuted and _is_special(question, refuted)
        )
        return undecided(words("step.rests_on_words")) if is_excused else None
    if refuted is None or not refuted.expansion.used or is_supposed or at.is_denied:
        return None
    if _is_special(question, refuted) or not (_is_the_mle(at, checker.page) or _is_claim(question, checker.table)):
        return None
    ruling = diagnose(checker, question, answer, Evidence.STRONG)
    ours, theirs = refuted.variables
    # A density may be that of another prior, so it is wrong only if a small repair shows a slip.
    is_density = getattr(question.sides[0], "operator", None) in DENSITIES
    is_plain = theirs <= ours and not any(refuted.opaque) and not is_density
    return ruling if ruling.is_wrong else Ruling(answer.judgement) if is_plain else None


def _is_special(question: Question, obligation: ProofObligation) -> bool:
    """A condition such as N_1 = N_0, or a formula in which numbers may have taken the place of names."""
    (left, right), (ours, theirs) = question.sides, obligation.variables
    if not obligation.expansion.used:
        return False
    is_condition = _has_one_name(left) and _has_one_name(right) and not _is_estimate(left)
    return is_condition or is_constant(right) or (bool(ours - theirs - names_in(left)) and has_numbers(plain(right)))


def _is_the_mle(at: Statement, page: PageContext) -> bool:
    """Whether it opens with a θ̂ that the words, or the lack of a prior, make the maximum likelihood estimate."""
    stated = stated_by(at, page.text)
    if stated is None or stated.topics[0] is not Topic.MLE or stated.may_be_another:
        return False
    has_prior = page.table.definitions(term("p", stated.subject), at, False, True)
    return stated.announced is Topic.MLE or not has_prior


def _is_claim(question: Question, table: SymbolTable) -> bool:
    """N_1 (1 - θ) = N_0 θ is an equation for θ, and a bare θ̂ may be any of several estimates."""
    left, names = question.sides[0], names_in(Tuple(*question.sides))
    unknowns = {name for name in names if name in table.arguments or estimated(name)} - set(DATA)
    is_formula = head_of(left) is None and not left.has(Term, AppliedUndef)
    return not unknowns if is_formula else not is_variable(left) or unknowns.isdisjoint(names_in(left))


def _has_one_name(side: Expr) -> bool:
    return is_variable(side) or is_variable(plain(side).as_coeff_Mul()[1])


def _is_estimate(left: Expr) -> bool:
    return any(map(estimated, names_in(left)))
