"""A posterior that is a known family, or with several unknowns a chain of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import Basic, Expr, Mul, Pow, Product, Sum, Tuple, exp, fraction

from derivations.algebra.binding import depends, substitute, substitute_entries
from derivations.algebra.conditions import supposing
from derivations.algebra.nodes import Term, term
from derivations.algebra.powers import neat
from derivations.algebra.rational import length
from derivations.algebra.scope import POSITIVE
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.algebra.symbols import owner
from derivations.algebra.written import Factors, Over, plain
from derivations.families.family import Distribution
from derivations.families.model import Mixture
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.bayes.update import Update, update
from derivations.inference.board import Board, words
from derivations.inference.desk import Desk
from derivations.inference.integrals import expectation, integrate, moment_by_generating_function, over
from derivations.inference.kernel import Kernel
from derivations.inference.likelihood import Likelihood
from derivations.inference.naming import wholes
from derivations.inference.recognition import recognise
from derivations.inference.solution import Result
from derivations.inference.statement import described
from derivations.proof.claim import Sign

_LONGEST_SPELT_OUT = 9  # operations


@dataclass(frozen=True)
class Stage:
    """The update of one unknown, given the ``outer`` ones whose priors come earlier."""

    update: Update
    outer: tuple[Expr, ...]
    likelihood: Term
    posterior: Term
    marginal: Term


@dataclass(frozen=True)
class ClosedPosterior(Posterior):
    """``stages`` run from the last prior to the first. ``sums`` names a vector's totals, and ``totals`` spells them."""

    stages: tuple[Stage, ...]
    sums: Mapping[Expr, Expr]
    totals: Mapping[Expr, Expr]

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        conditions: tuple[Basic, ...] = ()
        ranges = self.ranges(bounds)
        for stage in self.stages:
            distribution = stage.update.posterior
            if stage.outer and not depends(function, distribution.variate):
                continue
            inner = term(name.operator, *name.subjects, given=(*stage.outer, *name.given))
            support = ranges[distribution.variate] if bounds else distribution.support
            body = Factors(function, stage.posterior)
            reason = (
                "board.definition"
                if function == name.subjects[0] or stage is self.stages[0]
                else "average.over_the_rest"
            )
            board.define(inner, over(body, distribution.variate, support, distribution.categories), reason)
            function, more = self._integrate(board, function, replace(distribution, support=support), bool(bounds))
            board.remember({inner: function})
            conditions += more
        return Average(function, conditions)

    def evidence(self, board: Board) -> Expr:
        return show_marginal(board, self.desk, self.stages[-1], self.sums)

    def marginal(self, board: Board, unknown: Expr) -> Expr | None:
        inner, *outer = (stage.update.posterior for stage in self.stages)
        if unknown == self.stages[-1].update.posterior.variate:
            return self.stages[-1].update.posterior.named
        mixed = len(outer) == 1 and expectation(plain(inner.formula), outer[0], board.scope)
        match = mixed and recognise(Kernel.of(mixed[0], [unknown], board.scope), unknown, inner.support)
        if not match:
            return None
        name = self.desk.names.p(unknown, given=(self.desk.names.data,))
        body = Factors(*(stage.posterior for stage in self.stages))
        board.define(name, over(body, outer[0].variate, outer[0].support), "average.over_the_rest")
        board.equals(match.distribution.named, words("average.kernel_of", family=self.stages[1].update.family.name))
        return match.distribution.named

    def spelt_out(self, formula: Expr) -> Expr:
        full = self.in_full(formula)
        return full if length(full) <= _LONGEST_SPELT_OUT else formula

    def named(self, formula: Expr) -> Expr:
        return with_named_sums(self.likelihood.statistics.named(formula), self.sums)

    def in_full(self, formula: Expr) -> Expr:
        full = substitute(formula, self.totals)
        for stage in self.stages[::-1]:
            for name, body in stage.update.definitions.items():
                full = substitute(full, {name: body}) if name.is_Symbol else substitute_entries(full, name, body)
        return neat(self.likelihood.statistics.named(full), self.stages[-1].update.scope)

    def _integrate(
        self, board: Board, function: Expr, distribution: Distribution, is_cut: bool
    ) -> tuple[Expr, tuple[Basic, ...]]:
        x, support, categories = distribution.variate, distribution.support, distribution.categories
        density = plain(distribution.formula)
        if not (is_cut or depends(function, x)):
            board.equals(function, "average.constant")
            return function, ()
        if found := integrate(function * density, x, support, board.scope, categories, [distribution]):
            board.scope = supposing(board.scope, found.conditions)
            constant, mass, value = (
                with_named_sums(part, self.sums) for part in (found.kernel.constant, found.normaliser, found.value)
            )
            board.equals(_times(constant, over(found.kernel.expr, x, support, categories)), "average.collect")
            board.equals(_times(constant, mass), words("average.kernel_of", family=found.family.name))
            board.equals(value, "average.cancel")
            return value, found.conditions
        if not is_cut and (moment := moment_by_generating_function(function, distribution, board.scope)):
            board.equals(moment[0], "average.generating_function")
            board.equals(moment[1], "maximum.differentiate")
            return moment[1], ()
        if not is_cut and (mean := expectation(function, distribution, board.scope)):
            board.scope = supposing(board.scope, mean[1])
            board.equals(mean[0], "average.term_by_term")
            return mean
        board.say("average.numerical")
        return over(function * density, x, support, categories), ()


