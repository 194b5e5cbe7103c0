"""Small edits to a formula, of the kinds that undo a slip of the pen."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from msgspec import Struct
from sympy import (
    Basic,
    Expr,
    Function,
    Indexed,
    IndexedBase,
    Integer,
    Limit,
    Product,
    Sum,
    Symbol,
    Tuple,
    preorder_traversal,
)

from derivations.checking.diagnose.matrix_edits import matrix_edits, matrix_scalings
from derivations.checking.page.domains import law_of
from derivations.checking.page.heads import is_declared, is_variable, names_in, sizes_in, stem_of
from derivations.families.family import Distribution
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.matrices import Blocks, Identity, Matrix, Ones, Shape, ShapeError, Unit, shape_of
from derivations.terms.nodes import At, Density, Partial, Term
from derivations.terms.parts import atoms
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms, built, plain

_LONGEST_SHOWN = 40
_LEAVES = (Indexed, IndexedBase, Numeral, Term, Density, Matrix, Identity, Ones, Unit)


class Repair(Struct, frozen=True):
    """``expr`` is the whole formula, with ``new`` where it had ``old``."""

    expr: Expr
    old: Basic
    new: Basic
    is_on_left: bool = False

    @property
    def is_renaming(self) -> bool:
        return all(isinstance(part, Symbol | Indexed | Matrix) for part in (self.old, self.new))

    @property
    def keeps_names(self) -> bool:
        is_reindexing = (
            isinstance(self.old, Indexed) and isinstance(self.new, Indexed) and self.old.base == self.new.base
        )
        return is_reindexing or names_in(self.old) == names_in(self.new)

    def __str__(self) -> str:
        old, new = spelt(self.old), spelt(self.new)
        if old == new:  # what it replaces has no meaning
            return new
        if len(old) <= _LONGEST_SHOWN:
            return str(words("repair.swap", new=new, old=old))
        # Of a long part, only what changes is shown.
        before, after = (part.args if part.func == self.old.func else (part,) for part in (self.old, self.new))
        gone, come = (
            [spelt(p) for p in ours if p not in theirs] for ours, theirs in ((before, after), (after, before))
        )
        if len(gone) == len(come) == 1:
            return str(words("repair.swap", new=come[0], old=gone[0]))
        if len(gone) + len(come) == 1:
            return str(words("repair.without", part=gone[0]) if gone else words("repair.with", part=come[0]))
        return new


def find_repair(
    wrong: Expr, other: Expr, holds: Callable[[Expr], bool], most: int, shape: Shape | None = None
) -> Repair | None:
    """The first of at most so many edits of ``wrong`` that makes the step hold. ``other`` is its other side.

    An edit must give the formula this ``shape``, or else keep its own.
    """
    seen, shape = {wrong}, shape or shape_of(wrong)
    for repair in _repairs(wrong, other):
        if len(seen) > most:
            break
        if shape_of(repair.expr) != shape:
            continue
        with suppress(ShapeError):  # which may show only once a function's formula is put in
            if repair.expr not in seen and holds(repair.expr):
                return repair
        seen.add(repair.expr)
    return None


def _repairs(wrong: Expr, other: Expr) -> Iterator[Repair]:
    theirs = list(dict.fromkeys(part for part, _ in places_in(other, lambda new: new)))
    places, shared = list(places_in(wrong, lambda new: new)), set(theirs)
    ours = dict.fromkeys(part for part, _ in places)
    names = [part for part in dict.fromkeys((*theirs, *ours)) if isinstance(part, Symbol | Indexed | Matrix)]
    # What the other side lacks is the likeliest place of the slip.
    places.sort(key=lambda place: place[0] in shared)
    alike = partial(_alike, names, [name for name in names if name not in ours], shared)
    occurrences = Counter(preorder_traversal(wrong))
    kinds: list[Callable[[Basic], Iterator[Basic]]] = [alike, sign_edits, _shapes, _numbers, partial(_any_name, names)]
    if atoms(Tuple(wrong, other), Matrix):
        sizes = sorted(filter(is_declared, sizes_in(Tuple(wrong, other))), key=str)
        kinds = [matrix_edits, *kinds[:3], partial(matrix_scalings, sizes), *kinds[3:]]
    for edits in kinds:
        for part, put in places:
            for new in edits(part):
                yield from _fitting(put, part, new)
                if is_variable(part) and occurrences[part] > 1 and depends(wrong, part) and part not in sizes_in(wrong):
                    yield from _fitting(partial(_everywhere, wrong, part), part, new)
    terms = [place for place in places if isinstance(wrong, Terms) and place[0] in wrong.args]
    for factor in sorted(_factors(theirs), key=lambda factor: factor in ours or factor not in shared):
        for part, put in [(wrong, lambda new: new), *terms]:
            yield from (repair for new in _scaled(part, factor) for repair in _fitting(put, part, new))


def _fitting(put: Callable[[Basic], Basic], old: Basic, new: Basic) -> Iterator[Repair]:
    """The repair, unless its shapes do not fit."""
    with suppress(ShapeError):
        if not (isinstance(old, Symbol) and isinstance(new, Matrix)):  # it may be a size or a limit
            shape_of(expr := put(new))
            yield Repair(expr, old, new)


def _everywhere(expr: Expr, old: Basic, new: Basic) -> Basic:
    return substitute(expr, {old: new})


def _alike(names: list[Expr], missing: list[Expr], shared: set[Basic], part: Basic) -> Iterator[Basic]:
    """The names with the same letter, and then those that only the other side has."""
    if part == 1:  # for the number of observations
        yield from (name for name in missing if name in (Symbol("n"), Symbol("N")))
    if not isinstance(part, Symbol | Indexed | Matrix):
        return
    yield from (name for name in names if stem_of(name).lower() == stem_of(part).lower())
    lacking = [] if part in shared else missing
    if isinstance(part, Indexed):
        # The other side may sum over another index.
        yield from (name.base[part.indices] for name in lacking if isinstance(name, Indexed) and name.rank == part.rank)
    yield from lacking


def _any_name(names: list[Expr], part: Basic) -> Iterator[Basic]:
    if isinstance(part, Indexed):
        indices = {index for name in names if isinstance(name, Indexed) for index in name.indices}
        yield from (part.base[(*part.indices[:-1], index)] for index in sorted(indices, key=str))
    yield from names if isinstance(part, Symbol | Matrix) else ()


def _factors(parts: list[Basic]) -> list[Basic]:
    """Those that may have been lost. A constant that is summed counts n times."""
    factors = [factor for part in parts if isinstance(part, Factors | Over) for factor in part.args if factor != 1]
    return list(dict.fromkeys([*factors, *(peel(part)[3] for part in parts if isinstance(part, Sum))]))


def _scaled(part: Basic, factor: Basic) -> tuple[Basic, ...]:
    if isinstance(part, Minus):
        return tuple(map(Minus, _scaled(part.args[0], factor)))
    return Factors(factor, part), Over(part, factor)


def sign_edits(part: Basic) -> Iterator[Basic]:
    if isinstance(part, Minus):
        yield part.args[0]
    elif isinstance(part, Terms):
        for i, term in enumerate(part.args):
            yield from [] if isinstance(term, Minus) else [Terms(*part.args[:i], Minus(term), *part.args[i + 1 :])]
    if isinstance(part, Terms | Over | Factors):
        yield Minus(Bracket(part) if isinstance(part, Terms) else part)


def _shapes(part: Basic) -> Iterator[Basic]:
    if isinstance(part, Power):
        yield part.args[0]
    if isinstance(part, Over):
        yield Over(*part.args[::-1])
    if isinstance(part, Sum | Product):
        yield (Product if isinstance(part, Sum) else Sum)(*part.args)
    if isinstance(part, Terms | Factors):
        for i in range(len(part.args)):
            rest = part.args[:i] + part.args[i + 1 :]
            yield part.func(*rest) if len(rest) > 1 else rest[0]
    if isinstance(part, Terms) and isinstance(last := part.args[-1], Factors):
        # A bracket that closes too late: b + nλ for (b + n)λ.
        yield Factors(Bracket(Terms(*part.args[:-1], Factors(*last.args[:-1]))), last.args[-1])


def _numbers(part: Basic) -> Iterator[Basic]:
    if isinstance(part, Integer):
        yield from (part + 1, part - 1, part * 2)
    elif isinstance(part, Symbol | Indexed | Bracket):
        yield from (Power(part, 2), Factors(2, part))
    terms = part.args if isinstance(part, Terms) else (part,)
    if isinstance(part, Symbol | Indexed | Terms) and not any(isinstance(plain(term), Integer) for term in terms):
        yield from (Terms(*terms, 1), Terms(*terms, Minus(1)))


def places_in(expr: Basic, put: Callable[[Basic], Basic]) -> Iterator[tuple[Basic, Callable[[Basic], Basic]]]:
    """Each part of a formula that a slip can be in, and how to rebuild the formula around another."""
    yield expr, put
    if isinstance(expr, Density) and (law := law_of(expr)) and not law.categories:
        for i, part in enumerate((law.variate, *law.positional)):
            yield from places_in(part, partial(_with_parameter, law, i, put))
    if isinstance(expr, _LEAVES) or not isinstance(expr, Expr):
        return
    for i, arg in enumerate(expr.args[:1] if isinstance(expr, Partial | Limit | At) else expr.args):
        if isinstance(arg, Expr):
            yield from places_in(arg, partial(_with_argument, expr, i, put))
    for i, row in enumerate(expr.args if isinstance(expr, Blocks) else ()):
        for j, entry in enumerate(row):
            yield from places_in(entry, partial(_with_argument, row, j, partial(_with_argument, expr, i, put)))
    if isinstance(expr, Sum | Product):
        body, index, first, last = peel(expr)
        yield from places_in(last, lambda new: put(built(expr.func, body, Tuple(index, first, new))))
        yield from places_in(first, lambda new: put(built(expr.func, body, Tuple(index, new, last))))


def _with_parameter(law: Distribution, i: int, put: Callable[[Basic], Basic], new: Basic) -> Basic:
    assert law.family is not None
    variate, *values = (new if j == i else part for j, part in enumerate((law.variate, *law.positional)))
    return put(law.family(variate, dict(zip(law.arguments, values, strict=True))).named)


def _with_argument(expr: Expr, i: int, put: Callable[[Basic], Basic], new: Basic) -> Basic:
    args = (*expr.args[:i], new, *expr.args[i + 1 :])
    return put(expr.func(*args, evaluate=False) if isinstance(expr, Function) else built(expr.func, *args))
