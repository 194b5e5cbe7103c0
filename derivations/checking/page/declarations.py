"""The type of each name on a page, and which of them are independent."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Indexed, Symbol, Tuple

from derivations.checking.page.descriptions import Description, descriptions_in, listed_before
from derivations.checking.page.heads import is_variable
from derivations.checking.page.outline import Outline, Section, Statement
from derivations.checking.page.register import Register
from derivations.checking.prose.independence import Independence, independence_in, takes_back
from derivations.checking.prose.lexicon import ROLES, Kind, pattern
from derivations.checking.prose.mentions import mentions_in
from derivations.checking.prose.names import covers, letter_of, name_used, plates_of
from derivations.checking.prose.sentences import Sentence, reach_of
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.symbols import Name
from derivations.terms.variable import Variable

_RANKS = {Kind.VECTOR: 1, Kind.MATRIX: 2}
_CHANCE = frozenset(
    {Kind.RANDOM, Kind.DRAW, Kind.INDEPENDENT, Kind.IID, Kind.UNCORRELATED, Kind.CORRELATED, Kind.DEPENDS}
)
_NUMBERS = frozenset({Kind.NUMBER, Kind.POSITIVE, Kind.CONSTANT, Kind.RANDOM})
_SIGNS = {Kind.POSITIVE: POSITIVE, Kind.NONNEGATIVE: Domain(POSITIVE.lower, includes_lower=True)}
_SIZE = Symbol("size#")  # of a vector or a matrix, whatever it is
_NEXT_SENTENCE = 120  # characters
_MOST_SENTENCES = 400  # after an independence, in which it may be taken back


class _Passage(Struct, frozen=True):
    """Where something that a sentence says is in force: in its section, from ``start`` up to any ``end``."""

    section: Section
    start: int
    end: int | None = None

    def holds(self, at: Statement) -> bool:
        is_reached = self.start <= at.start and (self.end is None or at.start < self.end)
        return is_reached and at.section.is_within(self.section)


class Declarations:
    def __init__(self, outline: Outline) -> None:
        self._descriptions: Register[str, Description] = Register()
        self.variable = lru_cache(maxsize=1 << 8)(self._variable)
        self._seen: dict[tuple[Expr, tuple[int, ...]], list[Description]] = {}
        self.signs: list[tuple[Statement, Expr, Domain]] = []  # "the rate λ is positive"
        for description in descriptions_in(outline):
            self._descriptions.add(description.name.stem, description.statement, description)
            self.signs += _signs(description, outline.statements)
        self._independences = sorted(_independences(outline), key=lambda pair: pair[0].start)
        # "All capitals are matrices" and "everything is random" name nothing, so they leave every name in doubt.
        self._unnamed = [
            (kind, _Passage(section, sentence.span.start))
            for sentence, section in outline.sentences
            for kind in _said_of_all(sentence)
        ]

    def _variable(self, use: Expr, at: Statement) -> Variable:
        """A name is a number unless the page shows otherwise. An entry such as A_ij is one even then."""
        name = name_used(use)
        said = [d for d in self._descriptions.seen_from(at, name.stem) if self._applies(d, name, at)]
        if at.operands[0].vocabulary.has_matrices:  # where use has shown whether ỹ is shaped like y
            said = [d for d in said if d.name.accents == name.accents]
        ranks = (_rank(d, name, use) for d in said)
        plates = tuple(Tuple(index) for index in getattr(use, "indices", ()))
        is_random = bool(self.said_of(use, at) & _CHANCE) and Kind.CONSTANT not in self.affirmed_of(use, at)
        return Variable(use, plates, (_SIZE,) * max(ranks, default=0), random=is_random)

    def untyped(self, uses: Iterable[Expr], at: Statement) -> list[Variable]:
        """The capitals that may be matrices, where the words speak of matrices without naming them."""
        capitals = [use for use in uses if isinstance(use, Symbol) and use.name[0].isupper() and use.name not in "NK"]
        if len(capitals) < 2 or not self.is_said_of_all(Kind.MATRIX, at):
            return []
        return [Variable(use, shape=(_SIZE, _SIZE)) for use in capitals if not self.said_of(use, at) & _NUMBERS]

    def said_of(self, use: Expr, at: Statement) -> frozenset[Kind]:
        return frozenset().union(*(description.kinds for description in self._described(use, at)))

    def affirmed_of(self, use: Expr, at: Statement) -> frozenset[Kind]:
        """What the page asserts of just this name, in the latest words before a statement that say anything of it."""
        name = name_used(use)
        earlier = [d for d in self._described(use, at) if d.statement.sentence.span.start <= at.start]
        typed = [d for d in earlier if covers(d.name, name) and d.affirmed]
        affirmed = frozenset().union(*(description.affirmed for description in typed))
        latest = next((d for d in reversed(earlier) if d.affirmed or d.kinds & {Kind.RANDOM, Kind.DEPENDS}), None)
        return affirmed if latest and latest.affirmed else affirmed - {Kind.CONSTANT}

    def roles_of(self, argument: Expr, at: Statement) -> frozenset[Kind]:
        """Whether the argument of a named distribution is called a rate, a scale and so on, by name or in general."""
        named = self._described(argument, at) if is_variable(argument) else []
        roles = frozenset(kind for d in named for kind in d.kinds & ROLES if Kind.DENIAL not in d.kinds)
        beside = (m for m in mentions_in(at.sentence, None) if m.before is Kind.WITH and not m.kinds & {Kind.DENIAL})
        roles = roles or frozenset(kind for mention in beside if not mention.names for kind in mention.kinds & ROLES)
        # "Its last parameter is the scale" comes after the distribution.
        near = (kind for kind, said in self._unnamed if replace(said, start=said.start - _NEXT_SENTENCE).holds(at))
        return roles or ROLES.intersection(near)

    def is_signed(self, use: Expr, at: Statement) -> bool:
        return Kind.SIGNED in self.said_of(use, at)

    def is_called_positive(self, use: Expr, at: Statement) -> bool:
        return bool(self.said_of(use, at) & _SIGNS.keys()) and not self.is_signed(use, at)

    def varies_with(self, use: Expr, variables: Collection[Expr], at: Statement) -> list[Expr]:
        """Those of the variables that the words say a name depends on, or all if they do not say which."""
        descriptions = [d for d in self._described(use, at) if Kind.DEPENDS in d.kinds and use not in variables]
        letters = {letter_of(other) for description in descriptions for other in description.others}
        # An entry varies with its own indices already.
        is_open = any(not description.others for description in descriptions) and not isinstance(use, Indexed)
        return [v for v in variables if is_open or letter_of(name_used(v)) in letters]

    def independences(self, at: Statement) -> list[Independence]:
        before = self._independences[: bisect_right(self._independences, at.start, key=lambda pair: pair[0].start)]
        return [independence for passage, independence in before if passage.holds(at)]

    def is_said_of_all(self, kind: Kind, at: Statement) -> bool:
        return any(said is kind and passage.holds(at) for said, passage in self._unnamed)

    def _described(self, use: Expr, at: Statement) -> list[Description]:
        """What is said of the name or of its entries, anywhere in sight."""
        if (key := (use, at.section.exercises)) not in self._seen:
            name = name_used(use)
            alike = (d for d in self._descriptions.seen_from(at, name.stem) if d.name.accents == name.accents)
            self._seen[key] = [
                d for d in alike if covers(d.name, name) or isinstance(use, Indexed) or plates_of(d.name)
            ]
        return self._seen[key]

    def _applies(self, shaped: Description, name: Name, at: Statement) -> bool:
        """A letter that was a vector in another section is a number again once this one says so."""
        if not shaped.kinds & _RANKS.keys() or at.section.is_within(shaped.statement.section):
            return bool(shaped.kinds & _RANKS.keys())
        stated = shaped.statement
        is_example = [sign.sign for sign in stated.signs] == ["="] and not stated.exprs[1:]
        if is_example and not at.section.is_within(Section(stated.section.path[:-1])):
            return False  # μ = (1, 4) in a subsection about another model
        own = (d for d in self._descriptions.seen_from(at, name.stem) if at.section.is_within(d.statement.section))
        return not any(d.name == name and d.kinds & _NUMBERS and not d.kinds & _RANKS.keys() for d in own)


def _rank(shaped: Description, name: Name, use: Expr) -> int:
    """How many indices a use still lacks of being a number. β̂ and β_0 have the shape of β, and x̄ that of x_i."""
    written, rank = shaped.name, max(_RANKS.get(kind, 0) for kind in shaped.kinds)
    if not set(written.accents) <= set(name.accents):
        return 0
    if written.subscript and not plates_of(written):
        return rank if name.subscript == written.subscript else 0
    if "bar" in name.accents and "bar" not in written.accents:
        return rank if plates_of(written) else 0
    is_numbered = name.subscript.replace(",", "").isdigit() and name.subscript != "0"
    count = len(use.indices) if isinstance(use, Indexed) else len(name.subscript.replace(",", "")) * is_numbered
    return min(rank, max(plates_of(written) + rank - count, 0))


def _signs(description: Description, statements: list[Statement]) -> Iterator[tuple[Statement, Expr, Domain]]:
    first = description.statement
    for domain in (domain for kind, domain in _SIGNS.items() if kind in description.affirmed):
        for statement in statements[first.position : first.position + 10]:
            use = statement.operands[0].expr
            if statement.formula == first.formula and is_variable(use) and covers(description.name, name_used(use)):
                yield statement, use, domain


def _said_of_all(sentence: Sentence) -> Iterator[Kind]:
    in_words = {word.kind for word in sentence.words if word.formula is None}
    asserted = takewhile(lambda word: word.kind is not Kind.IF, sentence.words)
    is_conditional = Kind.IF in in_words and sentence.words[0].kind is not Kind.IF
    if Kind.PARAMETER in (
        {word.kind for word in asserted} if is_conditional else in_words
    ):  # "the second argument is the rate, not the scale"
        phrases = (m for m in mentions_in(sentence, None) if not m.names and not m.kinds & {Kind.DENIAL})
        yield from (role for phrase in phrases for role in phrase.kinds & ROLES)
    if not sentence.names:
        yield from {Kind.MATRIX} & in_words
        yield from {Kind.RANDOM} & in_words if {Kind.ANY, Kind.BE} <= in_words else ()


def _independences(outline: Outline) -> Iterator[tuple[_Passage, Independence]]:
    sentences = [sentence for sentence, _ in outline.sentences]
    samples = {s.sentence.span: sample for s in outline.statements if (sample := _sample(s, outline))}
    for number, (sentence, section) in enumerate(outline.sentences):
        for independence in [*independence_in(sentence, outline.text), *filter(None, [samples.get(sentence.span)])]:
            later = sentences[number + 1 : number + _MOST_SENTENCES]
            ends = [next((s.span.start for s in later if takes_back(s, independence)), None)]
            ends += [reach_of(sentences, number, 0), later[-1].span.end if len(later) == _MOST_SENTENCES - 1 else None]
            yield (
                _Passage(section, sentence.span.start, min((e for e in ends if e is not None), default=None)),
                independence,
            )


def _sample(statement: Statement, outline: Outline) -> Independence | None:
    """X_i ~ F, with "iid" on the sign or in its clause."""
    if not statement.sentence.is_affirmative or Kind.GIVEN in statement.sentence.kinds:
        return None
    is_drawn = [sign.sign for sign in statement.signs[:1]] == ["~"]
    is_iid = is_marked_iid(statement, outline.text) if is_drawn else statement.is_sample and not statement.signs
    names = listed_before(statement, outline.statements) if is_iid else ()
    is_sample = any(map(plates_of, names))
    return Independence(names, is_sample=is_sample) if is_sample or (names and is_drawn) else None


def is_marked_iid(draw: Statement, text: str) -> bool:
    left, right = (operand.side.span for operand in draw.operands[:2])
    return draw.is_sample or bool(pattern("iid").search(text[left.end : right.start + 12].replace("_", " ")))
