"""The results of EM: one iteration from the present state, and the point at which the iterations end."""

from msgspec.structs import replace
from sympy import Expr

from derivations.compute.plates.algorithms import Assign, ExpectationMaximisation
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Run
from derivations.phrases import words
from derivations.terms.symbols import name_of


def run_em(example: Example, em: ExpectationMaximisation) -> None:
    formulas = {each.name: each.formula for each in em.m_step if isinstance(each, Assign)}
    searched = Quantity(closed_form=False)
    step: dict[Expr, Quantity] = {
        unknown: example.general(formulas[successor], em.context.freeing(*_frozen(em)))
        if successor in formulas
        else searched
        for unknown, successor in em.successors.items()
    }
    general = replace(example.general(em.log_likelihood, em.context), closed_form=False)
    example.runs["em"] = Run(em, example.problem)
    if example.problem.has_data:
        from derivations.inference.running.em_example import EmExample  # NumPy is slow to load

        step, estimates, iterations, likelihood = EmExample(example, em).results(step, general)
    else:
        note = words("running.needs_data")
        step = {unknown: replace(quantity, note=note) for unknown, quantity in step.items()}
        estimates, iterations = dict.fromkeys(step, replace(searched, note=words("example.needs_data"))), None
        likelihood = replace(general, note=note)
    updates = {name_of(unknown): quantity for unknown, quantity in step.items()}
    example.results["em"] = {"step": updates, "iterations": iterations, "log_likelihood": likelihood}
    example.results["mle"] = {name_of(unknown): quantity for unknown, quantity in estimates.items()}


def _frozen(em: ExpectationMaximisation) -> list[Expr]:
    """The names that the E step sets, and which an update keeps."""
    return [name for instruction in em.e_step for name in instruction.names]
