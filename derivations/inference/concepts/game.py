"""The number game from start to finish: examples and a space in, a solution out."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Integer

from derivations.compute.digits import is_readable
from derivations.errors import InputError
from derivations.inference.concepts import predicting, theory, weighing
from derivations.inference.concepts.belief import Belief
from derivations.inference.concepts.model import N
from derivations.inference.concepts.sheet import Sheet
from derivations.inference.concepts.space import Hypothesis, Space
from derivations.inference.core.board import Board
from derivations.inference.core.example import with_value
from derivations.inference.core.solution import Quantity, Result, Solution
from derivations.inference.core.worked import equation, logarithm_of
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Derivation, Display, Part
from derivations.reading.syntax.spelling import nearest

TOPICS = ("prior", "likelihood", "posterior", "odds", "estimates", "convergence", "predictive", "plug_in", "mixture")

_MOST_LISTED = 40  # examples
_LONGEST_EXACT = 1000  # characters


class _Topic(Struct, frozen=True):
    general: Callable[[Board], None] | None
    worked: Callable[[Sheet], None]


def play(
    data: Sequence[int],
    space: Space,
    at: int | None = None,
    compare: Sequence[str] = (),
    topics: Collection[str] | None = None,
    with_theory: bool = True,
) -> Solution:
    """Every result, and the derivations of these topics: each in general, and then with the numbers.

    ``at`` is a new number to ask about, and ``compare`` names two hypotheses to weigh against each other.
    """
    belief = Belief(data, space)
    if at is not None and at not in space.numbers:
        raise InputError(words("concept_error.at_outside", at=at, largest=space.largest))
    syllabus = _syllabus(belief, at, _pair(belief, compare))
    for name in set(topics or ()) - syllabus.keys():
        raise InputError(
            words("concept_error.needs_both" if name == "mixture" else "concept_error.needs_two", topic=name)
        )

    derivations = []
    setting = [_setting(data)]
    for name in syllabus if topics is None else topics:
        topic = syllabus[name]
        parts: list[Part] = []
        if with_theory and topic.general:
            topic.general(Board(theory.CONTEXT, (), parts))
            parts.append(Display(()))  # the numbers start a paragraph of their own
        if name != "prior" and setting:  # the data are stated once, where they are first used
            parts.append(setting.pop())
        topic.worked(Sheet(belief, parts))
        derivations.append(Derivation(name, words(f"concept_{name}.title"), tuple(parts)))
    return Solution(_results(belief, at), tuple(derivations))


def _syllabus(belief: Belief, at: int | None, pair: weighing.Pair | None) -> dict[str, _Topic]:
    is_mixed = belief.space.has_rules and belief.space.has_intervals
    topics = {
        "prior": _Topic(None, weighing.the_prior),
        "likelihood": _Topic(theory.strong_sampling, lambda sheet: weighing.size_principle(sheet, pair)),
        "posterior": _Topic(theory.bayes_rule, weighing.the_posterior),
        "odds": _Topic(theory.odds, lambda sheet: weighing.the_odds(sheet, pair)) if pair else None,
        "estimates": _Topic(theory.estimates, predicting.the_estimates),
        "convergence": _Topic(theory.convergence, predicting.as_data_arrive),
        "predictive": _Topic(theory.averaging, lambda sheet: predicting.the_predictive(sheet, at)),
        "plug_in": _Topic(theory.plugging_in, predicting.against_plug_in),
        "mixture": _Topic(theory.mixture, weighing.rules_or_intervals) if is_mixed else None,
    }
    return {name: topic for name, topic in topics.items() if topic}


def _pair(belief: Belief, names: Sequence[str]) -> weighing.Pair | None:
    """The two that are named, or else the most probable hypothesis and the one that best challenges it."""
    if names:
        if len(names) != 2 or names[0] == names[1]:
            raise InputError(words("concept_error.not_a_pair"))
        return _called(belief, names[0]), _called(belief, names[1])
    best, *others = belief.consistent
    challengers = [hypothesis for hypothesis in belief.smallest if hypothesis.size < best.size] or others
    return (best, challengers[0]) if challengers else None


def _called(belief: Belief, name: str) -> Hypothesis:
    known = {called: each for each in belief.space.hypotheses for called in (each.alias, each.name)}
    if name not in known:
        near = nearest(name, [hypothesis.name for hypothesis in belief.consistent])
        key = "concept_error.misspelt" if near else "concept_error.no_such_hypothesis"
        raise InputError(words(key, name=name, near=near or ""))
    if missing := [number for number in belief.data if number not in known[name].members]:
        raise InputError(words("concept_error.inconsistent", name=name, number=missing[0]))
    return known[name]


def _setting(data: Sequence[int]) -> Phrase:
    count = equation(N, Integer(len(data)))
    if len(data) > _MOST_LISTED:
        return words("concept.long_data", count=count)
    return words("concept.data" if data[1:] else "concept.one_datum", count=count, data=", ".join(map(str, data)))


def _results(belief: Belief, at: int | None) -> dict[str, Result]:
    results: dict[str, Result] = {
        "posterior": [_entry(hypothesis, belief.probability(hypothesis)) for hypothesis in belief.consistent],
        "map": [hypothesis.name for hypothesis in belief.most_probable],
        "mle": [hypothesis.name for hypothesis in belief.smallest],
        "evidence": replace(_quantity(belief.evidence), log_value=logarithm_of(belief.evidence)),
        "rules": _quantity(belief.probability(*belief.rules)),
        "predictive": [float(chance) for chance in belief.predictive.values()],
        "plug_in": [float(answer) for answer in belief.plug_in.values()],
    }
    return results if at is None else results | {"predictive_at": _quantity(belief.predictive[at])}


def _entry(hypothesis: Hypothesis, chance: Expr) -> Result:
    exact = str(chance) if is_readable(chance, _LONGEST_EXACT) else None
    return {"name": hypothesis.name, "value": float(chance), "exact": exact, "size": hypothesis.size}


def _quantity(number: Expr) -> Quantity:
    return with_value(Quantity(), number)
