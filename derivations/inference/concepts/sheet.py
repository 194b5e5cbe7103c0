"""A board for one game's numbers. The judge works each of them out again from the priors and the sizes."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

from sympy import Expr, Integer, Rational, S, Sum

from derivations.compute.digits import is_readable, rounded
from derivations.inference.concepts.belief import Belief, kinds_of
from derivations.inference.concepts.model import (
    EVIDENCE,
    WEIGHT,
    K,
    N,
    bayes,
    belongs,
    chance,
    evidence,
    evidence_within,
    h,
    j,
    k,
    likelihood,
    model_average,
    prior,
    weigh,
)
from derivations.inference.concepts.space import Hypothesis
from derivations.inference.core.board import Board, Reason
from derivations.inference.core.statement import stated
from derivations.inference.core.worked import write_number
from derivations.phrases import Filling, words
from derivations.proof.derivation import Part, Step
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE
from derivations.terms.nodes import term
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Numeral, Over, Power, Terms

_LONGEST_CELL = 13  # characters
_MOST_NAMED = 5
_MOST_RUNS = 10
_GROUP = vector("g")


@cache
def _in_groups() -> Context:
    """The game whose K hypotheses are groups g_j of consistent sets, each of one size g_j and total prior w_j."""
    board = Board(Context({N: SIZE, K: SIZE, _GROUP[k]: SIZE, WEIGHT[k]: POSITIVE}), ())
    for i in (j, k):
        weigh(board, _GROUP[i], WEIGHT[i], Over(1, _GROUP[i]), chance(_GROUP[i]))
    board.recall(evidence(_GROUP, board.context))
    return board.context


class Sheet(Board):
    """Its sums run over the kinds of consistent hypothesis, of which there are far fewer than of hypotheses."""

    def __init__(self, belief: Belief, parts: list[Part] | None = None) -> None:
        self.belief, self._kinds = belief, kinds_of(belief.consistent)
        sizes = tuple(Integer(kind.size) for kind in self._kinds)
        values = {N: Integer(len(belief.data)), K: Integer(len(sizes)), _GROUP: sizes}
        super().__init__(_in_groups().fixing(values | {WEIGHT: self._priors(belief.consistent)}), (), parts)

    def label(self, hypothesis: Hypothesis) -> Expr:
        """h_1 for the most probable hypothesis, and so on. Formulas may then speak of its prior and posterior."""
        name = h[self.belief.consistent.index(hypothesis) + 1]
        weigh(self, name, Rational(hypothesis.prior), Rational(1, hypothesis.size), self.chance(hypothesis.size))
        return name

    def prediction(self, number: int) -> Expr:
        """p(y = 1 | x, D), of which formulas may then speak. Each group answers with the share of it that holds x."""
        x, shares, holders = Integer(number), vector(f"y{number}"), kinds_of(self.belief.holding(number))
        if shares not in self.context.values:
            self.recall(stated(belongs(x, _GROUP[k]), shares[k], self.context))
            votes = Sum(Factors(shares[k], likelihood(_GROUP[k]), prior(_GROUP[k])), (k, 1, K))
            self.recall(model_average(x, _GROUP, self.context), Over(votes, EVIDENCE))
            values = tuple(Rational(holders[kind], count) for kind, count in self._kinds.items())
            self.context = self.context.fixing({shares: values})
        return belongs(x)

    def weigh_family(self, family: Expr, members: Iterable[Hypothesis], share: Expr) -> None:
        """Lets formulas speak of the likelihood and the posterior of the rules, say, which have this prior."""
        priors = vector(f"w{family}")
        self.context = self.context.fixing({priors: self._priors(members)})
        self.recall(stated(prior(family), share, self.context))
        self.recall(stated(term("p", _GROUP[j], given=(family,)), priors[j] / share, self.context))
        self.recall(evidence_within(family, _GROUP, self.context))
        self.recall(bayes(family, self.context))

    def introduce(self, *hypotheses: Hypothesis) -> list[Expr]:
        """Their labels, with a sentence that says which is which."""
        labels = list(map(self.label, hypotheses))
        descriptions = (
            words("concept.is", label=label, name=named([each]), size=str(each.size))
            for label, each in zip(labels, hypotheses, strict=True)
        )
        self.say("concept.let", descriptions=tuple(descriptions))
        return labels

    def chance(self, size: int) -> Expr:
        """(1/6)^4"""
        return self.power(Over(1, Numeral(str(size))))

    def power(self, base: Expr) -> Expr:
        return Power(base, count) if (count := len(self.belief.data)) > 1 else base

    def mass(self, hypotheses: Iterable[Hypothesis]) -> Expr:
        """The sum of prior times likelihood over these hypotheses, with like terms taken together."""
        kinds = kinds_of(hypotheses).items()
        terms = [Factors(count * Rational(kind.prior), self.chance(kind.size)) for kind, count in kinds]
        return Terms(*terms) if len(terms) > 1 else terms[0] if terms else S.Zero

    def value(self, name: Expr, number: Expr, reason: Reason, through: Expr | None = None) -> None:
        """name = through = the fraction ≈ the decimal, less what would be too long to read."""
        self.start(name)
        if through is not None:
            self.equals(through, reason)
        write_number(self, number, reason if through is None else "example.continued")

    def cell(self, name: Expr, number: Expr, longest: int = _LONGEST_CELL) -> Step:
        """The number for a table: a fraction of at most this length, or else a decimal."""
        is_shown = isinstance(number, Integer) or is_readable(number, longest)
        claim = Claim(name, Sign.EQUAL, number) if is_shown else Claim(name, Sign.ABOUT, rounded(number))
        return self.judged(claim, "example.from_data")

    def _priors(self, hypotheses: Iterable[Hypothesis]) -> tuple[Expr, ...]:
        """How much prior these hypotheses bring to each group."""
        counts = kinds_of(hypotheses)
        return tuple(counts[kind] * Rational(kind.prior) for kind in self._kinds)


def are_short(*numbers: Expr) -> bool:
    return all(is_readable(number, _LONGEST_CELL) for number in numbers)


def named(hypotheses: Sequence[Hypothesis]) -> Filling:
    """Their names in quotation marks, as many as a sentence can bear."""
    shown = hypotheses if len(hypotheses) <= _MOST_NAMED else hypotheses[: _MOST_NAMED - 1]
    names = tuple(words("concept.quoted", name=hypothesis.name) for hypothesis in shown)
    rest = len(hypotheses) - len(shown)
    return (*names, words("concept.others", count=str(rest))) if rest else names


def runs(numbers: Iterable[int], most: int = _MOST_RUNS) -> Filling:
    """2, 4, 16–23. Of a long list, the first few and a count of the rest."""
    ordered = sorted(numbers)
    stretches = [[x for _, x in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    shown = stretches if len(stretches) <= most else stretches[: most // 2]
    listed = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in shown)
    rest = len(ordered) - sum(map(len, shown))
    return (listed, words("concept.others", count=str(rest))) if rest else listed
