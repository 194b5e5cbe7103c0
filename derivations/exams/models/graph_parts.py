"""The parts of a question on groups, several samples or latent variables, and those on Gibbs, EM or mean field."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from msgspec.structs import replace
from sympy import Expr, Tuple

from derivations.errors import InputError
from derivations.exams.drawing.chance import RejectedDrawError
from derivations.exams.models.graph_formulas import formula_task
from derivations.exams.models.graph_requests import Request, Value, values_of, wanted_of
from derivations.exams.models.graph_working import numbers_for, places_for
from derivations.exams.questions.givens import blocks_of
from derivations.exams.questions.question import Found, FoundArray, Task, choice_task, numerical_task
from derivations.exams.questions.results import FORMULA
from derivations.exams.scheme.milestones import Milestones, Section, in_numbers
from derivations.exams.scheme.mistakes import Expected, range_of
from derivations.families.catalogue import FAMILIES
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.topics.syllabus import SymbolicSolution, Worked
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Display, Part, Step, Table
from derivations.teaching.pages.filling import fill, joined
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import owner
from render.document import Text, plain_text


class GraphParts:
    """``needs`` are the unknowns that must have a present value, and so must the ``conditions``, unless it is drawn."""

    def __init__(
        self, requests: Sequence[Request], general: SymbolicSolution, has_data: bool, tolerance: Fraction
    ) -> None:
        self._requests, self._general, self._model, self._tolerance = requests, general, general.model, tolerance
        results = general.worked(pose(self._model)).results if requests else {}
        shares = dict(self._shares())
        working = {name: [part for _, parts in sections for part in parts] for name, sections in shares.items()}
        self._derivations = {name: blocks_of(parts) for name, parts in working.items()}
        choose = Milestones([part for parts in working.values() for part in parts], self._model)
        self._milestones = {name: choose(each, name.endswith(FORMULA) or not has_data) for name, each in shares.items()}
        self._expected: dict[str, Expected] = {}
        self._fixed: dict[str, Task] = {}
        self.conditions: set[Expr] = set()
        self.needs: set[Expr] = set()
        for request in requests:
            found = self._found(request, results)
            values = [] if isinstance(found, str) else values_of(request, found)
            spellings = [value.spelling for value in values if value.spelling]
            ranges = [range_of(request.path[0], value.unknown, general) for value in values]
            expected = self._expected[request.name] = Expected(
                request.path[0], request.topic, general, spellings, (), ranges
            )
            if isinstance(found, str):
                self._fixed[request.name] = self._family_task(request, found)
            elif request.name.endswith(FORMULA) or not has_data:
                task = formula_task(request, values, self._what(request), general, self._derivations[request.name])
                self._fixed[request.name] = expected.in_formulas(task, [value.quantity for value in values], {})
            elif request.topic == "em":
                self.needs |= set(self._model.estimated)
            elif not request.is_at_the_end:
                formulas = Tuple(*(value.quantity.expr or 0 for value in values))
                self.conditions |= {unknown for unknown in self._model.unknowns if depends(formulas, unknown)}

    @property
    def needs_a_start(self) -> bool:
        """Without one, nothing says which component of a mixture is the first."""
        asks_for_the_end = any(each.is_at_the_end and each.name not in self._fixed for each in self._requests)
        return asks_for_the_end and any(label in self._model.latent for label in self._model.labels)

    def tasks(self, problem: Problem, worked: Worked) -> Iterator[Task]:
        shown: list[Part] = []
        for request in self._requests:
            if request.name in self._fixed:
                yield replace(self._fixed[request.name], milestones=self._milestones[request.name])
                continue
            values = values_of(request, request.found_in(worked.results))
            _require_numbers(request, values)
            numbers = [part for part in self._numbers(request, worked) if part not in shown]
            shown += numbers
            solution = [
                *self._derivations[request.name],
                *blocks_of([words("exam_key.numbers"), *numbers] if numbers else []),
            ]
            right, labelled = [value.quantity for value in values], partial(self._labelled, request, values)
            task = numerical_task(request.name, (), solution, labelled(right), self._tolerance)
            task = replace(task, milestones=self._milestones[request.name], ending=in_numbers(numbers))
            task = replace(task, prompt=self._prompt(request, problem), notes=self._notes(request))
            cells = (cell for part in numbers if isinstance(part, Table) for cell in part.rows[0])
            rows = (row for part in numbers if isinstance(part, Display) for row in part.steps)
            contexts = (step.context for step in (*cells, *rows) if isinstance(step, Step))
            context = reduce(Context.joined, contexts, Context(values={**problem.values, **problem.state}))
            yield self._expected[request.name].in_numbers(task, right, labelled, context)

    def _labelled(
        self, request: Request, values: Sequence[Value], quantities: list[Quantity]
    ) -> list[Found | FoundArray]:
        values = [replace(value, quantity=each) for value, each in zip(values, quantities, strict=True)]
        return [number for value in values for number in value.numbers(value.label(request, self._model))]

    def _found(self, request: Request, results: Any) -> Result:
        found, key = request.found_in(results), ".".join(request.path)
        parts = (
            part for topic in self._general.needs(request.topic) for part in self._general.derivations[topic].parts
        )
        why = [part for part in parts if isinstance(part, Phrase) and part.key == "board.out_of_reach"]
        if why or (found is None and not request.is_of_a_family):
            raise InputError(": ".join(map(str, (words("exam_draw.no_result", result=key), *why))))
        if not (isinstance(found, str) or values_of(request, found)):
            raise InputError(words("exam_graph.no_family", result=key))
        return found

    def _shares(self) -> Iterator[tuple[str, list[Section]]]:
        """Each part's derivation, without what an earlier part has shown."""
        shown: set[tuple[str, int]] = set()
        for request in self._requests:
            working: list[Section] = []
            for topic in self._general.needs(request.topic)[1:]:
                if topic == "elbo" and request.path[0] != "elbo":
                    continue
                parts = self._general.derivations[topic].parts
                unknowns = self._model.unknowns if request.is_at_the_end else request.unknowns
                places = sorted(places_for(unknowns, parts, self._arguments(topic)))
                working.append((topic, [parts[place] for place in places if (topic, place) not in shown]))
                shown |= {(topic, place) for place in places}
            yield request.name, working

    def _arguments(self, topic: str) -> set[Expr]:
        """The names of the factors' arguments, which one factor uses without the others' updates."""
        has_factors = topic == "mean_field" and len(self._general.derivations[topic].parts) > 1
        factors = self._general.outcome(topic).factors.values() if has_factors else ()
        return {owner(name) for factor in factors for name in factor.distribution.arguments.values()}

    def _numbers(self, request: Request, worked: Worked) -> Iterator[Part]:
        topics = self._general.needs(request.topic)[1:]
        if request.is_at_the_end or request.topic not in ("gibbs", "em"):
            yield from (part for topic in topics for part in worked.parts([topic]))
            return
        parts, algorithm = worked.parts([request.topic]), self._general.outcome(request.topic)
        if request.topic == "gibbs":
            yield from numbers_for(algorithm.factors[request.unknowns[0]].distribution.arguments.values(), parts)
            return
        yield from numbers_for([name for each in algorithm.e_step for name in each.names], parts)
        names = [algorithm.successors[unknown] for unknown in request.unknowns]
        for each in reversed(algorithm.m_step):
            if depends(Tuple(*(algorithm.context.definitions.get(name, name) for name in names)), *each.names):
                names += each.names
        yield from numbers_for(names, parts)

    def _family_task(self, request: Request, family: str) -> Task:
        options = sorted({family, *(name for name, each in FAMILIES.items() if each.rank is FAMILIES[family].rank)})
        prompt = words("exam_graph.family", what=self._what(request))
        return choice_task(request.name, prompt, self._derivations[request.name], options, family)

    def _prompt(self, request: Request, problem: Problem) -> Text:
        if request.is_at_the_end:
            key = "exam_graph.from_the_state" if problem.state else "exam_graph.at_the_end"
        else:
            key = f"exam_graph.find_{request.topic}" if request.topic in ("gibbs", "em") else "exam_ask.number"
        return fill(words(key, what=self._what(request)))

    def _notes(self, request: Request) -> Text:
        sentences = list(wanted_of(request, self._model))
        plates = (plate for unknown in request.unknowns for plate in self._model.variable(unknown).plates)
        if request.path[0] not in ("elbo", "evidence") and (indices := tuple(dict.fromkeys(p[0] for p in plates))):
            sentences.append(words("exam_graph.for_each", indices=indices))
        return joined(map(fill, sentences))

    def _what(self, request: Request) -> Phrase:
        result = request.path[0]
        is_own = result in ("gibbs", "em", "mean_field", "elbo", "posterior")
        is_whole = result in ("gibbs", "mean_field", "posterior")
        theta = tuple(self._model.draw(u) if is_whole and not isinstance(u, Matrix) else u for u in request.unknowns)
        return words(f"exam_graph.{result}" if is_own else f"exam_result.{result}", theta=theta)


def _require_numbers(request: Request, values: Sequence[Value]) -> None:
    def is_complete(value: Any) -> bool:
        return all(map(is_complete, value)) if isinstance(value, list) else value is not None

    if not values:
        raise RejectedDrawError(words("exam_draw.no_value", name=request.name, why=""))
    for quantity in (value.quantity for value in values):
        if not is_complete(quantity.value):
            why = plain_text(fill(quantity.note or ""))
            raise RejectedDrawError(words("exam_draw.no_value", name=request.name, why=why))
        if quantity.value == 0 and quantity.log_value is not None:
            raise RejectedDrawError(words("exam_draw.too_small", name=request.name))
