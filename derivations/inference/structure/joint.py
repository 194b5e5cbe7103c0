"""The joint density of a graph, and its logarithm with the labels written as indicators."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from sympy import Add, Expr, Product, Sum, Tuple, log

from derivations.algebra.powers import Powers
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.models.labels import indicated
from derivations.models.model import Model, components_of
from derivations.models.naming import wholes
from derivations.notation.order import is_negative
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.nodes import Term, written_out
from derivations.terms.symbols import name_of
from derivations.terms.variable import Variable
from derivations.terms.written import Factors, Terms, plain


class Joint(Struct, frozen=True):
    """``name`` is p(θ, z, D). Its logarithm has one of the ``terms`` for each variable."""

    name: Term
    terms: Mapping[Expr, Expr]

    @property
    def logarithm(self) -> Expr:
        return Add(*self.terms.values())


def derive_joint(board: Board, analysis: Analysis) -> Joint:
    model = analysis.model
    board.context = with_ranges(board.context, model)
    random = wholes(*(prior.variate for prior in model.priors))
    name = model.p(*random, model.data, given=wholes(*model.estimated))
    picks = {variable: indicated(distribution.named, model) for variable, distribution in model.nodes.items()}
    board.say("joint.question")
    product = Factors(*(over_plates(Product, distribution.named, v.plates) for v, distribution in model.nodes.items()))
    board.by(stated(name, product, board.context), "joint.graph")
    if flags := tuple(dict.fromkeys(pick.flag for pick in picks.values() if pick.ranges)):
        factors = (over_plates(Product, pick.as_factor, variable.plates) for variable, pick in picks.items())
        board.equals(Factors(*factors), "joint.indicators")
        board.say("joint.flags", flags=flags)
    terms = {variable.name: log_factor(variable, model, board.context) for variable in model.nodes}
    board.say("joint.logarithm")
    board.start(log(name))
    board.equals(Terms(*terms.values()) if len(terms) > 1 else Add(*terms.values()), "mle.take_logs")
    return Joint(name, terms)


def require_fixed_supports(model: Model, names: Iterable[Expr]) -> None:
    """The logarithm holds only where the density is positive, so it cannot be maximised or averaged if that moves."""
    for name in names:
        supports = (part.support for part in components_of(model.distribution(name)))
        if depends(Tuple(*(end for each in supports for end in (each.lower, each.upper))), *model.unknowns):
            raise OutOfReachError(words("joint.moving_support", x=name_of(name)))


def with_ranges(context: Context, model: Model) -> Context:
    return context.within({index: Domain(first, last, integer=True) for index, first, last in model.plates.values()})


def log_factor(variable: Variable, model: Model, context: Context) -> Expr:
    pick = indicated(plain(model.nodes[variable].formula), model)
    logarithm = log_of(pick.body, context)
    sign = -1 if all(map(is_negative, Add.make_args(logarithm))) else 1
    return sign * over_plates(Sum, pick.as_term(sign * logarithm), variable.plates)


def log_of(density: Expr, context: Context) -> Expr:
    return Powers.of(plain(written_out(density)), context).log


def over_plates(kind: type, body: Expr, plates: Iterable[Tuple]) -> Expr:
    """The sum or the product over the plates, with the first outermost."""
    ranges = tuple(plates)[::-1]
    return kind(body, *ranges) if ranges else body
