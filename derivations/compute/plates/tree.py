"""The few kinds of NumPy expression that a formula becomes. One tree is both run and printed, so the two agree."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr

from derivations.compute.plates.routines import OPERATORS, routine

Arrays: TypeAlias = Mapping[Expr, Any]  # by the owner of each name


class Read(Struct, frozen=True):
    name: Expr


class Literal(Struct, frozen=True):
    value: Any


class Operation(Struct, frozen=True):
    """An operator of Python between two operands, or a minus before one."""

    sign: str
    parts: tuple["Code", ...]


class Call(Struct, frozen=True):
    """A routine by its name in a program. One that begins with a dot, as ``.sum`` does, is of its first argument."""

    function: str
    parts: tuple["Code", ...]
    keywords: tuple[str, ...] = ()  # of the last arguments


class Subscript(Struct, frozen=True):
    """The first part is the array. A place that is ``ALL`` is a colon."""

    parts: tuple["Code", ...]


class Listed(Struct, frozen=True):
    parts: tuple["Code", ...]


class Lambda(Struct, frozen=True):
    names: tuple[Expr, ...]
    body: "Code"


Code: TypeAlias = Read | Literal | Operation | Call | Subscript | Listed | Lambda

ALL, NEW_AXIS = Literal(":"), Literal(None)


class Statement(Struct, frozen=True):
    """An assignment. Several names share out a list."""

    names: tuple[Expr, ...]
    value: Code


def call(function: str, *arguments: Code, **keywords: Code) -> Call:
    return Call(function, (*arguments, *keywords.values()), tuple(keywords))


def operation(sign: str, *operands: Code) -> Operation:
    return Operation(sign, operands)


def parts_of(code: Code) -> tuple[Code, ...]:
    return () if isinstance(code, Read | Literal | Lambda) else code.parts


def rebuilt(code: Code, change: Callable[[Code], Code]) -> Code:
    return code if isinstance(code, Read | Literal | Lambda) else replace(code, parts=tuple(map(change, code.parts)))


def walk(code: Code) -> Iterator[Code]:
    yield code
    for part in (code.body,) if isinstance(code, Lambda) else parts_of(code):
        yield from walk(part)


def names_read(code: Code) -> list[Expr]:
    if isinstance(code, Lambda):
        return [name for name in names_read(code.body) if name not in code.names]
    return [code.name] if isinstance(code, Read) else [name for part in parts_of(code) for name in names_read(part)]


def value_of(code: Code, arrays: Arrays) -> Any:
    if isinstance(code, Read):
        return arrays[code.name]
    if isinstance(code, Literal):
        return slice(None) if code == ALL else code.value
    if isinstance(code, Lambda):
        return lambda *values: value_of(code.body, {**arrays, **dict(zip(code.names, values, strict=True))})
    values = [value_of(part, arrays) for part in code.parts]
    if isinstance(code, Operation):
        return OPERATORS[code.sign, len(values)](*values)
    if isinstance(code, Call):
        split = len(values) - len(code.keywords)
        return routine(code.function)(*values[:split], **dict(zip(code.keywords, values[split:], strict=True)))
    return values[0][tuple(values[1:])] if isinstance(code, Subscript) else values


def execute(statement: Statement, arrays: MutableMapping[Expr, Any]) -> None:
    value = value_of(statement.value, arrays)
    arrays.update(zip(statement.names, value if isinstance(value, list) else [value], strict=True))