def closed_updates(desk: Desk, likelihood: Likelihood, board: Board) -> list[Update] | None:
    """An update for each prior from the last to the first, if each gives a known family."""
    updates, formula, scope = [], likelihood.formula, board.scope
    for prior in desk.model.priors[::-1]:
        support, label = likelihood.ranges[prior.variate], desk.model.size.name
        if isinstance(prior, Mixture):
            return None
        found = update(desk, formula, prior, support, likelihood.statistics, scope, label)
        if found is None:
            return None
        updates.append(found)
        formula, scope = found.marginal, found.scope
    return updates


def derive_closed(board: Board, desk: Desk, likelihood: Likelihood, updates: list[Update]) -> ClosedPosterior:
    names, stages = desk.names, []
    known, formula = names.likelihood, likelihood.formula
    sums: dict[Expr, Expr] = {}
    totals: dict[Expr, Expr] = {}
    for position, found in enumerate(updates):
        theta, outer = owner(found.prior.variate), wholes(*(later.prior.variate for later in updates[position + 1 :]))
        stage = Stage(found, outer, known, names.p(theta, given=(*outer, names.data)), names.p(names.data, given=outer))
        stages.append(stage)
        if len(updates) > 1:
            board.say("posterior.given_outer" if outer else "posterior.outermost", theta=theta, outer=outer)
        _multiply(board, desk, stage, formula)
        if found.posterior.categories:
            sums, totals = _name_totals(board, desk, likelihood, found, found.posterior.categories.range)
        _normalise(board, stage, sums)
        if outer:
            board.say("posterior.integrate_out", theta=theta, outer=outer)
            known, formula = stage.marginal, show_marginal(board, desk, stage, sums)

    board.result({stage.posterior: _explicit(stage.update) for stage in stages})
    is_conjugate = all(found.is_conjugate for found in updates)
    board.say("posterior.conjugate" if is_conjugate else "posterior.other_family")
    density = Mul(*(found.posterior.named for found in updates))
    summaries = {owner(found.prior.variate).name: summary(desk, found, board) for found in updates}
    desk.results["conjugate"] = is_conjugate
    desk.results["posterior"] = next(iter(summaries.values())) if len(updates) == 1 else _joint(summaries)
    for total in totals:
        desk.example.fix(total, board.scope, "example.total")
    if len(updates) > 1:
        board.remember({names.posterior: density})
    return ClosedPosterior(desk, likelihood, density, tuple(stages), sums, totals)


def show_marginal(board: Board, desk: Desk, stage: Stage, sums: Mapping[Expr, Expr]) -> Expr:
    found, posterior = stage.update, stage.update.posterior
    where = (posterior.variate, posterior.support, posterior.categories)
    constant, mass, value = (
        with_named_sums(e, sums) for e in (found.kernel.constant, found.normaliser, found.marginal)
    )
    board.define(
        stage.marginal, over(Factors(stage.likelihood, desk.names.prior(found.prior)), *where), "evidence.sum_rule"
    )
    board.equals(_times(constant, over(found.kernel.expr, *where)), "average.collect")
    board.equals(_times(constant, mass), words("average.kernel_of", family=found.family.name))
    board.remember({stage.marginal: value})
    if stage.outer:
        board.equals(value, "average.cancel")
    return _times(constant, mass) if posterior.categories else value


