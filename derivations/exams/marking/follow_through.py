"""Credit for an answer that rightly uses the student's own wrong answer to an earlier part."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from math import isclose
from string import ascii_lowercase

from msgspec import Struct
from msgspec.structs import replace
from pydantic import JsonValue
from sympy import Expr, Indexed, Rational, Tuple, flatten

from derivations.compute.calculator import Calculator
from derivations.errors import InputError, OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.formulas import context_of
from derivations.exams.key.prefix import from_prefix, to_prefix
from derivations.exams.marking.asked import asked_in
from derivations.exams.marking.marker import Marker
from derivations.exams.marking.numbers import value_of
from derivations.phrases import words
from derivations.proof.judge import judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context, Value
from derivations.terms.matrices import is_number
from derivations.terms.symbols import owner
from derivations.terms.unfolding import assign, unfold, variables_read
from derivations.terms.written import plain

_Entry = record.Number | record.Array | record.Formula
_Values = tuple[Value, ...]  # one for each entry of a part
_Earlier = tuple[tuple[str, _Values], ...]  # by part


class Followed(Struct, frozen=True):
    """The earlier parts whose wrong answers explain this one. With a ``doubt``, only a person can give the points."""

    sources: tuple[str, ...]
    reason: str
    doubt: str = ""


class FollowThrough:
    """Applies the rules of one question. A rule counts only if it leads from the key's own answers to the key's."""

    def __init__(self, question: record.Question, has_decimal_commas: bool = False) -> None:
        self._question, self._has_decimal_commas = question, has_decimal_commas
        self._parts = {part.name: part for part in question.parts}
        self._rules = question.follow_through.rules
        self._markers: dict[tuple[str, str], Marker] = {}
        self._readings = cache(lambda name, cell: self._marker(name).values_in(cell))
        self._consequence = cache(self._consequence_of)
        self._is_sound = cache(self._gives_the_key)

    def __call__(self, name: str, cells: Mapping[str, str]) -> Followed | None:
        """Whether the answer to this part, which is not right, follows. ``cells`` has the student's answers by part."""
        found = self._explanations(name, cells) if cells.get(name, "").strip() else ()
        return min(found, key=lambda followed: bool(followed.doubt), default=None)

    def _explanations(self, name: str, cells: Mapping[str, str]) -> Iterator[Followed]:
        for number, rule in enumerate(self._rules):
            sources = {use.part: cells.get(use.part, "") for use in rule.uses if rule.part == name}
            wrong = tuple(part for part, cell in sources.items() if not self._marker(part)(cell).is_right)
            for readings in product(*(self._readings(*source) for source in sources.items())) if wrong else ():
                earlier = tuple(zip(sources, readings, strict=True))
                values = self._consequence(number, earlier)
                if not (values and self._counts(name, values, cells[name])):
                    continue
                if self._is_sound(number) and not self._is_the_key(name, values):
                    parts = tuple(map(self._letter, wrong))
                    is_trivial = self._is_trivial(name, values, [each for part, each in earlier if part in wrong])
                    doubt = str(words("follow_through.trivial", parts=parts)) if is_trivial else ""
                    yield Followed(wrong, str(words("follow_through.follows", parts=parts)), doubt)

    def _letter(self, name: str) -> str:
        return f"({ascii_lowercase[list(self._parts).index(name) % len(ascii_lowercase)]})"

    def _marker(self, name: str, answer: record.Answer | None = None) -> Marker:
        part = self._parts[name]
        if (key := (name, answer.model_dump_json() if answer else "")) not in self._markers:
            self._markers[key] = Marker(answer or part.answer, asked_in(self._question, part), self._has_decimal_commas)
        return self._markers[key]

    def _counts(self, name: str, values: _Values, cell: str) -> bool:
        """Whether the cell would be right if the key held these values."""
        answer = self._parts[name].answer
        assert isinstance(answer, record.Numbers | record.Formulas)
        with suppress(OutOfReachError, InputError):
            entries = [_holding(entry, value) for entry, value in zip(answer.entries, values, strict=True)]
            return self._marker(name, answer.model_copy(update={"entries": entries}))(cell).is_right
        return False

    def _gives_the_key(self, number: int) -> bool:
        rule = self._rules[number]
        earlier = tuple({use.part: _key_values(self._parts[use.part].answer) for use in rule.uses}.items())
        return bool(values := self._consequence(number, earlier)) and self._is_the_key(rule.part, values or ())

    def _is_the_key(self, name: str, values: _Values) -> bool:
        answer = self._parts[name].answer
        if isinstance(answer, record.Formulas):
            return _are_equal(values, _key_values(answer), context_of(answer))
        pairs = zip(flatten(values), flatten(_key_values(answer)), strict=True)
        return all(isclose(a, b, rel_tol=1e-5, abs_tol=1e-12) for a, b in pairs)

    def _consequence_of(self, number: int, earlier: _Earlier) -> _Values | None:
        """What a rule makes of the earlier answers, unless they are impossible or give nothing."""
        rule = self._rules[number]
        is_general = isinstance(self._parts[rule.part].answer, record.Formulas)
        with suppress(OutOfReachError, ArithmeticError, RecursionError, TypeError, ValueError):
            return (self._in_general if is_general else self._in_numbers)(rule, dict(earlier))
        return None

    def _in_general(self, rule: record.Rule, earlier: Mapping[str, _Values]) -> _Values | None:
        answer = self._parts[rule.part].answer
        assert isinstance(answer, record.Formulas)
        stated, context = Tuple(*(plain(from_prefix(text)) for text in rule.formulas)), context_of(answer)
        margins = Tuple(*(plain(c.gts - c.lts) for c in map(from_prefix, rule.conditions) if hasattr(c, "gts")))
        for use in rule.uses:
            value = self._formula(use, earlier)
            stated, margins = (assign(each, from_prefix(use.name), value) for each in (stated, margins))
        if any(judge(Claim(margin, Sign.AT_MOST, Rational(0)), context).verified for margin in margins):
            return None
        return tuple(stated)

    def _formula(self, use: record.Use, earlier: Mapping[str, _Values]) -> Expr:
        """The student's formula for a name, free of the names that only its own part defines."""
        answer = self._parts[use.part].answer
        assert isinstance(answer, record.Formulas)
        formula = unfold(earlier[use.part][use.places[0]], context_of(answer))
        return formula if use.power == 1 else formula ** Rational(1, use.power)

    def _in_numbers(self, rule: record.Rule, earlier: Mapping[str, _Values]) -> _Values | None:
        values = {from_prefix(name): _value(value) for name, value in self._question.follow_through.values.items()}
        context = Context()
        for use in rule.uses:
            name, given = from_prefix(use.name), [earlier[use.part][place] for place in use.places]
            values.pop(owner(name), None)
            if isinstance(self._parts[use.part].answer, record.Formulas):
                context = context.defining({name: self._formula(use, earlier)})
            else:
                value: Value = tuple(given) if use.is_list else given[0]
                values[owner(name)] = value if isinstance(value, tuple) else value ** Rational(1, use.power)
        calculator = Calculator(replace(context, values=values))
        if not all(calculator.holds(plain(from_prefix(condition))) for condition in rule.conditions):
            return None
        found = [_worked(plain(from_prefix(f)), s, calculator) for f, s in zip(rule.formulas, rule.shares, strict=True)]
        return None if None in found else tuple(found)

    def _is_trivial(self, name: str, values: _Values, wrong: Sequence[_Values]) -> bool:
        """Whether the wrong answers have spared the student this part's work."""
        answer = self._parts[name].answer
        if isinstance(answer, record.Formulas):
            return _is_a_trivial_formula(values, wrong, answer)
        givens = [each for each in flatten(self._question.set.values()) if isinstance(each, int | float)]
        return _is_a_trivial_number(values, wrong, _key_values(answer), {0, 1, *givens})


