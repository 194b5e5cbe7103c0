"""Innocent reasons why a relation can fail at a random point."""

import re
from collections.abc import Iterator

from sympy import Abs, Eq, Expr, Function, Indexed, Integer, Max, Min, Piecewise, Product, S, Sum, Symbol, Tuple, floor

from derivations.checking.interpret.obligation import ProofObligation
from derivations.checking.interpret.setting_up import in_words
from derivations.checking.page.heads import is_constant, stem_of
from derivations.notation import spelt
from derivations.numeric.evaluate.numerals import numeral_value, rounding_of
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import free_variables, peel
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, UNIT, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.parts import atoms, by_spelling
from derivations.terms.symbols import Name, name_of, owner
from derivations.terms.written import Factors, Numeral, Over, Power, Terms

_ROUNDING = 0.02  # how far a result may drift when it is computed from rounded numbers
_PROBABILITY_STEMS = ("theta", "p", "pi", "q", "w", "phi")


def unspoken(obligation: ProofObligation, is_inequality: bool) -> Iterator[tuple[Phrase | str, Context]]:
    """Conditions that writers often leave to words, each with the context in which it holds."""
    context, everything = obligation.context, Tuple(*obligation.sides, *obligation.context.definitions.values())
    yield words("step.all_positive"), narrowed(obligation, POSITIVE)
    if is_inequality or everything.has(Abs, Max, Min, Indicator, Piecewise, floor):
        yield words("step.all_in_unit"), narrowed(obligation, UNIT)
        yield words("step.all_large"), narrowed(obligation, Domain(S(3)))
    for whole, parts in _wholes(everything):
        if context.head_of(whole) is None:
            yield f"{spelt(whole)} = {spelt(parts)}", context.defining({whole: parts})
    p, q = Symbol("p"), Symbol("q")
    if {p, q} <= free_variables(everything) and q not in context.definitions:
        yield "p + q = 1", context.within({p: UNIT}).defining({q: 1 - p})
    if obligation.expansion.at.varied:
        return
    for total in sorted(atoms(everything, Sum), key=by_spelling):
        body, index, *ends = peel(total)
        for entry in sorted(atoms(body, Indexed), key=by_spelling):
            if entry.indices == (index,) and stem_of(entry) in _PROBABILITY_STEMS:
                constraint = Eq(Sum(entry, (index, *ends)), 1, evaluate=False)
                yield spelt(constraint), context.within({entry: UNIT}).assuming(constraint)


def _wholes(formulas: Tuple) -> Iterator[tuple[Symbol, Expr]]:
    """n is the total of the n_j, and ȳ the mean of the ȳ_j."""
    symbols = sorted((v for v in free_variables(formulas) if isinstance(v, Symbol)), key=by_spelling)
    for whole in symbols:
        is_mean = "bar" in Name.of(whole.name).accents
        if not is_mean and whole.name not in ("n", "N"):
            continue
        variables = sorted(atoms(formulas, Symbol, Indexed), key=by_spelling)
        numbered = [v for v in variables if re.fullmatch(rf"{whole.name}_\d", spelt(v))]
        if len(numbered) > 1 and not is_mean:
            yield whole, Terms(*numbered)
        for total in sorted(atoms(formulas, Sum, Product), key=by_spelling):
            body, index, first, last = peel(total)
            entries = [
                e
                for e in sorted(atoms(body, Indexed), key=by_spelling)
                if e.indices == (index,) and name_of(e).lower() == whole.name.lower()
            ]
            if entries and first == 1 and last != whole:
                summed = Sum(entries[0], (index, first, last))
                yield whole, Over(summed, last) if is_mean else summed


def narrowed(obligation: ProofObligation, domain: Domain, as_a_guess: bool = False) -> Context:
    """The context with this domain for each variable that is wider. A guess never goes against the page."""
    everything = Tuple(*obligation.sides, *obligation.context.definitions.values())
    indices = {index for entry in atoms(everything, Indexed) for index in entry.indices}
    domains = {}
    for variable in atoms(everything, Symbol, Indexed) - indices:
        own = obligation.context.domain_of(variable)
        is_wide = own.upper.is_infinite and (own.lower.is_infinite or own.lower == 0) and not own.integer
        if owner(variable) in free_variables(everything) and is_wide and not variable.has(Integer):
            domains[variable] = domain
    if not as_a_guess:
        return obligation.context.within(dict.fromkeys(sorted(domains, key=by_spelling), domain))
    page, at, context = obligation.expansion.page, obligation.expansion.at, obligation.context
    guessed = [
        v
        for v in sorted(domains, key=by_spelling)
        if context.domain_of(v) != domain and not page.domains.may_be_negative(v, at)
    ]
    guesses = (Assumption(in_words(variable, domain), Origin.GUESSED) for variable in guessed)
    return context.within(dict.fromkeys(guessed, domain)).assume(*guesses)


def is_decimal(expr: Expr) -> bool:
    return is_constant(expr) and len(atoms(expr, Numeral)) == 1 and not expr.has(Terms)


def _is_one_number(expr: Expr) -> bool:
    """0.25 or 25%, but not 2 × 0.0228, which is worked out from a number that may be rounded."""
    return rounding_of(expr.args[0] if isinstance(expr, Over) and expr.args[1] == 100 else expr) is not None


def is_rounding(obligation: ProofObligation, refutation: Judgement) -> bool:
    """Whether the sides are close, and one of them was computed from numbers that seem rounded."""
    left, right = obligation.sides
    inputs = Tuple(left, *obligation.context.definitions.values())
    wholes = _rounded_before(obligation)
    has_rounded_input = wholes or any(len(numeral.digits.strip("0.")) > 1 for numeral in atoms(inputs, Numeral))
    shown = [(refutation.counterexample or {}).get(f"{side} side") for side in ("left", "right")]
    values = [value for value in shown if isinstance(value, int | float)]
    if len(values) < 2 or not (has_rounded_input or (right.has(Numeral) and not _is_one_number(right))):
        return False
    gap = abs(values[0] - values[1])
    # In a sum, rounding moves only the last digits, however large the terms are.
    units = [float(numeral_value(numeral)[1]) for numeral in Tuple(left, right).atoms(Numeral)]
    units += [10 ** (len(str(whole)) - len(str(whole).rstrip("0"))) for whole in wholes]
    is_sum = not Tuple(left, right).has(Factors, Over, Power, Function) and not obligation.context.definitions
    return gap <= (sum(units) if is_sum else _ROUNDING * max(map(abs, values)))


def _rounded_before(obligation: ProofObligation) -> list[Integer]:
    """The whole numbers in a piece of arithmetic that an earlier ≈ gave. A single digit is too common to tell."""
    at, rounded = obligation.expansion.at, obligation.expansion.table.rounded
    numbers = (
        ()
        if any(obligation.variables)
        else Tuple(*obligation.sides, *obligation.context.definitions.values()).atoms(Integer)
    )
    return [
        whole for whole in numbers if whole > 9 and any(s.position < at.position for s in rounded.seen_from(at, whole))
    ]
