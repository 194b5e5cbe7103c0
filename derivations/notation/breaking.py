"""Breaking a long formula into lines."""

from itertools import accumulate, pairwise

from msgspec import Struct
from sympy import Basic, E, Integral, Limit, Product, S, Sum, gamma, log

from derivations.notation.arrangement import arrange
from derivations.notation.boxes import Box, Mark, Role
from derivations.notation.printing import estimated, typeset, width
from derivations.notation.typesetter import Style
from derivations.terms.matrices import Determinant, Dot, Inverse, Norm, Trace, Transpose
from derivations.terms.nodes import Partial, SimplexIntegral
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms

# What a choice of breaks costs, in lines.
_PER_DEPTH = 0.4
_PER_EM_TOO_WIDE = 100
_PER_EMPTY_LINE = 0.3


class Line(Struct, frozen=True):
    latex: str
    text: str
    width: float


def lines(expr: Basic, limit: float) -> list[Line]:
    """The formula in lines of at most ``limit`` em, where it can be broken that finely.

    A later line starts with +, - or ×, unless it continues a list. Read in sequence, the lines are the formula.
    """
    arranged = _unstacked(arrange(expr), limit)
    display, terminal = typeset(arranged, Style.DISPLAY), typeset(arranged, Style.TERMINAL)
    breaks = _best_breaks(display, limit) if estimated(display) > limit else []
    pairs = zip(_cut(display, breaks), _cut(terminal, breaks), strict=True)
    return [Line(shown.latex.strip(), typed.text.strip(), estimated(shown)) for shown, typed in pairs]


def _unstacked(expr: Basic, limit: float) -> Basic:
    """Fractions and roots cannot break, so those that are too wide become products and powers."""
    if width(expr) <= limit:
        return expr
    if isinstance(expr, Over):
        above, below = (_unstacked(part, limit) for part in expr.args)
        if width(below) < 0.9 * limit:
            return expr if above is S.One else Factors(Over(1, below), above)
        return Power(below, -1) if above is S.One else Factors(above, Power(below, -1))
    if isinstance(expr, Power):
        base, exponent = expr.args
        if base is E:
            return Power(E, _unstacked(exponent, limit))
        return Power(_unstacked(base, limit), Over(1, 2) if exponent is S.Half else exponent)
    if isinstance(expr, Terms | Factors | Minus | Bracket | Dot | Transpose | Inverse | Trace | Determinant | Norm):
        # A part shares its line with a sign or a bracket.
        return expr.func(*(_unstacked(part, limit - 1) for part in expr.args))
    if isinstance(expr, Sum | Product | Integral | SimplexIntegral | Limit | Partial | log | gamma):
        return expr.func(_unstacked(expr.args[0], limit - 2), *expr.args[1:])
    return expr


def _joints(box: Box) -> list[int]:
    return [place for place, mark in enumerate(box.marks) if mark.depth is not None]


def _best_breaks(box: Box, limit: float) -> list[int]:
    """Which joints to break at, by their number: few, shallow, and leaving lines of like length."""
    joints = _joints(box)
    edges = [0, *joints, len(box.marks)]
    reach = [0.0, *accumulate(estimated(Box((mark,))) for mark in box.marks)]
    best: list[tuple[float, list[int]]] = [(0, [])]
    for end in range(1, len(edges)):
        options: list[tuple[float, list[int]]] = []
        for start in reversed(range(end)):
            first = box.marks[edges[start]]
            length = reach[edges[end]] - reach[edges[start] + 1] + estimated(Box((_broken(first) if start else first,)))
            if length > limit and options:
                break
            cost = 1 + _PER_DEPTH * (first.depth or 0) + _misfit(length, limit)
            options.append((best[start][0] + cost, [*best[start][1], start - 1]))
        best.append(min(options))
    return best[-1][1][1:]


def _misfit(length: float, limit: float) -> float:
    return _PER_EM_TOO_WIDE * (length - limit) if length > limit else _PER_EMPTY_LINE * (1 - length / limit) ** 2


def _cut(box: Box, breaks: list[int]) -> list[Box]:
    joints = _joints(box)
    cuts = [joints[number] for number in breaks]
    marks = list(box.marks)
    changed = set(cuts)
    opened: list[int] = []
    for place, mark in enumerate(marks):
        if mark.role is Role.OPENING:
            opened.append(place)
        elif mark.role is Role.CLOSING:
            partner = opened.pop()
            if any(partner < cut < place for cut in cuts):
                changed |= {partner, place}
    for place in changed:
        marks[place] = _broken(marks[place])
    return [Box(tuple(marks[start:end])) for start, end in pairwise([0, *cuts, len(marks)])]


def _broken(mark: Mark) -> Mark:
    return mark.broken or mark
