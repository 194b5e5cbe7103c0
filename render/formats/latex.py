"""A document as LaTeX that needs only the base packages, and XeLaTeX only for scripts that pdfLaTeX lacks."""

import re
from functools import partial
from pathlib import Path

from msgspec import Struct

from render.document import Anchor, Document, Equation, Link, Paragraph, Steps, walk
from render.figures import figure_path
from render.footnotes import first_citations, footnotes_in, with_footnotes_numbered
from render.formats.characters import beyond_pdflatex, escape, escape_code, escape_math, fonts_for, scripts_of
from render.formats.fallbacks import COMMANDS, ENVIRONMENTS, arity
from render.languages import FONTS, Languages
from render.layout import Stack, printed_panels, stacks
from render.measure import Page, cut
from render.templating import Writer
from render.typesetting import tagged

# The template's text is 42.1 em wide. A display is indented, and a result also has a frame and its marks.
_TEXT, _STEPS, _RESULT, _NUMBERED = Page(41), Page(39), Page(36), Page(32.5)
# LaTeX allows this only in the preamble.
_OPERATOR = re.compile(r"\\DeclareMathOperator(\*?)\s*\{?(\\[A-Za-z]+)\}?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_DEFINITIONS = re.compile(r"(?:\s*\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b.*)+")
_NEW = re.compile(r"\\(?:new|provide)(?:command|environment)\*?\s*\{?\s*\\?([A-Za-z]+)")
_CAPITALS = re.compile(r"\\math(?:bb|cal)\{[A-Z]+\}")  # which need no help
# Not \providecommand, which a checker of the page would expand in place of the command that it knows.
_SUPPLY = r"\newcommand{\supply@command}[3]{\@ifundefined{#1}{\protected\@namedef{#1}#2{#3}}{}}"


class Fonts(Struct, frozen=True):
    """Why a document needs XeLaTeX, and the fonts of which one must be installed."""

    characters: list[str]
    names: tuple[str, ...]


def fonts_needed(document: Document) -> Fonts | None:
    """None if pdfLaTeX can set the document."""
    characters = beyond_pdflatex(" ".join(node for node in walk(document) if isinstance(node, str)))
    if not characters:
        return None
    return Fonts(characters, FONTS.get(Languages(document).main) or fonts_for(scripts_of(characters)))


def to_latex(document: Document, templates: Path | None = None) -> str:
    document = tagged(with_footnotes_numbered(document))
    fonts, is_first = fonts_needed(document), first_citations()
    scripts = scripts_of(fonts.characters if fonts else ())
    helpers = {
        "fonts": fonts,
        "scripts": scripts,
        "languages": Languages(document),
        "language_fonts": FONTS,
        "has_links": any(isinstance(node, Link | Anchor) for node in walk(document)),
        "is_first": is_first,
        "unmet": lambda node: list(filter(is_first, footnotes_in(node))),
        "code": escape_code,
        "math": escape_math,
        "cut": cut,
        "figure_path": figure_path,
        "url": partial(re.sub, r"[%#&]", r"\\\g<0>"),
        "inline_math": lambda latex: re.sub(r"(?<!\\)%", r"\\%", escape_math(latex)),
        "is_definition": _DEFINITIONS.fullmatch,
        "definition": partial(_OPERATOR.sub, r"\\def\2{\\operatorname\1{\3}}"),
        "stacks": _stacks,
        "panels": lambda table: printed_panels(table, _TEXT),
        "runs_on": _runs_on,
    }
    page = Writer("latex.jinja", partial(escape, is_greek="Greek" in scripts), helpers, templates).page(document)
    preamble, opening, body = page.partition("\\begin{document}")
    return preamble + _fallbacks(body, templates) + opening + body


def _stacks(steps: Steps) -> list[Stack]:
    return stacks(steps.rows, _NUMBERED if steps.number else _RESULT if steps.is_result else _STEPS)


def _fallbacks(body: str, templates: Path | None) -> str:
    """Definitions of what the body uses, does not define, and cannot get from the base packages."""
    used = _commands_in(body)
    used |= {inner for name in used & COMMANDS.keys() for inner in _commands_in(COMMANDS[name] + "{x}")}
    helpers = {"used": used - set(_NEW.findall(body)), "commands": COMMANDS, "environments": ENVIRONMENTS}
    written = Writer("fallbacks.tex.jinja", str, {**helpers, "arity": arity}, templates).page([])
    lines = list(filter(None, written.splitlines()))
    return "\n".join([r"\makeatletter", _SUPPLY, *lines, r"\makeatother", "", ""]) if lines else ""


def _commands_in(latex: str) -> set[str]:
    return set(re.findall(r"\\(?:begin\{)?([A-Za-z]+)", _CAPITALS.sub("", latex)))


def _runs_on(before: object, after: object) -> bool:
    """Whether a display belongs to the paragraph before it, where a blank line would leave a gap."""
    displays = [isinstance(b, Equation) or (isinstance(b, Steps) and not b.is_result) for b in (before, after)]
    return displays[1] and (displays[0] or isinstance(before, Paragraph))
