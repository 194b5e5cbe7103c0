"""A step that its declared shapes rule out: a product that cannot be formed, or sides of different shapes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace
from sympy import Basic, Expr, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import Ruling, undecided
from derivations.checking.diagnose.matrix_edits import draft_edits
from derivations.checking.diagnose.repairs import Repair, find_repair, places_in
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import are_alike, head_of, is_declared, is_variable, sizes_fixed_by, sizes_in
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.relations.progress import Progress
from derivations.checking.relations.rows import rule_on_row
from derivations.errors import OutOfReachError
from derivations.phrases import Phrase, words
from derivations.proof.judge import misshapen
from derivations.reading.names.drafts import Draft
from derivations.reading.shapes.shapes import Misfit
from derivations.reading.syntax.place import ReadingError
from derivations.terms.claim import Sign
from derivations.terms.matrices import Matrix, is_number, shape_of, spelt_shape
from derivations.terms.nodes import Partial
from derivations.terms.parts import atoms
from derivations.terms.written import plain

_REPAIRS = 120
_MENDINGS = 12
_CLASHES = ("shape.sum", "shape.product")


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


def rule_on_misfit(progress: Progress, at: Statement, i: int) -> Ruling | None:
    """A side with a product or a sum that cannot be formed is wrong where it first stands.

    If the clash rests on shapes that only use shows, it takes an edit after which the step holds.
    """
    sides = (at.operands[i + 1], at.operands[i])[: 1 if i else 2]
    culprit = next((side for side in sides if side.expr is None and isinstance(side.problem, Misfit)), None)
    if culprit is None or not isinstance(misfit := culprit.problem, Misfit) or at.is_denied:
        return None
    if not isinstance(clash := misfit.cause, Phrase) or not (misfit.is_certain or clash.key in _CLASHES):
        return None
    repair = None
    with suppress(OutOfReachError):
        repair = _mended(progress, at, i, culprit, misfit.is_certain)
    why = words("matrix_step.misfit", why=clash)
    if repair or (misfit.is_certain and not _may_be_entrywise(clash)):
        return Ruling(misshapen(why, {name: str(shape) for name, shape in clash.gaps.items()}), repair)
    return undecided(why) if misfit.is_certain else None


def _may_be_entrywise(clash: Phrase) -> bool:
    """As in a program, XW + b may add b to each row, and a(1 - a) may multiply two vectors entry by entry."""
    if clash.key not in _CLASHES:
        return False
    left, right = (str(clash.gaps[side]).split(" × ") for side in ("left", "right"))
    return left.count("1") != right.count("1") if clash.key == "shape.sum" else left == right and "1" in left


def _mended(progress: Progress, at: Statement, i: int, culprit: Operand, is_certain: bool) -> Repair | None:
    """The edit after which the step holds. A definition has nothing to agree with, so it must be the one that fits."""
    is_on_left = culprit is at.operands[i]
    across = at.operands[i + is_on_left]
    if (other := across.expr) is None:
        return None
    # A new name took no size from a formula that has none.
    is_new = is_variable(other) and not (isinstance(other, Matrix) and all(map(is_declared, other.shape)))
    fitting = [edit for edit in _fitting_edits(culprit) if is_new or are_alike(edit.expr, other)]
    fitting = [edit for edit in fitting if is_certain or all(map(is_declared, sizes_in(edit.expr)))]
    is_the_one = is_certain and head_of(other) is not None and len({plain(edit.expr) for edit in fitting}) == 1
    for repair in fitting[:_MENDINGS]:
        is_identity = (
            is_the_one or progress.checker.answer(Question(across, Sign.EQUAL, repair.expr, at)).judgement.verified
        )
        if is_identity or (i == 0 and _is_a_row(progress, at, culprit, repair.expr)):
            return replace(repair, is_on_left=is_on_left)
    return None


def _is_a_row(progress: Progress, at: Statement, culprit: Operand, mended: Expr) -> bool:
    """Whether the mended statement follows from an equation above it."""
    side = Operand(culprit.side, replace(culprit.vocabulary, shaped=lambda *_: mended))
    row = replace(at, operands=[side if operand is culprit else operand for operand in at.operands])
    followed = rule_on_row(progress.checker, row, progress.equations.candidates(row), may_blame=False)
    return followed is not None and followed[0].judgement.verified


def _fitting_edits(side: Operand) -> Iterator[Repair]:
    """The edits that give the side a meaning. They are made in its draft, in which no name has a shape yet."""
    draft = Operand(side.side, replace(side.vocabulary, shaped=lambda draft, _: draft)).expr

    def typed(part: Basic) -> Expr | None:
        with suppress(ReadingError):
            return side.vocabulary.shaped(part, side.side.span) if side.vocabulary.shaped else None
        return None

    for part, put in islice(places_in(draft, lambda new: new), _REPAIRS):
        for edit in draft_edits(part):
            if (whole := typed(put(edit))) is not None:
                new = typed(edit) or (whole if edit.has(Draft) else edit)  # λI has no size on its own
                yield Repair(whole, typed(part) or new, new)
