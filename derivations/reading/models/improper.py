"""Priors that are given up to a constant factor: where they may stand, and the formula of a Jeffreys prior."""

from msgspec.structs import replace
from sympy import Abs, Expr, Mul, S, Symbol, sqrt

from derivations.algebra.powers import in_factors
from derivations.algebra.sums import tidy_sums, total
from derivations.families.discrete import CATEGORICAL
from derivations.families.family import Distribution, Improper
from derivations.families.information import information_about
from derivations.families.kernel import Kernel
from derivations.models.model import Model
from derivations.models.support import moving_ends
from derivations.phrases import words
from derivations.reading.models.structure.graph import Stated
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.binding import depends
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


def require_lone_priors(draws: list[Stated], has_matrices: bool) -> None:
    """Each improper distribution must be the prior of a number."""
    vectors = {str(argument.value) for draw in draws for argument in draw.vector_arguments}
    for draw in (draw for draw in draws if draw.components[0].improper):
        if draw.is_observed:
            raise ReadingError(words("improper.observed", name=draw.name), draw.span)
        if draw.name in vectors or has_matrices:
            raise ReadingError(words("improper.matrices" if has_matrices else "improper.vector"), draw.span)


def with_improper_priors(model: Model, draws: list[Stated]) -> Model:
    """The model, with the formula of each Jeffreys prior."""
    nodes, spans = dict(model.nodes), {draw.name: draw.components[0].span for draw in draws}
    for theta, kind in model.improper_priors.items():
        prior, span = model.distribution(theta), spans[name_of(theta)]
        assert isinstance(prior, Distribution)
        # A Gibbs sampler runs on as if nothing were amiss where the posterior is improper.
        if not model.is_one_sample:
            raise ReadingError(words("improper.structured"), span)
        if prior.support.points:
            raise ReadingError(words("improper.listed"), span)
        if kind is Improper.JEFFREYS:
            nodes[model.variable(theta)] = replace(prior, formula=_jeffreys(theta, model, span))
    return replace(model, nodes=nodes) if model.improper_priors else model


def _jeffreys(theta: Expr, model: Model, span: Span) -> Expr:
    """The root of the information about this unknown, with any others held fixed. A later topic has it judged."""
    observation, name = model.observation, name_of(theta)
    has_kink = any(depends(kink, *model.unknowns) for kink in plain(observation.formula).atoms(Abs))
    if moving_ends(model) or has_kink or any(model.context.domain_of(u).integer for u in model.unknowns):
        raise ReadingError(words("improper.irregular", name=name), span)
    x = Symbol(name_of(observation.variate))
    if observation.total is None:
        one, draws = observation.substituted({observation.variate: x}), S.One
    elif observation.support.integer:
        one, draws = CATEGORICAL(x, {"p": observation.arguments["p"]}, observation.categories), observation.total
    else:
        raise ReadingError(words("improper.no_information", name=name), span)
    ranges = {unknown: model.context.domain_of(unknown).interior for unknown in model.unknowns}
    context = model.context.within({x: one.support, **ranges})
    if not (information := information_about(theta, model.unknowns, one, context)):
        raise ReadingError(words("improper.no_information", name=name), span)
    information = in_factors(tidy_sums(total(draws * information, model.observations)), context)
    varying = Mul(*(factor for factor in Mul.make_args(information) if depends(factor, theta)))
    if depends(varying, *(unknown for unknown in model.unknowns if unknown != theta)):
        raise ReadingError(words("improper.entangled", name=name), span)
    return Kernel.of(sqrt(varying), [theta], context).expr
