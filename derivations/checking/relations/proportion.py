"""A proportionality, and which variable it is in."""

from msgspec.structs import replace
from sympy import Basic, E, Eq, Expr, Symbol, Tuple, exp, log
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, diagnose, undecided
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.densities import as_density
from derivations.checking.page.heads import indices_of, names_in, stem_of, variables_in
from derivations.checking.page.outline import Statement
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.mentions import mentions_in
from derivations.checking.prose.names import letter_of, plates_of
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import free_variables
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Density, Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import GREEK, name_of, owner, vector
from derivations.terms.written import Power

_LIKELIEST = ("theta", "lambda", "mu", "p", "x")
_DATA = frozenset("xyzkXYZD")


def rule_on_proportionality(checker: StepChecker, question: Question, may_define: bool) -> Ruling:
    """``may_define``: the left side is a name that nothing has fixed yet."""
    if not _stated_variables(question) and (guessed := _likely_variables(question)):
        question = question.guessing(words("guess.variable", name=spelt(guessed[0][0])))
    choices = [replace(question, varying=varying) for varying in proportional_in(question)]
    answer = checker.answer(choices[0]) if choices else None
    if answer and answer.judgement.verified:
        return Ruling.of(answer)
    if choices and (logarithms := _between_logarithms(checker, choices[0])):
        return logarithms
    if may_define:
        return GIVEN
    if answer is None:
        return undecided(words("step.unclear_variable"))
    for other in choices[1:]:
        if checker.answer(other).judgement.verified:
            return undecided(words("step.other_variable", names=", ".join(dict.fromkeys(map(name_of, other.varying)))))
    return diagnose(checker, choices[0], answer, Evidence.STRONG)


def _between_logarithms(checker: StepChecker, question: Question) -> Ruling | None:
    """On a log scale, ∝ is often written for "equal up to an added constant"."""
    label = question.at.operands[0].expr
    is_logarithm = getattr(label, "name", "") in ("ell", "l") or any(
        side.has(log) for side in (*question.sides, *question.at.exprs[:1])
    )
    starts_with_a_log = question.at.exprs[0].has(log) and not _is_exponential(question.at.exprs[0])
    if not is_logarithm or (any(map(_is_exponential, question.sides)) and not starts_with_a_log):
        return None
    left, right = (Power(E, side) for side in question.sides)
    raised = replace(question, left=left, right=right).guessing(words("guess.added_constant"))
    if (answer := checker.answer(raised)).judgement.verified:
        return Ruling.of(answer)
    slopes = [
        replace(question, left=Partial(question.sides[0], v), right=Partial(question.sides[1], v))
        for v in question.varying[:1]
    ]
    is_linear = any(checker.answer(slope).judgement.verified for slope in slopes)
    is_open = is_linear or (not answer.refuted_in and starts_with_a_log)
    return undecided(words("step.shifted_and_scaled")) if is_open else None


def _is_exponential(side: Expr) -> bool:
    return isinstance(side, exp) or (isinstance(side, Power) and side.args[0] == E)


def proportional_in(question: Question) -> list[tuple[Expr, ...]]:
    """The sets of variables that may be meant, the likeliest first."""
    return _stated_variables(question) or _likely_variables(question)


def _stated_variables(question: Question) -> list[tuple[Expr, ...]]:
    """Those of the chain's p(θ | x) or its density, together with any that "as a function of" names."""
    phrases = (m for m in mentions_in(question.at.sentence, None) if m.before is Kind.FUNCTION_OF and not m.is_denied)
    named = (name for mention in phrases for name in mention.names)
    in_words = [Symbol(letter_of(name) if plates_of(name) else str(name)) for name in named]
    choices = _in_its_label(question.at) or ([()] if in_words else [])
    # In "keep the factors that involve ν", the words choose between the two sides of p(k | ν).
    spoken = {letter_of(name) for name in question.at.sentence.names}
    chosen = [items for items in choices if spoken & names_in(Tuple(*items))]
    is_about_factors = Kind.DEPENDS in question.at.sentence.kinds
    choices = chosen if len(chosen) == 1 and is_about_factors else choices
    choices.sort(key=lambda items: not names_in(Tuple(*items)) & names_in(Tuple(*in_words)))
    return [_both_kinds([*items, *in_words]) for items in choices]


def _in_its_label(statement: Statement) -> list[tuple[Basic, ...]]:
    sides = (side.args[0] if isinstance(side, log) and _shows_its_variable(side) else side for side in statement.exprs)
    label = next((side for side in sides if isinstance(side, Term | AppliedUndef)), None)
    if isinstance(label, AppliedUndef):
        return [label.args]
    if isinstance(label, Term):
        is_likelihood = label.given and _are_data(label.subjects) and not _are_data(label.given)
        # The joint density p(y, θ) is often taken as a function of θ alone.
        unknowns = tuple(subject for subject in label.subjects if not _are_data((subject,)))
        choices = (label.given, label.subjects) if is_likelihood else (label.subjects, unknowns)
        return list(dict.fromkeys(filter(None, choices)))
    return [(expr.variate,) for expr in statement.exprs if isinstance(expr, Density)][-1:]


def _shows_its_variable(logarithm: Expr) -> bool:
    density = as_density(logarithm.args[0])
    return logarithm.has(Matrix) or (density is not None and density.operator.startswith("q"))


def _are_data(items: tuple[Basic, ...]) -> bool:
    return all(stem_of(variable) in _DATA for variable in variables_in(Tuple(*items)))


def _likely_variables(question: Question) -> list[tuple[Expr, ...]]:
    shared = frozenset.intersection(*map(names_in, question.sides))
    order = sorted(
        shared, key=lambda name: (_LIKELIEST.index(name) if name in _LIKELIEST else 9, name not in GREEK, name)
    )
    vectors = {name_of(matrix) for matrix in atoms(question.sides[0], Matrix) if 1 in matrix.shape}
    order.sort(key=lambda name: (name not in vectors, name in vectors and name != "w" and name not in (*GREEK, "x")))
    return [_both_kinds([Symbol(name)]) for name in order][:6]


def _both_kinds(items: tuple[Basic, ...] | list[Basic]) -> tuple[Expr, ...]:
    """A name in p(θ | x) may be that of a symbol or of a vector."""
    parts = [(item.rhs if free_variables(item.rhs) else item.lhs) if isinstance(item, Eq) else item for item in items]
    entries = [owner(part)[part.indices] for part in parts if indices_of(part)]  # whose indices stay as they are
    names = sorted(names_in(Tuple(*(owner(part) for part in parts))))
    return (*(kind(name) for name in names for kind in (Symbol, vector)), *entries)
