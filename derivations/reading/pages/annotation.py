"""Blanks out what a formula says about itself: the reasons beside its rows, their marks, and boxes that only fit it."""

import re
from collections.abc import Iterator

from derivations.reading.pages.groups import after_arguments, argument
from derivations.reading.pages.traced import blank, blanked

# Commands that are dropped with this many arguments. What the wrappers hold after those is kept.
_REMARKS = {"tag*": 1, "intertext": 1, "shortintertext": 1, "footnote": 1, "marginpar": 1}
_WRAPPERS = {"resizebox": 2, "scalebox": 1, "ensuremath": 0, "lefteqn": 0, "shoveleft": 0, "shoveright": 0}
_COMMAND = re.compile(r"\\(tag\*|[A-Za-z]+)|\\.")
_MARKS = re.compile(r"\\(?:checkmark|qedhere|qed|blacksquare|xspace)\b|[✓✔✗✘∎]")
# Bookdown's labels, and beamer's overlays
_LABELS = re.compile(
    r"\(\\?#eq:[^()]*\)|\\pause\b|(?:(?<=\\uncover)|(?<=\\visible)|(?<=\\onslide)|(?<=\\only)|(?<=\\alert))<[-+,.\d ]*>"
)
_MOST_GAPS = 40  # in one row
_TEXT = r"\\(?:text(?:rm|it|bf|sf|normal|up)?|mbox|hbox)\s*(?=\{)"
_SPACE = r"(?:\s|~|\\[,;:! ]|\\q?quad\b|\\hspace\*?\{[^{}]*\})"
_STRUCTURE = re.compile(r"\\(begin|end)\s*\{([^{}]*)\}|\\\\\*?|\\q?quad\b|\\.|[{}&]", re.DOTALL)
_ROW_ENDS = (r"\\", r"\\*")
_ALIGNMENT = re.compile(r"align|split|gather|equation|eqnarray|multline|array")
_ASIDE = re.compile(
    rf"""(?P<gap>(?:&|{_SPACE}){{1,400}}+)
    (?:(?:\\(?:color\{{\w+\}}|textcolor\{{\w+\}}|small|footnotesize|scriptsize|triangleright|leftarrow)|[{{\s])*+
    (?P<bracket>(?:\\left|\\[bB]igl?)?[(\[])?\s*(?:(?P<words>{_TEXT})|\\because\b|∵)
    |(?P<number>\((?:\d+(?:\.\d+)*[a-z]?|\*+)\)\s*\Z)
    |(?P<operation>(?:\\[bB]igg?)?(?:\||\\vert\b|\\mid\b)(?:(?!\||\\vert|\\mid|=).)*\Z))""",
    re.VERBOSE | re.DOTALL,
)
_AWAITS_MORE = re.compile(
    r"(?:[-+=<>*/(\[|≈∝≤≥]|\\(?:[lg]eq?|[lg]t|approx|propto|sim|equiv|cdot|times|mid|left.))[&\s]*\Z"
)
_CLAUSE = re.compile(
    r"[\s(\[,]*(?:(?:where|for|if|iff|with|when|whenever|and|or|otherwise|else|subject to|s\.\s?t|such that|provided"
    r"|let|letting|put|putting|set|setting|write|writing|define|defining|since|because|as)\b|여기서|其中|令|记)"
)
_RELATION = re.compile(r"[=<>≈∝≤≥]|\\(?:[lg]eq?|[lg]t|approx|propto|sim|in)\b")
_ROW_ENDING = re.compile(rf"{_SPACE}|[.,;)\]}}]|\\right|\\(?:label|tag|eqref|ref)\{{[^{{}}]*|\\nonumber|\\notag")
# A row that is empty up to the column of the reasons goes on with the one above.
_GOES_ON = re.compile(r"\\\\\*?(?:\s*&){3}[^&]*")
_CLAUSE_IN_TEXT = re.compile(rf"({_TEXT}\{{{_CLAUSE.pattern}[^{{}}$]*)\$([^$]+)\$([\s.,;)\]]*)\}}")


def without_annotation(formula: str) -> str:
    """The formula, with as many characters."""
    formula = blanked(formula, (label.span() for label in _LABELS.finditer(formula)))
    if "\\" not in formula:
        return _MARKS.sub(" ", formula)
    formula = blanked(formula, _typesetting(formula))
    # \text{for $x > 0$} becomes \text{for }x > 0.
    formula = _CLAUSE_IN_TEXT.sub(lambda m: f"{m[1]}}}{m[2]} {blank(m[3])} ", formula)
    formula = blanked(formula, _reasons(formula))
    return blanked(formula, (mark.span() for mark in _MARKS.finditer(formula)))


