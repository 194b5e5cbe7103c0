"""A step that its declared shapes rule out: a product that cannot be formed, or sides of different shapes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from sympy import Basic, Expr, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import Ruling, undecided
from derivations.checking.diagnose.matrix_edits import draft_edits
from derivations.checking.diagnose.repairs import Repair, find_repair, places_in
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import are_alike, atoms, head_of, is_declared, is_variable, sizes_fixed_by
from derivations.checking.page.outline import Operand, Statement
from derivations.errors import OutOfReachError
from derivations.phrases import Phrase, words
from derivations.proof.judge import misshapen
from derivations.reading.shapes.shapes import Misfit
from derivations.reading.syntax.place import ReadingError
from derivations.terms.claim import Sign
from derivations.terms.matrices import Matrix, is_number, shape_of, spelt_shape
from derivations.terms.nodes import Partial
from derivations.terms.written import plain

_REPAIRS = 120
_MENDINGS = 12


def rule_on_shapes(checker: StepChecker, question: Question) -> Ruling | None:
    """Nothing, unless the sides differ in shape."""
    left, right = sides = question.sides
    if question.sign is not Sign.EQUAL or sizes_fixed_by(left, right) is not None:
        return None
    if any(isinstance(side, AppliedUndef) for side in sides):  # which has the shape of its formula
        return None
    if atoms(Tuple(*sides), Partial) and shape_of(left) == shape_of(right)[::-1]:  # in the other layout
        return None
    shapes = {f"{name} side": spelt_shape(shape_of(side)) for name, side in (("left", left), ("right", right))}
    why = words("matrix_step.shapes", left=shapes["left side"], right=shapes["right side"])
    if not checker.page.matrices.is_declared(sides, question.at) or atoms(Tuple(*sides), AppliedUndef):
        return undecided(why)

    def holds(edited: Expr) -> bool:
        return checker.attempt(replace(question, right=edited), Interpretation()).judgement.verified

    repair = None
    with suppress(OutOfReachError):
        repair = find_repair(right, left, holds, _REPAIRS, shape_of(left))
    # A name may be used again for something else, and "Var(ε) = σ²" may speak of each entry.
    is_loose = any(is_number(side) and not side.has(Matrix) for side in sides) or head_of(left) is not None
    return undecided(why) if is_loose and not repair else Ruling(misshapen(why, shapes), repair)


def rule_on_misfit(checker: StepChecker, at: Statement, i: int) -> Ruling | None:
    """A side with a product or a sum that cannot be formed is wrong where it first stands."""
    left, right = at.operands[i : i + 2]
    culprit = next((side for side in (right, left)[: 1 if i else 2] if _is_surely_misfit(side)), None)
    if culprit is None or culprit.problem is None or at.is_denied:
        return None
    cause = culprit.problem.cause
    shapes = {name: str(shape) for name, shape in getattr(cause, "gaps", {}).items()}
    repair = None
    with suppress(OutOfReachError):
        repair = _mended(checker, at, i, culprit)
    why = words("matrix_step.misfit", why=cause)
    return undecided(why) if _may_be_entrywise(cause) and not repair else Ruling(misshapen(why, shapes), repair)


def _may_be_entrywise(clash: Phrase | str) -> bool:
    """As in a program, XW + b may add b to each row, and a(1 - a) may multiply two vectors entry by entry."""
    if not isinstance(clash, Phrase) or clash.key not in ("shape.sum", "shape.product"):
        return False
    left, right = (str(clash.gaps[side]).split(" × ") for side in ("left", "right"))
    return left.count("1") != right.count("1") if clash.key == "shape.sum" else left == right and "1" in left


def _is_surely_misfit(side: Operand) -> bool:
    return side.expr is None and isinstance(side.problem, Misfit) and side.problem.is_certain


def _mended(checker: StepChecker, at: Statement, i: int, culprit: Operand) -> Repair | None:
    """The edit after which the step holds. A definition has nothing to agree with, so it must be the one that fits."""
    left, right = at.operands[i : i + 2]
    if (other := (left if culprit is right else right).expr) is None:
        return None
    # A new name took no size from a formula that has none.
    is_new = is_variable(other) and not (isinstance(other, Matrix) and all(map(is_declared, other.shape)))
    fitting = [edit for edit in _fitting_edits(culprit) if is_new or are_alike(edit.expr, other)]
    is_the_one = head_of(other) is not None and len({plain(edit.expr) for edit in fitting}) == 1
    for repair in fitting[:_MENDINGS]:
        if is_the_one or checker.answer(Question(other, Sign.EQUAL, repair.expr, at)).judgement.verified:
            return replace(repair, is_on_left=culprit is left)
    return None


def _fitting_edits(side: Operand) -> Iterator[Repair]:
    """The edits that give the side a meaning. They are made in its draft, in which no name has a shape yet."""
    draft = Operand(side.side, replace(side.vocabulary, shaped=lambda draft, _: draft)).expr

    def typed(part: Basic) -> Expr | None:
        with suppress(ReadingError):
            return side.vocabulary.shaped(part, side.side.span) if side.vocabulary.shaped else None
        return None

    for part, put in islice(places_in(draft, lambda new: new), _REPAIRS):
        for edit in draft_edits(part):
            if (whole := typed(put(edit))) is not None and (new := typed(edit)) is not None:
                yield Repair(whole, typed(part) or new, new)
