"""Means and covariances of formulas in random vectors, reduced to those of the vectors themselves."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Eq, Expr, Mul, S, Symbol

from derivations.checking.interpret.lookup import Lookup
from derivations.checking.interpret.matrices.monomials import Monomial, backwards, monomials
from derivations.checking.page.heads import indices_of
from derivations.checking.prose.independence import Independence
from derivations.checking.prose.names import covers, name_used
from derivations.errors import OutOfReachError
from derivations.families.multivariate import MULTIVARIATE_NORMAL
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.matrices import Dot, Matrix, Norm, Trace, Transpose, is_number
from derivations.terms.nodes import Indicator, Term, term
from derivations.terms.parts import atoms
from derivations.terms.products import dot, transposed
from derivations.terms.symbols import name_of
from derivations.terms.written import plain

Word = tuple[Expr, ...]


class VectorMoments(Struct, frozen=True):
    """It takes polynomials of degree two at most, and raises ``OutOfReachError`` for any other formula.

    ``has_law`` says whether a vector's stated distribution is its own, and not one given a random parameter.
    """

    lookup: Lookup
    expand: Callable[[Expr], Expr]
    random: frozenset[Expr]
    given: tuple[Basic, ...]
    independences: list[Independence]
    has_law: Callable[[Matrix], bool]

    def mean(self, expr: Expr) -> Expr:
        return Add(*(self._at_the_means(each) + self._spread(each) for each in self._terms(expr)))

    def covariance(self, first: Expr, second: Expr) -> Expr:
        """E[f gᵀ] - E[f] E[g]ᵀ, for f and g that are linear in the random vectors."""
        ours, theirs = ([each for each in self._terms(side) if self._degree(each)] for side in (first, second))
        return Add(*(self._spread(f * g.flipped) for f in ours for g in theirs))

    def _terms(self, expr: Expr) -> list[Monomial]:
        terms = monomials(plain(expr), self._is_random)
        for each in terms:
            letters = [letter for word in (each.factors, *each.loops) for letter in word if self._is_random(letter)]
            if self._is_random(each.scale) or not all(isinstance(_name(letter), Matrix) for letter in letters):
                raise _beyond(expr)
        return terms

    def _is_random(self, expr: Expr) -> bool:
        return depends(expr, *self.random)

    def _degree(self, each: Monomial) -> int:
        return sum(self._is_random(letter) for word in (each.factors, *each.loops) for letter in word)

    def _at_the_means(self, each: Monomial) -> Expr:
        def means(word: Word) -> Word:
            return tuple(substitute(f, {_name(f): self._mean(_name(f))}) if self._is_random(f) else f for f in word)

        return replace(each, factors=means(each.factors), loops=tuple(map(means, each.loops))).expr

    def _spread(self, each: Monomial) -> Expr:
        """What a term's mean has beyond its value at the means: any u vᵀ in it gives Cov(u, v)."""
        if self._degree(each) < 2:
            return S.Zero
        fixed = tuple(loop for loop in each.loops if not any(map(self._is_random, loop)))
        loops = [loop for loop in each.loops if loop not in fixed]
        for word, is_closed in self._joined(each.factors, loops) if self._degree(each) == 2 else ():
            for place, (u, v) in enumerate(pairwise(word)):
                if self._is_random(u) and self._is_random(v) and _is_column(u) and _is_column(transposed(v)):
                    word = (*word[:place], self._covariance(u, transposed(v)), *word[place + 2 :])
                    closed = replace(each, loops=(*fixed, word))
                    return (closed if is_closed else replace(each, factors=word, loops=fixed)).expr
        raise _beyond(each.expr)

    def _joined(self, factors: Word, loops: list[Word]) -> Iterator[tuple[Word, bool]]:
        """Ways to write the random part as one product, and whether its trace is meant. One of them has u vᵀ.

        A number may be turned round its join, read backwards, and put wherever a column ends or a row starts.
        """
        turns = [[w[i:] + w[:i] for w in (loop, backwards(loop)) for i in range(len(w))] for loop in loops]
        numbers = [[word for word in some if is_number(Dot(*word))] for some in turns]
        if not loops:
            yield factors, False
        elif len(loops) == 2:
            yield from ((first + second, True) for first in numbers[0] for second in numbers[1])
        elif not any(map(self._is_random, factors)):
            yield from ((word, True) for word in turns[0])
        else:
            (place,) = (i for i, letter in enumerate(factors) if self._is_random(letter))
            place += _is_column(factors[place])
            if _is_column(factors[place - 1]) if place else _is_column(transposed(factors[0])):
                yield from ((factors[:place] + word + factors[place:], False) for word in numbers[0])

    def _mean(self, vector: Matrix) -> Expr:
        if (normal := self._normal(vector)) is not None:
            return normal[0]
        stated = self._stated(vector, lambda x: [term("E", x, given=self.given)])
        return term("E", vector, given=self.given) if stated is None else stated

    def _covariance(self, u: Matrix, v: Matrix) -> Expr:
        if u == v:
            return self._variance(u)
        if u.base == v.base:
            samples = (each for each in self.independences if each.is_sample)
            if not any(covers(member, name_used(u)) for each in samples for member in each.members):
                raise _beyond(term("Cov", u, v))
            is_same = Mul(*(Indicator(Eq(i, j)) for i, j in zip(u.indices, v.indices, strict=True)))
            return is_same * self._variance(u)
        if any(each.separates({name_used(u)}, {name_used(v)}) for each in self.independences):
            return S.Zero
        if (stated := self._stated_covariance(u, v)) is not None:
            return stated
        if (stated := self._stated_covariance(v, u)) is not None:
            return transposed(stated)
        is_in_order = name_of(u) < name_of(v)
        return term("Cov", u, v, given=self.given) if is_in_order else Transpose(term("Cov", v, u, given=self.given))

    def _stated_covariance(self, u: Matrix, v: Matrix) -> Expr | None:
        if (stated := self._formula(term("Cov", u, v, given=self.given))) is not None:
            return stated
        second = self._formula(self._second_moment(u, v))
        return None if second is None else second - dot(self._mean(u), transposed(self._mean(v)))

    def _variance(self, vector: Matrix) -> Expr:
        if (normal := self._normal(vector)) is not None:
            return normal[1]

        def spellings(x: Expr) -> list[Term]:
            return [term(*label, given=self.given) for label in (("Var", x), ("Cov", x), ("Cov", x, x))]

        if (stated := self._stated(vector, spellings)) is not None:
            return stated
        if (stated := self._stated(vector, lambda x: [self._second_moment(x, x)])) is not None:
            return stated - dot(self._mean(vector), transposed(self._mean(vector)))
        return spellings(vector)[0]

    def _second_moment(self, u: Expr, v: Expr) -> Term:
        """E[u vᵀ], as the page spells it."""
        label = term("E", Dot(u, Transpose(v)), given=self.given)
        return next((key for key in self.lookup.table.facts if isinstance(key, Term) and plain(key) == label), label)

    def _normal(self, vector: Matrix) -> tuple[Expr, ...] | None:
        """Its mean and covariance, if the page draws it from a normal distribution."""
        law = self.lookup.law(vector, self.given) if self.has_law(vector) else None
        if law is None or law.family is not MULTIVARIATE_NORMAL:
            return None
        indices = dict(zip(indices_of(law.variate), vector.indices, strict=False))
        return tuple(plain(self.expand(substitute(value, indices))) for value in law.positional)

    def _stated(self, vector: Matrix, labels: Callable[[Expr], list[Term]]) -> Expr | None:
        """What the page gives for a moment of x_j, though it may say so of x_i."""
        others = map(Symbol, "ijknt") if len(vector.indices) == 1 else ()
        for renaming in [{}, *({index: vector.indices[0]} for index in others)]:
            for label in labels(substitute(vector, {old: new for new, old in renaming.items()})):
                if (value := self._formula(label)) is not None:
                    return substitute(value, renaming)
        return None

    def _formula(self, label: Term) -> Expr | None:
        """Nothing that is worked out from the statement's own moment can vouch for it."""
        lookup = self.lookup
        fact = lookup.choose(label, lookup.table.definitions(label, lookup.at, may_follow=False))
        zero = lookup.table.assumption(label, lookup.at)  # E[ε] = 0 is part of a model, and no special case
        if fact is None and zero and zero.value == 0:
            return S.Zero
        return None if fact is None else plain(lookup.body(fact, self.expand))


def is_about_vectors(expr: Basic, random: frozenset[Expr]) -> bool:
    """Whether a matrix, or a number made of matrices, is random in it."""
    return not is_number(expr) or any(depends(part, *random) for part in atoms(expr, Matrix, Dot, Trace, Norm))


def _name(letter: Expr) -> Expr:
    return letter.args[0] if isinstance(letter, Transpose) else letter


def _is_column(letter: Expr) -> bool:
    return isinstance(letter, Matrix) and letter.shape[1] == 1


def _beyond(expr: Expr) -> OutOfReachError:
    return OutOfReachError(words("matrix_step.higher_moment", formula=spelt(expr)))
