"""Whether a model has vectors or matrices. If it has none, ``p^T`` is a power, ``I`` a number and ``a'`` a name."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from derivations.families.family import Rank
from derivations.reading.formulas.calls import MATRIX_FUNCTIONS
from derivations.reading.models.parts.distributions import calls_in, family_of
from derivations.reading.models.structure.groups import Typed
from derivations.reading.names.names import spelling
from derivations.reading.syntax.place import Span
from derivations.reading.syntax.tree import (
    Group,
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
from derivations.terms.symbols import Name

_PRIME = re.compile(r"['′’]|\\prime")


class MatrixNotation(Typed, dict=True):
    @cached_property
    def has_matrices(self) -> bool:
        return self._has_other_signs or bool(self._transposing_primes)

    def with_transposes(self, tree: Tree) -> Tree:
        """The tree with w^⊤ for each w' that is a transpose."""
        base, below, above = scripts_of(tree)
        if tree.span in self._transposing_primes and isinstance(base, Word):
            name = replace(base, text=base.text.removesuffix("prime"))
            transposed = Scripted(tree.span, name, below, Word(tree.span, "⊤"))
            return Scripted(tree.span, Group(tree.span, "(", transposed, ")"), None, above) if above else transposed
        return tree.with_children(map(self.with_transposes, tree.children))

    @cached_property
    def _has_other_signs(self) -> bool:
        calls = (call for draw in self.statements.draws for call in calls_in(draw.distribution))
        families = (family_of(head, brackets) for _, head, brackets in calls)
        heads = (head for part in self.parts for head, after in pairwise(factors_of(part)) if isinstance(after, Group))
        return (
            any(family and family.rank is not Rank.NUMBER for family in families)
            or any(word_of(head) in MATRIX_FUNCTIONS.keys() - self.declarations.declared for head in heads)
            or bool(self.statements.spaces)
            or self._has_transposes()
            or any(self._vector_signs())
        )

    @cached_property
    def _products(self) -> dict[Span, Run]:
        """The product that each factor is in, by the factor's place."""
        return {item.span: part for part in self.parts if isinstance(part, Run) for item in part.items}

    def _has_transposes(self) -> bool:
        raised = [part for part in self.parts if isinstance(part, Scripted) and isinstance(part.above, Word)]
        powers = [part for part in raised if word_of(part.above) == "T"]
        is_only_raised = "T" not in self.declarations.declared and len(powers) == self.uses["T"]
        return any(word_of(part.above) in ("⊤", "′") for part in raised) or (
            is_only_raised and any(map(self._may_be_transposed, powers))
        )

    def _may_be_transposed(self, power: Scripted) -> bool:
        """0.5^T and (1 - p)^T are powers, and so is p^T on its own if the model says what p is."""
        name = word_of(power.base)
        if name == "e" or any(isinstance(part, Number) for part in power.base.walk()):
            return False
        factors = factors_of(self._products.get(power.span, power))
        is_alone = factors[-1] is power and not any(map(self._is_indexed, factors))
        return not (is_alone and name.islower() and spelling(power) in self.declarations.declared)

    @cached_property
    def _transposing_primes(self) -> set[Span]:
        """The places of w' in ``w' x_n`` and of A' in ``A S A'``."""
        bases = {id(part.base) for part in self.parts if isinstance(part, Scripted)}
        primed = [part for part in self.parts if id(part) not in bases and self._is_primed(part)]
        # Where one prime is plainly part of a name, so are the others.
        if not all(map(self._may_transpose, primed)):
            return set()
        return {name.span for name in primed if not self._is_coefficient(name)}

    def _is_primed(self, tree: Tree) -> bool:
        return "prime" in Name.of(word_of(tree)).accents and bool(_PRIME.search(tree.span.of(self.text)))

    def _may_transpose(self, primed: Tree) -> bool:
        factors = [item for item in factors_of(self._products.get(primed.span, primed)) if not is_mark(item, "·")]
        if self._has_other_signs and _unprimed(primed) in map(spelling, factors):
            return True
        return any(left is primed and _is_operand(right) for left, right in pairwise(factors))

    def _is_coefficient(self, primed: Tree) -> bool:
        """Whether the model is about this name, or multiplies it by a constant with a sign: ``lambda' * t``."""
        if spelling(primed) in self.declarations.declared:
            return True
        if self._has_other_signs and _unprimed(primed) in self.declarations.declared:
            return False
        run = self._products[primed.span]
        has_sign = any(is_mark(item, "·") for item in run.items)
        return has_sign and not any(self._is_indexed(item) or word_of(item).isupper() for item in run.items)

    def _is_indexed(self, tree: Tree) -> bool:
        return word_of(scripts_of(tree).below) in self.declarations.vocabulary.indices

    def _vector_signs(self) -> Iterator[bool]:
        """Bold letters, except as a family's vector of categories, and the identity in a variance such as v*I."""
        for family, brackets in self.scalar_calls(self.statements.draws):
            yield any(isinstance(part, Word) and self._is_bold(part) for part in brackets.walk())
            spread = items_of(brackets.content)[-1]
            *others, last = factors_of(spread.sides[-1] if isinstance(spread, Relation) else spread)
            if family == "Normal" and others and "I" not in self.declarations.declared:
                yield isinstance(last, Word) and last.text == "I"

    def _is_bold(self, word: Word) -> bool:
        return word.bold or any("BOLD" in unicodedata.name(letter, "") for letter in word.span.of(self.text))


def _unprimed(tree: Tree) -> str:
    return spelling(tree).replace("prime", "", 1)


def _is_operand(tree: Tree) -> bool:
    return isinstance(tree, Group | Postfix) or bool(word_of(tree))
