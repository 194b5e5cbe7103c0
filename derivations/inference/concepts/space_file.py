"""Reads a hypothesis space from TOML. The built-in spaces are such files too."""

from collections import Counter
from collections.abc import Callable, Iterator
from importlib.resources import files
from itertools import islice
from math import isqrt
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec.structs import replace
from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from sympy import Rational, S, integer_nthroot, isprime

from derivations.errors import InputError
from derivations.inference.concepts.space import Rule, Space
from derivations.phrases import wording, words
from derivations.phrases.language import ENGLISH, speaking
from derivations.reading.data.files import inside, read_text
from derivations.reading.data.numbers import read_number
from derivations.reading.data.toml_file import Subtables, Table, read_toml, validated

BUILT_IN = ("small", "full")

_MOST_CONCEPTS = 1000
_MOST_DIGITS = 30
_KINDS: dict[str, Callable[[int], bool]] = {
    "all": lambda x: True,
    "even": lambda x: x % 2 == 0,
    "odd": lambda x: x % 2 == 1,
    "squares": lambda x: isqrt(x) ** 2 == x,
    "cubes": lambda x: integer_nthroot(x, 3)[1],
    "primes": isprime,
}
_MEMBER_KEYS = ("numbers", "between", "kind", "multiples_of", "powers_of", "ends_in")


def _fraction(value: object) -> Rational:
    number = read_number(str(value))
    if not number.is_Rational:
        raise ValueError(words("concept_space.no_fraction", value=str(value)))
    if max(number.p, number.q) > 10**_MOST_DIGITS:
        raise ValueError(words("concept_space.long_fraction", most=_MOST_DIGITS))
    return number


def _positive(value: object) -> Rational:
    if (number := _fraction(value)) <= 0:
        raise ValueError(words("concept_space.not_positive", value=str(value)))
    return number


def _scale(number: Rational) -> Rational:
    if number < Rational(1, 10):
        raise ValueError(words("concept_space.small_scale"))
    return number


_OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_Positive = Annotated[Rational, BeforeValidator(_positive)]
_Number = Annotated[int, Field(ge=1)]


class _Concept(Table):
    """One rule, or one for each entry of a list such as ``multiples_of = [3, 4]``."""

    name: str = ""
    weight: _Positive = S.One
    numbers: Annotated[list[_Number], _OneOrMore] = []
    between: Annotated[list[_Number], Field(min_length=2, max_length=2)] = []
    kind: Annotated[list[Literal["all", "even", "odd", "squares", "cubes", "primes"]], _OneOrMore] = []
    multiples_of: Annotated[list[_Number], _OneOrMore] = []
    powers_of: Annotated[list[Annotated[int, Field(ge=2)]], _OneOrMore] = []
    ends_in: Annotated[list[Annotated[int, Field(ge=0, le=9)]], _OneOrMore] = []
    plus: Annotated[list[_Number], _OneOrMore] = []
    without: Annotated[list[_Number], _OneOrMore, Field(alias="except")] = []

    @model_validator(mode="after")
    def _has_one_description(self) -> Self:
        if sum(bool(getattr(self, key)) for key in _MEMBER_KEYS) != 1:
            raise ValueError(words("concept_space.one_description", keys=", ".join(_MEMBER_KEYS)))
        if self.name and len(self.kind + self.multiples_of + self.powers_of + self.ends_in) > 1:
            raise ValueError(words("concept_space.named_list"))
        return self

    def rules(self, largest: int) -> Iterator[Rule]:
        if beyond := [x for x in self.numbers + self.between + self.plus + self.without if x > largest]:
            raise InputError(words("concept_space.outside", number=beyond[0], largest=largest))
        for name, members in self._sets(range(1, largest + 1)):
            if absent := set(self.without) - members:
                raise InputError(words("concept_space.not_a_member", number=min(absent), name=name))
            for key, changes in (("concept_name.plus", self.plus), ("concept_name.except", self.without)):
                name = wording(key).format(name=name, numbers=_listed(changes)) if changes else name
            if not (members := (members | set(self.plus)) - set(self.without)):
                raise InputError(words("concept_space.empty", name=self.name or name, largest=largest))
            yield Rule(" ".join(self.name.split()) or name, frozenset(members), self.weight)

    def _sets(self, numbers: range) -> Iterator[tuple[str, set[int]]]:
        if self.numbers:
            yield "{" + _listed(self.numbers) + "}", set(self.numbers)
        if self.between:
            first, last = self.between
            yield wording("concept_name.from_to").format(first=first, last=last), set(range(first, last + 1))
        for kind in self.kind:
            yield wording(f"concept_name.{kind}"), set(filter(_KINDS[kind], numbers))
        for n in self.multiples_of:
            yield wording("concept_name.multiples").format(n=n), set(numbers[n - 1 :: n])
        for n in self.powers_of:
            powers = {n**exponent for exponent in range(1, len(numbers).bit_length())}
            yield wording("concept_name.powers").format(n=n), powers.intersection(numbers)
        for n in self.ends_in:
            yield wording("concept_name.ends_in").format(n=n), {x for x in numbers if x % 10 == n}


class _File(Table):
    version: Literal[1] = 1
    largest: Annotated[int, Field(ge=1, le=1000)] = 100
    rule_weight: Annotated[Rational, BeforeValidator(_fraction)] = S.One
    interval_scale: Annotated[_Positive, AfterValidator(_scale)] = Rational(10)
    concept: Subtables


def read_space(source: str | Path, folder: Path | None = None) -> Space:
    """A built-in space by its name, or else the space in a file, which must lie in the folder if one is given."""
    if source in BUILT_IN:
        text = files(__package__).joinpath(f"{source}.toml").read_text(encoding="utf-8")
    elif isinstance(source, str) and source.isalpha() and not Path(folder or "", source).exists():
        raise InputError(words("concept_space.unknown", name=source, first=BUILT_IN[0], second=BUILT_IN[1]))
    else:
        text = read_text(inside(folder, source) if folder else source)
    try:
        return _space(read_toml(text))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _space(table: dict[str, Any]) -> Space:
    file, rules = validated(_File, table, entries="concept"), list[Rule]()
    above = dict.fromkeys(_File.known_keys(), wording("concept_space.belongs_above"))
    for position, concept in enumerate(file.concept, 1):
        try:
            described = validated(_Concept, concept, above)
            own = list(islice(described.rules(file.largest), _MOST_CONCEPTS + 1))
            with speaking(ENGLISH):
                rules += (replace(a, alias=b.name) for a, b in zip(own, described.rules(file.largest), strict=False))
            if len(rules) > _MOST_CONCEPTS:
                raise InputError(words("concept_space.too_many", most=f"{_MOST_CONCEPTS:,}"))
        except InputError as error:
            raise InputError(words("concept_space.in_concept", position=position, error=str(error))) from None
    name, count = Counter(rule.name for rule in rules).most_common(1)[0]
    if count > 1:
        raise InputError(words("concept_space.one_name", count=count, name=name))
    return Space(file.largest, tuple(rules), file.rule_weight, file.interval_scale)


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, sorted(set(numbers))))
