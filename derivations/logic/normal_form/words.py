"""The normal form of a matrix: a sum of words, each a product of letters in order, with numbers as coefficients.

A letter is a named matrix or its transpose, a unit vector, a sum over a range that cannot be split, or an inverse.
An inverse is known by one rule: times its matrix, it is I. Any part of a word that is 1 × 1 is a number, and leaves it.
A number, a trace or a determinant that cannot be reduced is an atom of the polynomials.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import count
from operator import mul

from sympy import Add, Eq, Expr, Mul, Piecewise, S, Sum, Symbol

from derivations.errors import OutOfReachError
from derivations.logic.normal_form.atoms import Atoms
from derivations.logic.normal_form.polynomial import ONE, ZERO, Polynomial, rank
from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.matrices import (
    Determinant,
    Diagonal,
    Dot,
    Entry,
    Identity,
    Inverse,
    Matrix,
    Norm,
    Ones,
    Stack,
    Structure,
    Trace,
    Transpose,
    Unit,
    is_number,
    shape_of,
)
from derivations.terms.nodes import Indicator
from derivations.terms.products import is_definite, is_square_form
from derivations.terms.written import Factors, Terms, plain

Word = tuple[Expr, ...]  # the empty word is I
Form = dict[Word, Polynomial]


class Words:
    """``polynomial`` gives the normal form of a number."""

    def __init__(self, atoms: Atoms, polynomial: Callable[[Expr], Polynomial]) -> None:
        self._atoms, self._polynomial = atoms, polynomial
        self._forms: dict[tuple[Expr, bool], Form] = {}
        self._numbers: dict[Expr, Polynomial] = {}
        self._rules: dict[Expr, tuple[Word, Form]] = {}  # for (w + rest)⁻¹, the word w and the rest

    def number(self, expr: Expr) -> Polynomial:
        """The value of a node that makes a number of matrices."""
        if expr not in self._numbers:
            self._numbers[expr] = self._number(expr)
        return self._numbers[expr]

    def _number(self, expr: Expr) -> Polynomial:
        if not is_number(expr):
            raise OutOfReachError("a matrix is no number")
        operand = expr.args[0]
        match expr:
            case Dot():
                value = self._product(map(self._form, expr.args)).get((), ZERO)
            case Trace():
                value = self._trace(self._form(operand), shape_of(operand)[0])
            case Determinant():
                value = self._determinant(self._form(operand), shape_of(operand)[0])
            case Norm():
                return self._polynomial(Trace(Dot(Transpose(operand), operand)) ** S.Half)
            case Entry():
                (rows, columns), (_, i, j) = shape_of(operand), expr.args
                left, right = (S.One if size == 1 else Unit(at, size) for at, size in ((i, rows), (j, columns)))
                return self._polynomial(Dot(Transpose(left), operand, right))
            case Transpose() | Inverse():
                return self._polynomial(operand if isinstance(expr, Transpose) else 1 / operand)
            case _:
                raise OutOfReachError(f"{type(expr).__name__} has no normal form")
        if is_square_form(plain(expr), self._is_positive):
            self._atoms.nonnegative += [value] if len(value.terms) == 1 else []
            self._atoms.note_nonnegative(value)
        return value

    def _form(self, expr: Expr, flipped: bool = False) -> Form:
        """The form of the matrix or, if ``flipped``, of its transpose."""
        if (expr, flipped) not in self._forms:
            self._atoms.spend(1)
            self._forms[expr, flipped] = self._build(expr, flipped)
        return self._forms[expr, flipped]

    def _build(self, expr: Expr, flipped: bool) -> Form:
        if is_number(expr):
            return self._added([((), self._polynomial(expr))])
        match expr:
            case Matrix() | Unit() | Identity():
                return self._letter(expr, flipped)
            case Transpose():
                return self._form(expr.args[0], not flipped)
            case Inverse():
                return self._inverse(self._form(expr.args[0], flipped), shape_of(expr)[0])
            case Add() | Terms():
                return self._added(term for arg in expr.args for term in self._form(arg, flipped).items())
            case Dot() | Mul() | Factors():
                return self._product(self._form(arg, flipped) for arg in (expr.args[::-1] if flipped else expr.args))
            case Sum():
                return self._sum(expr, flipped)
            case Piecewise():
                return self._form(_case_by_case(expr), flipped)
        return self._form(_entry_by_entry(expr), flipped)

    def _letter(self, expr: Expr, flipped: bool) -> Form:
        if isinstance(expr, Identity):
            return {(): ONE}
        indices = expr.indices if isinstance(expr, Matrix) else expr.args[:1]
        letter = substitute(expr, {i: self._atoms.expanded(self._polynomial(i)).written() for i in indices})
        structure = expr.structure if isinstance(expr, Matrix) else Structure.GENERAL
        if flipped and structure is Structure.ORTHOGONAL:
            return self._form(Inverse(letter))
        return {(Transpose(letter) if flipped and not structure.is_symmetric else letter,): ONE}

    def _added(self, terms: Iterable[tuple[Word, Polynomial]]) -> Form:
        form: Form = {}
        for word, coefficient in terms:
            form[word] = form.get(word, ZERO) + coefficient
        return {word: coefficient for word, coefficient in form.items() if not self._atoms.is_zero(coefficient)}

    def _product(self, factors: Iterable[Form]) -> Form:
        def times(left: Form, right: Form) -> Form:
            self._atoms.spend(len(left) * len(right))
            return self._reduced((u + v, a * b) for u, a in left.items() for v, b in right.items())

        return reduce(times, factors)

    def _reduced(self, terms: Iterable[tuple[Word, Polynomial]]) -> Form:
        waiting, done = list(terms), []
        while waiting:
            word, coefficient = waiting.pop()
            self._atoms.spend(1)
            if (rewritten := self._cancelled(word)) is None and (rewritten := self._without_number(word)) is None:
                done.append((word, coefficient))
            else:
                waiting += [(other, coefficient * factor) for other, factor in rewritten]
        return self._added(done)

    def _cancelled(self, word: Word) -> list[tuple[Word, Polynomial]] | None:
        """w (w + rest)⁻¹ is I - rest (w + rest)⁻¹, and likewise on the other side."""
        for place, letter in enumerate(word):
            if letter in self._rules:
                leading, rest = self._rules[letter]
                for start in (place - len(leading), place + 1):
                    stop = start + len(leading)
                    if start >= 0 and word[start:stop] == leading:
                        without = word[: min(start, place)] + word[max(stop, place + 1) :]
                        return [(without, ONE), *((word[:start] + w + word[stop:], -c) for w, c in rest.items())]
        return None

    def _without_number(self, word: Word) -> list[tuple[Word, Polynomial]] | None:
        start = None
        for place, (rows, columns) in enumerate(map(shape_of, word)):
            start = place if rows == 1 else start
            if start is not None and columns == 1:
                return [(word[:start] + word[place + 1 :], self._closed(word[start : place + 1], Dot))]
        return None

    def _closed(self, word: Word, close: Callable[..., Expr]) -> Polynomial:
        """xᵀ … y or tr(…), with each sum taken outside. It is the same if it is read backwards."""
        for place, letter in enumerate(word):
            if isinstance(letter, Sum):
                body, index, *ends = peel(letter)
                outer = _unused(Dot(*word))
                inside = close(*word[:place], substitute(body, {index: outer}), *word[place + 1 :])
                return self._polynomial(Sum(inside, (outer, *ends)))
        match word:
            case (Transpose(args=(Unit(args=(i, _)),)), Unit(args=(j, _))):
                return self._polynomial(Indicator(Eq(i, j, evaluate=False)))
        readings = [word, *self._backwards(word)]
        if close is not Dot:
            readings = [each[turn:] + each[:turn] for each in readings for turn in range(len(each))]
        return Polynomial.of({min((close(*each) for each in readings), key=rank): 1})

    def _backwards(self, word: Word) -> list[Word]:
        """The transpose of the word, if each of its letters has a letter as its transpose."""
        forms = [self._form(letter, flipped=True) for letter in reversed(word)]
        if all(len(form) == 1 and all(c.terms == ONE.terms for c in form.values()) for form in forms):
            return [tuple(letter for form in forms for each in form for letter in each)]
        return []

    def _trace(self, form: Form, size: Expr) -> Polynomial:
        return Polynomial.sum(coefficient * self._trace_of(word, size) for word, coefficient in form.items())

    def _trace_of(self, word: Word, size: Expr) -> Polynomial:
        """A word may be turned round its join, which can bring an inverse to its matrix, or a row to a column."""
        for turned in (word[turn:] + word[:turn] for turn in range(len(word))):
            if (rewritten := self._cancelled(turned) or self._without_number(turned)) is not None:
                return self._trace(self._reduced(rewritten), shape_of(turned[0])[0])
        return self._closed(word, lambda *letters: Trace(Dot(*letters))) if word else self._polynomial(size)

    def _monic(self, form: Form) -> tuple[Polynomial, Word, Form]:
        """c, w and the rest, where the form is c (w + rest) and no other word is longer than w."""
        if not form:
            raise OutOfReachError("the zero matrix is singular")
        leading = max(form, key=lambda word: (len(word), [rank(letter) for letter in word]))
        if form[leading].written().has(Indicator):
            raise OutOfReachError("an indicator is no divisor")
        reciprocal = self._atoms.power(form[leading], -ONE)
        rest = {word: self._atoms.factored(c * reciprocal) for word, c in form.items() if word != leading}
        return form[leading], leading, rest

    def _inverse(self, form: Form, size: Expr) -> Form:
        scale, leading, rest = self._monic(form)
        reciprocal = {(): self._atoms.power(scale, -ONE)}
        if not rest and len(leading) != 1 and _are_square(leading):
            return self._product([reciprocal, *(self._form(Inverse(letter)) for letter in reversed(leading))])
        if not rest and isinstance(leading[0], Inverse) and len(leading) == 1:
            return self._product([reciprocal, self._form(leading[0].args[0])])
        letter = Inverse(_written({leading: ONE, **rest}, size))
        self._rules[letter] = leading, rest
        return {(letter,): reciprocal[()]}

    def _determinant(self, form: Form, size: Expr) -> Polynomial:
        scale, leading, rest = self._monic(form)
        scales = self._atoms.power(scale, self._polynomial(size))
        if not rest and len(leading) != 1 and _are_square(leading):
            return reduce(mul, (self._polynomial(Determinant(letter)) for letter in leading), scales)
        if not rest and len(leading) == 1 and isinstance(leading[0], Inverse | Transpose):
            inner = self._polynomial(Determinant(leading[0].args[0]))
            return scales * (self._atoms.power(inner, -ONE) if isinstance(leading[0], Inverse) else inner)
        matrix = _written({leading: ONE, **rest}, size)
        atom = Polynomial.of({Determinant(matrix): 1})
        if is_definite(plain(matrix), self._is_positive, strictly=False):
            self._atoms.nonnegative.append(atom)
            self._atoms.positive += [atom] if is_definite(plain(matrix), self._is_positive) else []
        return scales * atom

    def _sum(self, total: Sum, flipped: bool) -> Form:
        """Whatever is free of the index leaves the sum: numbers, and letters at either end of a word."""
        body, bound, first, last = peel(total)
        index = _unused(total)
        limits = (index, *(self._atoms.expanded(self._polynomial(end)).written() for end in (first, last)))
        terms = []
        for word, coefficient in self._form(substitute(body, {bound: index}), flipped).items():
            varying = [place for place, letter in enumerate(word) if depends(letter, index)]
            if not varying:
                terms.append((word, self._polynomial(Sum(coefficient.written(), limits))))
                continue
            start, stop = varying[0], varying[-1] + 1
            for monomial, ratio in self._atoms.expanded(coefficient).terms.items():
                inside = Polynomial.of({atom: power for atom, power in monomial if depends(atom, index)})
                outside = Polynomial.of({atom: power for atom, power in monomial if not depends(atom, index)}, ratio)
                letter = Sum(_written({word[start:stop]: inside}, S.One), limits)
                terms.append(((*word[:start], letter, *word[stop:]), outside))
        return self._reduced(terms)

    def _is_positive(self, number: Expr) -> bool:
        return self._atoms.is_positive(self._polynomial(number))


def _entry_by_entry(matrix: Expr) -> Expr:
    """A matrix that is given by its rows or its diagonal, as a sum over unit vectors."""
    index, (rows, _) = _unused(matrix), shape_of(matrix)
    unit = Unit(index, rows)
    match matrix:
        case Stack():
            row, own, *_ = peel(matrix)
            return Sum(Dot(unit, substitute(row, {own: index})), (index, 1, rows))
        case Ones():
            return Sum(unit, (index, 1, rows))
        case Diagonal():
            return Sum(Dot(Entry(matrix.args[0], index, 1), unit, Transpose(unit)), (index, 1, rows))
    raise OutOfReachError(f"{type(matrix).__name__} has no normal form")


def _case_by_case(cases: Piecewise) -> Expr:
    """Each matrix, times the number that is 1 in its case and 0 in the others."""
    flags = (Piecewise(*((int(case is own), case.cond) for case in cases.args), evaluate=False) for own in cases.args)
    return Terms(*(Factors(flag, case.expr) for flag, case in zip(flags, cases.args, strict=True)))


def _unused(expr: Expr) -> Symbol:
    return next(index for i in count() if (index := Symbol(f"#row{i}")) not in free_variables(expr))


def _are_square(word: Word) -> bool:
    return all(rows == columns for rows, columns in map(shape_of, word))


def _written(form: Form, size: Expr) -> Expr:
    terms = []
    for word, coefficient in form.items():
        matrix = Dot(*word) if len(word) > 1 else word[0] if word else Identity(size)
        terms.append(matrix if coefficient.terms == ONE.terms else Factors(coefficient.written(), matrix))
    return Terms(*sorted(terms, key=rank)) if len(terms) > 1 else terms[0]
