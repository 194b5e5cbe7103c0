"""Groups, which a model cannot have, and whose notation would otherwise pass for something else.

``theta_j`` would be one name and ``mu[g_n]`` a product. Each is refused, with the way to write it.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from derivations.phrases import Phrase, words
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.models.declarations import Declarations
from derivations.reading.models.distributions import calls_in
from derivations.reading.models.statements import Draw, Statements
from derivations.reading.names.names import label_of, spelling, unbracketed
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Number,
    Relation,
    Run,
    Scripted,
    Tree,
    Word,
    factors_of,
    items_of,
    scripts_of,
    word_of,
)
from derivations.terms.symbols import GREEK, Name

_WITHOUT_GROUPS = words("unsupported.groups")
# Letters that stand for indices, and not for a word such as min or obs: j, ij, nk, 1i, g,r and z_n.
_INDICES = re.compile(r"[ijk]|ijkl?|[ijkngtz]{2}|\d+[ijknt]|[ijknt]\d+|\w(?:[,_]\w)+")
_FUNCTIONS = ("Gamma", "Phi", "psi", "B")

Fault = tuple[Span, Phrase]  # the phrase has a gap for the text at that place


def refuse_groups(model: "Typed") -> None:
    for span, cause in chain(model.entries(), model.other_indices()):
        raise ReadingError(words(cause.key, **cause.gaps, text=span.of(model.text), groups=_WITHOUT_GROUPS), span)


@dataclass
class Typed:
    """A model as it was typed. ``given`` are the names that have values from elsewhere."""

    text: str
    statements: Statements
    declarations: Declarations
    given: Collection[str]

    @cached_property
    def valued(self) -> set[str]:
        """The names that are given numbers."""
        items = (item for restriction in self.statements.restrictions for item in items_of(restriction.tree))
        equations = (item for item in items if isinstance(item, Relation) and item.signs == ("=",))
        return {*self.given, *(spelling(equation.sides[0]) for equation in equations)}

    @cached_property
    def parts(self) -> list[Tree]:
        """Every part of every distribution's arguments."""
        calls = (call for draw in self.statements.draws for call in calls_in(draw.distribution))
        return [part for _, _, brackets in calls for part in brackets.walk()]

    @cached_property
    def uses(self) -> Counter[str]:
        """How often each word occurs, other than as a whole subscript."""
        subscripts = (below for part in self.parts if isinstance(below := scripts_of(part).below, Word))
        written = (part for part in self.parts if isinstance(part, Word))
        return Counter(word.text for word in written) - Counter(word.text for word in subscripts)

    def scalar_calls(self, draws: Iterable[Draw]) -> Iterator[tuple[str, Group]]:
        """The name and the brackets of each distribution that takes no vector of categories."""
        for draw in draws:
            for _, head, brackets in calls_in(draw.distribution):
                family = FAMILY_NAMES.get(word_of(head))
                if not (family and family.has_categories):
                    yield family.name if family else "", brackets

    def entries(self) -> Iterator[Fault]:
        """``mu[g_n]``, ``mu[1]`` and ``mu_{z_n}``"""
        cause = words("unsupported.entry")
        for part in self.parts:
            if word_of(part) and (below := scripts_of(part).below) and self.is_group_label(below):
                yield part.span, cause
            for head, brackets in pairwise(factors_of(part)):
                if self.is_variable(head) and _holds_indices(brackets):
                    is_own = isinstance(head, Word) and self.declarations.index == spelling(brackets.children[0]) != ""
                    own = words("unsupported.own_index", name=head.span.of(self.text), index=self.declarations.index)
                    yield head.span.through(brackets.span), own if is_own else cause

    def is_group_label(self, subscript: Tree) -> bool:
        """Whether it is z_n, g(n) or g[n], or a g that the model states and uses only in subscripts."""
        if isinstance(subscript, Scripted | Run) and label_of(subscript) is None:
            return any(_is_word(part, self.declarations.index) for part in subscript.walk())
        name = spelling(subscript)
        is_stated = name in self.declarations.drawn[:-1] or name in map(spelling, self.statements.known)
        return isinstance(subscript, Word) and is_stated and not self.uses[name]

    def is_variable(self, tree: Tree) -> bool:
        name = word_of(tree)
        is_letter = (len(name) == 1 or name in GREEK) and name not in _FUNCTIONS
        return scripts_of(tree).above is None and (is_letter or spelling(tree) in self.declarations.declared)

    def other_indices(self) -> Iterator[Fault]:
        """Names in the observation's distribution with a subscript that varies, and is not just the index."""
        observation, observed = self.statements.draws[-1], self.declarations.drawn[-1]
        own = Name.of(spelling(observation.variate)).subscript
        known = set(map(spelling, self.statements.known))
        summed = {word_of(inner) for part in self.parts if word_of(part) in ("∑", "∏") for inner in part.walk()}
        for part in (part for _, brackets in self.scalar_calls([observation]) for part in brackets.walk()):
            name = spelling(part) if isinstance(part, Scripted) else ""
            stem, subscript = Name.of(name).stem, Name.of(name).subscript
            if subscript in ("", self.declarations.index, *summed) or name in (*self.valued, observed):
                continue
            span = part.span if scripts_of(part).above is None else self.without_power(part.span)
            if not _letters(own) and subscript in ("i", "n") and name in known:
                yield span, words("unsupported.lacking_index", observed=observed, index=subscript, name=stem)
            elif _varies_with(subscript, own):
                column = stem + "".join(filter(str.isdigit, subscript))
                yield span, words("unsupported.second_index", name=column, index=self.declarations.index or "n")

    def without_power(self, span: Span) -> Span:
        name = re.match(r"[^^]*_[^^]*", span.of(self.text))
        return Span(span.start, span.start + name.end()) if name else span


def _varies_with(subscript: str, observed: str) -> bool:
    """Whether a subscript is an index beside the observation's: j beside i or ij, and g beside gr, but not x or obs."""
    letters, indices = _letters(subscript), _letters(observed)
    if len(indices) == 2 and len(letters) == 1 and letters < indices:
        return True
    if not (indices and (len(observed) == 1 or _INDICES.fullmatch(observed))):
        return False
    return subscript in indices or bool(_INDICES.fullmatch(subscript) and letters & (indices | set("ijk")))


def _letters(subscript: str) -> set[str]:
    return set(filter(str.isalpha, subscript))


def _is_word(tree: Tree, text: str) -> bool:
    return isinstance(tree, Word) and tree.text == text


def _holds_indices(tree: Tree) -> bool:
    """Square brackets are for grouping only around something that needs it."""
    if not (isinstance(tree, Group) and tree.opener == "["):
        return False
    content = unbracketed(tree.content)
    is_name = bool(word_of(content)) and scripts_of(content).above is None
    is_nested = len(factors := factors_of(content)) == 2 and _holds_indices(factors[1])
    return is_name or is_nested or isinstance(content, Number | Listing)
