"""Means under a product of factors: by linearity, down to the mean of one statistic of one variable at a time."""

from collections.abc import Mapping

from msgspec import Struct
from sympy import Add, Expr, Integer, S, Sum, polygamma

from derivations.algebra.collecting import collect
from derivations.algebra.linear import natural_parameters
from derivations.algebra.matrices import tidied
from derivations.algebra.powers import neat
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.moments import Mean, mean_of
from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.logic.factors import linearity
from derivations.logic.quoted import Quotation
from derivations.models.labels import indicated
from derivations.models.model import Model
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.matrices import Dot, Matrix, Transpose
from derivations.terms.nodes import Indicator, Term, term
from derivations.terms.products import inner_product
from derivations.terms.written import Factors, plain


class Averaging(Struct):
    """``factors`` has a distribution with named arguments for each of some variables, which are independent."""

    model: Model
    factors: Mapping[Expr, Distribution]
    context: Context

    def mean(self, expr: Expr) -> Expr:
        """In closed form. Raises ``OutOfReachError`` if there is none."""
        expr = self._with_indicators(expr)
        for variable in self.factors:
            expr = self._over(expr, variable)
        return expr

    def write(self, board: Board, expr: Expr, reason: Phrase | str, shown: Expr | None = None) -> Expr:
        """Rows for E[shown], where that equals E[expr], after a row for each statistic that has not had one."""
        value, subject = self.mean(expr), expr if shown is None else shown
        if any(isinstance(variable, Matrix) and depends(expr, variable) for variable in self.factors):
            board.confirm(Claim(subject, Sign.EQUAL, expr))
            board.quote(Quotation.MATRIX_MEANS, term("E", subject), Sign.EQUAL, value)
            return value
        separated = board.confirm(Claim(subject, Sign.EQUAL, self._separated(self._with_indicators(expr))))
        theorem = linearity(separated, self.factors, board.context)
        self.write_statistics(board, theorem.claim.right)
        board.by(theorem, reason)
        board.equals(value, "averaging.insert")
        board.keep(value)
        return value

    def write_statistics(self, board: Board, formula: Expr) -> None:
        new = [name for name in sorted(formula.atoms(Term), key=str) if name not in board.context.definitions]
        if new:
            board.say("averaging.needs")
        for name in new:
            self.write_statistic(board, name)
        if new:
            board.say("averaging.with_these")

    def write_statistic(self, board: Board, name: Term) -> None:
        (statistic,) = name.subjects
        variable = next(variable for variable in self.factors if depends(statistic, variable))
        distribution = self.factors[variable]
        if _is_finite(distribution):
            board.by(stated(name, self._over(statistic, variable), board.context), "averaging.of_a_label")
            return
        found = self._mean(statistic, variable)
        integral = distribution.over(Factors(statistic, distribution.named))
        board.by(stated(name, integral, board.context), "board.definition")
        board.equals(found.value, "averaging.digamma" if found.value.has(polygamma) else "averaging.moment", found.rule)
        board.keep(found.value)

    def _with_indicators(self, expr: Expr) -> Expr:
        if isinstance(expr, Sum):
            body = self._with_indicators(peel(expr)[0])
            return Sum(body, expr.args[-1])
        if expr.is_Add or (expr.is_Mul and expr.has(Sum)):
            return expr.func(*map(self._with_indicators, expr.args))
        pick = indicated(expr, self.model) if depends(expr, *self.factors) else None
        return pick.as_term(pick.body) if pick else expr

    def _separated(self, expr: Expr) -> Expr:
        """As sums of products, in which each factor is a statistic of one variable, or holds no variable."""
        held = [variable for variable in self.factors if depends(expr, variable)]
        if not held:
            return expr
        if isinstance(expr, Sum):
            return Sum(self._separated(peel(expr)[0]), expr.args[-1])
        is_apart = sum(depends(part, variable) for part in expr.args for variable in held) == len(held)
        if expr.is_Add or (expr.is_Mul and is_apart):
            return expr.func(*map(self._separated, expr.args))
        if _is_finite(distribution := self.factors[held[0]]) and not distribution.categories and expr != held[0]:
            low, high = (self._separated(substitute(expr, {held[0]: Integer(value)})) for value in (0, 1))
            return held[0] * high + (1 - held[0]) * low
        terms = collect(expr, held[:1], self.context)
        return Add(*(function * self._separated(weight) for function, weight in terms.items()))

    def _over(self, expr: Expr, variable: Expr) -> Expr:
        if not depends(expr, variable):
            return expr
        if isinstance(expr, Sum):
            return Sum(self._over(peel(expr)[0], variable), expr.args[-1])
        if expr.is_Add or (expr.is_Mul and sum(depends(part, variable) for part in expr.args) == 1):
            return expr.func(*(self._over(part, variable) for part in expr.args))
        distribution = self.factors[variable]
        if isinstance(variable, Matrix):
            return _over_matrix(expr, distribution)
        if _is_finite(distribution):
            return _over_values(expr, distribution)
        terms = collect(expr, [variable], self.context)
        if len(terms) > 1 and set(terms) <= {1, variable, variable**2}:
            # The square keeps its form, and so shows its sign: E[(x - μ)²] = (x - E μ)² + Var μ.
            centre = self._mean(variable, variable).value
            spread = neat((self._mean(variable**2, variable).value - centre**2).expand(), self.context)
            return substitute(expr, {variable: centre}) + terms.get(variable**2, S.Zero) * spread
        return Add(*(weight * (1 if f == 1 else self._mean(f, variable).value) for f, weight in terms.items()))

    def _mean(self, statistic: Expr, variable: Expr) -> Mean:
        distribution = self.factors[variable]
        others = [other for other in (*self.model.unknowns, *self.model.observed) if other != variable]
        found = None if depends(statistic, *others) else mean_of(statistic, distribution, self.context)
        if found is None:
            raise OutOfReachError(words("matrix_moments.unknown", function=text(statistic)))
        return found


def _is_finite(distribution: Distribution) -> bool:
    """Whether it is a label, with the probabilities as its argument."""
    return (
        distribution.support.integer
        and list(distribution.arguments) == ["p"]
        and not distribution.support.upper.is_infinite
    )


def _over_values(expr: Expr, label: Distribution) -> Expr:
    z, chance = label.variate, label.arguments["p"]
    if label.categories is None:
        return chance * substitute(expr, {z: S.One}) + (1 - chance) * substitute(expr, {z: S.Zero})
    if not (isinstance(expr, Indicator) and expr.args[0].is_Equality and z in expr.args[0].args):
        raise OutOfReachError(words("matrix_moments.unknown", function=text(expr)))
    (value,) = set(expr.args[0].args) - {z}
    return substitute(chance, {label.categories.index: value})


def _over_matrix(expr: Expr, distribution: Distribution) -> Expr:
    """A quadratic has the mean f(m) + tr(AS). A family of matrices declares the means of its statistics."""
    assert distribution.family is not None
    x, arguments = distribution.variate, [plain(argument) for argument in distribution.positional]
    means = distribution.family.means(x, *arguments)
    if expr in means:
        return means[expr]
    parameters = natural_parameters(expr, x)
    if not x.structure.is_definite:
        square = parameters.get(Dot(x, Transpose(x)), S.Zero)
        return tidied(substitute(expr, {x: means[x]}) + inner_product(square, arguments[1]))
    if len(parameters) > 1:
        raise OutOfReachError(words("matrix_moments.unknown", function=text(expr)))
    return tidied(substitute(expr, {statistic: means[statistic] for statistic in parameters}))
