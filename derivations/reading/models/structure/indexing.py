"""The indices in a model's text, brought to one form before any formula is read.

``mu[k]`` becomes ``mu_k``. In ``mu[z_n]``, ``mu_{z_n}`` and ``mu_{z(n)}``, the label becomes one word, ``z[n]``, which
the reader of formulas then takes for an index like any other.
"""

from msgspec import Struct, field
from msgspec.structs import replace

from derivations.phrases import Phrase, words
from derivations.reading.formulas.calls import FUNCTION_NAMES
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.models.parts.distributions import IMPROPER
from derivations.reading.models.parts.statements import Statements
from derivations.reading.names.names import label_of, spelling, unbracketed
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Mark,
    Negated,
    Number,
    Run,
    Scripted,
    Tree,
    Word,
    factors_of,
    items_of,
    run_of,
    scripts_of,
    terms_of,
    word_of,
)

_CALLED = {"density", "mass", "Discrete", *IMPROPER, *FUNCTION_NAMES, *FAMILY_NAMES}
_OPERATORS = {"∑": "Sigma", "∏": "Pi"}


class Label(Struct, frozen=True):
    """A variable in the place of an index. Each of its own places is a letter or another label."""

    name: str
    places: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}[{','.join(self.places)}]"


class Indexing(Struct):
    """``letters`` are written as indices, and ``tables`` are the names from which a label picks, with their ranks."""

    text: str
    stated: dict[str, str]  # each name that is drawn or known, with any letter that is its subscript there
    drawn: set[str]  # the words before each '~' but the last
    letters: set[str] = field(default_factory=set)
    labels: dict[str, Label] = field(default_factory=dict)
    tables: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, statements: Statements) -> "Indexing":
        heads = [factors_of(tree) for tree in (*statements.known, *(draw.variate for draw in statements.draws))]
        stated = {spelling(head[0]): "" for head in heads}
        for head, *rest in heads:
            below = rest[0].content if rest and isinstance(rest[0], Group) else scripts_of(head).below
            if isinstance(below, Word) and len(below.text) == 1:
                stated[spelling(head) if rest else word_of(head)] = below.text
        return cls(text, stated, {word_of(factors_of(draw.variate)[0]) for draw in statements.draws[:-1]})

    def statements(self, statements: Statements) -> Statements:
        draws = [
            replace(
                draw,
                variate=self._rewritten(draw.variate),
                distribution=self._rewritten(draw.distribution),
                support=draw.support and self._rewritten(draw.support),
            )
            for draw in statements.draws
        ]
        for draw in draws:
            if any(word_of(part) in self.labels for part in draw.variate.walk()):
                raise self._fault(words("unsupported.picked_variate", name=word_of(draw.variate)), draw.variate.span)
        return replace(
            statements,
            draws=draws,
            restrictions=[replace(each, tree=self._rewritten(each.tree)) for each in statements.restrictions],
            known=list(map(self._rewritten, statements.known)),
            spaces=[replace(space, names=tuple(map(self._rewritten, space.names))) for space in statements.spaces],
        )

    def _rewritten(self, tree: Tree) -> Tree:
        base, below, above = scripts_of(tree)
        if isinstance(base, Word) and below and any(map(_is_label, _places_in(below))):
            return self._entry(base, below, above, tree.span)
        if not isinstance(tree, Run):
            return tree.with_children(map(self._rewritten, tree.children))
        done: list[Tree] = []
        for item in tree.items:
            brackets, below, above = scripts_of(item)
            if done and (isinstance(item, Mark) or _holds_indices(brackets)):
                done[-1] = _as_letter(done[-1])
            if done and below is None and _holds_indices(brackets) and self._is_indexed(done[-1], brackets):
                head = done.pop()
                word, _, square = scripts_of(head)
                assert isinstance(word, Word)
                name = replace(word, text=spelling(head))
                done.append(self._entry(name, brackets.children[0], above or square, head.span.through(item.span)))
            elif done and self._is_shifted(brackets) and self._is_indexed(done[-1], brackets):
                cause = words("unsupported.shifted", name=spelling(done[-1]))
                raise self._fault(cause, done[-1].span.through(item.span))
            else:
                done.append(self._rewritten(item))
        return replace(tree, items=tuple(done)) if done[1:] else run_of(tuple(done))

    def _entry(self, name: Word, below: Tree, above: Tree | None, span: Span) -> Tree:
        places = tuple(Word(below.span, place) for place in self._places(name.text, below, span))
        subscript = Listing(below.span, places, (",",) * (len(places) - 1)) if places[1:] else places[0]
        return Scripted(span, name, subscript, above and self._rewritten(above))

    def _places(self, name: str, subscript: Tree, span: Span) -> tuple[str, ...]:
        places = tuple(self._place(name, tree, span) for tree in _places_in(subscript))
        if any(place in self.labels for place in places):
            self.tables.setdefault(name, len(places))
        return places

    def _place(self, name: str, tree: Tree, span: Span) -> str:
        if _is_label(tree):
            head, *brackets = factors_of(tree)
            stem = spelling(head) if brackets else word_of(head)
            label = Label(stem, self._places(stem, brackets[0].children[0] if brackets else tree.children[1], span))
        elif isinstance(tree, Word) and tree.text in self.stated and tree.text not in self.stated.values():
            if not self.stated[tree.text]:
                raise self._fault(words("unsupported.bare_label", name=name, label=tree.text), span)
            label = Label(tree.text, (self.stated[tree.text],))
            self.letters.update(label.places)
        elif isinstance(tree, Word) and len(tree.text) == 1 and tree.text.isascii():
            self.letters.add(tree.text)
            return tree.text
        elif isinstance(tree, Number):
            raise self._fault(words("unsupported.numbered_entry", name=name, number=tree.digits), span)
        else:
            raise self._fault(words("unsupported.entry", name=name), span)
        self.labels[str(label)] = label
        return str(label)

    def _is_shifted(self, brackets: Tree) -> bool:
        """[z_n + 1] for a z that is drawn, or [n - 1], which would pass for a factor."""
        terms = terms_of(brackets.content) if isinstance(brackets, Group) and brackets.opener == "[" else ()
        names = [term for term in terms if not isinstance(term.operand if isinstance(term, Negated) else term, Number)]
        if len(terms) != 2 or len(names) != 1:
            return False
        is_letter = isinstance(names[0], Word) and names[0].text in set(self.stated.values()) - self.stated.keys()
        return is_letter or (_is_label(names[0]) and word_of(factors_of(names[0])[0]) in self.drawn)

    def _is_indexed(self, head: Tree, brackets: Tree) -> bool:
        """Whether the brackets hold the indices of a variable, and neither a function's arguments nor a factor."""
        name, above, content = spelling(head), scripts_of(head).above, brackets.children[0]
        is_surely_index = _is_label(content) or spelling(content) in self.stated.values()
        if not (name and name.isascii()) or "[" in name or (above and not (label_of(above) == "2" and is_surely_index)):
            return False
        if name == "B":
            return not isinstance(content, Listing)
        return name not in _CALLED or name in self.stated or name in ("C", "beta")

    def _fault(self, cause: Phrase, span: Span) -> ReadingError:
        return ReadingError(words(cause.key, **cause.gaps, text=span.of(self.text)), span)


