"""Reads an author's Markdown into blocks.

Maths is lifted out before the Markdown parser sees the text, or its underscores would become emphasis, its bars
table cells, and a row that starts with a minus a list.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, cast
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.footnote import footnote_plugin

from render.document import (
    Block,
    Code,
    Equation,
    Footnote,
    Heading,
    Inline,
    Items,
    LineBreak,
    Link,
    Listing,
    Math,
    Paragraph,
    Quote,
    Rule,
    Styled,
    Table,
    Text,
    slug,
)
from render.measure import columns, guessed_width

_ENVIRONMENT = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?"
_INNER = r"aligned|gathered|cases|array|[pbv]?matrix"
_NEXT = r"(?:\\.|(?!\n[ \t]*\n)[^\\`$])"  # a character of inline maths, which ends with its paragraph
# The search for a closer stops at the next opener, or a run of openers would take quadratic time.
_SPAN = re.compile(
    rf"""
      (?P<skipped>
          ^[ \t>]* (?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}}) .*? (?:\n[ \t>]* (?P=fence)[`~]* [ \t]*$ | \Z)
        | (?<!`)(?P<ticks>`+)(?!`) (?:(?!\n[ \t]*\n).)+? (?<!`)(?P=ticks)(?!`)
      )
    | (?P<comment> (?:<!-- (?:(?!<!--|-->).)*+){{1,9}}+ --> )
    | \$\$ (?P<dollars> (?:(?!```).)+? ) \$\$
    | \\\[ (?P<brackets> (?:(?!```|(?<!\\)\\\[).)+? ) \\\]
    | (?P<bare> \\begin\{{(?P<name>{_ENVIRONMENT}|{_INNER})\}} (?:(?!\\begin\{{(?P=name)\}}).)*? \\end\{{(?P=name)\}} )
    | \\\( (?P<round> (?:(?!\\\(){_NEXT})+? ) \\\)
    | \$` (?P<quoted> [^`\n]+ ) `\$
    | \$ (?P<tight> (?!\s) {_NEXT}+? (?<!\s) ) \$ (?!\d)  # so that prices are not maths
    | \$ (?P<loose> [ ] (?=[^\n$`]*?[\\^_=]) [^\n$`]++ (?<=[ ]) | [ ][A-Za-z][ ] ) \$ (?!\d)
    | \\.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Unicode's noncharacters are meant for such use. The colons make a placeholder punctuation, as a dollar sign is.
_PLACEHOLDER = re.compile(r":\ufdd0(\d+)\ufdd1:")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufeff\ufdd0\ufdd1]")
_MATH_FENCE = re.compile(r"[ \t>]*(?:`{3,}|~{3,}) *math *\n")
_DEEPEST = 20
_EXPONENT = re.compile(r"[!-~]*")
_QUOTED = re.compile(" *>")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\w[\w-]*:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark's rule, except that asterisks beside a CJK character need no space: ``**베타(Beta)**는``."""
    start, earlier = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start].strip(), state.src[state.pos : state.pos + 1].strip()
    if state.src[start] == "*" and 2 in (columns(before), columns(after)):
        for delimiter in state.delimiters[earlier:]:
            delimiter.open, delimiter.close = bool(after), bool(before)
    return True


_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_PARSER.use(footnote_plugin, move_to_end=False, always_match_refs=True)
_PARSER.inline.ruler.at("emphasis", _emphasis)


def read_prose(markdown: str) -> list[Block]:
    """The blocks of a Markdown text. HTML stays text, comments go, and of front matter only the title is kept."""
    return _Reader(_titled(markdown)).read()


def stray_footnotes(markdown: str) -> list[tuple[int, str, bool]]:
    """The line and label of each note that is only cited or only defined, and whether it is defined."""
    reader = _Reader(_titled(markdown))
    reader.read()
    return reader.stray_footnotes()


def heading_levels(markdown: str) -> dict[int, int]:
    """The level of each heading that is in no list or quotation, by its line."""
    return _Reader(_titled(markdown)).heading_levels()


def _titled(markdown: str) -> str:
    source = cleaned(markdown)
    if front := _FRONT_MATTER.match(source):
        title = re.search(r"""^title:[ \t]*["']?(.+?)["']?[ \t]*$""", front[0], re.MULTILINE)
        source = (f"# {title[1]}" if title else "") + "\n" * front[0].count("\n") + source[front.end() :]
    return source


def front_matter(markdown: str) -> str:
    """The lines between the two rules that open a text, from its second line on."""
    front = _FRONT_MATTER.match(cleaned(markdown))
    return "\n".join(front[0].splitlines()[1:-1]) if front else ""


