"""A page as a sequence of statements: chains of relations, each with its section and its tie to the one before."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.page.draws import chains_for, corrected, named_result, with_plain_draws
from derivations.checking.page.heads import differentiated_by, names_in
from derivations.checking.prose.cues import ends_with_a_name, may_set_a_case
from derivations.checking.prose.distributions import Clause, clauses_in
from derivations.checking.prose.lexicon import Kind as WordKind
from derivations.checking.prose.lexicon import kinds_in, pattern
from derivations.checking.prose.sentences import DENYING, Sentence, reach_of, sentences_of
from derivations.reading.formulas.formula import Reading, interpret
from derivations.reading.formulas.usage import Usage, vocabulary_of
from derivations.reading.names.vocabulary import Ambiguity, Vocabulary
from derivations.reading.pages.page import Formula, Page
from derivations.reading.pages.traced import blanked
from derivations.reading.syntax.chains import Chain, Side, split_chains
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tokens import Dialect, Kind, Token
from derivations.reading.syntax.tree import Tree

EQUALS = ("=", ":=", "=:")

_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)|^\W*[A-Z]")
_MOST_SEARCHED = 300  # parts of a side
_LONGEST_ASIDE = 60  # characters of prose between a formula and a "where ..." that belongs to it


class Section(Struct, frozen=True, eq=False):  # each is made once, and compared often
    """The headings above a statement, outermost first, and those of them that start an exercise."""

    path: tuple[int, ...] = ()
    exercises: tuple[int, ...] = ()

    @property
    def in_sight(self) -> list[tuple[int, ...]]:
        """The ``exercises`` of the sections that this one sees, outermost first."""
        return [self.exercises[:depth] for depth in range(len(self.exercises) + 1)]

    def sees(self, other: "Section") -> bool:
        return other.exercises == self.exercises[: len(other.exercises)]

    def is_beside(self, other: "Section") -> bool:
        """Whether both are parts of one subject. Sections of the top two levels may each be a problem of their own."""
        return self.is_within(other) or (len(self.path) > 2 and self.path[:-1] == other.path[:-1])

    def is_within(self, other: "Section") -> bool:
        return other.path == self.path[: len(other.path)]


class Operand(Struct, eq=False, dict=True):
    """One side of a relation. It has no expression if it cannot be read, and ``problem`` then says why."""

    side: Side
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    problem: ReadingError | None = None
    _readings: dict[frozenset[Ambiguity], Reading | None] = field(default_factory=dict)

    @cached_property
    def tree(self) -> Tree | None:
        try:
            return self.side.parsed()
        except ReadingError as error:
            self.problem = error
            return None

    @property
    def expr(self) -> Expr | None:
        reading = self.reading()
        return reading.expr if reading else None

    @property
    def spelling(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.side.tokens)

    def reading(self, rivals: frozenset[Ambiguity] = frozenset()) -> Reading | None:
        if rivals not in self._readings:
            self._readings[rivals] = None
            try:
                if self.tree is not None:
                    self._readings[rivals] = interpret(
                        self.tree, Dialect.LATEX, replace(self.vocabulary, rivals=rivals)
                    )
            except ReadingError as error:
                self.problem = self.problem or error
        return self._readings[rivals]

    def meaning(self, expr: Expr) -> "Operand":
        """The same side, taken to mean this."""
        reading = self.reading()
        assert reading is not None
        return replace(self, _readings={frozenset(): replace(reading, expr=expr)})

    def place_of(self, part: Basic) -> Span | None:
        """Where a part of the expression is written, if that is in one place."""
        spans = set()
        for tree in islice(self.tree.walk() if self.tree else (), _MOST_SEARCHED):
            with suppress(ReadingError):
                if interpret(tree, Dialect.LATEX, self.vocabulary).expr == part:
                    spans.add(tree.span)
        # Braces around the part are read as the part, too.
        outer = {
            span
            for span in spans
            if not any(o != span and o.start <= span.start < o.end and span.end <= o.end for o in spans)
        }
        return outer.pop() if len(outer) == 1 else None


class Statement(Struct, eq=False, dict=True):
    """``operands[i] signs[i] operands[i + 1]``, perhaps over several displays.

    ``host`` is the position of the statement that this one is a "where ...", "for ..." or "if ..." of.
    """

    position: int
    section: Section
    part: int  # the list item, example or case that it is in; 0 in the text that opens its section
    formula: Formula
    operands: list[Operand]
    signs: list[Token]
    sentence: Sentence
    reach: int | None  # the offset up to which its sentence leaves it in force, if there is an end
    is_hedged: bool  # whether the words before it may narrow it to a special case
    host: int | None = None
    is_implied: bool = False  # after ⇒ or ⇔
    is_equivalent: bool = False  # after ⇔
    is_in_words: bool = False  # it is not written, but stands for a clause such as "X is Poisson with rate λ"
    is_sample: bool = False  # its clause says that the entries on its left are independent

    def is_apart_from(self, earlier: "Statement") -> bool:
        """Whether the earlier one may be about something else: it is in another list item, example or problem."""
        return not self.section.is_within(earlier.section) or earlier.part not in (0, self.part)

    @property
    def start(self) -> int:
        return self.operands[0].side.span.start

    @property
    def is_denied(self) -> bool:
        return self.reach == 0

    def reaches(self, other: "Statement") -> bool:
        """Whether its words let it hold at another statement. "If μ = 0" speaks only of its own passage."""
        return self.reach is None or self.sentence.span.start <= other.start < self.reach

    @property
    def exprs(self) -> list[Expr]:
        """The sides that can be read."""
        return [expr for operand in self.operands if (expr := operand.expr) is not None]

    @property
    def equals(self) -> list[Operand]:
        """The sides that are said to equal the first exactly: those before any ≈, ∝ or inequality."""
        exact = takewhile(lambda sign: sign.sign in EQUALS, self.signs)
        return [operand for _, operand in zip(exact, self.operands[1:], strict=False)]

    @cached_property
    def varied(self) -> frozenset[str]:
        """The variables of its derivatives, and those of a function of several that it starts with."""
        first = self.operands[0].expr
        arguments = first.args if isinstance(first, AppliedUndef) and len(first.args) > 1 else ()
        return names_in(Tuple(*arguments, *(variable for expr in self.exprs for variable in differentiated_by(expr))))


class Outline(Struct, frozen=True):
    text: str
    statements: list[Statement]
    sentences: list[tuple[Sentence, Section]]


def outline(page: Page, laws: Mapping[str, str] | None = None) -> Outline:
    """``laws`` take the place of the distributions that the page gives to those variables."""
    sections, sentences = _sections(page), sentences_of(page)
    starts = [heading.span.start for heading in page.headings]
    prose = blanked(page.text, (formula.span for formula in page.formulas))
    parts = [marker.start() for marker in pattern("new_part").finditer(prose)]
    places = {word.formula: (n, i) for n, sentence in enumerate(sentences) for i, word in enumerate(sentence.words)}
    clauses = {clause.subject.formula: clause for sentence in sentences for clause in clauses_in(sentence, page.text)}
    ends = [0, *sorted([*(f.span.end for f in page.formulas if f.is_display), *(h.span.end for h in page.headings)])]
    statements: list[Statement] = []
    for formula in (formula for formula in page.formulas if formula in places):
        start, (number, at) = formula.span.start, places[formula]
        heading, part = bisect_right(starts, start), bisect_right(parts, start)
        part = part if part and parts[part - 1] > [-1, *starts[heading - 1 : heading]][-1] else 0
        is_hedged = may_set_a_case(page.text[max(ends[bisect_right(ends, start) - 1], start - 400) : start])
        reach = reach_of(sentences, number, at)
        blank = Statement(0, sections[heading], part, formula, [], [], sentences[number], reach, is_hedged)
        _add_formula(page, statements, blank, clauses.get(formula), laws or {})
    _give_vocabulary(statements)
    return Outline(page.text, statements, [(s, sections[bisect_right(starts, s.words[0].start)]) for s in sentences])


def _add_formula(
    page: Page, statements: list[Statement], blank: Statement, clause: Clause | None, laws: Mapping[str, str]
) -> None:
    """Adds the formula's own statements, and then those that the words about it stand for."""
    formula, is_sample = blank.formula, bool(clause and clause.is_sample)

    def add(chain: Chain, **facts: Any) -> None:
        operands, reach = list(map(Operand, corrected(chain, laws).sides)), _reach(chain, formula, blank.reach)
        statements.append(
            replace(blank, position=len(statements), operands=operands, signs=list(chain.signs), reach=reach, **facts)
        )

    for chain in _chains(page, formula):
        is_named = _follows_its_name(page, statements, chain, formula)
        if result := _named_result(page, statements, chain, blank):
            add(result)
        elif is_named or not _continues(statements, chain, formula, blank.section):
            is_implied = any(token.sign in ("⇒", "⇔") for token in chain.lead)
            host = None if is_implied or is_named else _host(page, statements, chain, formula)
            is_equivalent = any(token.sign == "⇔" for token in chain.lead)
            add(chain, is_implied=is_implied, is_equivalent=is_equivalent, host=host, is_sample=is_sample)
    for chain in chains_for(clause) if clause else ():
        add(chain, is_sample=is_sample, is_in_words=True)


