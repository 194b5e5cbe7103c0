"""Text to tokens, each with its place. This never fails: what has no meaning is left for the parser to refuse."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from derivations.reading.syntax import lexicon
from derivations.reading.syntax.layout import without_layout
from derivations.reading.syntax.place import Span
from derivations.reading.syntax.tokens import Dialect, Kind, Token
from derivations.terms.symbols import GREEK

_FONTS = "|".join(lexicon.UPRIGHT_FONTS + lexicon.TEXT_FONTS)
_MARGIN = r"\\(?:bullet|cdot|centerdot|ast|star)(?![A-Za-z])|[.·⋅∙•+*]"
_THIN = r"\\,|\\thinspace\ ?"
_LEXEME = re.compile(
    rf"""(?P<paragraph>[ \t]*+\n[ \t]*+\n\s*)
    |(?P<space>[\s\u200b-\u200d\u2060-\u2063\ufeff]+|\\\s)
    |(?P<dots>\.(?:\ ?\.)+)
    |(?P<margins>\\?_\ ?(?:{_MARGIN}|\{{(?:[A-Za-z0-9, ]|{_THIN}|{_MARGIN}){{1,12}}\}}))
    |(?P<decimal>0\{{,\}}[0-9]+|[0-9]+\{{,\}}(?![0-9]{{3}}(?![0-9]))[0-9]+)
    |(?P<number>(?:[0-9]+(?:(?:\{{,\}}|{_THIN})[0-9]{{3}}(?![0-9]))*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<font>\\(?P<face>{_FONTS})\*?\s*\{{(?P<content>[^{{}}]*)\}})
    |(?P<script>\\mathcal\s*\{{[A-Z]{{2,3}}\}}|\\mathbb\s*\{{KL\}})
    |(?P<roman>\{{\s*\\rm\s+[A-Za-z]{{2,}}\s*\}})
    |(?P<blackboard>\\(?:mathbb|mathbbm|mathds|Bbb|(?:mathbf|boldsymbol|bm)(?=\s*\{{?1(?![0-9.])))\s*(?:\{{\s*\w\s*\}}|\w))
    |(?P<row>\\\\\*?(?:\[-?[0-9.]+\s*(?:pt|ex|em|mm|cm)\])?)
    |(?P<falling_factorial>(?<=\^\{{)\\underline\b)
    |(?P<letters>[A-Za-z]+)
    |(?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿⁱ⁽⁾ˣᵏ]+)
    |(?P<lowered>[₀-₉₊₋ₙₖᵢⱼ]+)
    |(?P<other>\\(?:tag|hspace|operatorname)\*|\\[A-Za-z]+|\\.|\*\*|<=>|[<>=:]=|=:|->|=>|&[lg]t;|&&|.)""",
    re.VERBOSE | re.DOTALL,
)
# Lexemes that are only another way to write some LaTeX.
_RESPELLINGS: dict[str, Callable[[str], str]] = {
    "dots": lambda _: "…",
    "decimal": lambda lexeme: lexeme.replace("{,}", "."),
    "roman": lambda lexeme: r"\mathrm{" + lexeme.partition("rm")[2],
    "script": lambda lexeme: re.sub("math(?:cal|bb)", "mathrm", lexeme),
    "raised": lambda lexeme: "^{" + unicodedata.normalize("NFKC", lexeme) + "}",
    "lowered": lambda lexeme: "_{" + unicodedata.normalize("NFKC", lexeme) + "}",
}
# In a subscript, these signs are arithmetic or a range, as in x_{i+1} and x_{1..n}.
_NO_MARGIN = re.compile(r"\w\s*[+*]\s*\w|\w[ ,]*\.{3}[ ,]*\w|[0-9]\.+\w|[0-9]\s*\\cdot\s*\w")
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_PLAIN_LABEL = re.compile(r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*")
_CAPITALISED = re.compile(r"(?:[A-Z][a-z]{2,})+")
_ACRONYM = re.compile(r"S[SDE]|(?![ABCD]+$|E?[U-Z]+$|(?:E[U-Z])+$)[A-Z]{3,}")
_WORD = re.compile(r"(?=.*[aeou].)[A-Za-z][a-z]{4,}")
_CALLED = re.compile(r"\s*(?:[(\[]|\\left|\\big)")


def _longest_first(words: Collection[str]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(sorted(words, key=lambda word: (-len(word), word)))})")


_LATEX_WORDS = _longest_first(lexicon.FUNCTION_WORDS)
_CALLED_WORD = re.compile(f"{_longest_first(lexicon.CALLED_WORDS).pattern}$")
_MIXED_WORDS = _longest_first(lexicon.PLAIN_FUNCTION_WORDS | {name for name in GREEK if len(name) > 3})


def tokenize(text: str, dialect: Dialect, span: Span | None = None, names: Collection[str] = ()) -> list[Token]:
    """The tokens of a text, or of a span of it. ``names`` are runs of letters known to be whole names."""
    scanner = _Scanner(text, dialect, names)
    return without_layout(list(scanner.scan(span or Span(0, len(text)))))


class _Scanner:
    def __init__(self, text: str, dialect: Dialect, names: Collection[str]) -> None:
        self.text, self.dialect, self.names = text, dialect, names

    def scan(self, within: Span) -> Iterator[Token]:
        position = within.start
        while match := _LEXEME.match(self.text, position, within.end):
            group = match.lastgroup or ""
            if group == "margins" and (
                _NO_MARGIN.search(match[0].replace("_", "")) or not re.search(_MARGIN, match[0])
            ):
                position = self.text.index("_", position) + 1
                yield Token(Kind.SIGN, "_", Span(match.start(), position))
                continue
            if self.dialect is Dialect.PLAIN and group in ("letters", "number"):
                is_label = position > within.start and self.text[position - 1] == "_"
                name = (_PLAIN_LABEL if is_label else _PLAIN_NAME).match(self.text, position, within.end)
                if name and not name[0].isdigit():
                    match, group = name, "letters"
            span, position = Span(*match.span()), match.end()
            if accent := lexicon.COMBINING_ACCENTS.get(self.text[position : min(position + 1, within.end)]):
                *tokens, last = self._tokens(group, match, span) or [Token(Kind.UNKNOWN, match[0], span)]
                position += 1
                whole = Span(last.span.start, position)
                yield from (*tokens, Token(Kind.SIGN, accent, whole), replace(last, span=whole))
            else:
                yield from self._tokens(group, match, span)

    def _tokens(self, group: str, match: re.Match[str], span: Span) -> list[Token]:
        lexeme = match[0]
        match group:
            case "space" | "paragraph":
                # MyST parts the equations of one block by blank lines.
                return [Token(Kind.GAP, r"\\", span)] if group != "space" and self.dialect is Dialect.LATEX else []
            case "margins":
                places = re.findall(rf"{_MARGIN}|[A-Za-z0-9]", re.sub(_THIN, "", lexeme))
                return _respelt("_{", span) + [_place(place, span) for place in places] + _respelt("}", span)
            case "number":
                return [Token(Kind.NUMBER, re.sub(rf"\{{,\}}|{_THIN}", "", lexeme), span)]
            case "font":
                return self._upright(match, span)
            case "blackboard":
                letter = lexeme.rstrip("} ")[-1]
                return [Token(Kind.WORD, lexicon.BLACKBOARD.get(letter, letter), span, is_bold=letter == "1")]
            case "falling_factorial":
                return [Token(Kind.UNKNOWN, lexeme, span)]
            case "row":
                return [Token(Kind.GAP, r"\\", span)]
            case "letters":
                return self._letters(lexeme, span)
        return (
            _respelt(_RESPELLINGS[group](lexeme), span)
            if group in _RESPELLINGS
            else _symbol(lexeme, span, self.dialect)
        )

    def _upright(self, match: re.Match[str], span: Span) -> list[Token]:
        content, is_text = match["content"], match["face"] in lexicon.TEXT_FONTS
        content = "const" if content.strip() in lexicon.CONSTANT else content
        word = content.strip().replace(r"\_", "_").replace("-", "").removesuffix(".")
        if not content.strip():
            return []
        if is_text and (inline := re.search(r"\$(.+?)\$", content)):
            start = match.start("content")
            words = [Token(Kind.PROSE, part.strip(), span) for part in content.split(inline[0], 1)]
            formula = self.scan(Span(start + inline.start(1), start + inline.end(1)))
            return [token for token in (words[0], *formula, words[1]) if token.text]
        is_spaced = is_text and content != content.strip() and word.islower() and not _CALLED.match(self.text, span.end)
        if is_spaced or word in lexicon.PROSE_WORDS or (is_text and not _PLAIN_LABEL.fullmatch(word)):
            return [Token(Kind.PROSE, lexicon.IN_ENGLISH.get(content.strip(), content.strip()), span)]
        if _PLAIN_LABEL.fullmatch(word) and not word.isdigit():
            return [Token(Kind.WORD if len(word) > 1 or word in "dET" else Kind.NAME, word, span)]
        start, end = match.span("content")
        inside = self.scan(Span(start, end))
        return [Token(Kind.SIGN, "{", Span(span.start, start)), *inside, Token(Kind.SIGN, "}", Span(end, span.end))]

    def _letters(self, run: str, span: Span) -> list[Token]:
        tokens, start = [], span.start
        for part in self._divided(run, is_called=bool(_CALLED.match(self.text, span.end))):
            tokens.append(self._name(part, Span(start, start + len(part))))
            start += len(part)
        return tokens

    def _divided(self, run: str, is_called: bool) -> list[str]:
        """The names in a run of letters."""
        if self.dialect is Dialect.PLAIN or run in self.names:
            return [run]
        if is_called and _CAPITALISED.fullmatch(run) and run[1:] not in lexicon.FUNCTION_WORDS:
            return [run]
        word = _CALLED_WORD.search(run) if is_called else None
        if word and word[0] == run:
            return [run]
        if self.dialect is Dialect.MIXED:
            return self._mixed_names(run)
        return [*self._divided(run[: word.start()], is_called=False), word[0]] if word else _latex_names(run)

    def _mixed_names(self, run: str) -> list[str]:
        parts = _MIXED_WORDS.split(run)
        # "thetax" is two names only where x is known, and so "cost" stays whole.
        if len(parts) > 1 and not all(self._is_known(letter) for part in parts[::2] for letter in part):
            return [run]
        return [name for part in parts for name in (part if self._is_product(part) else [part])]

    def _is_known(self, letter: str) -> bool:
        return letter == "e" or letter in self.names

    def _is_product(self, run: str) -> bool:
        """Whether letters, in a mixture of dialects, are several names that occur on their own elsewhere."""
        if run in GREEK or run in lexicon.PLAIN_FUNCTION_WORDS | lexicon.INFINITY:
            return False
        known = [self._is_known(letter) for letter in run]
        return all(known) or (len(run) == 2 and any(known))

    def _name(self, name: str, span: Span) -> Token:
        if self.dialect is Dialect.LATEX:
            if name in lexicon.UNESCAPED:
                return _symbol(f"\\{name}", span, self.dialect)[0]
            return Token(Kind.WORD if len(name) > 1 and name not in self.names else Kind.NAME, name, span)
        following = self.text[span.end : span.end + 2]
        if name in lexicon.INFINITY:
            return Token(Kind.WORD, "∞", span)
        if name == "gamma" and following.startswith("(") and name not in self.names:
            return Token(Kind.NAME, "Gamma", span)
        is_function = name in lexicon.PLAIN_FUNCTION_WORDS and not re.fullmatch(r"_[A-Za-z]", following)
        return Token(Kind.WORD if is_function else Kind.NAME, name, span)


def _respelt(spelling: str, span: Span) -> list[Token]:
    tokens = _Scanner(spelling, Dialect.LATEX, ()).scan(Span(0, len(spelling)))
    return [replace(token, span=span) for token in tokens]


def _symbol(lexeme: str, span: Span, dialect: Dialect) -> list[Token]:
    """A command or a single character."""
    for kind, table in ((Kind.SIGN, lexicon.SIGNS), (Kind.NAME, lexicon.LETTERS), (Kind.WORD, lexicon.WORDS)):
        if lexeme in table:
            is_space = lexeme == "~" and dialect is Dialect.LATEX
            return [] if is_space else [Token(kind, table[lexeme], span, is_cross=lexeme in ("×", r"\times"))]
    if lexeme in lexicon.GAPS:
        return [Token(Kind.GAP, lexicon.GAPS[lexeme], span)]
    if lexeme in lexicon.ABBREVIATIONS:
        return _respelt(lexicon.ABBREVIATIONS[lexeme], span)
    if lexeme[1:] in lexicon.PLAIN_FUNCTION_WORDS:
        return [Token(Kind.WORD, lexeme[1:], span)]
    if (simpler := unicodedata.normalize("NFKD", lexeme)) != lexeme:
        return _respelt(re.sub("(.+)⁄(.+)", r"\\frac{\1}{\2}", simpler), span)
    lexeme = lexeme.rstrip("*")
    return [] if lexeme in lexicon.UNSEEN else [Token(Kind.UNKNOWN, lexeme, span)]


def _place(lexeme: str, span: Span) -> Token:
    """One place in a subscript such as that of y_{i•}: an index, a digit, or the mark of a margin."""
    if lexeme.isalnum():
        return Token(Kind.NUMBER if lexeme.isdigit() else Kind.NAME, lexeme, span)
    sign = lexicon.SIGNS[lexeme]
    return Token(Kind.NAME, sign if sign in lexicon.MARGINS else "•", span)


def _latex_names(run: str) -> list[str]:
    """Each letter is a name, except in log, in a command without its backslash, and in a word such as RSS or prior."""
    parts = _LATEX_WORDS.split(run)
    if run in lexicon.UNESCAPED or _ACRONYM.fullmatch(run) or (len(parts) == 1 and _WORD.fullmatch(run)):
        return [run]
    return [name for part in parts for name in ([part] if part in lexicon.FUNCTION_WORDS else part)]
