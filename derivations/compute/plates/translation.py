"""A plain formula with free indices as a NumPy expression, which has an axis for each of them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from itertools import product
from typing import Any

import sympy
from sympy import Add, Basic, Dummy, Eq, Expr, Indexed, Mul, Pow, Product, S, Sum, Symbol
from sympy.core.relational import Relational

from derivations.compute.plates.logarithms import GAMMAS, Log, LogOfSum, beyond_floats, logarithm, with_logarithms_apart
from derivations.compute.plates.tensors import COLUMN, ROW, Axes, Layout, Tensor, reduced
from derivations.compute.plates.tree import Code, Listed, Literal, Read, Subscript, call, operation
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms import matrices
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import Diagonal, Dot, Matrix, Trace, Transpose, is_number, shape_of
from derivations.terms.nodes import Indicator

Ranges = Mapping[Symbol, tuple[Expr, Expr]]
Axis = Symbol | None  # None where a matrix has a single row or column

_FUNCTIONS = {
    sympy.exp: "np.exp", sympy.Abs: "np.abs", sympy.sign: "np.sign", sympy.floor: "np.floor", sympy.sin: "np.sin",
    sympy.cos: "np.cos", sympy.tan: "np.tan", sympy.tanh: "np.tanh", sympy.atan: "np.arctan", sympy.erf: "erf",
    sympy.loggamma: "gammaln", sympy.polygamma: "polygamma", sympy.digamma: "digamma",
}  # fmt: skip
_FOLDS = {sympy.Max: "np.maximum", sympy.Min: "np.minimum", sympy.And: "np.minimum", sympy.Or: "np.maximum"}


def translated(formula: Expr, indices: Sequence[Symbol], context: Context) -> Code:
    """The array with an axis for each index in turn, and then one for the rows and one for the columns of a matrix."""
    translator = Translator(context, {index: range_of(index, context) for index in indices})
    tensor = translator(with_logarithms_apart(formula))
    axes = (*indices, *sides_of(formula))
    if set(axes) == set(tensor.axes):
        return tensor.along(axes)
    sizes = (*map(translator.length, indices), *(size for size in shape_of(formula) if size != 1))
    lengths = [translator(size).code for size in sizes]
    return call("np.full", Listed(tuple(lengths)) if lengths[1:] else lengths[0], tensor.along(axes))


def range_of(index: Symbol, context: Context) -> tuple[Expr, Expr]:
    domain = context.domain_of(index)
    return domain.lower, domain.upper


def sides_of(matrix: Expr) -> Axes:
    return tuple(axis for axis, size in zip((ROW, COLUMN), shape_of(matrix), strict=True) if size != 1)


class Translator:
    """``ranges`` has the indices that are free or bound here. Every other name is read from the arrays."""

    def __init__(self, context: Context, ranges: Ranges) -> None:
        self._context, self._ranges = context, ranges
        groups = {domain.upper for name, domain in context.domains.items() if domain.integer and not name.is_Symbol}
        self._layout = Layout(lambda axis: axis in ranges and ranges[axis][1] in groups)
        self._rules: dict[Any, Callable[[Any], Tensor]] = {
            Symbol: self._symbol,
            sympy.Atom: _number,
            Indexed | Matrix: self._entry,
            Add: self._sum_of_terms,
            Mul | Pow: self._quotient,
            Sum: self._sum,
            Dot | Trace | Transpose: lambda expr: self._contraction(expr, ()),
            Log: self._logarithm,
            LogOfSum: self._logarithm_of_sum,
            GAMMAS: lambda expr: self._call("np.exp", logarithm(expr)),
            Product: lambda expr: self._reduction(".prod", expr),
            Indicator: lambda expr: self._call("np.where", expr.args[0], S.One, S.Zero),
            Relational: lambda expr: self._layout.combined(expr.rel_op, [self(expr.lhs), self(expr.rhs)]),
            sympy.Piecewise: self._cases,
            matrices.MatrixNode: self._matrix_function,
        }

    def __call__(self, expr: Basic) -> Tensor:
        return next((rule for kinds, rule in self._rules.items() if isinstance(expr, kinds)), self._function)(expr)

    def length(self, index: Symbol) -> Expr:
        first, last = self._ranges[index]
        return last - first + 1

    def _inside(self, limits: Sequence[Sequence[Expr]]) -> "Translator":
        for _, *ends in limits:
            if any(end.is_infinite or depends(end, *self._ranges, *(each[0] for each in limits)) for end in ends):
                raise _unsupported(sympy.Tuple(*ends))
        return Translator(self._context, {**self._ranges, **{index: (first, last) for index, first, last in limits}})

    def _call(self, function: str, *arguments: Basic) -> Tensor:
        return self._layout.mapped(partial(call, function), *map(self, arguments))

    def _symbol(self, symbol: Symbol) -> Tensor:
        if symbol not in self._ranges:
            return Tensor(Read(symbol))
        first, last = self._ranges[symbol]
        return Tensor(call("np.arange", self(first).code, self(last + 1).code), (symbol,))

    def _entry(self, entry: Indexed | Matrix) -> Tensor:
        """Indices that run over whole axes need no subscript. Labels, which count from 1, pick from the others."""
        picked, whole = list(entry.indices), list[Symbol]()
        while picked and self._is_whole(picked[-1]) and not depends(sympy.Tuple(*picked[:-1]), picked[-1]):
            whole.insert(0, picked.pop())
        places = [self(index - 1) for index in picked]
        axes = self._layout.union(places)
        code = Subscript((Read(entry.base), *(place.along(axes) for place in places))) if places else Read(entry.base)
        return Tensor(code, (*axes, *whole, *sides_of(entry)))

    def _is_whole(self, index: Expr) -> bool:
        first, last = self._ranges.get(index, (S.Zero, S.Zero))
        return bool(first == 1 and (last.is_Symbol or last == self._context.domain_of(index).upper))

    def _sum_of_terms(self, total: Add) -> Tensor:
        first, *others = sorted(total.args, key=lambda term: (_is_negative(term), term.is_number))
        tensor = self(first)
        for term in others:
            sign, size = ("-", -term) if _is_negative(term) else ("+", term)
            tensor = self._layout.combined(sign, [tensor, self(size)])
        return tensor

    def _quotient(self, expr: Expr) -> Tensor:
        if _is_negative(expr):
            return self._layout.mapped(partial(operation, "-"), self(-expr))
        factors = Mul.make_args(expr)
        if (guarded := self._vanishing(factors)) is not None:
            return guarded
        if (extreme := beyond_floats(factors)) != 1:
            rest = [] if expr == extreme else [self(expr / extreme)]
            return self._layout.combined("*", [*rest, self._call("np.exp", logarithm(extreme))])
        above, below = _above_and_below(factors)
        top = self._layout.combined("*", [self._power(*pair) for pair in above or [(S.One, S.One)]])
        bottom = [self._layout.combined("*", [self._power(*pair) for pair in below])] if below else []
        return self._layout.combined("/", [top, *bottom])

    def _vanishing(self, factors: Sequence[Expr]) -> Tensor | None:
        """A product with a logarithm in it, which is 0 where it reads 0 log 0."""
        for factor in filter(_may_be_infinite, factors):
            rest = Mul(*(other for other in factors if other is not factor))
            if rest.is_number or not is_number(rest):
                return None
            if isinstance(factor, Log):
                return self._call("xlogy", rest, factor.args[0])
            logs = [term for term in factor.args if any(map(_may_be_infinite, Mul.make_args(term)))]
            return self(Add(rest * (factor - Add(*logs)), *(rest * term for term in logs)))
        return None

    def _power(self, base: Expr, exponent: Expr) -> Tensor:
        if exponent == 1:
            return self(base)
        if base is S.Exp1 or exponent == S.Half:
            return self._call("np.exp", exponent) if base is S.Exp1 else self._call("np.sqrt", base)
        if isinstance(base, matrices.Determinant):
            return self._call("np.exp", exponent * Log(base))
        return self._layout.combined("**", [self(base), self(exponent)])

    def _logarithm(self, expr: Log) -> Tensor:
        (argument,) = expr.args
        if isinstance(argument, sympy.beta):
            return self._call("betaln", *argument.args)
        if isinstance(argument, matrices.MultivariateGamma):
            return self._call("multigammaln", *argument.args)
        if isinstance(argument, matrices.Determinant) and not is_number(argument.args[0]):
            return self._of_square(lambda code: call(".logabsdet", call("np.linalg.slogdet", code)), argument.args[0])
        return self._call("np.log", argument)

    def _logarithm_of_sum(self, expr: LogOfSum) -> Tensor:
        return self._folded("np.logaddexp", expr.args) if expr.args[1:] else self._reduction("logsumexp", expr.args[0])

    def _reduction(self, function: str, ranged: Expr) -> Tensor:
        inner = self._inside(ranged.limits)
        body = inner(ranged.function)
        absent = [
            Tensor(call("np.zeros", self(inner.length(i)).code), (i,)) for i in ranged.variables if i not in body.axes
        ]
        return reduced(function, inner._layout.combined("+", [body, *absent]), set(ranged.variables))

    def _sum(self, total: Sum) -> Tensor:
        inner = self._inside(total.limits)
        body, indices = total.function, list(total.variables)
        for indicator, label, index in inner._selections(body):
            rest = substitute(body / indicator, {index: label})
            if index in indices:  # Σ_k 𝕀(z = k) f(k) is f(z)
                limits = [each for each in total.limits if each[0] != index]
                return self(Sum(rest, *limits) if limits else rest)
            if is_number(rest) and len(indices) == 1 and inner(label).axes == tuple(indices):
                if inner(rest).axes == tuple(indices) or rest == 1:
                    weights = [] if rest == 1 else [inner(rest).code]
                    length = self(self.length(index)).code
                    return Tensor(call("np.bincount", inner(label - 1).code, *weights, minlength=length), (index,))
                body = indicator * rest
            elif not is_number(rest):
                body = indicator * rest
            break
        return inner._contraction(body, indices)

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
            inner = {axis for axis in axes if isinstance(axis, Dummy)} - {ROW, COLUMN}
            terms.append(self._layout.contracted([*counts, *factors], inner | set(indices)))
        return self._layout.combined("+", terms)

    def _products(self, expr: Expr, rows: Axis, columns: Axis) -> list[list[Tensor]]:
        """A sum of products, in which a new axis joins each two matrices. No outer product is formed on the way."""
        if isinstance(expr, Transpose):
            return self._products(expr.args[0], columns, rows)
        if isinstance(expr, Trace):
            joint = None if is_number(expr.args[0]) else Dummy("d")
            return self._products(expr.args[0], joint, joint)
        if isinstance(expr, Add) and rows and columns and expr.has(Dot):
            return [factors for term in expr.args for factors in self._products(term, rows, columns)]
        if isinstance(expr, Dot):
            parts = [self._products(*link) for link in _chain(expr.args, rows, columns)]
        elif isinstance(expr, Mul) and not any(map(_may_be_infinite, expr.args)) and beyond_floats(expr.args) == 1:
            apart = [f for f in expr.args if not is_number(f) or not (f.is_number or _above_and_below([f])[1])]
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
        raise _unsupported(node)

    def _of_square(self, function: Callable[[Code], Code], matrix: Expr, sides: Axes = ()) -> Tensor:
        tensor = self(matrix)
        leading = tuple(axis for axis in tensor.axes if axis not in (ROW, COLUMN))
        return Tensor(function(tensor.along((*leading, ROW, COLUMN))), leading + sides)

    def _cases(self, cases: sympy.Piecewise) -> Tensor:
        tensor = Tensor(Literal(float("nan")))
        for value, condition in reversed(cases.args):
            choice = partial(call, "np.where")
            tensor = (
                self(value)
                if condition is S.true
                else self._layout.mapped(choice, self(condition), self(value), tensor)
            )
        return tensor

    def _folded(self, function: str, arguments: Sequence[Basic]) -> Tensor:
        return reduce(partial(self._layout.mapped, partial(call, function)), map(self, arguments))

    def _function(self, expr: Basic) -> Tensor:
        if isinstance(expr, sympy.polygamma) and expr.args[0] == 0:
            return self._call("digamma", expr.args[1])
        if type(expr) in _FOLDS:
            return self._folded(_FOLDS[type(expr)], expr.args)
        if type(expr) not in _FUNCTIONS:
            raise _unsupported(expr)
        return self._call(_FUNCTIONS[type(expr)], *expr.args)


def _number(number: Expr) -> Tensor:
    if number is S.Pi:
        return Tensor(call("np.pi"))
    if not (number.is_number and number.is_extended_real):
        raise _unsupported(number)
    if number.is_Rational and max(abs(number.p), number.q) < 10**9:
        return Tensor(Literal(number.p) if number.q == 1 else operation("/", Literal(number.p), Literal(number.q)))
    return Tensor(Literal(float(number)))


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _above_and_below(factors: Sequence[Expr]) -> tuple[list[tuple[Expr, Expr]], list[tuple[Expr, Expr]]]:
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


def _may_be_infinite(expr: Expr) -> bool:
    """Whether it is a logarithm of what could be 0, or a sum with a multiple of one."""
    if isinstance(expr, Add):
        return any(_may_be_infinite(factor) for term in expr.args for factor in Mul.make_args(term))
    return isinstance(expr, Log) and not (
        expr.args[0].is_number or expr.args[0].has(sympy.pi, matrices.Determinant, *GAMMAS)
    )


def _chain(factors: Sequence[Expr], rows: Axis, columns: Axis) -> list[tuple[Expr, Axis, Axis]]:
    """Each factor of a product with the axes of its rows and columns. A diagonal matrix passes its axis on."""
    movers = [i for i, factor in enumerate(factors) if not (is_number(factor) or isinstance(factor, Diagonal))]
    movers = movers or [i for i, factor in enumerate(factors) if not is_number(factor)]
    links: list[tuple[Expr, Axis, Axis]] = []
    for place, factor in enumerate(factors):
        if place not in movers:
            links.append((factor, None, None) if is_number(factor) else (factor, rows, rows))
            continue
        joint = columns if place == movers[-1] else None if shape_of(factor)[1] == 1 else Dummy("d")
        links.append((factor, rows, joint))
        rows = joint
    return links


def _unsupported(expr: Basic) -> OutOfReachError:
    return OutOfReachError(words("running.no_array", what=text(expr)))
