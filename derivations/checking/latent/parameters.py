"""The parameters that a writer leaves out of a density."""

from collections.abc import Sequence

from sympy import Basic, Expr, Tuple

from derivations.checking.page.densities import densities_in, variable_of
from derivations.checking.page.heads import indices_of, is_variable, stem_of
from derivations.terms.nodes import term
from derivations.terms.symbols import GREEK


def with_shared_parameters(sides: Sequence[Expr]) -> tuple[list[Expr], list[Basic]]:
    """The p(z) beside a p(x | z, θ) is p(z | θ), unless there is a second θ. Also gives the parameters put in."""
    densities = densities_in(Tuple(*sides))
    drawn = {stem_of(variable_of(subject)) for density in densities for subject in density.subjects}
    swaps: dict[Basic, Basic] = {}
    understood: set[Basic] = set()
    for letter in {density.operator for density in densities}:
        own = [density for density in densities if density.operator == letter]
        named = {item for density in own for item in density.given if is_variable(item)}
        parameters = {item for item in named if stem_of(item) in GREEK.keys() - drawn}
        if len(set(map(stem_of, parameters))) == len(parameters) and not any(map(indices_of, parameters)):
            for density in own:
                understood |= (missing := parameters - set(density.given))
                swaps[density] = term(letter, *density.subjects, given=(*density.given, *sorted(missing, key=str)))
    return [side.xreplace(swaps) for side in sides], sorted(understood, key=str)
