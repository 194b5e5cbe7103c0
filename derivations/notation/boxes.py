"""The pieces of a typeset formula. Each knows its LaTeX, its text and its size; none knows any mathematics."""

from collections.abc import Iterable
from enum import Enum, IntEnum, auto

from msgspec import Struct
from msgspec.structs import replace

# Lengths are in em, for Computer Modern.
THIN, MEDIUM, THICK = 3 / 18, 4 / 18, 5 / 18
SCRIPT_SCALE = 0.8  # scripts are 70% as high, in a wider cut


class Role(Enum):
    """What a neighbour needs to know about a mark."""

    PLAIN = auto()
    NUMBER = auto()
    WORD = auto()  # runs into a neighbouring factor
    UPRIGHT = auto()  # runs into a letter before it, as tr does
    CALLABLE = auto()  # reads as a function before a bracket
    FRACTION = auto()
    MINUS = auto()
    OPENING = auto()
    CLOSING = auto()


class Rank(IntEnum):
    """How tightly a box holds together."""

    RELATION = auto()
    SUM = auto()
    SLASHED = auto()
    PRODUCT = auto()
    PREFIXED = auto()  # log x, Σ x_n, √x
    STACKED = auto()
    RAISED = auto()  # x², α′, n!
    ATOM = auto()


class Mark(Struct, frozen=True):
    """The smallest piece. ``space`` is the padding that TeX drops in scripts.

    ``broken`` takes the place of a joint that starts a line, or of a bracket whose partner is on another line.
    ``depth`` is set on the joints where a line may break, and counts the rows around them.
    """

    latex: str
    text: str
    width: float = 0
    space: float = 0
    role: Role = Role.PLAIN
    tall: bool = False
    broken: "Mark | None" = None
    depth: int | None = None


class Box(Struct, frozen=True):
    """A run of marks. It is ``greedy`` if it would swallow a factor written after it, as log x does."""

    marks: tuple[Mark, ...]
    rank: Rank = Rank.ATOM
    greedy: bool = False

    @property
    def latex(self) -> str:
        return "".join(mark.latex for mark in self.marks)

    @property
    def text(self) -> str:
        return "".join(mark.text for mark in self.marks)

    @property
    def width(self) -> float:
        return sum(mark.width + mark.space for mark in self.marks)

    @property
    def script_width(self) -> float:
        return SCRIPT_SCALE * sum(mark.width for mark in self.marks)

    @property
    def tall(self) -> bool:
        return any(mark.tall for mark in self.marks)

    @property
    def signed(self) -> bool:
        return self.marks[0].role is Role.MINUS


def joint(latex: str, text: str, width: float, space: float) -> Mark:
    """A sign between two boxes, which starts the next line if the formula breaks there."""
    return Mark(
        f" {latex} ", f" {text} ", width, 2 * space, broken=Mark(f"{latex} ", f"{text} ", width, 2 * space), depth=0
    )


PLUS = joint("+", "+", 0.78, MEDIUM)
SUBTRACT = joint("-", "−", 0.78, MEDIUM)
NEGATE = Mark("-", "−", 0.78, role=Role.MINUS)
TIMES = joint(r"\times", "×", 0.78, MEDIUM)
DOT = replace(joint(r"\cdot", "·", 0.28, MEDIUM), broken=TIMES.broken)
BESIDE = Mark(" ", " ", broken=TIMES.broken, depth=0)
GAP = Mark(" ", " ", THIN)
COMMA = Mark(", ", ", ", 0.28, THIN)
_PAUSE = Mark("", "", depth=0)

ROUND = (Mark("(", "(", 0.39), Mark(")", ")", 0.39))
SQUARE = (Mark("[", "[", 0.28), Mark("]", "]", 0.28))
BARS = (Mark(r"\lvert ", "|", 0.28), Mark(r" \rvert", "|", 0.28))
DOUBLE_BARS = (Mark(r"\lVert ", "‖", 0.5), Mark(r" \rVert", "‖", 0.5))
FLOOR = (Mark(r"\lfloor ", "⌊", 0.45), Mark(r" \rfloor", "⌋", 0.45))
CEILING = (Mark(r"\lceil ", "⌈", 0.45), Mark(r" \rceil", "⌉", 0.45))