def _as_letter(tree: Tree) -> Tree:
    """The Σ of Σ[z_n] or of Σ/z_n, which the parser takes for a sum."""
    is_letter = isinstance(tree, Word) and tree.text in _OPERATORS and not tree.upright
    return Word(tree.span, _OPERATORS[word_of(tree)]) if is_letter else tree


def _places_in(subscript: Tree) -> tuple[Tree, ...]:
    """Commas part them, and in a subscript such as g_n h_n so do blanks."""
    items = items_of(unbracketed(subscript))
    is_spaced = isinstance(items[0], Run) and not items[1:] and all(map(_is_label, factors_of(items[0])))
    return factors_of(items[0]) if is_spaced else items


def _is_label(tree: Tree) -> bool:
    """As z_n, z(n) and z[n] are."""
    head, *rest = factors_of(tree)
    _, below, above = scripts_of(head)
    if not word_of(head) or above:
        return False
    if rest:
        return len(rest) == 1 and isinstance(rest[0], Group) and rest[0].opener in ("(", "[")
    return below is not None and not isinstance(below, Number)


def _holds_indices(tree: Tree) -> bool:
    """Square brackets are for grouping only around something that needs it."""
    if not (isinstance(tree, Group) and tree.opener == "["):
        return False
    content = unbracketed(tree.content)
    is_name = bool(word_of(content)) and scripts_of(content).above is None
    is_nested = len(factors := factors_of(content)) == 2 and _holds_indices(factors[1])
    return is_name or is_nested or isinstance(content, Number | Listing)