def _named_result(page: Page, statements: list[Statement], chain: Chain, blank: Statement) -> Chain | None:
    above = next((s for s in reversed(statements[-3:]) if s.signs), None)
    if above is None or above.section != blank.section or not any(sign.sign == "∝" for sign in above.signs):
        return None
    is_near = blank.formula.span.start - above.operands[-1].side.span.end < 3 * _LONGEST_ASIDE
    return named_result(above.operands[0].side, chain, blank.formula, blank.sentence, page.text) if is_near else None


def _reach(chain: Chain, formula: Formula, in_its_sentence: int | None) -> int | None:
    """Words inside the formula may also deny or suppose a chain: "f = 1 if μ = 0"."""
    kinds = {kind for token in chain.lead if token.kind is Kind.PROSE for kind in kinds_in(token.text)}
    if in_its_sentence == 0 or kinds & DENYING:
        return 0
    return formula.span.end if WordKind.IF in kinds else in_its_sentence


def _chains(page: Page, formula: Formula) -> list[Chain]:
    with suppress(ReadingError):
        return with_plain_draws(split_chains(page.text, formula.span))
    return []


def _sections(page: Page) -> list[Section]:
    """The section before the first heading, and then the one that each heading starts."""
    sections = [Section()]
    for number, heading in enumerate(page.headings):
        path = (*(n for n in sections[-1].path if page.headings[n].level < heading.level), number)
        sections.append(Section(path, tuple(n for n in path if _is_exercise(page.headings[n].span.of(page.text)))))
    return sections


