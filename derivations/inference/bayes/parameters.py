"""A posterior's family and parameters, as they are reported."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from derivations.inference.bayes.update import Update, split_off
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Result
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.symbols import name_of


def summary(example: Example, found: Update, context: Context) -> dict[str, Result]:
    """The family and its arguments, with their numbers."""
    return {"family": found.family.name, "parameters": _parameters(example, found, context)}


def joint_summary(example: Example, updates: Sequence[Update], context: Context) -> dict[str, Result]:
    """A chain such as Normal-Gamma. Where two links share an argument's name, each adds its unknown's."""
    links = {
        name_of(found.prior.variate): (found.family.name, _parameters(example, found, context)) for found in updates
    }
    uses = Counter(spelling for _, parameters in links.values() for spelling in parameters)
    return {
        "family": "-".join(family for family, _ in links.values()),
        "parameters": {
            spelling if uses[spelling] == 1 else f"{spelling}_{unknown}": quantity
            for unknown, (_, parameters) in links.items()
            for spelling, quantity in parameters.items()
        },
        "factors": {unknown: {"family": family, "parameters": own} for unknown, (family, own) in links.items()},
    }


def _parameters(example: Example, found: Update, context: Context) -> dict[str, Result]:
    """An argument that is a multiple of another unknown has no number, but its factor has."""
    unknowns = example.problem.model.unknowns
    fixed = {name: example.fix(name, context, "posterior.label") for name in found.definitions}
    parameters: dict[str, Result] = {}
    for spelling, value in found.arguments.items():
        named, general = found.posterior.arguments[spelling], example.general(value, context)
        if named in fixed:
            parameters[spelling] = replace(fixed[named], formula=general.formula)
        elif others := tuple(unknown for unknown in unknowns if depends(value, unknown)):
            parameters[spelling] = replace(general, note=words("posterior.depends_on", outer=others))
            factor, varying = split_off(named, unknowns)
            if varying in unknowns:
                parameters[f"{spelling}_factor"] = example.quietly(factor, context)
        else:
            parameters[spelling] = example.quietly(value, context)
    return parameters
