"""The rules that decide a claim: algebra, and integrals whose values are known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, takewhile

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Add, Basic, Expr, Function, Integral, Mul, S, Sum, Symbol, exp, gamma, oo

from derivations.errors import OutOfReachError
from derivations.logic.deciding import holds, simplest_first
from derivations.logic.normal_form import are_equal, are_proportional
from derivations.logic.theorem import Theorem, chained, sealed
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.nodes import At, Indicator, Partial, SimplexIntegral
from derivations.terms.symbols import owner, vector
from derivations.terms.unfolding import names_reached, parts_of, unfold
from derivations.terms.written import plain

Rule = Callable[[Claim, Context], Theorem | None]

_TOTALS = (Integral, SimplexIntegral, Sum)


def by_algebra(claim: Claim, context: Context) -> Theorem | None:
    """The sides have one normal form, or their difference has a sign that the domains and conditions show."""
    return sealed(claim, context) if holds(claim, context) else None


def by_rewriting(theorem: Theorem, by: Rule = by_algebra) -> Rule:
    """The claim is the theorem, with each side in another form."""

    def rule(claim: Claim, context: Context) -> Theorem | None:
        before = by(Claim(claim.left, Sign.EQUAL, theorem.claim.left), context)
        after = by(Claim(theorem.claim.right, Sign.EQUAL, claim.right), context)
        return chained([before, theorem, after], context)

    return rule


def integrates_to_one(total: Expr, proper: Iterable[Basic], context: Context) -> Theorem:
    """The named theorem that ``total``, a family's density integrated or summed over its support, is 1.

    ``proper`` are the conditions that the family puts on its arguments. One that does not follow stays a guess.
    """
    claim = Claim(total, Sign.EQUAL, S.One)
    unshown = (condition for condition in proper if not holds(Claim.of(condition), context))
    return sealed(claim, context, [Assumption(each, Origin.STATED) for each in (claim, *unshown)])


def moment(generating: Theorem, t: Symbol, order: int, context: Context) -> Theorem:
    """If ∫ exp(tx) f(x) dx = M(t) for every real t, then ∫ xʳ f(x) dx is the r-th derivative of M at 0."""
    claim = generating.claim
    if claim.sign is not Sign.EQUAL or claim.solves or not isinstance(claim.left, Integral | Sum):
        raise ValueError("the premise must give the value of an integral")
    body, x, *ends = peel(claim.left)
    density = plain(body) * exp(-t * x)
    others = [density, *ends, *context.conditions, *context.values]
    if t in names_reached(others, context) or t in context.definitions or context.domain_of(t) != REAL:
        raise ValueError(f"{t} must be free, and occur only in exp({t * x})")
    left, right = claim.left.func(x**order * density, (x, *ends)), At(Partial(claim.right, *[t] * order), t, S.Zero)
    return sealed(Claim(left, Sign.EQUAL, right), context, generating.assumptions)


def by_integration(*known: Theorem) -> Rule:
    """Algebra, and the linearity of finite integrals and series, of which these theorems give the values of some.

    With ∫ Beta(θ | a, b) dθ = 1, it shows that ∫ θ^(a-1) (1-θ)^(b-1) dθ = B(a, b). With no theorem at all, it still
    shows that ∫ c f(θ) dθ = c ∫ f(θ) dθ.
    """
    if not all(theorem.claim.sign is Sign.EQUAL and not theorem.claim.solves for theorem in known):
        raise ValueError("each premise must give the value of an integral")

    def rule(claim: Claim, context: Context) -> Theorem | None:
        table = _TableOfIntegrals([_spelt_out(theorem.claim, context) for theorem in known])
        if not holds(claim, context, table.rewritten):
            return None
        return sealed(claim, context, (assumption for theorem in known for assumption in theorem.assumptions))

    return rule


class _TableOfIntegrals(Struct):
    """An integral that is no combination of the ``known`` ones joins the ``unknown``, with a new name as its value."""

    known: Sequence[Claim]
    unknown: list[tuple[Expr, Expr]] = field(default_factory=list)
    context: Context = field(default_factory=Context)
    serial: Iterator[int] = field(default_factory=count)

    def rewritten(self, expr: Expr, context: Context) -> tuple[Expr, Context]:
        if context.definitions is not self.context.definitions:
            self.unknown = []  # other names are unfolded now
        self.context = context
        return self._inserted(expr).replace(gamma, _gamma_by_cases), self.context

    def _inserted(self, expr: Expr) -> Expr:
        if isinstance(expr, _TOTALS):
            return self._value(expr)
        is_arithmetic = expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, Function)
        return expr.func(*map(self._inserted, expr.args)) if is_arithmetic and expr.has(*_TOTALS) else expr

    def _value(self, integral: Expr) -> Expr:
        known = [row for row in self.known if type(row.left) is type(integral)]
        is_finite_sum = isinstance(integral, Sum) and not peel(integral)[3].is_infinite
        if is_finite_sum and not known:
            return integral
        point, self.context = _any_point(integral, self.context)
        body = self._inserted(_at(integral, point))
        rows = [(unfold(row.left, self.context), unfold(row.right, self.context)) for row in known] + self.unknown
        table = [(_at(total, point), value) for total, value in rows if _have_one_range(total, integral, self.context)]
        if (value := _looked_up(body, table, point, self.context)) is not None or is_finite_sum:
            return integral if value is None else value
        variables = (v if v.is_Symbol else v[1] for v in sorted(free_variables(integral), key=str))
        place = (point, integral.args[2]) if isinstance(integral, SimplexIntegral) else ((point, *peel(integral)[2:]),)
        self.unknown.append((integral.func(body, *place), Function("#integral")(next(self.serial), *variables)))
        return self.unknown[-1][1]


def _spelt_out(claim: Claim, context: Context) -> Claim:
    """With each name unfolded that varies inside the integral, so that it cannot be taken for a constant."""
    attempts = simplest_first(parts_of([claim.left], context), (), context)
    return replace(claim, left=unfold(claim.left, attempts[0] if attempts else context))


def _looked_up(body: Expr, table: Sequence[tuple[Expr, Expr]], point: Expr, context: Context) -> Expr | None:
    """The integral of a constant multiple of a body in the table, or of a sum of such."""
    for known, value in ((known, value) for known, value in table if known != 0):
        ratio = Mul(*(base**exponent for base, exponent in (body / known).as_powers_dict().items()))
        with suppress(OutOfReachError):
            if not depends(ratio, point) or are_proportional(ratio, S.One, (point,), context):
                return ratio * value
    for factor in (factor for factor in Mul.make_args(body) if factor.is_Add and depends(factor, point)):
        values = (_looked_up(body / factor * term, table, point, context) for term in factor.args)
        if len(found := list(takewhile(lambda value: value is not None, values))) == len(factor.args):
            return Add(*found)
    return None


def _gamma_by_cases(z: Expr) -> Expr:
    """Γ(a + 𝕀) = Γ(a) (Γ(a + 1) / Γ(a))^𝕀, so that a product over categories can pick out the one that differs."""
    flag = next((factor for term in Add.make_args(z) if isinstance(factor := term.as_coeff_Mul()[1], Indicator)), None)
    if flag is None:
        return gamma(z)
    without, including = (gamma(substitute(z, {flag: value})) for value in (S.Zero, S.One))
    return without * (including / without) ** flag


def _any_point(integral: Expr, context: Context) -> tuple[Expr, Context]:
    """A name for an arbitrary point of the range. Integrals over one range share it, unless one is inside the other."""
    if isinstance(integral, SimplexIntegral):
        points, domain = (vector(f"#vector{i}")[Symbol("#k")] for i in count()), POSITIVE
    else:
        lower, upper = peel(integral)[2:]
        is_ordered = lower == -oo or upper == oo or holds(Claim(lower, Sign.AT_MOST, upper), context)
        points = (Symbol(f"#point{i}") for i in count())
        domain = Domain(lower, upper, isinstance(integral, Sum)) if is_ordered else REAL
    point = next(p for p in points if not depends(integral, p) and context.domains.get(p, domain) == domain)
    return owner(point), context.within({point: domain})


def _have_one_range(first: Expr, second: Expr, context: Context) -> bool:
    if type(first) is not type(second):
        return False
    ends = (each.args[2:] if isinstance(each, SimplexIntegral) else peel(each)[2:] for each in (first, second))
    try:
        return all(a == b or are_equal(a, b, context) for a, b in zip(*ends, strict=True))
    except OutOfReachError:
        return False


def _at(integral: Expr, point: Expr) -> Expr:
    """The integrand at a point."""
    body, variable = (integral.args if isinstance(integral, SimplexIntegral) else peel(integral))[:2]
    return substitute(body, {variable: point})
