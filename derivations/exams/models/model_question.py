"""A question that asks for results of a model, as numbers or as general formulas."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from math import isclose
from pathlib import Path
from random import Random

from msgspec.structs import replace
from sympy import Eq, Expr, Function

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import InputError, about
from derivations.exams.drawing.chance import RejectedDrawError
from derivations.exams.key import record
from derivations.exams.key.specification import ModelSpec
from derivations.exams.models.formula_request import FormulaRequest
from derivations.exams.models.graph_parts import GraphParts
from derivations.exams.models.graph_requests import ITERATIVE, read_request
from derivations.exams.models.rules import rules_for
from derivations.exams.models.working import (
    derivation_of,
    in_stated_spelling,
    inside_the_range,
    numbers_of,
    sections_for,
    up_to_outcomes,
)
from derivations.exams.questions.givens import as_json, blocks_of, numbers_given, unmarked
from derivations.exams.questions.model_draws import Draws
from derivations.exams.questions.question import (
    Found,
    FoundArray,
    Milestone,
    Question,
    Task,
    choice_task,
    numerical_task,
)
from derivations.exams.questions.results import (
    AT_TRUTH,
    FORMULA,
    FUNCTIONS,
    Component,
    components,
    result_named,
    roles_of,
)
from derivations.exams.scheme.milestones import Milestones, in_numbers
from derivations.exams.scheme.mistakes import Expected, range_of, with_wrong_options
from derivations.exams.scheme.neighbours import neighbours
from derivations.families.catalogue import FAMILIES
from derivations.families.family import Rank
from derivations.inference.bayes.propriety import ImproperPosteriorError
from derivations.inference.core.arrays import designs_of, matrices_of
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.settings import NEXT
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.core.statistics import counted_values
from derivations.inference.core.worked import as_typed
from derivations.inference.topics.results import TOPIC_OF
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.models.naming import Naming
from derivations.models.support import range_without_prior
from derivations.notation import arrange
from derivations.phrases import Filling, Phrase, term, wording, words
from derivations.proof.derivation import Part
from derivations.teaching.pages.arguments import one_of
from derivations.teaching.pages.filling import fill, joined, said
from derivations.teaching.pages.places import places_in
from derivations.teaching.pages.reply import result_json
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner
from render.document import Block, Text, plain_text

_MAXIMA = ("mle", "map")
_DISTRIBUTIONS = ("posterior", "gibbs", "mean_field")
_IN_WORDS = ("cov", "var", "sd", "mean", "precision", "shape", "rate", "scale", "location", "minimum", "df")
_WITH_OWN_LABELS = ("Discrete", "Mixture")  # posteriors that are asked for by their values or components


class ModelQuestions:
    def __init__(self, spec: ModelSpec, folder: Path) -> None:
        self._spec = spec
        self._draws = Draws(spec, folder, states_truth=not set(AT_TRUTH).isdisjoint(spec.ask))
        self._model = self._draws.model
        plain = [name for name in spec.ask if self._model.is_one_sample and not name.startswith(ITERATIVE)]
        like = self._draws.like
        with about("ask"):
            requests = [read_request(name, self._model, self._draws.has_data) for name in spec.ask if name not in plain]
            self._results = {name: one_of(tuple(TOPIC_OF), name.removesuffix(FORMULA), "result") for name in plain}
            topics = [*map(TOPIC_OF.__getitem__, self._results.values()), *(request.topic for request in requests)]
            self.general = SymbolicSolution(self._model, list(dict.fromkeys(topics)), like=like, concise=True)
            self._formulas = self._asked(self.general.worked(pose(self._model)).results)
            for result in self._results.values():
                self._require(result)
            self._graph_parts = parts = GraphParts(requests, self.general, self._draws.has_data, spec.tolerance)
        self._draws.require_state(parts.needs, parts.conditions, parts.needs_a_start)
        self._statement = unmarked(blocks_of(self._as_stated(self.general.derivations["model"].parts, frozenset())))
        with about("ask"):
            self._in_general = {
                name: FormulaRequest(name, result, self._what(result, None), self.general, self._formulas[result])
                for name, result in self._results.items()
                if self._wants_formula(name)
            }
        # Beside the model, a sentence has to tie each number to its name.
        self._told = {name for name in places_in(spec.text) if spec.hide_model or name.startswith("data")}
        self._expected = {name: self._expected_for(result) for name, result in self._results.items()}
        self._milestones = cache(self._milestones_by_part)
        self._drawn: dict[object, Question] = {}
        self._derivations = cache(self._derivations_by_part)

    def __call__(self, random: Random) -> Question:
        problem = self._draws(random)
        key = tuple(problem.values.items()), problem.at, tuple(problem.at_knowns.items()), tuple(problem.state.items())
        if key not in self._drawn:
            self._drawn[key] = self._question(problem)
        return self._drawn[key]

    def _question(self, problem: Problem) -> Question:
        try:
            worked, model = self.general.worked(problem), self._model
        except ImproperPosteriorError as error:
            raise RejectedDrawError(error.args[0]) from None
        tasks, reached, outcomes = [], set[str](), self._outcomes_asked(problem)
        derived_for, results = self._derivations(outcomes), self._asked(worked.results)
        for name, result in self._results.items():
            if name in self._in_general:
                # Beside data, "in general" means in symbols. Without data, the settings are there to be put in.
                values = {} if problem.has_data else problem.values
                task = self._in_general[name].task(derived_for[name], values)
                right = [part.quantity for part in components(result, self._formulas[result], model)]
                tasks.append(self._expected[name].in_formulas(task, right, values))
                continue
            solution, rows = list(derived_for[name]), []
            if (problem.has_data or result in AT_TRUTH) and not _chosen(results[result]):
                # What an earlier part has worked out is not worked out again.
                sections = [section for section in sections_for(result, self.general) if section not in reached]
                reached.update(sections)
                rows = self._as_stated(numbers_of(sections, worked), outcomes)
                if numbers := blocks_of(rows):
                    solution += [*blocks_of([words("exam_key.numbers")]), *numbers]
            tasks.append(replace(self._task(name, results[result], solution, problem), ending=in_numbers(rows)))
        tasks = [replace(task, milestones=self._milestones(outcomes)[task.name]) for task in tasks]
        tasks = [*map(self._labelled, tasks), *self._graph_parts.tasks(problem, worked)]
        tasks.sort(key=lambda task: self._spec.ask.index(task.name))
        data = {name_of(x): list(map(as_json, problem.values.get(owner(x), ()))) for x in model.observed}
        apart = (*(size for _, _, size in model.samples), *map(owner, model.observed))
        settings = {name_of(name): as_json(value) for name, value in problem.values.items() if name not in apart}
        inputs = {name: value for name, value in problem.at_knowns.items() if isinstance(name, Matrix)}
        settings |= {name_of(name) + NEXT: as_json(value) for name, value in inputs.items()}
        if problem.truth:
            settings["truth"] = {name_of(name): as_json(value) for name, value in problem.truth.items()}
        if problem.null:
            settings["null"] = {name_of(name): as_json(value) for name, value in problem.null.items()}
        if problem.state:
            settings["from"] = {name_of(name): as_json(value) for name, value in problem.state.items()}
        as_counts = self._spec.counts is not None
        givens = list(numbers_given(problem, as_counts, self._told))
        shown, hidden = self._statement, []
        if self._spec.hide_model:
            tasks = list(map(self._without_family, tasks))
            told = (part for part in numbers_given(problem, as_counts) if part not in givens)
            shown, hidden = [], [*self._statement, *blocks_of(told)]
        return Question(
            statement=[*shown, *blocks_of(givens)],
            hidden=hidden,
            tasks=tuple(tasks),
            settings=settings | ({} if problem.at is None else {"at": as_json(problem.at)}),
            data=dict(data) if model.observed[1:] else data[name_of(model.observed[0])],
            results={name: result_json(result) for name, result in worked.results.items()},
            roles=roles_of(model),
            model=self._draws.text,
            follow_through=rules_for(tasks, self._results, results, problem),
        )

    def _asked(self, results: Mapping[str, Result]) -> dict[str, Result]:
        return {**results, **{name: result_named(name, results) for name in self._results.values()}}

    def _labelled(self, task: Task) -> Task:
        """A bare a would be the prior's, and one interval needs no name. The key stores the labels as they were."""
        result = self._results[task.name]
        if result == "posterior" and self._posterior_family() not in _WITH_OWN_LABELS:
            short = [plain_text(entry.label) for entry in task.entries]
            labels = (
                said(f"exam_label.{s}") if s in _IN_WORDS else e.label for s, e in zip(short, task.entries, strict=True)
            )
            return replace(_relabelled(task, labels), order="exam_ask.posterior_order")
        if result.endswith("information") and task.entries[1:] and len(task.entries) == len(self._model.unknowns) ** 2:
            pairs = product(self._model.unknowns, repeat=2)
            return _relabelled(task, (said("exam_label.entry", row=row, column=column) for row, column in pairs))
        if "_interval" in result and len(task.entries) == 2:
            return _relabelled(task, (said("exam_label.lower"), said("exam_label.upper")))
        return task

    def _expected_for(self, result: str) -> Expected:
        parts, general = components(result, self._formulas[result], self._model), self.general
        found = self._formulas[result]
        parameters = found.get("parameters") if result == "posterior" and isinstance(found, Mapping) else None
        spellings = list(parameters) if isinstance(parameters, Mapping) and len(parameters) == len(parts) else []
        ranges = [range_of(result, part.path[0] if part.path else None, general) for part in parts]
        return Expected(result, TOPIC_OF[result], general, spellings, neighbours(result, general), ranges)

    def _without_family(self, task: Task) -> Task:
        """The names of a distribution's parameters would tell its family, and so the model's."""
        result = task.name.removesuffix(FORMULA).partition(".")[0]
        if result not in _DISTRIBUTIONS or isinstance(task.answer, record.Choice):
            return task
        if task.name in self._results and self._posterior_family() in _WITH_OWN_LABELS:
            return task
        return replace(task, tells_order=False, notes=joined(filter(None, [task.notes, said("exam_paper.family")])))

    def _posterior_family(self) -> str:
        posterior = self._formulas["posterior"]
        assert isinstance(posterior, Mapping)
        return str(posterior["family"])

    def _outcomes_asked(self, problem: Problem) -> frozenset[Expr]:
        """The values of the next observation whose probabilities the parts ask for."""
        names = (name for name, result in self._results.items() if result == "predictive")
        outcomes = (self._outcome(None if name in self._in_general else problem.at) for name in names)
        return frozenset(outcome for outcome in outcomes if outcome is not None)

    def _sections_by_part(self, outcomes: frozenset[Expr]) -> Iterator[tuple[str, list[tuple[str, list[Part]]]]]:
        """Each part's share of the general derivations, by topic. It does not depend on the data."""
        shown = {"model"}
        for name, result in self._results.items():
            sections = [section for section in sections_for(result, self.general) if section not in shown]
            shares = {topic: derivation_of(sections, each) for topic, each in self.general.derivations.items()}
            if name in self._in_general and self._in_general[name].leaves_out_the_ends:
                shares = {topic: inside_the_range(parts) for topic, parts in shares.items()}
            stated = ((topic, self._as_stated(parts, outcomes)) for topic, parts in shares.items())
            yield name, [(topic, parts) for topic, parts in stated if parts]
            shown.update(sections)

    def _derivations_by_part(self, outcomes: frozenset[Expr]) -> dict[str, list[Block]]:
        shares = self._sections_by_part(outcomes)
        return {name: [block for _, parts in sections for block in blocks_of(parts)] for name, sections in shares}

    def _milestones_by_part(self, outcomes: frozenset[Expr]) -> dict[str, tuple[Milestone, ...]]:
        shares = dict(self._sections_by_part(outcomes))
        choose = Milestones([p for each in shares.values() for _, parts in each for p in parts], self._model)
        return {name: choose(sections, name in self._in_general) for name, sections in shares.items()}

    def _as_stated(self, parts: Iterable[Part], outcomes: frozenset[Expr]) -> list[Part]:
        return in_stated_spelling(up_to_outcomes(parts, outcomes, self._model.unknowns), self._model)

    def _require(self, result: str) -> None:
        found = self._formulas.get(result)
        if found is None:
            parts = self.general.derivations[TOPIC_OF[result]].parts
            why = [part for part in parts if isinstance(part, Phrase) and part.key == "board.out_of_reach"]
            raise InputError(": ".join(map(str, (words("exam_draw.no_result", result=result), *why))))
        if not (components(result, found, self._model) or _chosen(found)):
            raise InputError(words("exam_draw.no_family", result=result))

    def _wants_formula(self, name: str) -> bool:
        result = self._results[name]
        has_numbers = self._draws.has_truth_for(result) if result in AT_TRUTH else self._draws.has_data
        is_general = name != result or result in FUNCTIONS or not has_numbers
        return is_general and not _chosen(self._formulas[result])

    def _task(self, name: str, result: Result, solution: list[Block], problem: Problem) -> Task:
        if choice := _chosen(result):
            ranks = {Rank.NUMBER} if choice not in FAMILIES else {FAMILIES[choice].rank}
            families = (name for name, family in FAMILIES.items() if family.rank in ranks)
            options = (
                [wording("exam_ask.yes"), wording("exam_ask.no")] if isinstance(result, bool) else sorted(families)
            )
            prompt = words(f"exam_choose.{self._results[name]}")
            titles = {option: term(f"family.{option}") for option in (*options, choice)}
            task = choice_task(name, prompt, solution, list(titles.values()), titles[choice])
            family = self._model.observation.family
            return with_wrong_options(
                task, [(words("exam_mistake.family_of_the_data"), family.title)] if family else []
            )
        parts = components(name, result, self._model)
        found = [number for part in parts for number in self._numbers(name, part, problem)]
        prompt = words("exam_ask.number", what=self._what(name, problem))

        def labelled(quantities: list[Quantity]) -> list[Found | FoundArray]:
            wrong = (replace(part, quantity=each) for part, each in zip(parts, quantities, strict=True))
            return [number for part in wrong for number in part.numbers(self._model)]

        task = numerical_task(name, prompt, solution, found, self._spec.tolerance)
        return self._expected[name].in_numbers(task, [part.quantity for part in parts], labelled)

    def _numbers(self, name: str, part: Component, problem: Problem) -> Iterator[Found | FoundArray]:
        """The numbers, unless they make a poor question. What the lecturer has fixed outright is taken as meant."""
        quantity, numbers = part.quantity, part.numbers(self._model)
        inputs = (known for known in designs_of(self._model) if known.indices and known not in problem.at_knowns)
        if not numbers and name == "predictive" and (lacking := next(inputs, None)):
            raise InputError(words("exam_draw.needs_input", name=name_of(lacking) + NEXT))
        if not numbers:
            refusal = "exam_draw.needs_at" if name == "predictive" and problem.at is None else "exam_draw.no_value"
            raise RejectedDrawError(words(refusal, name=name, why=plain_text(fill(quantity.note or ""))))
        if quantity.value == 0 and quantity.log_value is not None:
            raise RejectedDrawError(words("exam_draw.too_small", name=name))
        is_drawn = self._spec.size or (name == "map" and self._spec.vary)
        # That a matrix can be inverted is a condition of the estimate, and no end of its range.
        has_remark = quantity.note and not (matrices_of(self._model) and quantity.note.key == "example.provided")
        if name in _MAXIMA and is_drawn and (has_remark or self._is_at_an_end(name, part, problem)):
            raise RejectedDrawError(words("exam_draw.boundary", name=name))
        yield from numbers

    def _is_at_an_end(self, name: str, part: Component, problem: Problem) -> bool:
        unknown, calculator = part.path[0], Calculator(Context(values=problem.values))
        if isinstance(unknown, Matrix):
            return False
        domain = range_without_prior(unknown, self._model) if name == "mle" else self._model.context.domain_of(unknown)
        if domain.integer or domain.points:
            return False
        try:
            ends = [float(end) for end in calculator.ends(domain)]
        except MissingValueError:  # the range moves with another unknown
            return False
        numbers = (number for number in part.numbers(self._model) if isinstance(number, Found))
        return any(isclose(number.value, end) for number in numbers for end in ends)

    def _what(self, result: str, problem: Problem | None) -> Filling:
        """The words for a result, as it is asked for with these numbers or in general."""
        model = self._model
        if result == "posterior":
            if (family := self._posterior_family()) in _WITH_OWN_LABELS:
                result = family.lower()
            elif not (self._formulas["conjugate"] or self._spec.hide_model):
                return words("exam_result.named_posterior", family=term(f"family.{family}"))
        elif result == "posterior_variance" and all(isinstance(unknown, Matrix) for unknown in model.unknowns):
            result = "posterior_covariance"
        elif result == "bayes_estimate" and (loss := model.loss):
            cost = Eq(Function("L")(loss.unknown, loss.action), arrange(loss.formula), evaluate=False)
            return words("exam_decision.stated_loss", theta=loss.unknown, loss=cost)
        elif result == "standard_error" and model.censoring is not None:
            return words("exam_decision.observed_error", theta=model.unknowns)
        elif result == "exponential_family":
            return _exponential_form(self._formulas[result])
        elif result == "distribution.density" or result == "kl":
            return self._of_distribution(result, problem)
        elif result == "predictive":
            return self._predicted(problem.at if problem else None)
        return words(f"exam_result.{result.replace('.', '_')}", theta=model.unknowns)

    def _of_distribution(self, result: str, problem: Problem | None) -> Filling:
        if result == "kl":
            nulls = [unknown for unknown in self._model.unknowns if owner(unknown) in self._draws.like.null]
            named = tuple(map(Naming(self._model).null, nulls or self._model.unknowns))
            return words("exam_distribution.kl") if problem else words("exam_distribution.kl_formula", nulls=named)
        names = tuple(self._model.derived)
        if problem and problem.at is not None:
            return words("exam_distribution.density_at", names=names, value=as_typed(problem.at))
        return words("exam_distribution.density", names=names)

    def _outcome(self, at: Expr | None) -> Expr | None:
        """The next observation: the one that is given, or else the first that the predictive works out."""
        if at is None and (values := counted_values(self._model)):
            return values[-1] if len(values) == 2 else values[0]
        return at

    def _predicted(self, at: Expr | None) -> Filling:
        support, at = self._model.observation.support, self._outcome(at)
        if at is None:
            return words("exam_result.predictive")
        key = "exam_result.next_is" if support.integer or support.points else "exam_result.density_at"
        return words(key, value=as_typed(at, self._model.observation.variate))


def _relabelled(task: Task, labels: Iterable[Text]) -> Task:
    return replace(task, entries=tuple(replace(e, label=label) for e, label in zip(task.entries, labels, strict=True)))


def _exponential_form(form: Result) -> Filling:
    """The statistics and the base measure are given, since only they make the answer unique."""
    assert isinstance(form, Mapping)
    statistics, base = form["sufficient_statistic"], form["base_measure"]
    if not (isinstance(statistics, list) and isinstance(base, Quantity)):
        raise InputError(words("exam_draw.no_result", result="exponential_family"))
    formulas = tuple(each.formula for each in statistics if isinstance(each, Quantity))
    return words("exam_distribution.exponential_family", statistics=formulas, base=base.formula)


def _chosen(result: Result) -> str | None:
    """The answer in words, if the result is a yes, a no or one family."""
    if isinstance(result, Mapping) and len(result) == 1:
        return _chosen(*result.values())
    if isinstance(result, bool):
        return wording("exam_ask.yes" if result else "exam_ask.no")
    return result if isinstance(result, str) else None
