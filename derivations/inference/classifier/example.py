"""The worked example: the counts, and the class of one case by maximum likelihood and with smoothing."""

import math
from collections.abc import Iterable, Iterator

from sympy import Eq, Expr, Integer, Rational, Sum, exp, log

from derivations.compute.digits import as_fraction, rounded, to_hundredths
from derivations.inference.classifier.logarithms import LARGEST, log_score, shift, shifted
from derivations.inference.classifier.model import (
    CLASSES,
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
    sheet.work(theta_hat, COIN.mle)
    board.say("classified.divide")
    _tabulate(board, sheet, pi_hat, theta_hat)
    if sheet.case is None:
        return
    _scores(board, sheet, plug_in_score, pi_hat, theta_hat)
    vetoes = list(_vetoes(sheet))
    board.parts += vetoes
    if sheet.number(Sum(plug_in_score, CLASSES)) == 0:
        board.say("classified.undefined")
        return
    _decide(board, sheet, plug_in_chance, plug_in_score)
    board.say("classified.overconfident" if vetoes else "classified.no_zero")


def smoothed(board: Board, sheet: Worksheet) -> None:
    sheet.work(pi_bar, DIE.mean)
    sheet.work(theta_bar, COIN.mean)
    board.say("classified.add", priors=tuple(equation(v, sheet.context.values[v]) for v in (alpha.base, a, b)))
    _tabulate(board, sheet, pi_bar, theta_bar)
    if sheet.case is not None:
        _scores(board, sheet, smoothed_score, pi_bar, theta_bar)
        _decide(board, sheet, smoothed_chance, smoothed_score)


def underflow(board: Board, sheet: Worksheet) -> None:
    """Both routes are really taken in double precision, and the judge holds the second to the exact values."""
    weights = list(map(sheet.number, sheet.by_class(smoothed_score)))
    direct = [float(weight) * 0.5**_PADDING for weight in weights]
    logs = [math.log(weight.p) - math.log(weight.q) + _PADDING * math.log(0.5) for weight in weights]
    terms = [math.exp(value - max(logs)) for value in logs]
    padded = Factors(smoothed_score, Power(2, Minus(_PADDING)))
    board.context = sheet.context
    board.say("classified.pad", count=Integer(_PADDING), half=Rational(1, 2), least=rounded(math.ulp(0.0)))
    board.define(log_score, Terms(log(smoothed_score), Minus(Factors(_PADDING, log(2)))), "classified.padded")
    board.context = board.context.defining({shift: LARGEST})

    def row(heading: Filling, expr: Expr, shown: Iterable[Expr]) -> tuple[Step | Filling, ...]:
        claims = (Claim(entry, Sign.ABOUT, number) for entry, number in zip(sheet.by_class(expr), shown, strict=True))
        return heading, *(board.judged(claim, "example.numerically") for claim in claims)

    rows = (
        row(
            words("classified.exactly", score=exp(log_score)), padded, map(rounded, (w / 2**_PADDING for w in weights))
        ),
        (words("classified.in_doubles", score=exp(log_score)), *map(Rational, direct)),
        row(log_score, log_score, map(to_hundredths, logs)),
        row(shifted, shifted, map(rounded, terms)),
        row(words("classified.divided"), normalised(shifted), (rounded(term / sum(terms)) for term in terms)),
    )
    board.parts.append(Table((words("classified.class"), *sheet.table.classes), rows))
    board.say("classified.recovered", shift=shift, chance=smoothed_chance)


def _tabulate(board: Board, sheet: Worksheet, of_class: Expr, of_feature: Expr) -> None:
    """A column for each class, and a row for each feature."""
    rows = [(of_class, *sheet.row(of_class))]
    for name, entry in zip(sheet.table.features, sheet.by_feature(of_feature), strict=True):
        rows.append((words("classified.named", symbol=entry, name=name), *sheet.row(entry)))
    places = zip(sheet.by_class(c), sheet.table.classes, strict=True)
    headings = (words("classified.named", symbol=Eq(c, place), name=name) for place, name in places)
    board.parts.append(Table(("", *headings), tuple(rows)))


def _scores(board: Board, sheet: Worksheet, weight: Expr, of_class: Expr, of_feature: Expr) -> None:
    formula = score(of_class, of_feature)
    board.context = sheet.context
    board.say("classified.case", case=equation(new_feature.base, sheet.context.values[new_feature.base]))
    board.define(weight, formula, "classified.score")
    sheet.work(weight, formula)
    factors = [of_class, *sheet.by_feature(chance_of_feature(of_feature))]
    for place, name in zip(sheet.by_class(c), sheet.table.classes, strict=True):
        entry, reason = substitute(weight, {c: place}), words("classified.name", name=name)
        board.start(entry)
        if len(factors) <= _MOST_FACTORS:
            board.equals(Factors(*(as_fraction(sheet.number(substitute(f, {c: place}))) for f in factors)), reason)
            reason = words("example.continued")
        write_number(board, sheet.number(entry), reason)


def _vetoes(sheet: Worksheet) -> Iterator[Phrase]:
    """For each class with a score of zero, the first feature that is to blame."""
    for name, factor in zip(sheet.table.classes, sheet.by_class(chance_of_feature(theta_hat)), strict=True):
        features = zip(sheet.table.features, sheet.by_feature(factor), sheet.by_feature(new_feature), strict=True)
        for feature, chance, value in features:
            if sheet.number(chance) == 0:
                key = "classified.never_seen" if sheet.number(value) else "classified.always_seen"
                yield words(key, name=name, feature=feature)
                break


def _decide(board: Board, sheet: Worksheet, chance: Expr, weight: Expr) -> None:
    board.context = sheet.context
    board.say("classified.normalise")
    board.define(chance, normalised(weight), "generative.bayes")
    sheet.work(chance, normalised(weight))
    chances = dict(zip(sheet.table.classes, map(sheet.number, sheet.by_class(chance)), strict=True))
    for entry, (name, number) in zip(sheet.by_class(chance), chances.items(), strict=True):
        board.start(entry)
        write_number(board, number, words("classified.name", name=name))
    best = tuple(words("classified.quoted", name=name) for name in chances if chances[name] == max(chances.values()))
    board.say("classified.best" if len(best) == 1 else "classified.tie", names=best)
