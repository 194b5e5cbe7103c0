"""A proportionality, and which variable it is in."""

from dataclasses import replace

from sympy import Basic, Eq, Expr, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.diagnose.diagnosis import GIVEN, Evidence, Ruling, diagnose, undecided
from derivations.checking.interpret.obligation import Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import names_in, stem_of
from derivations.checking.page.outline import Statement
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.mentions import mentions_in
from derivations.checking.prose.names import letter_of, plates_of
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import free_variables
from derivations.terms.nodes import Density, Term
from derivations.terms.symbols import GREEK, name_of, vector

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
    if may_define:
        return GIVEN
    if answer is None:
        return undecided(words("step.unclear_variable"))
    for other in choices[1:]:
        if checker.answer(other).judgement.verified:
            return undecided(words("step.other_variable", names=", ".join(dict.fromkeys(map(name_of, other.varying)))))
    return diagnose(checker, choices[0], answer, Evidence.STRONG)


def proportional_in(question: Question) -> list[tuple[Expr, ...]]:
    """The sets of variables that may be meant, the likeliest first."""
    return _stated_variables(question) or _likely_variables(question)


def _stated_variables(question: Question) -> list[tuple[Expr, ...]]:
    """Those of the chain's p(θ | x) or its density, together with any that "as a function of" names."""
    phrases = (m for m in mentions_in(question.at.sentence, None) if m.before is Kind.FUNCTION_OF and not m.is_denied)
    named = (name for mention in phrases for name in mention.names)
    in_words = [Symbol(letter_of(name) if plates_of(name) else str(name)) for name in named]
    choices = _in_its_label(question.at) or ([()] if in_words else [])
    choices.sort(key=lambda items: not names_in(Tuple(*items)) & names_in(Tuple(*in_words)))
    return [_both_kinds([*items, *in_words]) for items in choices]


def _in_its_label(statement: Statement) -> list[tuple[Basic, ...]]:
    label = next((o.expr for o in statement.operands if isinstance(o.expr, Term | AppliedUndef)), None)
    if isinstance(label, AppliedUndef):
        return [label.args]
    if isinstance(label, Term):
        is_likelihood = label.given and _are_data(label.subjects) and not _are_data(label.given)
        # The joint density p(y, θ) is often taken as a function of θ alone.
        unknowns = tuple(subject for subject in label.subjects if not _are_data((subject,)))
        choices = (label.given, label.subjects) if is_likelihood else (label.subjects, unknowns)
        return list(dict.fromkeys(filter(None, choices)))
    return [(expr.variate,) for expr in statement.exprs if isinstance(expr, Density)][-1:]


def _are_data(items: tuple[Basic, ...]) -> bool:
    return all(stem_of(variable) in _DATA for variable in free_variables(Tuple(*items)))


def _likely_variables(question: Question) -> list[tuple[Expr, ...]]:
    shared = frozenset.intersection(*map(names_in, question.sides))
    order = sorted(
        shared, key=lambda name: (_LIKELIEST.index(name) if name in _LIKELIEST else 9, name not in GREEK, name)
    )
    return [_both_kinds([Symbol(name)]) for name in order if name in _LIKELIEST or name in GREEK or len(order) <= 2][:4]


def _both_kinds(items: tuple[Basic, ...] | list[Basic]) -> tuple[Expr, ...]:
    """A name in p(θ | x) may be that of a symbol or of a vector."""
    parts = [(item.rhs if free_variables(item.rhs) else item.lhs) if isinstance(item, Eq) else item for item in items]
    names = sorted({name_of(variable) for part in parts for variable in free_variables(part)})
    return tuple(kind(name) for name in names for kind in (Symbol, vector))
