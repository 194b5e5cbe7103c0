"""The working that each part of a question earns its marks for, printed as the model was stated."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace
from sympy import Eq, Expr, Rational, Symbol, Tuple, powdenest

from derivations.algebra.powers import neat
from derivations.exams.marking.labels import SPELLINGS
from derivations.families.family import Distribution, Rank
from derivations.inference.topics.results import TOPIC_OF
from derivations.inference.topics.syllabus import SymbolicSolution, Worked
from derivations.models.model import Model, components_of
from derivations.notation import arrange
from derivations.phrases import Phrase
from derivations.proof.derivation import Derivation, Display, Part, Step
from derivations.terms.context import Context
from derivations.terms.nodes import Density, Term
from derivations.terms.products import inverted
from derivations.terms.written import plain

# A topic may go on to further results. Each has a sentence that opens its working, and a reason beside its number.
_OPENED_BY = {
    "information.standard_error": "standard_error",
    "information.jeffreys": "jeffreys_prior",
    "evidence.of_counts": "evidence_of_counts",
    "moments.variance_question": "moments.variance",
    "shrinkage.limit": "limit_of_weight",
}
_NUMBER_OF = {
    "information.label": "standard_error",
    "evidence.counts_label": "evidence_of_counts",
    "moments.variance": "moments.variance",
}
_TO_THE_ENDS = ("maximum.otherwise", "maximum.nearest_end")
_FREE_OF_THE_ESTIMATE = ("fisher_information", "jeffreys_prior")


def sections_for(result: str, general: SymbolicSolution) -> list[str]:
    """The topics that the result builds on, and its own section if it is a further result of the last."""
    topics = general.needs(TOPIC_OF[result])
    topics = [topic for topic in topics if topic != "mle" or result not in _FREE_OF_THE_ESTIMATE]
    return [*topics, *([result] if result in _OPENED_BY.values() else [])]


def derivation_of(sections: Collection[str], derivation: Derivation) -> Iterator[Part]:
    section = derivation.topic
    for part in derivation.parts:
        section = _OPENED_BY.get(part.key, section) if isinstance(part, Phrase) else section
        if section in sections:
            yield part


def inside_the_range(parts: Iterable[Part]) -> Iterator[Part]:
    """The search for a maximum, up to where it turns to the ends of the range."""
    return takewhile(lambda part: not (isinstance(part, Phrase) and part.key in _TO_THE_ENDS), parts)


def numbers_of(sections: Sequence[str], worked: Worked) -> Iterator[Part]:
    """The rows of the worked example that belong to the sections."""
    further = [section for section in sections if section in _NUMBER_OF.values()]
    topics = [section for section in sections if section not in further]
    for part in worked.parts(topics):
        yield from _rows(part, lambda result: result is None or result in further)
    # An earlier part has had the rest of these topics.
    for part in worked.parts([TOPIC_OF[result] for result in further if TOPIC_OF[result] not in topics]):
        yield from _rows(part, lambda result: result in further)


def _rows(part: Part, is_wanted: Callable[[str | None], bool]) -> list[Part]:
    """Of a display, the chains whose further result is wanted. That of any other chain or part is None."""
    if not isinstance(part, Display):
        return [part] if is_wanted(None) else []
    steps, result = [], None
    for step in part.steps:
        result = result if step.continues else _NUMBER_OF.get(step.reason.key)
        steps += [step] if is_wanted(result) else []
    return [replace(part, steps=tuple(steps))] if steps else []


def up_to_outcomes(parts: Iterable[Part], outcomes: Collection[Expr], unknowns: Collection[Expr]) -> list[Part]:
    """The working without its rows for later outcomes: p(x̃ = 0 | D) earns nothing if p(x̃ = 1 | D) was asked."""
    kept, pending = list[Part](), set(outcomes)
    for part in parts:
        if not isinstance(part, Display):
            kept.append(part)
            continue
        steps, outcome = [], None
        for step in part.steps:
            outcome = outcome if step.continues else _outcome_of(step.claim.left, unknowns)
            pending.discard(outcome)
            if outcome is None or outcome in outcomes or pending or not outcomes:
                steps.append(step)
        kept.append(replace(part, steps=tuple(steps)))
    return kept


def _outcome_of(left: Expr, unknowns: Collection[Expr]) -> Expr | None:
    """The 1 of p(x̃ = 1 | D), but not of p(θ = 1 | D)."""
    event = left.subjects[0] if isinstance(left, Term) else None
    return event.rhs if isinstance(event, Eq) and event.rhs.is_number and event.lhs not in unknowns else None


def in_stated_spelling(parts: Iterable[Part], model: Model) -> list[Part]:
    """A prior that was stated by its scale, and its posterior, print as Gamma(λ | 2, scale = 3), not by the rate."""
    priors = [each for prior in model.priors for each in components_of(prior)]

    def respelt(step: Step) -> Step:
        densities = Tuple(step.claim.left, step.claim.right).atoms(Density)
        spelt = {d: _spelt(d, prior, step.context) for d in densities for prior in priors if _is_like(d, prior)}
        left, right = (side.xreplace(spelt) for side in (step.claim.left, step.claim.right))
        return replace(step, claim=replace(step.claim, left=left, right=right)) if spelt else step

    return [replace(p, steps=tuple(map(respelt, p.steps))) if isinstance(p, Display) else p for p in parts]


def _is_like(density: Density, prior: Distribution) -> bool:
    """Whether the density is of the prior's variable and family, which the prior spelt in another way."""
    if prior.family is None or (density.family, density.variate) != (prior.family.name, prior.variate):
        return False
    return list(prior.arguments) != [parameter.name for parameter in prior.family.parameters]


def _spelt(density: Density, prior: Distribution, context: Context) -> Density:
    assert prior.family is not None
    arguments = []
    for parameter, spelling, value in zip(prior.family.parameters, prior.arguments, density.arguments, strict=True):
        if spelling != parameter.name and parameter.rank is Rank.MATRIX:
            value = Eq(Symbol(spelling), arrange(inverted(plain(value))), evaluate=False)
        elif spelling != parameter.name:
            powers = next(powers for powers in SPELLINGS if spelling in powers)
            power = plain(value) ** Rational(powers[spelling], powers[parameter.name])
            power = neat(powdenest(power, force=True), context)  # every spelling is positive
            value = Eq(Symbol(spelling), arrange(power), evaluate=False)
        arguments.append(value)
    return Density(*density.args[:2], Tuple(*arguments), density.formula)
