"""Groups in a notation that the language lacks, which would otherwise pass for something else.

Beside ``y_ij``, ``theta_j`` would be one name, and so would ``mu_z``. Each is refused, with the way to write it.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain

from msgspec import Struct

from derivations.families.discrete import CATEGORICAL
from derivations.phrases import Phrase, words
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.models.parts.distributions import calls_in
from derivations.reading.models.parts.statements import Draw, Statements
from derivations.reading.models.structure.declarations import Declarations, drawn_name
from derivations.reading.names.names import spelling
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Relation,
    Scripted,
    Tree,
    Word,
    items_of,
    scripts_of,
    word_of,
)
from derivations.terms.symbols import Name

# Letters that stand for indices, and not for a word such as min or obs: j, ij, nk, 1i, g,r and z_n.
_INDICES = re.compile(r"[ijk]|ijkl?|[ijkngtz]{2}|\d+[ijknt]|[ijknt]\d+|\w(?:[,_]\w)+")

Fault = tuple[Span, Phrase]  # the phrase has a gap for the text at that place


def refuse_groups(model: "Typed") -> None:
    for span, cause in chain(model.bare_labels(), *map(model.other_indices, model.observations)):
        raise ReadingError(words(cause.key, **cause.gaps, text=span.of(model.text)), span)


class Typed(Struct, dict=True):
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

    @property
    def observations(self) -> list[Draw]:
        pairs = zip(self.statements.draws, self.declarations.drawn, strict=True)
        return [draw for draw, name in pairs if name in self.declarations.samples]

    def bare_labels(self) -> Iterator[Fault]:
        """``mu_z``, where the model states a z and uses it only in subscripts."""
        declarations = self.declarations
        stated = {*declarations.drawn, *map(spelling, self.statements.known)} - declarations.vocabulary.indices
        for draw, name in zip(self.statements.draws, declarations.drawn, strict=True):
            is_label = any(FAMILY_NAMES.get(word_of(head)) is CATEGORICAL for _, head, _ in calls_in(draw.distribution))
            is_own_mark = any(word_of(scripts_of(part).below) == name for part in draw.distribution.walk())
            if name in declarations.samples and (is_own_mark or not is_label or draw is self.observations[-1]):
                stated.discard(name)
        stated -= {label.name for label in declarations.indexing.labels.values()}
        for part in self.parts:
            below = scripts_of(part).below
            if word_of(part) and isinstance(below, Word) and below.text in stated and not self.uses[below.text]:
                yield part.span, words("unsupported.bare_label", name=word_of(part), label=below.text)

    def other_indices(self, observation: Draw) -> Iterator[Fault]:
        """Names in an observation's distribution with a subscript that varies, and is none of the model's indices."""
        observed = self.declarations.bare(drawn_name(observation.variate))
        own, indices = Name.of(spelling(observation.variate)).subscript, self.declarations.vocabulary.indices
        if len(self.declarations.indices[observed]) > 1:
            yield observation.variate.span, words("unsupported.two_indices", name=observed)
        known = set(map(spelling, self.statements.known))
        summed = {word_of(inner) for part in self.parts if word_of(part) in ("∑", "∏") for inner in part.walk()}
        for part in (part for _, brackets in self.scalar_calls([observation]) for part in brackets.walk()):
            name = spelling(part) if isinstance(part, Scripted) else ""
            stem, subscript = Name.of(name).stem, Name.of(name).subscript
            is_entry = any(word_of(place) in indices for place in items_of(scripts_of(part).below or part)[-1:])
            is_entry = is_entry and (word_of(part) in self.declarations.indexing.tables or "," not in subscript)
            if is_entry or subscript in ("", *summed) or name in (*self.valued, observed):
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
