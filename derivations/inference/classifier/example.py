"""The worked example: the counts, and the class of one case by maximum likelihood and with smoothing."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from sympy import Basic, Eq, Expr, Integer, Rational, exp, log

from derivations.compute.digits import as_fraction, rounded, to_hundredths
from derivations.inference.classifier.logarithms import LARGEST, log_score, shift, shifted
from derivations.inference.classifier.model import (
    COIN,
    DIE,
    C,
    J,
    N,
    a,
    alpha,
    b,
    c,
    class_count,
    feature_count,
    j,
    new_feature,
    pi_bar,
    pi_hat,
    theta_bar,
    theta_hat,
)
from derivations.inference.classifier.prediction import chance_of_feature, normalised, score
from derivations.inference.classifier.worksheet import Worksheet
from derivations.inference.core.board import Board
from derivations.inference.core.worked import equation, write_number
from derivations.phrases import Filling, Phrase, words
from derivations.proof.derivation import Step, Table
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Power, Terms

plug_in_score, plug_in_chance = vector("what")[c], vector("qhat")[c]
smoothed_score, smoothed_chance = vector("wbar")[c], vector("qbar")[c]

_MOST_ROWS, _MOST_COLUMNS = 24, 8  # of a table that is printed
_MOST_FACTORS = 8  # of a product that is written out
_PADDING = 2000  # features; 2⁻²⁰⁰⁰ is far below the least positive double


def counts(board: Board, sheet: Worksheet) -> None:
    table = sheet.table
    sizes = {size.name: equation(size, sheet.number(size)) for size in (N, C, J)}
    board.say("classified.sizes", **sizes)
    if len(table.rows) <= _MOST_ROWS and len(table.features) <= _MOST_COLUMNS:
        rows = ((name, *map(Integer, map(int, row))) for name, row in zip(table.labels, table.rows, strict=True))
        board.parts.append(Table((table.class_column, *table.features), tuple(rows)))
    board.say("classified.count", c=c, j=j)
    _tabulate(board, sheet, class_count, feature_count)


def plug_in(board: Board, sheet: Worksheet) -> None:
    sheet.work(pi_hat, DIE.mle)
    sheet.work_by_feature(theta_hat, COIN.mle)
    board.say("classified.divide")
    _tabulate(board, sheet, pi_hat, theta_hat)
    if sheet.case is None:
        return
    scores = _scores(board, sheet, plug_in_score, pi_hat, theta_hat)
    vetoes = list(_vetoes(sheet))
    board.parts += vetoes[: len(sheet.shown_classes)]
    if vetoes[len(sheet.shown_classes) :]:
        board.say("classified.ruled_out", count=Integer(len(vetoes)))
    if not any(scores):
        board.say("classified.undefined")
        return
    _decide(board, sheet, plug_in_chance, plug_in_score, scores)
    board.say("classified.overconfident" if vetoes else "classified.no_zero")


def smoothed(board: Board, sheet: Worksheet) -> None:
    sheet.work(pi_bar, DIE.mean)
    sheet.work_by_feature(theta_bar, COIN.mean)
    board.say("classified.add", priors=(*_class_priors(sheet), *(equation(v, sheet.number(v)) for v in (a, b))))
    _tabulate(board, sheet, pi_bar, theta_bar)
    if sheet.case is not None:
        scores = _scores(board, sheet, smoothed_score, pi_bar, theta_bar)
        _decide(board, sheet, smoothed_chance, smoothed_score, scores)


def _class_priors(sheet: Worksheet) -> list[Basic]:
    pseudo_counts = sheet.exact(alpha)
    if len(pseudo_counts) == len(sheet.shown_classes):
        return [equation(alpha.base, pseudo_counts)]
    if len(set(pseudo_counts)) == 1:
        return [equation(alpha, pseudo_counts[0])]
    return [equation(entry, sheet.number(entry)) for entry in sheet.by_class(alpha, sheet.shown_classes)]


def underflow(board: Board, sheet: Worksheet) -> None:
    """Both routes are really taken in double precision, and the judge holds the second to the exact values."""
    weights = sheet.exact(smoothed_score)
    shown = _leaders(sheet, weights)
    direct = [float(weight) * 0.5**_PADDING for weight in weights]
    logs = [float(log(weight.evalf(50))) + _PADDING * math.log(0.5) for weight in weights]
    terms = [math.exp(value - max(logs)) for value in logs]
    padded = Factors(smoothed_score, Power(2, Minus(_PADDING)))
    board.context = sheet.context
    board.say("classified.pad", count=Integer(_PADDING), half=Rational(1, 2), least=rounded(math.ulp(0.0)))
    board.define(log_score, Terms(log(smoothed_score), Minus(Factors(_PADDING, log(2)))), "classified.padded")
    board.context = board.context.defining({shift: LARGEST})

    def row(heading: Filling, expr: Expr, numbers: Iterable[Expr | float]) -> tuple[Step | Filling, ...]:
        return heading, *map(cell, sheet.by_class(expr, shown), numbers)

    def cell(entry: Expr, number: Expr | float) -> Step | Filling:
        if isinstance(number, float) and number < sys.float_info.min:  # it has underflowed too
            return rounded(number) if number else Integer(0)
        digits = rounded(number) if isinstance(number, float) else number
        return board.judged(Claim(entry, Sign.ABOUT, digits), "example.numerically")

    rows = (
        row(
            words("classified.exactly", score=exp(log_score)),
            padded,
            (rounded(weights[k] / 2**_PADDING) for k in shown),
        ),
        (words("classified.in_doubles", score=exp(log_score)), *(Rational(direct[k]) for k in shown)),
        row(log_score, log_score, (to_hundredths(logs[k]) for k in shown)),
        row(shifted, shifted, (terms[k] for k in shown)),
        row(words("classified.divided"), normalised(shifted), (terms[k] / sum(terms) for k in shown)),
    )
    board.parts.append(Table((words("classified.class"), *(sheet.table.classes[k] for k in shown)), rows))
    board.say("classified.recovered", shift=shift, chance=smoothed_chance)


def _tabulate(board: Board, sheet: Worksheet, of_class: Expr, of_feature: Expr) -> None:
    """A column for each class, and a row for each feature. Of a large table, only the first few are shown."""
    table, shown = sheet.table, sheet.shown_classes
    if len(sheet.shown_features) < len(table.features):
        board.say("classified.first_features", count=Integer(len(sheet.shown_features)))
    if len(shown) < len(table.classes):
        board.say("classified.first_classes", count=Integer(len(shown)))
    rows = [(of_class, *sheet.row(of_class, shown))]
    for name, entry in zip(table.features, sheet.by_feature(of_feature), strict=False):
        rows.append((words("classified.named", symbol=entry, name=name), *sheet.row(entry, shown)))
    headings = (words("classified.named", symbol=Eq(c, place + 1), name=table.classes[place]) for place in shown)
    board.parts.append(Table(("", *headings), tuple(rows)))


def _scores(board: Board, sheet: Worksheet, weight: Expr, of_class: Expr, of_feature: Expr) -> list[Expr]:
    formula, case = score(of_class, of_feature), sheet.exact(new_feature)
    board.context = sheet.context
    if len(case) == len(sheet.shown_features):
        board.say("classified.case", case=equation(new_feature.base, case))
    else:
        board.say("classified.long_case", case=new_feature.base, count=sum(case))
    board.define(weight, formula, "classified.score")
    scores = sheet.work_scores(weight, formula, of_class, of_feature)
    if len(shown := _leaders(sheet, scores)) < len(scores):
        board.say("classified.leaders", count=Integer(len(shown)))
    factors = [of_class, *sheet.by_feature(chance_of_feature(of_feature))]
    for place, entry in zip(shown, sheet.by_class(weight, shown), strict=True):
        reason = words("classified.name", name=sheet.table.classes[place])
        board.start(entry)
        if len(case) < _MOST_FACTORS:
            of_this_class = (substitute(factor, {c: Integer(place + 1)}) for factor in factors)
            board.equals(Factors(*(as_fraction(sheet.number(factor)) for factor in of_this_class)), reason)
            reason = words("example.continued")
        write_number(board, sheet.number(entry), reason)
    return scores


def _leaders(sheet: Worksheet, scores: Sequence[Expr]) -> Sequence[int]:
    """All the classes in their own order if they are few, and otherwise those with the highest scores."""
    if len(scores) == len(sheet.shown_classes):
        return sheet.shown_classes
    return nlargest(len(sheet.shown_classes), range(len(scores)), key=scores.__getitem__)


def _vetoes(sheet: Worksheet) -> Iterator[Phrase]:
    """For each class with a score of zero, the first feature that is to blame."""
    for name, (size, *counts) in zip(sheet.table.classes, sheet.table.counts, strict=True):
        for feature, count, has in zip(sheet.table.features, counts, sheet.case or (), strict=True):
            if count == (0 if has else size):
                yield words("classified.never_seen" if has else "classified.always_seen", name=name, feature=feature)
                break


def _decide(board: Board, sheet: Worksheet, chance: Expr, weight: Expr, scores: Sequence[Expr]) -> None:
    board.context = sheet.context
    board.say("classified.normalise")
    board.define(chance, normalised(weight), "generative.bayes")
    sheet.work(chance, normalised(weight))
    classes, shown, highest = sheet.table.classes, _leaders(sheet, scores), max(scores)
    for place, entry in zip(shown, sheet.by_class(chance, shown), strict=True):
        board.start(entry)
        write_number(board, sheet.number(entry), words("classified.name", name=classes[place]))
    best = tuple(
        words("classified.quoted", name=name) for name, each in zip(classes, scores, strict=True) if each == highest
    )
    board.say("classified.best" if len(best) == 1 else "classified.tie", names=best)
