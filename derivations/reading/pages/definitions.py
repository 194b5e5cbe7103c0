r"""The ways to define a macro: \newcommand, \def, \let, \DeclareMathOperator and their kin."""

import re

from msgspec import Struct

from derivations.reading.pages.groups import argument, option

_DEF = re.compile(r"\s*(\\[A-Za-z@]+|\\.)([^{}\n]{0,60})(?=\s*\{)")
_LET = re.compile(r"\s*(\\[A-Za-z@]+)\s*=?\s*(\\[A-Za-z@]+|\\?.)")
_STAR = re.compile(r"\s*\*|")
_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_ENVIRONMENTS = (r"\newenvironment", r"\renewenvironment")
_DEFS = (r"\def", r"\gdef", r"\edef", r"\xdef")
DEFINERS = frozenset({*_COMMANDS, *_ENVIRONMENTS, *_DEFS, r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"})


class Macro(Struct, frozen=True):
    """With a ``default``, the first argument is optional. The body of a ``final`` macro is not expanded again."""

    body: str
    arity: int = 0
    default: str | None = None
    is_final: bool = False
    takes_star: bool = False


class _Incomplete(Exception):
    pass


class _Cursor:
    def __init__(self, text: str, position: int) -> None:
        self.text, self.position = text, position

    def match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self.text, self.position)):
            raise _Incomplete
        self.position = found.end()
        return found

    def argument(self) -> str:
        if not (found := argument(self.text, self.position)):
            raise _Incomplete
        span, self.position = found
        return span.of(self.text)

    def option(self) -> str | None:
        span, self.position = option(self.text, self.position) or (None, self.position)
        return span.of(self.text) if span else None

    def macro(self) -> Macro:
        count, default = (self.option() or "0").strip(), self.option()
        if not re.fullmatch("[0-9]", count):
            raise _Incomplete
        return Macro(self.argument(), int(count), default)


def defined(definer: str, text: str, position: int, known: dict[str, Macro]) -> tuple[dict[str, Macro], int] | None:
    """The macros that the command before this position defines, and where it ends. None if it is incomplete."""
    cursor = _Cursor(text, position)
    try:
        return _macros(definer, cursor, known), cursor.position
    except _Incomplete:
        return None


def _macros(definer: str, cursor: _Cursor, known: dict[str, Macro]) -> dict[str, Macro]:
    if definer == r"\let":
        name, meaning = cursor.match(_LET).groups()
        return {name: known.get(meaning, Macro(meaning, is_final=True))}
    if definer in _DEFS:
        name, parameters = cursor.match(_DEF).groups()
        macro = Macro(cursor.argument(), parameters.count("#"))
        # One with delimited parameters stays unexpanded, so that its uses are unchecked rather than misread.
        return {name: macro} if re.fullmatch(r"\s*(?:#[1-9])*\s*", parameters) else {}
    cursor.match(_STAR)
    name = cursor.argument().strip()
    if definer == r"\DeclareMathOperator":
        words = re.sub(r"\\[,;! ]|\\thinspace ?", "", cursor.argument())
        return {name: Macro(rf"\operatorname{{{words}}}")}
    if definer == r"\DeclarePairedDelimiter":
        return {name: Macro(rf"\left{cursor.argument()} #2 \right{cursor.argument()}", 2, "", takes_star=True)}
    macro = cursor.macro()
    if definer in _ENVIRONMENTS:
        closing = Macro(cursor.argument())
        is_maths = re.search(r"\\begin\{(?:equation|align|gather|eqnarray|multline)|\\\[|\$\$", macro.body)
        return {rf"\begin{{{name}}}": macro, rf"\end{{{name}}}": closing} if is_maths else {}
    return {} if definer == r"\providecommand" and name in known else {name: macro}