def _is_exercise(heading: str) -> bool:
    return bool(pattern("exercise").search(heading))


def _follows_its_name(page: Page, statements: list[Statement], chain: Chain, formula: Formula) -> bool:
    """Whether a chain opens with a sign because its left side is in words."""
    if chain.sides[0].tokens or not statements:
        return False
    if chain.signs and chain.lead and (words := chain.lead[-1]).kind is Kind.PROSE:
        return ends_with_a_name(words.text) and "\\\\" not in page.text[words.span.end : chain.signs[0].span.start]
    if formula.is_display:
        return False
    start = max(statements[-1].operands[-1].side.span.end, formula.span.start - _LONGEST_ASIDE)
    return ends_with_a_name(page.text[start : formula.span.start])


def _continues(statements: list[Statement], chain: Chain, formula: Formula, section: Section) -> bool:
    """Joins the chain to an earlier one, if it opens with a sign or that one ended with a sign."""
    candidates = (s for s in reversed(statements[-12:]) if s.section == section)
    earlier = next((s for s in candidates if s.formula.is_display == formula.is_display and s.host is None), None)
    if earlier is None:
        return False
    if not chain.sides[0].tokens and chain.signs:
        if not earlier.operands[-1].side.tokens and earlier.signs:
            # The sign is repeated on both sides of the break.
            del earlier.operands[-1], earlier.signs[-1]
        earlier.operands += map(Operand, chain.sides[1:])
    elif earlier.signs and not earlier.operands[-1].side.tokens:
        earlier.operands[-1:] = map(Operand, chain.sides)
    else:
        return False
    earlier.signs += chain.signs
    return True


def _host(page: Page, statements: list[Statement], chain: Chain, formula: Formula) -> int | None:
    if not statements:
        return None
    before = statements[-1]
    if before.formula == formula:
        between = Span(before.operands[-1].side.span.end, chain.sides[0].span.start).of(page.text)
        is_aside = any(token.kind is Kind.PROSE for token in chain.lead) or "\\\\" not in between
    else:
        prose = re.sub(r"\\[a-z]+\{\w+\*?\}|\\[][()]", "", page.text[before.formula.span.end : formula.span.start])
        prose = " ".join(prose.replace("$", " ").split())
        is_aside = 0 < len(prose) < _LONGEST_ASIDE and not _SENTENCE_END.search(prose) and not formula.is_display
    return (before.position if before.host is None else before.host) if is_aside else None


def _give_vocabulary(statements: list[Statement]) -> None:
    """An exercise's names mean what they do in it and in the text that all exercises share."""
    groups: dict[tuple[int, ...], list[Statement]] = defaultdict(list)
    for statement in statements:
        groups[statement.section.exercises].append(statement)
    usages = {exercises: _usage(group) for exercises, group in groups.items()}
    for group in groups.values():
        vocabulary = vocabulary_of([usages[seen] for seen in group[0].section.in_sight if seen in usages])
        for statement in group:
            for operand in statement.operands:
                operand.vocabulary = vocabulary


def _usage(statements: list[Statement]) -> Usage:
    trees = [operand.tree for statement in statements for operand in statement.operands if operand.tree]
    firsts = (statement.operands[0] for statement in statements if statement.signs)
    return Usage.of(trees, [first.tree for first in firsts if first.tree and len(first.side.tokens) < 30])
