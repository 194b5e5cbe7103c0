"""The Fisher information: the expected curvature of the log-likelihood."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from sympy import Add, Dummy, Expr, Integral, Matrix, Product, S, Sum, Symbol, log

from derivations.algebra.binding import depends, substitute, substitute_entries
from derivations.algebra.collecting import collect
from derivations.algebra.derivative import derivative
from derivations.algebra.nodes import Partial, term
from derivations.algebra.powers import Powers, cancel_gammas, in_factors, neat
from derivations.algebra.rational import factored, partial_fractions, roots
from derivations.algebra.scope import Scope
from derivations.algebra.sums import tidy_sums, total, with_named_sums
from derivations.algebra.symbols import name_of, vector
from derivations.algebra.written import Factors, Minus, Over, Power, Terms, plain
from derivations.errors import OutOfReachError
from derivations.families.discrete import CATEGORICAL
from derivations.families.family import Categories, Distribution
from derivations.families.supports import listed_values, over
from derivations.inference.board import Board, UnverifiedStepError, words
from derivations.inference.desk import Desk
from derivations.inference.estimation.maximum import Maximum
from derivations.inference.example import Example
from derivations.inference.integrals import expectation
from derivations.inference.likelihood import Likelihood
from derivations.inference.solution import Quantity, Result
from derivations.proof.claim import Sign

_MOST_UNKNOWNS = 4
_MOST_SUMS = 3


@dataclass(frozen=True)
class Named:
    """A quantity as a theorem writes it, in the names of the information's entries, and its value."""

    written: Expr
    value: Expr


@dataclass(frozen=True)
class Information:
    """``variances`` is the diagonal of the inverse."""

    variances: Mapping[Expr, Named]
    determinant: Named


def is_elementary(expr: Expr) -> bool:
    """Whether no integral or infinite series is left in it."""
    return not expr.has(Integral) and not any(series.has(S.Infinity) for series in expr.atoms(Sum))


def may_simplify(expr: Expr, unknowns: Sequence[Expr]) -> bool:
    """Many different sums that hold the unknowns, as in a logistic regression, have no factors worth the search."""
    return is_elementary(expr) and sum(depends(total, *unknowns) for total in expr.atoms(Sum)) <= _MOST_SUMS


def reported(example: Example, formula: Expr, scope: Scope) -> Quantity:
    return replace(example.general(formula, scope), closed_form=is_elementary(formula))


def _reported_matrix(example: Example, entries: Matrix, scope: Scope) -> Result:
    if len(entries) == 1:
        return reported(example, entries[0], scope)
    return [[reported(example, entry, scope) for entry in row] for row in entries.tolist()]


def information_matrix(board: Board, desk: Desk, likelihood: Likelihood) -> Information:
    model, names, unknowns = desk.model, desk.names, desk.model.unknowns
    size = len(unknowns)
    if size > _MOST_UNKNOWNS:
        raise OutOfReachError(f"the information is derived for at most {_MOST_UNKNOWNS} unknowns")
    one, draws = _single_draw(board, desk)
    board.scope = board.scope.within({one.variate: one.support})
    p = names.p(one.variate, given=unknowns)
    board.remember({p: one.formula})
    logarithm = Powers.of(cancel_gammas(plain(one.formula)), board.scope).log
    slopes = [derivative(logarithm, unknown) for unknown in unknowns]
    scores = [neat(slope, board.scope) for slope in slopes]

    board.say("information.question")
    for unknown, score in zip(unknowns, scores, strict=True):
        board.claim(Partial(log(p), unknown), Sign.EQUAL, score, "information.score")
    board.say("information.curvature")
    places = combinations_with_replacement(range(size), 2)
    bends = {(i, j): neat(-derivative(slopes[i], unknowns[j]), board.scope) for i, j in places}
    for (i, j), bend in bends.items():
        curvature = Minus(Partial(log(p), unknowns[i], unknowns[j]))
        board.claim(curvature, Sign.EQUAL, bend, "maximum.differentiate_again")

    board.say("information.expectation")
    board.scope = board.scope.freeing(one.variate)
    labels, entries = Matrix.zeros(size), Matrix.zeros(size)
    for (i, j), bend in bends.items():
        name = names.function("I", "J")(*unknowns) if size == 1 else names.symbol(f"I_{i + 1}{j + 1}")
        mean = _expected(board, bend, scores, one, p)
        entry = likelihood.statistics.named(total(draws * mean, model.observations))
        reason = words("information.add_up" if depends(bend, one.variate) else "information.constant", x=one.variate)
        is_worked = mean != 0 and is_elementary(mean)
        board.define(name, Sum(draws * mean, model.observations) if is_worked else entry, reason)
        board.equals(entry, "information.total")
        board.remember({name: entry})
        entries[i, j] = entries[j, i] = entry
        labels[i, j] = labels[j, i] = name if entry != 0 else 0

    desk.report("fisher_information", _reported_matrix, entries, board.scope)
    values = {label: entry for label, entry in zip(labels, entries, strict=True) if label != 0}

    def named(written: Expr) -> Named:
        value = substitute(written, values)
        return Named(written, in_factors(value, board.scope) if may_simplify(value, unknowns) else value)

    determinant = labels.det(method="berkowitz")
    minors = {unknown: labels.minor(i, i, method="berkowitz") for i, unknown in enumerate(unknowns)}
    return Information({u: named(factored(minor / determinant)) for u, minor in minors.items()}, named(determinant))


