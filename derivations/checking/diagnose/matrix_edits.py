"""The edits that undo a slip with matrices. Some of them give shapes that do not fit."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from sympy import Basic, Expr, Indexed, Integer, S, Symbol, log

from derivations.reading.names.drafts import Primed, Transposed
from derivations.terms.matrices import (
    Determinant,
    Dot,
    Identity,
    Inverse,
    MatrixNode,
    Norm,
    ShapeError,
    Trace,
    Transpose,
    is_number,
)
from derivations.terms.products import is_symmetric
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms


def matrix_edits(part: Basic) -> Iterator[Basic]:
    """A transpose or an inverse that is lost or extra, a product in the wrong order, and a lost identity."""
    if isinstance(part, Transpose | Inverse):
        yield part.args[0]
    if isinstance(part, Expr) and not is_number(part) and not isinstance(part, Factors | Minus | Terms | Identity):
        whole = Bracket(part) if isinstance(part, Dot) else part
        yield from [] if is_symmetric(part) or isinstance(part, Transpose) else [Transpose(whole)]
        yield from [] if isinstance(part, Inverse) else _fitting(Inverse, whole)
    if isinstance(part, Dot):
        yield from _reordered(part.args)
    if isinstance(part, Norm):
        yield Power(part, 2)


def matrix_scalings(sizes: list[Symbol], part: Basic) -> Iterator[Basic]:
    """A lost sign, 2 or ½, and the D that a determinant or a trace gives to a number."""
    is_matrix_term = isinstance(part, MatrixNode) or (isinstance(part, Expr) and not is_number(part))
    if is_matrix_term and not isinstance(part, Terms | Minus):
        yield from (Factors(2, part), Over(part, 2), Minus(part))
    if isinstance(part, Factors) and any(isinstance(factor, Determinant) for factor in part.args):
        *numbers, last = part.args
        scale = numbers[0] if len(numbers) == 1 else Bracket(Factors(*numbers))
        yield from (Factors(Power(scale, size), last) for size in sizes)
    if isinstance(part, log | Trace) or (isinstance(part, Symbol) and part not in sizes):
        yield from (Factors(size, part) for size in sizes)
    if isinstance(part, Integer | Numeral) and part != 0:  # an entry of a matrix that is written out
        yield Minus(part)
    if part == S.One or part in sizes:
        yield from sizes


def draft_edits(part: Basic) -> Iterator[Basic]:
    """Those that may mend a formula whose shapes clash: a transpose, the order of a product, or a lost identity."""
    if isinstance(part, Transposed | Primed) or (isinstance(part, Power) and part.args[1] == Symbol("T")):
        yield part.args[0]
    elif isinstance(part, Symbol | Indexed | Bracket):
        yield from (Transposed(part), Factors(part, Symbol("I")))
    elif part == 1:
        yield Symbol("I")
    elif isinstance(part, Factors):
        factors = part.args
        yield from (Factors(*factors[i:], *factors[:i]) for i in range(1, len(factors)))
        yield from (Factors(*swapped) for swapped in _swaps(factors))


def _swaps(factors: tuple[Expr, ...]) -> Iterator[tuple[Expr, ...]]:
    """Neighbours first."""
    for i, j in ((i, i + gap) for gap in range(1, len(factors)) for i in range(len(factors) - gap)):
        yield *factors[:i], factors[j], *factors[i + 1 : j], factors[i], *factors[j + 1 :]


def _reordered(factors: tuple[Expr, ...]) -> Iterator[Basic]:
    """With two factors swapped, all of them reversed, one left out, or the transpose on the other one."""
    count = len(factors)
    for swapped in _swaps(factors):
        yield from _fitting(Dot, *swapped)
    yield from _fitting(Dot, *factors[::-1])
    yield from _fitting(Dot, *map(_flipped, factors))
    for i in range(count):
        rest = factors[:i] + factors[i + 1 :]
        yield from _fitting(Dot, *rest) if count > 2 else rest


def _flipped(factor: Expr) -> Expr:
    if isinstance(factor, Transpose):
        return factor.args[0]
    return factor if is_symmetric(factor) else Transpose(factor)


def _fitting(build: Callable[..., Expr], *parts: Expr) -> Iterator[Expr]:
    with suppress(ShapeError):
        yield build(*parts)
