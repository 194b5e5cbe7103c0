"""The domains of a model's variables, narrowed by each thing that the model requires of them."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import (
    Add,
    Basic,
    Dummy,
    Eq,
    Expr,
    Gt,
    Indexed,
    Interval,
    Le,
    Lt,
    Mul,
    S,
    Symbol,
    Tuple,
    ceiling,
    floor,
    oo,
    together,
)
from sympy.solvers.inequalities import reduce_rational_inequalities

from derivations.algebra.signs import sign_of
from derivations.phrases import Phrase, words
from derivations.reading.models.parts.clauses import Clause, Inequality, Membership
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.matrices import Determinant, Diagonal, Identity, Inverse, Matrix, Ones
from derivations.terms.products import dot, factors_of, is_definite, is_symmetric
from derivations.terms.symbols import owner

_HIGHEST_DEGREE = 2  # beyond this, the ends of a domain are not worth reading


def is_variable(expr: Basic) -> bool:
    return isinstance(expr, Symbol | Indexed)


def variables_of(expr: Basic) -> set[Expr]:
    """The symbols and entries in an expression, without indices. A matrix counts as its name, without its sizes."""
    if isinstance(expr, Matrix):
        name = expr.base.name.rstrip("_")  # marked where it also occurs with an index
        return {expr.label if expr.indices else Symbol(name)}
    if isinstance(expr, Identity | Ones):
        return set()
    return {expr} if is_variable(expr) else set().union(*map(variables_of, expr.args))


def mentioned(clause: Clause) -> set[Expr]:
    if isinstance(clause, Inequality):
        return variables_of(clause.lesser) | variables_of(clause.greater)
    ends = (clause.domain.lower, clause.domain.upper) if isinstance(clause, Membership) else ()
    return variables_of(Tuple(clause.subject, *ends))


def shown(expr: Expr) -> str:
    return str(owner(expr)).replace("**", "^")


def described(domain: Domain) -> Phrase:
    """The words that complete "it must be ..."."""
    if domain.points:
        return words("domain.one_of", values=", ".join(map(shown, domain.points)))
    open_below = "domain.positive" if domain.lower == 0 else "domain.greater_than"
    below = "domain.at_least" if domain.includes_lower or domain.integer else open_below
    above = "domain.at_most" if domain.includes_upper or domain.integer else "domain.less_than"
    ends = ((below, domain.lower), (above, domain.upper))
    bounds = tuple(words(key, end=shown(end)) for key, end in ends if not end.is_infinite)
    if domain.integer:
        return words("domain.whole_within" if bounds else "domain.whole", bounds=bounds)
    return words("domain.within" if bounds else "domain.real", bounds=bounds)


def contains(domain: Domain, number: Expr) -> bool:
    """False only if the number is surely outside."""
    if not number.is_real or (domain.integer and not number.is_integer):
        return False
    if domain.points:
        return number in domain.points
    gaps = ((number - domain.lower, domain.includes_lower), (domain.upper - number, domain.includes_upper))
    return not any(gap.is_negative or (gap.is_zero and not (included or domain.integer)) for gap, included in gaps)


def inequalities(expr: Expr, domain: Domain, span: Span) -> list[Inequality]:
    lower = Inequality(domain.lower, expr, not (domain.includes_lower or domain.integer), span)
    upper = Inequality(expr, domain.upper, not (domain.includes_upper or domain.integer), span)
    return [bound for bound, end in ((lower, domain.lower), (upper, domain.upper)) if not end.is_infinite]


def whole_numbers(domain: Domain) -> Domain:
    """The integers in an interval. An end that is a symbol is taken to be whole."""
    if domain.integer:
        return domain
    lower, upper = domain.lower, domain.upper
    if lower.is_number:
        lower = ceiling(lower) if domain.includes_lower else floor(lower) + 1
    elif not domain.includes_lower:
        lower += 1
    if upper.is_number:
        upper = floor(upper) if domain.includes_upper else ceiling(upper) - 1
    elif not domain.includes_upper:
        upper -= 1
    return Domain(lower, upper, integer=True)


def intersection(first: Domain, second: Domain) -> Domain | None:
    """None if it is empty. The second's ends are numbers; where the first's are not, they stay."""
    if first.points or second.points:
        points = tuple(p for p in first.points or second.points if contains(first, p) and contains(second, p))
        return Domain(points[0], points[-1], False, True, True, points) if points else None
    if first.integer or second.integer:
        first, second = whole_numbers(first), whole_numbers(second)
    if first.lower.is_number and (second.lower, not second.includes_lower) > (first.lower, not first.includes_lower):
        first = replace(first, lower=second.lower, includes_lower=second.includes_lower)
    if first.upper.is_number and (second.upper, second.includes_upper) < (first.upper, first.includes_upper):
        first = replace(first, upper=second.upper, includes_upper=second.includes_upper)
    width = first.upper - first.lower
    is_empty = width is S.NaN or width.is_extended_negative or (width.is_zero and not first.integer)
    return None if is_empty else first


class Requirements(Struct):
    """``drawn`` are the variables with a prior: nothing may cut their support, or it would not hold all the mass.

    ``general`` has the entry that speaks for all, such as v_k, for each that a label picks.
    """

    domains: dict[Expr, Domain] = field(default_factory=dict)
    conditions: list[Basic] = field(default_factory=list)
    drawn: set[Expr] = field(default_factory=set)
    general: Mapping[Expr, Expr] = field(default_factory=dict)

    @property
    def context(self) -> Context:
        return Context(dict(self.domains), conditions=tuple(dict.fromkeys(self.conditions)))

    def is_drawn(self, expr: Expr) -> bool:
        return self.general.get(expr, expr) in self.drawn

    def domain_of(self, variable: Expr) -> Domain:
        return self.domains.get(self.general.get(variable, variable), REAL)

    def place(self, expr: Expr, domain: Domain, what: Phrase, span: Span) -> None:
        """Requires an expression, which the model uses as ``what``, to lie in a domain."""
        if _holds_infinity(expr) or (expr.is_number and not contains(domain, expr)):
            raise ReadingError(words("domain.outside", what=what, domain=described(domain), value=shown(expr)), span)
        if expr.is_number:
            return
        if is_variable(expr) and domain.lower.is_number and domain.upper.is_number:
            self._narrow(expr, domain, span)
            return
        if domain.integer and is_variable(expr):
            self._narrow(expr, Domain(integer=True), span)
        if domain.lower == 0 and domain.upper == oo:
            self._make_factors_positive(expr, span)
        for inequality in inequalities(expr, domain, span):
            self.assume(inequality)

    def assume(self, inequality: Inequality) -> None:
        lesser, greater, span = inequality.lesser, inequality.greater, inequality.span
        gap, relation = greater - lesser, Lt if inequality.is_strict else Le
        if gap.is_number:
            if not (gap.is_extended_positive or (gap.is_zero and not inequality.is_strict)):
                raise ReadingError(words("domain.not_less", lesser=shown(lesser), greater=shown(greater)), span)
        elif (solved := self._solved(gap, inequality.is_strict, span)) is not None:
            self._narrow(*solved, span)
        elif (sign := sign_of(together(gap), self.context)) == -1:
            raise ReadingError(words("domain.never_less", lesser=shown(lesser), greater=shown(greater)), span)
        elif sign is None:
            self.conditions.append(relation(lesser, greater, evaluate=False))

    def make_definite(self, matrix: Expr, what: Phrase, span: Span) -> None:
        """Requires a covariance, a precision or a scale to be positive definite, and so the v of v R to be positive."""
        if not is_symmetric(matrix):
            raise ReadingError(words("matrix_model.not_symmetric", role=what), span)
        for part in (matrix, *(inverse.args[0] for inverse in sorted(matrix.atoms(Inverse), key=str))):
            for term in Add.make_args(part):
                scale, factors = factors_of(term)
                self.place(scale, POSITIVE, words("matrix_model.multiple", role=what) if factors else what, span)
        for diagonal in sorted(matrix.atoms(Diagonal), key=str):
            self.domains |= {self.general.get(v, v): POSITIVE for v in diagonal.args if isinstance(v, Matrix)}
        if not is_definite(matrix, lambda number: sign_of(number, self.context) == 1):
            self.conditions.append(Gt(Determinant(dot(*factors_of(matrix)[1])), 0, evaluate=False))

    def order_ends(self, ends: Inequality) -> None:
        """Requires a support to have some width. One such as θ t is positive factor by factor, as a scale is."""
        width = ends.greater - ends.lesser
        if width.is_Mul and len(variables_of(width)) > 1:
            self._make_factors_positive(width, ends.span)
        self.assume(ends)

    def add_to_one(self, terms: list[Expr], what: Phrase, span: Span) -> None:
        total = sum(terms, S.Zero)
        if total.is_rational_function() and _degree(total) <= 20:
            total = total.cancel()
        if total.is_number and total != 1:
            raise ReadingError(words("domain.not_one", what=what, total=shown(total)), span)
        if len(variables_of(total)) == 1 and total.is_rational_function():
            raise ReadingError(words("domain.not_always_one", what=what, total=shown(total)), span)
        if not total.is_number and together(total - 1) != 0:
            self.conditions.append(Eq(total, 1, evaluate=False))

    def _make_factors_positive(self, expr: Expr, span: Span) -> None:
        """By custom σ is positive in σ², and both factors are in a rate θ t."""
        bases = [factor.as_base_exp()[0] for factor in Mul.make_args(expr)]
        unsigned = [base for base in bases if sign_of(base, self.context) != 1]
        if all(is_variable(base) and not self.is_drawn(base) and not sign_of(base, self.context) for base in unsigned):
            for base in filter(is_variable, bases):
                if not (self.is_drawn(base) and self.domain_of(base).integer):  # a count that is drawn may be 0
                    self._narrow(base, POSITIVE, span)

    def _solved(self, gap: Expr, is_strict: bool, span: Span) -> tuple[Expr, Domain] | None:
        """The one variable in the gap and the interval on which the gap is positive, if it is that simple."""
        variable, *others = variables_of(gap)
        x = Dummy(real=True)
        function = gap.xreplace({variable: x})
        if others or gap.has(Matrix) or not function.is_rational_function(x) or _degree(function) > _HIGHEST_DEGREE:
            return None
        known = self.domain_of(variable)
        within = Interval(known.lower if known.lower.is_number else -oo, known.upper if known.upper.is_number else oo)
        try:
            found = reduce_rational_inequalities([[(Lt if is_strict else Le)(0, function)]], x, False) & within
        except NotImplementedError:
            return None
        if found.is_FiniteSet and not (known.integer or known.points):
            raise ReadingError(words("domain.no_range", name=shown(variable)), span)
        if not isinstance(found, Interval):
            return None
        return variable, Domain(found.start, found.end, False, not found.left_open, not found.right_open)

    def _narrow(self, variable: Expr, domain: Domain, span: Span) -> None:
        variable, known = self.general.get(variable, variable), self.domain_of(variable)
        narrowed = intersection(known, domain)
        if narrowed is None:
            cause = words(
                "domain.contradiction", name=shown(variable), first=described(known), second=described(domain)
            )
            raise ReadingError(cause, span)
        if variable in self.drawn and _extent(narrowed) != _extent(known):
            raise ReadingError(words("domain.cuts_prior", name=shown(variable), domain=described(domain)), span)
        self.domains[variable] = narrowed
        # An end that is a symbol stays, and must itself respect the bound: θ ~ Uniform(0, b) as a probability.
        if not known.lower.is_number and domain.lower != -oo:
            self.assume(Inequality(domain.lower, known.lower, False, span))
        if not known.upper.is_number and domain.upper != oo:
            self.assume(Inequality(known.upper, domain.upper, False, span))


def _holds_infinity(expr: Basic) -> bool:
    """As an operand. The end of a sum or an integral may be infinite."""
    return expr in (oo, -oo) or (isinstance(expr, Expr) and any(map(_holds_infinity, expr.args)))


def _extent(domain: Domain) -> tuple[object, ...]:
    return domain.points or (domain.lower, domain.upper, domain.integer)


def _degree(expr: Expr) -> int:
    """A bound on the degree of a rational function, found without expanding it."""
    if expr.is_number or is_variable(expr):
        return int(not expr.is_number)
    if expr.is_Pow and expr.exp.is_Integer:
        return _degree(expr.base) * abs(int(expr.exp))
    degrees = [_degree(arg) for arg in expr.args]
    return sum(degrees) if expr.is_Mul else max(degrees)
