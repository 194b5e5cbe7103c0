"""The full conditional of one unknown, written out: the factors that mention it, their kernel, and its family."""

from msgspec import Struct
from sympy import Expr, Product

from derivations.compute.plates.algorithms import Assign, Factor
from derivations.families.family import Distribution
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.structure.counts import Counts
from derivations.inference.structure.factors import conclude, with_names
from derivations.inference.structure.joint import Joint, over_plates, with_ranges
from derivations.logic.factors import conditioning, one_factor
from derivations.models.conditional import Conditional, full_conditional
from derivations.models.naming import wholes
from derivations.models.support import require_whole_priors
from derivations.phrases import words
from derivations.terms.nodes import Term


class Derived(Struct, frozen=True):
    """``name`` is p(θ_k | the rest)."""

    name: Term
    conditional: Conditional
    factor: Factor


def conditional_of(analysis: Analysis, unknown: Expr) -> Conditional:
    require_whole_priors(analysis.model)
    counts = Counts.of(analysis)
    return full_conditional(
        analysis.model, unknown, counts.named, counts.defined_in(with_ranges(analysis.model.context, analysis.model))
    )


def derive_conditional(board: Board, analysis: Analysis, joint: Joint, unknown: Expr, accent: str) -> Derived:
    found, counts = conditional_of(analysis, unknown), Counts.of(analysis)
    distribution = found.distribution
    counts.introduce(board, found.kernel.expr)
    name = write_factors(board, analysis, joint, found)
    if found.weighing is None:
        board.proportional(found.kernel.expr, name.subjects, "posterior.collect")
    helpers = counts.used_in(found.kernel.expr)
    if distribution.family is None:
        board.say("factor.no_family", theta=unknown)
        kernel = Distribution(unknown, found.kernel.expr, distribution.support)
        return Derived(name, found, Factor(kernel, tuple(Assign(*item) for item in helpers.items()), board.context))
    return Derived(
        name, found, conclude(board, distribution, with_names(analysis, distribution, accent), helpers, found.weighing)
    )


def write_factors(board: Board, analysis: Analysis, joint: Joint, found: Conditional) -> Term:
    """From the joint density to the factors that mention one entry of the unknown. Returns the conditional's name."""
    unknown = found.distribution.variate
    plates, (whole,) = analysis.model.variable(unknown).plates, wholes(unknown)
    board.by(conditioning(joint.name, whole, board.context), "factor.conditioning")
    board.proportional(over_plates(Product, found.factors, plates), [whole], words("factor.mention", theta=whole))
    if plates:
        entries = one_factor(board.theorem, analysis.model.draw(unknown), board.context)
        board.say("factor.entries", indices=tuple(limits[0] for limits in plates))
        board.by(entries, "factor.own_factor")
    name: Term = board.theorem.claim.left
    return name
