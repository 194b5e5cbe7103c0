"""Gives the statements about vectors and matrices a vocabulary that reads them so. The others are left alone."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial

from msgspec.structs import replace
from sympy import Dummy, Expr, Tuple

from derivations.checking.page.outline import Operand, Outline, Section, Statement
from derivations.checking.prose.lexicon import pattern
from derivations.checking.prose.names import letter_of
from derivations.checking.shapes.algebraic import among_matrices, drafts_of, runs_of, shows_algebra, trees_of, uses_of
from derivations.checking.shapes.notices import Notice, notices_in
from derivations.checking.shapes.scope import MADE_UP, Scope
from derivations.checking.shapes.sides import common_shape, typed_side
from derivations.reading.names.drafts import Law
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.shapes.inference import infer_shapes
from derivations.reading.shapes.keys import Key, is_name, keys_in, operands_in
from derivations.reading.shapes.leaves import is_identity
from derivations.reading.shapes.shapes import Declared, Shapes, key_of
from derivations.reading.shapes.sizes import Sizes
from derivations.terms.matrices import NUMBER, Inverse, Matrix, Shape, ShapeError
from derivations.terms.nodes import Density
from derivations.terms.products import factors_of
from derivations.terms.written import Minus, Power, plain


def shape_page(page: Outline) -> dict[Statement, Scope]:
    """The scope of each statement that is in one. An exercise sees the text that all exercises share."""
    if not pattern("has_shapes").search(page.text) and not any(shows_algebra(s, frozenset()) for s in page.statements):
        return {}
    notices, scopes = notices_in(page), dict[Statement, Scope]()
    groups: dict[tuple[int, ...], list[Statement]] = defaultdict(list)
    for statement in page.statements:
        groups[statement.section.exercises].append(statement)
    readings: list[tuple[Operand, Vocabulary]] = []
    for own in groups.values():
        section = own[0].section
        seen = sorted((s for group in section.in_sight for s in groups.get(group, ())), key=lambda s: s.position)
        for stretch, said in _stretches(seen, [notice for notice in notices if section.sees(notice.statement.section)]):
            members = [statement for statement in stretch if statement.section.exercises == section.exercises]
            if members and (shaping := _Shaping(stretch, said, own[0].operands[0].vocabulary)).drafts:
                scopes |= dict.fromkeys(members, shaping.scope)
                readings += (reading for statement in members for reading in shaping.readings(statement))
    for operand, vocabulary in readings:
        operand.vocabulary = vocabulary
    return scopes


def _stretches(statements: list[Statement], notices: list[Notice]) -> Iterator[tuple[list[Statement], list[Notice]]]:
    """A new stretch starts with the sentence that gives a name another shape. The other names keep theirs."""
    start, kept = 0, list[Notice]()
    for notice in notices:
        earlier = [old for old in kept if old.said.name == notice.said.name]
        if notice.shape and any(old.shape and not _may_agree(old.shape, notice.shape) for old in earlier):
            end = next(i for i, statement in enumerate(statements) if statement.sentence is notice.statement.sentence)
            yield statements[start:end], kept
            start, kept = max(start, end), [old for old in kept if old not in earlier]
        kept = [*kept, notice]
    yield statements[start:], kept


def _may_agree(first: Shape, second: Shape) -> bool:
    return all(map(Sizes().unify, first, second))


class _Shaping:
    def __init__(self, statements: list[Statement], notices: list[Notice], vocabulary: Vocabulary) -> None:
        self.notices = notices
        letters = frozenset(letter_of(n.said.name) for n in notices if n.shape not in (None, NUMBER))
        self.shown = {statement for statement in statements if shows_algebra(statement, letters)}
        self.drafts: dict[Statement, dict[Operand, Expr]] = {}
        if not (self.shown or letters):
            return
        self.vocabulary = among_matrices(vocabulary, trees_of(statements), letters)
        drafts = {statement: drafts_of(statement, self.vocabulary) for statement in statements}
        self.declared = self._declared({key for each in drafts.values() for key in keys_in(Tuple(*each.values()))})
        # An I that is given a formula without matrices is an information, an integral or an indicator.
        defined = (key for s in statements if s not in self.shown for key in _defined(s, drafts[s]))
        self.declared |= {key: NUMBER for key in defined if is_identity(key)}
        # A section that does no matrix algebra may use the same letters for numbers.
        keys = {s: set(operands_in(Tuple(*drafts[s].values()))) for s in statements}
        bold = {key for s in self.shown for key in keys[s] if key.is_bold}
        sections: set[Section] = {
            s.section for s in statements if s in self.shown or keys[s] & bold or self._computes(s, drafts[s])
        }
        self.drafts = {s: drafts[s] for s in statements if sections and (s.section in sections or _is_drawn(s))}

    def _declared(self, keys: set[Key]) -> dict[Key, Shape]:
        declared: dict[Key, Shape] = {}
        for key in sorted({key.plain for key in keys}):
            notices = [notice for notice in self.notices if notice.is_about(key)]
            shapes, sizes = [notice.shape for notice in notices if notice.shape], Sizes()
            if shapes and (not is_identity(key) or shapes[0] == NUMBER):
                for other in shapes[1:]:
                    all(map(sizes.unify, shapes[0], other))
                declared[key] = sizes.resolved(shapes[0])
        return declared

    def _computes(self, statement: Statement, drafts: dict[Operand, Expr]) -> bool:
        """Whether it calculates with a name that is declared a vector or a matrix."""
        keys = (key.plain for draft in drafts.values() if not draft.is_Atom for key in operands_in(draft))
        return bool(statement.signs) and any(self._is_whole(key) for key in keys)

    def _is_whole(self, key: Key) -> bool:
        """A mere "vector" whose entries the page uses, such as one of probabilities, is a list of numbers."""
        rows, columns = shape = self.declared.get(key, NUMBER)
        is_list = columns == 1 and isinstance(rows, Dummy) and not key.indices and key.name in self.vocabulary.vectors
        return shape != NUMBER and not is_list

    @cached_property
    def scope(self) -> Scope:
        uses = [use for s, drafts in self.drafts.items() for use in uses_of(s, drafts, s in self.shown)]
        declared = {key: Declared(shape) for key, shape in self._by_weight().items()}
        shapes = infer_shapes(uses, declared, suffix=MADE_UP)
        laws = Tuple(*(side for use in uses for side in use.sides)).atoms(Law)
        defined = frozenset(key for s, drafts in self.drafts.items() for key in _defined(s, drafts))
        return Scope(shapes, self.declared, self.notices, defined, frozenset(_covariances(laws, shapes)) - defined)

    def _by_weight(self) -> dict[Key, Shape]:
        """Beside the declared vector **x**_i, a plain x_i may be an entry."""
        used = {key for drafts in self.drafts.values() for key in keys_in(Tuple(*drafts.values()))}
        return {
            key.twin if key.twin in used and shape != NUMBER else key: shape for key, shape in self.declared.items()
        }

    def readings(self, statement: Statement) -> Iterator[tuple[Operand, Vocabulary]]:
        drafts, names = self.drafts.get(statement, {}), self.scope.shapes.names
        keys = keys_in(Tuple(*drafts.values()))
        wholes = (each for key in keys for each in ([key] if key.indices else [key, key.twin]))
        is_set = any(use.is_algebra for use in uses_of(statement, drafts, is_algebra=False))
        if statement not in self.shown and not is_set and all(names.get(key, NUMBER) == NUMBER for key in wholes):
            return
        shapes = replace(self.scope.shapes, structures=self.scope.structures(statement))
        for run in runs_of(statement):
            shape = common_shape([drafts[side] for side in run if side in drafts], shapes)
            for side in run:
                is_exact = not any(token.sign == "*" or token.is_cross for token in side.side.tokens)
                shaped = partial(typed_side, shapes, shape, self.scope if is_exact else None)
                yield side, replace(self.vocabulary, shaped=shaped)


def _defined(statement: Statement, drafts: dict[Operand, Expr]) -> Iterator[Key]:
    """The S of S = … or S⁻¹ = …, unless it is on the right too."""
    left, right = drafts.get(statement.operands[0]), drafts.get(statement.equals[0]) if statement.equals else None
    name = left.args[0] if isinstance(left, Power) and left.args[1] == Minus(1) else left
    if name is not None and is_name(name) and right is not None and Key.of(name) not in keys_in(right):
        yield Key.of(name).plain


def _is_drawn(statement: Statement) -> bool:
    return any(sign.sign == "~" for sign in statement.signs)


def _covariances(laws: set[Expr], shapes: Shapes) -> Iterator[Key]:
    """Σ in N(μ, Σ/κ), and Λ in N(μ, Λ⁻¹) and in Λ ~ Wishart."""
    for law in laws:
        with suppress(ShapeError):
            density: Density = shapes.typed(law)
            for argument in (density.variate, *density.arguments):
                _, factors = factors_of(plain(argument))
                matrices = Tuple(*factors).atoms(Matrix)
                if len(factors) == 1 and factors[0] in {*matrices, *map(Inverse, filter(_is_square, matrices))}:
                    yield from map(key_of, filter(_is_square, matrices))


def _is_square(matrix: Matrix) -> bool:
    return bool(matrix.shape[0] == matrix.shape[1])
