"""The other things that a step may mean, when it fails in the customary interpretation."""

from collections.abc import Iterator

from sympy import Integral, Tuple

from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.matrices.derivatives import Convention, conventions_for, stated_layouts
from derivations.checking.interpret.obligation import ProofObligation, Question
from derivations.checking.page.conventions import BASES, CONVENTIONS, Readings
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.page.heads import is_constant, is_variable, names_in
from derivations.checking.page.outline import Operand
from derivations.checking.page.symbol_table import Fact
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.matrices import shape_of
from derivations.terms.nodes import Partial, Term
from derivations.terms.parts import atoms

_MOST_DEFINITIONS = 8

Noted = tuple[Interpretation, Phrase | None]


def other_interpretations(
    question: Question, first: ProofObligation, worked_out: frozenset[Operand], has_values: bool
) -> Iterator[Noted]:
    """First those that use only what the page states, and then those that guess.

    ``has_values`` says whether the sides had a value at enough points in the first.
    """
    if any(isinstance(fact.head.name, Term) for fact in first.expansion.used):
        yield Interpretation(with_terms=False), words("how.rules_of_probability")
    if first.expansion.has_held:
        yield Interpretation(holds_responsibilities=False), None
    yield Interpretation(with_assumptions=True, unassumed=frozenset.intersection(*map(names_in, question.sides))), None
    yield Interpretation(with_assumptions=True), None
    yield Interpretation(with_constraints=True), None
    yield Interpretation(with_constraints=True, with_assumptions=True), None
    if any(first.opaque) and any(label.operator in MOMENTS for side in question.sides for label in atoms(side, Term)):
        yield Interpretation(on_tables=True), words("how.on_tables")
    # Logarithms have a value in every base, or in none.
    yield from ((v, None) for v in _second_readings(question, first) if has_values or v.readings.isdisjoint(BASES))
    yield from _other_formulas(first, worked_out)
    yield from ((Interpretation(derivatives=convention), None) for convention in usual_conventions(first))
    if Tuple(*first.sides).has(Partial):
        yield Interpretation(undefined=names_in(question.sides[1])), None
    elif not Tuple(*first.sides).has(Integral) and question.sign is not Sign.PROPORTIONAL:
        # What holds for all values of a name holds whatever its definition, unless its variables are varied.
        yield Interpretation(with_symbols=False), None
        yield Interpretation(with_symbols=False, with_constraints=True), None
    if question.sign is Sign.PROPORTIONAL and isinstance(label := question.at.exprs[0], Term) and label.given:
        # In p(θ | y), the y is a fixed number, although the model says that y = Xθ + e.
        yield Interpretation(undefined=names_in(Tuple(*label.given))), None


def usual_conventions(obligation: ProofObligation) -> list[Convention]:
    """Books are divided over a Jacobian, but few transpose the derivative of a number by a matrix."""
    expansion, everything = obligation.expansion, Tuple(*obligation.sides, *obligation.context.definitions.values())
    conventions = conventions_for(everything)
    is_by_vectors = all(1 in shape_of(partial.args[1]) for partial in atoms(everything, Partial))
    is_open = Convention.NUMERATOR in conventions and len(stated_layouts(expansion.at, expansion.page.text)) != 1
    return [each for each in conventions if each is not Convention.NUMERATOR or (is_open and is_by_vectors)]


def is_accidental(question: Question, obligation: ProofObligation) -> bool:
    """Whether a step holds for a reason that its writer did not have in mind.

    A value was not put in if both sides still have its name. A formula that was only announced proves nothing about
    a copy of itself. And a row is meant to follow from the row above it.
    """
    at, used, preferred = question.at, obligation.expansion.used, obligation.expansion.view.preferred
    assumed = filter(obligation.expansion.table.is_assumed, used)
    values = (f.head.name for f in assumed if is_constant(f.value) or names_in(f.head.name) & at.varied)
    if any(is_variable(name) and all(depends(side, name) for side in question.sides) for name in values):
        return True
    if preferred is None:
        return False
    passed_over = (other.statement for other in used.get(preferred, ()))
    is_below = any(row.formula == at.formula and row.position == at.position - 1 for row in passed_over)
    return repeats(question, preferred) or (is_below and preferred.statement.formula != at.formula)


def repeats(question: Question, fact: Fact | None) -> bool:
    return fact is not None and len(fact.statement.signs) == 1 and tuple(fact.statement.exprs) == question.sides


def _second_readings(question: Question, first: ProofObligation) -> Iterator[Interpretation]:
    operands = [side for side in (question.left, question.right) if isinstance(side, Operand)]
    for ambiguity in sorted(first.expansion.ambiguities):
        for spared in [None] if ambiguity in CONVENTIONS else [None, *operands]:
            yield Interpretation(Readings({ambiguity}), spared)
    if len(groupings := Readings(first.expansion.ambiguities) - CONVENTIONS) > 1:
        yield Interpretation(groupings)


def _other_formulas(first: ProofObligation, worked_out: frozenset[Operand]) -> Iterator[Noted]:
    expansion = first.expansion
    habits = Readings().union(*expansion.page.readings.values()) & expansion.ambiguities
    others = [
        fact for passed_over in expansion.used.values() for fact in passed_over[:4] if fact.body not in worked_out
    ]
    for fact in others[:_MOST_DEFINITIONS]:
        for readings in dict.fromkeys((Readings(), habits)):
            yield Interpretation(readings, preferred=fact), words("how.other_formula", name=spelt(fact.head.name))
