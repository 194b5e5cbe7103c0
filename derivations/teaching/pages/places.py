"""The places in a lecturer's text, such as ``{{a}}``, and how a value is written into one."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import TypeAlias

from sympy import Expr

from derivations.notation import latex
from derivations.phrases import words
from derivations.terms.symbols import plain_name
from render.prose import rewritten_source

_NAME = r"[^\W\d_][\w.]*"
_IN_WORDS = re.compile(rf"\{{\{{ *(?P<name>{_NAME}) *\}}\}}")
# The braces of \frac{{a}}{{b}} and x^{{n}} are LaTeX's. A place stands there as \frac{{{a}}}{2} or x^{{ n }}.
_IN_MATHS = re.compile(rf"(?:\\[A-Za-z]+|(?:frac|binom|[\^_]) *|(?<=[}}\]]))\{{\{{{_NAME}\}}\}}|{_IN_WORDS.pattern}")
_RELATION = r"\\(?:approx|[lg]eq?|neq?|propto|sim|equiv|mid|q?quad)\b"
_OPENS_A_SUM = re.compile(rf"(?:[$({{\[=<>,;&+]|{_RELATION}|\\begin\{{\S+\}}|math)$")
_CLOSES_A_SUM = re.compile(rf"[-+$)}}\]=<>,;.&`]|\\[)\]\\]|\\(?:right|end)\b|{_RELATION}")

Shown: TypeAlias = Expr | tuple[Expr, ...] | str  # a tuple is a list of observations


def places_in(text: str) -> set[str]:
    names: set[str] = set()

    def noted(pattern: re.Pattern[str], source: str) -> str:
        names.update(plain_name(found["name"]) for found in pattern.finditer(source) if found["name"])
        return source

    rewritten_source(text, lambda source: noted(_IN_WORDS, source), lambda source: noted(_IN_MATHS, source))
    return names


def substituted(text: str, value_of: Callable[[str, str, bool], Shown | None]) -> str:
    """``value_of`` is given a name, its place as typed, and whether that is in maths. None leaves it as it is."""

    def fill(found: re.Match[str], is_maths: bool) -> str:
        if not found["name"] or (value := value_of(plain_name(found["name"]), found[0], is_maths)) is None:
            return found[0]
        return _in_maths(value, found) if is_maths else _in_words(value)

    return rewritten_source(
        text,
        lambda source: _IN_WORDS.sub(lambda found: fill(found, False), source),
        lambda source: _IN_MATHS.sub(lambda found: fill(found, True), source),
    )


def _in_maths(value: Shown, place: re.Match[str]) -> str:
    """Bracketed where the bare value would change the formula: x - (-2), (1/2)^2, and 2(3) for 2{{a}}."""
    if isinstance(value, tuple):
        return r",\allowbreak ".join(map(latex, value))
    if isinstance(value, str):
        return rf"\text{{{value}}}"
    written = latex(value)
    before, after = place.string[: place.start()].rstrip(), place.string[place.end() :].lstrip()
    is_enclosed = written.startswith(("(", r"\left", r"\begin"))
    is_signed = written.startswith("-") or value.is_Add
    is_sum = _is_sum(written)
    is_operand = re.search(r"(?:[-+*/)]|(?<![\\A-Za-z])[A-Za-z]|\\cdot|\\times)$", before[-8:])
    is_base = after.startswith(("^", "!")) and not _is_unsigned(written)
    is_factor = is_sum and not (_OPENS_A_SUM.search(before[-20:]) and _CLOSES_A_SUM.match(after))
    is_next = before[-1:].isdigit() or before.endswith("}}")
    if is_factor or (not is_enclosed and (is_base or (is_signed and is_operand) or is_next)):
        written = rf"\left({written}\right)"
    is_argument = re.search(r"(?:[\^_}\]]|\\[A-Za-z]+)$", before[-20:]) or after.startswith("^")
    return f"{{{written}}}" if is_argument else written


def _is_sum(written: str) -> bool:
    """Whether a plus or a minus stands outside all brackets."""
    depths = accumulate((sign in "({[") - (sign in ")}]") for sign in written)
    signs = (sign for sign, depth in zip(written, depths, strict=True) if not depth)
    return r"\begin" not in written and any(sign in "+-" for sign in list(signs)[1:])


def _in_words(value: Shown) -> str:
    if isinstance(value, tuple):
        return str(words("exam_place.list", values=tuple(map(_in_words, value))))
    if isinstance(value, str):
        return value
    written = latex(value)
    return written if _is_unsigned(written) else rf"\({written}\)"


def _is_unsigned(written: str) -> bool:
    return written.replace(".", "").isdigit()
