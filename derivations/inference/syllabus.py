"""The topics of a solution in teaching order, what each builds on, and when it applies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from derivations.algebra.scope import Scope
from derivations.algebra.symbols import name_of
from derivations.errors import InputError, OutOfReachError
from derivations.inference.bayes import moments, predictive
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.conjugate_prior import conjugate_prior
from derivations.inference.bayes.evidence import evidence
from derivations.inference.bayes.interval import credible_interval
from derivations.inference.bayes.mode import posterior_mode
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.bayes.rule import derive_posterior
from derivations.inference.bayes.sequential import one_at_a_time
from derivations.inference.bayes.shrinkage import shrinkage
from derivations.inference.bayes.succession import succession
from derivations.inference.board import Board, NotApplicableError, UnverifiedStepError, words
from derivations.inference.counts import probability_of_counts
from derivations.inference.densities import Densities
from derivations.inference.desk import Desk
from derivations.inference.estimation.information import fisher_information
from derivations.inference.estimation.mle import maximum_likelihood
from derivations.inference.example import Example
from derivations.inference.likelihood import derive_likelihood
from derivations.inference.naming import Naming, wholes
from derivations.inference.problem import Problem
from derivations.inference.solution import Quantity, Solution
from derivations.inference.statement import state_model
from derivations.proof.derivation import Derivation
from derivations.reading.spelling import suggestion


@dataclass(frozen=True)
class _Topic:
    """``method`` and ``applies`` take what the topics in ``needs`` returned."""

    method: Callable[..., object]
    needs: tuple[str, ...] = ()
    applies: Callable[..., object] = lambda desk, *_: True


def _is_one_family(desk: Desk, posterior: Posterior, *_: object) -> bool:
    return isinstance(posterior, ClosedPosterior) and len(posterior.stages) == 1


def _is_continuous(desk: Desk, posterior: Posterior) -> bool:
    return not any(domain.integer or domain.points for domain in posterior.ranges().values())


def _has_two_outcomes(desk: Desk, posterior: Posterior) -> bool:
    return _is_one_family(desk, posterior) and len(posterior.likelihood.statistics.counts) == 2


_SYLLABUS = {
    "model": _Topic(lambda board, desk: state_model(board, desk.model, desk.names)),
    "likelihood": _Topic(lambda board, desk, _: derive_likelihood(board, desk), ("model",)),
    "counts": _Topic(probability_of_counts, ("likelihood",), lambda desk, likelihood: likelihood.statistics.counts),
    "mle": _Topic(maximum_likelihood, ("likelihood",)),
    "information": _Topic(fisher_information, ("likelihood", "mle")),
    "conjugate_prior": _Topic(conjugate_prior, ("likelihood",), lambda desk, _: not desk.model.priors),
    "posterior": _Topic(derive_posterior, ("likelihood",), lambda desk, _: desk.model.priors),
    "posterior_mean": _Topic(moments.posterior_mean, ("posterior",)),
    "posterior_variance": _Topic(moments.posterior_variance, ("posterior", "posterior_mean")),
    "map": _Topic(posterior_mode, ("posterior",)),
    "credible_interval": _Topic(credible_interval, ("posterior",), _is_continuous),
    "shrinkage": _Topic(shrinkage, ("posterior", "posterior_mean", "mle"), _is_one_family),
    "sequential": _Topic(one_at_a_time, ("posterior",), _is_one_family),
    "evidence": _Topic(evidence, ("posterior",)),
    "predictive": _Topic(predictive.predictive, ("posterior",)),
    "succession": _Topic(succession, ("posterior", "predictive"), _is_one_family),
    "future": _Topic(predictive.several_more, ("posterior",), _has_two_outcomes),
}
EXAMPLE = "example"
TOPICS = (*_SYLLABUS, EXAMPLE)

_BY_UNKNOWN = ("mle", "posterior_mean", "posterior_variance", "map")
_SINGLE = ("evidence", "predictive")


def work_out(problem: Problem, topics: Sequence[str] | None = None, strict: bool = False) -> Solution:
    """The named topics, or all that apply, and with data their worked example.

    A topic that is out of reach becomes one line that says so. If it is because the judge did not confirm a step,
    ``strict`` raises instead.
    """
    for topic in topics or ():
        if topic not in TOPICS:
            hint = suggestion(topic, TOPICS) or f"; the topics are {', '.join(TOPICS)}"
            raise InputError(f"there is no topic {topic!r}{hint}")
    asked = [topic for topic in topics or () if topic != EXAMPLE]
    course = _Course(problem, strict)
    taught = [topic for topic in asked or _SYLLABUS if course.teach(topic)]
    if missing := [topic for topic in asked if topic not in taught]:
        raise InputError(f"the topic {missing[0]} does not apply to this model")
    derivations = [course.derivations[topic] for topic in taught if asked or not topics]
    derivations = [derivation for derivation in derivations if derivation.parts]
    if problem.has_data and (not topics or EXAMPLE in topics):
        parts = tuple(course.desk.example.parts(list(course.derivations)))
        derivations.append(Derivation(EXAMPLE, words("example.title"), parts))
    return Solution(course.desk.results, tuple(derivations))


def derive_densities(problem: Problem) -> Densities:
    """The likelihood and any posterior, derived and judged in general, to be evaluated for the problem's numbers."""
    course = _Course(replace(problem, values={}), strict=True)
    likelihood, scope = course.outcome("likelihood")
    posterior, scope = course.outcome("posterior") if problem.model.priors else (None, scope)
    return Densities(problem, likelihood, posterior, scope)


