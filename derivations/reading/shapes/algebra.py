"""The shapes of products, powers and functions of matrices."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from sympy import Abs, Add, Basic, Expr, Integer, S, Symbol

from derivations.phrases import words
from derivations.reading.names.drafts import Draft, Primed, Times
from derivations.reading.shapes.keys import T, is_name, is_raised_to_t, operands_in
from derivations.reading.shapes.sizes import outline, unknown_size
from derivations.reading.shapes.trial import Trial, Typed, applied, fixed, refused
from derivations.terms.matrices import (
    NUMBER,
    Blocks,
    Determinant,
    Diagonal,
    Dot,
    Entry,
    Inverse,
    Norm,
    ShapeError,
    Stack,
    Trace,
    Transpose,
)
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms

SELDOM, NEVER = 3, 1000  # oddities, on the scale on which a plain small letter as a vector costs 2
_HIGHEST_POWER = 8
_COLUMN, _ROW = (True, False), (False, True)


def product(draft: Factors, trial: Trial) -> Typed:
    factors: list[Typed] = []
    dot = None  # where the latest dot stands
    for place, factor in enumerate(draft.args, 1):
        if isinstance(factor, Times):
            factors = _dotted(factors, dot, trial)
            dot = len(factors)
            continue
        typed = trial.typed(factor)
        # Numbers are written first, so the β of Xβ is a vector.
        if typed.is_number and is_name(factor.args[0] if isinstance(factor, Bracket) else factor):
            trial.oddity += (SELDOM if place == len(draft.args) else 1) * (bool(factors) and not factors[-1].is_number)
        factors.append(typed)
    return _chained(_dotted(factors, dot, trial), trial)


def _dotted(factors: list[Typed], dot: int | None, trial: Trial) -> list[Typed]:
    """A dot between two columns is their inner product."""
    sides = [[f.shape for f in side if f.shape and not f.is_number] for side in (factors[:dot], factors[dot:])]
    if dot is None or not all(side and (side[0][0] != 1, side[-1][1] != 1) == _COLUMN for side in sides):
        return factors
    return [_inner_product(_chained(factors[:dot], trial), _chained(factors[dot:], trial), trial)]


def _chained(factors: Sequence[Typed], trial: Trial) -> Typed:
    if len(factors) == 1:
        return factors[0]
    places = [(place, factor.shape) for place, factor in enumerate(factors) if factor.shape and not factor.is_number]
    shapes = [shape for _, shape in places]
    if any((left[1] == 1) != (right[0] == 1) for left, right in pairwise(shapes)):
        # In xᵀy z, the first two make a number.
        start = None
        for place, shape in places:
            start = place if outline(shape) == _ROW else start
            if outline(shape) == _COLUMN and start is not None:
                number = _chained(factors[start : place + 1], trial)
                return _chained([*factors[:start], number, *factors[place + 1 :]], trial)
    for left, right in pairwise(shapes):
        trial.sizes.chain(left, right)
    shape = (shapes[0][0], shapes[-1][1]) if shapes else NUMBER
    is_zero = any(factor.shape is None for factor in factors)
    return applied(Dot if shapes[1:] else Factors, None if is_zero else shape, *factors)


def angle_brackets(draft: Expr, trial: Trial) -> Typed:
    first, second = map(trial.typed, draft.args)
    return _inner_product(first, second, trial)


def _inner_product(first: Typed, second: Typed, trial: Trial) -> Typed:
    shape = trial.common([first, second], "shaping.inner_product") or NUMBER
    trial.oddity += NEVER * (shape == NUMBER)
    inner = _chained([_transpose(first), second], trial)
    return inner if inner.is_number else applied(Trace, NUMBER, inner)


def _bare(node: Callable[[Expr], Expr]) -> Callable[[Expr], Expr]:
    return lambda operand: node(operand.args[0] if isinstance(operand, Bracket) else operand)


def _transpose(operand: Typed) -> Typed:
    if operand.shape is None or operand.is_number:
        return operand
    return applied(_bare(_transposed_once), operand.shape[::-1], operand)


def _transposed_once(matrix: Expr) -> Expr:
    """(x_1, …, x_n)ᵀ is a column."""
    is_column = isinstance(matrix, Transpose) and isinstance(matrix.args[0], Stack)
    return matrix.args[0] if is_column else Transpose(matrix)


def _holds_matrices(draft: Basic, trial: Trial) -> bool:
    return draft.has(Draft) or any(trial.names.get(key, NUMBER) != NUMBER for key in operands_in(draft))


def transposed(draft: Expr, trial: Trial) -> Typed:
    operand = trial.typed(draft.args[0])
    if operand.shape == NUMBER and not _holds_matrices(draft.args[0], trial):
        trial.oddity += NEVER
        return refused(NUMBER, "shaping.prime" if isinstance(draft, Primed) else "shaping.of_a_number")
    return _transpose(operand)


def flipped(draft: Expr, trial: Trial) -> Typed:
    return _transpose(trial.typed(draft.args[0]))


def entry(draft: Expr, trial: Trial) -> Typed:
    whole, places = trial.typed(draft.args[0]), iter(draft.args[1:])
    if whole.shape is None or sum(outline(whole.shape)) != len(draft.args) - 1:
        raise ShapeError(words("meaning.misplaced_subscript"))
    return applied(Entry, NUMBER, whole, *(fixed(S.One if size == 1 else next(places)) for size in whole.shape))


def _inverse(operand: Typed, trial: Trial) -> Typed:
    if operand.shape is None or operand.is_number:
        return applied(lambda number: Power(number, Minus(1)), NUMBER, operand)
    trial.sizes.square(operand.shape, "shape.inverse")
    return applied(_bare(Inverse), operand.shape, operand)


def inverted(draft: Expr, trial: Trial) -> Typed:
    return _inverse(_matrix(draft.args[0], trial), trial)


def power(draft: Power, trial: Trial) -> Typed:
    base, exponent = trial.typed(draft.args[0]), draft.args[1]
    is_negative = isinstance(exponent, Minus)
    if is_raised_to_t(draft):
        is_counted = trial.names.get(operands_in(T)[0]) == NUMBER
        if not base.is_number or (not is_counted and _holds_matrices(draft.args[0], trial)):
            return _transpose(_inverse(base, trial) if is_negative else base)
        trial.oddity += SELDOM if is_counted else NEVER
        is_power = is_counted or not operands_in(draft.args[0])
        return applied(Power, NUMBER, base, fixed(exponent)) if is_power else refused(NUMBER, "shaping.of_a_number")
    times = trial.number(exponent)
    if base.shape is None or base.is_number:
        return applied(Power, NUMBER, base, times)
    trial.sizes.square(base.shape, "shaping.power")
    count = exponent.args[0] if is_negative else exponent
    if not isinstance(count, Integer) or not 0 < count <= _HIGHEST_POWER:
        return refused(base.shape, "shaping.root")
    bracketed = applied(Bracket, base.shape, base) if isinstance(draft.args[0], Terms) else base
    return _chained([_inverse(base, trial) if is_negative else bracketed] * int(count), trial)


def quotient(draft: Over, trial: Trial) -> Typed:
    top = trial.typed(draft.args[0])
    return applied(Over, top.shape, top, trial.number(draft.args[1], "shape.quotient"))


def _matrix(draft: Basic, trial: Trial) -> Typed:
    """The operand of something that is seldom done to a number."""
    operand = trial.typed(draft)
    if operand.shape != NUMBER or _holds_matrices(draft, trial) or not operands_in(draft):
        return operand
    trial.oddity += NEVER
    return refused(NUMBER, "shaping.of_a_number")


def _of_square(node: Callable[[Expr], Expr], complaint: str) -> Callable[[Expr, Trial], Typed]:
    def rule(draft: Expr, trial: Trial) -> Typed:
        operand = _matrix(draft.args[0], trial)
        if operand.shape is None or operand.is_number:
            return applied(Bracket, NUMBER, operand)
        trial.sizes.square(operand.shape, complaint)
        return applied(_bare(node), NUMBER, operand)

    return rule


trace = _of_square(Trace, "shape.trace")
determinant = _of_square(Determinant, "shape.determinant")


def _absolute(number: Typed) -> Typed:
    return applied(lambda value: Abs(value, evaluate=False), NUMBER, number)


def bars(draft: Abs, trial: Trial) -> Typed:
    operand = trial.typed(draft.args[0])
    if operand.shape is None or operand.is_number:
        return _absolute(operand)
    if not all(outline(operand.shape)):
        return applied(Norm, NUMBER, operand)
    trial.sizes.square(operand.shape, "shape.determinant")
    return applied(Determinant, NUMBER, operand)


def norm(draft: Expr, trial: Trial) -> Typed:
    operand = _matrix(draft.args[0], trial)
    if operand.shape and all(outline(operand.shape)):
        trial.oddity += SELDOM
        return refused(NUMBER, "shaping.which_norm")
    return _absolute(operand) if operand.is_number else applied(Norm, NUMBER, operand)


def frobenius_norm(draft: Expr, trial: Trial) -> Typed:
    operand = _matrix(draft.args[0], trial)
    return _absolute(operand) if operand.is_number else applied(Norm, NUMBER, operand)


def diagonal(draft: Expr, trial: Trial) -> Typed:
    """Of a square matrix, it is that matrix with zeros off its diagonal."""
    operand = trial.typed(draft.args[0])
    rows, columns = shape = operand.shape or NUMBER
    if outline(shape) == _COLUMN:
        return applied(Diagonal, (rows, rows), operand)
    trial.oddity += SELDOM
    if not all(outline(shape)):
        return refused((unknown_size(), unknown_size()), "shaping.diagonal")
    trial.sizes.square(shape, "shaping.diagonal")
    i = Symbol("i#")
    return applied(lambda whole: Diagonal(Stack(Entry(whole, i, i), (i, 1, trial.size(columns)))), shape, operand)


def blocks(draft: Expr, trial: Trial) -> Typed:
    rows = [[trial.typed(block) for block in row] for row in draft.args]
    if len(set(map(len, rows))) > 1:
        raise ShapeError(words("shape.blocks"))
    trial.oddity += SELDOM * sum(not block.is_number for row in rows for block in row)
    heights = [_extent(row, 0, trial) for row in rows]
    widths = [_extent(column, 1, trial) for column in zip(*rows, strict=True)]
    rows_in_all, columns = (Add(*s) if len(s) == 1 or set(s) == {1} else Terms(*s) for s in (heights, widths))
    return Typed((rows_in_all, columns), lambda: Blocks(*([block.build() for block in row] for row in rows)))


def _extent(line: Sequence[Typed], axis: int, trial: Trial) -> Expr:
    first, *others = [block.shape[axis] for block in line if block.shape] or [S.One]
    if not all(trial.sizes.unify(first, other) for other in others):
        raise ShapeError(words("shape.blocks"))
    return first
