"""The distribution of a statistic: a function of a sum, a maximum or a minimum of a function of the observations."""

from sympy import Expr, Sum, Symbol

from derivations.errors import OutOfReachError
from derivations.families.supports import listed_values
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.distributions.extremes import extreme
from derivations.inference.distributions.law import Law
from derivations.inference.distributions.sums import summed
from derivations.inference.distributions.transformations import transformed
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import Largest, Smallest
from derivations.terms.symbols import name_of


def law_of(board: Board, analysis: Analysis, law: Law, statistic: Expr, s: Symbol) -> Law:
    """Writes the derivation of p(s) from the law of one observation. The statistic may also be a function of x_n."""
    model = analysis.model
    entry, aggregates = model.observation.variate, statistic.atoms(Sum, Largest, Smallest)
    if not aggregates:
        return transformed(board, law, substitute(statistic, {entry: law.x}), s)
    aggregate, *others = aggregates
    body, _, _, size = peel(aggregate)
    function = substitute(body, {entry: law.x})
    if others or depends(substitute(statistic, {aggregate: s}), entry):
        raise OutOfReachError(words("statistic.several", statistic=text(statistic)))
    if depends(function * law.formula, model.index) or depends(law.distribution.over(law.x), model.index):
        raise OutOfReachError(words("statistic.not_identical"))
    if isinstance(aggregate, Sum) and (as_count := _as_count(aggregate, function, law)) is not None:
        board.say("statistic.two_values", aggregate=aggregate, count=as_count)
        board.confirm(Claim(aggregate, Sign.EQUAL, as_count))
        return law_of(board, analysis, law, substitute(statistic, {aggregate: as_count}), s)
    if function != law.x:
        y = analysis.names.symbol("y", "z", "w", "r", "q", purpose=str(function))
        board.say("statistic.each", y=y, function=function)
        law = transformed(board, law, function, y)
    inner = s if statistic == aggregate else analysis.names.symbol("s", "m", "c", purpose=name_of(s))
    if inner != s:
        board.say("statistic.inner", name=inner, aggregate=aggregate)
    if isinstance(aggregate, Sum):
        law = summed(board, law, size, inner)
    else:
        law = extreme(board, law, size, inner, isinstance(aggregate, Largest))
    return law if inner == s else transformed(board, law, substitute(statistic, {aggregate: inner}), s)


def _as_count(total: Sum, function: Expr, law: Law) -> Expr | None:
    """A sum of terms with two values, other than 0 and 1, by the number of the greater: a random walk, say."""
    values = {substitute(function, {law.x: value}) for value in listed_values(law.support)}
    if len(values) != 2 or values == {0, 1} or not all(value.is_number and value.is_real for value in values):
        return None
    (low, high), (body, *limits) = sorted(values), peel(total)
    return limits[-1] * low + (high - low) * Sum(((body - low) / (high - low)).expand(), tuple(limits))
