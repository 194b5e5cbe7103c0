"""The settings at the top of a Markdown file, of which only the macros matter."""

import re
from collections.abc import Iterator

from derivations.reading.pages.traced import Traced

FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=]|#).*?\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
# Pandoc's header-includes hold LaTeX, and MyST's math maps each name to its body.
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|providecommand|def|DeclareMathOperator)\b.*\}")
_ENTRY = re.compile(r"""^[ \t]+(['"]?)(\\{1,2}[A-Za-z]+)\1:[ \t]*(['"]?)(\S.*?)\3[ \t]*$""", re.MULTILINE)


def macros_in_front_matter(source: Traced) -> Iterator[Traced]:
    """Each as a definition in LaTeX."""
    end = found.end() if (found := FRONT_MATTER.match(source.text)) else 0
    for definition in _DEFINITION.finditer(source.text, 0, end):
        is_escaped = source.text[definition.start() - 1] == "\\"
        yield Traced.at(source.origins[definition.start()], _unescaped(definition[0], is_escaped))
    for entry in _ENTRY.finditer(source.text, 0, end):
        name, body = _unescaped(entry[2], True), _unescaped(entry[4], entry[3] == '"')
        arity = max(re.findall(r"#(\d)", body), default="0")
        yield Traced.at(source.origins[entry.start(2)], rf"\newcommand{{{name}}}[{arity}]{{{body}}}")


def _unescaped(text: str, is_escaped: bool) -> str:
    return text.replace("\\\\", "\\") if is_escaped else text
