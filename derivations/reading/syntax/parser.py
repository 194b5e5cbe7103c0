"""Tokens to a tree, by recursive descent.

listing  = relation { ("," | ";" | ":" | "|") relation }
relation = series { sign series }
series   = [ "-" ] run { ("+" | "-") run }
run      = item { [ "·" | "/" ] item }
item     = primary { "_" argument | "^" argument | "!" | "'" }
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import takewhile

from msgspec.structs import replace

from derivations.phrases import words
from derivations.reading.syntax.cursor import ACCENT_COMMANDS, STARTERS, Cursor
from derivations.reading.syntax.lexicon import BRACKETS, CLOSERS, OTHERWISE, RELATIONS
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.scanner import tokenize
from derivations.reading.syntax.shapes import accented, differential_on_top, unbraced, with_greek_operators
from derivations.reading.syntax.tokens import Dialect, Kind, Token, without_punctuation
from derivations.reading.syntax.tree import (
    Cases,
    Grid,
    Group,
    Integration,
    Listing,
    Mark,
    Negated,
    Number,
    Postfix,
    Relation,
    Scripted,
    Series,
    Stacked,
    Tree,
    Word,
    run_of,
    scripts_of,
    word_of,
)

MOST_TOKENS = 4000
_MOST_BARS = 3  # each evaluation bar encloses all before it, and so nests

_SEPARATORS = (",", ";", ":", "|", "∣", "‖", "∩")
_BARS = ("|", "‖")
_RAISED_ACCENTS = {"*": "star", "'": "prime"}
_OUTCOMES = {"+": "positive", "-": "negative"}


def parse(tokens: Sequence[Token], dialect: Dialect, span: Span) -> Tree:
    """The tree of all the tokens, which fill the span. Punctuation at the end is ignored."""
    tokens = without_punctuation([token for token in tokens if token.kind is not Kind.GAP])
    if len(tokens) > MOST_TOKENS:
        raise ReadingError(words("syntax.too_long", most=MOST_TOKENS), tokens[MOST_TOKENS].span)
    parser = _Parser(_without_idle_braces(tokens), dialect, span)
    tree = parser.content()
    if parser.next is not parser.end:
        raise parser.unexpected()
    return tree


def parse_text(text: str, dialect: Dialect, names: Collection[str] = ()) -> Tree:
    """The tree of a text that is one formula. ``names`` are runs of letters known to be whole names."""
    return parse(tokenize(text, dialect, names=names), dialect, Span(0, len(text)))


def _without_idle_braces(tokens: Sequence[Token]) -> list[Token]:
    """Braces around nothing or around one operator, as in ``{}+`` and ``a{-}b``, only change the spacing."""
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        signs = [earlier.sign for earlier in kept[-4:]]
        if signs[-2:] == ["{", "}"] and signs[-3:-2] not in (["^"], ["_"]):
            del kept[-2:]
        elif signs[-3::2] == ["{", "}"] and signs[-2] in ("+", "-", "=", ",") and signs[0] not in ("^", "_"):
            kept[-3:] = [kept[-2]]
    return kept


class _Parser(Cursor):
    def content(self) -> Tree:
        top = self.listing()
        if self.next.sign not in (r"\over", r"\choose"):
            return top
        command = r"\frac" if self.take().sign == r"\over" else r"\binom"
        bottom = self.listing()
        return Stacked(self.since(top.span), command, top, bottom)

    def listing(self) -> Tree:
        items, separators = [self.relation()], []
        while self.next.sign in _SEPARATORS or (self.next.kind is Kind.PROSE and self.next.text in ("and", "or")):
            if self.enclosing[-1] == r"\cases" and self.at_end_of_case():
                break
            is_double = self.at_double_bar()
            self.position += is_double
            separator = self.take().text
            separators.append("‖" if is_double else {"∣": "|", "and": ","}.get(separator, separator))
            if self.enclosing[-1] == r"\cases":
                self.skip("&")
            items.append(self.relation())
        return Listing(self.since(items[0].span), tuple(items), tuple(separators)) if separators else items[0]

    def relation(self) -> Tree:
        if self.next.sign in _OUTCOMES and self.at_lone_sign():
            sign = self.take()
            return Word(sign.span, _OUTCOMES[sign.sign], upright=True)
        sides, signs = [self.series()], []
        while self.next.sign in RELATIONS:
            signs.append(self.take().sign)
            sides.append(self.series())
        return Relation(self.since(sides[0].span), tuple(sides), tuple(signs)) if signs else sides[0]

    def series(self) -> Tree:
        terms = [self.term()]
        while self.next.sign in ("+", "-"):
            terms.append(self.term())
        return Series(self.since(terms[0].span), tuple(terms)) if len(terms) > 1 else terms[0]

    def term(self) -> Tree:
        if self.next.sign not in ("+", "-"):
            return self.run()
        sign = self.take()
        with self.inside(self.enclosing[-1]):
            operand = self.term()
        return Negated(self.since(sign.span), operand) if sign.sign == "-" else operand

    def run(self) -> Tree:
        items, bars = [self.item()], 0
        while True:
            if self.next.sign in ("*", "·", "/"):
                # A product that is broken across rows may repeat its sign.
                while self.next.sign == "·" == self.tokens[self.position + 1].sign:
                    self.take()
                operator = self.take()
                if self.at_differential() and operator.sign != "/":
                    break
                is_dot = operator.sign == "·" and not operator.is_cross
                items += [Mark(operator.span, "/" if operator.sign == "/" else "·", is_dot), self.signed_item()]
            elif self.next.sign in ("|", r"\rvert") and self.at_evaluation_bar() and bars < _MOST_BARS:
                bars += 1
                self.take()
                with self.inside(""):
                    items = [self.scripts(Group(self.since(items[0].span), ".", run_of(tuple(items)), "|"))]
            elif self.at_item():
                items.append(self.item())
            elif self.next.sign == "-" and word_of(items[-1]) in ("∑", "∏", "lim"):
                items.append(self.signed_item())
            else:
                break
        return run_of(with_greek_operators(items))

    def signed_item(self) -> Tree:
        if self.next.sign != "-":
            return self.item()
        sign = self.take()
        operand = self.item()
        if isinstance(operand, Word) and operand.upright and self.at_item():
            operand = run_of((operand, self.item()))
        return Negated(self.since(sign.span), operand)

    def item(self) -> Tree:
        return self.scripts(self.primary())

    def scripts(self, tree: Tree) -> Tree:
        """The tree with whatever follows it above, below and behind."""
        sign, start = self.next.sign, tree.span
        if sign not in ("_", "^", "!", "%", "'"):
            return tree
        mark = self.take()
        base, below, above = scripts_of(tree)
        with self.inside(""):
            if accents := ["prime"] if sign == "'" else self.raised_accents() if sign == "^" else []:
                return self.scripts(accented(tree, accents, self.since(start)))
            if sign == "!" and self.next.sign == "!":
                raise ReadingError(words("syntax.double_factorial"), self.since(mark.span))
            if sign in ("!", "%"):
                return self.scripts(Postfix(self.since(start), tree, sign))
            if sign == "_" and below is not None:
                raise ReadingError(words("syntax.two_subscripts"), mark.span)
            script = self.exponent() if sign == "^" else self.argument()
            if sign == "_":
                return self.scripts(Scripted(self.since(start), base, script, above))
            if above is None:
                return self.scripts(Scripted(self.since(start), base, below, script))
            return self.scripts(Scripted(self.since(start), tree, None, script))

    def raised_accents(self) -> list[str]:
        """Takes a superscript that is only stars and primes."""
        is_braced = self.next.sign == "{"
        ahead = (token.sign for token in self.tokens[self.position + is_braced : self.position + 5])
        marks = list(takewhile(_RAISED_ACCENTS.__contains__, ahead))[: None if is_braced else 1]
        if not marks or (is_braced and self.tokens[self.position + len(marks) + 1].sign != "}"):
            return []
        self.position += len(marks) + 2 * is_braced
        return [_RAISED_ACCENTS[mark] for mark in marks]

    def exponent(self) -> Tree:
        if self.next.sign in ("+", "-"):
            sign = self.take()
            if not self.at_item():
                return Mark(sign.span, sign.sign)
            with self.inside(""):
                operand = self.exponent()
            return Negated(self.since(sign.span), operand) if sign.sign == "-" else operand
        signs = [token.sign for token in self.tokens[self.position : self.position + 3]]
        if signs in (["{", "+", "}"], ["{", "-", "}"]):
            self.position += 3
            return Mark(self.tokens[self.position - 2].span, signs[1])
        # In TeX, 3^32^2 is 3³ 2².
        is_doubled = self.dialect is Dialect.LATEX and signs[1] == "^"
        tree = self.digit_or_argument() if is_doubled else self.argument()
        is_function = isinstance(tree, Word) and tree.upright and tree.text not in ("⊤", "T")
        if is_function and self.next.sign == "(" and self.dialect is not Dialect.LATEX:
            tree = run_of((tree, self.primary()))
        is_tower = self.next.sign == "^" and signs[0] != "{"
        has_subscript = self.next.sign == "_" and self.dialect is Dialect.PLAIN and isinstance(tree, Word)
        return self.scripts(tree) if is_tower or has_subscript else tree

    def argument(self) -> Tree:
        """What a command or a script applies to: the content of braces, or one primary."""
        return self.group().content if self.next.sign == "{" else self.primary()

    def digit_or_argument(self) -> Tree:
        token = self.next
        if token.kind is not Kind.NUMBER or len(token.text) == 1 or not token.text.isdigit():
            return self.argument()
        start, end = token.span
        self.tokens[self.position] = replace(token, text=token.text[1:], span=Span(start + 1, end))
        return Number(Span(start, start + 1), token.text[0])

    def primary(self) -> Tree:
        token = self.next
        if token.kind is Kind.NUMBER:
            return Number(self.take().span, token.text)
        if token.kind in (Kind.NAME, Kind.WORD):
            return Word(self.take().span, token.text, token.kind is Kind.WORD, token.is_bold)
        if token.sign == "…":
            return Mark(self.take().span, "…")
        if token.sign == r"\cases":
            return self.cases()
        if token.sign == r"\matrix":
            return self.grid()
        if token.sign in BRACKETS or token.sign in _BARS:
            group = self.group()
            return unbraced(group) if token.sign == "{" else group
        if token.sign not in STARTERS:
            raise self.unexpected()
        with self.inside(""):
            return self.command(self.take())

    def command(self, token: Token) -> Tree:
        if token.sign == "∫":
            return self.integral(token)
        if token.sign == r"\overset":
            return self.overset(token)
        if token.sign in ACCENT_COMMANDS:
            operand = self.argument()
            return accented(operand, [ACCENT_COMMANDS[token.sign]], self.since(token.span))
        if token.sign == r"\sqrt":
            degree = self.group().content if self.next.sign == "[" else Number(token.span, "2")
            radicand = self.group().content if self.next.sign == "(" else self.argument()
            return Stacked(self.since(token.span), token.sign, degree, radicand)
        first, second = self.digit_or_argument(), self.digit_or_argument()
        if token.sign == r"\underset":
            return Scripted(self.since(token.span), second, first, None)
        return Stacked(self.since(token.span), token.sign, first, second)

    def overset(self, command: Token) -> Tree:
        """The upper limit of a sum or a product, as LyX writes it."""
        with suppress(ReadingError):
            above, (base, below, _) = self.argument(), scripts_of(self.argument())
            if word_of(base) in ("∑", "∏"):
                return Scripted(self.since(command.span), base, below, above)
        raise ReadingError(words("syntax.overset"), self.since(command.span))

    def group(self) -> Group:
        opener = self.take()
        with self.inside(opener.sign):
            content = self.series() if opener.sign in _BARS else self.content()
        is_interval = opener.sign in "([" and isinstance(content, Listing) and content.separators == (",",)
        if self.next.sign not in ((")", "]") if is_interval else (BRACKETS.get(opener.sign, opener.sign),)):
            if self.next is self.end or self.next.sign in CLOSERS:
                raise ReadingError(words("syntax.unclosed_bracket", bracket=opener.text), opener.span)
            with self.inside(opener.sign):
                raise self.unexpected()
        closer = self.take().sign
        shown = {r"\lvert": "|", r"\left.": "."}.get(opener.sign, opener.sign)
        return Group(self.since(opener.span), shown, content, closer)

    def cases(self) -> Cases:
        start = self.take().span
        values, conditions = [], []
        with self.inside(r"\cases"):
            while self.next.sign != r"\endcases":
                self.skip("&")
                values.append(self.series())
                self.skip("&", ";", ":", "if", "for", "when", "on")
                is_last = self.skip("otherwise", "else", "elsewhere", "o.w", "o/w", *OTHERWISE)
                conditions += [] if is_last else [self.listing()]
                is_row_ended = self.skip(r"\row", "&", ";")
                if self.next.sign != r"\endcases" and (is_last or not is_row_ended):
                    raise self.unexpected()
        if not conditions:
            raise ReadingError(words("syntax.no_conditions"), self.since(start))
        self.take()
        return Cases(self.since(start), tuple(values), tuple(conditions))

    def grid(self) -> Grid:
        start = self.take().span
        rows: list[list[Tree]] = []
        with self.inside(r"\matrix"):
            while self.next.sign != r"\endmatrix":
                rows.append([self.series()])
                while self.skip("&"):
                    rows[-1].append(self.series())
                if not self.skip(r"\nextrow") and self.next.sign != r"\endmatrix":
                    raise self.unexpected()
        self.take()
        if len(set(map(len, rows))) != 1:
            raise ReadingError(words("shape.blocks"), self.since(start))
        return Grid(self.since(start), tuple(cell for row in rows for cell in row), len(rows[0]))

    def integral(self, sign: Token) -> Tree:
        _, below, above = scripts_of(self.scripts(Mark(sign.span, "∫")))
        with self.inside("∫"):
            is_empty = self.at_differential()
            body = Number(sign.span, "1") if is_empty else self.series()
            if not self.at_differential():
                if moved := differential_on_top(body):
                    return Integration(self.since(sign.span), below, above, *moved)
                if self.next is self.end or self.next.sign in CLOSERS:
                    raise ReadingError(words("syntax.no_differential"), sign.span)
                raise self.unexpected()
        self.take()
        variable = self.item()
        if self.next.sign == "(" and word_of(variable) in ("F", "G", "P", "Q", "Phi", "mu", "nu") and not is_empty:
            raise ReadingError(words("syntax.stieltjes_integral"), variable.span)
        with self.inside("∫"):
            if self.at_differential() and self.enclosing[-3] != "∫":
                raise ReadingError(words("syntax.two_differentials"), self.since(sign.span))
        with self.inside(self.enclosing[-2]):
            is_followed = self.at_item()
        if is_followed and is_empty:
            body = self.run()
        elif is_followed and isinstance(body, Integration) and body.body.span.start == body.span.start:
            raise ReadingError(words("syntax.unclear_limits"), self.since(sign.span))
        return Integration(self.since(sign.span), below, above, body, variable)
