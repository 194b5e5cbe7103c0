"""The engine's own results for a model, each derived when it is first needed."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from msgspec import Struct, field
from sympy import Expr, Product, log

from derivations.algebra.conditions import usual_case
from derivations.algebra.powers import neat
from derivations.checking.page.heads import is_variable
from derivations.checking.page.results import Topic, null_value
from derivations.errors import InputError, OutOfReachError
from derivations.families.catalogue import FAMILIES
from derivations.inference.core.problem import Problem, pose
from derivations.inference.topics.syllabus import work_out
from derivations.models.model import Model
from derivations.models.support import moving_ends
from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.terms.binding import substitute
from derivations.terms.context import Context
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


class Reference(Struct, dict=True):
    problem: Problem
    _results: dict[Topic, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.problem.model

    @cached_property
    def statistics(self) -> dict[Expr, Expr]:
        """The counts and means that the results are written in, with their definitions."""
        steps = (step for part in work_out(self.problem, ["likelihood"]).derivations for step in part.steps)
        claims = (step.claim for step in steps if step.judgement.verdict is Verdict.GIVEN)
        return {claim.left: plain(claim.right) for claim in claims if is_variable(claim.left)}

    @cached_property
    def context(self) -> Context:
        return self.model.context.defining(self.statistics).fixing(self.problem.values)

    @property
    def likelihood(self) -> Expr:
        return Product(plain(self.model.observation.formula), self.model.observations)

    def result(self, topic: Topic, unknown: Expr) -> Expr:
        """Raises ``OutOfReachError`` if the engine has no formula for it."""
        if topic is Topic.MEAN:
            return neat(unknown + self.result(Topic.BIAS, unknown), self.context)
        if topic is Topic.LIKELIHOOD_RATIO and self.model.unknowns == (unknown,):
            best, null = (substitute(self.likelihood, {unknown: each}) for each in self._hypotheses(unknown))
            return 2 * log(best / null)
        if topic.needs_prior and not self.model.priors:
            raise OutOfReachError(words("compare.no_prior", result=topic.phrase))
        if topic not in self._results:
            self._results[topic] = {}
            with suppress(InputError):  # the topic does not apply
                self._results[topic] = work_out(self.problem, [topic.value]).results
        found = self._results[topic].get(topic.value) or {}
        if topic is not Topic.POSTERIOR:
            quantity = found.get(name_of(unknown))
            if quantity and quantity.closed_form and quantity.expr is not None:
                return quantity.expr
        elif len(self.model.unknowns) == 1 and (family := FAMILIES.get(found.get("family", ""))):
            arguments = {spelling: quantity.expr for spelling, quantity in found["parameters"].items()}
            if None not in arguments.values():
                return family(unknown, arguments, self.model.categories).named
        raise OutOfReachError(words("compare.no_formula", result=topic.phrase))

    def _hypotheses(self, unknown: Expr) -> tuple[Expr, Expr]:
        """The estimate and the null value, where the likelihood is a formula on a fixed range."""
        if moving_ends(self.model):
            raise OutOfReachError(words("compare.no_formula", result=Topic.LIKELIHOOD_RATIO.phrase))
        return usual_case(self.result(Topic.MLE, unknown))[0], null_value(unknown)


@lru_cache(maxsize=8)
def reference_for(model: str) -> Reference:
    problem = pose(model)
    if not problem.model.is_one_sample:
        raise InputError(words("compare.one_sample"))
    return Reference(problem)
