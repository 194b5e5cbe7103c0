"""A tree as Python. Nothing of a user's reaches it but numbers, and names that have been made identifiers."""

import builtins
import inspect
import keyword
import math
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import Any

import numpy as np
from sympy import Dummy, Expr

from derivations.compute.plates import helpers
from derivations.compute.plates.routines import SPECIAL
from derivations.compute.plates.tree import ALL, Call, Code, Lambda, Listed, Literal, Operation, Read, Statement
from derivations.terms.symbols import Name, name_of, owner

WIDTH = 100
INDENT = "    "

_LAMBDA, _COMPARISON, _SUM, _PRODUCT, _NEGATION, _POWER, _ATOM = range(7)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "@": _PRODUCT, "**": _POWER}
_ATTRIBUTES = {".T": ".T", ".logabsdet": "[1]"}
_HELPERS = dict(inspect.getmembers(helpers, inspect.isfunction))


class Source:
    """Hands out identifiers, the earliest to the names that are ``declared``, and notes what has to be imported."""

    def __init__(self, declared: Iterable[Expr], reserved: Iterable[str]) -> None:
        self._taken = {"np", *keyword.kwlist, *dir(builtins), *SPECIAL, *_HELPERS, *reserved}
        self._identifiers: dict[Expr, str] = {}
        self._called: set[str] = set()
        for name in declared:
            self.name(name)

    def name(self, variable: Expr) -> str:
        if (key := owner(variable)) not in self._identifiers:
            stem = identifier(name_of(variable))
            indices = "".join(map(str, getattr(variable, "indices", ())))
            wishes = [stem] if isinstance(key, Dummy) else [stem, identifier(f"{stem}_{indices}"), f"{stem}_"]
            numbered = (f"{stem}_{number}" for number in count(2))
            self._identifiers[key] = next(wish for wish in chain(wishes, numbered) if wish not in self._taken)
            self._taken.add(self._identifiers[key])
        return self._identifiers[key]

    def call_it(self, variable: Expr, reserved: str) -> None:
        self._identifiers[owner(variable)] = reserved

    def names(self, variables: Iterable[Expr]) -> str:
        return ", ".join(map(self.name, variables))

    def imports(self) -> Iterator[str]:
        yield "import numpy as np"
        if special := sorted(self._called.intersection(SPECIAL)):
            yield f"from scipy.special import {', '.join(special)}"

    def helpers(self) -> list[str]:
        sources = (inspect.getsource(function) for name, function in _HELPERS.items() if name in self._called)
        return [source.replace(": Any", "").replace(" -> Any", "").rstrip() for source in sources]

    def lines(self, statement: Statement, width: int) -> list[str]:
        start = f"{self.names(statement.names)}{',' * _gives_a_list(statement)} = "
        first, *others = self._broken(statement.value, width, len(start))
        return [start + first, *others]

    def expression(self, code: Code, binding: int = _LAMBDA) -> str:
        text, own = self._written(code)
        return text if own >= binding else f"({text})"

    def _broken(self, code: Code, width: int, used: int = 0, binding: int = _LAMBDA) -> list[str]:
        """A line that is too long has one for each term, factor or argument."""
        if used + len(whole := self.expression(code, binding)) <= width:
            return [whole]
        inner = width - len(INDENT)
        if isinstance(code, Operation) and len(code.parts) == 2 and _BINDING.get(code.sign) in (_SUM, _PRODUCT):
            rows = [_led(sign, self._broken(part, inner, len(sign), least)) for sign, part, least in _chain(code)]
            return ["(", *(INDENT + line for row in rows for line in row), ")"]
        if isinstance(code, Lambda):
            return _led(lead := f"lambda {self.names(code.names)}: ", self._broken(code.body, width, used + len(lead)))
        if not isinstance(code, Call) or not code.parts:
            return [whole]
        if code.function.startswith("."):
            *before, last = self._broken(code.parts[0], width, used + 12, _ATOM)
            return [*before, last + whole.removeprefix(self.expression(code.parts[0], _ATOM))]
        rows = [_led(key, self._broken(part, inner, len(key) + 1)) for key, part in _arguments(code)]
        return [f"{code.function}(", *(INDENT + line for row in rows for line in (*row[:-1], f"{row[-1]},")), ")"]

    def _written(self, code: Code) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        if isinstance(code, Read):
            return self.name(code.name), _ATOM
        if isinstance(code, Literal):
            text = ":" if code == ALL else f'"{code.value}"' if isinstance(code.value, str) else _number(code.value)
            return text, _NEGATION if text.startswith("-") else _ATOM
        if isinstance(code, Lambda):
            return f"lambda {self.names(code.names)}: {self.expression(code.body)}", _LAMBDA
        if isinstance(code, Operation | Call):
            return self._operation(code) if isinstance(code, Operation) else (self._call(code), _ATOM)
        if isinstance(code, Listed):
            return f"[{', '.join(map(self.expression, code.parts))}]", _ATOM
        return f"{self.expression(code.parts[0], _ATOM)}[{', '.join(map(self.expression, code.parts[1:]))}]", _ATOM

    def _operation(self, code: Operation) -> tuple[str, int]:
        if len(code.parts) == 1:  # -(a * b) is (-a) * b
            return f"-{self.expression(code.parts[0], _PRODUCT)}", _PRODUCT
        (left, right), own = code.parts, _BINDING.get(code.sign, _COMPARISON)
        first = self.expression(left, own if own in (_SUM, _PRODUCT) else own + 1)
        return f"{first}{code.sign if own == _POWER else f' {code.sign} '}{self.expression(right, own + 1)}", own

    def _call(self, code: Call) -> str:
        self._called.add(code.function)
        arguments = [key + self.expression(part) for key, part in _arguments(code)]
        if not code.function.startswith("."):
            return f"{code.function}({', '.join(arguments)})" if arguments else code.function
        member = _ATTRIBUTES.get(code.function, f"{code.function}({', '.join(arguments[1:])})")
        return self.expression(code.parts[0], _ATOM) + member


