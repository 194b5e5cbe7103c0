"""The results of mean-field inference: the factors at the fixed point of coordinate ascent, and the bound there."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from sympy import Expr

from derivations.compute.calculator import MissingValueError
from derivations.compute.plates.algorithms import Factor, MeanField
from derivations.errors import OutOfReachError
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Run
from derivations.inference.running.factors import described
from derivations.phrases import Phrase, words
from derivations.terms.symbols import fresh, name_of, owner


def run_mean_field(example: Example, field: MeanField) -> None:
    example.runs["mean_field"] = Run(field, example.problem)
    why: Phrase | None = words("running.needs_data")
    try:
        why = _ascend(example, field) if example.problem.has_data else why
    except MissingValueError as missing:
        why = words("running.needs", variable=missing.variable)
    except OutOfReachError as obstacle:
        why = words("running.out_of_reach", why=str(obstacle))
    if why is not None:
        bound = example.without_value(example.general(field.bound, field.context), why)
        _report(example, field, lambda factor, name, general: replace(general, note=why), bound)


def _ascend(example: Example, field: MeanField) -> Phrase | None:
    """Reports the fixed point, or returns the reason why there is none."""
    from derivations.compute.plates.blocks import arrays_of, value_of  # NumPy is slow to load
    from derivations.inference.running.outcomes import explained, stated
    from derivations.inference.running.sheet import Sheet
    from derivations.inference.running.starts import mean_field_start
    from derivations.inference.running.sweeps import MeanFieldSweep

    problem, sheet = example.problem, Sheet(example, field.context)
    sweep = MeanFieldSweep(field, sheet.context, sheet.arrays)
    start = mean_field_start(problem, sweep, sheet.arrays)
    names = [name for factor in field.factors.values() for name in factor.distribution.arguments.values()]
    sheet.board.say("running.given_factors" if problem.state else "running.chosen_factors")
    if start and not problem.state:
        sheet.board.parts.append(stated({name: start[owner(name)] for name in names if owner(name) in start}))
    ascent = sweep.iteration().run(sheet.arrays, arrays_of(start, sheet.context))
    example.runs["mean_field"] = Run(field, problem, start, {}, ascent.heights)
    if ascent.trouble:
        return explained(ascent, names)
    # A probability that has underflowed is positive, and the judge is much quicker without a 0 log 0.
    chances = {name for unknown in problem.model.labels for name in sweep.arguments.get(unknown, ())}
    end = {name: value_of(array + 1e-300 * (name in chances)) for name, array in ascent.end.items()}
    sheet.board.say("running.fixed_factors", count=len(ascent.heights))

    def numbers(factor: Factor, name: Expr, general: Quantity) -> Quantity:
        """The judge finds the factor's numbers in its update from those of the others."""
        own = set(map(owner, factor.distribution.arguments.values()))
        update = Sheet(example, factor.context, found={other: end[other] for other in end if other not in own})
        return update.quantity(update.entries(name, name, floats=ascent.end[owner(name)]), general, "running.end_label")

    _report(example, field, numbers, replace(example.general(field.bound, field.context), value=ascent.heights[-1]))
    bound = fresh(problem.model.names, "Lcal")
    Sheet(example, field.context.freeing(bound), found=end).height(
        bound, field.bound, ascent.heights[-1], "running.bound"
    )
    sheet.board.say("running.local_bound")
    example.runs["mean_field"] = Run(field, problem, start, end, ascent.heights)
    return None


def _report(
    example: Example, field: MeanField, numbers: Callable[[Factor, Expr, Quantity], Quantity], bound: Quantity
) -> None:
    factors = field.factors.items()
    example.results["mean_field"] = {
        name_of(u): described(example, each, partial(numbers, each)) for u, each in factors
    }
    example.results["elbo"] = bound