def summary(desk: Desk, found: Update, board: Board) -> dict[str, Result]:
    """The family and its arguments, with their numbers."""
    fixed = {name: desk.example.fix(name, board.scope, "posterior.label") for name in found.definitions}
    parameters: dict[str, Result] = {}
    for spelling, value in found.arguments.items():
        named = found.posterior.arguments[spelling]
        general = desk.example.general(value, board.scope)
        if named in fixed:
            parameters[spelling] = replace(fixed[named], formula=general.formula)
        else:
            parameters[spelling] = (
                general if depends(value, *desk.model.unknowns) else desk.example.quietly(value, board.scope)
            )
    return {"family": found.family.name, "parameters": parameters}


def _joint(summaries: Mapping[str, dict[str, Result]]) -> dict[str, Result]:
    return {"family": "-".join(str(part["family"]) for part in summaries.values()), "factors": summaries}


def _multiply(board: Board, desk: Desk, stage: Stage, likelihood: Expr) -> None:
    found, theta = stage.update, stage.posterior.subjects
    prior = desk.names.prior(found.prior)
    board.given(stage.posterior, Sign.PROPORTIONAL, Factors(stage.likelihood, prior), "posterior.bayes")
    board.equals(Factors(likelihood, found.prior.formula), "posterior.insert")
    board.proportional(found.kernel.expr, theta, "posterior.collect")
    support = described(found.posterior.variate, found.posterior.support)
    board.say("posterior.recognise", family=found.family.name, support=support)
    for name, body in found.definitions.items():
        board.define(name, body, "board.definition")
    board.scope = board.scope.within(found.scope.domains)


def _normalise(board: Board, stage: Stage, sums: Mapping[Expr, Expr]) -> None:
    found, posterior = stage.update, stage.update.posterior
    kernel = found.family_kernel
    has_square = any(power.base.is_Add and power.exp == 2 for e in kernel.atoms(exp) for power in e.atoms(Pow))
    board.say("posterior.normalise")
    board.start(found.kernel.expr)
    if has_square:
        board.proportional(kernel, stage.posterior.subjects, "posterior.complete_square")
    else:
        board.equals(kernel, "posterior.with_names")
    mass = over(kernel, posterior.variate, posterior.support, posterior.categories)
    board.define(stage.posterior, Over(kernel, mass), "posterior.integrates_to_one")
    board.equals(
        with_named_sums(plain(posterior.formula), sums), words("posterior.normaliser", family=found.family.name)
    )
    board.equals(posterior.named, "posterior.by_name")
    board.remember({stage.posterior: posterior.named})


def _name_totals(
    board: Board, desk: Desk, likelihood: Likelihood, found: Update, limits: Tuple
) -> tuple[dict[Expr, Expr], dict[Expr, Expr]]:
    """A for Σ α_k and A' for Σ α'_k, and what each is in the model's own symbols."""
    before, after = (Sum(distribution.positional[0], limits) for distribution in (found.prior, found.posterior))
    total = desk.names.symbol("A", "S", "W")
    updated = desk.names.marked(total, "prime")
    sums = {before: total, after: updated}
    (argument,) = found.arguments.values()
    in_full = with_named_sums(likelihood.statistics.named(tidy_sums(Sum(argument, limits))), {before: total})
    board.define(total, before, "posterior.prior_total")
    board.define(updated, after, "posterior.posterior_total")
    board.equals(in_full, "lagrange.total")
    board.scope = board.scope.within({total: POSITIVE, updated: POSITIVE})
    return sums, {total: total, updated: in_full}


def _explicit(found: Update) -> Expr:
    """The posterior with its arguments written out, unless they are long or vectors."""
    posterior = found.posterior
    if (
        posterior.categories
        or sum(map(length, found.arguments.values())) > 6
        or Mul(*found.arguments.values()).has(Sum)
    ):
        return posterior.named
    return found.family(posterior.variate, found.arguments).named


def _times(constant: Expr, rest: Expr) -> Expr:
    """Each stays one fraction, so that what cancels can be seen."""
    parts = [
        Over(*fraction(part)) if part.has(Product) and fraction(part)[1] != 1 else part for part in (constant, rest)
    ]
    return parts[1] if constant == 1 else Factors(*parts)
