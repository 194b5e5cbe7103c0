r"""Fallbacks for the commands that authors know from mathtools, cancel, nicefrac and the like, such as \cancelto."""

import re

# In commands that every writer has, or that templates/fallbacks.tex.jinja gives to LaTeX.
COMMANDS = {
    "mathbbm": r"\mathbb", "mathds": r"\mathbb", "Bbb": r"\mathbb",
    "vcentcolon": ":", "coloneq": r"\coloneqq", "eqcolon": r"\eqqcolon",
    "cancelto": r"{\cancel{#2}}^{\to #1}",
    "nicefrac": r"{{}^{#1}/{}_{#2}}", "sfrac": r"{{}^{#1}/{}_{#2}}",
    "mathclap": "{#1}", "mathllap": "{#1}", "mathrlap": "{#1}",
    **{
        f"x{arrow}": rf"\overset{{#1}}{{\{long}}}"
        for arrow, long in (
            ("Rightarrow", "Longrightarrow"), ("Leftarrow", "Longleftarrow"), ("Leftrightarrow", "Longleftrightarrow"),
            ("leftrightarrow", "longleftrightarrow"), ("mapsto", "longmapsto"),
        )
    },
}  # fmt: skip
ENVIRONMENTS = {
    "dcases": (r"\begin{cases}", r"\end{cases}"),
    "rcases": (r"\left.\begin{matrix}", r"\end{matrix}\right\}"),
}

_USE = re.compile(r"\\(begin|end)\{([a-z]+)\}|\\([A-Za-z]+|.)")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\?\S")


def arity(body: str) -> int:
    return len(set(re.findall(r"#\d", body)))


def with_fallbacks(latex: str) -> str:
    """The formula with each such command replaced. One that lacks an argument is left for the writer to refuse."""
    # From the right, so that a command's arguments are replaced before it is.
    for use in reversed(list(_USE.finditer(latex))):
        end = use.end()
        if use[2] in ENVIRONMENTS:
            latex = latex[: use.start()] + ENVIRONMENTS[use[2]][use[1] == "end"] + latex[end:]
        elif body := COMMANDS.get(use[3]):
            for number in range(1, arity(body) + 1):
                if not (found := _argument(latex, end)):
                    return latex
                body, end = body.replace(f"#{number}", found[0]), found[1]
            latex = latex[: use.start()] + body + latex[end:]
    return latex


def _argument(latex: str, start: int) -> tuple[str, int] | None:
    """The next token or braced group, and where it ends. An optional argument has no place in a fallback."""
    depth = 0
    for token in _TOKEN.finditer(latex, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth < 0 or (depth, token[0]) == (0, "["):
            break
        if depth == 0:
            return latex[start : token.end()], token.end()
    return None
