"""The slips that a student makes, as edits of a written formula. Whether an edit is wrong is for the judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import combinations

from msgspec import Struct
from sympy import Basic, E, Expr, Function, Indexed, IndexedBase, Integer, Product, S, Sum, Symbol, beta, gamma
from sympy.core.function import AppliedUndef

from derivations.notation import arrange, text
from derivations.phrases import Phrase, words
from derivations.terms.binding import RANGED, depends, substitute
from derivations.terms.matrices import Identity, Inverse, Matrix, Ones, ShapeError, Unit, shape_of
from derivations.terms.nodes import At, Density, Indicator, Partial, SimplexIntegral, Term
from derivations.terms.symbols import Name, name_of
from derivations.terms.written import Factors, Minus, Over, Power, Terms, plain

Edit = tuple[Expr, Phrase]

_LABELS = (Indexed, IndexedBase, Term, AppliedUndef, Indicator, Density, Matrix, Identity, Ones, Unit)
_PAIRS = ({"a", "b"}, {"alpha", "beta"})


class _Role(Enum):
    """What a part is to the formula around it."""

    WHOLE = auto()
    TERM = auto()
    FACTOR = auto()
    EXPONENT = auto()
    SHAPE = auto()  # an argument of Γ or B
    NUMERATOR = auto()
    DENOMINATOR = auto()
    BASE = auto()
    OTHER = auto()


class Editor(Struct, frozen=True):
    """Makes slips. ``names`` may be written for each other, as N_0 for N_1, and ``ends`` for their indices, as K for k.

    ``focus`` holds the unknowns, which nobody drops or shifts by one.
    """

    names: Sequence[Expr]
    ends: Mapping[Expr, Expr]
    focus: Sequence[Expr]

    def edits(self, formula: Expr) -> Iterator[Edit]:
        """The formula with one slip in it, and what that slip is. No two print alike, nor like the formula."""
        seen = {text(formula)}
        for edited, kind in (*self._within(formula, _Role.WHOLE), *_swaps(formula)):
            if _has_shape_of(formula, edited) and (printed := text(edited)) not in seen and not _looks_odd(edited):
                seen.add(printed)
                yield arrange(edited, self.focus), kind

    def _within(self, part: Expr, role: _Role) -> Iterator[Edit]:
        if isinstance(part, Density):
            yield from self._parameters(part)
            return
        for edits in (_signs, _ones, _omissions, _shapes, _inverses):
            yield from (edit for edit in edits(part, role) if edit[1].gaps.get("part") not in self.focus)
        yield from self._mistaken(part)
        for place, inner in _roles(part):
            for edited, kind in self._within(part.args[place], inner):
                if _has_shape_of(part.args[place], edited):
                    yield _rebuilt(part, (*part.args[:place], edited, *part.args[place + 1 :])), kind

    def _mistaken(self, part: Expr) -> Iterator[Edit]:
        others = [name for name in self.names if _is_name(part) and _are_alike(part, name)]
        if isinstance(part, Indexed) and part.indices[-1] in self.ends:
            others.append(part.base[(*part.indices[:-1], self.ends[part.indices[-1]])])
        return ((other, words("slip.mistaken", wrong=other, right=part)) for other in others)

    def _parameters(self, density: Density) -> Iterator[Edit]:
        """A parameter is replaced throughout, so that the density's formula stays that of its name."""
        for name in density.arguments:
            if isinstance(name, Symbol) and sum(depends(argument, name) for argument in density.arguments) == 1:
                for edited, kind in (*_ones(name, _Role.SHAPE), *self._mistaken(name)):
                    yield substitute(density, {name: edited}), kind


def visible_names(formula: Basic) -> list[Expr]:
    """The symbols and entries that a slip can touch, in the order written."""
    if _is_name(formula):
        return [formula]
    parts = formula.arguments if isinstance(formula, Density) else (formula.args[place] for place, _ in _roles(formula))
    return list(dict.fromkeys(name for part in parts for name in visible_names(part)))


def _roles(part: Basic) -> list[tuple[int, _Role]]:
    """The arguments that a slip can be in. Limits, labels and the variables of a derivative are left alone."""
    if isinstance(part, _LABELS):
        return []
    if isinstance(part, (*RANGED, Partial, At, SimplexIntegral)):
        return [(0, _Role.OTHER)]
    if isinstance(part, Over):
        return [(0, _Role.NUMERATOR), (1, _Role.DENOMINATOR)]
    if isinstance(part, Power):
        return [(0, _Role.BASE), (1, _Role.OTHER if part.args[0] is E else _Role.EXPONENT)]
    roles = {Terms: _Role.TERM, Minus: _Role.TERM, Factors: _Role.FACTOR, gamma: _Role.SHAPE, beta: _Role.SHAPE}
    return [(place, roles.get(part.func, _Role.OTHER)) for place, arg in enumerate(part.args) if isinstance(arg, Expr)]


def _signs(part: Expr, role: _Role) -> Iterator[Edit]:
    if isinstance(part, Minus) and role is not _Role.TERM:
        yield part.args[0], words("slip.sign")
    # Nobody turns the 1 - θ or x - μ of a density into a sum.
    if isinstance(part, Terms) and role is not _Role.BASE and (part.args[0] != 1 or role is _Role.WHOLE):
        for place, term in enumerate(part.args):
            if place or isinstance(term, Minus):
                flipped = term.args[0] if isinstance(term, Minus) else Minus(term)
                yield _rebuilt(part, (*part.args[:place], flipped, *part.args[place + 1 :])), words("slip.sign")


