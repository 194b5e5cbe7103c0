"""Whether a relation that fails is a mistake, or only rests on something that the page says in words."""

from collections.abc import Iterable, Set
from enum import IntEnum
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Indexed, Integer, Limit, Sum, Symbol, Tuple

from derivations.checking.diagnose.doubts import doubts
from derivations.checking.diagnose.repairs import Repair, find_repair
from derivations.checking.diagnose.unsaid import by_what_is_unsaid, in_the_other_layout
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.step_checker import Answer, StepChecker
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.page.heads import head_of, is_statistic, is_variable, names_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import Fact
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.numeric.sample.screening import Screen
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement, Verdict, given, unchecked
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.nodes import Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of
from derivations.terms.written import Factors, Numeral, Over, Terms

_REPAIRS = 250


class Evidence(IntEnum):
    """How sure it is that the writer means an identity, rather than a definition or a condition."""

    NONE = 0
    WEAK = 1  # enough if one small edit makes it hold
    STRONG = 2


class Ruling(Struct, frozen=True):
    """The last word on a relation.

    ``renaming`` swaps one name for another, after which the step holds. ``facts`` are the formulas that it fails by.
    """

    judgement: Judgement
    repair: Repair | None = None
    renaming: Repair | None = None
    facts: tuple[Fact, ...] = ()
    verified_in: ProofObligation | None = None
    draws: Set[Statement] = frozenset()  # the parts of the page's model that it rests on

    @classmethod
    def of(cls, answer: Answer) -> "Ruling":
        if answer.obligation is None or not answer.judgement.verified:
            return cls(answer.judgement)
        return cls(answer.judgement, verified_in=answer.obligation, draws=answer.obligation.expansion.draws)

    @property
    def is_wrong(self) -> bool:
        return self.judgement.verdict is Verdict.WRONG


GIVEN = Ruling(given())


def undecided(why: Phrase | str) -> Ruling:
    return Ruling(unchecked(why))


def diagnose(checker: StepChecker, question: Question, answer: Answer, evidence: Evidence) -> Ruling:
    """A refuted step is wrong if it is meant as an identity, and nothing said in words could make it one."""
    inner = None if answer.judgement.verified else inside_moments(question)
    if inner and (within := checker.answer(inner)).judgement.verified:
        return Ruling.of(within)
    if (obligation := answer.refuted_in) is None:
        return Ruling.of(answer)
    unsaid = by_what_is_unsaid(obligation, partial(checker.judged, question))
    if unsaid := unsaid or in_the_other_layout(checker, question, obligation):
        return Ruling(unsaid)
    ruling = _ruling(checker, question, answer, obligation, evidence)
    if answer.fallback and not (ruling.is_wrong and ruling.repair):
        ruling = Ruling(answer.fallback, renaming=ruling.renaming)
    if ruling.is_wrong and (doubt := next(doubts(checker, question, obligation, ruling.repair), None)):
        ruling = undecided(doubt)
    draws = obligation.expansion.draws if ruling.is_wrong else frozenset[Statement]()
    return replace(ruling, facts=tuple(obligation.expansion.used), draws=draws)


def _ruling(
    checker: StepChecker, question: Question, answer: Answer, obligation: ProofObligation, evidence: Evidence
) -> Ruling:
    if evidence is not Evidence.NONE and (slip := _among_moments(checker, question, answer, obligation)):
        return slip
    if obligation.opaque[0] != obligation.opaque[1] or (obligation.opaque[0] and obligation.has_integral):
        return _by_rules_of_probability(checker, question, obligation)
    if obligation.expansion.has_open_limits and obligation.has_integral:
        return undecided(words("step.open_limits"))
    left, right = obligation.variables
    is_arithmetic = not left | right and not obligation.opaque[0]
    if evidence is Evidence.NONE and not is_arithmetic:
        return undecided(words("step.no_identity"))
    repair = repair_for(checker, question, obligation, in_general=answer.fallback is not None)
    if repair is None and left <= right <= left | question.known and _may_have_slipped(question):
        repair = repair_for(checker, *_mirrored(question, obligation), in_general=True)
        repair = replace(repair, is_on_left=True) if repair else None
    if is_arithmetic:
        return Ruling(answer.judgement, repair)
    return _by_its_names(question, answer.judgement, obligation, repair, evidence)


def inside_moments(question: Question) -> Question | None:
    """A = B, for E[A] = E[B]."""
    left, right = question.sides
    if question.sign is not Sign.EQUAL or not (isinstance(left, Term) and isinstance(right, Term)):
        return None
    is_alike = left.operator in MOMENTS and (left.operator, left.given) == (right.operator, right.given)
    is_alike = is_alike and left.subjects[1:] == right.subjects[1:] and not is_variable(left.subjects[0])
    return replace(question, left=left.subjects[0], right=right.subjects[0], before=None) if is_alike else None


