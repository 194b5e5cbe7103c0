"""Text to tokens, each with its place. This never fails: what has no meaning is left for the parser to refuse."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from derivations.algebra.symbols import GREEK
from derivations.reading import lexicon
from derivations.reading.place import Span


class Dialect(Enum):
    """How a run of letters is divided into names."""

    PLAIN = auto()  # the run is one name
    LATEX = auto()  # each letter is a name
    MIXED = auto()  # LaTeX in which backslashes may be missing and long names occur

    @classmethod
    def typed(cls, text: str) -> "Dialect":
        """The dialect of a formula whose author was free to choose."""
        return cls.MIXED if re.search(r"\\|[_^]\{", text) else cls.PLAIN


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()  # a variable's stem: x, theta, rate
    WORD = auto()  # set upright: log, Var, ∑, ∞
    SIGN = auto()  # an operator, a bracket, a relation, or a command that takes arguments
    PROSE = auto()  # \text{where }
    GAP = auto()  # a row's end or a wide space
    UNKNOWN = auto()


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    span: Span

    @property
    def sign(self) -> str:
        return self.text if self.kind is Kind.SIGN else ""


_FONTS = "|".join(lexicon.UPRIGHT_FONTS + lexicon.TEXT_FONTS)
_LEXEME = re.compile(
    rf"""(?P<space>[\s\u200b-\u200d\u2060-\u2063\ufeff]+|\\\s)
    |(?P<dots>\.(?:\ ?\.)+)
    |(?P<number>(?:[0-9]+(?:(?:\{{,\}}|\\,)[0-9]{{3}}(?![0-9]))*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<font>\\(?P<face>{_FONTS})\*?\s*\{{(?P<content>[^{{}}]*)\}})
    |(?P<blackboard>\\(?:mathbb|mathbbm|mathds|Bbb|mathbf(?=\s*\{{?1))\s*(?:\{{\s*\w\s*\}}|\w))
    |(?P<row>\\\\(?:\[-?[0-9.]+\s*(?:pt|ex|em|mm|cm)\])?)
    |(?P<letters>[A-Za-z]+)
    |(?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿⁱ⁽⁾ˣᵏ]+)
    |(?P<lowered>[₀-₉₊₋ₙₖᵢⱼ]+)
    |(?P<other>\\(?:tag|hspace|operatorname)\*|\\[A-Za-z]+|\\.|\*\*|[<>=:]=|=:|->|&[lg]t;|.)""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_PLAIN_LABEL = re.compile(r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*")
_CAPITALISED = re.compile(r"(?:[A-Z][a-z]{2,})+")
_CALLED = re.compile(r"\s*(?:[(\[]|\\left|\\big)")


def _longest_first(words: Collection[str]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(sorted(words, key=lambda word: (-len(word), word)))})")


_LATEX_WORDS = _longest_first(lexicon.FUNCTION_WORDS)
_MIXED_WORDS = _longest_first(lexicon.PLAIN_FUNCTION_WORDS | {name for name in GREEK if len(name) > 3})


def tokenize(text: str, dialect: Dialect, span: Span | None = None, names: Collection[str] = ()) -> list[Token]:
    """The tokens of a text, or of a span of it. ``names`` are runs of letters known to be whole names."""
    scanner = _Scanner(text, dialect, names)
    return _paired(_undecorated(list(scanner.scan(span or Span(0, len(text))))))


class _Scanner:
    def __init__(self, text: str, dialect: Dialect, names: Collection[str]) -> None:
        self.text, self.dialect, self.names = text, dialect, names

    def scan(self, within: Span) -> Iterator[Token]:
        position = within.start
        while match := _LEXEME.match(self.text, position, within.end):
            group = match.lastgroup or ""
            if self.dialect is Dialect.PLAIN and group in ("letters", "number"):
                is_label = position > within.start and self.text[position - 1] == "_"
                name = (_PLAIN_LABEL if is_label else _PLAIN_NAME).match(self.text, position, within.end)
                if name and not name[0].isdigit():
                    match, group = name, "letters"
            span, position = Span(*match.span()), match.end()
            if accent := lexicon.COMBINING_ACCENTS.get(self.text[position : min(position + 1, within.end)]):
                *tokens, last = self._tokens(group, match, span) or [Token(Kind.UNKNOWN, match[0], span)]
                position += 1
                yield from (*tokens, Token(Kind.SIGN, accent, last.span), last)
            else:
                yield from self._tokens(group, match, span)

    def _tokens(self, group: str, match: re.Match[str], span: Span) -> list[Token]:
        lexeme = match[0]
        match group:
            case "space":
                return []
            case "dots":
                return [Token(Kind.SIGN, "…", span)]
            case "number":
                return [Token(Kind.NUMBER, re.sub(r"\{,\}|\\,", "", lexeme), span)]
            case "font":
                return self._upright(match, span)
            case "blackboard":
                letter = lexeme.rstrip("} ")[-1]
                return [Token(Kind.WORD, lexicon.BLACKBOARD.get(letter, letter), span)]
            case "row":
                return [Token(Kind.GAP, r"\\", span)]
            case "letters":
                return self._letters(lexeme, span)
            case "raised" | "lowered":
                script = "^" if group == "raised" else "_"
                return self._respelt(f"{script}{{{unicodedata.normalize('NFKC', lexeme)}}}", span)
        return self._other(lexeme, span)

    def _respelt(self, spelling: str, span: Span) -> list[Token]:
        tokens = _Scanner(spelling, Dialect.LATEX, ()).scan(Span(0, len(spelling)))
        return [replace(token, span=span) for token in tokens]

    def _other(self, lexeme: str, span: Span) -> list[Token]:
        for kind, table in ((Kind.SIGN, lexicon.SIGNS), (Kind.NAME, lexicon.LETTERS), (Kind.WORD, lexicon.WORDS)):
            if lexeme in table:
                is_space = lexeme == "~" and self.dialect is Dialect.LATEX
                return [] if is_space else [Token(kind, table[lexeme], span)]
        if lexeme in lexicon.GAPS:
            return [Token(Kind.GAP, r"\quad" if "quad" in lexeme else r"\\", span)]
        if lexeme[1:] in lexicon.PLAIN_FUNCTION_WORDS:
            return [Token(Kind.WORD, lexeme[1:], span)]
        if (simpler := unicodedata.normalize("NFKD", lexeme)) != lexeme:
            return self._respelt(f"({simpler})" if "⁄" in simpler else simpler, span)
        lexeme = lexeme.rstrip("*")
        return [] if lexeme in lexicon.UNSEEN else [Token(Kind.UNKNOWN, lexeme, span)]

    def _upright(self, match: re.Match[str], span: Span) -> list[Token]:
        content, is_text = match["content"], match["face"] in lexicon.TEXT_FONTS
        word = content.strip().replace(r"\_", "_").replace("-", "").removesuffix(".")
        if not content.strip():
            return []
        if word in lexicon.PROSE_WORDS or (is_text and not _PLAIN_LABEL.fullmatch(word)):
            return [Token(Kind.PROSE, content.strip(), span)]
        if _PLAIN_LABEL.fullmatch(word) and not word.isdigit():
            return [Token(Kind.WORD if len(word) > 1 or word == "d" else Kind.NAME, word, span)]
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
        if self.dialect is Dialect.PLAIN or run in self.names:
            return [run]
        if is_called and (run == "Pr" or _CAPITALISED.fullmatch(run)) and run[1:] not in lexicon.FUNCTION_WORDS:
            return [run]
        if self.dialect is Dialect.LATEX:
            parts = _LATEX_WORDS.split(run)
            return [name for part in parts for name in ([part] if part in lexicon.FUNCTION_WORDS else part)]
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
            return Token(Kind.WORD if len(name) > 1 and name not in self.names else Kind.NAME, name, span)
        following = self.text[span.end : span.end + 2]
        if name in lexicon.INFINITY:
            return Token(Kind.WORD, "∞", span)
        if name == "gamma" and following.startswith("(") and name not in self.names:
            return Token(Kind.NAME, "Gamma", span)
        is_function = name in lexicon.PLAIN_FUNCTION_WORDS and not re.fullmatch(r"_[A-Za-z]", following)
        return Token(Kind.WORD if is_function else Kind.NAME, name, span)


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
        if token.kind is not Kind.UNKNOWN or position in dropped:
            continue
        if token.text in (r"\underbrace", r"\overbrace"):
            end = _argument_end(tokens, position + 1)
            is_labelled = end < len(tokens) and tokens[end].sign == ("_" if "under" in token.text else "^")
            dropped.update({position}, range(end, _argument_end(tokens, end + 1) if is_labelled else end))
        elif token.text in lexicon.DECORATIONS:
            dropped.update(_decoration(tokens, position))
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _decoration(tokens: list[Token], start: int) -> list[int]:
    """The positions of the tokens that only decorate, for the command at this position."""
    count, unwraps = lexicon.DECORATIONS[tokens[start].text]
    end = _argument_end(tokens, start + 1) if count else start + 1
    if tokens[start].text in (r"\begin", r"\end"):
        environment = "".join(token.text for token in tokens[start + 1 : end])
        if "cases" in environment or "matrix" in environment:
            return []
        if tokens[start].text == r"\begin" and re.search(r"\{array|alignat|alignedat", environment):
            end = _argument_end(tokens, end)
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
