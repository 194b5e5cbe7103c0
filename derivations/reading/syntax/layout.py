"""Takes out of the tokens what only arranges or decorates a formula."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from derivations.reading.syntax import lexicon
from derivations.reading.syntax.tokens import Kind, Token

_IN_DISTRIBUTION = ("d", "D", "L", "dist", "law")


class _Table(NamedTuple):
    """The signs that start it, end a row of it, and end it."""

    openers: tuple[str, ...]
    row: str
    closers: tuple[str, ...]


_CASES = _Table((r"\cases",), r"\row", (r"\endcases",))
_MATRIX = _Table((r"\matrix",), r"\nextrow", (r"\endmatrix",))
_BARRED = {
    "vmatrix": _Table((r"\lvert", r"\matrix"), r"\nextrow", (r"\endmatrix", r"\rvert")),
    "Vmatrix": _Table(("‖", r"\matrix"), r"\nextrow", (r"\endmatrix", "‖")),
}


def without_layout(tokens: list[Token]) -> list[Token]:
    return _without_enclosures(_with_lone_bars(_with_norms(_paired(_undecorated(_with_tables(_with_bold(tokens)))))))


def _with_bold(tokens: list[Token]) -> list[Token]:
    bold: set[int] = set()
    for position, token in enumerate(tokens):
        if token.text in lexicon.BOLD_FONTS and position not in bold:
            bold.update(range(position + 1, _argument_end(tokens, position + 1)))
    marked = (replace(token, is_bold=True) if position in bold else token for position, token in enumerate(tokens))
    return [token for token in marked if token.text not in lexicon.BOLD_FONTS]


def _with_tables(tokens: list[Token]) -> list[Token]:
    r"""A table after a lone brace becomes \cases value & condition \row ... \endcases, and one between brackets
    \matrix a & b \nextrow ... \endmatrix. Other & are dropped.
    """
    result: list[Token] = []
    tables: list[_Table | None] = []
    position = 0
    while position < len(tokens):
        token, end = tokens[position], position + 1
        table = tables[-1] if tables else None
        if token.text == r"\begin":
            environment, end = _environment(tokens, position)
            is_braced = [earlier.text for earlier in result[-2:]] == [r"\left", r"\{"]
            is_table = is_braced and re.fullmatch("array|matrix|aligned", environment) is not None
            start = result[-2].span if is_table else token.span
            del result[len(result) - 2 * is_table :]
            if is_table or "cases" in environment:
                table = None if _opens_a_system(result, tokens[end : end + 200]) else _CASES
            else:
                table = _BARRED.get(environment, _MATRIX) if _is_matrix(environment, result) else None
            tables.append(table)
            span = start.through(tokens[end - 1].span)
            result += [Token(Kind.SIGN, sign, span) for sign in (table.openers if table else ())]
        elif token.text == r"\end":
            _, end = _environment(tokens, position)
            del tables[-1:]
            end += 2 * (table is _CASES and [later.text for later in tokens[end : end + 2]] == [r"\right", "."])
            span = token.span.through(tokens[end - 1].span)
            result += [Token(Kind.SIGN, sign, span) for sign in (table.closers if table else ())]
        elif table and (token.text in ("&", r"\\") or (token.kind is Kind.GAP and table is _CASES)):
            if not any(later.text in ("and", "or") for later in tokens[end : end + 1]):
                result.append(Token(Kind.SIGN, table.row if token.text == r"\\" else "&", token.span))
        elif token.text != "&":
            result.append(token)
        position = end
    return result


def _with_norms(tokens: list[Token]) -> list[Token]:
    """||x|| has two double bars. |a||b| and KL[p || q] have none."""
    if sum(token.text == "|" for token in tokens) < 4:
        return tokens
    doubles: list[list[int]] = [[]]  # within each open bracket
    singles, paired, position = [0], set[int](), 0
    while position < len(tokens):
        token, after = tokens[position], tokens[position + 1 : position + 2]
        if token.sign in lexicon.BRACKETS:
            doubles.append([])
            singles.append(0)
        elif token.sign in lexicon.CLOSERS and len(doubles) > 1:
            del doubles[-1], singles[-1]
        elif token.sign == "|" and [later.sign for later in after] == ["|"] and singles[-1] % 2 == 0:
            doubles[-1].append(position)
            paired.update(doubles[-1][-2:] if len(doubles[-1]) % 2 == 0 else ())
            position += 1
        else:
            singles[-1] += token.sign == "|"
        position += 1
    return [
        replace(token, text="‖", span=token.span.through(tokens[place + 1].span)) if place in paired else token
        for place, token in enumerate(tokens)
        if place - 1 not in paired
    ]


def _opens_a_system(before: list[Token], after: list[Token]) -> bool:
    """A brace with nothing on its left may hold equations, one to a row, rather than the cases of a value."""
    is_first = all(t.kind in (Kind.GAP, Kind.PROSE) or t.sign in (*lexicon.CONNECTIVES, ":", ",") for t in before[-1:])
    column = next((i for i, token in enumerate(after) if token.text in ("&", r"\\", r"\end")), 0)
    return is_first and any(token.sign in lexicon.RELATIONS for token in after[: column + 2])


def _with_lone_bars(tokens: list[Token]) -> list[Token]:
    r"""A \lvert or an \rvert that has no partner within its brackets is a conditional bar."""
    bars: list[list[int]] = [[]]
    for position, token in enumerate(tokens):
        if token.sign in ("(", "[", "{"):
            bars.append([])
        elif token.sign in (r"\lvert", r"\rvert", "|", r"\left."):
            bars[-1].append(position)
        elif token.sign in (")", "]", "}") and len(bars) > 1 and len(inside := bars.pop()) == 1:
            bar, after = tokens[inside[0] : inside[0] + 2]
            if bar.sign in (r"\lvert", r"\rvert") and after.sign not in ("_", "^"):
                tokens[inside[0]] = replace(bar, text="∣")
    return tokens


def _without_enclosures(tokens: list[Token]) -> list[Token]:
    r"""Without the braces that hide a relation, as in {a = b}, or a differential, as in \int{x dx}."""
    opened: list[int] = []
    depth, dropped = 0, set[int]()
    depths: list[int] = []
    for position, token in enumerate(tokens):
        depth += (token.sign in lexicon.BRACKETS) - (token.sign in lexicon.CLOSERS)
        depths.append(depth)
        if token.sign == "{":
            opened.append(position)
        elif token.sign == "}" and opened and _is_bare(tokens, start := opened.pop()):
            has_relation = depth == 0 and any(
                tokens[i].sign in lexicon.RELATIONS and depths[i] == 1 for i in range(start, position)
            )
            if has_relation or _is_integrand(tokens, start, position):
                dropped |= {start, position}
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _is_bare(tokens: list[Token], brace: int) -> bool:
    """Whether a brace opens no script, and no argument of a known command."""
    before = tokens[brace - 1] if brace else None
    return before is None or not (
        before.sign in ("_", "^") or before.sign.startswith("\\") or (before.kind is Kind.WORD and before.text != "∞")
    )


def _is_integrand(tokens: list[Token], start: int, end: int) -> bool:
    ends_in_differential = end - start > 3 and tokens[end - 2].text == "d" and tokens[end - 1].kind is Kind.NAME
    before = [token.sign for token in tokens[max(start - 20, 0) : start]]
    return ends_in_differential and "∫" in before and r"\frac" not in before[len(before) - before[::-1].index("∫") :]


def _is_matrix(environment: str, before: list[Token]) -> bool:
    """An array is a matrix between brackets or bars, and otherwise only aligns rows."""
    is_enclosed = any(token.sign in ("(", "[", "|", r"\lvert", "‖") for token in before[-1:])
    return "matrix" in environment or (environment == "array" and is_enclosed)


def _environment(tokens: list[Token], start: int) -> tuple[str, int]:
    r"""The name after a \begin or an \end, and the position after its arguments."""
    end = _argument_end(tokens, start + 1)
    name = "".join(token.text for token in tokens[start + 2 : end - 1])
    has_columns = tokens[start].text == r"\begin" and re.match("array|alignat|alignedat", name)
    return name, _argument_end(tokens, end) if has_columns else end


def _argument_end(tokens: list[Token], start: int) -> int:
    """The position after the single token or the braced group that starts here."""
    depth = 0
    for position in range(start, len(tokens)):
        depth += {"{": 1, "}": -1}.get(tokens[position].sign, 0)
        if depth <= 0:
            return position + 1
    return len(tokens)


def _undecorated(tokens: list[Token]) -> list[Token]:
    """The tokens without colours, tags, boxes, notes over signs and labels under braces."""
    dropped: set[int] = set()
    for position, token in enumerate(tokens):
        if position in dropped or not (token.kind is Kind.UNKNOWN or _is_note_over_sign(tokens, position)):
            continue
        if token.text in (r"\underbrace", r"\overbrace"):
            end = _argument_end(tokens, position + 1)
            is_labelled = end < len(tokens) and tokens[end].sign == ("_" if "under" in token.text else "^")
            dropped.update({position}, range(end, _argument_end(tokens, end + 1) if is_labelled else end))
        elif token.text in lexicon.DECORATIONS:
            dropped.update(_decoration(tokens, position))
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _is_note_over_sign(tokens: list[Token], position: int) -> bool:
    r"""Whether an \overset only explains. It may instead be an accent, a limit, or the d of "equal in distribution"."""
    if tokens[position].sign != r"\overset":
        return False
    end = _argument_end(tokens, position + 1)
    below = next((token for token in tokens[end : end + 2] if token.sign != "{"), tokens[position])
    if below.sign == "=":
        return "".join(token.text for token in tokens[position + 1 : end][:9] if not token.sign) not in _IN_DISTRIBUTION
    return below.kind not in (Kind.NAME, Kind.WORD) and below.sign != r"\underset"


def _decoration(tokens: list[Token], start: int) -> list[int]:
    """The positions of the tokens that only decorate, for the command at this position."""
    count, unwraps = lexicon.DECORATIONS[tokens[start].text]
    end = _argument_end(tokens, start + 1) if count else start + 1
    positions = list(range(start, end))
    opener = end if unwraps else start - 1 if tokens[start].text == r"\color" else -1
    outside = min(start, opener) - 1
    is_argument = outside >= 0 and tokens[outside].sign in ("^", "_", "}", r"\frac", r"\binom", r"\sqrt")
    if 0 <= opener < len(tokens) and tokens[opener].sign == "{":
        closer = _argument_end(tokens, opener) - 1
        is_relation = opener + 1 < len(tokens) and tokens[opener + 1].sign in lexicon.RELATIONS
        is_raised = closer + 1 < len(tokens) and tokens[closer + 1].sign == "^"
        if is_relation or not (is_argument or is_raised):
            positions += [opener, closer]
    return positions


def _paired(tokens: list[Token]) -> list[Token]:
    r"""The tokens without \left and \right, which only tell which way a bar faces."""
    result: list[Token] = []
    opened: list[int] = []
    stream = iter(enumerate(tokens))
    for position, token in stream:
        if token.kind is not Kind.UNKNOWN or token.text not in (r"\left", r"\right"):
            result.append(token)
            continue
        _, delimiter = next(stream, (position, token))
        text, span = delimiter.text, token.span.through(delimiter.span)
        if token.text == r"\left":
            opened.append(len(result))
            text = {"|": r"\lvert", "<": "⟨"}.get(text, text)
        else:
            left = opened.pop() if opened else None
            opener = "" if left is None else result[left].text
            if text in ("|", r"\rvert") and left is not None and opener == ".":
                if any(script.sign in ("_", "^") for script in tokens[position + 2 : position + 3]):
                    result[left] = replace(result[left], kind=Kind.SIGN, text=r"\left.")
                else:
                    text = "∣"
            elif text == "." and left is not None and opener == r"\lvert":
                result[left] = replace(result[left], text="∣")
            text = {"|": r"\rvert", ">": "⟩"}.get(text, text)
        result.append(Token(Kind.GAP if text == "." else delimiter.kind, text, span))
    return [token for token in result if (token.kind, token.text) != (Kind.GAP, ".")]
