"""The clauses that say how a variable is distributed: "the lifetimes t_1, …, t_m are iid exponential with rate ρ".

Every word from the name to the end of its clause must fit. "Truncated" or "mixture" does not, so nothing is read.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from derivations.checking.prose.lexicon import ROLES, Kind, meaning_of, pattern
from derivations.checking.prose.names import letter_of, plates_of
from derivations.checking.prose.sentences import Sentence, Word
from derivations.families.catalogue import FAMILIES
from derivations.families.family import Family
from derivations.reading.formulas.densities import FAMILY_NAMES

_ROLES = ROLES | {Kind.MEAN, Kind.PARAMETER}
_VERBS = frozenset({Kind.BE, Kind.WITH, Kind.IID, Kind.INDEPENDENT})
_PLAIN = _VERBS | {Kind.DETERMINER, Kind.AND, Kind.OF, Kind.NOUN, Kind.RANDOM, Kind.DRAW, Kind.NUMBER, Kind.POSITIVE}
_PLAIN |= {Kind.VECTOR}
_ENDS = frozenset({Kind.BREAK, Kind.DISPLAY, Kind.IF, Kind.COMMA})
_NOT_BEFORE_A_SUBJECT = frozenset({Kind.OF, Kind.PREPOSITION, Kind.DEPENDS, Kind.FUNCTION_OF, Kind.GIVEN, *_ROLES})
# What a role is called among the parameters of a family that has none of that name.
_SYNONYMS = {"Exponential": {"mean": "scale"}, "Poisson": {"mean": "rate"}, "Bernoulli": {"mean": "p"}}
_NAMED = re.compile(
    r"\s*(?:\\(?:math\w+|text\w*|operatorname|cal|rm)\b|[\\{\s])*([A-Za-z]+)[}\s]*(?:\\left|\\[bB]igl?)?\("
)
_BRACKET = re.compile(r"[ }]?(?:\$|\\\()?(?:\\left)?[(（]")
_INTERVAL = re.compile(r"(?:\s+distribution)?\s+(?:on|over)\s+(?:the interval )?(?:\$|\\\()?[(\[]([^()\[\]$]+)[)\]]")
_DELIMITER = re.compile(r"\$|\\[()]")
_RELATION = re.compile(r"[=<>≤≥∈]|\\(?:in|[lg]eq?|[lg]t)\b")
_DRAW = re.compile(r"\\sim\b|∼")
_LONGEST = 60  # words in a sentence
_LONGEST_ARGUMENTS = 200  # characters


class Clause(Struct):
    """What is said of the ``subject``. ``law`` and the ``values`` of the roles, such as "rate", are in LaTeX."""

    subject: Word
    family: Family | None = None
    law: str | None = None
    values: dict[str, str] = field(default_factory=dict)
    kinds: set[Kind] = field(default_factory=set)
    is_sample: bool = False
    end: int | None = None  # the offset at which the rest of the sentence starts

    @property
    def distribution(self) -> str | None:
        """Nothing, unless each of the family's parameters has a value."""
        if self.law or self.family is None:
            return self.law
        values = {_SYNONYMS.get(self.family.name, {}).get(role, role): value for role, value in self.values.items()}
        arguments = []
        for place, parameter in enumerate(self.family.parameters):
            roles = [role for role in (parameter.name, *parameter.spellings, f"parameter {place}") if role in values]
            keyword = rf"\mathrm{{{roles[0]}}} = " if roles and roles[0] in parameter.spellings else ""
            arguments += [keyword + values.pop(role) for role in roles[:1]]
        is_complete = len(arguments) == len(self.family.parameters) and not values
        return rf"\mathrm{{{self.family.name}}}({', '.join(arguments)})" if is_complete else None


def clauses_in(sentence: Sentence, text: str) -> Iterator[Clause]:
    words = sentence.words
    if len(words) > _LONGEST or not sentence.is_affirmative or Kind.CORRELATED in sentence.kinds:
        return
    end = 0
    for i, word in enumerate(words):
        if word.start >= end and _is_subject(words, i) and (clause := _clause(word, words[i + 1 :], text)):
            end = clause.end or sentence.span.end
            clause.is_sample |= any(before.kind in (Kind.IID, Kind.INDEPENDENT) for before in words[max(i - 2, 0) : i])
            clause.is_sample &= bool(plates_of(word.names[0]))
            if not pattern("posterior").search(sentence.span.of(text)[: word.start - sentence.span.start + 20]):
                yield clause


def family_named_by(source: str) -> Family | None:
    """The family of a formula that is one named distribution, such as N(μ, σ²)."""
    named = _NAMED.match(source)
    is_whole = named and _closer(source, named.end()) >= len(source.rstrip(" .,")) - 1 and not _DRAW.search(source)
    return FAMILY_NAMES.get(named[1]) if named and is_whole else None


def family_of(word: Word, text: str) -> Family | None:
    if word.formula:
        return None if word.formula.is_display else family_named_by(word.formula.span.of(text))
    return FAMILIES.get(meaning_of(word.text, "families"))


def _is_subject(words: Sequence[Word], i: int) -> bool:
    """One name or its entries. In "X and Y have means μ and ν", Y alone is no subject."""
    names, before = words[i].names, [word.kind for word in words[max(i - 2, 0) : i]]
    is_listed = before in ([Kind.NAMES, Kind.AND], [Kind.NAMES, Kind.COMMA]) and words[i - 3].kind is not Kind.GIVEN
    is_object = bool(before) and before[-1] in _NOT_BEFORE_A_SUBJECT
    is_one = len(set(map(letter_of, names))) == 1 and not names[0].accents and len(names) == 1
    return is_one and not is_object and not (is_listed and not plates_of(names[0]))


