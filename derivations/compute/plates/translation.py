"""A plain formula with free indices as a NumPy expression, which has an axis for each of them."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Indexed, Mul, Pow, Product, S, Sum, Symbol
from sympy.core.relational import Relational

from derivations.compute.plates.contractions import Contractor, Ranges, above_and_below, sides_of, unsupported
from derivations.compute.plates.logarithms import (
    GAMMAS,
    Log,
    LogOfSum,
    beyond_floats,
    logarithm,
    may_be_infinite,
    with_logarithms_apart,
)
from derivations.compute.plates.tensors import Tensor, reduced
from derivations.compute.plates.tree import Code, Listed, Literal, Read, Subscript, call, operation
from derivations.terms import matrices
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.matrices import Dot, Matrix, Trace, Transpose, is_number, shape_of
from derivations.terms.nodes import Indicator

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


class Translator(Contractor):
    """Adds names, arithmetic and functions, which all work entry by entry."""

    def __init__(self, context: Context, ranges: Ranges) -> None:
        super().__init__(context, ranges)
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
        above, below = above_and_below(factors)
        top = self._layout.combined("*", [self._power(*pair) for pair in above or [(S.One, S.One)]])
        bottom = [self._layout.combined("*", [self._power(*pair) for pair in below])] if below else []
        return self._layout.combined("/", [top, *bottom])

    def _vanishing(self, factors: Sequence[Expr]) -> Tensor | None:
        """A product with a logarithm in it, which is 0 where it reads 0 log 0."""
        for factor in filter(may_be_infinite, factors):
            rest = Mul(*(other for other in factors if other is not factor))
            if rest.is_number or not is_number(rest):
                return None
            if isinstance(factor, Log):
                return self._call("xlogy", rest, factor.args[0])
            logs = [term for term in factor.args if any(map(may_be_infinite, Mul.make_args(term)))]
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
            raise unsupported(expr)
        return self._call(_FUNCTIONS[type(expr)], *expr.args)


def _number(number: Expr) -> Tensor:
    if number is S.Pi:
        return Tensor(call("np.pi"))
    if not (number.is_number and number.is_extended_real):
        raise unsupported(number)
    if number.is_Rational and max(abs(number.p), number.q) < 10**9:
        return Tensor(Literal(number.p) if number.q == 1 else operation("/", Literal(number.p), Literal(number.q)))
    return Tensor(Literal(float(number)))


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)