def _among_moments(
    checker: StepChecker, question: Question, answer: Answer, obligation: ProofObligation
) -> Ruling | None:
    """Moments may have values that words give, so only a near miss is wrong: inside E[...], or in a coefficient."""
    unknown = [found for side in obligation.opaque for found, _ in side]
    if (
        question.sign is not Sign.EQUAL
        or not unknown
        or any(getattr(u, "operator", "") not in MOMENTS for u in unknown)
    ):
        return None
    right = question.sides[1]
    if inner := inside_moments(question):
        question, answer = inner, checker.answer(inner)
    elif obligation.opaque[0] != obligation.opaque[1]:
        # The page's values for Var(U) fill in one side alone, since the other is reduced to means.
        answer = checker.attempt(question, replace(obligation.expansion.view, with_terms=False))
    if not answer.refuted_in or (len(set(answer.refuted_in.variables)) > 1 and not inner):
        return None
    repair = repair_for(checker, question, answer.refuted_in)
    # E[X] = E[-X] and E[X + ε] = E[X] may hold, by symmetry or since a mean is zero.
    is_small = repair and repair.keeps_names and repair.old != question.sides[1] and not _drops_a_term(repair)
    return Ruling(answer.judgement, repair) if is_small and right.has(Term) else None


def _drops_a_term(repair: Repair) -> bool:
    return isinstance(repair.old, Terms) and len(repair.old.args) != len(getattr(repair.new, "args", ()))


def _by_its_names(
    question: Question, refutation: Judgement, obligation: ProofObligation, repair: Repair | None, evidence: Evidence
) -> Ruling:
    """A name that one side alone has may have been given its meaning or its value in words."""
    left, right = obligation.variables
    new, lost = right - left - question.known, left - right
    if statistics := _unexplained_statistics(question, obligation, repair):
        return undecided(words("step.statistics", names=_listed(statistics)))
    if new:
        # After a number, they may be units.
        return _with_new_names(refutation, repair if left else None, new, question)
    if lost and _seem_put_in(question, obligation, repair):
        return undecided(words("step.needs_values", names=_listed(lost)))
    if not repair and (evidence is Evidence.WEAK or _is_doubtful(question, obligation)):
        return undecided(words("step.rests_on_words"))
    if repair and repair.is_renaming and name_of(repair.new) in lost - names_in(question.sides[0]):
        # The name is in an earlier formula alone, so the slip may as well be there.
        return Ruling(unchecked(words("step.earlier_name", new=spelt(repair.new), old=spelt(repair.old))), None, repair)
    return Ruling(refutation, repair)


def _seem_put_in(question: Question, obligation: ProofObligation, repair: Repair | None) -> bool:
    """Whether values seem to have replaced names. A limit loses variables without that."""
    left, right = (atoms(side, Integer, Numeral) for side in question.sides)
    has_new_numbers = bool(right - left - {0, 1, 2}) and question.sign is not Sign.PROPORTIONAL
    return (not obligation.variables[1] and not question.sides[0].has(Limit)) or (not repair and has_new_numbers)


def _unexplained_statistics(question: Question, obligation: ProofObligation, repair: Repair | None) -> frozenset[str]:
    """The means and estimates with no formula. Theirs may be what makes a sum vanish, as it does in ANOVA."""
    if not any(side.has(Sum) for side in obligation.sides):
        return frozenset()
    statistics = frozenset(
        filter(is_statistic, frozenset.union(*obligation.variables) & names_in(Tuple(*question.sides)))
    )
    if repair is None:
        return statistics
    # A cross term also vanishes if the estimate is swapped for what it estimates, so that edit shows no slip.
    return statistics & names_in(repair.old) - names_in(repair.new)


def _with_new_names(refutation: Judgement, repair: Repair | None, new: frozenset[str], question: Question) -> Ruling:
    """A name that only the right side has may have been given its meaning in words."""
    unexplained = unchecked(words("step.new_names", names=_listed(new)))
    if repair is None:
        return Ruling(unexplained)
    if not names_in(repair.old) & new - names_in(repair.expr):
        return Ruling(refutation, repair)
    if not repair.is_renaming:
        return Ruling(unexplained)
    old, meant = name_of(repair.old), name_of(repair.new)
    # A size k is not the vector of the k_j.
    is_vector = isinstance(repair.new, Indexed)
    is_partial = depends(question.sides[1], repair.new) if is_vector else meant in names_in(question.sides[1])
    is_twin = old.lower() == meant.lower() and old.lower() not in "xyz"
    return Ruling(refutation, repair) if is_partial or is_twin else Ruling(unexplained, renaming=repair)


