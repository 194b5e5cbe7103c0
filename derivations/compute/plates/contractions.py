"""Sums over plates and products of matrices, which are both contractions of axes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Self, TypeAlias

import sympy
from sympy import Add, Basic, Eq, Expr, Indexed, Mul, S, Sum, Symbol

from derivations.compute.plates.logarithms import beyond_floats, may_be_infinite
from derivations.compute.plates.tensors import COLUMN, ROW, Axes, Layout, Side, Tensor
from derivations.compute.plates.tree import Code, call
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms import matrices
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import Diagonal, Dot, Trace, Transpose, is_number, shape_of
from derivations.terms.nodes import Indicator

Ranges: TypeAlias = Mapping[Symbol, tuple[Expr, Expr]]
Axis: TypeAlias = Side | None  # None where a matrix has a single row or column


class Contractor(ABC):
    """``ranges`` has the indices that are free or bound here. Every other name is read from the arrays."""

    def __init__(self, context: Context, ranges: Ranges) -> None:
        self._context, self._ranges = context, ranges
        groups = {domain.upper for name, domain in context.domains.items() if domain.integer and not name.is_Symbol}
        self._layout = Layout(lambda axis: axis in ranges and ranges[axis][1] in groups)

    @abstractmethod
    def __call__(self, expr: Basic) -> Tensor: ...

    def length(self, index: Symbol) -> Expr:
        first, last = self._ranges[index]
        return last - first + 1

    def _inside(self, limits: Sequence[Sequence[Expr]]) -> Self:
        for _, *ends in limits:
            if any(end.is_infinite or depends(end, *self._ranges, *(each[0] for each in limits)) for end in ends):
                raise unsupported(sympy.Tuple(*ends))
        return type(self)(self._context, {**self._ranges, **{index: (first, last) for index, first, last in limits}})

    def _call(self, function: str, *arguments: Basic) -> Tensor:
        return self._layout.mapped(partial(call, function), *map(self, arguments))

    def _is_whole(self, index: Expr) -> bool:
        first, last = self._ranges.get(index, (S.Zero, S.Zero))
        return bool(first == 1 and (last.is_Symbol or last == self._context.domain_of(index).upper))

    def _sum(self, total: Sum) -> Tensor:
        inner = self._inside(total.limits)
        body, indices = total.function, list(total.variables)
        selections = inner._selections(body)
        for indicator, label, index in selections[:1]:
            rest = substitute(body / indicator, {index: label})
            if index in indices:  # Σ_k 𝕀(z = k) f(k) is f(z)
                limits = [each for each in total.limits if each[0] != index]
                return self(Sum(rest, *limits) if limits else rest)
            if len(indices) == 1 and (tally := inner._tally(body, selections, indices[0])):
                return tally
            body = indicator * rest  # which no longer reads a group that is empty
        return inner._contraction(body, indices)

    def _tally(self, body: Expr, selections: list[tuple[Expr, Expr, Symbol]], row: Symbol) -> Tensor | None:
        """The sum for each group, or each cell of a table of groups, in one pass, if each row adds one number."""
        chosen = {index: (indicator, label) for indicator, label, index in reversed(selections) if index != row}
        rest, cell = body, S.Zero
        for index, (indicator, label) in chosen.items():
            rest, cell = rest / indicator, cell * self.length(index) + label - 1
        rest = substitute(rest, {index: label for index, (_, label) in chosen.items()})
        arguments = [self(cell), *([] if rest == 1 else [self(rest)])]
        if any(tensor.axes != (row,) for tensor in arguments):
            return None
        lengths = list(map(self.length, chosen))
        code = call("np.bincount", *(tensor.code for tensor in arguments), minlength=self(Mul(*lengths)).code)
        return Tensor(call(".reshape", code, *(self(n).code for n in lengths)) if lengths[1:] else code, tuple(chosen))

    def _selections(self, body: Expr) -> list[tuple[Expr, Expr, Symbol]]:
        """Each factor 𝕀(z = k) in which the label z always lies in the range of the index k."""
        equations = [
            (f, f.args[0].args) for f in Mul.make_args(body) if isinstance(f, Indicator) and f.args[0].func is Eq
        ]
        return [
            (factor, label, index)
            for factor, sides in equations
            for label, index in (sides, sides[::-1])
            if isinstance(label, Indexed) and index in self._ranges and not depends(label, index)
            if (domain := self._context.domain_of(label)).integer
            if (domain.lower, domain.upper) == self._ranges[index] and domain.lower == 1
        ]

    def _contraction(self, expr: Expr, indices: Sequence[Symbol]) -> Tensor:
        rows, columns = (axis if axis in sides_of(expr) else None for axis in (ROW, COLUMN))
        terms = []
        for factors in self._products(expr, rows, columns):
            axes = {axis for factor in factors for axis in factor.axes}
            counts = [self(self.length(index)) for index in indices if index not in axes]
            inner = {axis for axis in axes if isinstance(axis, Side)} - {ROW, COLUMN}
            terms.append(self._layout.contracted([*counts, *factors], inner | set(indices)))
        return self._layout.combined("+", terms)

    def _products(self, expr: Expr, rows: Axis, columns: Axis) -> list[list[Tensor]]:
        """A sum of products, in which a new axis joins each two matrices. No outer product is formed on the way."""
        if isinstance(expr, Transpose):
            return self._products(expr.args[0], columns, rows)
        if isinstance(expr, Trace):
            joint = None if is_number(expr.args[0]) else Side("d")
            return self._products(expr.args[0], joint, joint)
        if isinstance(expr, Add) and rows and columns and expr.has(Dot):
            return [factors for term in expr.args for factors in self._products(term, rows, columns)]
        if isinstance(expr, Dot):
            parts = [self._products(*link) for link in _chain(expr.args, rows, columns)]
        elif isinstance(expr, Mul) and not any(map(may_be_infinite, expr.args)) and beyond_floats(expr.args) == 1:
            apart = [f for f in expr.args if not is_number(f) or not (f.is_number or above_and_below([f])[1])]
            scale = Mul(*(factor for factor in expr.args if factor not in apart))
            parts = [self._products(f, *((None, None) if is_number(f) else (rows, columns))) for f in apart]
            parts = [[[self(scale)]]] * (scale != 1) + parts
        elif isinstance(expr, Diagonal) and rows == columns:
            return self._products(expr.args[0], rows, None)
        else:
            return [[self(expr).renamed({ROW: rows, COLUMN: columns})]]
        return [[factor for factors in choice for factor in factors] for choice in product(*parts)]

    def _matrix_function(self, node: Expr) -> Tensor:
        first, *rest = node.args
        match node:
            case matrices.Identity() | matrices.Ones():
                function = "np.eye" if isinstance(node, matrices.Identity) else "np.ones"
                return Tensor(call(function, self(first).code), sides_of(node)) if sides_of(node) else self(S.One)
            case matrices.Inverse() | matrices.Determinant() | matrices.Diagonal() if is_number(first):
                return self(1 / first if isinstance(node, matrices.Inverse) else first)
            case matrices.Inverse():
                return self._of_square(partial(call, "np.linalg.inv"), first, (ROW, COLUMN))
            case matrices.Determinant():
                return self._of_square(partial(call, "np.linalg.det"), first)
            case matrices.Diagonal():
                return self._layout.combined("*", [self(first), self(matrices.Identity(shape_of(first)[0]))])
            case matrices.Norm():
                return self._call("np.sqrt", Trace(Dot(Transpose(first), first)))
            case matrices.Stack() if depends(first, rest[0][0]):
                return self._inside(rest)(first).renamed({rest[0][0]: ROW})
            case matrices.Entry() if all(
                self._is_whole(i) or i == 1 == n for i, n in zip(rest, shape_of(first), strict=True)
            ):
                if rest[0] != rest[1] and not depends(first, *(i for i in rest if i != 1)):
                    return self(first).renamed(dict(zip((ROW, COLUMN), rest, strict=True)))
        raise unsupported(node)

    def _of_square(self, function: Callable[[Code], Code], matrix: Expr, sides: Axes = ()) -> Tensor:
        tensor = self(matrix)
        leading = tuple(axis for axis in tensor.axes if axis not in (ROW, COLUMN))
        return Tensor(function(tensor.along((*leading, ROW, COLUMN))), leading + sides)


def gathered(expr: Expr, varying: Sequence[Expr]) -> Expr:
    """With each sum over the data taken before it meets what varies: Σ_n Σ_k r_nk f(a_k) is Σ_k f(a_k) Σ_n r_nk."""
    if not isinstance(expr, Sum):
        return expr.func(*(gathered(part, varying) for part in expr.args)) if expr.is_Add or expr.is_Mul else expr
    terms = []
    for term in _multiplied_out(gathered(expr.function, varying), varying):
        moving = Mul(*(factor for factor in Mul.make_args(term) if depends(factor, *varying)))
        outer = [limits for limits in expr.limits if depends(moving, limits[0])]
        inner = [limits for limits in expr.limits if limits not in outer]
        body = moving * (Sum(term / moving, *inner) if inner else term / moving)
        terms.append(Sum(body, *outer) if outer else body)
    return Add(*terms)


def _multiplied_out(expr: Expr, varying: Sequence[Expr]) -> list[Expr]:
    if not (depends(expr, *varying) and (expr.is_Add or expr.is_Mul)):
        return [expr]
    parts = [_multiplied_out(part, varying) for part in expr.args]
    return [term for terms in parts for term in terms] if expr.is_Add else [Mul(*each) for each in product(*parts)]


def sides_of(matrix: Expr) -> Axes:
    return tuple(axis for axis, size in zip((ROW, COLUMN), shape_of(matrix), strict=True) if size != 1)


def above_and_below(factors: Sequence[Expr]) -> tuple[list[tuple[Expr, Expr]], list[tuple[Expr, Expr]]]:
    """The bases and exponents on each side of the fraction bar."""
    above, below = [], []
    for factor in factors:
        base, exponent = factor.as_base_exp() if factor.is_Pow else (factor, S.One)
        if factor.is_Rational:
            above += [(sympy.Integer(factor.p), S.One)] * (factor.p != 1)
            below += [(sympy.Integer(factor.q), S.One)] * (factor.q != 1)
        elif exponent.is_number and exponent < 0:
            below.append((base, -exponent))
        else:
            above.append((base, exponent))
    return above, below


def _chain(factors: Sequence[Expr], rows: Axis, columns: Axis) -> list[tuple[Expr, Axis, Axis]]:
    """Each factor of a product with the axes of its rows and columns. A diagonal matrix passes its axis on."""
    movers = [i for i, factor in enumerate(factors) if not (is_number(factor) or isinstance(factor, Diagonal))]
    movers = movers or [i for i, factor in enumerate(factors) if not is_number(factor)]
    links: list[tuple[Expr, Axis, Axis]] = []
    for place, factor in enumerate(factors):
        if place not in movers:
            links.append((factor, None, None) if is_number(factor) else (factor, rows, rows))
            continue
        joint = columns if place == movers[-1] else None if shape_of(factor)[1] == 1 else Side("d")
        links.append((factor, rows, joint))
        rows = joint
    return links


def unsupported(expr: Basic) -> OutOfReachError:
    return OutOfReachError(words("running.no_array", what=text(expr)))
