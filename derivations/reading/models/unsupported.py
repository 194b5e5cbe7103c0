"""Groups and matrices, which a model cannot have, and whose notation would otherwise pass for something else.

``theta_j`` would be one name, ``mu[g_n]`` a product and ``w^T`` a power. Each is refused, with the way to write it.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from derivations.phrases import Phrase, words
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.models.declarations import Declarations
from derivations.reading.models.distributions import WITHOUT_MATRICES, calls_in
from derivations.reading.models.statements import Draw, Statements
from derivations.reading.names.names import label_of, spelling, unbracketed
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Number,
    Postfix,
    Relation,
    Run,
    Scripted,
    Tree,
    Word,
    factors_of,
    is_mark,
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


def refuse_unsupported(text: str, statements: Statements, declarations: Declarations, given: Collection[str]) -> None:
    valued = {*given}.union(
        spelling(item.sides[0])
        for restriction in statements.restrictions
        for item in items_of(restriction.tree)
        if isinstance(item, Relation) and item.signs == ("=",)
    )
    model = _Typed(text, statements, declarations, valued)
    for span, cause in chain(
        model.transposes(), model.primes(), model.vectors(), model.entries(), model.other_indices()
    ):
        gaps = {"text": span.of(text), "matrices": WITHOUT_MATRICES, "groups": _WITHOUT_GROUPS}
        raise ReadingError(words(cause.key, **cause.gaps, **gaps), span)


@dataclass
class _Typed:
    """A model as it was typed. ``valued`` are the names that are given numbers."""

    text: str
    statements: Statements
    declarations: Declarations
    valued: set[str]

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

    @cached_property
    def products(self) -> dict[Span, Run]:
        """The product that each factor is in, by the factor's place."""
        return {item.span: part for part in self.parts if isinstance(part, Run) for item in part.items}

    def scalar_calls(self, draws: Iterable[Draw]) -> Iterator[tuple[str, Group]]:
        """The name and the brackets of each distribution that takes no vector of categories."""
        for draw in draws:
            for _, head, brackets in calls_in(draw.distribution):
                family = FAMILY_NAMES.get(word_of(head))
                if not (family and family.has_categories):
                    yield family.name if family else "", brackets

    def transposes(self) -> Iterator[Fault]:
        raised = [part for part in self.parts if isinstance(part, Scripted) and isinstance(part.above, Word)]
        yield from ((part.span, words("unsupported.transpose")) for part in raised if word_of(part.above) == "⊤")
        powers = [part for part in raised if word_of(part.above) == "T"]
        if "T" not in self.declarations.declared and len(powers) == self.uses["T"]:
            cause = words("unsupported.transpose_or_power")
            yield from ((power.span, cause) for power in powers if self.may_be_transposed(power))

    def primes(self) -> Iterator[Fault]:
        """``w' x_n``"""
        pairs = (pairwise(item for item in factors_of(part) if not is_mark(item, "·")) for part in self.parts)
        multiplied = [left for product in pairs for left, right in product if _is_operand(right)]
        primed = [part for part in self.parts if isinstance(part, Word) and self.is_primed(part)]
        # Where one prime is plainly part of a name, so are the others.
        if len(primed) == len(firsts := [left for left in multiplied if self.is_primed(left)]):
            yield from (
                (first.span, words("unsupported.transpose")) for first in firsts if not self.is_coefficient(first)
            )

    def may_be_transposed(self, power: Scripted) -> bool:
        """0.5^T and (1 - p)^T are powers, and so is p^T on its own if the model says what p is."""
        name = word_of(power.base)
        if name == "e" or any(isinstance(part, Number) for part in power.base.walk()):
            return False
        factors = factors_of(self.products.get(power.span, power))
        is_alone = factors[-1] is power and not any(map(self.is_indexed, factors))
        return not (is_alone and name.islower() and spelling(power) in self.declarations.declared)

    def is_primed(self, tree: Tree) -> bool:
        return "prime" in Name.of(word_of(tree)).accents and bool(re.search(r"['′’]|\\prime", tree.span.of(self.text)))

    def is_coefficient(self, primed: Tree) -> bool:
        """Whether the model is about this name, or multiplies it by a constant with a sign: ``lambda' * t``."""
        if spelling(primed) in self.declarations.declared:
            return True
        run = self.products[primed.span]
        has_sign = any(is_mark(item, "·") for item in run.items)
        return has_sign and not any(self.is_indexed(item) or word_of(item).isupper() for item in run.items)

    def is_indexed(self, tree: Tree) -> bool:
        return bool(self.declarations.index) and word_of(scripts_of(tree).below) == self.declarations.index

    def vectors(self) -> Iterator[Fault]:
        """Bold letters, except as a family's vector of categories, and the identity in a variance such as v*I."""
        for family, brackets in self.scalar_calls(self.statements.draws):
            for word in (part for part in brackets.walk() if isinstance(part, Word) and self.is_bold(part)):
                yield self.with_font(word.span), words("unsupported.bold")
            spread = items_of(brackets.content)[-1]
            *others, last = factors_of(spread.sides[-1] if isinstance(spread, Relation) else spread)
            if family == "Normal" and others and _is_word(last, "I") and "I" not in self.declarations.declared:
                yield last.span, words("unsupported.identity")

    def is_bold(self, word: Word) -> bool:
        return word.bold or any("BOLD" in unicodedata.name(letter, "") for letter in word.span.of(self.text))

    def with_font(self, letter: Span) -> Span:
        r"""The place of all of \mathbf{w}, from that of its w."""
        font = re.search(r"\\[a-z]+\s*(\{?)\s*$", self.text[: letter.start])
        return Span(font.start(), letter.end + len(font[1])) if font else letter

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


def _is_operand(tree: Tree) -> bool:
    return isinstance(tree, Group | Postfix) or bool(word_of(tree))


def _holds_indices(tree: Tree) -> bool:
    """Square brackets are for grouping only around something that needs it."""
    if not (isinstance(tree, Group) and tree.opener == "["):
        return False
    content = unbracketed(tree.content)
    is_name = bool(word_of(content)) and scripts_of(content).above is None
    is_nested = len(factors := factors_of(content)) == 2 and _holds_indices(factors[1])
    return is_name or is_nested or isinstance(content, Number | Listing)