def cleaned(markdown: str) -> str:
    return _UNPRINTABLE.sub("", re.sub(r"\r\n?", "\n", markdown))


def rewritten_source(markdown: str, in_words: Callable[[str], str], in_maths: Callable[[str], str]) -> str:
    """The Markdown with its runs of words changed in one way and its formulas in another. Code and comments stay."""
    pieces, end = [], 0
    for span in _SPAN.finditer(markdown):
        if span.lastgroup:
            is_maths = span.lastgroup not in ("skipped", "comment") or _MATH_FENCE.match(span[0])
            pieces += [in_words(markdown[end : span.start()]), in_maths(span[0]) if is_maths else span[0]]
            end = span.end()
    return "".join([*pieces, in_words(markdown[end:])])


class _Reader:
    def __init__(self, source: str) -> None:
        self._spans: list[re.Match[str]] = []
        self._masked, self._rows = _SPAN.sub(self._mask, source), source.split("\n")
        heights = (self._unmask(line).count("\n") + 1 for line in self._masked.split("\n"))
        self._source_lines = list(accumulate(heights, initial=1))
        self._found: dict[str, Any] = {}  # the parser keeps the notes that are typed in line here
        self._definitions: list[SyntaxTreeNode] = []
        self._cited: dict[str, int] = {}
        self._is_in_note = False

    def read(self) -> list[Block]:
        tokens = _PARSER.parse(self._masked, self._found)
        for token in tokens:
            token.children = token.children and _shallow(token.children)
        tree = SyntaxTreeNode(tokens)
        self._definitions = [node for node in tree.walk() if node.type == "footnote_reference"]
        return list(self._blocks(tree))

    def stray_footnotes(self) -> list[tuple[int, str, bool]]:
        defined = {label: self._definition(label) for label in self._cited}
        unused = [(self._line(n), n.meta["label"], True) for n in self._definitions if n not in defined.values()]
        undefined = [(line, label, False) for label, line in self._cited.items() if not defined[label]]
        return [(line, self._unmask(label), is_defined) for line, label, is_defined in sorted(unused + undefined)]

    def heading_levels(self) -> dict[int, int]:
        headings = (token for token in _PARSER.parse(self._masked) if token.type == "heading_open" and not token.level)
        return {self._source_lines[token.map[0]]: int(token.tag[1]) for token in headings if token.map}

    def _mask(self, span: re.Match[str]) -> str:
        if span.lastgroup in (None, "skipped"):
            return span[0]
        self._spans.append(span)
        return f":\ufdd0{len(self._spans) - 1}\ufdd1:"

    def _unmask(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._spans[int(found[1])][0], text)

    def _blocks(self, parent: SyntaxTreeNode) -> Iterator[Block]:
        for node in parent.children:
            match node.type:
                case "heading":
                    yield Heading(int(node.tag[1]), text := self._text(node), slug(text))
                case "paragraph":
                    yield from self._paragraphs(node)
                case "blockquote":
                    yield Quote(tuple(self._blocks(node)))
                case "bullet_list" | "ordered_list":
                    start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                    yield Items(tuple(tuple(self._blocks(item)) for item in node.children), start)
                case "fence" | "code_block":
                    yield self._listing(node)
                case "table":
                    yield self._table(node)
                case "hr":
                    yield Rule()

    def _listing(self, node: SyntaxTreeNode) -> Block:
        code, language = self._unmask(node.content).rstrip("\n"), node.info.strip()
        if language == "math":
            return _equation(code)
        return Listing(code, language, self._source_lines[node.map[0] if node.map else 0])

    def _table(self, node: SyntaxTreeNode) -> Table:
        lines = [row.children for part in node.children for row in part.children]
        header, *rows = (tuple(map(self._text, cells)) for cells in lines)
        alignment = "".join(str(cell.attrs.get("style", "left")).removeprefix("text-align:")[0] for cell in lines[0])
        return Table(header, tuple(rows), alignment)

    def _paragraphs(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """A paragraph, cut at each display in it."""
        for is_display, run in groupby(self._inlines(node), lambda part: isinstance(part, Equation)):
            if is_display:
                yield from cast("Iterator[Equation]", run)
            elif text := _trimmed(cast("list[Inline]", list(run))):
                yield Paragraph(text)

    def _text(self, node: SyntaxTreeNode) -> Text:
        """Text where there is no room for a display."""
        return tuple(_math(part.latex) if isinstance(part, Equation) else part for part in self._inlines(node))

    def _inlines(self, parent: SyntaxTreeNode) -> Iterator[Inline | Equation]:
        for node in parent.children:
            match node.type:
                case "inline":
                    yield from self._inlines(node)
                case "em" | "strong":
                    yield Styled("strong" if node.type == "strong" else "emphasis", self._text(node))
                case "link" | "image":
                    target = str(node.attrs["href" if node.type == "link" else "src"])
                    line = self._line(node, rf"[(<\s]{re.escape(unquote(target))}[)>\s]")
                    yield Link(self._text(node), target, node.type == "image", line)
                case "footnote_ref":
                    yield from self._footnote(node)
                case "code_inline":
                    yield Code(self._unmask(node.content))
                case "softbreak":
                    yield "\n"
                case "hardbreak":
                    yield LineBreak()
                case _:
                    yield from self._words(node.content)

    def _words(self, masked: str) -> Iterator[Inline | Equation]:
        for n, piece in enumerate(_PLACEHOLDER.split(masked)):
            yield from _lifted(self._spans[int(piece)]) if n % 2 else filter(None, [piece])

    def _footnote(self, citation: SyntaxTreeNode) -> Iterator[Inline | Equation]:
        """What only looks like a note stays as typed: ``[^a-z]``, ``x^[2]``, and any within another note."""
        label, entry = citation.meta.get("label"), self._found["footnotes"]["list"][citation.meta["id"]]
        if label:
            body, typed = self._definition(label), f"[^{label}]"
            if not (body and self._is_in_note):
                self._cited.setdefault(label, self._line(citation, re.escape(typed)))
        else:
            typed = f"^[{entry['content']}]"
            body = None if _EXPONENT.fullmatch(entry["content"]) else SyntaxTreeNode(_shallow(entry["tokens"]))
        if body is None or self._is_in_note:
            yield from self._words(typed)
            return
        self._is_in_note = True
        if not label:
            body.parent = citation
        blocks = tuple(self._blocks(body) if label else self._paragraphs(body))
        self._is_in_note = False
        if (before := citation.previous_sibling) and before.type == citation.type:
            yield "\N{NO-BREAK SPACE}"  # or notes 1 and 2 would read as 12
        yield Footnote(blocks, citation.meta["id"])

    def _definition(self, label: str) -> SyntaxTreeNode | None:
        return next((node for node in self._definitions if node.meta["label"].lower() == label.lower()), None)

    def _line(self, node: SyntaxTreeNode, pattern: str = "") -> int:
        """The line of the node's block that has the pattern, or else its first."""
        while node.parent and (node.is_root or not node.map):
            node = node.parent
        start, end = (self._source_lines[n] for n in (not node.is_root and node.map) or (0, 0))
        return next((n for n in range(start, end) if re.search(pattern, unquote(self._rows[n - 1]))), start)


def _shallow(tokens: Sequence[Token]) -> list[Token]:
    """The parser bounds the depth of blocks, but not that of emphasis."""
    return [token for token in tokens if not token.nesting or token.level < _DEEPEST]


def _lifted(span: re.Match[str]) -> Iterator[Math | Equation]:
    kind = str(span.lastgroup)
    latex = span[kind]
    if "\n" in latex and _QUOTED.match(span.string, span.string.rfind("\n", 0, span.start()) + 1):
        latex = re.sub(r"\n(?:[ \t]*>)+", "\n", latex)
    if kind != "comment" and latex.strip():
        yield _equation(latex) if kind in ("dollars", "brackets", "bare") else _math(latex)


def _math(latex: str) -> Math:
    latex = " ".join(latex.split())
    return Math(latex, latex, guessed_width(latex))


def _equation(latex: str) -> Equation:
    latex = _without_blank_lines(latex)
    if whole := re.fullmatch(rf"\\begin\{{({_ENVIRONMENT})\}}(.*)\\end\{{\1\}}", latex, re.DOTALL):
        return Equation(_without_blank_lines(whole[2]), whole[1])
    # Browsers accept rows in a bare display; LaTeX wants an environment for them.
    outside = re.sub(r"\\begin\{(\w+)\}.*?(?:\\end\{\1\}|\Z)|\\substack\{[^}]*|\\&", "", latex, flags=re.DOTALL)
    return Equation(latex, "align*" if "&" in outside else "gather*" if "\\\\" in outside else "")


def _without_blank_lines(latex: str) -> str:
    return "\n".join(line.strip() for line in latex.splitlines() if line.strip())


def _trimmed(parts: Sequence[Inline]) -> Text:
    """The text without the space that stood between it and a display."""
    seen = [n for n, p in enumerate(parts) if not (isinstance(p, LineBreak) or (isinstance(p, str) and p.isspace()))]
    text = list(parts[seen[0] : seen[-1] + 1]) if seen else []
    if text and isinstance(text[0], str):
        text[0] = text[0].lstrip()
    if text and isinstance(text[-1], str):
        text[-1] = text[-1].rstrip()
    return tuple(text)