class _Course:
    """Derives each topic once, after those that it needs."""

    def __init__(self, problem: Problem, strict: bool) -> None:
        self.desk = Desk(problem, Naming(problem.model), Example(problem))
        self.derivations: dict[str, Derivation] = {}
        self._strict = strict
        self._outcomes: dict[str, tuple[Any, Scope]] = {}
        self._obstacles: dict[str, OutOfReachError] = {}

    def teach(self, name: str) -> bool:
        """Whether the topic applies."""
        topic = _SYLLABUS[name]
        if name in self.derivations:
            return True
        if not all(self.teach(need) for need in topic.needs):
            return False
        try:
            self._derive(name, topic)
        except NotApplicableError:
            return False
        except OutOfReachError as obstacle:
            if self._strict and isinstance(obstacle, UnverifiedStepError):
                raise
            return self._give_up(name, obstacle)
        except ArithmeticError as error:
            if self._strict:
                raise
            return self._give_up(name, OutOfReachError(f"floating-point arithmetic failed ({error})"))
        return True

    def outcome(self, name: str) -> tuple[Any, Scope]:
        """What a topic that applies has found, and the scope in which that holds."""
        self.teach(name)
        if name in self._obstacles:
            raise self._obstacles[name]
        return self._outcomes[name]

    def _derive(self, name: str, topic: _Topic) -> None:
        for need in topic.needs:
            if need in self._obstacles:
                raise self._obstacles[need]
        inputs = [self._outcomes[need][0] for need in topic.needs]
        if not topic.applies(self.desk, *inputs):
            raise NotApplicableError
        scope = reduce(_joined, (self._outcomes[need][1] for need in topic.needs), self.desk.model.scope)
        board = Board(scope, wholes(*self.desk.model.unknowns))
        self.desk.example.topic = name
        self._outcomes[name] = topic.method(board, self.desk, *inputs), board.scope
        if self._strict and self.desk.example.refused:
            raise self.desk.example.refused[0]
        self.derivations[name] = Derivation(name, words(f"{name}.title"), tuple(board.parts))

    def _give_up(self, name: str, obstacle: OutOfReachError) -> bool:
        is_inherited = obstacle in self._obstacles.values()
        self._obstacles[name] = obstacle
        self.desk.example.withdraw(name)
        why = words("board.out_of_reach", why=str(obstacle))
        blank = Quantity(closed_form=False, note=why)
        if name == "mle" or (self.desk.model.priors and name in _BY_UNKNOWN):
            self.desk.results[name] = {name_of(unknown): blank for unknown in self.desk.model.unknowns}
        elif self.desk.model.priors and name in _SINGLE:
            self.desk.results[name] = blank
        self.derivations[name] = Derivation(name, words(f"{name}.title"), () if is_inherited else (why,))
        return True


def _joined(first: Scope, second: Scope) -> Scope:
    conditions = [condition for condition in second.conditions if condition not in first.conditions]
    return first.within(second.domains).defining(second.definitions).assuming(*conditions)
