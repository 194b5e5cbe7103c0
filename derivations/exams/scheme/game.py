"""The steps that carry marks in the number game, and the answers that its usual confusions lead to."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from sympy import Abs, Add, Expr, Integer, S, Symbol

from derivations.compute.digits import rounded
from derivations.exams.questions.givens import blocks_of
from derivations.exams.questions.question import Found, Milestone, Task
from derivations.exams.scheme.mistakes import with_wrong_numbers, with_wrong_options
from derivations.inference.concepts.belief import Belief, Kind, kinds_of
from derivations.inference.concepts.space import Hypothesis
from derivations.notation import arrange
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Part, Table

_MOST_ROWS = 4


def with_game_scheme(tasks: Sequence[Task], belief: Belief, at: int | None) -> tuple[Task, ...]:
    size = Abs(Symbol("h"), evaluate=False)
    likelihood = words(
        "exam_scheme.consistent", h=Symbol("h"), size=size, likelihood=arrange(size ** -len(belief.data))
    )
    unpaid: dict[str, list[Part]] = {
        "likelihood": [likelihood],
        "posterior": [_leaders(belief), words("exam_scheme.weighed")],
    }
    marked = []
    for task in tasks:
        stages = [stage for stage in unpaid if stage == "likelihood" or task.name != "mle"]
        milestones = tuple(Milestone(stage, blocks_of(unpaid.pop(stage))) for stage in stages)
        ending = blocks_of([words("exam_scheme.averaged", x=str(at))] if task.name == "predictive" else [])
        marked.append(_with_mistakes(replace(task, milestones=milestones, ending=ending), belief, at))
    return tuple(marked)


def _leaders(belief: Belief) -> Table:
    header = tuple(words(f"exam_scheme.column_{name}") for name in ("leaders", "size", "prior", "posterior"))
    leaders = belief.consistent[:_MOST_ROWS]
    return Table(
        header, tuple((h.name, Integer(h.size), rounded(h.prior), rounded(belief.probability(h))) for h in leaders)
    )


def _with_mistakes(task: Task, belief: Belief, at: int | None) -> Task:
    count = len(belief.data)
    weights: dict[str, Callable[[Kind], Expr]] = {
        "flat_prior": lambda kind: S.One / kind.size**count,
        "one_example": lambda kind: kind.prior / kind.size,
        "no_size": lambda kind: kind.prior,
    }
    if task.name == "mle":
        return with_wrong_options(task, [(words("exam_mistake.with_prior"), belief.consistent[0].name)])
    if task.name == "map":
        return with_wrong_options(task, _winners(belief, weights))
    numbers = _numbers(task.name, belief, at, weights)
    found = (
        (words(f"exam_mistake.{cause}"), [Found((), number if number.is_Integer else None, float(number))])
        for cause, number in numbers
    )
    return with_wrong_numbers(task, found)


def _winners(belief: Belief, weights: dict[str, Callable[[Kind], Expr]]) -> Iterator[tuple[Phrase, str]]:
    kinds = kinds_of(belief.consistent)
    for cause, weight in weights.items():
        best = max(kinds, key=weight)
        yield words(f"exam_mistake.{cause}"), next(h.name for h in belief.consistent if (h.prior, h.size) == best)


def _numbers(
    result: str, belief: Belief, at: int | None, weights: dict[str, Callable[[Kind], Expr]]
) -> Iterator[tuple[str, Expr]]:
    def mass(hypotheses: Sequence[Hypothesis], weight: Callable[[Kind], Expr]) -> Expr:
        return Add(*(count * weight(kind) for kind, count in kinds_of(hypotheses).items()))

    best = belief.consistent[0]
    if result == "evidence":
        yield "best_only", belief.joint(best)
        yield from ((cause, mass(belief.consistent, weight)) for cause, weight in weights.items())
        return
    counted: Sequence[Hypothesis] = [best]
    if result == "predictive" and at is not None:
        counted = belief.holding(at)
        yield "best_only", belief.plug_in[at]
    else:
        yield "not_normalised", belief.joint(best)
    yield from ((cause, mass(counted, weight) / mass(belief.consistent, weight)) for cause, weight in weights.items())
