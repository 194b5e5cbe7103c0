"""The regions that hold 95% of a derived distribution: a regression's predictive band, and the ellipse of a mean."""

import numpy as np
from msgspec import Struct
from sympy import Expr, Float

from derivations.columns import column_of
from derivations.compute.arrays import Array
from derivations.compute.calculator import Calculator
from derivations.errors import InputError
from derivations.families.continuous import STUDENT_T
from derivations.families.family import Distribution
from derivations.inference.core.problem import Problem
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.models.model import Model
from derivations.models.naming import Naming
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix, is_number
from derivations.terms.symbols import name_of, owner
from derivations.terms.written import plain

SHARE = 0.95
_PLACES = 121
_BEYOND = 0.15  # of the data's range, on either side, where the band is seen to widen
_HIGHEST_POWER = 12
_AS_TYPED = 1e-3  # how closely a column, which may have been rounded, must follow a power


class Band(Struct, frozen=True):
    """Against the design's ``column``, counted from 0. ``data`` has a row for each point."""

    column: int
    data: Array
    places: Array
    centre: Array
    lower: Array
    upper: Array


class Ellipse(Struct, frozen=True):
    centre: Array
    outline: Array


def design_of(model: Model) -> Matrix | None:
    """The vector x_n, if the model is a normal regression of a number on it, and on nothing else."""
    observation, inputs = model.observation, [known for known in model.knowns if depends(known, model.index)]
    is_normal = observation.family and observation.family.is_normal and is_number(observation.variate)
    is_vector = len(inputs) == 1 and isinstance(inputs[0], Matrix) and inputs[0].shape[1] == 1
    return inputs[0] if is_normal and is_vector else None


def is_about_a_mean(model: Model) -> bool:
    """Whether the one unknown is the mean of normal vectors, and has a normal prior."""
    laws = (model.observation, *model.priors)
    are_normal = len(laws) == 2 and all(isinstance(d, Distribution) and d.family and d.family.is_normal for d in laws)
    return are_normal and model.unknowns == (plain(model.observation.positional[0]),)


def predictive_band(problem: Problem, design: Matrix) -> Band:
    model, rows = problem.model, _floats(problem, design)
    column, powers = _as_powers(rows, design)
    general = SymbolicSolution(model, ["predictive"], strict=True)
    predictive, context = general.outcome("predictive"), general.context("predictive").fixing(problem.values)
    lowest, highest = rows[:, column].min(), rows[:, column].max()
    places = lowest + (highest - lowest) * np.linspace(-_BEYOND, 1 + _BEYOND, _PLACES)
    new, quantiles = owner(Naming(model).marked(design, "tilde")), []
    for inputs in np.where(powers == 0, rows[0], places[:, None] ** powers):
        quantiles.append(_quantiles(predictive, Calculator(context.fixing({new: tuple(map(Float, inputs))}))))
    data = np.column_stack([rows[:, column], _floats(problem, model.observation.variate)])
    return Band(column, data, places, *np.array(quantiles).T)


def mean_ellipses(problem: Problem) -> tuple[Array, dict[str, Ellipse]]:
    """The data, and the ellipses of the ``prior`` and the ``posterior``."""
    model, general = problem.model, SymbolicSolution(problem.model, ["posterior"], strict=True)
    calculator = Calculator(general.context("posterior").fixing(problem.values))
    (stage,) = general.outcome("posterior").stages
    laws = {"prior": stage.update.prior, "posterior": stage.update.posterior}
    return _floats(problem, model.observation.variate), {kind: _ellipse(law, calculator) for kind, law in laws.items()}


def _as_powers(rows: Array, design: Matrix) -> tuple[int, Array]:
    """The column of which all others are powers, and their exponents. That of a constant column is 0."""
    varying = np.flatnonzero(np.ptp(rows, axis=0))
    for column in varying:
        powers = np.zeros(rows.shape[1], dtype=int)
        for other in varying:
            powers[other] = _exponent(rows[:, column], rows[:, other])
            if not powers[other]:
                break
        else:
            return int(column), powers
    raise InputError(words("plane_error.columns", name=name_of(design), count=len(varying)))


def _exponent(base: Array, column: Array) -> int:
    """0 if the column is no power of the base."""
    with np.errstate(over="ignore"):
        gaps = ((power, abs(base**power - column).max()) for power in range(1, _HIGHEST_POWER + 1))
        return next((power for power, gap in gaps if gap <= _AS_TYPED * np.ptp(column)), 0)


def _quantiles(law: Distribution, calculator: Calculator) -> tuple[float, float, float]:
    """The centre, and the ends of the central interval, of a normal distribution or of Student's."""
    from scipy.special import ndtri, stdtrit

    family, numbers = law.family, [float(calculator(argument)) for argument in law.positional]
    if family and family.is_normal:
        centre, reach = numbers[0], ndtri((1 + SHARE) / 2) * np.sqrt(numbers[1])
    elif family is STUDENT_T:
        centre, reach = numbers[1], stdtrit(numbers[0], (1 + SHARE) / 2) * numbers[2]
    else:
        raise InputError(words("plane_error.predictive"))
    return centre, centre - reach, centre + reach


def _ellipse(normal: Distribution, calculator: Calculator) -> Ellipse:
    return ellipse(*(np.asarray(calculator.array(argument), dtype=float) for argument in normal.positional))


def ellipse(centre: Array, covariance: Array) -> Ellipse:
    centre, angles = np.broadcast_to(centre.ravel(), 2), np.linspace(0, 2 * np.pi, 2 * _PLACES)
    # In two dimensions, the share beyond a Mahalanobis distance r is exp(-r²/2).
    circle = np.sqrt(-2 * np.log(1 - SHARE)) * np.array([np.cos(angles), np.sin(angles)])
    return Ellipse(centre, centre + (np.linalg.cholesky(covariance) @ circle).T)


def _floats(problem: Problem, name: Expr) -> Array:
    return column_of(Calculator(Context(values=problem.values)).given(owner(name))).floats