def _is_a_trivial_formula(values: _Values, wrong: Sequence[_Values], answer: record.Formulas) -> bool:
    """It has lost the data, or it repeats an earlier answer."""
    context = context_of(answer)
    data = {owner(head) for head in context.domains if isinstance(head, Indexed)}
    own, right = (variables_read(Tuple(*each), context) & data for each in (values, _key_values(answer)))
    alike = (earlier for earlier in wrong if len(earlier) == len(values) and all(map(is_number, (*values, *earlier))))
    return bool(right and not own) or any(_are_equal(values, earlier, context) for earlier in alike)


def _is_a_trivial_number(values: _Values, wrong: Sequence[_Values], key: _Values, givens: set[float]) -> bool:
    """It has become 0, or it repeats an earlier answer, or that only repeats numbers from the question."""
    found, right = (list(map(float, flatten(each))) for each in (values, key))
    numbers = [list(map(float, flatten(each))) for each in wrong if all(n.is_number for n in flatten(each))]
    return (any(right) and not any(found)) or any(
        givens.issuperset(earlier) or (len(earlier) == len(found) and all(map(isclose, earlier, found)))
        for earlier in numbers
    )


def _are_equal(first: _Values, second: _Values, context: Context) -> bool:
    return all(judge(Claim(a, Sign.EQUAL, b), context).verified for a, b in zip(first, second, strict=True))


def _worked(formula: Expr, share: float | None, calculator: Calculator) -> Value | None:
    if share is not None:
        return calculator.quantiles(formula, [share])[0]
    return calculator.number(formula) if is_number(formula) else calculator.entries(formula)


def _value(stored: JsonValue) -> Value:
    return tuple(map(_value, stored)) if isinstance(stored, list) else plain(from_prefix(str(stored)))


def _key_values(answer: record.Answer) -> _Values:
    assert isinstance(answer, record.Numbers | record.Formulas)

    def held(entry: _Entry) -> Value:
        if isinstance(entry, record.Array):
            return tuple(held(row[0]) if entry.is_vector else tuple(map(held, row)) for row in entry.rows)
        return from_prefix(entry.expr) if isinstance(entry, record.Formula) else value_of(entry.exact, entry.value)[0]

    return tuple(map(held, answer.entries))


def _holding(entry: _Entry, value: Value) -> _Entry:
    """A number has no exact form here, since the earlier answer may have been rounded."""

    def floats(each: Value) -> JsonValue:
        return list(map(floats, each)) if isinstance(each, tuple) else float(each)

    is_formula = isinstance(entry, record.Formula)
    return entry.model_copy(
        update={"expr": to_prefix(value)} if is_formula else {"exact": None, "value": floats(value)}
    )