SUBSCRIPTS = dict(zip("0123456789+−aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_SUPERSCRIPTS = dict(zip("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻", strict=True))


def row(*parts: Box | Mark, rank: Rank = Rank.ATOM, greedy: bool = False) -> Box:
    marks: list[Mark] = []
    for part in parts:
        if isinstance(part, Mark):
            marks.append(part)
        else:
            marks += [mark if mark.depth is None else replace(mark, depth=mark.depth + 1) for mark in part.marks]
    return Box(tuple(marks), rank, greedy)


def separated(boxes: Iterable[Box], separator: Mark) -> Box:
    return row(*[part for box in boxes for part in (separator, box)][1:], rank=Rank.RELATION)


def listed(boxes: Iterable[Box]) -> Box:
    """With commas between, after which a line may end."""
    return row(*[part for box in boxes for part in (COMMA, _PAUSE, box)][2:], rank=Rank.RELATION)


def unbreakable(box: Box) -> Box:
    return replace(box, marks=tuple(replace(mark, depth=None) for mark in box.marks))


def fenced(box: Box, brackets: tuple[Mark, Mark] = ROUND) -> Box:
    def sized(bracket: Mark, role: Role, stretchy: str, fixed: str) -> Mark:
        small = replace(bracket, role=role)
        if not box.tall:
            return small
        shape = bracket.latex.strip()
        pattern = "{} " if role is Role.OPENING else " {}"
        large = replace(small, latex=pattern.format(fixed + shape), width=bracket.width + 0.38, space=THIN / 2)
        return replace(large, latex=pattern.format(stretchy + shape), broken=large)

    opening, closing = brackets
    return row(
        sized(opening, Role.OPENING, r"\left", r"\biggl"), box, sized(closing, Role.CLOSING, r"\right", r"\biggr")
    )


def held(box: Box, rank: Rank) -> Box:
    """The box as an operand that must hold together at least this tightly, and may not start with a sign."""
    return fenced(box) if box.rank < rank or box.signed else box


def closed(box: Box) -> Box:
    """The box as an operand that something follows."""
    return fenced(box) if box.greedy else box


def leading(box: Box) -> Box:
    """The first operand of a product or quotient, whose sign may stand for that of the whole."""
    return fenced(box) if box.rank < Rank.PRODUCT else closed(box)


def stacked(above: Box, below: Box, *, small: bool) -> Box:
    width = max(above.script_width, below.script_width) if small else max(above.width, below.width)
    latex = rf"\frac{{{above.latex}}}{{{below.latex}}}"
    return row(Mark(latex, "", width + 0.24, role=Role.FRACTION, tall=True), rank=Rank.STACKED)


def subscript(box: Box) -> Mark:
    return _script("_", box, SUBSCRIPTS)


def superscript(box: Box) -> Mark:
    return _script("^", box, _SUPERSCRIPTS)


def _script(sign: str, box: Box, letters: dict[str, str]) -> Mark:
    latex = box.latex if len(box.latex) == 1 else f"{{{box.latex}}}"
    compact = box.text.replace(" + ", "+").replace(" − ", "−")
    is_whole = len(box.text) == 1 or (box.text.isascii() and box.text.isalpha()) or box.marks[0].role is Role.OPENING
    if all(letter in letters for letter in compact):
        text = "".join(letters[letter] for letter in compact)
    elif box.rank is Rank.ATOM and is_whole:
        text = sign + box.text
    else:
        text = f"{sign}({box.text})"
    return Mark(sign + latex, text, box.script_width + 0.05)


def raised(base: Box, exponent: Box) -> Box:
    return row(held(base, Rank.ATOM), superscript(exponent), rank=Rank.RAISED)
