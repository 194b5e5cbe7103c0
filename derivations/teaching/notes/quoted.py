"""The value that a place in a chapter names, in the form that it asks for."""

from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from msgspec import Struct
from sympy import Expr, Float, Integer, Tuple, exp

from derivations.compute.digits import as_decimal, is_readable, rounded
from derivations.errors import InputError
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked import as_typed
from derivations.inference.core.worked_matrices import blocks_of
from derivations.phrases import Phrase, words
from derivations.reading.syntax.spelling import nearest
from derivations.teaching.pages.filling import fill
from derivations.teaching.pages.places import Shown
from derivations.terms.symbols import name_of, owner
from derivations.terms.written import Minus, Numeral
from render.document import plain_text

FORMS = ("formula", "exact", "decimal")
_LONGEST_EXACT = 13  # characters, where no form is asked for
_DIGITS = Context(prec=420, rounding=ROUND_HALF_UP)  # enough for the largest float and 99 places


class _Given(Struct, frozen=True):
    """A number, vector or matrix as the block states it, or a list of observations."""

    value: Any
    is_list: bool = False


def givens_of(problem: Problem) -> dict[str, Any]:
    model = problem.model
    givens: dict[str, Any] = {name_of(name): _Given(value) for name, value in problem.values.items()}
    if problem.has_data:
        data = {name_of(x): _Given(problem.values[owner(x)], is_list=True) for x in model.observed}
        givens |= data | {"data": data, "size": {name: _Given(Integer(len(rows.value))) for name, rows in data.items()}}
    if problem.at is not None:
        givens["at"] = _Given(problem.at)
    for key, values in (("truth", problem.truth), ("null", problem.null)):
        givens |= {key: {name_of(name): _Given(value) for name, value in values.items()}} if values else {}
    return givens


class Place(Struct, frozen=True):
    """A place as it was typed, and the form of the value that it asks for."""

    typed: str
    prefix: str  # the name of its block
    form: str
    digits: str

    def refusal(self, names: Sequence[str], is_near: bool, key: str = "quote_error.unknown") -> InputError:
        known = ", ".join(f"{{{{{self.prefix}{name}}}}}" for name in names)
        return InputError(words("quote_error.misspelt" if is_near else key, place=self.typed, known=known))

    def followed(self, found: Any, path: list[str], parts: Sequence[str], is_ours: bool) -> Any:
        """What lies at the end of the path. A last part may be left out where there is no choice."""
        for part in parts:
            if isinstance(found, Mapping) and len(found) == 1 and part.isdigit():
                (found,) = found.values()
            children = _children(found)
            if part not in children:
                near = nearest(part, [*children, *(() if isinstance(found, Mapping) else FORMS)])
                if not (is_ours or near in FORMS):
                    return None
                names = [near] if near else [*children] if isinstance(found, Mapping) else FORMS
                raise self.refusal([".".join([*path, name]) for name in names], bool(near))
            found, path = children[part], [*path, part]
        while isinstance(found, Mapping) and len(found) == 1:
            (part, found), *_ = found.items()
            path = [*path, part]
        if isinstance(found, Mapping | list):
            raise self.refusal([".".join([*path, name]) for name in _children(found)], False, "quote_error.incomplete")
        return found

    def shown(self, leaf: Any) -> Shown:
        if isinstance(leaf, _Given):
            entries = _mapped(leaf.value, lambda n: self._decimal(n) if self.digits else as_typed(n))
            return tuple(map(_together, entries)) if leaf.is_list else _together(entries)
        if isinstance(leaf, bool):
            return str(words("exam_ask.yes" if leaf else "exam_ask.no"))
        if leaf is None:
            raise InputError(words("quote_error.no_number", place=self.typed))
        if isinstance(leaf, str | Phrase):
            return plain_text(fill(leaf))
        quantity = leaf if isinstance(leaf, Quantity) else Quantity(closed_form=False, value=float(leaf))
        if self.form == "formula" or not (self.form or quantity.value is not None or quantity.note):
            return self._required(quantity.formula, "quote_error.no_formula")
        if quantity.value is None:
            why = plain_text(fill(quantity.note or ""))
            raise InputError(
                words("quote_error.because" if why else "quote_error.no_number", place=self.typed, why=why)
            )
        is_short = quantity.exact is not None and all(map(_is_short, _flat(quantity.exact)))
        if self.form == "exact" or (is_short and not self.form):
            return _together(self._required(quantity.exact, "quote_error.no_exact"))
        if quantity.exact is None and quantity.value == 0 and quantity.log_value is not None:
            return rounded(exp(Float(quantity.log_value)))
        numbers = quantity.value if quantity.exact is None else quantity.exact
        return _together(_mapped(numbers, lambda number: self._decimal(number, quantity.spread)))

    def _required(self, value: Any, refusal: str) -> Any:
        if value is None:
            raise InputError(words(refusal, place=self.typed))
        return value

    def _decimal(self, number: Any, spread: float | None = None) -> Expr:
        if self.digits:
            fixed = Decimal(str(number.evalf(_DIGITS.prec) if isinstance(number, Expr) else number))
            fixed = fixed.quantize(Decimal(10) ** -int(self.digits), context=_DIGITS)
            return Minus(Numeral(f"{fixed.copy_abs():f}")) if fixed < 0 else Numeral(f"{fixed.copy_abs():f}")
        is_terminating = isinstance(number, Expr) and number.is_Rational and 10**4 % number.q == 0
        return as_decimal(number) if is_terminating else rounded(number, spread)


def _children(found: Any) -> Mapping[str, Any]:
    """Entries count from 1."""
    if isinstance(found, _Given) and isinstance(found.value, tuple):
        found = list(map(_Given, found.value))
    elif isinstance(found, Quantity) and isinstance(found.value, list):
        values: Sequence[Any] = found.value
        exacts = found.exact if isinstance(found.exact, tuple) else [None] * len(values)
        found = [Quantity(exact=exact, value=value) for exact, value in zip(exacts, values, strict=True)]
    if isinstance(found, list):
        return {str(n): entry for n, entry in enumerate(found, 1)}
    return found if isinstance(found, Mapping) else {}


def _mapped(value: Any, change: Callable[[Any], Expr]) -> Any:
    return tuple(_mapped(entry, change) for entry in value) if isinstance(value, tuple | list) else change(value)


def _flat(value: Any) -> list[Expr]:
    return [number for entry in value for number in _flat(entry)] if isinstance(value, tuple) else [value]


def _is_short(number: Expr) -> bool:
    return number.is_Integer or (number.is_Rational and is_readable(number, _LONGEST_EXACT))


def _together(value: Any) -> Expr:
    if not isinstance(value, tuple):
        return value
    return blocks_of(value, lambda entry: entry) if isinstance(value[0], tuple) else Tuple(*value)
