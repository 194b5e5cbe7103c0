"""An estimate or a posterior moment that a page only states, against the one that the engine derives from its model."""

from contextlib import suppress

from msgspec.structs import replace
from sympy import Basic, Expr, Max, Min, Piecewise, S, Symbol, Tuple

from derivations.algebra.conditions import usual_case
from derivations.checking.diagnose.diagnosis import Ruling
from derivations.checking.interpret.lookup import Interpretation, Lookup
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.interpret.step_checker import StepChecker
from derivations.checking.page.heads import indices_of, variables_in
from derivations.checking.page.outline import Statement
from derivations.checking.page.results import Stated, Topic, error_in, is_ratio_statistic, stated_by
from derivations.checking.relations.by_the_model import Expected, compared, sample_in
from derivations.errors import InputError, OutOfReachError
from derivations.families.family import Distribution
from derivations.models.model import Model
from derivations.phrases import words
from derivations.terms.binding import RANGED, free_variables, peel, substitute
from derivations.terms.claim import Sign
from derivations.terms.matrices import Matrix, shape_of
from derivations.terms.nodes import OrderStatistic
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of, owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain


def rule_on_estimate(checker: StepChecker, question: Question) -> Ruling | None:
    """A bare θ̂ may be any estimator, so it is wrong only if a label or the words say which it is."""
    stated = stated_by(question.at, checker.page.text)
    if stated is None or stated.topics == (Topic.POSTERIOR,) or indices_of(_unknown(stated)):
        return None
    if not isinstance(_unknown(stated), Symbol | Matrix):
        return None
    itself = checker.obligation_if_any(replace(question, left=question.sides[1]), Interpretation())
    if (
        itself is None
        or itself.opaque[1]
        or not itself.variables[1]
        or name_of(_unknown(stated)) in itself.variables[1]
    ):
        return None
    is_named = len(stated.topics) == 1 or (stated.announced is not None and not stated.may_be_another)
    is_sure = is_named and not question.sides[1].has(Max, Min, Piecewise)  # the range may be restricted in words
    for topic in stated.topics[:1] if is_named else stated.topics:
        with suppress(InputError, OutOfReachError):
            if found := _derived(checker, itself, stated, topic):
                asked, expected = found
                what = words("model.result", result=topic.phrase)
                expected = replace(expected, is_sure=expected.is_sure and is_sure)
                if ruling := compared(checker, [(replace(asked, right=question.right), expected)], what):
                    return replace(ruling, draws=ruling.draws | {expected.by})
    return None


def rule_on_error(checker: StepChecker, question: Question) -> Ruling | None:
    """The mean, bias, variance or mean squared error of an estimate that the page has shown to be the MLE."""
    error = error_in(question.sides[0])
    # A formula that holds the estimate itself is an estimate of the error.
    if error is None or question.sides[1].has(error[1]) or not (mle := _as_mle(checker, error[1], question.at)):
        return None

    def claimed(topic: Topic) -> list[tuple[Question, Expected]]:
        with suppress(InputError, OutOfReachError):
            if found := _derived(checker, *mle, topic):
                return [(replace(found[0], right=question.right, at=question.at), found[1])]
        return []

    # Many pages write the large-sample variance with an equals sign.
    topic = error[0]
    limits = [asked for asked, _ in claimed(Topic.CRAMER_RAO)] if topic in (Topic.VARIANCE, Topic.MSE) else []
    return compared(checker, claimed(topic), words("model.result", result=topic.phrase), limits)


def rule_on_ratio(checker: StepChecker, question: Question) -> Ruling | None:
    """-2 log Λ for a hypothesis θ = θ_0 about the model's only unknown. A page may have the ratio upside down."""
    if question.sign is not Sign.EQUAL or not is_ratio_statistic(question.sides[0]):
        return None
    itself = checker.obligation_if_any(replace(question, left=question.sides[1]), Interpretation())
    if itself is None or itself.opaque[1] or question.sides[1].has(Max, Min, Piecewise):
        return None
    topic = Topic.LIKELIHOOD_RATIO
    for name in sorted(name.removesuffix("_0") for name in itself.variables[1] if name.endswith("_0")):
        with suppress(InputError, OutOfReachError):
            if found := _derived(checker, itself, Stated(question.at, Symbol(name), (topic,)), topic):
                asked, expected = replace(found[0], right=question.right), found[1]
                inverted = replace(asked, left=-asked.sides[0])
                return compared(checker, [(asked, expected)], words("model.result", result=topic.phrase), [inverted])
    return None


