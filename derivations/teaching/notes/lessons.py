"""What a chapter's blocks about models ask for, each question worked out once."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from sympy import Expr, Indexed, Symbol, Tuple

from derivations.errors import InputError
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Solution
from derivations.inference.topics.syllabus import EXAMPLE, TOPICS, work_out
from derivations.inference.topics.topics import topics_of
from derivations.models.model import Model
from derivations.notation import arrange
from derivations.phrases import words
from derivations.proof.derivation import Derivation, Step
from derivations.proof.judge import Verdict, given
from derivations.teaching.notes.blocks import located
from derivations.teaching.notes.model_block import Question, Request
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term


class Lessons:
    """An exercise is worked out apart, so that its numbers stay out of the worked examples of other blocks."""

    def __init__(self, path: Path, requests: Sequence[Request], columns: Collection[str]) -> None:
        self.path, self._columns, self.requests = path, columns, requests
        self.exercises = [request for request in requests if request.is_exercise]
        self.lectures = [request for request in requests if request.has_derivations and not request.is_exercise]
        self.summarised = [request for request in requests if request in self.lectures or request.is_summary_only]
        self._posed, self._worked = cache(Question.posed), cache(self._work_out)

    def problem(self, request: Request) -> Problem:
        with located(self.path, request.line):
            return self._posed(request.question)

    def solution(self, request: Request, topics: Iterable[str] | None = None) -> Solution:
        """For these topics, or else for all that this block and those that share its question show."""
        chosen = self._topics(request) if topics is None else tuple(topics)
        with located(self.path, request.line):
            return self._worked(request.question, chosen)

    def for_table(self, request: Request) -> Solution:
        """A column that no block shows is derived apart, so that its numbers stay out of the worked example."""
        columns = [column for column in self._columns if self.problem(request).model.priors or column == "mle"]
        is_at_hand = request.has_derivations and all(column in self.solution(request).results for column in columns)
        return self.solution(request, None if is_at_hand else sorted(columns) or ["model"])

    def shown(self, request: Request) -> Sequence[Derivation]:
        if not request.has_derivations:
            return ()
        derivations = self.solution(request).derivations
        for topic in request.topics:
            if not any(derivation.topic == topic for derivation in derivations):
                with located(self.path, request.line):
                    raise InputError(words("chapter_error.nothing", topic=topic))
        if request.is_exercise or not request.topics:
            return derivations
        return [each for topic in request.topics for each in derivations if each.topic == topic]

    def sharing(self, request: Request) -> list[Request]:
        """The blocks that derive something for the same model and numbers, other than exercises."""
        return [other for other in self.lectures if other.question == request.question]

    def taught(self, request: Request) -> set[str]:
        """The topics that earlier blocks have derived for the same model."""
        earlier = (r for r in self.lectures if r.line < request.line and r.question.model == request.question.model)
        return {derivation.topic for other in earlier for derivation in self.shown(other)}

    def steps(self, model: str) -> Iterator[tuple[str, Step]]:
        """The definitions and the results that the chapter's blocks reach for this model, each with its topic."""
        requests = [request for request in self.requests if request.question.model == model and request.has_derivations]
        topics = {each.topic: each for request in requests for each in self._with_needs(request)}
        # A derivation may put N_1 + N_0 for N, which is no definition of it.
        known: set[Expr] = {size for request in requests for *_, size in self.problem(request).model.samples}
        for derivation in (topics[topic] for topic in TOPICS if topic in topics and topic not in ("model", EXAMPLE)):
            for step in (*_definitions(derivation), *derivation.results):
                if step.claim.left not in known and not step.continues:
                    known.add(step.claim.left)
                    yield derivation.topic, step

    def _with_needs(self, request: Request) -> Sequence[Derivation]:
        """A block may use a name from a topic that it does not show."""
        model, derivations = self.problem(request).model, self.solution(request).derivations
        topics = {derivation.topic for derivation in derivations}
        unshown = {need for topic in topics for need in _needs(topic, model)} - topics - {"model"}
        return (*derivations, *self.solution(request, sorted(unshown)).derivations) if unshown else derivations

    def set_on(self, request: Request) -> list[Request]:
        """The exercises with the same model and numbers."""
        return [exercise for exercise in self.exercises if exercise.question == request.question]

    def is_secret(self, request: Request, topic: str) -> bool:
        """Whether an exercise asks for the topic, or may be answered from it since the lecture does not have it."""
        exercises = self.set_on(request)
        is_asked = any(topic in exercise.topics or not exercise.topics for exercise in exercises)
        lectured = (each.topic for other in self.sharing(request) for each in self.shown(other))
        return is_asked or (bool(exercises) and topic not in lectured)

    def _topics(self, request: Request) -> tuple[str, ...]:
        """None at all stand for all that apply."""
        model = self.problem(request).model
        asked = [each.topics for each in ([request] if request.is_exercise else self.sharing(request))]
        wanted = {topic for some in asked for topic in some}
        if request.is_exercise and wanted - {EXAMPLE}:
            # A solution is whole: it has what its topics build on, unless the chapter has been through that.
            needed = {need for topic in wanted for need in _needs(topic, model)}
            wanted |= {EXAMPLE, *(needed - self.taught(request) - {"model"})}
        return tuple(topic for topic in TOPICS if topic in wanted) if all(asked) else ()

    def _work_out(self, question: Question, topics: tuple[str, ...]) -> Solution:
        return work_out(self._posed(question), topics or None, strict=True)


def _definitions(derivation: Derivation) -> Iterator[Step]:
    """Of the names that outlast the derivation: those in its results, and those still defined at its end."""
    steps = list(derivation.steps)
    results = Tuple(*(step.claim.right for step in derivation.results))
    for step in steps:
        is_given = step.judgement.verdict is Verdict.GIVEN and step.claim.sign is Sign.EQUAL
        if is_given and isinstance(step.claim.left, Symbol | Indexed | Matrix) and results.has(step.claim.left):
            yield step
    for last in derivation.results[-1:] or steps[-1:]:
        for name, body in last.context.definitions.items():
            if not isinstance(name, Term):
                yield Step(Claim(name, Sign.EQUAL, arrange(body)), words("board.definition"), given(), last.context)


def _needs(topic: str, model: Model) -> Iterator[str]:
    topics = topics_of(model)
    for need in topics[topic].needs if topic in topics else ():
        yield from (need, *_needs(need, model))
