"""The names of a model: which is drawn, which is a vector, and which differs by observation."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from sympy import Basic, Expr, Indexed, Rational, Symbol

from derivations.phrases import words
from derivations.reading.formulas.formula import unambiguous
from derivations.reading.models.distributions import calls_in, names_a_probability
from derivations.reading.models.domains import variables_of
from derivations.reading.models.shaping import Shaping
from derivations.reading.models.statements import Statements
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import label_of, spelling
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Listing, Relation, Scripted, Tree, items_of, scripts_of, word_of
from derivations.terms.binding import substitute
from derivations.terms.symbols import GREEK, Name, name_of
from derivations.terms.written import Power


def drawn_name(tree: Tree) -> str:
    """The name before a '~'. It may be a square, as σ² often is."""
    name, above = spelling(tree), scripts_of(tree).above
    if isinstance(tree, Listing):
        raise ReadingError(words("declared.several"), tree.span)
    if not name or not name.isascii() or (above and label_of(above) != "2"):
        raise ReadingError(words("declared.no_name"), tree.span)
    return f"{name}^2" if above else name


_MOST_PARTS = 300


@dataclass
class Declarations:
    """Reads the model's formulas, and notes where each name is first used.

    ``index`` is the subscript of the observation as the user wrote it, if any. ``drawn`` are the names before each
    '~', and ``declared`` those that any statement is about.
    """

    drawn: list[str]
    index: str
    declared: set[str]
    vocabulary: Vocabulary
    uses: dict[Expr, Span] = field(default_factory=dict)
    shaping: Shaping | None = None  # if the model has vectors or matrices

    @classmethod
    def of(cls, statements: Statements, given: Collection[str]) -> "Declarations":
        drawn = [drawn_name(draw.variate) for draw in statements.draws]
        observed = Name.of(drawn[-1])
        index = observed.subscript if re.fullmatch("[A-Za-z]", observed.subscript) else ""
        if index:
            drawn[-1] = drawn[-1].replace(f"_{index}", "")
        declared = {*drawn, *given, *map(spelling, statements.known)}
        declared.update(name for restriction in statements.restrictions for name in _subjects(restriction.tree))
        if any(names_a_probability(call, "pi") for draw in statements.draws for call in calls_in(draw.distribution)):
            declared.add("pi")
        symbols = frozenset(name for name in declared if not index or Name.of(name).subscript != index)
        return cls(drawn, index, declared, Vocabulary(symbols, frozenset(index), is_closed=True))

    def drafted(self, tree: Tree, dialect: Dialect) -> Expr:
        """The formula before its names have shapes."""
        if sum(1 for _ in tree.walk()) > _MOST_PARTS:
            raise ReadingError(words("stated.too_many_parts", most=_MOST_PARTS), tree.span)
        expr = unambiguous(tree, dialect, self.vocabulary)
        squares = [name for name in self.vocabulary.symbols if name.endswith("^2")]
        replacements: dict[Basic, Basic] = {Symbol(name[:-2]): Power(Symbol(name), Rational(1, 2)) for name in squares}
        # The observation is one variable, with or without its index.
        observed = self.drawn[-1]
        replacements |= {entry: Symbol(observed) for entry in expr.atoms(Indexed) if name_of(entry) == observed}
        return substitute(expr, replacements)

    def written(self, tree: Tree, dialect: Dialect, is_drawn: bool = True) -> Expr:
        expr = self.drafted(tree, dialect)
        expr = self.shaping.typed(expr, tree.span, is_drawn) if self.shaping else expr
        evaluated(expr, tree.span)
        places = {variable: _place(variable, tree) for variable in variables_of(expr)}
        for variable in sorted(places, key=lambda v: places[v]):
            self.uses.setdefault(variable, places[variable])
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
