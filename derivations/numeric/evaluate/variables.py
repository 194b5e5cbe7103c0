"""What a derivative, an integral, an evaluation or a call can vary: a symbol, an entry, a power or a vector."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from derivations.numeric.evaluate.arithmetic import Number, whole
from derivations.numeric.evaluate.frame import Code, Frame, Index, Vector

Bindings = dict[str, Any]


class Variable(Struct, frozen=True):
    """``code`` reads it, and ``bind`` says what to bind so that it has a value. That hides the keys in ``hides``.

    ``needs`` is any other code that binding it runs.
    """

    key: str
    code: Code
    bind: Callable[[Frame, Any], Bindings]
    hides: tuple[str, ...] = ()
    needs: tuple[Code, ...] = ()


def whole_variable(key: str, code: Code) -> Variable:
    """A symbol, or all of a vector."""
    return Variable(key, code, lambda frame, value: {key: value}, (key,))


def entry_variable(key: str, code: Code, vector: Code, indices: list[Code]) -> Variable:
    """One entry, while the others keep their values."""

    def bind(frame: Frame, value: Number) -> Bindings:
        place = tuple(whole(index.run(frame)) for index in indices)
        others: Vector = vector.run(frame)
        return {key: lambda inner, index: inner.math.number(value) if index == place else others(inner, index)}

    return Variable(key, code, bind)


def power_variable(code: Code, base: Variable, exponent: Code) -> Variable:
    """A power such as σ², set through its positive root."""

    def bind(frame: Frame, value: Number) -> Bindings:
        return base.bind(frame, frame.math.power(value, frame.math.quotient(1, exponent.run(frame))))

    return Variable(base.key, code, bind, base.hides)


def pattern(formals: list[str], value: Code) -> Code:
    """The vector whose entries follow a formula in its indices. Other variables mean what they do here and now."""

    def run(frame: Frame) -> Vector:
        here = frame.binding({})

        def entry(inner: Frame, index: Index) -> Number:
            there = here.using(inner.math)
            there.bound.update(zip(formals, index, strict=False))
            return value.run(there)

        return entry

    return Code.of(run, [], value, formals)


def assigned(body: Code, assignments: list[tuple[Variable, Code]]) -> Code:
    """The body, with variables set to values all at once."""

    def run(frame: Frame) -> Number:
        bindings: Bindings = {}
        for variable, value in assignments:
            bindings |= variable.bind(frame.binding(bindings) if bindings else frame, value.run(frame))
        return body.run(frame.binding(bindings))

    parts = [value for _, value in assignments] + [variable.code for variable, _ in assignments if not variable.hides]
    parts += [code for variable, _ in assignments for code in variable.needs]
    code = Code.of(run, parts, body, [key for variable, _ in assignments for key in variable.hides])
    # An entry hides nothing, yet a step in it moves with its value too.
    moved = (value.reads for variable, value in assignments if variable.key in body.switches)
    return replace(code, switches=code.switches.union(*moved))
