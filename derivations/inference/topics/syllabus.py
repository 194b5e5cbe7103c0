"""The topics of a solution in teaching order, what each builds on, and when it applies."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from derivations.errors import InputError, OutOfReachError
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.conjugate_prior import conjugate_prior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.bayes.rule import derive_posterior
from derivations.inference.core.analysis import Analysis, Evaluation
from derivations.inference.core.board import Board, NotApplicableError, UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import derive_likelihood
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Quantity, Result, Run, Solution
from derivations.inference.core.statement import state_model
from derivations.inference.estimation.information import fisher_information
from derivations.inference.estimation.mle import maximum_likelihood
from derivations.inference.matrices import likelihood as matrix_likelihood
from derivations.inference.matrices import moments as matrix_moments
from derivations.inference.matrices import posterior as matrix_posterior
from derivations.inference.matrices import predictive as matrix_predictive
from derivations.inference.summaries import moments, predictive
from derivations.inference.summaries.counts import probability_of_counts
from derivations.inference.summaries.evidence import evidence
from derivations.inference.summaries.interval import credible_interval
from derivations.inference.summaries.mode import posterior_mode
from derivations.inference.summaries.sequential import one_at_a_time
from derivations.inference.summaries.shrinkage import shrinkage
from derivations.inference.summaries.succession import succession
from derivations.models.model import Model
from derivations.models.naming import wholes
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Derivation, Part
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.context import Context
from derivations.terms.symbols import name_of


@dataclass(frozen=True)
class _Topic:
    """``method`` and ``applies`` take what the topics in ``needs`` returned."""

    method: Callable[..., object]
    needs: tuple[str, ...] = ()
    applies: Callable[..., object] = lambda analysis, *_: True


def _is_one_family(analysis: Analysis, posterior: Posterior, *_: object) -> bool:
    return isinstance(posterior, ClosedPosterior) and len(posterior.stages) == 1


def _is_continuous(analysis: Analysis, posterior: Posterior) -> bool:
    return not any(domain.integer or domain.points for domain in posterior.ranges().values())


def _has_two_outcomes(analysis: Analysis, posterior: Posterior) -> bool:
    return _is_one_family(analysis, posterior) and len(posterior.likelihood.statistics.counts) == 2


_SYLLABUS = {
    "model": _Topic(lambda board, analysis: state_model(board, analysis.model, analysis.names)),
    "likelihood": _Topic(lambda board, analysis, _: derive_likelihood(board, analysis), ("model",)),
    "counts": _Topic(probability_of_counts, ("likelihood",), lambda analysis, likelihood: likelihood.statistics.counts),
    "mle": _Topic(maximum_likelihood, ("likelihood",)),
    "information": _Topic(fisher_information, ("likelihood", "mle")),
    "conjugate_prior": _Topic(conjugate_prior, ("likelihood",), lambda analysis, _: not analysis.model.priors),
    "posterior": _Topic(derive_posterior, ("likelihood",), lambda analysis, _: analysis.model.priors),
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
# The topics that a model with vectors or matrices has, and the methods for them.
_WITH_MATRICES = {topic: _SYLLABUS[topic].method for topic in ("model", "mle", "map", "evidence")} | {
    "likelihood": lambda board, analysis, _: matrix_likelihood.derive_likelihood(board, analysis),
    "posterior": matrix_posterior.derive_posterior,
    "posterior_mean": matrix_moments.posterior_mean,
    "posterior_variance": matrix_moments.posterior_variance,
    "predictive": matrix_predictive.predictive,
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
    general = SymbolicSolution(problem.model, topics, strict)
    worked = general.worked(problem)
    asked = [topic for topic in topics or () if topic != EXAMPLE]
    derivations = [worked.derivations[topic] for topic in (asked if topics else general.derivations)]
    derivations = [derivation for derivation in derivations if derivation.parts]
    if problem.has_data and (not topics or EXAMPLE in topics):
        parts = (*worked.setting, *worked.parts(worked.derivations))
        derivations.append(Derivation(EXAMPLE, words("example.title"), parts))
    return Solution(worked.results, tuple(derivations), worked.runs)


@dataclass(frozen=True)
class Worked:
    """The results for one problem. ``derivations`` lacks the steps of a topic that these data put out of reach."""

    derivations: Mapping[str, Derivation]
    _example: Example

    @property
    def results(self) -> Mapping[str, Result]:
        return self._example.results

    @property
    def runs(self) -> Mapping[str, Run]:
        return self._example.runs

    @property
    def setting(self) -> tuple[Part, ...]:
        """The sentences that state the data and the settings."""
        return tuple(self._example.setting()) if self._example.problem.has_data else ()

    def parts(self, topics: Collection[str]) -> tuple[Part, ...]:
        """The judged table and rows of numbers."""
        return tuple(self._example.parts(topics))


@dataclass(frozen=True)
class _DerivedTopic:
    """A topic as derived: what its method returned, or else the obstacle that it met."""

    derivation: Derivation
    evaluations: tuple[Evaluation, ...]
    context: Context
    outcome: Any = None
    obstacle: OutOfReachError | None = None


class SymbolicSolution:
    """A model's topics, each derived once after those that it needs, to be worked for any data.

    ``topics`` and ``strict`` are as in ``work_out``. ``derivations`` is in teaching order, prerequisites included.
    """

    def __init__(self, model: Model, topics: Sequence[str] | None = None, strict: bool = False) -> None:
        for topic in topics or ():
            if topic not in TOPICS:
                hint = suggestion(topic, TOPICS)
                key = "syllabus.misspelt" if hint else "syllabus.unknown"
                raise InputError(words(key, topic=repr(topic), hint=hint, topics=", ".join(TOPICS)))
        self.model = model
        self._analysis, self._strict = Analysis(model), strict
        self._derived: dict[str, _DerivedTopic] = {}
        asked = [topic for topic in topics or () if topic != EXAMPLE]
        for topic in asked or _SYLLABUS:
            if not self._include(topic) and asked:
                raise InputError(words("syllabus.not_applicable", topic=topic))
        self.derivations: Mapping[str, Derivation] = {
            topic: self._derived[topic].derivation for topic in _SYLLABUS if topic in self._derived
        }

    def needs(self, topic: str) -> list[str]:
        """All that the topic builds on, in teaching order, and then the topic itself."""
        needed = {topic}.union(*map(self.needs, _SYLLABUS[topic].needs))
        return [name for name in _SYLLABUS if name in needed]

    def context(self, topic: str) -> Context:
        """In which the topic's results hold."""
        return self._derived[topic].context

    def outcome(self, topic: str) -> Any:
        """What the topic's method has found."""
        if obstacle := self._derived[topic].obstacle:
            raise obstacle
        return self._derived[topic].outcome

    def worked(self, problem: Problem) -> Worked:
        """Evaluates each topic's results for the problem's numbers, all of which are judged."""
        if problem.model != self.model:
            raise ValueError("the problem is about another model")
        example = Example(problem)
        derivations: dict[str, Derivation] = {}
        obstacles: dict[str, OutOfReachError] = {}
        for name, derived in self._derived.items():
            inherited = next((obstacles[need] for need in _SYLLABUS[name].needs if need in obstacles), None)
            if obstacle := inherited or self._run(name, example) or derived.obstacle:
                obstacles[name] = obstacle
                _leave_blank(example, name, obstacle)
            derivations[name] = _withheld(name, None if inherited else obstacle) if obstacle else derived.derivation
        return Worked(derivations, example)

    def _include(self, name: str) -> bool:
        """Whether the topic applies."""
        if name not in self._derived and all(map(self._include, _SYLLABUS[name].needs)):
            with suppress(NotApplicableError):
                self._derived[name] = self._derive(name)
        return name in self._derived

    def _derive(self, name: str) -> _DerivedTopic:
        topic = _SYLLABUS[name]
        if (method := _WITH_MATRICES.get(name) if self.model.dimensions else topic.method) is None:
            raise NotApplicableError
        earlier = [self._derived[need] for need in topic.needs]
        context = reduce(Context.joined, (derived.context for derived in earlier), self.model.context)
        if inherited := next((derived.obstacle for derived in earlier if derived.obstacle), None):
            return _DerivedTopic(_withheld(name, None), (), context, obstacle=inherited)
        inputs = [derived.outcome for derived in earlier]
        board = Board(context, wholes(*self.model.unknowns))
        try:
            if not topic.applies(self._analysis, *inputs):
                raise NotApplicableError
            outcome = method(board, self._analysis, *inputs)
        except (OutOfReachError, ArithmeticError) as error:
            obstacle = self._as_obstacle(error)
            return _DerivedTopic(_withheld(name, obstacle), self._analysis.clear(), context, obstacle=obstacle)
        derivation = Derivation(name, words(f"{name}.title"), tuple(board.parts))
        return _DerivedTopic(derivation, self._analysis.clear(), board.context, outcome)

    def _run(self, name: str, example: Example) -> OutOfReachError | None:
        """Evaluates the topic's results, and returns any obstacle to that."""
        example.topic = name
        try:
            for evaluation in self._derived[name].evaluations:
                evaluation(example)
        except (OutOfReachError, ArithmeticError) as error:
            return self._as_obstacle(error)
        if self._strict and example.refused:
            raise example.refused[0]
        return None

    def _as_obstacle(self, error: OutOfReachError | ArithmeticError) -> OutOfReachError:
        if self._strict and isinstance(error, UnverifiedStepError | ArithmeticError):
            raise error
        if isinstance(error, OutOfReachError):
            return error
        return OutOfReachError(words("syllabus.overflow", why=str(error)))


def _why(obstacle: OutOfReachError) -> Phrase:
    return words("board.out_of_reach", why=str(obstacle))


def _withheld(name: str, obstacle: OutOfReachError | None) -> Derivation:
    """Only the topic that has met an obstacle names it."""
    return Derivation(name, words(f"{name}.title"), (_why(obstacle),) if obstacle else ())


def _leave_blank(example: Example, name: str, obstacle: OutOfReachError) -> None:
    model, blank = example.problem.model, Quantity(closed_form=False, note=_why(obstacle))
    example.withdraw(name)
    if name == "mle" or (model.priors and name in _BY_UNKNOWN):
        example.results[name] = {name_of(unknown): blank for unknown in model.unknowns}
    elif model.priors and name in _SINGLE:
        example.results[name] = blank
