"""Expands the author's macros. A body takes the place of its call, and an argument keeps its own."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from derivations.phrases import Phrase, words
from derivations.reading.pages.definitions import DEFINERS, Macro, defined
from derivations.reading.pages.groups import argument, option
from derivations.reading.pages.traced import LARGEST_PAGE, Sources, Traced
from derivations.reading.syntax.place import Span

MOST_FOR_A_CALL = 100_000  # characters that one call in the source may grow by
MOST_FOR_A_PAGE = 1_000_000  # and all calls together, besides an allowance for each character of the source
_ALLOWANCE = 10
MOST_FAULTS = 100
_CALL_COST = 20  # so that empty macros are counted too

_COMMAND = re.compile(r"\\(?:begin|end)\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.", re.DOTALL)
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
_AWAITS_ARGUMENT = re.compile(
    r"(?:[_^]|\\(?:sqrt|hat|bar|tilde|overline)|\\(?:[dt]?frac|binom)\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\w)?)\s*\Z"
)


class _Runaway(Exception):
    pass


class _Frame(Struct):
    source: Traced
    position: int = 0

    def advance(self, to: int) -> Traced:
        passed, self.position = self.source[self.position : to], to
        return passed


def expanded(source: Traced, sources: Sources) -> Traced:
    """The text without definitions, and with each later use replaced."""
    return _Expander(source, sources).run()


class _Expander:
    """Reads from a stack, as TeX does: the page at the bottom, and above it the bodies that are being read."""

    def __init__(self, source: Traced, sources: Sources) -> None:
        self.sources = sources
        self.macros: dict[str, Macro] = {}
        self.stack = [_Frame(source)]
        self.output: list[Traced] = []
        self.spent = self.faults = 0
        self.most = min(MOST_FOR_A_PAGE + _ALLOWANCE * len(source.text), LARGEST_PAGE)

    def run(self) -> Traced:
        page = self.stack[0]
        while self.faults < MOST_FAULTS and (command := self._next_command(page)):
            written, limit = len(self.output), min(self.spent + MOST_FOR_A_CALL, self.most)
            try:
                self._obey(command, page)
                self._finish_bodies(limit)
            except _Runaway:
                del self.stack[1:], self.output[written:]
                self.macros.pop(command[0], None)
                page.position = command.start()
                self._fault(page, words("page_file.runaway_macro", name=command[0]))
        if self.faults >= MOST_FAULTS:
            self._fault(page, words("page_file.too_many_faults"))
        self.output.append(page.advance(len(page.source.text)))
        return Traced.joined(self.output)

    def _finish_bodies(self, limit: int) -> None:
        while len(self.stack) > 1:
            if self.spent > limit:
                raise _Runaway
            frame = self.stack[-1]
            if command := self._next_command(frame):
                self._obey(command, frame)
            else:
                self.output.append(self.stack.pop().advance(len(frame.source.text)))

    def _next_command(self, frame: _Frame) -> re.Match[str] | None:
        """Copies the text up to the next definition or call."""
        for command in _COMMAND.finditer(frame.source.text, frame.position):
            if command[0] in self.macros or command[0] in DEFINERS:
                self.output.append(frame.advance(command.start()))
                return command
        return None

    def _obey(self, command: re.Match[str], frame: _Frame) -> None:
        if command[0] not in DEFINERS:
            self._call(command, frame)
        elif found := defined(command[0], frame.source.text, command.end(), self.macros):
            self.macros.update(found[0])
            self.output.append(frame.advance(found[1])[:1].overwritten(" "))
        else:
            self._fault(frame, words("page_file.incomplete_definition", name=command[0]))

    def _fault(self, frame: _Frame, problem: Phrase) -> None:
        """Notes a problem at the frame's position, and passes over the backslash there."""
        self.faults += 1
        self.sources.report(frame.source.origins[frame.position], problem)
        self.output.append(frame.advance(frame.position + 1))

    def _call(self, command: re.Match[str], frame: _Frame) -> None:
        macro, origin = self.macros[command[0]], frame.source.origins[command.start()]
        frame.position = command.end() + (macro.takes_star and frame.source.text.startswith("*", command.end()))
        arguments = [] if macro.default is None else [self._take(option) or Traced.at(origin, macro.default)]
        while len(arguments) < macro.arity and (taken := self._take(argument)):
            arguments.append(taken)
        if len(arguments) < macro.arity:
            self.faults += 1
            self.sources.report(origin, words("page_file.no_argument", name=command[0]))
            self.output += [Traced.at(origin, command[0] + " "), *arguments]
            return
        parts = list(_substituted(macro.body, arguments, origin))
        size = _CALL_COST + len(macro.body) + sum(len(part.text) for part in parts)
        # A call that is refused at once must not use up the share of the others.
        self.spent += min(size, MOST_FOR_A_CALL + 1)
        if size > MOST_FOR_A_CALL or self.spent > self.most:
            raise _Runaway
        if _ENDS_IN_COMMAND.search("".join(part.text[-40:] for part in self.output[-3:])):
            self.output.append(Traced.at(origin, " "))  # or else the body would lengthen that command's name
        if macro.is_final:
            self.output += parts
            return
        if self._is_argument(macro):
            parts = [Traced.at(origin, "{"), *parts, Traced.at(origin, "}")]
        self.stack.append(_Frame(Traced.joined(parts)))

    def _is_argument(self, macro: Macro) -> bool:
        r"""Whether the call stands for a whole argument, as in \frac\top\bottom."""
        is_command = re.fullmatch(r"\s*\\[A-Za-z]+\s*", macro.body)
        before = "".join(part.text[-80:] for part in self.output[-6:])[-80:]
        return not is_command and bool(_AWAITS_ARGUMENT.search(before))

    def _take(self, read: Callable[[str, int], tuple[Span, int] | None]) -> Traced | None:
        """The next argument, which follows the enclosing call if this one ends its body."""
        while len(self.stack) > 1 and not self.stack[-1].source.text[self.stack[-1].position :].strip():
            self.stack.pop()
        frame = self.stack[-1]
        span, frame.position = read(frame.source.text, frame.position) or (None, frame.position)
        return frame.source[span.start : span.end] if span else None


def _substituted(body: str, arguments: list[Traced], origin: int) -> Iterator[Traced]:
    for i, piece in enumerate(re.split(r"(?<!\\)#([1-9#])", body)):
        is_parameter = i % 2 and piece != "#" and int(piece) <= len(arguments)
        part = arguments[int(piece) - 1] if is_parameter else Traced.at(origin, piece)
        yield part
        if _ENDS_IN_COMMAND.search(part.text[-40:]):
            yield Traced.at(origin, " ")
