"""A model's topics, derived once in teaching order and then worked for any data."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial, reduce
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from derivations.errors import InputError, OutOfReachError
from derivations.inference.core.analysis import Analysis, Evaluation
from derivations.inference.core.board import Board, NotApplicableError, UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.hypotheses import TESTS
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Quantity, Result, Run, Solution
from derivations.inference.topics.meanings import meanings
from derivations.inference.topics.topics import ALL_TOPICS, topics_of
from derivations.models.model import Model
from derivations.models.naming import wholes
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Derivation, Part
from derivations.proof.judge import Judge, judge
from derivations.proof.overlap import overlapped
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.context import Context
from derivations.terms.symbols import name_of

EXAMPLE = "example"
TOPICS = (*ALL_TOPICS, EXAMPLE)

_MOMENTS = "method_of_moments"
_ESTIMATES = ("mle", _MOMENTS, "bias", "variance", "mse", "cramer_rao")
_BY_UNKNOWN = ("posterior_mean", "posterior_variance", "map")
_SINGLE = ("evidence", "predictive", "elbo", "bayes_estimate", "bayes_factor")


class _MissingLibraryError(OutOfReachError):
    """A number needs SciPy, which has no build for a browser."""


def work_out(
    problem: Problem, topics: Sequence[str] | None = None, strict: bool = False, jobs: int | None = 1
) -> Solution:
    """The named topics, or all that apply, and with data their worked example.

    A topic that is out of reach becomes one line that says so. If it is because the judge did not confirm a step,
    ``strict`` raises instead. ``jobs`` is the most processes to use, or None for every core.
    """

    def derived(judge: Judge) -> SymbolicSolution:
        return SymbolicSolution(problem.model, topics, strict, problem, judge=judge)

    return overlapped(derived, partial(_solution, problem, topics), jobs)


def _solution(problem: Problem, topics: Sequence[str] | None, general: "SymbolicSolution") -> Solution:
    worked = general.worked(problem)
    asked = [topic for topic in topics or () if topic != EXAMPLE]
    derivations = [worked.derivations[topic] for topic in (asked if topics else general.derivations)]
    derivations = [derivation for derivation in derivations if derivation.parts]
    if problem.has_numbers and (not topics or EXAMPLE in topics):
        parts = (*worked.setting, *worked.explained)
        derivations.append(Derivation(EXAMPLE, words("example.title"), parts))
    return Solution(worked.results, tuple(derivations), worked.runs)


def has_further_estimates(problem: Problem) -> bool:
    """Those by the method of moments, for data whose model has no prior, unless the page shows them anyway."""
    topic = topics_of(problem.model).get(_MOMENTS)
    return bool(topic and problem.has_data and not problem.model.priors and not topic.wanted(problem))


def further_estimates(problem: Problem) -> Mapping[str, Result]:
    return SymbolicSolution(problem.model, [_MOMENTS], like=problem, shown=False).worked(problem).results


class Worked(Struct, frozen=True):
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
        return tuple(self._example.setting()) if self._example.problem.has_numbers else ()

    @property
    def explained(self) -> tuple[Part, ...]:
        """The numbers of all topics, each followed by what it means."""
        model = self._example.problem.model
        return tuple(self._example.parts(self.derivations, lambda topic: meanings(topic, self.results, model)))

    def parts(self, topics: Collection[str]) -> tuple[Part, ...]:
        """The judged table and rows of numbers."""
        return tuple(self._example.parts(topics))


class _DerivedTopic(Struct, frozen=True):
    """A topic as derived: what its method returned, or else the obstacle that it met."""

    derivation: Derivation
    evaluations: tuple[Evaluation, ...]
    context: Context
    outcome: Any = None
    obstacle: OutOfReachError | None = None


class SymbolicSolution:
    """A model's topics, each derived once after those that it needs, to be worked for any data.

    ``topics`` and ``strict`` are as in ``work_out``. ``derivations`` is in teaching order, prerequisites included.
    ``like`` is a problem of the kind to be worked: it tells which topics are wanted, and which unknowns are tested.
    ``concise`` and ``shown`` are as in ``Analysis``.
    """

    def __init__(
        self,
        model: Model,
        topics: Sequence[str] | None = None,
        strict: bool = False,
        like: Problem | None = None,
        concise: bool = False,
        shown: bool = True,
        judge: Judge = judge,
    ) -> None:
        for topic in topics or ():
            if topic not in TOPICS:
                hint = suggestion(topic, TOPICS)
                key = "syllabus.misspelt" if hint else "syllabus.unknown"
                raise InputError(words(key, topic=repr(topic), hint=hint, topics=", ".join(TOPICS)))
        self.model, self._topics, self._judge = model, topics_of(model), judge
        like = like or Problem(model, {}, None, {})
        self._analysis, self._strict = Analysis(model, like.null, concise, shown), strict
        self._derived: dict[str, _DerivedTopic] = {}
        asked = [topic for topic in topics or () if topic != EXAMPLE]
        for topic in asked or [name for name, topic in self._topics.items() if topic.wanted(like)]:
            if not self._include(topic) and asked:
                raise InputError(words("syllabus.not_applicable", topic=topic))
        self.derivations: Mapping[str, Derivation] = {
            topic: self._derived[topic].derivation for topic in self._topics if topic in self._derived
        }

    def including(self, topic: str) -> "SymbolicSolution":
        """A copy that also works this topic, if it applies, without deriving again what it builds on."""
        wider = copy(self)
        wider._derived = dict(self._derived)
        wider._include(topic)
        return wider

    def needs(self, topic: str) -> list[str]:
        """All that the topic builds on, in teaching order, and then the topic itself."""
        needed = {topic}.union(*map(self.needs, self._topics[topic].needs))
        return [name for name in self._topics if name in needed]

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
            inherited = next((obstacles[need] for need in self._topics[name].needs if need in obstacles), None)
            if obstacle := inherited or self._run(name, example) or derived.obstacle:
                obstacles[name] = obstacle
                _leave_blank(example, name, obstacle)
            if not obstacle:
                derivations[name] = derived.derivation
            elif isinstance(obstacle, _MissingLibraryError):  # which puts no step in doubt
                derivations[name] = replace(derived.derivation, parts=(*derived.derivation.parts, *obstacle.args))
            else:
                derivations[name] = _withheld(name, None if inherited else obstacle)
        return Worked(derivations, example)

    def _include(self, name: str) -> bool:
        """Whether the topic applies."""
        if name in self._topics and name not in self._derived and all(map(self._include, self._topics[name].needs)):
            with suppress(NotApplicableError):
                self._derived[name] = self._derive(name)
        return name in self._derived

    def _derive(self, name: str) -> _DerivedTopic:
        topic = self._topics[name]
        earlier = [self._derived[need] for need in topic.needs]
        context = reduce(Context.joined, (derived.context for derived in earlier), self.model.context)
        if inherited := next((derived.obstacle for derived in earlier if derived.obstacle), None):
            return _DerivedTopic(_withheld(name, None), (), context, obstacle=inherited)
        inputs = [derived.outcome for derived in earlier]
        board = Board(context, wholes(*self.model.unknowns), judge=self._judge)
        try:
            if not topic.applies(self._analysis, *inputs):
                raise NotApplicableError
            outcome = topic.derive(board, self._analysis, *inputs)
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
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] != "scipy":
                raise
            return _MissingLibraryError(words("board.needs_scipy"))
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
    by_unknown = {name_of(unknown): blank for unknown in model.unknowns}
    example.withdraw(name)
    if name in ("em", "mle") and model.priors and model.estimated:
        example.results["mle"] = {name_of(unknown): blank for unknown in model.estimated}
    elif name in _ESTIMATES or (model.priors and name in _BY_UNKNOWN):
        example.results[name] = by_unknown
    elif name == "confidence_interval":
        example.results[name] = {"wald": by_unknown, "exact": by_unknown}
    elif name == "tests":
        example.results[name] = {test: {"statistic": blank, "p_value": blank} for test in TESTS}
    elif model.priors and name in _SINGLE:
        example.results[name] = blank