def _typesetting(formula: str) -> Iterator[tuple[int, int]]:
    for command in _COMMAND.finditer(formula):
        name = command[1]
        if name in _REMARKS or (
            name == "tag" and re.match(r"\s*\{[^}]*[$\\]", formula[command.end() : command.end() + 200])
        ):
            yield command.start(), after_arguments(formula, command.end(), 1)
        elif name in _WRAPPERS:
            start = after_arguments(formula, command.end(), _WRAPPERS[name])
            yield command.start(), start
            is_argument = formula[max(0, command.start() - 1)] in "^_"
            if not is_argument and (found := argument(formula, start)):
                inside, end = found
                held = inside.of(formula)
                dollars = len(held) - len(held.lstrip("$ ")), len(held) - len(held.rstrip("$ "))
                yield from ((start, inside.start + dollars[0]), (inside.end - dollars[1], end))


def _reasons(formula: str) -> Iterator[tuple[int, int]]:
    last = -1  # the end of the latest reason
    for start, gaps, end in _rows(formula):
        if _GOES_ON.fullmatch(formula, max(last, 0), end) and last >= 0 and not _RELATION.search(formula, start, end):
            yield start, (last := end)
            continue
        for gap in gaps[:_MOST_GAPS]:
            aside = _ASIDE.match(formula, gap, end)
            if aside and _is_reason(formula[start:gap], aside, formula[aside.end() : end]):
                yield gap, (last := end)
                break


def _rows(formula: str) -> Iterator[tuple[int, list[int], int]]:
    """Each row's start, its column marks and wide spaces, and its end. Cases and matrices have no rows of this kind."""
    rows: list[tuple[int, list[int], bool]] = [(0, [], True)]
    for mark in _STRUCTURE.finditer(formula):
        start, gaps, is_row = rows[-1]
        if mark[0] == "{" or mark[1] == "begin":
            is_cases = "array" in mark[0] and re.search(r"\\(?:\{|lbrace)\s*\Z", formula[: mark.start()][-20:])
            rows.append((mark.end(), [], bool(mark[2] and _ALIGNMENT.search(mark[2]) and not is_cases)))
        elif mark[0] in ("&", r"\quad", r"\qquad"):
            gaps.append(mark.start())
        elif mark[0] in _ROW_ENDS or (len(rows) > 1 and (mark[0] == "}" or mark[1] == "end")):
            if is_row:
                yield start, gaps, mark.start()
            rows[-1:] = [(mark.end(), [], is_row)] if mark[0] in _ROW_ENDS else []
    if len(rows) == 1:
        yield rows[0][0], rows[0][1], len(formula)


def _is_reason(before: str, aside: re.Match[str], rest: str) -> bool:
    """Whether the rest of a row, after a column mark or a wide space, only explains it."""
    before = re.sub(rf"\\\\\*?|{_SPACE}", " ", before[-200:])
    if _AWAITS_MORE.search(before):
        return False
    has_content = bool(before.strip("& "))
    is_own_column = aside["gap"].count("&") > 1 or ("&" in aside["gap"] and "&" in before and has_content)
    if aside["number"] or aside["operation"]:
        return has_content and (is_own_column or "quad" in aside["gap"])
    if not aside["words"]:
        return True
    if not (found := argument(rest, 0)):
        return False
    return _only_explain(found[0].of(rest), rest[found[1] :], bool(aside["bracket"]), is_own_column, has_content)


def _only_explain(words: str, after: str, is_bracketed: bool, is_own_column: bool, has_content: bool) -> bool:
    r"""Whether the words of a \text are a reason, rather than a condition or the name of a quantity."""
    if _CLAUSE.match(words):
        # A clause whose bracket opens among its words cannot be read, and must not spoil the row.
        is_unbalanced = words.lstrip().startswith(("(", "[")) and after.count(")") > after.count("(")
        return "$" in words or is_unbalanced or ((is_bracketed or is_own_column) and not _RELATION.search(after))
    is_name = re.fullmatch(r"[A-Za-z][\w.-]*", words)
    if not _ROW_ENDING.sub("", after):
        return has_content or is_own_column or not is_name
    is_remark = is_own_column or is_bracketed or not words.strip()[:1].isalpha() or not _RELATION.search(after)
    return is_remark and not is_name