def _ones(part: Expr, role: _Role) -> Iterator[Edit]:
    if role not in (_Role.EXPONENT, _Role.SHAPE, _Role.DENOMINATOR):
        return
    terms = part.args if isinstance(part, Terms) else (part,)
    if len(terms) > 1 and plain(terms[-1]) in (1, -1):
        yield _rebuilt(part, terms[:-1]), words("slip.lost_one", part=part)
    elif all(map(_is_name, terms)) or (role is _Role.EXPONENT and isinstance(part, Sum)):
        for one in (Minus(1), S.One) if role is _Role.SHAPE else (Minus(1),):
            yield Terms(*terms, one), words("slip.off_by_one", part=part)


def _omissions(part: Expr, role: _Role) -> Iterator[Edit]:
    def without(is_droppable: Callable[[Expr], bool]) -> Iterator[tuple[Expr, Expr]]:
        for place, arg in enumerate(part.args):
            if is_droppable(arg):
                yield _rebuilt(part, part.args[:place] + part.args[place + 1 :]), arg

    if isinstance(part, Factors) and visible_names(part):
        yield from ((rest, words("slip.factor", part=factor)) for rest, factor in without(_is_coefficient))
    if isinstance(part, Terms) and role in (_Role.EXPONENT, _Role.NUMERATOR, _Role.DENOMINATOR):
        named = sum(bool(visible_names(term)) for term in part.args)
        yield from ((rest, words("slip.term", part=term)) for rest, term in without(_is_name) if named > 1)
    if isinstance(part, Over) and part.args[0] != 1 and _is_coefficient(part.args[1]):
        yield part.args[0], words("slip.divisor", part=part.args[1])
    if isinstance(part, Power) and isinstance(exponent := part.args[1], Integer) and exponent > 1:
        yield _rebuilt(part, (part.args[0], exponent - 1)), words("slip.power", part=part)


def _shapes(part: Expr, role: _Role) -> Iterator[Edit]:
    if isinstance(part, Product):
        yield Sum(*part.args), words("slip.sum_for_product")
    if isinstance(part, Sum):
        yield Product(*part.args), words("slip.product_for_sum")
    if isinstance(part, Over) and role is not _Role.TERM and all(map(visible_names, set(part.args) - {S.One})):
        yield _rebuilt(part, part.args[::-1]), words("slip.inverted", part=part)


def _inverses(part: Expr, role: _Role) -> Iterator[Edit]:
    if isinstance(part, Inverse):
        yield part.args[0], words("slip.inverse", part=part.args[0])


def _has_shape_of(meant: Expr, written: Expr) -> bool:
    """A slip that breaks the shapes would be found without following the derivation."""
    try:
        return shape_of(written) == shape_of(meant)
    except ShapeError:
        return False


def _swaps(formula: Expr) -> Iterator[Edit]:
    for first, second in combinations(visible_names(formula), 2):
        if _are_alike(first, second):
            yield substitute(formula, {first: second, second: first}), words("slip.swapped", first=first, second=second)


def _is_name(part: Basic) -> bool:
    return isinstance(part, Symbol | Indexed)


def _is_coefficient(part: Expr) -> bool:
    if isinstance(part, Over):
        return part.args[0] == 1 and _is_coefficient(part.args[1])
    return isinstance(part, Integer) or _is_name(part)


def _are_alike(meant: Expr, written: Expr) -> bool:
    """Whether one is easily written for the other: N_0 or N for N_1, α_k for α′_k, or b_N for a_N."""
    ours, theirs = Name.of(name_of(meant)), Name.of(name_of(written))
    indices = [name.indices if isinstance(name, Indexed) else () for name in (meant, written)]
    if meant == written or ours.superscript != theirs.superscript or indices[1] not in ((), indices[0]):
        return False
    if ours.stem == theirs.stem:
        is_plainer = bool(indices[0] or ours.subscript or ours.accents) or not (theirs.subscript or theirs.accents)
        return set(ours.accents) ^ set(theirs.accents) <= {"prime"} and is_plainer
    return (ours.accents, ours.subscript) == (theirs.accents, theirs.subscript) and {ours.stem, theirs.stem} in _PAIRS


def _rebuilt(part: Expr, args: tuple[Basic, ...]) -> Expr:
    """The node with other arguments, as one would write it: without a factor 1, a double minus or needless brackets."""
    if isinstance(part, Terms | Factors):
        flat = [inner for arg in args for inner in (arg.args if arg.func is part.func else (arg,))]
        return part.func(*flat) if len(flat) > 1 else flat[0]
    if isinstance(part, Over | Power) and args[1] == 1:
        return args[0]
    if isinstance(part, Minus) and isinstance(args[0], Minus):
        return args[0].args[0]
    return part.func(*args, evaluate=False) if isinstance(part, Function) else part.func(*args)


def _looks_odd(formula: Expr) -> bool:
    """Whether a part is one that nobody would leave standing, such as a + a, N/N or a minus sign inside a product."""
    if isinstance(formula, Sum | Product) and _is_name(formula.function):
        return not depends(formula.function, *formula.variables)
    if isinstance(formula, Terms | Factors | Over):
        magnitudes = [arg.args[0] if isinstance(arg, Minus) else arg for arg in formula.args]
        if len(set(magnitudes)) < len(magnitudes):
            return True
        if not isinstance(formula, Terms) and any(isinstance(arg, Minus) for arg in formula.args):
            return True
    return any(_looks_odd(formula.args[place]) for place, _ in _roles(formula))
