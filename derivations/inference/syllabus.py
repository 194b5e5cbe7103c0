"""The topics of a solution in teaching order, what each builds on, and when it applies."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from derivations.algebra.scope import Scope
from derivations.algebra.symbols import name_of
from derivations.errors import InputError, OutOfReachError
from derivations.families.model import Model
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
from derivations.inference.desk import Desk, Tail
from derivations.inference.estimation.information import fisher_information
from derivations.inference.estimation.mle import maximum_likelihood
from derivations.inference.example import Example
from derivations.inference.likelihood import derive_likelihood
from derivations.inference.naming import wholes
from derivations.inference.problem import Problem
from derivations.inference.solution import Quantity, Result, Solution
from derivations.inference.statement import state_model
from derivations.proof.derivation import Derivation, Part, Phrase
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
    general = General(problem.model, topics, strict)
    worked = general.worked(problem)
    asked = [topic for topic in topics or () if topic != EXAMPLE]
    derivations = [worked.derivations[topic] for topic in (asked if topics else general.derivations)]
    derivations = [derivation for derivation in derivations if derivation.parts]
    if problem.has_data and (not topics or EXAMPLE in topics):
        parts = (*worked.setting, *worked.parts(worked.derivations))
        derivations.append(Derivation(EXAMPLE, words("example.title"), parts))
    return Solution(worked.results, tuple(derivations))


@dataclass(frozen=True)
class Worked:
    """The results for one problem. ``derivations`` lacks the steps of a topic that these data put out of reach."""

    derivations: Mapping[str, Derivation]
    _example: Example

    @property
    def results(self) -> Mapping[str, Result]:
        return self._example.results

    @property
    def setting(self) -> tuple[Part, ...]:
        """The sentences that state the data and the settings."""
        return tuple(self._example.setting()) if self._example.problem.has_data else ()

    def parts(self, topics: Collection[str]) -> tuple[Part, ...]:
        """The judged table and rows of numbers."""
        return tuple(self._example.parts(topics))


@dataclass(frozen=True)
class _Lesson:
    """A topic as derived: what its method returned, or else the obstacle that it met."""

    derivation: Derivation
    tails: tuple[Tail, ...]
    scope: Scope
    outcome: Any = None
    obstacle: OutOfReachError | None = None


class General:
    """A model's topics, each derived once after those that it needs, to be worked for any data.

    ``topics`` and ``strict`` are as in ``work_out``. ``derivations`` is in teaching order, prerequisites included.
    """

    def __init__(self, model: Model, topics: Sequence[str] | None = None, strict: bool = False) -> None:
        for topic in topics or ():
            if topic not in TOPICS:
                hint = suggestion(topic, TOPICS) or f"; the topics are {', '.join(TOPICS)}"
                raise InputError(f"there is no topic {topic!r}{hint}")
        self.model = model
        self._desk, self._strict = Desk(model), strict
        self._lessons: dict[str, _Lesson] = {}
        asked = [topic for topic in topics or () if topic != EXAMPLE]
        for topic in asked or _SYLLABUS:
            if not self._teach(topic) and asked:
                raise InputError(f"the topic {topic} does not apply to this model")
        self.derivations: Mapping[str, Derivation] = {
            topic: self._lessons[topic].derivation for topic in _SYLLABUS if topic in self._lessons
        }

    def needs(self, topic: str) -> list[str]:
        """All that the topic builds on, in teaching order, and then the topic itself."""
        needed = {topic}.union(*map(self.needs, _SYLLABUS[topic].needs))
        return [name for name in _SYLLABUS if name in needed]

    def scope(self, topic: str) -> Scope:
        """In which the topic's results hold."""
        return self._lessons[topic].scope

    def outcome(self, topic: str) -> Any:
        """What the topic's method has found."""
        if obstacle := self._lessons[topic].obstacle:
            raise obstacle
        return self._lessons[topic].outcome

    def worked(self, problem: Problem) -> Worked:
        """Runs each topic's tails for the problem's numbers, all of which are judged."""
        if problem.model != self.model:
            raise ValueError("the problem is about another model")
        example = Example(problem)
        derivations: dict[str, Derivation] = {}
        obstacles: dict[str, OutOfReachError] = {}
        for name, lesson in self._lessons.items():
            inherited = next((obstacles[need] for need in _SYLLABUS[name].needs if need in obstacles), None)
            if obstacle := inherited or self._run(name, example) or lesson.obstacle:
                obstacles[name] = obstacle
                _leave_blank(example, name, obstacle)
            derivations[name] = _withheld(name, None if inherited else obstacle) if obstacle else lesson.derivation
        return Worked(derivations, example)

    def _teach(self, name: str) -> bool:
        """Whether the topic applies."""
        if name not in self._lessons and all(map(self._teach, _SYLLABUS[name].needs)):
            with suppress(NotApplicableError):
                self._lessons[name] = self._derive(name)
        return name in self._lessons

    def _derive(self, name: str) -> _Lesson:
        topic = _SYLLABUS[name]
        earlier = [self._lessons[need] for need in topic.needs]
        scope = reduce(_joined, (lesson.scope for lesson in earlier), self.model.scope)
        if inherited := next((lesson.obstacle for lesson in earlier if lesson.obstacle), None):
            return _Lesson(_withheld(name, None), (), scope, obstacle=inherited)
        inputs = [lesson.outcome for lesson in earlier]
        board = Board(scope, wholes(*self.model.unknowns))
        try:
            if not topic.applies(self._desk, *inputs):
                raise NotApplicableError
            outcome = topic.method(board, self._desk, *inputs)
        except (OutOfReachError, ArithmeticError) as error:
            obstacle = self._excused(error)
            return _Lesson(_withheld(name, obstacle), self._desk.clear(), scope, obstacle=obstacle)
        derivation = Derivation(name, words(f"{name}.title"), tuple(board.parts))
        return _Lesson(derivation, self._desk.clear(), board.scope, outcome)

    def _run(self, name: str, example: Example) -> OutOfReachError | None:
        """Runs the topic's tails, and returns any obstacle that they meet."""
        example.topic = name
        try:
            for tail in self._lessons[name].tails:
                tail(example)
        except (OutOfReachError, ArithmeticError) as error:
            return self._excused(error)
        if self._strict and example.refused:
            raise example.refused[0]
        return None

    def _excused(self, error: OutOfReachError | ArithmeticError) -> OutOfReachError:
        if self._strict and isinstance(error, UnverifiedStepError | ArithmeticError):
            raise error
        if isinstance(error, OutOfReachError):
            return error
        return OutOfReachError(f"floating-point arithmetic failed ({error})")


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


def _joined(first: Scope, second: Scope) -> Scope:
    conditions = [condition for condition in second.conditions if condition not in first.conditions]
    return first.within(second.domains).defining(second.definitions).assuming(*conditions)
