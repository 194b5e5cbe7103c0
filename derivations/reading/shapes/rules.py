"""The shape of each kind of node in a draft, and the node that takes its place."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sympy import Abs, Basic, Expr, Function, Indexed, IndexedBase, Piecewise, Product, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.families.catalogue import FAMILIES
from derivations.families.family import Rank
from derivations.families.multivariate import MULTIVARIATE_NORMAL
from derivations.phrases import words
from derivations.reading.formulas.densities import member
from derivations.reading.names import drafts
from derivations.reading.shapes import algebra
from derivations.reading.shapes.keys import MOMENTS, is_name
from derivations.reading.shapes.leaves import called, named
from derivations.reading.shapes.sizes import outline, unknown_size
from derivations.reading.shapes.trial import Trial, Typed, applied, fixed, refused
from derivations.reading.syntax.place import Span
from derivations.terms.binding import peel
from derivations.terms.matrices import NUMBER, Matrix, Ones, Shape, ShapeError, Stack, Transpose
from derivations.terms.nodes import At, Density, Partial, Term, term
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms


def typed(draft: Basic, trial: Trial) -> Typed:
    if draft is S.Zero:
        return Typed(None, lambda: S.Zero)
    rule = called if isinstance(draft, AppliedUndef) else _RULES.get(type(draft), _of_numbers)
    return rule(draft, trial)


def _rebuilt(draft: Basic, *args: Basic) -> Expr:
    if args == draft.args:
        return draft
    is_eager = isinstance(draft, Function | Relational) or draft.is_Boolean
    return draft.func(*args, evaluate=False) if is_eager else draft.func(*args)


def _of_numbers(draft: Basic, trial: Trial) -> Typed:
    return applied(partial(_rebuilt, draft), NUMBER, *map(trial.number, draft.args))


def _alike(draft: Basic, trial: Trial) -> Typed:
    parts = list(map(trial.typed, draft.args))
    return applied(draft.func, trial.common(parts), *parts)


def _cases(draft: Piecewise, trial: Trial) -> Typed:
    cases = [(trial.typed(value), trial.number(condition)) for value, condition in draft.args]
    shape = trial.common([value for value, _ in cases])
    return Typed(shape, lambda: Piecewise(*((value.build(), when.build()) for value, when in cases), evaluate=False))


def _ranged(draft: Expr, trial: Trial) -> tuple[Typed, Typed]:
    body, index, first, last = peel(draft) if isinstance(draft, Sum | Product) else (draft.args[0], *draft.args[1])
    outer, trial.ranges = trial.ranges, {**trial.ranges, index: (first, last)}
    inside = trial.typed(body)
    trial.ranges = outer
    return inside, trial.number(Tuple(index, first, last))


def _sum(draft: Sum | Product, trial: Trial) -> Typed:
    body, limits = _ranged(draft, trial)
    if isinstance(draft, Product) and not body.is_number:
        return refused(body.shape, "shaping.long_product")
    return applied(draft.func, body.shape, body, limits)


def _rows(draft: drafts.Rows, trial: Trial) -> Typed:
    row, limits = _ranged(draft, trial)
    (rows, columns), (_, first, last) = row.shape or NUMBER, draft.args[1]
    if rows != 1 or first != 1:
        return refused((unknown_size(), columns), "shaping.rows")
    return applied(Stack, (last, columns), row, limits)


def _ones(draft: drafts.AllOnes, trial: Trial) -> Typed:
    size = draft.args[0] if draft.args else unknown_size()
    return Typed((size, S.One), lambda: Ones(trial.size(size)))


def _label(draft: Basic, trial: Trial) -> Typed:
    """An argument of p(…), or what a moment is taken under. It may have any shape."""
    if isinstance(draft, Tuple | Relational):
        return applied(partial(_rebuilt, draft), NUMBER, *(_label(part, trial) for part in draft.args))
    return trial.typed(draft)


def _term(draft: Term, trial: Trial) -> Typed:
    subjects, given = ([_label(part, trial) for part in parts] for parts in (draft.subjects, draft.given))
    shapes = [s.shape or NUMBER for s, part in zip(subjects, draft.subjects, strict=True) if type(part) is not Tuple]
    shape: Shape = NUMBER
    if draft.operator in MOMENTS and draft.operator.startswith("E"):
        shape = shapes[0]
    elif draft.operator in MOMENTS:
        if any(columns != 1 for _, columns in shapes):
            raise ShapeError(words("shaping.covariance"))
        shape = (shapes[0][0], shapes[-1][0])
    operator = "Var" if (draft.operator, len(subjects)) == ("Cov", 1) else draft.operator

    def build() -> Expr:
        return term(operator, *(s.build() for s in subjects), given=tuple(part.build() for part in given))

    return Typed(shape, build)


def _derivative(draft: Partial, trial: Trial) -> Typed:
    body, *variables = map(trial.typed, draft.args)
    if draft.args[2:] == draft.args[1:2] and (column := variables[0].shape) and outline(column) == (True, False):
        variables[1] = applied(Transpose, column[::-1], variables[0])  # ∇² is the Hessian
    shape = body.shape or NUMBER
    for by in (variable.shape or NUMBER for variable in variables):
        if NUMBER in (shape, by):
            shape = by if shape == NUMBER else shape
        elif 1 in shape and 1 in by:
            length, other = shape[0] * shape[1], by[0] * by[1]
            shape = (length, other) if by[0] == 1 else (other, length)
        else:
            raise ShapeError(words("shape.derivative", left=trial.sizes.spelt(shape), right=trial.sizes.spelt(by)))
    return applied(Partial, shape, body, *variables)


def _at(draft: At, trial: Trial) -> Typed:
    body, *point = map(trial.typed, draft.args)
    trial.common(point, "shaping.sides")
    return applied(At, body.shape, body, *point)


def _law(draft: drafts.Law, trial: Trial) -> Typed:
    name, variate, arguments, stated, rivals, sizes = draft.args
    family, parts = FAMILIES[name.name], [trial.typed(part) for part in (variate, *arguments)]
    if family.name == "Normal" and (sizes or not all(part.is_number for part in parts)):
        family = MULTIVARIATE_NORMAL
    spellings = rivals if family.rank is Rank.NUMBER else stated
    roles = ["cov" if (family, role.name) == (MULTIVARIATE_NORMAL, "var") else role.name for role in spellings]
    if family.parameters[0].name == "df" and not parts[1].is_number:  # some books put the degrees of freedom last
        parts[1:] = [parts[-1], *parts[1:-1]]
    size = sizes[0] if sizes else unknown_size()
    shapes = {Rank.NUMBER: NUMBER, Rank.VECTOR: (size, S.One), Rank.MATRIX: (size, size)}
    for part, rank in zip(parts, [family.rank, *(parameter.rank for parameter in family.parameters)], strict=True):
        trial.sizes.equate(part.shape or shapes[rank], shapes[rank], "shaping.argument")
    if any(role not in (p.name, *p.spellings) for role, p in zip(roles, family.parameters, strict=True)):
        return refused(NUMBER, "shaping.root")

    def density(point: Expr, *values: Expr) -> Expr:
        if family.rank is not Rank.NUMBER and point is S.Zero:
            raise ShapeError(words("shaping.unknown_size"))
        return member(family, point, dict(zip(roles, values, strict=True)), None, Span(0, 0)).named

    return applied(density, NUMBER, *parts)


def _density(draft: Density, trial: Trial) -> Typed:
    """That of a number, or of a list of numbers such as Dir(θ | α), which is read by its entries."""
    if any(isinstance(part, IndexedBase) for part in (draft.variate, *draft.arguments)):
        return fixed(draft.replace(is_name, drafts.in_plain))
    return _of_numbers(draft, trial)


_RULES: dict[type, Callable[[Any, Trial], Typed]] = {
    **dict.fromkeys((Symbol, Indexed, IndexedBase), named),
    **dict.fromkeys((Terms, Minus, Bracket), _alike),
    **dict.fromkeys((Sum, Product), _sum),
    **dict.fromkeys((drafts.Transposed, drafts.Primed), algebra.transposed),
    Matrix: lambda matrix, _: Typed(matrix.shape, lambda: matrix),
    Factors: algebra.product,
    Over: algebra.quotient,
    Power: algebra.power,
    Abs: algebra.bars,
    Piecewise: _cases,
    Term: _term,
    Partial: _derivative,
    At: _at,
    Density: _density,
    drafts.Flipped: algebra.flipped,
    drafts.EntryOf: algebra.entry,
    drafts.Inverted: algebra.inverted,
    drafts.TraceOf: algebra.trace,
    drafts.DeterminantOf: algebra.determinant,
    drafts.DiagonalOf: algebra.diagonal,
    drafts.NormOf: algebra.norm,
    drafts.FrobeniusNormOf: algebra.frobenius_norm,
    drafts.InnerProduct: algebra.angle_brackets,
    drafts.AllOnes: _ones,
    drafts.Table: algebra.blocks,
    drafts.Rows: _rows,
    drafts.Law: _law,
}
