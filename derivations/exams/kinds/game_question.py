"""A question on the number game."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from derivations.errors import InputError, about
from derivations.exams.drawing.chance import RejectedDrawError, pick, pick_size, pick_weighted
from derivations.exams.key.specification import GameSpec
from derivations.exams.questions.givens import blocks_of, unmarked
from derivations.exams.questions.model_draws import typed_in
from derivations.exams.questions.question import Found, Question, Task, choice_task, numerical_task
from derivations.exams.scheme.game import with_game_scheme
from derivations.inference.concepts import theory
from derivations.inference.concepts.belief import Belief
from derivations.inference.concepts.game import play
from derivations.inference.concepts.sheet import runs
from derivations.inference.concepts.space import Hypothesis
from derivations.inference.concepts.space_file import BUILT_IN, read_space
from derivations.inference.core.board import Board
from derivations.phrases import words
from derivations.proof.derivation import Part, Table
from derivations.teaching.notes.concept import examples_in
from derivations.teaching.pages.arguments import one_of
from derivations.teaching.pages.reply import result_json
from render.document import Block

_POSTERIOR = ("likelihood", "posterior")
# What each result builds on, and the general argument for each of these topics.
_TOPICS = {
    "evidence": _POSTERIOR,
    "posterior": _POSTERIOR,
    "mle": ("likelihood",),
    "map": (*_POSTERIOR, "estimates"),
    "predictive": (*_POSTERIOR, "predictive"),
}
_THEORY = {
    "likelihood": theory.strong_sampling,
    "posterior": theory.bayes_rule,
    "estimates": theory.estimates,
    "predictive": theory.averaging,
}
_DOUBT = 0.01  # the least chance, either way, for a number to be worth asking about
_MOST_INTERVALS = 8  # among the options


class GameQuestions:
    def __init__(self, spec: GameSpec, folder: Path) -> None:
        self._spec = spec
        with about("concept"):
            self._space = space = read_space(spec.concept, folder)
        with about("ask"):
            needs = [_TOPICS[one_of(tuple(_TOPICS), name, "result")] for name in spec.ask]
        self._topics = list(dict.fromkeys(topic for topics in needs for topic in topics))
        self._data = None if spec.data is None else examples_in(typed_in(spec.data, "data", folder))
        self._truths = space.hypotheses
        if spec.truth is not None:
            with about("truth"):
                truth = next((rule.name for rule in space.rules if rule.alias == spec.truth), spec.truth)
                name = one_of(tuple(rule.name for rule in space.rules), truth, "concept")
            self._truths = tuple(hypothesis for hypothesis in space.hypotheses if hypothesis.name == name)
        if spec.at is not None and spec.at not in space.numbers:
            raise InputError(words("exam_draw.outside", at=spec.at, largest=space.largest))
        self._theory = {topic: _argued(topic) for topic in self._topics}
        (prior,) = play([min(space.hypotheses[0].members)], space, topics=["prior"]).derivations
        members = Table(
            (words("concept.rules"), words("exam_game.members")),
            tuple((rule.name, runs(rule.members, most=space.largest)) for rule in space.rules),
        )
        # A lecturer's own names need not tell the members.
        meanings = words("exam_game.powers") if spec.concept in BUILT_IN else members
        self._rules = unmarked(blocks_of([words("exam_game.rules"), *prior.parts, meanings]))

    def __call__(self, random: Random) -> Question:
        data = self._data or self._examples(random)
        with about("data"):
            belief = Belief(data, self._space)
        at = self._new_number(belief, random) if "predictive" in self._spec.ask else None
        solution = play(data, self._space, at, topics=self._topics, with_theory=False)
        unshown = {each.topic: [*self._theory[each.topic], *blocks_of(each.parts)] for each in solution.derivations}
        tasks = tuple(
            self._task(name, belief, at, [block for topic in _TOPICS[name] for block in unshown.pop(topic, ())])
            for name in self._spec.ask
        )
        tasks = with_game_scheme(tasks, belief, at)
        examples = blocks_of([words("exam_game.examples", data=tuple(map(str, data)))])
        results = {name: result_json(solution.results[name]) for name in ("map", "mle", "evidence")}
        return Question([*self._rules, *examples], tasks, {} if at is None else {"at": at}, list(data), results)

    def _examples(self, random: Random) -> tuple[int, ...]:
        assert self._spec.size is not None
        members = sorted(self._truths[pick_weighted([each.prior for each in self._truths], random)].members)
        return tuple(members[pick(random, len(members))] for _ in range(pick_size(random, self._spec.size)))

    def _new_number(self, belief: Belief, random: Random) -> int:
        if self._spec.at is not None:
            return self._spec.at
        if not (open_numbers := [x for x, chance in belief.predictive.items() if _DOUBT < chance < 1 - _DOUBT]):
            raise RejectedDrawError(words("exam_draw.no_doubt"))
        return open_numbers[pick(random, len(open_numbers))]

    def _task(self, name: str, belief: Belief, at: int | None, solution: list[Block]) -> Task:
        prompt = words(f"exam_game.{name}", x=str(at))
        if self._data is None and not belief.consistent[1:]:
            raise RejectedDrawError(words("exam_draw.one_hypothesis"))
        if name in ("mle", "map"):
            best, *tied = belief.smallest if name == "mle" else belief.most_probable
            if tied:
                raise RejectedDrawError(
                    words("exam_draw.hypotheses_tie", first=best.name, second=tied[0].name, result=name)
                )
            return choice_task(name, prompt, solution, list(self._options(belief, best)), best.name)
        if at is not None and name == "predictive":
            number = belief.predictive[at]
        else:
            number = belief.evidence if name == "evidence" else belief.probability(belief.consistent[0])
        found = Found((), number if number.is_Rational else None, float(number))
        return numerical_task(name, prompt, solution, [found], self._spec.tolerance)

    def _options(self, belief: Belief, best: Hypothesis) -> Iterator[str]:
        yield from (rule.name for rule in self._space.rules)
        intervals = [each for each in belief.consistent if not each.is_rule][:_MOST_INTERVALS]
        yield from sorted({each.name for each in (*intervals, best) if not each.is_rule})


def _argued(topic: str) -> list[Block]:
    parts: list[Part] = []
    _THEORY[topic](Board(theory.CONTEXT, (), parts))
    return blocks_of(parts)
