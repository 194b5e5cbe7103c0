"""Walks an expression into its polynomial: splits sums, names their indices canonically, and applies constraints."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import count
from operator import mul

import sympy
from sympy import Basic, Eq, Expr, Indexed, Product, Rel, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.errors import OutOfReachError
from derivations.logic.normal_form.atoms import Atoms, IfNegative
from derivations.logic.normal_form.polynomial import ONE, ZERO, Polynomial, rank
from derivations.logic.normal_form.words import Words
from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.context import Context
from derivations.terms.domain import REAL
from derivations.terms.matrices import Dot, MatrixNode, MultivariateGamma, Norm, Trace, Transpose
from derivations.terms.nodes import Indicator, Largest, OrderStatistic, Smallest
from derivations.terms.unfolding import unfold
from derivations.terms.written import Bracket, Factors, Power, Terms, built

Names = Mapping[Symbol, Polynomial]  # what the bound indices stand for
Range = tuple[Polynomial, Polynomial]

_SHORT = 12  # so many terms are written out
_INERT = Terms | Factors | Power | Bracket | IfNegative | sympy.Max | sympy.Min


class Normaliser:
    def __init__(self, context: Context) -> None:
        self.atoms = Atoms(self._end, self._is_open)
        self._words = Words(self.atoms, self.form)
        self._context = context
        self._serial = count()
        self._ranges: dict[Expr, Range] = {}
        self._constraints: dict[Expr, Polynomial] = {}
        self._indexed_constraints: list[tuple[Symbol, Expr, Expr]] = []
        self._forms: dict[Basic, Polynomial] = {}
        for condition in context.conditions:
            if isinstance(condition, Relational):
                with suppress(OutOfReachError):
                    self._assume(condition)

    def form(self, expr: Basic, names: Names | None = None) -> Polynomial:
        if names and not free_variables(expr).isdisjoint(names):
            return self._build(expr, names)
        if expr not in self._forms:
            self._forms[expr] = self._build(expr, {})
        return self._forms[expr]

    def forms(self, expr: Expr) -> Iterator[Polynomial]:
        """As it stands, multiplied out, and in factors: a sign may show in any one of them."""
        form = self.form(expr)
        yield form
        yield self.atoms.expanded(form)
        yield self.atoms.factored(form)

    def _flat(self, expr: Basic, names: Names | None = None) -> Polynomial:
        return self.atoms.expanded(self.form(expr, names))

    def _build(self, expr: Basic, names: Names) -> Polynomial:
        atoms = self.atoms
        atoms.spend(1)
        match expr:
            case sympy.Rational():
                return Polynomial.number(expr.p if expr.q == 1 else Fraction(expr.p, expr.q))
            case sympy.NumberSymbol():
                return atoms.exp(ONE) if expr == sympy.E else Polynomial.of({expr: 1})
            case Symbol():
                return names[expr] if expr in names else self._atom(expr)
            case Indexed():
                return self._atom(built(Indexed, expr.base, *(self._flat(i, names).written() for i in expr.indices)))
            case Indicator():
                return self._indicator(expr.args[0], names)
            case Sum() | Product() | OrderStatistic():
                return self._ranged(expr, names)
            case sympy.Piecewise():
                return self._cases(expr, names)
        return self._function(expr, names)

    def _function(self, expr: Basic, names: Names) -> Polynomial:
        match expr:
            case sympy.Pow(args=(Norm(args=(matrix,)), exponent)):
                return self.form(Trace(Dot(Transpose(matrix), matrix)) ** (exponent / 2), names)
            case MatrixNode():
                return self._words.number(substitute(expr, {index: value.written() for index, value in names.items()}))
            case MultivariateGamma():
                a, size = (self._flat(arg, names) for arg in expr.args)
                form = self._atom(expr.func(a.written(), size.written()))
                if self.atoms.is_positive(a.times(2) - size + ONE):
                    self.atoms.nonnegative.append(form)
                return form
        if not isinstance(expr, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function | _INERT):
            raise OutOfReachError(f"{type(expr).__name__} has no normal form")
        args = [self.form(arg, names) for arg in expr.args]
        form = self._applied(expr, args)
        self._note_sign(expr, args, form)
        return form

    def _note_sign(self, expr: Basic, args: list[Polynomial], form: Polynomial) -> None:
        """A maximum is positive if an argument is, and x ≥ m > 0 gives log x ≥ log m."""
        atoms, variable = self.atoms, expr.args[0] if expr.args else None
        if isinstance(expr, sympy.Max) and any(map(atoms.is_positive, args)):
            atoms.positive.append(form)
        if isinstance(expr, sympy.log) and isinstance(variable, Symbol) and args[0].atom == variable:
            for upper in (False, True):
                if (end := self._end(variable, upper)) and atoms.is_nonnegative(args[0]) and atoms.is_positive(end):
                    atoms.nonnegative.append((form - atoms.log(end)).times(-1 if upper else 1))

    def _applied(self, expr: Basic, args: list[Polynomial]) -> Polynomial:
        atoms = self.atoms
        match expr, args:
            case sympy.Add() | Terms() | Bracket(), _:
                return Polynomial.sum(args)
            case sympy.Mul() | Factors(), _:
                return reduce(mul, map(atoms.factored, args))
            case sympy.Pow() | Power(), [base, exponent]:
                return atoms.power(base, exponent)
            case sympy.exp(), [z]:
                return atoms.exp(z)
            case sympy.log(), [z, *base]:
                divisor = self._applied(expr, base) if base else ONE
                return (atoms.log(z) + atoms.if_negative(z)) * atoms.power(divisor, -ONE)
            case IfNegative(), [z]:
                return atoms.if_negative(z)
            case sympy.Abs(), [z]:
                return atoms.exp(atoms.log(z))
        return self._called(expr, args)

    def _called(self, expr: Basic, args: list[Polynomial]) -> Polynomial:
        """A relative of the Gamma function in terms of that, and any other function as an atom."""
        atoms = self.atoms
        match expr, args:
            case sympy.gamma(), [z]:
                return atoms.gamma(z)
            case sympy.factorial(), [n]:
                return atoms.gamma(n + ONE)
            case sympy.beta(), [a, b]:
                return atoms.gamma(a) * atoms.gamma(b) * atoms.power(atoms.gamma(a + b), -ONE)
            case sympy.binomial(), [n, k] if atoms.is_positive(atoms.expanded(n + ONE)):
                return atoms.gamma(n + ONE) * atoms.power(atoms.gamma(k + ONE) * atoms.gamma(n - k + ONE), -ONE)
        written = [atoms.expanded(arg).written() for arg in args]
        return self._atom(
            expr.func(*written) if isinstance(expr, AppliedUndef) else expr.func(*written, evaluate=False)
        )

    def _atom(self, atom: Expr) -> Polynomial:
        return self._constraints[atom] if atom in self._constraints else Polynomial.of({atom: 1})

    def _cases(self, cases: Expr, names: Names) -> Polynomial:
        """Each value, times the indicator that its condition is the first to hold."""
        total, unsettled = ZERO, ONE
        for value, condition in cases.args:
            applies = ONE if condition == sympy.true else self._indicator(condition, names)
            weight, piece = unsettled * applies, self.form(value, names)
            # A weight is 0 outside its case, so it must not cancel as a toss t would against 1/t.
            tosses = [atom for term in weight.terms for atom, _ in term if not isinstance(atom, Indicator)]
            divisors = (atom for term in piece.terms for atom, power in term if power < 0)
            if any(divisor.has(Indicator, *tosses) for divisor in divisors):
                raise OutOfReachError("a case divides by its own condition")
            total, unsettled = total + weight * piece, unsettled * (ONE - applies)
        return total

    def _indicator(self, condition: Basic, names: Names) -> Polynomial:
        if isinstance(condition, sympy.And):
            return reduce(mul, (self._indicator(part, names) for part in condition.args))
        if not isinstance(condition, Relational):
            raise OutOfReachError("the condition has no normal form")
        left, right = (self._flat(side, names) for side in condition.args)
        if not condition.is_Equality:
            sign = condition.rel_op
            gap, sign = (right - left, sign.replace("<", ">")) if "<" in sign else (left - right, sign)
            return self._inequality(gap, sign)
        if (left - right).is_constant:
            return ZERO if left - right else ONE
        for toss, face in ((left, right), (right, left)):
            if face.is_constant and face.constant in (0, 1) and self._lies_in(toss, (ZERO, ONE)):
                return toss if face else ONE - toss
        return self._atom(Indicator(Eq(*sorted((left.written(), right.written()), key=rank), evaluate=False)))

    def _inequality(self, gap: Polynomial, sign: str) -> Polynomial:
        """The indicator of gap > 0, gap ≥ 0 or gap ≠ 0. A bound on the largest of some terms bounds each of them."""
        if sign == "!=":
            return self._atom(Indicator(Rel(gap.written(), 0, sign, evaluate=False)))
        if (self.atoms.is_positive if sign == ">" else self.atoms.is_nonnegative)(gap):
            return ONE
        for monomial, coefficient in gap.ordered():
            term = Polynomial({monomial: 1})
            if isinstance(term.atom, Largest if coefficient < 0 else Smallest):
                body, index, *ends = peel(term.atom)
                rest = (gap - term.times(coefficient)).written()
                if not depends(rest, index):
                    each = Rel(Terms(rest, Factors(sympy.Rational(coefficient), body)), 0, sign, evaluate=False)
                    return self.form(Product(Indicator(each), (index, *ends)))
        return self._atom(Indicator(Rel(gap.written(), 0, sign, evaluate=False)))

    def _ranged(self, expr: Expr, names: Names) -> Polynomial:
        inner, bound, *ends = peel(expr)
        span = (self._flat(ends[0], names), self._flat(ends[1], names))
        index = self._fresh(span)
        body = self.form(inner, {**names, bound: Polynomial.of({index: 1})})
        if isinstance(expr, Sum):
            total = self._sum(body, index, span)
            if not names and self.atoms.is_nonnegative(body, depth=0):
                self.atoms.note_nonnegative(total)  # a sum of squares no longer shows its sign once it is split
            return total
        if isinstance(expr, Product) and self.atoms.is_nonnegative(self.atoms.factored(body)):
            return self.atoms.exp(self._sum(self.atoms.log(body), index, span))
        return self._closed(type(expr), self.atoms.expanded(body), index, span)

    def _fresh(self, span: Range) -> Symbol:
        index = Symbol(f"#open{next(self._serial)}")
        self._ranges[index] = span
        return index

    def _at(self, body: Polynomial, index: Symbol, value: Polynomial) -> Polynomial:
        return self.form(body.written(), {index: value})

    def _sum(self, body: Polynomial, index: Symbol, span: Range, may_swap: bool = True) -> Polynomial:
        first, last = span
        length, spare = last - first + ONE, last.constant
        if length.is_constant and 0 <= length.constant <= _SHORT:
            places = (first + Polynomial.number(step) for step in range(int(length.constant)))
            return Polynomial.sum(self._at(body, index, place) for place in places)
        if not last.is_constant and spare in (-2, -1, 1, 2) and self._counts(length - ONE if spare > 0 else length):
            # A sum to N + 1 is the sum to N, and one term more.
            if spare > 0:
                return self._sum(body, index, (first, last - ONE), may_swap) + self._at(body, index, last)
            return self._sum(body, index, (first, last + ONE), may_swap) - self._at(body, index, last + ONE)
        parts = []
        for monomial, coefficient in self.atoms.expanded(body).terms.items():
            inside = {atom: power for atom, power in monomial if depends(atom, index)}
            outside = Polynomial({monomial.difference(inside.items()): coefficient})
            total = length if not inside and self._counts(length) else self._sum_of_term(inside, index, span, may_swap)
            parts.append(outside * total)
        return Polynomial.sum(parts)

    def _counts(self, length: Polynomial) -> bool:
        """Whether a range has this length: one that runs backwards is empty. An undeclared N in 1..N is a count."""
        size = (length - Polynomial.number(max(length.constant, 0))).atom
        is_undeclared = isinstance(size, Symbol | Indexed) and self._context.domain_of(size) == REAL
        return (is_undeclared and size not in self._ranges) or self.atoms.is_nonnegative(length)

    def _sum_of_term(self, powers: dict[Expr, int | Fraction], index: Symbol, span: Range, swap: bool) -> Polynomial:
        simple = sorted((atom for atom, power in powers.items() if power == 1), key=rank)
        for atom in simple:
            if isinstance(atom, Indicator) and atom.args[0].is_Equality and index in (sides := atom.args[0].args):
                chosen = sides[1 - sides.index(index)]
                if not depends(chosen, index) and self._lies_in(self.form(chosen), span):
                    return self._at(Polynomial.of(powers | {atom: 0}), index, self.form(chosen))
        forms = [self._closed(Sum, Polynomial.of(powers), index, span)]
        for atom in simple if swap else ():
            if isinstance(atom, Sum) and not depends(Tuple(*peel(atom)[2:]), index):
                inner, bound, first, last = peel(atom)
                outer = self._fresh((self._flat(first), self._flat(last)))
                body = self.form(inner, {bound: Polynomial.of({outer: 1})}) * Polynomial.of(powers | {atom: 0})
                forms.append(self._sum(self._sum(body, index, span), outer, self._ranges[outer], may_swap=False))
        # Of the orders of summation, the one that leaves the fewest sums is the normal one.
        return min(forms, key=lambda form: ((key := rank(form.written())).count("Tuple("), key))

    def _closed(self, kind: type, body: Polynomial, index: Symbol, span: Range) -> Polynomial:
        """The atom for a range that cannot be split. Its index gets the first name that is not free in it."""
        ends = [end.written() for end in span]
        taken = free_variables(Tuple(body.written(), *ends))
        name = next(symbol for symbol in (Symbol(f"#{number}") for number in count()) if symbol not in taken)
        body = self._at(body, index, Polynomial.of({name: 1}))
        atom = built(kind, body.written(), Tuple(name, *ends))
        self.atoms.holding(atom, body)
        return self._indexed_constraint(atom) or self._atom(atom)

    def _indexed_constraint(self, atom: Expr) -> Polynomial | None:
        """The value that a constraint with a free index, such as Σ_k x_nk = m, gives to this sum."""
        for formal, pattern, value in self._indexed_constraints:
            lower, upper = self._end(formal, False), self._end(formal, True)
            for index in free_variables(atom) - free_variables(pattern):
                actual = Polynomial.of({index: 1})
                matches = isinstance(index, Symbol) and atom.xreplace({index: formal}) == pattern
                if matches and not depends(atom, formal) and lower and upper and self._lies_in(actual, (lower, upper)):
                    return self.form(value, {formal: actual})
        return None

    def _lies_in(self, value: Polynomial, span: Range) -> bool:
        """Whether the value is a variable that takes whole values in this range."""
        variable = value.atom
        if not isinstance(variable, Symbol | Indexed):
            return False
        if variable not in self._ranges and not self._context.domain_of(variable).integer:
            return False
        lower, upper = self._end(variable, False), self._end(variable, True)
        if lower is None or upper is None:
            return False
        return all(gap.is_constant and gap.constant >= 0 for gap in (lower - span[0], span[1] - upper))

    def _end(self, variable: Expr, upper: bool) -> Polynomial | None:
        if variable in self._ranges:
            return self._ranges[variable][upper]
        if isinstance(variable, Sum | OrderStatistic):
            term, index, first, last = peel(variable)
            end = self._end(term, upper) if isinstance(term, Indexed) else None
            length = self._flat(last) - self._flat(first) + ONE if isinstance(variable, Sum) else ONE
            if end is None or depends(end.written(), index) or not self._counts(length):
                return None
            return end * length
        domain = self._context.domain_of(variable)
        end = domain.upper if upper else domain.lower
        with suppress(OutOfReachError):
            return None if end.is_Number and not end.is_Rational else self._flat(unfold(end, self._context))
        return None

    def _is_open(self, variable: Expr, upper: bool) -> bool:
        if variable in self._ranges:
            return False
        domain = self._context.domain_of(variable)
        return not (domain.integer or (domain.includes_upper if upper else domain.includes_lower))

    def _assume(self, condition: Relational) -> None:
        left, right = (self._flat(unfold(side, self._context)) for side in condition.args)
        if condition.rel_op in ("<", "<=", ">", ">="):
            gap = right - left if "<" in condition.rel_op else left - right
            self.atoms.nonnegative.append(gap)
            self.atoms.positive += [] if "=" in condition.rel_op else [gap]
        if not condition.is_Equality:
            return
        # An equation is solved for an atom that stands alone in it, and for a sum if there is one.
        residual = left - right
        alone = [(Polynomial({monomial: 1}).atom, coefficient) for monomial, coefficient in residual.ordered()]
        for atom, coefficient in sorted(alone, key=lambda item: not isinstance(item[0], Sum)):
            if isinstance(atom, Sum | Symbol | Indexed):
                value = Polynomial.of({atom: 1}) - residual.times(1 / Fraction(coefficient))
                if not value.written().has(atom):
                    self._constrain(atom, value)
                    return

    def _constrain(self, atom: Expr, value: Polynomial) -> None:
        self._constraints[atom] = value
        self._forms.clear()
        if isinstance(atom, Sum):
            indices = {index for entry in atom.atoms(Indexed) for index in entry.indices}
            formals = (indices & free_variables(atom)) - free_variables(Tuple(*peel(atom)[2:]))
            self._indexed_constraints += [(f, atom, value.written()) for f in sorted(formals, key=rank) if f.is_Symbol]
