"""Which statements of a page give an estimate, a posterior or one of its moments."""

from enum import StrEnum, auto

from msgspec import Struct
from sympy import Basic, Expr, Indexed, Symbol, Tuple, log
from sympy.core.function import AppliedUndef

from derivations.checking.page.heads import estimated, indices_of, is_variable, variables_in
from derivations.checking.page.outline import Statement
from derivations.checking.prose.lexicon import pattern
from derivations.phrases import Phrase, words
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import plain


class Topic(StrEnum):
    """A result, by its name in the syllabus."""

    MLE = auto()
    MAP = auto()
    POSTERIOR_MEAN = auto()
    POSTERIOR_VARIANCE = auto()
    POSTERIOR = auto()
    BIAS = auto()
    MEAN = auto()  # of the estimate, which is its bias and the truth
    VARIANCE = auto()
    MSE = auto()
    CRAMER_RAO = auto()
    LIKELIHOOD_RATIO = auto()

    @property
    def needs_prior(self) -> bool:
        return self is Topic.MAP or self.startswith(Topic.POSTERIOR)

    @property
    def is_an_error(self) -> bool:
        return self in (*_ERRORS.values(), Topic.CRAMER_RAO)

    @property
    def phrase(self) -> Phrase:
        return words(f"compared_result.{self.value}")


DATA = ("x", "y", "X", "Y")
DENSITIES = ("p", "P", "f", "pi")

_MOMENTS = {"E": Topic.POSTERIOR_MEAN, "Var": Topic.POSTERIOR_VARIANCE}
_ESTIMATES = (Topic.MLE, Topic.MAP, Topic.POSTERIOR_MEAN)
_ERRORS = {"e": Topic.MEAN, "bias": Topic.BIAS, "var": Topic.VARIANCE, "mse": Topic.MSE}
_PASSAGE = 300  # characters before a statement in which its words are looked for


class Stated(Struct, frozen=True):
    """A chain that opens with a result for ``subject``: θ, θ_k or σ², in the page's names.

    A bare θ̂ may be any of several ``topics``, the likeliest first. ``announced`` is the one that the words before it
    name, and it ``may_be_another`` if they speak of an estimator that the engine does not derive.
    """

    at: Statement
    subject: Expr
    topics: tuple[Topic, ...]
    given: frozenset[Expr] = frozenset()
    announced: Topic | None = None
    may_be_another: bool = False


def stated_by(at: Statement, text: str) -> Stated | None:
    left = at.operands[0].expr
    if not at.signs:
        return None
    if at.signs[0].sign == "~":
        return _drawn(at)
    if isinstance(left, Term):
        topic = Topic.POSTERIOR if left.operator in DENSITIES else _MOMENTS.get(left.operator)
        given = variables_in(Tuple(*left.given))
        is_marginal = topic is Topic.POSTERIOR and Tuple(*left.subjects).has(Indexed)
        if is_marginal or any(map(_is_part_of_the_data, left.given)):
            return None
        if topic and len(left.subjects) == 1 and is_variable(left.subjects[0]) and given:
            return Stated(at, left.subjects[0], (topic,), given)
        return None
    start = at.operands[0].side.span.start
    return None if left is None else _estimate(at, plain(left), text[max(start - _PASSAGE, 0) : start])


def error_in(left: Expr) -> tuple[Topic, Symbol] | None:
    """What E[θ̂], Var[θ̂ | θ], Bias(θ̂) or MSE(θ̂) is, and of which estimate."""
    if not isinstance(left, Term | AppliedUndef):
        return None
    name, subjects, given = (
        (left.operator, left.subjects, left.given) if isinstance(left, Term) else (left.name, left.args, ())
    )
    topic, hat = _ERRORS.get(name.lower()), subjects[0]
    if topic is None or subjects[1:] or not isinstance(hat, Symbol) or not (unknown := estimated(hat.name)):
        return None
    return (topic, hat) if not given or Symbol(unknown) in given else None


def is_ratio_statistic(left: Expr) -> bool:
    """-2 log Λ, or -2 log λ(x)."""
    factor, logarithm = plain(left).as_coeff_Mul()
    ratio = logarithm.args[0] if factor == -2 and isinstance(logarithm, log) else None
    return isinstance(ratio, Symbol | AppliedUndef) and Name.of(ratio.name).stem in ("Lambda", "lambda")


def null_value(unknown: Expr) -> Symbol:
    """θ_0"""
    return Symbol(f"{name_of(unknown)}_0")


def _is_part_of_the_data(item: Basic) -> bool:
    """p(θ | x_1) and p(θ | D, x_{N+1}) are about other data than the model's. x_{1:n} is all of them."""
    if not isinstance(item, Symbol):
        return bool(indices_of(item))
    name = Name.of(item.name)
    return name.stem in (*DATA, "D") and bool(name.subscript) and ":" not in name.subscript


def _drawn(at: Statement) -> Stated | None:
    """θ | x ~ ..., with a distribution that is not one plain name and its arguments."""
    spelling = [word for word in at.operands[0].spelling if word not in ("{", "}", "(")]
    if len(spelling) < 3 or spelling[1] not in "|∣" or spelling[-1].isdigit():
        return None
    given = frozenset(Symbol(word) for word in spelling[2:] if word.isalpha())
    return Stated(at, Symbol(spelling[0]), (Topic.POSTERIOR,), given)


def _estimate(at: Statement, left: Expr, passage: str) -> Stated | None:
    marked, power = left.as_base_exp()
    if not is_variable(marked) or power not in (1, 2) or not (name := estimated(name_of(marked))):
        return None
    label = vector(name)[marked.indices] if indices_of(marked) else vector(name)
    subject = marked.named(label) if isinstance(marked, Matrix) else label if indices_of(marked) else Symbol(name)
    parts = Name.of(name_of(marked))
    marks = f"{parts.subscript} {parts.superscript}".upper()
    if labelled := tuple(topic for topic in _ESTIMATES if pattern(topic).search(marks)):
        return Stated(at, subject**power, labelled)
    mentions = sorted((found.end(), topic) for topic in _ESTIMATES for found in pattern(topic).finditer(passage))
    announced = mentions[-1][1] if mentions else None
    topics = tuple(sorted(_ESTIMATES, key=lambda topic: topic is not announced))
    may_be_another = announced is not Topic.POSTERIOR_MEAN and bool(pattern("other_estimate").search(passage))
    return Stated(at, subject**power, topics, announced=announced, may_be_another=may_be_another)
