"""The Fisher information: the expected curvature of the log-likelihood."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Add, Expr, Integral, Matrix, Product, S, Sum, Symbol, log

from derivations.algebra.powers import Powers, cancel_gammas, in_factors, neat
from derivations.algebra.rational import factored
from derivations.algebra.sums import tidy_sums, total, with_named_sums
from derivations.errors import OutOfReachError
from derivations.families.discrete import CATEGORICAL
from derivations.families.family import Distribution
from derivations.families.information import mean_curvature
from derivations.families.supports import Categories, over
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.core.statement import stated
from derivations.inference.estimation.maximum import Maximum
from derivations.logic.quoted import Quotation
from derivations.logic.theorem import using
from derivations.phrases import words
from derivations.terms.binding import depends, substitute, substitute_entries
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.nodes import Partial, Term, term
from derivations.terms.symbols import name_of, vector
from derivations.terms.written import Factors, Minus, Over, Power, Terms, plain

MOST_UNKNOWNS = 4
_MOST_SUMS = 3


class Named(Struct, frozen=True):
    """A quantity as a theorem writes it, in the names of the information's entries, and its value."""

    written: Expr
    value: Expr


class Information(Struct, frozen=True):
    """``variances`` is the diagonal of the inverse. ``entries`` is the matrix, and ``labels`` has its entries' names.

    For a probability vector, those two hold just the k-th entry of the diagonal.
    """

    labels: Matrix
    entries: Matrix
    variances: Mapping[Expr, Named]
    determinant: Named
    diagonal: Mapping[Expr, Named] = field(default_factory=dict)


def is_elementary(expr: Expr) -> bool:
    """Whether no integral or infinite series is left in it."""
    return not expr.has(Integral) and not any(series.has(S.Infinity) for series in expr.atoms(Sum))


def may_simplify(expr: Expr, unknowns: Sequence[Expr]) -> bool:
    """Many different sums that hold the unknowns, as in a logistic regression, have no factors worth the search."""
    return is_elementary(expr) and sum(depends(total, *unknowns) for total in expr.atoms(Sum)) <= _MOST_SUMS


def reported(example: Example, formula: Expr, context: Context) -> Quantity:
    return replace(example.general(formula, context), closed_form=is_elementary(formula))


def reported_matrix(example: Example, entries: Matrix, context: Context) -> Result:
    if len(entries) == 1:
        return reported(example, entries[0], context)
    return [[reported(example, entry, context) for entry in row] for row in entries.tolist()]


def information_matrix(board: Board, analysis: Analysis, likelihood: Likelihood) -> Information:
    model, names, unknowns = analysis.model, analysis.names, analysis.model.unknowns
    size = len(unknowns)
    if size > MOST_UNKNOWNS:
        raise OutOfReachError(words("information.too_many", most=MOST_UNKNOWNS))
    one, draws = _single_draw(board, analysis)
    ranges = {unknown: board.context.domain_of(unknown).interior for unknown in unknowns}
    board.context = board.context.within({one.variate: one.support, **ranges})
    p = names.p(one.variate, given=unknowns)
    board.context = using(stated(p, one.formula, board.context), board.context)
    scores, bends = _derivatives(board, one, p)

    board.say("information.expectation")
    board.context = board.context.freeing(one.variate)
    labels, entries = Matrix.zeros(size), Matrix.zeros(size)
    for (i, j), bend in bends.items():
        name = names.function("I", "J")(*unknowns) if size == 1 else names.symbol(f"I_{i + 1}{j + 1}")
        mean = _expected(board, bend, scores, one, p)
        entry = likelihood.statistics.named(total(draws * mean, model.observations))
        forms = [Sum(draws * form, model.observations) for form in _forms_shown(bend, mean, one.variate)]
        reason = "information.add_up" if depends(bend, one.variate) else "information.constant"
        board.define(name, forms[0] if forms else entry, words(reason, x=one.variate))
        if len(forms) > 1:
            board.equals(forms[1], "information.insert_mean")
        board.equals(entry, "algebra.zero_means" if mean == 0 else "information.total")
        board.keep(entry)
        entries[i, j] = entries[j, i] = entry
        labels[i, j] = labels[j, i] = name if entry != 0 else 0

    analysis.report("fisher_information", reported_matrix, entries, board.context)
    return inverted(labels, entries, unknowns, board.context)


