"""An update that a page only states, against the weighted sum that it is said to maximise."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, IndexedBase, S, Sum, Symbol, Tuple, nan, zoo

from derivations.checking.diagnose.diagnosis import Evidence, Ruling, diagnose, repair_for
from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.responsibilities import is_about_mixtures, looks_like_one, may_be_one
from derivations.checking.interpret.step_checker import StepChecker, described, explained
from derivations.checking.page.heads import estimated, head_of, indices_of, is_variable, names_in, unknown_in, uses_in
from derivations.checking.page.outline import Statement
from derivations.checking.prose.lexicon import pattern
from derivations.checking.relations.equations import Equation
from derivations.checking.relations.progress import Progress
from derivations.checking.relations.rows import may_rest_on_others, rule_on_row
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.reading.names.names import STEPS
from derivations.terms.binding import depends, substitute, substitute_entries
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import UNIT
from derivations.terms.matrices import Determinant, Matrix, is_number
from derivations.terms.nodes import Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, owner, vector
from derivations.terms.unfolding import unfold
from derivations.terms.written import Factors, Over, Power, Terms, plain, rebuilt

_NEARBY = 30  # statements, among which the function is looked for
_MOST_FUNCTIONS = 3
_PASSAGE = 400  # characters before the function


def gives_a_next_value(question: Question) -> bool:
    return any(map(_is_next, atoms(question.sides[0], Terms)))


def rule_on_update(progress: Progress, question: Question) -> Ruling | None:
    """Nothing, unless the left side is an unknown of such a sum, its next value, or a Lagrange multiplier."""
    checker, at = progress.checker, question.at
    if question.sign is not Sign.EQUAL or question.left is not at.operands[0] or at.is_denied:
        return None
    left, right = (_without_marks(side) for side in question.sides)
    if (head := unknown_in(left)) is None or not is_variable(head.name) or depends(right, head.name):
        return None
    if not (functions := list(islice(_functions(checker, at), _MOST_FUNCTIONS))):
        return None
    sides = [operand.meaning(side) for operand, side in zip(at.operands, (left, right), strict=False)]
    row = replace(at, operands=sides, signs=at.signs[:1])
    checker.work.begin_step()
    with suppress(OutOfReachError):
        for equation in progress.equations.candidates(row):
            is_own = equation.unknown is not None and owner(equation.unknown) == owner(head.name)
            if is_own and gives_a_next_value(question) and (followed := rule_on_row(checker, row, [equation])):
                return followed[0]
        for equation in progress.equations.recent[:_NEARBY]:
            if equation.statement.section == at.section and (ruling := _as_multiplier(checker, row, equation)):
                return ruling
        return next(filter(None, (_as_maximiser(checker, row, head.name, *function) for function in functions)), None)
    return None


def _functions(checker: StepChecker, at: Statement) -> Iterator[tuple[Statement, Expr]]:
    """The last formula of each earlier chain that sums over weights, if the words speak of its maximum."""
    text = checker.page.text
    for stated in reversed(checker.table.statements[max(at.position - _NEARBY, 0) : at.position]):
        first, last = stated.operands[0].expr, checker.page.expr(stated.equals[-1]) if stated.equals else None
        if first is None or last is None or indices_of(first) or first.has(Partial) or not is_number(last):
            continue
        is_named = head_of(first) is not None or isinstance(first, Term) or first.has(Term)
        is_near = at.section.sees(stated.section) and at.section.is_beside(stated.section)
        is_near = is_near or (
            at.section.sees(stated.section) and at.section.path[:-1] == stated.section.path[:-1] != ()
        )
        passage = text[max(stated.start - _PASSAGE, 0) : at.start]
        if (
            is_named
            and is_near
            and last.has(Sum)
            and _has_weights(checker, stated, last)
            and pattern("maximiser").search(passage)
        ):
            yield stated, last


def _has_weights(checker: StepChecker, at: Statement, function: Expr) -> bool:
    """Whether it has responsibilities, or names that are made of them."""
    bodies = [fact.value for use in uses_in(function) for fact in checker.table.definitions(use, at)[:1]]
    entries = atoms(Tuple(function, *bodies), Indexed)
    is_mixture = is_about_mixtures(Expansion(checker.page, at, Interpretation()))
    return any(map(may_be_one if is_mixture else looks_like_one, entries))


def _is_next(step: Basic) -> bool:
    """t + 1, perhaps in brackets."""
    return (
        bool(step.args)
        and not STEPS.isdisjoint(names_in(step))
        and any(plain(step) == Symbol(letter) + 1 for letter in STEPS - {"n"})
    )


def _without_marks(side: Expr) -> Expr:
    """μ_k, for its next value μ_k^(t+1), μ_k^new or μ̂_k, and σ² for (σ²)^(t+1) or σ^{2(t+1)}."""

    def unmarked(use: Expr) -> Expr:
        indices = tuple(index for index in indices_of(use) if not _is_next(index))
        name = name_of(use).replace("^(new)", "^new")
        name = estimated(name) or name
        label = vector(name)[indices] if indices else vector(name) if isinstance(use, Matrix) else Symbol(name)
        return use.named(label) if isinstance(use, Matrix) else label

    if isinstance(side, Power) and _is_next(side.args[1]):
        return _without_marks(side.args[0])
    if isinstance(side, Power) and _is_next(side.args[1] / 2):
        return Power(_without_marks(side.args[0]), 2)
    if is_variable(side):
        return side if looks_like_one(side) or isinstance(side, IndexedBase) else unmarked(side)
    return rebuilt(side, tuple(map(_without_marks, side.args))) if side.args else side


def _as_maximiser(checker: StepChecker, row: Statement, unknown: Expr, at: Statement, function: Expr) -> Ruling | None:
    expanded = Expansion(checker.page, row, Interpretation())(function)
    if not any(
        owner(use) == owner(unknown) and len(indices_of(use)) == len(indices_of(unknown)) for use in uses_in(expanded)
    ):
        return None
    slope = Partial(expanded, unknown)
    if (counts := _counts(checker, row, slope, unknown)) is not None:
        ruling = _as_weights(checker, row, unknown, counts, expanded)
        return None if ruling and ruling.is_wrong and not _is_meant_as_one(checker, row, at) else ruling
    # An unknown that the components share rests on what the weights add up to.
    may_blame = _is_meant_as_one(checker, row, at) and (
        bool(indices_of(unknown)) or _are_normalised(checker, row, expanded)
    )
    followed = rule_on_row(checker, row, [Equation(slope, at, at.equals[-1], unknown)], may_blame)
    if followed is None:
        return None
    if followed[0].judgement.verified:
        return Ruling(described(followed[0].judgement, words("latent.stationary")))
    if may_rest_on_others(row.exprs[1], unknown, expanded) and not followed[0].repair:
        return None
    is_whole = not isinstance(unknown, Matrix) or 1 in unknown.shape or expanded.has(Determinant)
    return followed[0] if is_whole and _can_vanish(checker, row, slope) else None


def _can_vanish(checker: StepChecker, at: Statement, slope: Expr) -> bool:
    """A function that only rises or falls is not the whole of what is maximised."""
    checker.work.begin_step()
    for sign in (Sign.AT_LEAST, Sign.AT_MOST) if is_number(slope) else ():
        question = Question(slope, sign, S.Zero, at)
        obligation = checker.obligation(question, Interpretation())
        weights = dict.fromkeys(sorted(filter(may_be_one, atoms(Tuple(*obligation.formulas), Indexed)), key=str), UNIT)
        obligation = replace(obligation, context=obligation.context.within(weights))
        if checker.judged(question, obligation).verdict is not Verdict.WRONG:
            return False
    return True


def _is_meant_as_one(checker: StepChecker, row: Statement, function: Statement) -> bool:
    """A starting value has no weights in it, and words may bring in a prior or tie the components together."""
    since = checker.page.text[function.formula.span.end : row.sentence.span.end]
    is_another = pattern("other_estimate").search(since) or pattern("other_update").search(since)
    return _has_weights(checker, row, row.exprs[1]) and not is_another


def _counts(checker: StepChecker, at: Statement, slope: Expr, weight: Expr) -> Expr | None:
    """The N_k of a slope N_k / π_k, which no π_k makes zero."""
    if not isinstance(weight, Indexed):
        return None
    counts = substitute_entries(unfold(slope, Context()), weight, S.One)
    fixed = Interpretation(undefined=names_in(slope))
    is_so = (
        counts != 0
        and not counts.has(zoo, nan)
        and checker.attempt(Question(slope, Sign.EQUAL, Over(counts, weight), at), fixed).judgement.verified
    )
    return counts if is_so else None


def _total(counts: Expr, index: Symbol, within: Basic) -> Expr | None:
    """Their sum over the range that the index has there."""
    ranges = {limits for total in atoms(within, Sum) for limits in total.limits if limits[0] == index}
    other = Symbol(f"{index}#")
    return Sum(substitute(counts, {index: other}), (other, *ranges.pop()[1:])) if len(ranges) == 1 else None


def _as_weights(checker: StepChecker, row: Statement, weight: Indexed, counts: Expr, function: Expr) -> Ruling | None:
    """Σ N_k log π_k is greatest, among weights that add up to 1, at N_k / Σ N_j."""
    if (total := _total(counts, weight.indices[-1], function)) is None:
        return None
    question = Question(Over(counts, total), Sign.EQUAL, row.exprs[1], row)
    answer = checker.answer(question)
    if answer.judgement.verified:
        return Ruling(described(answer.judgement, words("latent.best_weights")))
    obligation = answer.refuted_in
    if obligation is None or weight.rank > 1 or any(obligation.opaque) or not _are_normalised(checker, row, total):
        return None
    if not obligation.variables[1] <= obligation.variables[0]:
        return None
    return Ruling(explained(answer.judgement, "latent.other_weights"), repair_for(checker, question, obligation))


def _are_normalised(checker: StepChecker, at: Statement, total: Expr) -> bool:
    """Whether it is known what the counts add up to."""
    obligation = checker.obligation(Question(total, Sign.EQUAL, total, at), Interpretation(with_constraints=True))
    return any(map(looks_like_one, obligation.context.definitions))


def _as_multiplier(checker: StepChecker, row: Statement, equation: Equation) -> Ruling | None:
    """Where N_k / π_k + λ = 0 and the π_k add up to 1, λ is -Σ N_k."""
    (multiplier, value), weight = row.exprs, equation.unknown
    if not isinstance(multiplier, Symbol) or not isinstance(weight, Indexed) or weight.rank > 1:
        return None
    if not depends(equation.residual, multiplier) or depends(value, weight):
        return None
    rest = substitute(equation.residual, {multiplier: S.Zero})
    sign, counts = plain(unfold(Partial(equation.residual, multiplier), Context())), _counts(checker, row, rest, weight)
    before = Tuple(
        *(e for s in checker.table.statements[max(row.position - _NEARBY, 0) : row.position] for e in s.exprs)
    )
    if sign not in (1, -1) or counts is None or (total := _total(counts, weight.indices[0], before)) is None:
        return None
    question = Question(Factors(-sign, total), Sign.EQUAL, value, row)
    answer = checker.answer(question)
    if answer.judgement.verified:
        return Ruling(described(answer.judgement, words("latent.multiplier")))
    ruling = diagnose(checker, question, answer, Evidence.WEAK)
    return ruling if ruling.is_wrong and ruling.repair and _are_normalised(checker, row, total) else None
