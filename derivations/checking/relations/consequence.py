"""Whether a row follows from an equation. An obligation's sides are the row's two, and the equation's residual."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from sympy import Eq, Expr, S, Tuple

from derivations.checking.interpret.matrices.monomials import monomials
from derivations.checking.interpret.obligation import ProofObligation
from derivations.checking.interpret.step_checker import StepChecker, described
from derivations.checking.page.heads import is_variable
from derivations.checking.relations.linear import solution_of
from derivations.errors import OutOfReachError
from derivations.logic.deciding import holds
from derivations.phrases import words
from derivations.proof.judge import Judgement, Verdict, unchecked
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Matrix, Structure, is_number, shape_of
from derivations.terms.products import is_symmetric, transposed
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold

_MOST_MULTIPLES = 8


def consequence(checker: StepChecker, obligation: ProofObligation, unknown: Expr | None) -> Judgement:
    (left, right, residual), context = obligation.sides, obligation.context
    judge = partial(checker.work.judge, may_prove=obligation.is_general)
    row, equation = Claim(left, Sign.EQUAL, right), Claim(residual, Sign.EQUAL, S.Zero)
    if is_variable(left) and not depends(Tuple(right, residual, *context.definitions.values()), left):
        return unchecked(words("step.nothing_shared"))
    if judge(equation, context).verdict is not Verdict.WRONG:
        return unchecked(words("step.no_equation"))
    if not is_number(residual):
        return _of_matrices(checker, obligation, unknown)
    if is_variable(left) and depends(residual, left) and not depends(right, left):
        return described(judge(replace(row, solves=(residual,)), context), words("how.solution"))
    # A search for a root that does not exist is long, and would be made again for each repair.
    if any(holds(Claim(residual, sign, S.Zero), context) for sign in (Sign.GREATER, Sign.LESS)):
        forward = unchecked(words("judge.too_few_points", why=words("undefined.no_point")))
    else:
        forward = judge(row, context.assuming(Eq(residual, 0, evaluate=False)))
    if forward.verified or (forward.verdict is Verdict.UNCHECKED and judge(row, context).verified):
        return described(forward, words("how.row"))
    # A row may drop a factor that cannot vanish, or a root that is of no use.
    narrower = context.assuming(Eq(left, right, evaluate=False))
    backward = judge(equation, narrower.assume(Assumption(words("guess.other_roots"), Origin.GUESSED)))
    return (
        described(backward, words("how.row")) if backward.verified or forward.verdict is Verdict.UNCHECKED else forward
    )


def _of_matrices(checker: StepChecker, obligation: ProofObligation, unknown: Expr | None) -> Judgement:
    """The row is tried at the equation's solution. If that has no formula, the row must be a multiple of it."""
    (left, right, _), context = obligation.sides, obligation.context
    judge = partial(checker.work.judge, may_prove=obligation.is_general)
    row, residual = Claim(left, Sign.EQUAL, right), unfold(obligation.sides[2], context)
    is_solution = isinstance(left, Matrix) and depends(residual, left) and not depends(right, left)
    how = words("how.solution" if is_solution else "how.row")
    # One root of many solves the equation, though it does not follow from it.
    failure = judge(replace(row, solves=(residual,)), context) if is_solution else None
    if failure and failure.verified:
        return described(failure, how)
    for name, value in _solutions(obligation, residual, [unknown, left]):
        if (judgement := judge(row, context.defining({name: value}))).verdict is not Verdict.UNCHECKED:
            return described(judgement, how)
    gap = unfold(left, context) - unfold(right, context)
    for multiple in _multiples(residual, gap):
        if (judgement := judge(Claim(gap, Sign.EQUAL, multiple), context)).verified:
            return described(judgement, how)
    return failure or unchecked(words("matrix_step.not_linear"))


def _solutions(obligation: ProofObligation, residual: Expr, meant: list[Expr | None]) -> Iterator[tuple[Matrix, Expr]]:
    """For the name that is meant, then for the vectors, and then for any matrix that keeps its structure."""
    preferred = [owner(name) for name in meant if isinstance(name, Matrix)]
    names = (m for m in obligation.free_matrices if depends(residual, m) and not m.indices)
    for name in sorted(names, key=lambda m: (owner(m) not in preferred, m.shape[1] != 1)):
        if (value := solution_of(residual, name)) is not None:
            is_free = name.structure is Structure.GENERAL or owner(name) in preferred
            if is_free or (name.structure in (Structure.SYMMETRIC, Structure.DEFINITE) and is_symmetric(value)):
                yield name, value


def _multiples(residual: Expr, gap: Expr) -> Iterator[Expr]:
    """The residual, scaled so that one of its terms has the coefficient of a term of the gap."""
    if shape_of(residual) != shape_of(gap):
        residual = transposed(residual)
    with suppress(OutOfReachError):
        ours, theirs = (
            [each.scale for each in monomials(side, lambda part: not is_number(part))] for side in (gap, residual)
        )
        ratios = dict.fromkeys(sign * a / b for a in (S.One, *ours) for b in theirs for sign in (1, -1))
        indices = [index for ratio in ratios for index in ratio.free_symbols if "#" in index.name]
        constants = [ratio for ratio in ratios if not ratio.has(Matrix) and not depends(ratio, *indices)]
        if shape_of(residual) == shape_of(gap):
            yield from (ratio * residual for ratio in [S.One, -S.One, *constants][:_MOST_MULTIPLES])
