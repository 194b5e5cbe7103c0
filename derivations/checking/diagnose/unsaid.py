"""What a writer may take for granted of a matrix: that it is symmetric, or that it satisfies an earlier equation."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec.structs import replace
from sympy import Basic, Symbol, Tuple, preorder_traversal

from derivations.checking.diagnose.repairs import Repair
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.matrices import structures
from derivations.checking.interpret.matrices.derivatives import Convention, conventions_for, stated_layouts
from derivations.checking.interpret.matrices.premises import Premise, factors_at, premises_at, rewritten
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import names_in, uses_in
from derivations.checking.page.outline import Operand
from derivations.checking.shapes.matrices import Rival
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement, unchecked
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.claim import Sign
from derivations.terms.matrices import Inverse, Matrix, Transpose
from derivations.terms.symbols import name_of
from derivations.terms.unfolding import unfold

Judge = Callable[[ProofObligation], Judgement]


def by_what_is_unsaid(obligation: ProofObligation, judge: Judge, is_a_row: bool = False) -> Judgement | None:
    """Another verdict on a refuted step, if it holds by an earlier equation or for a narrower kind of matrix."""
    if not obligation.free_matrices:
        return None
    # A row is judged by the one above it, and the rows before that are no premises.
    premises = [p for p in _relevant(obligation) if not (is_a_row and p.statement.formula.is_display)]
    with suppress(OutOfReachError):
        if judgement := _by_premises(obligation, premises, judge):
            return judgement
    for swaps, supposed in _rivals(obligation):
        with suppress(OutOfReachError):
            narrower = obligation.with_swaps(swaps)
            if judge(narrower).verified or _by_premises(narrower, premises, judge):
                return unchecked(words("step.side_condition", condition=supposed.claim))
    return None


def _rivals(obligation: ProofObligation) -> Iterator[Rival]:
    """Each set of mirrored blocks also comes with symmetric blocks on the diagonal."""
    matrices, lookup = obligation.free_matrices, obligation.expansion
    narrower = list(structures.unsaid(matrices, lookup.page.matrices, lookup.at))
    yield from narrower
    for swaps, supposed in structures.mirrored_blocks(matrices):
        yield from ((more | swaps, supposed) for more in ({}, *(more for more, _ in narrower[-1:])))
    yield from lookup.page.matrices.rivals(obligation.formulas, lookup.at)


def in_the_other_layout(checker: StepChecker, question: Question, obligation: ProofObligation) -> Judgement | None:
    """A few books transpose the derivative of a number by a matrix, but none does so to a gradient ∇."""
    is_gradient = any("∇" in side.spelling for side in question.at.operands if isinstance(side, Operand))
    if is_gradient or stated_layouts(question.at, checker.page.text) == {"denominator"}:
        return None
    if Convention.NUMERATOR not in conventions_for(Tuple(*obligation.formulas)):
        return None
    other = checker.attempt(question, replace(obligation.expansion.view, derivatives=Convention.NUMERATOR), [])
    why = words("step.side_condition", condition=Convention.NUMERATOR.phrase)
    return unchecked(why) if other.judgement.verified else None


def _by_premises(obligation: ProofObligation, premises: list[Premise], judge: Judge) -> Judgement | None:
    """It is verified only by equations that the words bring in as conditions."""
    sides = tuple(unfold(side, obligation.context) for side in obligation.sides) if premises else ()
    if not (fitting := [premise for premise in premises if premise.may_rewrite(Tuple(*sides))]):
        return None
    tried = {tuple(rewritten(side, []) for side in sides)}  # the step as it stands has failed already
    for some in [[premise] for premise in fitting] + ([premises] if premises[1:] else []):
        if (shorter_sides := tuple(rewritten(side, some) for side in sides)) in tried:
            continue
        tried.add(shorter_sides)
        context = obligation.context.assume(*(Assumption(premise.phrase, Origin.GUESSED) for premise in some))
        shorter = replace(obligation, sides=shorter_sides, context=context)
        if (judgement := judge(shorter)).verified:
            claims = (premise for premise in some if premise.may_be_a_claim)
            return next((unchecked(words("matrix_step.other_equation", equation=p.phrase)) for p in claims), judgement)
    return None


def _relevant(obligation: ProofObligation) -> list[Premise]:
    names = names_in(Tuple(*obligation.formulas))
    stated = premises_at(obligation.expansion.at, obligation.expansion.table)
    return [premise for premise in stated if names_in(premise.left) <= names or names_in(premise.right) & names]


def doubts_about_matrices(checker: StepChecker, obligation: ProofObligation, repair: Repair | None) -> Iterator[Phrase]:
    """A matrix that is special in a way that no draw respects. A slip in a number is one even then."""
    if not obligation.free_matrices or (repair and _changes_a_number(repair)):
        return
    names, at = {name_of(matrix) for matrix in obligation.free_matrices}, obligation.expansion.at
    # What is said of an oblong matrix or a vector seldom explains a near miss.
    suspects = [m for m in obligation.free_matrices if not repair or m.shape[0] == m.shape[1]]
    numbers = [use for use in uses_in(Tuple(*obligation.formulas)) if not isinstance(use, Matrix)]
    yield from filter(None, [checker.page.matrices.doubt([*suspects, *numbers], at)])
    if factors := sorted(names & factors_at(at, checker.table)):
        yield words("matrix_step.factor", name=spelt(Symbol(factors[0])))
    for premise in _relevant(obligation):
        is_about_them = premise.names <= names_in(Tuple(*obligation.formulas)) and premise.names & names
        if is_about_them and (not repair or len(premise.names) == 1):
            question = Question(premise.left, Sign.EQUAL, premise.right, at)
            if not checker.attempt(question, Interpretation()).judgement.verified:
                yield words("matrix_step.other_equation", equation=premise.phrase)


def _changes_a_number(repair: Repair) -> bool:
    """Whether it leaves the matrices of the part, and their order, as they are."""
    return _letters(repair.old) == _letters(repair.new)


def _letters(expr: Basic) -> list[object]:
    parts = (part for part in preorder_traversal(expr) if isinstance(part, Matrix | Transpose | Inverse))
    return [part if isinstance(part, Matrix) else part.func for part in parts]
