"""The likelihood of a model with vectors or matrices."""

from sympy import Expr, Mul, Product, Sum

from derivations.algebra.matrices import tidied
from derivations.algebra.powers import Powers
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.statement import stated
from derivations.inference.core.statistics import Statistics
from derivations.inference.matrices.squares import Reduction, Square
from derivations.terms.binding import depends, substitute
from derivations.terms.matrices import Diagonal, Stack, is_number
from derivations.terms.symbols import vector
from derivations.terms.written import plain


def derive_likelihood(board: Board, analysis: Analysis) -> Likelihood:
    model, p = analysis.model, analysis.names.likelihood
    density = plain(model.observation.formula)
    board.say("likelihood.question", theta=tuple(p.given))
    formula = _over_observations(density, analysis, board)
    entangled = [part for part in formula.atoms(Sum, Product) if depends(part, *model.unknowns)]
    squares = {part: Square.of(part, model.unknowns) if isinstance(part, Sum) else None for part in entangled}
    if None in squares.values():
        density, squares = _with_response(board, analysis), {}
        formula = _over_observations(density, analysis, board)
    board.by(
        stated(p, Product(analysis.names.observation, model.observations), board.context), "likelihood.independence"
    )
    board.equals(Product(density, model.observations), "likelihood.insert")
    board.equals(formula, "likelihood.collect")

    reduction = Reduction(analysis)
    for ranged, square in sorted(squares.items(), key=str):
        assert square is not None
        formula = substitute(formula, {ranged: _reduced(board, reduction, square)})
    board.result({p: formula})
    summaries = [name for name, body in reduction.definitions.items() if not isinstance(body, Diagonal)]
    analysis.later(Example.summarise, summaries, board.context)
    board.rewrite(p, formula)
    ranges = {unknown: model.context.domain_of(unknown) for unknown in model.unknowns}
    return Likelihood(formula, ranges, (), Statistics(model, reduction.definitions))


def _over_observations(density: Expr, analysis: Analysis, board: Board) -> Expr:
    return tidied(Powers.of(density, board.context).over(analysis.model.observations).expr)


def _with_response(board: Board, analysis: Analysis) -> Expr:
    """The density, with the name μ_n for the one argument through which the unknowns enter, if there is just one."""
    model, observation = analysis.model, analysis.model.observation
    varying = {key: value for key, value in observation.arguments.items() if depends(value, *model.unknowns)}
    if observation.family is None or len(varying) != 1:
        return plain(observation.formula)
    ((spelling, argument),) = varying.items()
    if not (is_number(argument) and depends(argument, model.index)):
        return plain(observation.formula)
    name = vector(analysis.names.symbol("mu", "lambda", "pi").name)[model.index]
    board.say("response.name")
    board.define(name, argument, "board.definition")
    board.say("response.then")
    parameter = observation.family.parameters[list(observation.arguments).index(spelling)]
    board.context = board.context.within({name: parameter.domain.interior})
    return plain(observation.family(observation.variate, {**observation.arguments, spelling: name}).formula)


def _reduced(board: Board, reduction: Reduction, square: Square) -> Expr:
    known, reduction.rows = set(reduction.definitions), []
    reduction.reduce(square)
    if not reduction.rows:
        return square.expr
    new = {name: body for name, body in reduction.definitions.items() if name not in known}
    is_stacked = any(isinstance(body, Stack) for body in new.values())
    board.say("squares.stack" if is_stacked else "squares.summarise")
    for name, body in new.items():
        board.define(name, body, _role(body))
    board.say("squares.exponent")
    board.start(square.expr)
    for row, reason in reduction.rows:
        board.equals(row, reason)
    return plain(reduction.rows[-1][0])


def _role(body: Expr) -> str:
    if isinstance(body, Stack | Diagonal):
        return "squares.rows" if isinstance(body, Stack) else "squares.weights"
    return "squares.mean" if isinstance(body, Mul) else "squares.scatter_matrix"
