"""The results that a student gives in place of the one that was asked for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from sympy import Expr

from derivations.algebra.conditions import usual_case
from derivations.errors import InputError, OutOfReachError
from derivations.exams.questions.results import components
from derivations.exams.scheme.confusions import Confusion
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.phrases import words
from derivations.terms.written import plain

_MISTAKEN_FOR: Mapping[str, tuple[str, ...]] = {
    "mle": ("posterior_mean", "map"),
    "posterior_mean": ("mle", "map"),
    "map": ("posterior_mean", "mle"),
}


def neighbours(result: str, general: SymbolicSolution) -> Iterator[Confusion]:
    """Each is derived only when it is reached."""
    for other in _MISTAKEN_FOR.get(result, ()) if general.model.priors else ():
        if formulas := _formulas(other, general):
            yield words(f"exam_mistake.{other}"), formulas


def _formulas(result: str, general: SymbolicSolution) -> tuple[Expr, ...]:
    with suppress(InputError, OutOfReachError):
        found = general.including(result).worked(pose(general.model)).results.get(result)
        quantities = [part.quantity for part in components(result, found, general.model)]
        if all(each.expr is not None and each.closed_form for each in quantities):
            return tuple(usual_case(plain(each.expr))[0] for each in quantities)
    return ()
