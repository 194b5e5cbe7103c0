"""Vectors and matrices that are written out, their entries, and norms."""

from sympy import Expr, Tuple

from derivations.phrases import words
from derivations.reading.names import drafts
from derivations.reading.names.dots import continued, has_dots
from derivations.reading.names.names import label_of, raised
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tree import Grid, Group, Listing, Scripted, Tree, Word, factors_of, items_of, scripts_of

_NORMS = {"2": drafts.NormOf, "F": drafts.FrobeniusNormOf, "Fro": drafts.FrobeniusNormOf}


def require_matrices(tree: Tree, name: str, state: ParserState) -> None:
    if not state.vocabulary.has_matrices:
        raise ReadingError(words("shaping.no_matrices", name=name), tree.span)


def grid(tree: Grid, state: ParserState) -> Expr:
    require_matrices(tree, "a table in brackets", state)
    cells, width = tree.cells, tree.width
    if not has_dots(cells):
        rows = (cells[start : start + width] for start in range(0, len(cells), width))
        return drafts.Table(*(Tuple(*map(state.read, row)) for row in rows))
    if width not in (1, len(cells)):
        raise ReadingError(words("shaping.rows"), tree.span)
    return column(cells, state) if width == 1 else row(cells, state)


def column(items: tuple[Tree, ...], state: ParserState) -> Expr:
    if not has_dots(items):
        return drafts.Table(*(Tuple(state.read(item)) for item in items))
    listed = continued(items, state)
    return drafts.Rows(listed.entries[0], listed.range)


def row(items: tuple[Tree, ...], state: ParserState) -> Expr:
    if not has_dots(items):
        return drafts.Table(Tuple(*map(state.read, items)))
    listed = continued(items, state)
    return drafts.Transposed(drafts.Rows(drafts.Flipped(listed.entries[0]), listed.range))


def scripted_array(tree: Scripted, state: ParserState) -> Expr | None:
    """‖A‖_F, (AB)_{ij}, (a, b)ᵀ, or a bold 1 with its size."""
    base, below, above = scripts_of(tree)
    match base:
        case Group(opener="‖", content=content) if below:
            if (norm := _NORMS.get(label_of(below) or "")) is None:
                raise ReadingError(words("shaping.other_norm"), below.span)
            return raised(norm(state.read(content)), above, state)
        case Group(opener="(" | "[", content=Listing(separators=separators) as listed) if not below:
            is_transposed = isinstance(above, Word) and above.text in ("T", "⊤", "′") and set(separators) == {","}
            return raised(row(listed.items, state), above, state) if is_transposed else None
        case Group(opener="(" | "[", content=content) if below and not above:
            places = [place for item in items_of(below) for place in factors_of(item)]
            if len(places) <= 2 and all(isinstance(place, Word) or len(label_of(place) or "") == 1 for place in places):
                return drafts.EntryOf(state.read(content), *map(state.read, places))
        case Word(text="𝕀") if below is None or isinstance(below, Word):
            return raised(ones_or_identity(base, below, state), above, state)
    return None


def ones_or_identity(word: Word, size: Tree | None, state: ParserState) -> Expr:
    """A bold 1 is a vector of ones, and 𝕀 with no event is the identity."""
    if word.bold:
        return drafts.AllOnes(*([state.read(size)] if size else []))
    letter = Word(word.span, "I")
    return state.read(Scripted(word.span, letter, size, None) if size else letter)
