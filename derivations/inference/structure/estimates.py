"""Maximum likelihood for several samples, or for known groups."""

from collections.abc import Mapping

from sympy import Add, Expr

from derivations.algebra.conditions import inside
from derivations.compute.plates.algorithms import Assign
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Result
from derivations.inference.running.tables import tabulated
from derivations.inference.structure.counts import Counts
from derivations.inference.structure.joint import Joint, require_fixed_supports
from derivations.inference.structure.maximum import Maximiser, maximise_all
from derivations.models.naming import wholes
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.matrices import Determinant
from derivations.terms.symbols import name_of


def maximum_likelihood(board: Board, analysis: Analysis, joint: Joint) -> None:
    model, names = analysis.model, analysis.names
    require_fixed_supports(model, model.observed)
    formula = Add(*(joint.terms[name] for name in model.observed))
    unknowns = [unknown for unknown in model.unknowns if depends(formula, unknown)]
    free = model.without_priors or model.context
    board.context = board.context.within({unknown: free.domain_of(unknown) for unknown in unknowns})
    ell = names.function("ell", "Lambda")(*wholes(*unknowns))
    board.say("mle.question", theta=wholes(*unknowns))
    board.define(ell, formula, "mle.log_likelihood")
    hats = {unknown: names.estimate(unknown) for unknown in unknowns}
    found = maximise_all(board, analysis, ell, formula, hats, Counts.of(analysis))
    if not all(isinstance(instruction, Assign) for instruction in found.instructions):
        raise OutOfReachError(words("maximum_by_parts.no_search"))
    analysis.report("mle", _estimates, found, hats, board.context)


def _estimates(example: Example, found: Maximiser, hats: Mapping[Expr, Expr], context: Context) -> Result:
    unknowns, quantities = {hat: unknown for unknown, hat in hats.items()}, {}
    for each in found.instructions:
        assert isinstance(each, Assign)
        if each.name in unknowns:
            conditions = inside(each.name, context.domain_of(unknowns[each.name])) + found.constraints
            conditions += [c for c in found.conditions if c.has(Determinant) and each.formula.has(c.gts.args[0])]
            quantities[each.name] = tabulated(example, each.name, each.formula, context, "mle.label", conditions)
        else:
            tabulated(example, each.name, each.formula, context, "example.from_data")
    return {name_of(unknown): quantities[hat] for unknown, hat in hats.items()}
