"""The Fisher information, and what it gives: standard errors and the Jeffreys prior."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations_with_replacement

from sympy import Abs, Add, Dummy, Expr, Integral, Matrix, Mul, Product, S, Sum, Symbol, log, sqrt

from derivations.algebra.binding import depends, substitute, substitute_entries
from derivations.algebra.collecting import collect
from derivations.algebra.derivative import derivative
from derivations.algebra.nodes import Partial, term
from derivations.algebra.powers import Powers, in_factors, neat
from derivations.algebra.rational import factored, roots
from derivations.algebra.scope import Scope
from derivations.algebra.sums import tidy_sums, total, with_named_sums
from derivations.algebra.symbols import name_of, owner, vector
from derivations.algebra.written import Factors, Minus, Over, Power, Terms, plain
from derivations.errors import OutOfReachError
from derivations.families.family import Categories, Distribution
from derivations.inference.board import Board, words
from derivations.inference.desk import Desk
from derivations.inference.estimation.maximum import Maximum
from derivations.inference.integrals import expectation, listed_values, over
from derivations.inference.kernel import Kernel
from derivations.inference.likelihood import Likelihood
from derivations.inference.recognition import recognise
from derivations.inference.solution import Quantity, Result
from derivations.proof.claim import Sign

_MOST_UNKNOWNS = 4


def fisher_information(board: Board, desk: Desk, likelihood: Likelihood, maximum: Maximum) -> None:
    unknowns = desk.model.unknowns
    if obstacle := _irregularity(desk, likelihood, maximum):
        board.say(obstacle)
        desk.results["fisher_information"] = desk.results["jeffreys_prior"] = Quantity(note=words(obstacle))
        desk.results["standard_error"] = {name_of(unknown): Quantity(note=words(obstacle)) for unknown in unknowns}
        return
    if desk.unknown_categories:
        variances, volume = _on_simplex(board, desk, desk.unknown_categories, maximum)
    else:
        variances, volume = _matrix(board, desk, likelihood)

    board.say("information.standard_error")
    hats = dict(maximum.goal.hats)
    entries = {entry for written, _ in variances.values() for entry in written.atoms(Symbol)} - set(unknowns)
    labels = {entry: desk.names.marked(entry, "hat") for entry in entries} if len(unknowns) > 1 else {}
    if labels:
        board.say("information.at_estimate")
        board.remember({label: _at(board.scope.definitions[entry], hats) for entry, label in labels.items()})
    errors: dict[str, Result] = {}
    for unknown, (by_theorem, variance) in variances.items():
        formula, name = _at(_root(variance, board.scope), hats), term("se", hats[unknown])
        board.define(name, _at(Power(by_theorem, S.Half), hats | labels), "information.large_sample")
        if not variance.has(Integral):
            board.equals(formula, "information.insert")
        board.remember({name: formula})
        is_estimated = desk.results["mle"][name_of(unknown)].value is not None
        work = desk.example.work(name, formula, board.scope, "information.label") if is_estimated else None
        errors[name_of(unknown)] = work or desk.example.general(formula, board.scope)
    desk.results["standard_error"] = errors
    _jeffreys(board, desk, *volume)


def _irregularity(desk: Desk, likelihood: Likelihood, maximum: Maximum) -> str | None:
    unknowns = desk.model.unknowns
    if likelihood.bounds:
        return "information.moving_support"
    if any(depends(kink, *unknowns) for kink in likelihood.formula.atoms(Abs)):
        return "information.kinks"
    if any(domain.integer or domain.points for domain in likelihood.ranges.values()):
        return "information.discrete"
    return "information.no_maximum" if maximum.failure else None


Pair = tuple[Expr, Expr]  # a quantity as a theorem writes it, and its value


def _matrix(board: Board, desk: Desk, likelihood: Likelihood) -> tuple[dict[Expr, Pair], Pair]:
    """The diagonal of the inverse information, and the determinant."""
    model, names, unknowns = desk.model, desk.names, desk.model.unknowns
    if len(unknowns) > _MOST_UNKNOWNS:
        raise OutOfReachError(f"the information is derived for at most {_MOST_UNKNOWNS} unknowns")
    if model.observation.total is not None:
        raise OutOfReachError("the information is derived for observations that are single numbers")
    x = Symbol(name_of(model.observation.variate))
    one = model.observation.substituted({model.observation.variate: x})
    board.scope = board.scope.within({x: one.support})
    p = names.p(x, given=unknowns)
    board.remember({p: one.formula})
    logarithm = Powers.of(plain(one.formula), board.scope).log
    scores = [neat(derivative(logarithm, unknown), board.scope) for unknown in unknowns]

    board.say("information.question")
    for unknown, score in zip(unknowns, scores, strict=True):
        board.claim(Partial(log(p), unknown), Sign.EQUAL, score, "information.score")
    board.say("information.curvature")
    size = len(unknowns)
    entries, labels = Matrix.zeros(size), Matrix.zeros(size)
    for i, j in combinations_with_replacement(range(size), 2):
        bend = -derivative(derivative(logarithm, unknowns[i]), unknowns[j])
        bend, mean_name = neat(bend, board.scope), term("E", Minus(Partial(log(p), unknowns[i], unknowns[j])))
        weighted = Factors(bend, one.formula if one.support.points else p)
        board.define(mean_name, over(weighted, x, one.support), "maximum.differentiate_again")
        mean, reason = _mean(bend, scores, one, board.scope)
        if not mean.has(Integral):
            board.equals(mean, reason)
        board.remember({mean_name: mean})
        name = names.function("I", "J")(*unknowns) if size == 1 else names.symbol(f"I_{i + 1}{j + 1}")
        entry = likelihood.statistics.named(total(mean, model.observations))
        if mean.has(Integral):
            board.define(
                name,
                total(mean_name, model.observations) if not depends(mean, model.index) else entry,
                "information.add_up",
            )
        else:
            board.define(name, entry, "information.add_up")
        board.remember({name: entry})
        entries[i, j] = entries[j, i] = entry
        labels[i, j] = labels[j, i] = name if entry != 0 else 0

    general = [[desk.example.general(entry, board.scope) for entry in row] for row in entries.tolist()]
    desk.results["fisher_information"] = general[0][0] if size == 1 else [[*row] for row in general]
    values = {label: entry for label, entry in zip(labels, entries, strict=True) if label != 0}
    determinant = labels.det(method="berkowitz")
    inverse = [factored(labels.minor(i, i, method="berkowitz") / determinant) for i in range(size)]
    paired = [(written, in_factors(substitute(written, values), board.scope)) for written in (*inverse, determinant)]
    return dict(zip(unknowns, paired, strict=False)), paired[-1]


def _mean(bend: Expr, scores: list[Expr], one: Distribution, scope: Scope) -> tuple[Expr, str]:
    """E[bend]. Each score has mean zero, which usually settles the means of the statistics without an integral."""
    x = one.variate
    if not depends(bend, x):
        return bend, "information.constant"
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
    direct = expectation(bend, one, scope)
    if direct and not direct[1]:
        return direct[0], "average.term_by_term"
    return over(bend * plain(one.formula), x, one.support), ""


def _on_simplex(board: Board, desk: Desk, categories: Categories, maximum: Maximum) -> tuple[dict[Expr, Pair], Pair]:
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
    desk.results["fisher_information"] = desk.example.general(entry, board.scope)
    spread = Sum(1 / name, categories.range)
    variance = with_named_sums(
        tidy_sums(substitute_entries(1 / name - 1 / (name**2 * spread), name, entry)),
        {Sum(theta, categories.range): S.One},
    )
    # With the entries written out, the estimate can take the place of θ.
    by_theorem = Terms(Over(1, entry), Minus(Over(Power(Over(1, entry), 2), Sum(1 / entry, categories.range))))
    return {theta: (by_theorem, in_factors(variance, board.scope))}, (
        Product(name, categories.range),
        Product(entry, categories.range),
    )


def _jeffreys(board: Board, desk: Desk, written: Expr, determinant: Expr) -> None:
    unknowns, subjects = list(desk.model.unknowns), desk.names.likelihood.given
    name = term(desk.names.p().operator + "_J", *subjects)
    board.say("information.jeffreys")
    board.given(name, Sign.PROPORTIONAL, Power(written, S.Half), "board.definition")
    if determinant.has(Integral):
        desk.results["jeffreys_prior"] = desk.example.general(sqrt(determinant), board.scope)
        return
    varying = Mul(*(factor for factor in Mul.make_args(determinant) if depends(factor, *unknowns)))
    kernel = Kernel.of(sqrt(varying), unknowns, board.scope, desk.unknown_categories)
    board.proportional(kernel.expr, subjects, "likelihood.drop_constants")
    desk.results["jeffreys_prior"] = desk.example.general(kernel.expr, board.scope)
    match = len(unknowns) == 1 and recognise(kernel, unknowns[0], desk.model.scope.domain_of(unknowns[0]))
    if match and not match.conditions:
        board.proportional(match.distribution.named, subjects, "predictive.recognise")


def _root(variance: Expr, scope: Scope) -> Expr:
    """σ/√N, but √(θ(1 - θ)/N)."""
    split = Powers.of(sqrt(variance), scope)
    radicals = [base for base, exponent, _ in split if not (exponent.is_Integer or base.is_number)]
    return split.expr if len(radicals) <= 1 else Power(variance, S.Half)


def _at(expr: Expr, hats: Mapping[Expr, Expr]) -> Expr:
    return substitute(expr, {owner(unknown): owner(hat) for unknown, hat in hats.items()})