def information_on_simplex(board: Board, analysis: Analysis, categories: Categories, maximum: Maximum) -> Information:
    """The information is diagonal before the constraint is imposed, which takes one direction away."""
    (theta,), goal = analysis.model.unknowns, maximum.goal
    varying = Add(*(part for part in Add.make_args(goal.formula) if depends(part, theta)))
    bend = -derivative(derivative(varying, theta), theta)
    count = in_factors(bend * theta**2, board.context)
    entry = goal.named(Sum(count, categories.range)) / theta
    name = vector(analysis.names.symbol("I", "J").name)[categories.index]
    board.say("information.on_simplex", count=count, mean=entry * theta**2)
    board.claim(Minus(Partial(varying, theta, theta)), Sign.EQUAL, bend, "maximum.differentiate_again")
    board.context = board.context.assuming(*maximum.context.conditions)
    board.quote(Quotation.EXPECTED_COUNT, name, Sign.EQUAL, entry)
    analysis.report("fisher_information", Example.general, entry, board.context)
    spread = Sum(1 / name, categories.range)
    variance = with_named_sums(
        tidy_sums(substitute_entries(1 / name - 1 / (name**2 * spread), name, entry)),
        {Sum(theta, categories.range): S.One},
    )
    # With the entries written out, the estimate can take the place of θ.
    by_theorem = Terms(Over(1, entry), Minus(Over(Power(Over(1, entry), 2), Sum(1 / entry, categories.range))))
    determinant = Named(Product(name, categories.range), Product(entry, categories.range))
    variances = {theta: Named(by_theorem, in_factors(variance, board.context))}
    return Information(Matrix([name]), Matrix([entry]), variances, determinant)


def _single_draw(board: Board, analysis: Analysis) -> tuple[Distribution, Expr]:
    """The distribution of one number x, and how many such draws make an observation."""
    observation = analysis.model.observation
    x = Symbol(name_of(observation.variate))
    if observation.total is None:
        return observation.substituted({observation.variate: x}), S.One
    if not observation.support.integer:
        raise OutOfReachError(words("information.vector_data"))
    board.say("information.draws", total=observation.total, x=x)
    return CATEGORICAL(x, {"p": observation.arguments["p"]}, observation.categories), observation.total


def _derivatives(board: Board, one: Distribution, p: Term) -> tuple[dict[Expr, Expr], dict[tuple[int, int], Expr]]:
    """The score of one observation by each unknown, and its curvature by each pair of them."""
    unknowns = p.given
    logarithm = Powers.of(cancel_gammas(plain(one.formula)), board.context).log
    slopes = [derivative(logarithm, unknown) for unknown in unknowns]
    scores = {unknown: neat(slope, board.context) for unknown, slope in zip(unknowns, slopes, strict=True)}
    board.say("information.question")
    for unknown, score in scores.items():
        board.claim(Partial(log(p), unknown), Sign.EQUAL, score, "information.score")
    board.say("information.curvature")
    places = combinations_with_replacement(range(len(unknowns)), 2)
    bends = {(i, j): neat(-derivative(slopes[i], unknowns[j]), board.context) for i, j in places}
    for (i, j), bend in bends.items():
        curvature = Minus(Partial(log(p), unknowns[i], unknowns[j]))
        board.claim(curvature, Sign.EQUAL, bend, "maximum.differentiate_again")
    return scores, bends


def _forms_shown(bend: Expr, mean: Expr, x: Expr) -> list[Expr]:
    """What is added over the observations: first as an expectation, then as its value. An integral is not repeated."""
    if not is_elementary(mean):
        return []
    return [form for form in (term("E", bend) if depends(bend, x) else 0, mean) if form != 0]


def inverted(labels: Matrix, entries: Matrix, unknowns: Sequence[Expr], context: Context) -> Information:
    """By Cramer's rule, in the names of the entries."""
    values = {label: entry for label, entry in zip(labels, entries, strict=True) if label != 0}

    def named(written: Expr) -> Named:
        value = substitute(written, values)
        return Named(written, in_factors(value, context) if may_simplify(value, unknowns) else value)

    determinant = labels.det(method="berkowitz")
    minors = {unknown: labels.minor(i, i, method="berkowitz") for i, unknown in enumerate(unknowns)}
    variances = {unknown: named(factored(minor / determinant)) for unknown, minor in minors.items()}
    diagonal = {unknown: named(labels[i, i]) for i, unknown in enumerate(unknowns)}
    return Information(labels, entries, variances, named(determinant), diagonal)


def _expected(board: Board, bend: Expr, scores: Mapping[Expr, Expr], one: Distribution, p: Expr) -> Expr:
    """E[bend], in closed form if one is found and the judge can confirm it, and otherwise as an integral."""
    x, name = one.variate, term("E", bend)
    if not depends(bend, x):
        return bend
    weighted = Factors(bend, one.formula if one.support.points else p)
    board.by(stated(name, over(weighted, x, one.support), board.context), words("information.average", x=x))
    if found := mean_curvature(bend, scores, one, board.context):
        with suppress(UnverifiedStepError):
            board.equals(*found)
            board.keep()
            return found[0]
    return over(bend * plain(one.formula), x, one.support)
