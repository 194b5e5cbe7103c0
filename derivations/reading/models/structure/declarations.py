"""The names of a model: which is drawn, which is a vector, and which differs by observation."""

from collections.abc import Collection, Iterator, Sequence
from string import ascii_letters

from msgspec import Struct, field
from sympy import Expr, Rational, Symbol

from derivations.phrases import words
from derivations.reading.formulas.formula import unambiguous
from derivations.reading.models.parts.distributions import calls_in, names_a_probability
from derivations.reading.models.parts.domains import variables_of
from derivations.reading.models.parts.shaping import Shaping
from derivations.reading.models.parts.statements import Statements
from derivations.reading.models.structure.indexing import Indexing
from derivations.reading.models.structure.samples import Data, observed_among, without_indices
from derivations.reading.names.drafts import in_bold, in_plain, is_bold
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import label_of, spelling
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Listing, Relation, Scripted, Tree, items_of, scripts_of, word_of
from derivations.terms.binding import substitute
from derivations.terms.symbols import GREEK, Name, name_of, vector
from derivations.terms.written import Power


def drawn_name(tree: Tree) -> str:
    """The name before a '~'. It may be a square, as σ² often is."""
    name, above = spelling(tree), scripts_of(tree).above
    if isinstance(tree, Listing):
        raise ReadingError(words("declared.several"), tree.span)
    if not name or not name.isascii() or (above and label_of(above) != "2"):
        raise ReadingError(words("declared.no_name"), tree.span)
    return f"{name}^2" if above else name


LEFT_OUT = "#"  # in the place of an index that was not written

_MOST_PARTS = 300


class Declarations(Struct):
    """Reads the model's formulas, and notes where each name is first used.

    ``drawn`` are the names before each '~', without the ``indices`` that they have there. ``samples`` are the
    observed ones, each with the letter of its index, if it has one. ``declared`` are those that any statement is about.
    """

    drawn: list[str]
    indices: dict[str, tuple[str, ...]]
    samples: dict[str, str]
    indexing: Indexing
    declared: set[str]
    vocabulary: Vocabulary
    uses: dict[Expr, Span] = field(default_factory=dict)
    shaping: Shaping | None = None  # if the model has vectors or matrices

    @classmethod
    def of(cls, statements: Statements, indexing: Indexing, given: Collection[str], data: Data) -> "Declarations":
        written = [drawn_name(draw.variate) for draw in statements.draws]
        observed = observed_among(written, statements, data)
        letters = indexing.letters | {letter for letter in observed.values() if letter}
        tables = [
            name for name in written if without_indices(name, ascii_letters)[0].removesuffix("^2") in indexing.tables
        ]
        letters.update(letter for name in tables for letter in without_indices(name, ascii_letters)[1])
        parts = {name: without_indices(name, letters) for name in written}
        drawn = [parts[name][0] for name in written]
        samples = {parts[name][0]: "".join(parts[name][1][:1]) for name in written if name in observed}
        declared = {*drawn, *given, *map(spelling, statements.known)}
        declared.update(name for restriction in statements.restrictions for name in _subjects(restriction.tree))
        if any(names_a_probability(call, "pi") for draw in statements.draws for call in calls_in(draw.distribution)):
            declared.add("pi")
        symbols = frozenset(name for name in declared if not without_indices(name, letters)[1])
        vocabulary = Vocabulary(symbols, frozenset({*letters, *indexing.labels}), is_closed=True)
        return cls(drawn, dict(parts.values()), samples, indexing, declared, vocabulary)

    @property
    def index(self) -> str:
        """The letter of the last sample's index, if it has one."""
        return list(self.samples.values())[-1]

    def bare(self, name: str) -> str:
        return without_indices(name, self.vocabulary.indices)[0]

    def variable(self, name: str, places: Sequence[str] = ()) -> Expr:
        """How a name stands in a formula that has been read.

        What is drawn for each observation is a symbol, with or without its index. What is drawn for each group, or
        picked by a label, is an entry, whose places are filled with a mark where they were left out.
        """
        own, rank = self.indices.get(name, ()), self.indexing.tables.get(name.removesuffix("^2"), 0)
        if not rank and set(own) <= set(self.samples.values()) and tuple(places) in ((), own):
            return Symbol(name)
        return vector(name)[tuple(map(Symbol, places or own or LEFT_OUT * rank))]

    def drafted(self, tree: Tree, dialect: Dialect) -> Expr:
        """The formula before its names have shapes."""
        if sum(1 for _ in tree.walk()) > _MOST_PARTS:
            raise ReadingError(words("stated.too_many_parts", most=_MOST_PARTS), tree.span)
        expr = unambiguous(tree, dialect, self.vocabulary)
        return substitute(expr, {name: self._standing_for(name) for name in variables_of(expr)})

    def _standing_for(self, written: Expr) -> Expr:
        name, places = name_of(written), [str(place) for place in getattr(written, "indices", ())]
        is_root = f"{name}^2" in self.vocabulary.symbols and (not places or f"{name}^2" in self.indices)
        variable = self.variable(f"{name}^2" if is_root else name, places)
        if is_root:
            return Power(variable, Rational(1, 2))
        return written if variable == in_plain(written) else in_bold(variable) if is_bold(written) else variable

    def with_labels(self, variable: Expr) -> Iterator[Expr]:
        """The variable, and those that pick its entry."""
        yield variable
        for place in getattr(variable, "indices", ()):
            if label := self.indexing.labels.get(str(place)):
                yield from self.with_labels(self.variable(label.name, label.places))

    def written(self, tree: Tree, dialect: Dialect, is_drawn: bool = True) -> Expr:
        expr = self.drafted(tree, dialect)
        expr = self.shaping.typed(expr, tree.span, is_drawn) if self.shaping else expr
        evaluated(expr, tree.span)
        places = {variable: _place(variable, tree) for variable in variables_of(expr)}
        for variable in sorted(places, key=lambda v: (places[v], str(v))):
            for used in self.with_labels(variable):
                self.uses.setdefault(used, places[variable])
        return expr

    def refuse_misspellings(self) -> None:
        """A long name that nothing declares is a slip if it is nearly another name, or two run together."""
        names = {name_of(variable) for variable in self.uses} | self.declared
        for variable, span in self.uses.items():
            name = name_of(variable)
            if name in self.declared or name in GREEK or len(name) < 2 or not name.isalpha() or Name.of(name).accents:
                continue
            others = names - {name} | {"e", "pi"}
            for cut in range(1, len(name)):
                if name[:cut] in others and name[cut:] in others:
                    cause = words("declared.run_together", name=name, first=name[:cut], second=name[cut:])
                    raise ReadingError(cause, span)
            declared = (other for other in others if other in self.declared or other in GREEK)
            if len(name) > 2 and (near := nearest(name, declared, likeness=0.78)):
                raise ReadingError(words("declared.nowhere_else", name=name, near=near), span)


def _subjects(tree: Tree) -> Iterator[str]:
    """The names that a restriction is about: both in ``a, b > 0``, but not π in ``0 < theta < pi``."""
    for item in items_of(tree):
        if not isinstance(item, Relation):
            yield spelling(item)
        elif len(item.sides) == 3:
            yield spelling(item.sides[1])
        else:
            yield spelling(item.sides[0]) or spelling(item.sides[-1])


def _place(variable: Expr, tree: Tree) -> Span:
    name = name_of(variable).removesuffix("^2")
    parts = [part for part in tree.walk() if isinstance(part, Scripted) or word_of(part)]
    return next((part.span for part in parts if name in (spelling(part), word_of(part))), tree.span)