def information_on_simplex(board: Board, desk: Desk, categories: Categories, maximum: Maximum) -> Information:
    """The information is diagonal before the constraint is imposed, which takes one direction away."""
    (theta,), goal = desk.model.unknowns, maximum.goal
    bend = -derivative(derivative(goal.formula, theta), theta)
    count = in_factors(bend * theta**2, board.scope)
    entry = goal.named(Sum(count, categories.range)) / theta
    name = vector(desk.names.symbol("I", "J").name)[categories.index]
    board.say("information.on_simplex", count=count, mean=entry * theta**2)
    board.scope = replace(board.scope, conditions=())
    board.claim(Minus(Partial(goal.function, theta, theta)), Sign.EQUAL, bend, "maximum.differentiate_again")
    board.scope = board.scope.assuming(*maximum.scope.conditions)
    board.define(name, entry, "information.expected_count")
    desk.report("fisher_information", Example.general, entry, board.scope)
    spread = Sum(1 / name, categories.range)
    variance = with_named_sums(
        tidy_sums(substitute_entries(1 / name - 1 / (name**2 * spread), name, entry)),
        {Sum(theta, categories.range): S.One},
    )
    # With the entries written out, the estimate can take the place of θ.
    by_theorem = Terms(Over(1, entry), Minus(Over(Power(Over(1, entry), 2), Sum(1 / entry, categories.range))))
    determinant = Named(Product(name, categories.range), Product(entry, categories.range))
    return Information({theta: Named(by_theorem, in_factors(variance, board.scope))}, determinant)


def _single_draw(board: Board, desk: Desk) -> tuple[Distribution, Expr]:
    """The distribution of one number x, and how many such draws make an observation."""
    observation = desk.model.observation
    x = Symbol(name_of(observation.variate))
    if observation.total is None:
        return observation.substituted({observation.variate: x}), S.One
    if not observation.support.integer:
        raise OutOfReachError("the information is derived for observations that are single numbers or counts")
    board.say("information.draws", total=observation.total, x=x)
    return CATEGORICAL(x, {"p": observation.arguments["p"]}, observation.categories), observation.total


def _expected(board: Board, bend: Expr, scores: list[Expr], one: Distribution, p: Expr) -> Expr:
    """E[bend], in closed form if one is found and the judge can confirm it, and otherwise as an integral."""
    x, name = one.variate, term("E", bend)
    if not depends(bend, x):
        return bend
    weighted = Factors(bend, one.formula if one.support.points else p)
    board.define(name, over(weighted, x, one.support), words("information.average", x=x))
    if found := _mean(bend, scores, one, board.scope):
        with suppress(UnverifiedStepError):
            board.equals(*found)
            return found[0]
    return over(bend * plain(one.formula), x, one.support)


def _mean(bend: Expr, scores: list[Expr], one: Distribution, scope: Scope) -> tuple[Expr, str] | None:
    """Each score has mean zero, which usually settles the means of the statistics without an integral."""
    x = one.variate
    if listed_values(one.support) and (summed := expectation(bend, one, scope)):
        return summed[0], "information.sum_over_values"
    blanks: dict[Expr, Expr] = {S.One: S.One}

    def averaged(expr: Expr) -> Expr:
        return Add(*(c * blanks.setdefault(f, Dummy()) for f, c in collect(expr, [x], scope).items()))

    mean, *equations = map(averaged, [bend, *scores])
    while equations:
        equation = factored(equations.pop(0))
        if blank := next((b for b in list(blanks.values())[1:] if equation.has(b)), None):
            solved = {blank: roots(equation, blank)[0]}
            mean, *equations = (substitute(expr, solved) for expr in (mean, *equations))
    if not factored(mean).has(Dummy):
        return in_factors(mean, scope), "information.score_has_mean_zero"
    direct = expectation(partial_fractions(bend, x), one, scope)
    return (direct[0], "average.term_by_term") if direct and not direct[1] else None