def _by_rules_of_probability(checker: StepChecker, question: Question, obligation: ProofObligation) -> Ruling:
    """A product of probabilities that fails even if all its variables are independent is wrong."""
    terms = [atoms(side, Term) for side in question.sides]
    outcomes = [{item for label in some for item in (*label.subjects, *label.given)} for some in terms]
    is_plain = all(map(is_product_of_terms, question.sides)) and outcomes[0] == outcomes[1]
    # Factors that are only dropped may have been said to cancel.
    is_plain = is_plain and not terms[1] < terms[0]
    if question.sign is Sign.EQUAL and is_plain and sum(map(len, terms)) > 2:
        view = replace(obligation.expansion.view, with_terms=False)
        if checker.judged(question, checker.obligation(question, view, independent=True)).verdict is Verdict.WRONG:
            return Ruling(checker.attempt(question, view).judgement)
    odd = sorted({spelt(item) for item, _ in obligation.opaque[0] ^ obligation.opaque[1] or obligation.opaque[0]})
    return undecided(words("step.undefined", names=", ".join(odd[:3])))


def repair_for(
    checker: StepChecker, question: Question, obligation: ProofObligation, in_general: bool = False
) -> Repair | None:
    """``in_general``: the repaired step must hold without the page's assumptions and constraints."""
    left, right = question.sides
    checker.work.begin_step()
    try:
        richer = replace(obligation.expansion.view, with_constraints=True, with_assumptions=True)
        others = [] if in_general else [checker.attempt(question, richer, [obligation]).refuted_in]
        screens = [(s, Screen(s.claim(question), s.context)) for s in (obligation, *others) if s]

        def holds_in(within: ProofObligation, screen: Screen, edited: Question) -> bool:
            if within.sides[1] == right:
                literal = replace(within, sides=(within.sides[0], edited.right))
                return screen.passes(edited.right) and checker.is_verified(edited, literal)
            sides, completed = checker.draft(edited, within.expansion.view)
            return screen.passes(sides[1]) and checker.is_verified(edited, completed())

        def holds(edited: Expr) -> bool:
            return any(holds_in(*pair, replace(question, right=edited)) for pair in screens)

        return find_repair(right, _spelt_out(left, obligation), holds, _REPAIRS)
    except OutOfReachError:
        return None


def _may_have_slipped(question: Question) -> bool:
    """Whether the left side is a formula that no earlier step has verified."""
    return question.before is None and question.sign is Sign.EQUAL and head_of(question.sides[0]) is None


def _mirrored(question: Question, obligation: ProofObligation) -> tuple[Question, ProofObligation]:
    return replace(question, left=question.right, right=question.left), replace(
        obligation, sides=obligation.sides[::-1]
    )


def _spelt_out(left: Expr, obligation: ProofObligation) -> Expr:
    """The left side as a source of repairs: as it is written, and by the formula that it stands for."""
    formula = obligation.context.definitions.get(left, obligation.sides[0])
    if obligation.opaque[0] or formula == left:
        return left
    return formula if head_of(left) else Terms(left, formula)


def _is_doubtful(question: Question, obligation: ProofObligation) -> bool:
    """Whether the failure may come from how the page was understood. It then takes a near miss to blame the step."""
    left, right = obligation.variables
    facts, label = obligation.expansion.used, question.sides[0]
    is_kernel = question.sign is Sign.PROPORTIONAL and isinstance(label, Term) and len(facts) == 1
    if is_kernel and obligation.expansion.table.joint_of(label, question.at) == next(iter(facts)).head.name:
        return obligation.expansion.is_unsure  # a full conditional loses names as a matter of course
    is_redefinition = any(fact.head.name == question.sides[0] and is_variable(fact.head.name) for fact in facts)
    # A formula from another section may belong to another problem.
    is_from_afar = not all(question.at.section.is_beside(fact.statement.section) for fact in facts)
    is_self_contained = len(set(map(names_in, question.sides))) == 1 and obligation.sides == question.sides
    return (
        obligation.expansion.is_unsure
        or (is_from_afar and not is_self_contained)
        or bool(left - right - names_in(obligation.sides[0]))
        or (is_redefinition and len(facts) > 2)
        or (head_of(question.sides[0]) is not None and left | question.known != right)
    )


def is_product_of_terms(expr: Expr) -> bool:
    if isinstance(expr, Factors | Over):
        return all(map(is_product_of_terms, expr.args))
    return isinstance(expr, Term) and expr.operator in ("p", "P")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(spelt(Symbol(name)) for name in names))
