"""The model, put into words and formulas."""

from msgspec.structs import replace
from sympy import And, Basic, Expr, Ge, Gt, Le, Lt, S, Tuple

from derivations.families.family import Distribution, Improper
from derivations.families.supports import listed_values
from derivations.inference.core.board import Board
from derivations.logic.theorem import Theorem, assumed, using
from derivations.models.model import Mixture, Model
from derivations.models.naming import Naming, event
from derivations.models.support import allowed_range
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.terms.assumption import Origin
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.matrices import InSpace, Matrix
from derivations.terms.nodes import term
from derivations.terms.symbols import whole
from derivations.terms.written import Power, plain


def state_model(board: Board, model: Model, names: Naming) -> None:
    _state_shapes(board, model)
    if model.is_one_sample:
        _state_sample(board, model, names)
    else:
        _state_graph(board, model, names)
    domains = {variable: model.context.domain_of(variable) for variable in (*model.unknowns, *model.knowns)}
    if model.is_one_sample and model.priors and not model.dimensions:
        domains |= _without_priors(board, model)
    if limits := (
        *(described(v, domain) for v, domain in domains.items() if domain != REAL),
        *model.context.conditions,
    ):
        board.say("model.conditions", conditions=limits)


def _without_priors(board: Board, model: Model) -> dict[Expr, Domain]:
    """The unknowns' own ranges. A bound that only the prior sets does not bind the likelihood, so it is said apart."""
    ranges, narrower = {}, []
    for unknown in model.unknowns:
        own, prior = allowed_range(unknown, model), model.context.domain_of(unknown)
        ranges[unknown] = own or prior
        if own and replace(own, includes_lower=prior.includes_lower, includes_upper=prior.includes_upper) != prior:
            narrower.append(described(unknown, prior))
    if narrower:
        board.say("model.prior_range", ranges=tuple(narrower))
    return ranges


def _state_sample(board: Board, model: Model, names: Naming) -> None:
    """The observations, and then the priors."""
    observation = model.observation
    x = observation.whole(observation.variate)
    sentence = "model.observe_given" if model.priors else "model.observe"
    board.say(sentence, N=model.size, data=names.data, x=x, n=model.index, theta=tuple(map(whole, model.unknowns)))
    _state(board, names.observation, observation)
    board.say("model.support", support=described(observation.variate, observation.support))
    if model.censoring is not None:
        board.say("censoring.model", flag=model.censoring, x=x)
    if model.priors:
        board.say("model.priors" if len(model.priors) > 1 else "model.prior")
    for prior in model.priors:
        _state(board, names.prior(prior), prior)
    if model.improper_priors:
        board.say("improper.constant")
    knowns = tuple(known for known in model.knowns if known != model.censoring)
    if model.unknowns:
        board.say("model.knowns" if knowns else "model.unknowns", unknowns=model.unknowns, knowns=knowns)


def _state_graph(board: Board, model: Model, names: Naming) -> None:
    """Each variable after its parents, in the order in which they would be drawn."""
    for variable, distribution in model.nodes.items():
        name, x = variable.name, model.draw(variable.name)
        ranges = tuple(words("plates.range", index=index, size=size) for index, _, size in variable.plates)
        role = "observed" if name in model.observed else "latent" if ranges else "prior"
        board.say(f"plates.{role}", x=x, ranges=ranges)
        _state(board, model.factor(name), distribution)
        if name in model.observed:
            board.say("model.support", support=described(name, variable.support))
    board.say("plates.independent")
    for label, (_, _, size) in model.labels.items():
        board.say("plates.label", label=label, size=size)
    board.say("plates.data", data=names.data, observed=tuple(map(model.draw, model.observed)))
    if model.estimated:
        board.say("plates.estimated", unknowns=model.estimated)
    elif model.priors:
        board.say("model.unknowns", unknowns=model.unknowns)
    if model.knowns:
        board.say("plates.knowns", knowns=model.knowns)


def _state_shapes(board: Board, model: Model) -> None:
    """Those of all but the observations, whose shape is their support."""
    if others := [name for name in (*model.unknowns, *model.knowns) if isinstance(name, Matrix)]:
        board.say("shaped.spaces", spaces=tuple(map(InSpace, others)))
    if definite := tuple(m for m in (*others, *model.observed) if isinstance(m, Matrix) and m.structure.is_definite):
        board.say("shaped.all_definite" if len(definite) > 1 else "shaped.definite", matrices=definite)


def described(variable: Expr, domain: Domain) -> Phrase:
    if isinstance(variable, Matrix):
        is_positive = domain == POSITIVE
        return (
            words("shaped.positive", vector=variable) if is_positive else words("model.range", range=InSpace(variable))
        )
    if values := listed_values(domain):
        return words("model.among", variable=variable, values=values)
    key = "model.integer_range" if domain.integer else "model.range"
    return words(key, variable=variable, range=within(variable, domain))


def requirement(variable: Expr, domain: Domain) -> Phrase | str:
    """The domain, for an error message."""
    if values := listed_values(domain):
        return words("setting.among", variable=text(variable), values=text(Tuple(*values)))
    interval = text(within(variable, domain))
    return words("setting.whole", range=interval) if domain.integer else interval


def within(variable: Expr, domain: Domain) -> Basic:
    lower = (Ge if domain.includes_lower or domain.integer else Gt)(variable, domain.lower, evaluate=False)
    upper = (Le if domain.includes_upper or domain.integer else Lt)(variable, domain.upper, evaluate=False)
    if bool(domain.upper.is_infinite) != bool(domain.lower.is_infinite):
        return lower if domain.upper.is_infinite else upper
    return And(lower, upper, evaluate=False)


def stated(name: Expr, density: Expr, context: Context) -> Theorem:
    """The model's own word for what a probability is."""
    return assumed(Claim(name, Sign.EQUAL, density), Origin.STATED, context)


def _state_improper(board: Board, name: Expr, prior: Distribution) -> None:
    """The formula of a Jeffreys prior is not the model's to state: it is derived from the information."""
    theta, is_derived = prior.variate, prior.improper is Improper.JEFFREYS
    formula = Power(term("I", theta), S.Half) if is_derived else prior.formula
    claim = Claim(name, Sign.PROPORTIONAL, formula, (theta,))
    board.by(assumed(claim, Origin.STATED, board.context), "improper.jeffreys" if is_derived else "model.assumed")
    if not is_derived:
        board.recall(stated(name, formula, board.context))


def _state(board: Board, name: Expr, distribution: Distribution | Mixture) -> None:
    if isinstance(distribution, Distribution) and distribution.improper:
        _state_improper(board, name, distribution)
        return
    if isinstance(distribution, Distribution) and distribution.support.points:
        for point in distribution.support.points:
            probability = substitute(plain(distribution.formula), {distribution.variate: point})
            board.by(stated(event(name, point), probability, board.context), "model.assumed")
        board.context = using(stated(name, distribution.formula, board.context), board.context)
        return
    board.by(stated(name, distribution.named, board.context), "model.assumed")
    if isinstance(distribution, Distribution):
        board.equals(distribution.formula, "model.spelt_out")
