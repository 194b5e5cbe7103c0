"""What a question is about, as far as its key tells: its names, its numbers and the formulas on the way to a result."""

from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum, auto
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct, field
from pydantic import JsonValue
from sympy import Expr, Indexed, IndexedBase, Integer, Mul, Rational, S, Sum, Symbol, Tuple, exp, log

from derivations.errors import InputError, OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.formulas import context_of
from derivations.proof.judge import Judgement, Verdict, judge
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Indicator, Partial
from derivations.terms.symbols import name_of, owner, vector
from derivations.terms.written import plain

if TYPE_CHECKING:
    from derivations.checking.interpret.reference import Reference


class Stage(StrEnum):
    """What a line of working may reach on the way to a result."""

    LIKELIHOOD = auto()
    LOG_LIKELIHOOD = auto()
    DERIVATIVE = auto()
    POSTERIOR = auto()  # up to a constant, or its logarithm


class Setting(Struct, frozen=True, eq=False):
    """``names`` are all the question's own. There are ``kernels`` only if the key has a model of one sample.

    These are the likelihood and then, if there is a prior, its product with that.
    """

    unknowns: tuple[Expr, ...]
    names: frozenset[Expr]
    context: Context
    data: IndexedBase = field(default_factory=lambda: vector("x"))
    size: Symbol = field(default_factory=lambda: Symbol("N"))
    kernels: tuple[Expr, ...] = ()
    reference: "Reference | None" = None

    @property
    def is_coin(self) -> bool:
        return Symbol(f"{self.size}_1") in self.names

    @property
    def total(self) -> Expr:
        index = Symbol("i")
        return Symbol(f"{self.size}_1") if self.is_coin else Sum(self.data[index], (index, 1, self.size))


def setting_of(question: record.Question) -> Setting:
    answers = (part.answer for part in question.parts if isinstance(part.answer, record.Formulas))
    with suppress(InputError, OutOfReachError):
        if question.model and (modelled := _by_the_model(question)):
            return modelled
    context = next(map(context_of, answers), Context())
    unknowns = tuple(map(Symbol, question.roles or ("theta",)))
    heads = {*map(owner, (*context.domains, *context.definitions)), *map(Symbol, question.set)}
    data = next((head.base for head in context.definitions.values() for head in head.atoms(Indexed)), vector("x"))
    return Setting(unknowns, frozenset({*heads, *map(Symbol, question.roles), data, Symbol("N")}), context, data)


@lru_cache(maxsize=64)
def _reference(model: str, settled: tuple[str, ...]) -> "Reference":
    # Only a model needs the methods of inference, which are slow to import.
    from derivations.checking.interpret.reference import Reference
    from derivations.inference.core.problem import pose
    from derivations.reading.models.model import read_model

    return Reference(pose(read_model(model, settled)))


def _by_the_model(question: record.Question) -> Setting | None:
    numbers = {name: value for name, given in question.set.items() if (value := _value(given)) is not None}
    reference = _reference(question.model, tuple(name for name in numbers if name != "at"))
    model = reference.model
    if not model.is_one_sample or model.censoring is not None or isinstance(question.data, dict):
        return None
    variate = model.observation.variate
    if any(isinstance(name, Matrix) for name in (variate, *model.unknowns, *model.knowns)):
        return None
    values = {owner(known): numbers[name_of(known)] for known in model.knowns if name_of(known) in numbers}
    if question.data and (data := _value(question.data)) is not None:
        values |= {variate.base: data, model.size: Integer(len(question.data))}
    kernels = [reference.likelihood]
    if model.priors:
        kernels.append(Mul(kernels[0], *(plain(prior.formula) for prior in model.priors)))
    sizes = (model.size, *([model.categories.size] if model.categories else []))
    names = frozenset(map(owner, (*model.unknowns, *model.knowns, *reference.statistics, variate, *sizes)))
    context = reference.context.fixing(values)
    return Setting(model.unknowns, names, context, variate.base, model.size, tuple(kernels), reference)


def _value(given: JsonValue) -> Value | None:
    if isinstance(given, list):
        entries = tuple(map(_value, given))
        return None if None in entries else entries
    with suppress(ValueError, ZeroDivisionError):
        return Rational(*Fraction(str(given)).as_integer_ratio())
    return None


@lru_cache(maxsize=4096)
def compared(setting: Setting, formula: Expr, kernel: Expr, is_log: bool) -> Judgement:
    """Whether the formula is the kernel, or its logarithm, up to a constant. A kernel leaves its range unsaid."""
    varying = tuple(map(owner, setting.unknowns))
    ranges = (each for each in Tuple(formula, kernel).atoms(Indicator) if depends(each, *varying))
    formula, kernel = Tuple(formula, kernel).xreplace(dict.fromkeys(ranges, S.One))
    return judge(
        Claim(kernel, Sign.PROPORTIONAL, exp(formula, evaluate=False) if is_log else formula, varying), setting.context
    )


@lru_cache(maxsize=4096)
def is_a_slope(setting: Setting, formula: Expr) -> bool:
    """Whether it is a derivative of the logarithm of a kernel, by an unknown or its square."""
    claims = (Claim(slope, Sign.EQUAL, formula) for slope in _slopes(setting))
    return any(judge(claim, setting.context).verified for claim in claims)


@lru_cache(maxsize=4096)
def refuted_slope(setting: Setting, formula: Expr) -> Judgement | None:
    """The counterexample, if it is no multiple of a derivative of a kernel or of its logarithm, by the one unknown."""
    unknown, *others = setting.unknowns
    if others or not isinstance(unknown, Symbol):
        return None
    slopes = [*_slopes(setting), *(Partial(kernel, unknown) for kernel in setting.kernels)]
    multiples = (Claim(slope, Sign.PROPORTIONAL, sign * formula, (unknown,)) for slope in slopes for sign in (1, -1))
    if any(judge(claim, setting.context).verdict is not Verdict.WRONG for claim in multiples):
        return None
    return judge(Claim(slopes[0], Sign.EQUAL, formula), setting.context)


def _slopes(setting: Setting) -> Iterator[Expr]:
    for kernel in setting.kernels:
        for unknown in setting.unknowns:
            yield Partial(log(kernel), unknown)
            if name_of(unknown) == "sigma":
                yield Partial(log(kernel), unknown**2)
