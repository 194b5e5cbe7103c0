"""Each thing that a page says about a name's shape or structure, in words or with ∈, and where it is in force."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec import Struct
from sympy import Expr, Integer, S, Symbol

from derivations.checking.page.descriptions import listed_before
from derivations.checking.page.outline import Outline, Statement
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.names import EVERY, plates_of
from derivations.checking.prose.sentences import Word
from derivations.checking.prose.shapes import Said, Trait, shapes_said, sizes_of_space
from derivations.reading.formulas.formula import interpret
from derivations.reading.names.exact import evaluated
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.shapes.keys import Key
from derivations.reading.shapes.sizes import unknown_size
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Tree
from derivations.terms.matrices import NUMBER, Shape, Structure
from derivations.terms.symbols import Name

_LARGEST_SIZE = 12  # a larger one is treated as any size, since matrices are drawn in full
_SQUARE = frozenset({Trait.SQUARE, Trait.SYMMETRIC, Trait.DEFINITE, Trait.DIAGONAL, Trait.ORTHOGONAL, Trait.INVERTIBLE})


class Notice(Struct, frozen=True, eq=False, dict=True):
    said: Said
    statement: Statement

    @property
    def traits(self) -> frozenset[Trait]:
        return self.said.traits if self.said.is_affirmed else frozenset()

    @cached_property
    def shape(self) -> Shape | None:
        """A matrix that "need not be symmetric" is a matrix all the same."""
        traits, sizes = self.said.traits, [_size(tree) for tree in self.said.sizes]
        if len(sizes) == 2:
            return sizes[0], sizes[1]
        if sizes or Trait.VECTOR in traits:
            length = sizes[0] if sizes else unknown_size()
            return (S.One, length) if Trait.ROW in traits else (length, S.One)
        if Trait.MATRIX in traits:
            rows = unknown_size()
            return rows, rows if self.traits & _SQUARE else unknown_size()
        return NUMBER if Trait.NUMBER in self.traits else None

    def is_about(self, key: Key) -> bool:
        """x_1, …, x_n speaks for x_i and for x_3, and x for neither."""
        written, name = self.said.name, Name.of(key.name)
        if key.is_call or (written.stem, written.accents, "") != (name.stem, name.accents, name.superscript):
            return False
        if not plates_of(written):
            return not key.indices and written.subscript == name.subscript
        is_numbered = len(name.subscript) == plates_of(written) and name.subscript != "0"
        return is_numbered if not key.indices else key.indices == plates_of(written) and not name.subscript

    def reaches(self, at: Statement) -> bool:
        """Whether it is said by then, or in a "where …" just after, and is not merely supposed for a while."""
        said = self.statement
        is_said = said.position <= at.position or said.sentence is at.sentence or said.host == at.position
        return is_said and (said.is_denied or said.reaches(at))


def notices_in(outline: Outline) -> list[Notice]:
    """In the order of the page."""
    notices = [*_in_words(outline), *(n for s in outline.statements for n in _memberships(s, outline.statements))]
    return sorted(notices, key=lambda notice: notice.statement.position)


def structure_of(traits: frozenset[Trait]) -> Structure:
    """A ``DIAGONAL`` matrix has positive entries, so one that is only called diagonal is merely symmetric."""
    if Trait.DEFINITE in traits:
        return Structure.DIAGONAL if Trait.DIAGONAL in traits else Structure.DEFINITE
    if Trait.ORTHOGONAL in traits:
        return Structure.ORTHOGONAL
    return Structure.SYMMETRIC if traits & {Trait.SYMMETRIC, Trait.DIAGONAL} else Structure.GENERAL


def _in_words(outline: Outline) -> Iterator[Notice]:
    statements = {statement.formula: statement for statement in reversed(outline.statements)}
    sentences = [sentence for sentence, _ in outline.sentences]
    for previous, sentence in zip([None, *sentences], sentences, strict=False):
        for said in shapes_said(sentence, previous, outline.text):
            if said.word.formula in statements:
                yield Notice(said, statements[said.word.formula])


def _memberships(statement: Statement, statements: list[Statement]) -> Iterator[Notice]:
    is_member = [sign.sign for sign in statement.signs[-1:]] == ["∈"] and not statement.is_denied
    if is_member and (space := statement.operands[-1].tree) and (sizes := sizes_of_space(space)):
        word = Word(Kind.NAMES, statement.start, statement.formula)
        for name in listed_before(statement, statements) or _iterate(statement):
            yield Notice(Said(name, word, frozenset(), sizes), statement)


def _iterate(statement: Statement) -> tuple[Name, ...]:
    """x^{(i)}, which is read as x_i."""
    match statement.operands[0].spelling:
        case (letter, "^", "{", "(", _, ")", "}"):
            return (Name(letter, subscript=EVERY),)
    return ()


def _size(tree: Tree) -> Expr:
    """A letter, a small number, or a sum such as p + 1."""
    with suppress(ReadingError):
        size = evaluated(interpret(tree, Dialect.LATEX, Vocabulary(indices=frozenset())).expr, tree.span)
        whole, rest = size.as_coeff_Add()
        is_plain = all(isinstance(term, Symbol) for term in rest.as_ordered_terms()) or (rest == 0 and whole > 0)
        if isinstance(whole, Integer) and 0 <= whole <= _LARGEST_SIZE and is_plain:
            return size
    return unknown_size()
