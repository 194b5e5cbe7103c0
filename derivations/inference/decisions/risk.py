"""What the Bayes estimates under all losses share: the posterior means that make up an expected loss."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from sympy import Expr

from derivations.inference.bayes.posterior import Average, Integrand, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.phrases import Phrase, words
from derivations.terms.context import Context
from derivations.terms.nodes import Term, term

Estimate = Callable[[Example], Quantity]


class Decision(Struct, frozen=True):
    """To choose an ``action`` as the estimate ``hat`` of ``unknown``. ``means`` has those derived so far."""

    analysis: Analysis
    posterior: Posterior
    unknown: Expr
    action: Expr
    hat: Expr
    label: Phrase
    means: dict[Expr, Average]

    @property
    def risk(self) -> Expr:
        """ρ(d), the posterior expected loss."""
        return self.analysis.names.function("rho", "R")(self.action)

    def mean_of(self, function: Expr) -> Term:
        return term("E", function, given=(self.analysis.names.data,))

    def derive_means(self, board: Board, functions: Iterable[Expr]) -> None:
        for function in functions:
            if function not in self.means:
                board.say("bayes_estimate.needs_mean", mean=self.mean_of(function))
                self.means[function] = self.posterior.average(board, Integrand(self.mean_of(function), function))

    def if_finite(self, functions: Sequence[Expr], context: Context, estimate: Estimate) -> Estimate:
        """The estimate, unless one of these means is infinite, and with it the expected loss of every action."""

        def evaluation(example: Example) -> Quantity:
            for function in functions if example.problem.has_data else ():
                name, mean = self.mean_of(function), self.means[function]
                if name not in example.evaluated:
                    found = example.work(name, mean.formula, context, "bayes_estimate.mean", mean.conditions)
                    if found.value is None:
                        why = words("bayes_estimate.no_risk", hat=self.hat, mean=name)
                        return example.without_value(Quantity(), why)
            return estimate(example)

        return evaluation
