"""A place in a list of tokens, and what can be told from there by looking ahead."""

from collections.abc import Iterator
from contextlib import contextmanager

from derivations.phrases import Phrase, words
from derivations.reading.syntax.lexicon import BRACKETS, CLOSERS
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tokens import Dialect, Kind, Token
from derivations.terms.symbols import ACCENTS

DEEPEST = 24
ACCENT_COMMANDS = {f"\\{accent}": accent for accent in ACCENTS}
STARTERS = {*BRACKETS, *ACCENT_COMMANDS, r"\frac", r"\binom", r"\sqrt", r"\underset", r"\overset", "∫", "…"}


class Cursor:
    def __init__(self, tokens: list[Token], dialect: Dialect, span: Span) -> None:
        after = tokens[-1].span.end if tokens else span.start
        self.end = Token(Kind.GAP, "", Span(after, after))
        self.tokens, self.dialect = [*tokens, self.end, self.end], dialect
        self.position = 0
        # Where some d is upright, an italic one is a variable.
        is_upright = any((token.kind, token.text) == (Kind.WORD, "d") for token in tokens)
        self.differential = (Kind.WORD if is_upright else Kind.NAME, "d")
        self.enclosing: list[str] = [""]

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def since(self, start: Span) -> Span:
        return start.through(self.tokens[self.position - 1].span)

    def unexpected(self) -> ReadingError:
        return ReadingError(self._fault(self.next), self.next.span)

    def _fault(self, token: Token) -> Phrase:
        if token is self.end:
            last = self.tokens[self.position - 1].text
            return words("syntax.cut_short", last=last) if self.position else words("syntax.empty")
        if token.kind is Kind.PROSE:
            return words("syntax.prose", text=token.text)
        if token.kind is Kind.UNKNOWN:
            text = token.text if token.text.isprintable() else ascii(token.text)
            return words("syntax.unknown_command" if token.text[0] == "\\" else "syntax.unknown_character", text=text)
        if token.sign in CLOSERS and len(self.enclosing) == 1:
            return words("syntax.unopened_bracket", bracket=token.text)
        return words("syntax.unexpected", sign=token.text)

    @contextmanager
    def inside(self, opener: str) -> Iterator[None]:
        if len(self.enclosing) > DEEPEST:
            raise ReadingError(words("syntax.too_deep", most=DEEPEST), self.next.span)
        self.enclosing.append(opener)
        yield
        self.enclosing.pop()

    def at_item(self) -> bool:
        if self.next.sign == "|":
            return self.enclosing[-1] != "|" and self.bars_ahead() % 2 == 0 and not self.at_double_bar()
        if self.next.sign == "‖":
            return self.enclosing[-1] != "‖" and self.bars_ahead("‖") % 2 == 0
        is_atom = self.next.kind in (Kind.NUMBER, Kind.NAME, Kind.WORD)
        return (is_atom and not self.at_differential()) or self.next.sign in STARTERS

    def at_double_bar(self) -> bool:
        """As in KL[p || q]."""
        return self.next.sign == "|" == self.tokens[self.position + 1].sign and self.bars_ahead() == 2

    def at_lone_sign(self) -> bool:
        """As in P(+ | D), where the sign names the outcome of a test, but not in exp(-|x|)."""
        after = self.tokens[self.position + 1].sign
        return self.enclosing[-1] == "(" and (after in (")", "∣", "∩") or (after == "|" and self.bars_ahead() == 1))

    def at_end_of_case(self) -> bool:
        return self.tokens[self.position + 1].sign in (r"\row", r"\endcases")

    def skip(self, *texts: str) -> bool:
        """Passes over any of these signs or words, and tells whether there were some."""
        start = self.position
        while self.next.kind in (Kind.SIGN, Kind.PROSE) and self.next.text.strip(" ,.").lower() in (*texts, ""):
            self.take()
        return self.position > start

    def at_differential(self) -> bool:
        after = self.tokens[self.position + 1]
        is_named = after.kind is Kind.NAME or after.sign in (*ACCENT_COMMANDS, "(", "{")
        return self.enclosing[-1] == "∫" and (self.next.kind, self.next.text) == self.differential and is_named

    def at_evaluation_bar(self) -> bool:
        return self.enclosing[-1] not in ("|", r"\lvert", r"\left.") and self.tokens[self.position + 1].sign == "_"

    def bars_ahead(self, bar: str = "|") -> int:
        """The bars from here to the end of these brackets. An odd one out is a conditional bar."""
        bars = depth = 0
        for position in range(self.position, len(self.tokens) - 1):
            sign = self.tokens[position].sign
            depth += (sign in BRACKETS) - (sign in CLOSERS)
            if depth < 0:
                break
            bars += depth == 0 and sign == bar and (bar == "‖" or self.tokens[position + 1].sign != "_")
        return bars
