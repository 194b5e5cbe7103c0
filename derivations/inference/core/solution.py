"""What solving a model yields."""

from collections.abc import Mapping

from msgspec import Struct, field
from sympy import Basic, Expr

from derivations.compute.plates.algorithms import ExpectationMaximisation, GibbsSampler, MeanField
from derivations.equality import PartlyCompared
from derivations.inference.core.problem import Problem
from derivations.phrases import Phrase
from derivations.proof.derivation import Derivation
from derivations.terms.context import Context, Value


class Recipe(Struct, frozen=True):
    """The formula that a result is worked out from, in the names of earlier results, and the result's own name.

    With a ``share``, the formula is an integral, and the result is the point below which that share of it lies.
    """

    formula: Expr
    context: Context
    conditions: tuple[Basic, ...] = ()
    name: Expr | None = None
    share: float | None = None


class Quantity(PartlyCompared, frozen=True):
    """One result.

    ``formula`` is the general formula as the notes show it, and ``expr`` the same in plain SymPy, in the model's own
    symbols and the counts; both are None where there is no formula. The numbers are None without data, or if the
    result does not exist, which ``note`` then explains. A ``spread`` says how closely the data pin the value down,
    where that takes more than the usual digits. The numbers of a vector are a list, and those of a matrix a list of
    rows, even in one dimension; its ``expr`` is made of the nodes of ``terms.matrices``.
    """

    formula: Expr | None = None
    expr: Expr | None = None
    closed_form: bool = True
    exact: Value | None = None
    value: float | list[float] | list[list[float]] | None = None
    log_value: float | None = None
    note: Phrase | None = None
    spread: float | None = None
    recipe: Recipe | None = None

    incidental = ("recipe",)


Result = Quantity | bool | str | float | Phrase | None | Mapping[str, "Result"] | list["Result"]


class Run(Struct, frozen=True):
    """A derived algorithm on a problem. It has no numbers without data, and no ``end`` if it found no estimate.

    ``start`` and ``end`` hold the unknowns of EM or the factors' arguments, by their owners. ``heights`` is the
    log-likelihood at the start and after each iteration, or the bound after each sweep.
    """

    algorithm: ExpectationMaximisation | GibbsSampler | MeanField
    problem: Problem
    start: Mapping[Expr, Value] = field(default_factory=dict)
    end: Mapping[Expr, Value] = field(default_factory=dict)
    heights: tuple[float, ...] = ()


class Solution(Struct, frozen=True):
    """The results, nested as in the JSON reply, and their derivations in teaching order."""

    results: Mapping[str, Result]
    derivations: tuple[Derivation, ...]
    runs: Mapping[str, Run] = field(default_factory=dict)  # by topic