def _clause(subject: Word, rest: Sequence[Word], text: str) -> Clause | None:
    assert subject.formula is not None
    clause, is_drawn = Clause(subject), bool(_DRAW.search(subject.formula.span.of(text)))
    if _RELATION.search(subject.formula.span.of(text)) and not is_drawn:
        return None
    while rest and not _ends(clause, rest, is_drawn):
        after = _value(clause, rest, text)
        after = _family(clause, rest, text) if after is None else after
        after = _plain(clause, rest) if after is None else after
        if after is None:
            return None
        rest = after
    clause.end = rest[0].start if rest else None
    return clause if is_drawn or clause.kinds & _VERBS else None


def _ends(clause: Clause, rest: Sequence[Word], is_drawn: bool) -> bool:
    """A comma or an "and" goes on only with a parameter or with independence, once the law has been named."""
    following = next((word for word in rest[1:] if word.kind not in (Kind.DETERMINER, Kind.NUMBER, Kind.WITH)), None)
    goes_on = following is not None and (bool(_role(following)) or following.kind in (Kind.IID, Kind.INDEPENDENT))
    if rest[0].kind in (Kind.COMMA, Kind.AND):
        is_named = is_drawn or clause.family is not None or "var" in clause.values
        return not goes_on and (
            is_named or rest[0].kind is Kind.COMMA or (following is not None and bool(following.names))
        )
    return rest[0].kind in _ENDS


def _role(word: Word) -> str:
    if pattern("covariance").search(word.text):
        return Kind.VAR
    return word.kind.value if word.kind in _ROLES else meaning_of(word.text, "roles")


def _value(clause: Clause, rest: Sequence[Word], text: str) -> Sequence[Word] | None:
    """Reads "rate parameter ρ" or "parameters a and b", and returns the words after it."""
    if rest[0].formula and rest[1:] and meaning_of(rest[1].text, "roles") == "n":  # "n trials"
        clause.values["n"] = _written(rest[0], text)
        return rest[2:]
    if rest[1:] and rest[1].kind in (Kind.VECTOR, Kind.MATRIX) and rest[1].formula is None:  # "mean vector μ"
        rest = (rest[0], *rest[2:])
    roles = [_role(word) for word in rest[:3]]
    count = [*roles, ""].index("")
    if not count:
        return None
    rest = rest[count + any(word.kind is Kind.BE for word in rest[count : count + 1]) :]
    if not rest or not (value := _written(rest[0], text)):
        return rest if roles[0] == Kind.PARAMETER else None  # "with both parameters unknown"
    role = next((role for role in roles[:count] if role != Kind.PARAMETER), "parameter 0")
    values = {role: value}
    if role == "parameter 0" and len(rest) > 2 and rest[1].kind is Kind.AND and (second := _written(rest[2], text)):
        values["parameter 1"], rest = second, rest[2:]
    if values.keys() & clause.values.keys():
        return None
    clause.values |= values
    return rest[1:]


def _written(word: Word, text: str) -> str:
    """A number, or a formula without the "> 0" of "rate λ > 0"."""
    if word.formula is None:
        return word.text if word.text[:1].isdigit() else ""
    return "" if word.formula.is_display else _RELATION.split(word.formula.span.of(text))[0]


def _family(clause: Clause, rest: Sequence[Word], text: str) -> Sequence[Word] | None:
    """Reads "Poisson", "Poisson(λ)" or a formula that names a distribution, and returns the words after it."""
    word, family = rest[0], family_of(rest[0], text)
    if family is None or clause.law or clause.family not in (None, family):
        return None
    clause.family = family
    if word.formula:
        clause.law = word.formula.span.of(text)
    elif bracket := _BRACKET.match(text, word.end):
        end = _closer(text, bracket.end())
        arguments = _DELIMITER.sub(" ", text[bracket.end() : end]).replace("，", ",").removesuffix(r"\right")
        clause.law = rf"\mathrm{{{family.name}}}({arguments})"
        return [later for later in rest[1:] if later.start > end]
    elif family.name == "Uniform" and (interval := _INTERVAL.match(text, word.end)):
        clause.law = rf"\mathrm{{Uniform}}({interval[1]})"
        return [later for later in rest[1:] if later.start >= interval.end()]
    return rest[1:]


def _closer(text: str, start: int) -> int:
    depth = 1
    for bracket in re.finditer(r"(?<!\\)[()（）]", text[start : start + _LONGEST_ARGUMENTS]):
        depth += 1 if bracket[0] in "(（" else -1
        if not depth:
            return start + bracket.start()
    return start - 1


def _plain(clause: Clause, rest: Sequence[Word]) -> Sequence[Word] | None:
    """Passes over a word that adds no condition. A second verb, or "independent of", starts something else."""
    word, kinds = rest[0], [word.kind for word in rest[:2]]
    if word.names and {*map(letter_of, word.names)} == {*map(letter_of, clause.subject.names)}:
        return rest[1:]  # "a sample from X"
    if kinds == [Kind.NUMBER, Kind.NAMES]:
        return rest[2:]  # "of size n"
    is_source = word.kind is Kind.PREPOSITION and not word.text.isascii()  # 에서
    is_other = kinds == [Kind.INDEPENDENT, Kind.OF] or (word.kind is Kind.BE and Kind.BE in clause.kinds)
    if is_other or not (word.kind in _PLAIN or word.kind is Kind.COMMA or is_source):
        return None
    clause.kinds.add(word.kind)
    clause.is_sample |= word.kind in (Kind.IID, Kind.INDEPENDENT) or meaning_of(word.text, "samples") != ""
    return rest[1:]
