"""Whether the posterior under an improper prior has a finite integral. Data for which it has not are refused."""

from collections.abc import Sequence
from contextlib import suppress

from sympy import Basic, Expr, Gt, Integer, Integral, Mul, S, false, true

from derivations.algebra.conditions import margins, solved
from derivations.algebra.powers import in_factors
from derivations.algebra.signs import gap, sign_of
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import InputError, OutOfReachError
from derivations.inference.bayes.update import Update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.logic.deciding import holds
from derivations.notation import arrange, text
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, peel
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.written import plain

_FAR = Integer(10) ** 20, Integer(10) ** 30


class ImproperPosteriorError(InputError):
    """The likelihood times the prior has no finite integral."""


def suppose_proper(board: Board, analysis: Analysis, found: Update) -> tuple[Basic, ...]:
    """States when the kernel has a finite integral, which all later steps take for granted."""
    if not analysis.model.improper_priors:
        return ()
    conditions = _conditions(found, analysis.model.unknowns, board.context)
    board.say("improper.proper_if" if conditions else "improper.always_proper", conditions=conditions)
    board.grant(*conditions)
    analysis.later(_require_conditions, conditions, board.context)
    return conditions


def suppose_finite(board: Board, analysis: Analysis, mass: Expr) -> None:
    """For a kernel of no family, only its quadrature can tell."""
    if analysis.model.improper_priors:
        board.say("improper.finite_mass", mass=mass)
        analysis.later(_require_finite, mass, board.context)


def note_on_posterior(example: Example, note: Phrase) -> None:
    posterior = example.results["posterior"]
    assert isinstance(posterior, dict)
    posterior["note"] = note


def _conditions(found: Update, unknowns: Sequence[Expr], context: Context) -> tuple[Basic, ...]:
    """That each argument is strictly inside its domain: a count of 0 is just what makes a posterior improper."""
    values = [plain(value) for value in found.conditional.distribution.positional]
    pairs = zip(values, found.family.parameters, strict=True)
    positives = [margin for value, parameter in pairs for margin in margins(value, parameter.domain)]
    if (ordered := found.family.requires(*values)) not in (true, false):
        positives.append(gap(ordered))
    conditions: list[Basic] = []
    for positive in positives:
        for part in _doubtful_parts(positive, context.assuming(*conditions)):
            if not depends(part, *unknowns):
                condition = solved(Gt, part)
                conditions.append(condition.reversed if condition.lhs.is_number else condition)
            elif sign_of(part, context) != 1:  # a sum of squares vanishes at one point at most, which has no mass
                raise OutOfReachError(words("improper.undecided", condition=text(solved(Gt, part))))
    return tuple(dict.fromkeys(conditions))


def _doubtful_parts(positive: Expr, context: Context) -> list[Expr]:
    """Expressions that are all positive just if this one is, without those that surely are."""

    def is_positive(expr: Expr) -> bool:
        return holds(Claim(expr, Sign.GREATER, S.Zero), context)

    factors = [factor for factor in Mul.make_args(in_factors(positive, context)) if not is_positive(factor)]
    bases = [factor.as_base_exp()[0] if factor.as_base_exp()[1].is_odd else factor for factor in factors]
    if is_positive(positive) or not bases:
        return []
    return bases if sum(sign_of(base, context) != 1 for base in bases) <= 1 and -1 not in bases else [Mul(*bases)]


def _require_conditions(example: Example, conditions: Sequence[Basic], context: Context) -> None:
    calculator = Calculator(example.board(context).context)
    for condition in conditions if example.problem.has_data else ():
        with suppress(MissingValueError):
            if not calculator.holds(condition):
                raise ImproperPosteriorError(words("improper.refused", condition=text(arrange(condition))))


def _require_finite(example: Example, mass: Expr, context: Context) -> None:
    if not example.problem.has_data:
        return
    context = example.board(context).context
    try:
        is_finite = Calculator(context).number(mass) is not None
    except MissingValueError:
        return
    except OutOfReachError:
        if is_finite := not _has_heavy_end(plain(context.definition_of(mass)), context):
            raise
    if not is_finite:
        raise ImproperPosteriorError(words("improper.diverges"))


def _has_heavy_end(total: Expr, context: Context) -> bool:
    """Whether each tenfold step towards an end adds as much as the last, as under 1/θ, which defeats quadrature."""
    kernel, theta, *ends = peel(total)
    if depends(kernel, theta) and not kernel.has(Integral):
        for end, inwards in zip(map(Calculator(context), ends), (1, -1), strict=True):
            widths = _FAR if end.is_infinite else [1 / width for width in _FAR]
            places = [-inwards * width if end.is_infinite else end + inwards * width for width in widths]
            near, far = (
                w * Calculator(context.fixing({theta: x}))(kernel) for w, x in zip(widths, places, strict=True)
            )
            if near.is_positive and (far / near).evalf() > 0.999:
                return True
    return False
