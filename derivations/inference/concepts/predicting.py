"""The numbers of one game: the best single hypothesis, and what to expect of a new number."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sympy import Expr

from derivations.inference.concepts.belief import Belief
from derivations.inference.concepts.model import MAP, NEW, N, belongs, posterior
from derivations.inference.concepts.sheet import Sheet, named, runs
from derivations.inference.concepts.space import Hypothesis
from derivations.phrases import Filling, words
from derivations.proof.derivation import Step, Table
from derivations.terms.claim import Sign

_MOST_ROWS = 8
_EVERY_EXAMPLE = 4  # after so many, the table of estimates doubles its steps


def the_estimates(sheet: Sheet) -> None:
    belief = sheet.belief
    best, smallest = belief.most_probable, belief.smallest
    key = "concept_estimates.tied_mle" if smallest[1:] else "concept_estimates.mle"
    sheet.say(key, names=named(smallest), size=str(smallest[0].size))
    sheet.say("concept_estimates.tied_map" if best[1:] else "concept_estimates.map", names=named(best))
    label, *runners_up = sheet.introduce(best[0], *belief.consistent[len(best) :][:1])
    sheet.value(posterior(label), belief.probability(best[0]), "posterior.bayes")
    for runner_up in runners_up:
        sheet.claim(posterior(label), Sign.GREATER, posterior(runner_up), "finite.runner_up")


def as_data_arrive(sheet: Sheet) -> None:
    data, space = sheet.belief.data, sheet.belief.space
    rows: list[tuple[Step | Filling, ...]] = []
    for count in _checkpoints(len(data)):
        then = Sheet(Belief(data[:count], space))
        best = then.belief.most_probable
        chance = then.cell(posterior(then.label(best[0])), then.belief.probability(best[0]), longest=0)
        rows.append((str(count), _first(then.belief.smallest), _first(best), chance))
    sheet.say("concept_convergence.table")
    columns = ("mle", "map", "its_posterior")
    sheet.parts.append(Table((N, *(words(f"concept.{column}") for column in columns)), tuple(rows)))


def the_predictive(sheet: Sheet, at: int | None) -> None:
    belief = sheet.belief
    if at is not None:
        holders = belief.holding(at)
        sheet.say(
            "concept_predictive.holders" if holders else "concept_predictive.none", x=str(at), names=named(holders)
        )
        sheet.value(sheet.prediction(at), belief.predictive[at], "concept_predictive.average")
    groups = sorted(_alike(belief), key=lambda numbers: -belief.predictive[numbers[0]])
    sheet.say("concept_predictive.top" if groups[_MOST_ROWS:] else "concept_predictive.table")
    rows = tuple((runs(numbers), _cell(sheet, numbers[0])) for numbers in groups[:_MOST_ROWS])
    sheet.parts.append(Table((words("concept.numbers"), belongs(NEW)), rows))


def against_plug_in(sheet: Sheet) -> None:
    """The numbers on which the plug-in and the average differ most."""
    belief, plug_in = sheet.belief, sheet.belief.plug_in
    gap = {number: abs(chance - plug_in[number]) for number, chance in belief.predictive.items()}
    groups = sorted((numbers for numbers in _alike(belief) if gap[numbers[0]]), key=lambda numbers: -gap[numbers[0]])
    best = belief.most_probable
    key = "concept_plug_in.tied" if best[1:] else "concept_plug_in.takes"
    sheet.say(key, name=named(best[:1]), members=runs(best[0].members))
    if not groups:
        sheet.say("concept_plug_in.agrees")
        return
    sheet.say("concept_plug_in.table")
    rows = tuple((runs(xs), plug_in[xs[0]], _cell(sheet, xs[0])) for xs in groups[: _MOST_ROWS // 2])
    header = (
        words("concept.numbers"),
        words("concept.plug_in", formula=belongs(NEW, MAP)),
        words("concept.average", formula=belongs(NEW)),
    )
    sheet.parts.append(Table(header, rows))


def _checkpoints(total: int) -> Iterator[int]:
    count = 1
    while count < total:
        yield count
        count = count + 1 if count < _EVERY_EXAMPLE else 2 * count
    yield total


def _first(tied: Sequence[Hypothesis]) -> Filling:
    return words("concept.tied", name=tied[0].name) if tied[1:] else tied[0].name


def _alike(belief: Belief) -> list[list[int]]:
    """The numbers, in groups that both the average and the plug-in treat alike."""
    groups: dict[tuple[Expr, Expr], list[int]] = defaultdict(list)
    for number, answer in belief.plug_in.items():
        groups[belief.predictive[number], answer].append(number)
    return list(groups.values())


def _cell(sheet: Sheet, number: int) -> Step:
    return sheet.cell(sheet.prediction(number), sheet.belief.predictive[number], longest=0)
