"""The edits that undo a slip with densities, means and divergences."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sympy import Basic, Expr, Function, Integral, Sum, Tuple, log

from derivations.checking.diagnose.repairs import Repair, sign_edits
from derivations.checking.page.densities import arguments_of, as_density, is_divergence
from derivations.checking.page.heads import is_variable
from derivations.terms.nodes import Term, term
from derivations.terms.parts import atoms
from derivations.terms.written import Factors, Over, built

Put = Callable[[Basic], Basic]


def repairs_of(side: Expr, other: Expr) -> Iterator[Repair]:
    """Signs first, then things upside down, then one density for another, and then a lost log or weight."""
    found = atoms(Tuple(side, other), Term, Function)
    written = sorted(filter(as_density, found), key=str)
    places = sorted(_places(side, lambda new: new), key=lambda place: other.has(place[0]))
    for edits in (sign_edits, _reversals, partial(_other_densities, written), partial(_lost_parts, written)):
        for part, put in places:
            yield from (Repair(put(new), part, new) for new in edits(part) if new != part)


def _reversals(part: Basic) -> Iterator[Basic]:
    if isinstance(part, Over):
        yield Over(*part.args[::-1])
    elif is_divergence(part):
        second, first = arguments_of(part)
        yield term(part.operator, first, given=(second,)) if isinstance(part, Term) else part.func(first, second)


def _other_densities(written: Sequence[Expr], part: Basic) -> Iterator[Basic]:
    """The others of the step, and those with the bar in another place."""
    if as_density(part) is None:
        return
    yield from written
    if isinstance(part, Term):
        subjects, given = part.subjects, part.given
        drawn = sorted({s for other in written if isinstance(other, Term) for s in other.subjects} | {*given}, key=str)
        for item in drawn:
            rest, others = (tuple(each for each in items if each != item) for items in (subjects, given))
            yield term(part.operator, *rest, item, given=others)
            if rest:
                yield term(part.operator, *rest, given=(item, *others))
                yield term(part.operator, *rest, given=others)
            if item in given:
                yield term(part.operator, item, given=(*subjects, *others))


def _lost_parts(written: Sequence[Expr], part: Basic) -> Iterator[Basic]:
    if isinstance(part, log):
        yield part.args[0]
    elif isinstance(part, Over) or as_density(part) is not None:
        yield log(part, evaluate=False)
    elif isinstance(part, Sum | Integral):
        yield from (part.func(Factors(density, part.function), *part.limits) for density in written)


def _places(expr: Basic, put: Put) -> Iterator[tuple[Basic, Put]]:
    """Unlike a repair of algebra, these go inside a mean or a divergence."""
    if isinstance(expr, Expr):
        yield expr, put
    if is_variable(expr) or as_density(expr) is not None:
        return
    for i, arg in enumerate(expr.args[:1] if isinstance(expr, Sum | Integral) else expr.args):
        yield from _places(arg, partial(_with_argument, expr, i, put))


def _with_argument(expr: Basic, i: int, put: Put, new: Basic) -> Basic:
    args = (*expr.args[:i], new, *expr.args[i + 1 :])
    return put(log(*args, evaluate=False) if isinstance(expr, log) else built(expr.func, *args))
