"""A posterior of no known family: its kernel is exact, and its integrals are left to quadrature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic, Expr, Mul

from derivations.algebra.nodes import Term
from derivations.algebra.scope import POSITIVE, Domain
from derivations.algebra.written import Factors, Over, plain
from derivations.errors import OutOfReachError
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.bayes.update import joint_kernel
from derivations.inference.board import Board
from derivations.inference.desk import Desk
from derivations.inference.integrals import over
from derivations.inference.kernel import Kernel
from derivations.inference.likelihood import Likelihood
from derivations.inference.statement import density_of, described
from derivations.proof.claim import Sign


@dataclass(frozen=True)
class NumericalPosterior(Posterior):
    kernel: Kernel
    mass: Expr

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        integral = _over_all(Factors(function, self.kernel.expr), self.ranges(bounds))
        formula = Factors(Over(1, self.mass), integral)
        board.define(name, formula, "board.definition")
        return Average(formula)

    def evidence(self, board: Board) -> Expr:
        formula = Factors(self.kernel.constant, self.mass) if self.kernel.constant != 1 else self.mass
        names = self.desk.names
        joint = Factors(names.likelihood, *map(names.prior, self.desk.model.priors[::-1]))
        board.claim(joint, Sign.EQUAL, Factors(self.kernel.constant, self.kernel.expr), "average.collect")
        board.define(names.evidence, formula, "evidence.integrate_both_sides")
        return formula


def derive_numerical(board: Board, desk: Desk, likelihood: Likelihood) -> NumericalPosterior:
    names, priors, unknowns = desk.names, desk.model.priors[::-1], list(desk.model.unknowns)
    if desk.unknown_categories or any(domain.integer or domain.points for domain in likelihood.ranges.values()):
        raise OutOfReachError("the posterior is of no known family, and quadrature needs continuous scalar unknowns")
    densities = [density_of(prior) for prior in priors]
    prior = Mul(*map(plain, densities))
    kernel = joint_kernel(desk, likelihood.formula * prior, unknowns, likelihood.statistics, board.scope)
    mass = names.symbol("Z")

    joint = Factors(names.likelihood, *map(names.prior, priors))
    board.given(names.posterior, Sign.PROPORTIONAL, joint, "posterior.bayes")
    board.equals(Factors(likelihood.formula, *densities), "posterior.insert")
    board.proportional(kernel.expr, unknowns, "posterior.collect")
    own = Kernel.of(prior, unknowns, board.scope).terms
    if strangers := tuple(function for function in kernel.terms if function not in own):
        board.say("numerical.strangers", terms=strangers)
    else:
        board.say("numerical.no_family", ranges=tuple(described(*item) for item in likelihood.ranges.items()))
    board.say("numerical.normalise")
    board.define(mass, _over_all(kernel.expr, likelihood.ranges), "board.definition")
    density = Factors(Over(1, mass), kernel.expr)
    board.define(names.posterior, density, "posterior.integrates_to_one")
    board.scope = board.scope.within({mass: POSITIVE})

    desk.results["conjugate"] = False
    desk.results["posterior"] = {
        "family": None,
        "parameters": {},
        "density": desk.example.general(density, board.scope),
        "normaliser": desk.example.fix(mass, board.scope, "example.numerically"),
    }
    return NumericalPosterior(desk, likelihood, density, kernel, mass)


def _over_all(body: Expr, ranges: Mapping[Expr, Domain]) -> Expr:
    for unknown, domain in reversed(list(ranges.items())):
        body = over(body, unknown, domain)
    return body
