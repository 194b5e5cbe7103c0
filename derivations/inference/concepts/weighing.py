"""The numbers of one game: the prior, and how the data weigh one hypothesis against another."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from sympy import E, Eq, Expr, Integer, Rational, S, Sum, Symbol, floor, log

from derivations.compute.digits import as_fraction, is_readable
from derivations.inference.concepts.belief import kinds_of
from derivations.inference.concepts.model import EVIDENCE, INTERVALS, RULES, SHARE, h, k, likelihood, posterior, prior
from derivations.inference.concepts.sheet import Sheet, are_short
from derivations.inference.concepts.space import Hypothesis, Rule
from derivations.inference.core.statement import stated
from derivations.inference.core.worked import write_number
from derivations.phrases import Filling, wording, words
from derivations.proof.derivation import Step, Table
from derivations.terms.claim import Sign
from derivations.terms.written import Factors, Minus, Numeral, Over, Power, Terms

Pair = tuple[Hypothesis, Hypothesis]

_MOST_ROWS = 10
_MOST_TERMS = 6
_LONGEST_FRACTION = 13  # characters
_MOST_FORESEEN = 10_000  # examples

_NUMBERED = re.compile(r"(.* |)(\d+)( ?[^\W\d][^\d,}]*|)")  # a name, around its last number


def the_prior(sheet: Sheet) -> None:
    space = sheet.belief.space
    sheet.say("concept_prior.range", largest=str(space.largest), count=f"{len(space.hypotheses):,}")
    if space.has_rules and space.has_intervals:
        sheet.say("concept_prior.shares", share=Eq(SHARE, space.rule_weight, evaluate=False))
    if space.has_rules:
        _rule_priors(sheet)
    if space.has_intervals:
        _interval_priors(sheet)


def _rule_priors(sheet: Sheet) -> None:
    space = sheet.belief.space
    alike: dict[Rational, list[Rule]] = defaultdict(list)
    for rule in space.rules:
        alike[rule.weight].append(rule)
    total = Terms(*(rule.weight for rule in space.rules))
    priors = {hypothesis.name: hypothesis.prior for hypothesis in space.hypotheses if hypothesis.is_rule}
    rows = []
    for weight, rules in alike.items():
        sheet.recall(stated(prior(h[k]), Over(Factors(space.rule_weight, weight), total), sheet.context))
        each = sheet.cell(prior(h[k]), priors[rules[0].name])
        rows.append((_abridged(rule.name for rule in rules), str(len(rules)), weight, each))
    sheet.say(
        "concept_prior.shared_weights" if space.has_intervals else "concept_prior.weights", total=space.total_weight
    )
    header = (words("concept.rules"), words("concept.how_many"), words("concept.weight"), words("concept.prior"))
    sheet.parts.append(Table(header, tuple(rows)))


def _abridged(names: Iterable[str]) -> str:
    """even; multiples of 3, 4, 5"""
    parts = (found.groups() if (found := _NUMBERED.fullmatch(name)) else (name, "", "") for name in names)
    families = groupby(parts, key=lambda part: (part[0], part[2]))
    return wording("page.semicolon").join(
        before + wording("page.enumeration").join(part[1] for part in family) + after
        for (before, after), family in families
    )


def _interval_priors(sheet: Sheet) -> None:
    space, s, total = sheet.belief.space, Symbol("s"), Symbol("Z")
    weight = Factors(s, Power(E, Minus(Over(s, space.interval_scale))))
    count = Terms(space.largest + 1, Minus(s))
    sheet.say("concept_prior.intervals", size=s, weight=weight, count=count, total=total)
    sheet.define(total, Sum(Factors(count, weight), (s, 1, space.largest)), "concept_prior.all_intervals")
    write_number(sheet, space.total_interval_weight, "example.continued")


def size_principle(sheet: Sheet, pair: Pair | None) -> None:
    belief = sheet.belief
    hypotheses = pair or belief.consistent
    labels = sheet.introduce(*hypotheses)
    for label, hypothesis in zip(labels, hypotheses, strict=True):
        sheet.value(
            likelihood(label), belief.likelihood(hypothesis), "concept_posterior.insert", sheet.chance(hypothesis.size)
        )
    if pair:
        first, second = pair
        ratio = belief.likelihood(first) / belief.likelihood(second)
        sheet.value(Over(*map(likelihood, labels)), ratio, "concept_likelihood.ratio", _size_ratio(sheet, pair))


def the_posterior(sheet: Sheet) -> None:
    belief = sheet.belief
    consistent, shown = belief.consistent, belief.consistent[:_MOST_ROWS]
    sheet.say("concept_posterior.survivors", count=f"{len(consistent):,}", all=f"{len(belief.space.hypotheses):,}")
    is_short = len(kinds_of(consistent)) <= _MOST_TERMS and are_short(*(each.prior for each in consistent))
    sheet.value(EVIDENCE, belief.evidence, "evidence.sum_rule", sheet.mass(consistent) if is_short else None)

    chances = [belief.probability(hypothesis) for hypothesis in shown]
    has_fractions = all(is_readable(chance, _LONGEST_FRACTION) for chance in chances)
    rows: list[tuple[Step | Filling, ...]] = []
    for hypothesis, chance in zip(shown, chances, strict=True):
        label = sheet.label(hypothesis)
        rows.append(
            (
                words("concept.labelled", label=label, name=hypothesis.name),
                Integer(hypothesis.size),
                sheet.cell(prior(label), hypothesis.prior),
                sheet.cell(likelihood(label), belief.likelihood(hypothesis)),
                sheet.cell(posterior(label), chance, longest=0),
                *([sheet.cell(posterior(label), chance, _LONGEST_FRACTION)] if has_fractions else []),
            )
        )
    columns = ("hypothesis", "size", "prior", "likelihood", "posterior", *(["exactly"] if has_fractions else []))
    sheet.parts.append(Table(tuple(words(f"concept.{column}") for column in columns), tuple(rows)))
    if rest := consistent[_MOST_ROWS:]:
        left_over = sheet.cell(Over(sheet.mass(rest), EVIDENCE), belief.probability(*rest))
        key = "concept_posterior.rest" if left_over.claim.sign is Sign.EQUAL else "concept_posterior.rest_about"
        sheet.say(key, count=f"{len(rest):,}", share=left_over.claim.right)


def the_odds(sheet: Sheet, pair: Pair) -> None:
    first, second = pair
    labels = sheet.introduce(*pair)
    for label, hypothesis in zip(labels, pair, strict=True):
        sheet.value(prior(label), hypothesis.prior, "concept_odds.each")
    prior_odds = first.prior / second.prior if first.prior != second.prior else S.One
    sheet.value(Over(*map(prior, labels)), prior_odds, "concept_odds.prior")
    odds = prior_odds * sheet.belief.likelihood(first) / sheet.belief.likelihood(second)
    through = Factors(as_fraction(prior_odds), _size_ratio(sheet, pair)) if are_short(prior_odds) else None
    sheet.value(Over(*map(posterior, labels)), odds, "concept_odds.posterior", through)
    small, large = sorted(pair, key=lambda hypothesis: hypothesis.size)
    if small.size < large.size and sheet.belief.joint(small) < sheet.belief.joint(large):
        _overtaking(sheet, small, large)


def _overtaking(sheet: Sheet, small: Hypothesis, large: Hypothesis) -> None:
    """How many examples the smaller hypothesis needs to make up for its prior."""
    handicap, gain = large.prior / small.prior, Rational(large.size, small.size)
    # Rounding may put the estimate one out, so the exact powers have the last word.
    needed = int(floor(log(handicap).evalf() / log(gain).evalf()))
    if needed > _MOST_FORESEEN:
        return
    while gain**needed <= handicap:
        needed += 1
    labels = sheet.label(large), sheet.label(small)
    sheet.say("concept_odds.overtakes", small=labels[1], large=labels[0], gain=gain, count=str(needed))
    bar = handicap if are_short(handicap) else Over(*map(prior, labels))
    sheet.claim(Power(gain, needed - 1), Sign.AT_MOST, bar, "concept_odds.too_few")
    sheet.claim(Power(gain, needed), Sign.GREATER, bar, "concept_odds.one_more")


def rules_or_intervals(sheet: Sheet) -> None:
    belief, share = sheet.belief, sheet.belief.space.rule_weight
    intervals = [hypothesis for hypothesis in belief.consistent if not hypothesis.is_rule]
    counts = {"rules": str(len(belief.rules)), "intervals": f"{len(intervals):,}"}
    sheet.say("concept_mixture.survivors", share=Eq(SHARE, share, evaluate=False), **counts)
    for family, hypotheses, weight in ((RULES, belief.rules, share), (INTERVALS, intervals, 1 - share)):
        sheet.weigh_family(family, hypotheses, weight)
        sheet.value(likelihood(family), belief.mass(hypotheses) / weight, "concept_mixture.within")
    sheet.value(posterior(RULES), belief.probability(*belief.rules), "posterior.bayes")


def _size_ratio(sheet: Sheet, pair: Pair) -> Expr:
    first, second = pair
    return sheet.power(Over(Numeral(str(second.size)), Numeral(str(first.size))))
