"""Which of a model's variables are observed."""

from collections import Counter
from collections.abc import Collection, Iterator
from string import ascii_letters

from msgspec import Struct

from derivations.phrases import words
from derivations.reading.models.parts.statements import Statements
from derivations.reading.names.names import spelling
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.spelling import suggestion
from derivations.reading.syntax.tree import Tree, items_of, scripts_of, word_of


class Data(Struct, frozen=True):
    """The names that are given data, and the headings of a table that is given whole."""

    named: Collection[str] = ()
    columns: Collection[str] = ()


def without_indices(name: str, letters: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """σ² and (k,) for σ_k², if k is one of the letters."""
    rest, hat, above = name.partition("^")
    stem, _, subscript = rest.rpartition("_")
    places = tuple(subscript.split(","))
    return (stem + hat + above, places) if stem and set(places) <= set(letters) else (name, ())


def observed_among(drawn: list[str], statements: Statements, data: Data) -> dict[str, str]:
    """The observed names as they stand before '~', each with its subscript if that is an index.

    They are those that are said to be, and the last unless it is a parent of one of them. A column makes a variable
    observed only if it could not be a prior: it has the last one's index, or nothing depends on it.
    """
    parts = {name: without_indices(name, ascii_letters) for name in drawn}
    stems = [stem for stem, _ in parts.values()]
    for tree in statements.observed:
        if not spelling(tree):
            raise ReadingError(words("declared.observed_names"), tree.span)
        if spelling(tree) not in (*drawn, *stems):
            hint = suggestion(spelling(tree), stems)
            raise ReadingError(words("declared.not_drawn", name=spelling(tree), hint=hint), tree.span)
    said = {*data.named, *map(spelling, statements.observed)}

    def is_parent(name: str) -> bool:
        others = (draw for draw, other in zip(statements.draws, drawn, strict=True) if other != name)
        spellings = {name.removesuffix("^2"), parts[name][0].removesuffix("^2")}
        return any(spellings.intersection(_names_in(draw.distribution)) for draw in others)

    def is_listed(name: str) -> bool:
        stem, places = parts[name]
        is_column = name in data.columns or (stem in data.columns and stems.count(stem) == 1)
        return is_column and (places == parts[drawn[-1]][1] != () or not is_parent(name))

    observed = [name for name in drawn if not said.isdisjoint((name, parts[name][0])) or is_listed(name)]
    if not (observed and is_parent(drawn[-1])):
        observed.append(drawn[-1])
    # In y_A and y_B, the letters tell two names apart.
    counts = Counter(parts[name][0] for name in set(observed))
    is_indexed = {name: counts[parts[name][0]] == len(parts[name][1]) == 1 for name in observed}
    return {name: parts[name][1][0] if is_indexed[name] else "" for name in observed}


def _names_in(tree: Tree) -> Iterator[str]:
    """Its names as they are spelt. In μ[z_n], those are μ and z."""
    below, above = scripts_of(tree)[1:]
    if not word_of(tree):
        yield from (name for child in tree.children for name in _names_in(child))
        return
    labels = [word_of(place).partition("[")[0] for place in items_of(below or tree) if "[" in word_of(place)]
    yield from (word_of(tree), *labels) if labels else (spelling(tree),)
    yield from _names_in(above) if above else ()