def identifier(spelling: str) -> str:
    """theta_hat for θ̂ and sigma2 for σ². Python reads an identifier in its normal form, so clashes are sought there."""
    name = Name.of(spelling)
    joined = "_".join(filter(None, (name.stem, *name.accents, name.subscript))) + name.superscript
    kept = "".join(letter for letter in unicodedata.normalize("NFKC", joined) if f"x{letter}".isidentifier())
    kept = unicodedata.normalize("NFKC", kept).strip("_")
    return kept if kept.isidentifier() else f"x{kept}"


def assignment(name: str, array: Any) -> list[str]:
    """With all the digits of each number."""
    if np.ndim(array) == 0:
        return [f"{name} = {_number(np.asarray(array).item())}"]
    line = f"{name} = np.array({array.tolist()})"
    if len(line) <= WIDTH:
        return [line]
    rows = textwrap.wrap(
        str(array.tolist())[1:-1], WIDTH, initial_indent=INDENT, subsequent_indent=INDENT, break_on_hyphens=False
    )
    return [f"{name} = np.array([", *rows, "])"]


def _number(value: object) -> str:
    is_special = isinstance(value, float) and not math.isfinite(value)
    return repr(value).replace("inf", "np.inf").replace("nan", "np.nan") if is_special else repr(value)


def _gives_a_list(statement: Statement) -> bool:
    return len(statement.names) == 1 and isinstance(statement.value, Call) and statement.value.function == "maximise"


def _arguments(code: Call) -> list[tuple[str, Code]]:
    keys = [""] * (len(code.parts) - len(code.keywords)) + [f"{key}=" for key in code.keywords]
    return list(zip(keys, code.parts, strict=True))


def _chain(code: Operation) -> list[tuple[str, Code, int]]:
    """The operands of a sum or product, each with the sign before it and how tightly it has to bind."""
    (left, right), own = code.parts, _BINDING[code.sign]
    is_alike = isinstance(left, Operation) and len(left.parts) == 2 and _BINDING.get(left.sign) == own
    earlier = _chain(left) if is_alike and isinstance(left, Operation) else [("", left, own)]
    return [*earlier, (f"{code.sign} ", right, own + 1)]


def _led(lead: str, lines: list[str]) -> list[str]:
    return [lead + lines[0], *lines[1:]]
