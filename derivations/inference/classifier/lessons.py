"""The classifier's topics in teaching order."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from derivations.inference.classifier import example, model
from derivations.inference.classifier.estimates import maximum_likelihood
from derivations.inference.classifier.likelihood import derive_likelihood, factorise, state_model
from derivations.inference.classifier.logarithms import log_sum_exp
from derivations.inference.classifier.prediction import derive_posterior, derive_predictive
from derivations.inference.classifier.rule import bayes_rule
from derivations.inference.classifier.worksheet import Priors, Worksheet
from derivations.inference.core.board import Board
from derivations.inference.core.solution import Quantity, Result, Solution
from derivations.phrases import words
from derivations.proof.derivation import Derivation
from derivations.reading.data.examples import Examples
from derivations.terms.context import Context

_GENERAL = {
    "rule": bayes_rule,
    "model": state_model,
    "likelihood": derive_likelihood,
    "factorisation": factorise,
    "mle": maximum_likelihood,
    "posterior": derive_posterior,
    "predictive": derive_predictive,
    "log_sum_exp": log_sum_exp,
}
# The topic whose results another builds on.
_NEEDS = {"factorisation": "likelihood", "mle": "likelihood", "posterior": "likelihood", "log_sum_exp": "predictive"}
_WORKED = {
    "counts": example.counts,
    "plug_in": example.plug_in,
    "smoothed": example.smoothed,
    "underflow": example.underflow,
}
GENERAL_TOPICS, WORKED_TOPICS = tuple(_GENERAL), tuple(_WORKED)


def classify(
    table: Examples,
    priors: Priors | None = None,
    case: Sequence[bool] | None = None,
    topics: Collection[str] = WORKED_TOPICS,
) -> Solution:
    """The worked example of a table. The default priors add one to every count.

    A result has an entry for each class, or a row of these for each feature, in the table's order.
    """
    sheet = Worksheet(table, priors or Priors(), case)
    possible = [topic for topic in _WORKED if case is not None or topic != "underflow"]
    # Every result is worked out; only the demonstration of underflow yields none, and can be spared.
    derivations = [_worked(t, sheet) for t in possible if t in topics or t != "underflow"]
    return Solution(_results(sheet), tuple(each for each in derivations if each.topic in topics))


def general(topic: str) -> Derivation:
    """A derivation for any numbers of classes, features and examples."""
    return _derivation(topic, _general(topic))


@cache
def _general(topic: str) -> Board:
    board = Board(_general(_NEEDS[topic]).context if topic in _NEEDS else model.MODEL.context, model.UNKNOWNS)
    _GENERAL[topic](board)
    return board


def _worked(topic: str, sheet: Worksheet) -> Derivation:
    board = Board(Context(), model.UNKNOWNS)
    _WORKED[topic](board, sheet)
    return _derivation(topic, board)


def _derivation(topic: str, board: Board) -> Derivation:
    return Derivation(topic, words(f"classifier.{topic}"), tuple(board.parts))


def _results(sheet: Worksheet) -> Mapping[str, Result]:
    found = sheet.quantities
    results: dict[str, Result] = {
        "classes": list(sheet.table.classes),
        "features": list(sheet.table.features),
        "counts": {"N": found[model.class_count], "M": found[model.feature_count]},
        "mle": {"pi": found[model.pi_hat], "theta": found[model.theta_hat]},
        "posterior_mean": {"pi": found[model.pi_bar], "theta": found[model.theta_bar]},
    }
    if sheet.case is not None:
        results["plug_in"] = found.get(example.plug_in_chance, Quantity(note=words("classified.undefined")))
        results["predictive"] = found[example.smoothed_chance]
    return results