def _as_mle(checker: StepChecker, hat: Symbol, use: Statement) -> tuple[ProofObligation, Stated] | None:
    """The estimate's latest formula and its statement, if that is the maximum likelihood estimate."""
    definitions = checker.table.definitions(hat, use, may_follow=False)
    if not definitions or use.is_apart_from(at := definitions[0].statement) or not at.equals:
        return None
    stated, formula = stated_by(at, checker.page.text), at.equals[-1]
    if stated is None or not isinstance(stated.subject, Symbol) or formula.expr is None:
        return None
    itself = checker.obligation_if_any(Question(formula.expr, Sign.EQUAL, formula, at), Interpretation())
    with suppress(InputError, OutOfReachError):
        if itself and (found := _derived(checker, itself, stated, Topic.MLE)):
            return (itself, stated) if checker.answer(replace(found[0], right=formula)).judgement.verified else None
    return None


def _derived(
    checker: StepChecker, formula: ProofObligation, stated: Stated, topic: Topic
) -> tuple[Question, Expected] | None:
    """The engine's result in the page's names. Any other parameter is known if the page's formula has it."""
    unknown, lookup = _unknown(stated), Lookup(checker.page, stated.at, Interpretation())
    drawn = (law for _, law in checker.table.laws.latest(stated.at))
    data = [
        law.variate for law in drawn if owner(unknown) in free_variables(Tuple(*law.positional)) and not law.categories
    ]
    law = lookup.law(data[0]) if len(data) == 1 else None
    prior = lookup.law(unknown) if topic.needs_prior else None
    if law is None or (topic.needs_prior and (prior is None or stated.subject != unknown)):
        return None
    others = variables_in(Tuple(*law.positional)) - {owner(unknown)}
    knowns = sorted(name_of(v) for v in others if prior or name_of(v) in formula.variables[1] or law.support.integer)
    lines = [*map(_in_the_language, filter(None, (prior, law))), *(f"known {name}" for name in knowns)]

    from derivations.checking.interpret.reference import reference_for  # the methods of inference are slow to import

    reference = reference_for("; ".join(lines))
    result, conditions = usual_case(reference.result(topic, unknown))
    result = _for_the_data(unfold(result, reference.context), reference.model, checker, formula, law)
    if result is None:
        return None
    if isinstance(law.variate, Matrix):
        result = _with_its_matrices(
            result, reference.model, Tuple(*law.positional, *(prior.positional if prior else ())), law
        )
    question = Question(result ** stated.subject.as_base_exp()[1], Sign.EQUAL, result, stated.at)
    question = replace(question, assumptions=frozenset(lookup.assumptions))
    question = question.guessing(words("guess.inner_mode")) if conditions else question
    # Where a convention is open, the other one would give another result.
    is_sure = not (lookup.is_unsure or lookup.doubt or lookup.assumptions)
    # An error is asked for only once the estimate has agreed, which settles the convention for a single argument.
    is_sure |= topic.is_an_error and len(law.positional) == 1 and not lookup.doubt
    return question, Expected(result, min(lookup.draws, key=lambda draw: draw.position), is_sure)


def _with_its_matrices(result: Expr, model: Model, parameters: Basic, law: Distribution) -> Expr:
    """The result in the page's dimension, and with the structure that the page gives each matrix."""
    sized = result.xreplace({shape_of(model.observation.variate)[0]: shape_of(law.variate)[0]})
    own = {matrix.label: matrix for matrix in atoms(parameters, Matrix)}
    return sized.xreplace({matrix: own[matrix.label] for matrix in atoms(sized, Matrix) if matrix.label in own})


def _unknown(stated: Stated) -> Expr:
    return stated.subject.as_base_exp()[0]


def _in_the_language(law: Distribution) -> str:
    assert law.family is not None
    arguments = (
        (f"{role}=" if parameter.spellings else "") + str(plain(value)).replace("**", "^")
        for parameter, (role, value) in zip(law.family.parameters, law.arguments.items(), strict=True)
    )
    return f"{name_of(law.variate)} ~ {law.family.name}({', '.join(arguments)})"


def _for_the_data(
    result: Expr, model: Model, checker: StepChecker, formula: ProofObligation, law: Distribution
) -> Expr | None:
    """The result for the page's sample, or for its one observation."""
    observed, letter = model.observation.variate, name_of(law.variate)
    if sample := sample_in(checker, formula, letter):
        return substitute(result, {observed.base: sample[0].base, model.size: sample[1][2]})
    if not isinstance(law.variate, Symbol):
        return None
    point = Symbol(letter if letter in formula.variables[1] else letter.lower())
    alone = result.replace(lambda part: isinstance(part, (*RANGED, OrderStatistic)), lambda part: peel(part)[0])
    entries = {entry: point for entry in alone.atoms(type(observed)) if entry.base == observed.base}
    return substitute(alone.xreplace(entries), {model.size: S.One})
