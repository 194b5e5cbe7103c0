"""The distribution of one unknown as a result: a full conditional, a posterior, or a factor of the mean field."""

from collections.abc import Callable, Mapping
from functools import partial

from sympy import Expr

from derivations.compute.plates.algorithms import Factor, GibbsSampler
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Result, Run
from derivations.inference.running.tables import attempted
from derivations.phrases import words
from derivations.terms.symbols import name_of, owner


def factor_results(example: Example, factors: Mapping[Expr, Factor]) -> Result:
    """The full conditionals of a Gibbs sampler."""
    example.runs["gibbs"] = Run(GibbsSampler(factors), example.problem)
    problem, topic = example.problem, example.topic
    if problem.has_data:
        example.board(problem.model.context).say("running.conditionals" if problem.state else "running.no_state")
    example.topic = topic if problem.state else ""  # the few numbers that need no state are not worth a row
    results = {name_of(unknown): factor_result(example, factor) for unknown, factor in factors.items()}
    example.topic = topic
    return results


def factor_result(example: Example, factor: Factor) -> Result:
    """At the data, and at the present state of the other unknowns."""

    def numbers(name: Expr, general: Quantity) -> Quantity:
        from derivations.compute.plates.blocks import block_of
        from derivations.inference.running.sheet import Sheet

        sheet = Sheet(example, factor.context, example.problem.state)
        block = block_of(factor.instructions, sheet.context, sheet.arrays).leading_to(owner(name))
        entries = sheet.entries(name, name, floats=block.run(sheet.arrays)[owner(name)])
        return sheet.quantity(entries, general, "example.from_data")

    return described(
        example, factor, lambda name, general: attempted(example, name, general, partial(numbers, name, general))
    )


def described(example: Example, factor: Factor, with_numbers: Callable[[Expr, Quantity], Quantity]) -> Result:
    distribution, context = factor.distribution, factor.context
    if distribution.family is None:
        kernel = example.general(distribution.formula, context)
        return {"family": None, "kernel": kernel, "note": words("running.no_family", name=distribution.variate)}
    parameters = {
        spelling: with_numbers(name, example.general(context.definition_of(name), context))
        for spelling, name in distribution.arguments.items()
    }
    return {"family": distribution.family.name, "parameters": parameters}
