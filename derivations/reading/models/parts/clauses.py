"""What a model says about the values of a variable: 0 < x < 1, a, b > 0, x in (0, 1], x = 0, 1, ..."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from msgspec import Struct
from sympy import Abs, Expr, S, Tuple, oo

from derivations.phrases import words
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import label_of
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Mark,
    Postfix,
    Relation,
    Tree,
    factors_of,
    is_mark,
    items_of,
    run_of,
    scripts_of,
    word_of,
)
from derivations.terms.context import Value
from derivations.terms.domain import COUNT, POSITIVE, REAL, Domain
from derivations.terms.matrices import Matrix
from derivations.terms.written import plain

Read = Callable[[Tree], Expr]
_SETS = {"ℝ": REAL, "R": REAL, "ℤ": Domain(integer=True), "Z": Domain(integer=True)}


class Inequality(Struct, frozen=True):
    lesser: Expr
    greater: Expr
    is_strict: bool
    span: Span


class Membership(Struct, frozen=True):
    subject: Expr
    domain: Domain
    span: Span


class Assignment(Struct, frozen=True):
    subject: Expr
    value: Value
    span: Span


Clause = Inequality | Membership | Assignment


def read_clauses(tree: Tree, read: Read) -> list[Clause]:
    """Clauses are separated by commas, and so are the names that share one and the values that one lists."""
    items = list(items_of(tree))
    clauses: list[Clause] = []
    while items:
        subjects = _take_until_relation(items)
        if not items:
            raise ReadingError(words("clause.no_statement"), subjects[0].span)
        relation = items.pop(0)
        assert isinstance(relation, Relation)
        if relation.signs == ("=",) and not subjects:
            clauses.append(_equation(relation, _take_until_relation(items), read))
            continue
        starts_with_number = read(relation.sides[0]).is_number
        trailing = _take_until_relation(items) if starts_with_number else []
        if starts_with_number and len(relation.signs) == 1 and items and _closes(relation, items[0], read):
            raise ReadingError(words("clause.one_or_both"), relation.span.through(items[0].span))
        for first in (relation.sides[0], *subjects):
            for last in (relation.sides[-1], *trailing):
                clauses += _related((first, *relation.sides[1:-1], last), relation, read)
    return clauses


def listed_numbers(tree: Tree, read: Read) -> Tuple:
    """A vector ``[1, 2]``, or a matrix ``[[1, 2], [3, 4]]`` by its rows."""
    rows = [items_of(item.content if isinstance(item, Group) else item) for item in items_of(tree.children[0])]
    for position, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ReadingError(words("data.unequal_rows", row=position, count=len(row), first=len(rows[0])), tree.span)
    numbers = [Tuple(*(evaluated(read(entry), entry.span) for entry in row)) for row in rows]
    if not all(entry.is_number for row in numbers for entry in row):
        raise ReadingError(words("matrix_model.only_numbers"), tree.span)
    return Tuple(*(row if len(row) > 1 else row[0] for row in numbers))


def as_value(listed: Expr) -> Value:
    return tuple(map(as_value, listed)) if isinstance(listed, Tuple) else plain(listed)


def _take_until_relation(items: list[Tree]) -> list[Tree]:
    taken = []
    while items and not isinstance(items[0], Relation):
        taken.append(items.pop(0))
    return taken


def _closes(opening: Relation, item: Tree, read: Read) -> bool:
    """As in 0 < a, b < 1."""
    if not isinstance(item, Relation) or len(item.signs) > 1 or not read(item.sides[1]).is_number:
        return False
    return (item.signs[0] in "<≤") == (opening.signs[0] in "<≤")


def _equation(relation: Relation, further: list[Tree], read: Read) -> Clause:
    subject, value = relation.sides
    if isinstance(subject, Postfix):
        raise ReadingError(words("clause.not_equal"), relation.span)
    if word_of(factors_of(value)[0]).istitle() and isinstance(factors_of(value)[-1], Group) and word_of(subject):
        raise ReadingError(words("clause.needs_tilde"), relation.span)
    if further or any(is_mark(part, "…") for part in factors_of(value)):
        return Membership(read(subject), _enumerated([value, *further], read), relation.span)
    if isinstance(value, Group) and isinstance(value.content, Listing):
        if value.opener in ("{", r"\{"):
            return Membership(read(subject), _set(value, read), relation.span)
        if isinstance(name := read(subject), Matrix):
            return Assignment(name, as_value(listed_numbers(value, read)), relation.span)
        return Assignment(name, tuple(map(read, value.content.items)), relation.span)
    return Assignment(read(subject), read(value), relation.span)


def _related(sides: Sequence[Tree], relation: Relation, read: Read) -> Iterator[Clause]:
    signs, span = relation.signs, relation.span
    if signs == ("∈",):
        yield Membership(read(sides[0]), _set(sides[1], read), span)
        return
    if other := [sign for sign in signs if sign not in "<≤>≥"]:
        raise ReadingError(words("clause.other_sign", sign=other[0]), span)
    if len({sign in "<≤" for sign in signs}) > 1:
        raise ReadingError(words("clause.both_ways"), span)
    values = [read(side) for side in sides]
    for i, j in combinations(range(len(values)), 2):
        if j - i > 1 and not (values[i].is_number or values[j].is_number):
            continue
        lesser, greater = (values[i], values[j]) if signs[0] in "<≤" else (values[j], values[i])
        is_strict = any(sign in "<>" for sign in signs[i:j])
        if isinstance(lesser, Abs):
            yield Inequality(-greater, lesser.args[0], is_strict, span)
            lesser = lesser.args[0]
        if lesser != -oo and greater != oo:
            yield Inequality(lesser, greater, is_strict, span)
        elif (lesser, greater) != (-oo, oo):
            yield Membership(greater if lesser == -oo else lesser, REAL, span)


def _set(tree: Tree, read: Read) -> Domain:
    base, below, above = scripts_of(tree)
    if word_of(tree) in _SETS and base is tree:
        return _SETS[word_of(tree)]
    if word_of(tree) in ("ℝ", "R") and is_mark(below or above or tree, "+"):
        return POSITIVE
    if word_of(tree) in ("ℕ", "N"):
        if below and label_of(below) == "0":
            return COUNT
        raise ReadingError(words("clause.naturals"), tree.span)
    if isinstance(tree, Group) and tree.opener in ("{", r"\{"):
        return _enumerated(items_of(tree.content), read)
    if isinstance(tree, Group) and tree.opener in ("(", "[") and len(ends := items_of(tree.content)) == 2:
        lower, upper = map(read, ends)
        includes_lower, includes_upper = tree.opener == "[" and lower != -oo, tree.closer == "]" and upper != oo
        return Domain(lower, upper, includes_lower=includes_lower, includes_upper=includes_upper)
    raise ReadingError(words("clause.no_set"), tree.span)


def _enumerated(items: Sequence[Tree], read: Read) -> Domain:
    span = items[0].span.through(items[-1].span)
    parts = [part for item in items for part in _split_at_dots(item)]
    values = [None if isinstance(part, Mark) else read(part) for part in parts]
    shown = [value for value in values if value is not None]
    if len(shown) == len(values):
        return _listed(shown, span)
    is_stepped = any(a is not None and b is not None and b - a != 1 for a, b in pairwise(values))
    if not shown or is_stepped or any(value.is_number and value.is_finite and not value.is_Integer for value in shown):
        raise ReadingError(words("clause.dots"), span)
    return Domain(-oo if values[0] is None else shown[0], oo if values[-1] is None else shown[-1], integer=True)


def _split_at_dots(item: Tree) -> list[Tree]:
    """1...m and 2... have no commas around their dots."""
    parts = factors_of(item)
    for i, part in enumerate(parts):
        if is_mark(part, "…"):
            return [run_of(piece) for piece in (parts[:i], (part,), parts[i + 1 :]) if piece]
    return [item]


def _listed(values: list[Expr], span: Span) -> Domain:
    if not all(value.is_number and value.is_real for value in values):
        raise ReadingError(words("clause.not_numbers"), span)
    points = tuple(sorted(set(values)))
    if len(points) < len(values):
        raise ReadingError(words("clause.listed_twice"), span)
    if points[0].is_Integer and all(b - a == S.One for a, b in pairwise(points)):
        return Domain(points[0], points[-1], integer=True)
    return Domain(points[0], points[-1], includes_lower=True, includes_upper=True, points=points)
