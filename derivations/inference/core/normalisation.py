"""Checks that what the user typed as a distribution is one."""

from collections.abc import Iterable

from sympy import Add, Expr, Integral, Rational, S, Sum, Symbol, Tuple

from derivations.algebra.powers import neat
from derivations.compute.calculator import Calculator
from derivations.errors import InputError, OutOfReachError
from derivations.families.family import Distribution
from derivations.families.integrals import integrate
from derivations.families.supports import over
from derivations.logic.deciding import holds
from derivations.models.model import Model, components_of
from derivations.notation import text
from derivations.numeric.evaluate.obstacles import NoValue
from derivations.numeric.sample.refutation import listed
from derivations.numeric.sample.sampling import evaluate, points
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement, Verdict, judge
from derivations.terms.binding import peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.symbols import name_of
from derivations.terms.written import plain

_TOLERANCE = 1e-6


def require_distributions(model: Model) -> None:
    for distribution in (part for node in model.nodes.values() for part in components_of(node)):
        parameters = distribution.family.parameters if distribution.family else ()
        arguments = zip(parameters, distribution.positional, strict=True)
        if distribution.improper:
            what = words("improper.prior_of", name=name_of(distribution.variate))
            _require_nonnegative([distribution.formula], what, model.context)
        elif not parameters or any(each.sums_to_one and isinstance(value, Tuple) for each, value in arguments):
            _require_distribution(distribution, model.context)


def _require_distribution(distribution: Distribution, context: Context) -> None:
    support, name = distribution.support, name_of(distribution.variate)
    x = Symbol(name)
    is_mass = support.integer or bool(support.points)
    what = words("normalisation.mass" if is_mass else "normalisation.density", name=name)
    formula = substitute(distribution.formula, {distribution.variate: x})
    entries = next((argument for argument in distribution.positional if isinstance(argument, Tuple)), None)
    whole = plain(sum(entries) if entries else over(formula, x, support))
    judgement = judge(Claim(whole, Sign.EQUAL, S.One), context)
    if not judgement.verified and (fault := _fault(whole, judgement, support, context)):
        key = "normalisation.sums_to" if is_mass else "normalisation.integrates_to"
        raise InputError(words(key, what=what, total=fault))
    _require_nonnegative(entries or [distribution.formula], what, context)


def _require_nonnegative(probabilities: Iterable[Expr], what: Phrase, context: Context) -> None:
    for probability in probabilities:
        claim = Claim(probability, Sign.AT_LEAST, S.Zero)
        if not holds(claim, context) and (judgement := judge(claim, context)).verdict is Verdict.WRONG:
            raise InputError(words("normalisation.negative", what=what, why=judgement.message))


def _fault(whole: Expr, judgement: Judgement, support: Domain, context: Context) -> Phrase | None:
    """What the total is instead of 1, if the judge found it wrong or a second quadrature does not find it right."""
    if not isinstance(whole, Sum | Integral):
        return words("normalisation.not_one", value=text(whole))
    body, x, *_ = peel(whole)
    integrals = [integrate(part, x, support, context) for part in Add.make_args(body.expand(deep=False))]
    if all(found and not found.conditions for found in integrals):
        value = neat(Add(*(found.value for found in integrals if found)), context)
        return None if value == 1 else words("normalisation.not_one", value=text(value))
    if judgement.counterexample:
        values = {name: value for name, value in judgement.counterexample.items() if not name.endswith(" side")}
        key = "normalisation.not_one_at" if values else "normalisation.not_one"
        return words(key, value=str(judgement.counterexample["left side"]), point=listed(values))
    if isinstance(whole, Integral) and _is_one_by_quadrature(whole, context):
        return None
    return words("normalisation.not_found", why=judgement.message)


def _is_one_by_quadrature(whole: Integral, context: Context) -> bool:
    """Floating point copes with tails such as exp(-exp(x)), which are too thin for the judge's arithmetic."""
    symbols, totals = sorted(whole.free_symbols, key=str), []
    try:
        for point in points(context, whole, *symbols):
            values = {symbol: Rational(float(evaluate(symbol, point))) for symbol in symbols}
            totals.append(Calculator(Context(values=values))(whole))
    except (OutOfReachError, NoValue):
        return False
    return bool(totals) and all(abs(total - 1) < _TOLERANCE for total in totals)
