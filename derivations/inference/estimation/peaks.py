"""The ways in which a function of one unknown can have its maximum, and the argument for each."""

from collections.abc import Callable

from msgspec import Struct
from sympy import Abs, Add, Basic, Dummy, Expr, I, Max, Mul, Pow, S, Sum, factor_terms, log, sign, zoo

from derivations.algebra.collecting import assembled, collect
from derivations.algebra.conditions import conditions_for, lies_outside, margins, supposing
from derivations.algebra.matrices import tidied
from derivations.algebra.powers import in_factors, under_one_radical
from derivations.algebra.rational import roots, shortest
from derivations.algebra.signs import sign_of
from derivations.algebra.sums import tidy_sums, unnested
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Board
from derivations.inference.core.reasons import show_factored
from derivations.inference.core.statement import within
from derivations.logic.deciding import holds
from derivations.logic.maximum import first_derivative_test
from derivations.logic.theorem import Theorem
from derivations.proof.judge import judge
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.gradient import gradient
from derivations.terms.matrices import MatrixNode
from derivations.terms.nodes import At, Median, Partial

Abbreviation = Callable[[Expr], Expr]


class Slope(Struct, frozen=True):
    """A derivative by one unknown: as differentiation gives it, and with its sums multiplied out."""

    unknown: Expr
    domain: Domain
    first: Expr
    collected: Expr

    def show(self, board: Board, function: Expr) -> None:
        board.start(Partial(function, self.unknown))
        board.equals(self.first, "maximum.differentiate")
        board.equals(self.collected, "maximum.multiply_out")


class Peak(Struct, frozen=True):
    """The maximum is at ``value``, if the conditions hold."""

    slope: Slope
    value: Expr
    conditions: tuple[Basic, ...] = ()

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        """Shows that the function is greatest where the unknown, now called ``name``, has the value."""
        raise NotImplementedError

    def theorem(self, formula: Expr, best: Expr, context: Context) -> Theorem | None:
        """That the formula is nowhere higher than at ``best``, if that can be proved."""
        slope = self.slope
        return first_derivative_test(formula, slope.unknown, best, slope.domain, self.sign_of_slope(context), context)

    def sign_of_slope(self, context: Context) -> Expr:
        """The simplest expression that has the sign of the slope."""
        return self.slope.collected


class Edge(Peak, frozen=True):
    """The function is monotone, so it is greatest at an end of the range."""

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        rises = self.value == self.slope.domain.upper
        self.slope.show(board, function)
        board.then(Sign.AT_LEAST if rises else Sign.AT_MOST, S.Zero, "maximum.everywhere")
        board.say("maximum.rises" if rises else "maximum.falls", theta=self.slope.unknown)
        board.define(name, self.value, "maximum.largest_allowed" if rises else "maximum.smallest_allowed")


class Kink(Peak, frozen=True):
    """The slope counts the observations above less those below, so it changes sign at their median."""

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        board.say("maximum.kinks", theta=self.slope.unknown)
        self.slope.show(board, function)
        board.say("maximum.median")
        board.define(name, self.value, "maximum.slope_changes_sign")


class Crossing(Peak, frozen=True):
    """The function falls as the greater of two terms grows. One rises and one falls, so it is best where they meet."""

    terms: tuple[Expr, ...] = ()

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        board.say("maximum.crossing", terms=self.terms, theta=self.slope.unknown)
        gap = substitute(self.terms[0] - self.terms[1], {self.slope.unknown: name})
        board.solves(name, self.value, [gap], "maximum.make_equal")
        board.context = board.context.defining({name: self.value})


class Stationary(Peak, frozen=True):
    """The slope has a single root in the range, and the function bends down there."""

    fraction: Expr = S.Zero
    equation: Expr = S.Zero
    discarded: tuple[Expr, ...] = ()
    curvature: Expr = S.Zero
    curvature_at_root: Expr | None = None  # None if the function is concave throughout

    def sign_of_slope(self, context: Context) -> Expr:
        """N_1 - Nθ for a coin, since the other factors are positive."""
        rest = sign_of(self.fraction / self.equation, context)
        return rest * self.equation if rest else self.slope.collected

    @property
    def _why_zero(self) -> str:
        above, below = (self.fraction / self.equation).as_numer_denom()
        if above not in (1, -1):
            return "maximum.one_factor"
        return "maximum.equate" if below == 1 else "maximum.numerator"

    def argue(self, board: Board, function: Expr, name: Expr) -> None:
        unknown, domain = self.slope.unknown, self.slope.domain
        self.slope.show(board, function)
        show_factored(board, self.fraction)
        board.context = everywhere = supposing(board.context, self.conditions)

        board.say("maximum.set_to_zero")
        at_root = everywhere.defining({name: self.value})
        board.context = at_root
        board.claim(substitute(self.equation, {unknown: name}), Sign.EQUAL, S.Zero, self._why_zero)
        board.context = everywhere
        score = substitute(self.slope.first, {unknown: name})
        board.solves(name, under_one_radical(self.value, everywhere), [score], "maximum.solve")
        for root in self.discarded:
            shown = under_one_radical(root, everywhere)
            board.say("maximum.discarded", root=shown, range=within(unknown, domain))
            below = sign_of(in_factors(root - domain.lower, everywhere), everywhere) == -1
            side, end = (Sign.AT_MOST, domain.lower) if below else (Sign.AT_LEAST, domain.upper)
            board.claim(shown, side, end, "maximum.outside")
        if self.conditions:
            board.say("maximum.provided", conditions=self.conditions)

        board.say("maximum.is_it_a_maximum")
        board.start(Partial(function, unknown, unknown))
        board.equals(self.curvature, "maximum.differentiate_again")
        if self.curvature_at_root is None:
            board.then(Sign.AT_MOST, S.Zero, "maximum.everywhere")
            board.say("maximum.concave", theta=unknown)
        else:
            board.context = at_root
            board.start(At(Partial(function, unknown, unknown), unknown, name))
            reason = "maximum.insert" if self.curvature_at_root == self.curvature else "maximum.at_root"
            board.equals(substitute(self.curvature_at_root, {unknown: name}), reason)
            board.then(Sign.LESS, S.Zero, "maximum.bends_down")
            board.say("maximum.only_stationary_point")
        board.context = at_root


def slope_of(objective: Expr, unknown: Expr, domain: Domain, context: Context, named: Abbreviation) -> Slope:
    first = tidy_sums(tidied(gradient(objective, unknown)), split=False)
    first = Add(*(shortest(term, factor_terms(term)) if not term.has(Sum) else term for term in Add.make_args(first)))
    terms = {function: named(coefficient) for function, coefficient in collect(first, [unknown], context).items()}
    entangled = any(depends(part, unknown) for part in first.atoms(Sum, MatrixNode))
    collected = assembled(terms, context) if entangled else first
    return Slope(unknown, domain, first, first if any(depends(s, unknown) for s in collected.atoms(Sum)) else collected)


def find_peak(slope: Slope, context: Context, named: Abbreviation) -> Peak | None:
    """The maximum in closed form, if there is one. An ``Edge`` may be at an infinite or an excluded end."""
    if direction := sign_of(slope.collected, context):
        return Edge(slope, slope.domain.upper if direction > 0 else slope.domain.lower)
    if any(depends(kink, slope.unknown) for kink in slope.first.atoms(sign, Abs)):
        return _kink(slope, context)
    if slope.domain.integer:
        return None
    try:
        return _stationary(slope, context, named)
    except OutOfReachError:
        return None


def find_crossing(objective: Expr, slope: Slope, context: Context) -> Crossing | None:
    """The maximum of a function that holds the unknown only in the greater of two straight lines."""
    unknown, height = slope.unknown, Dummy()
    for greater in objective.atoms(Max):
        outer, rates = substitute(objective, {greater: height}), [derivative(line, unknown) for line in greater.args]
        if depends(outer, unknown) or len(rates) != 2 or not Mul(*rates).is_negative:
            continue
        if sign_of(derivative(outer, height), context.defining({height: Add(*greater.args) / 2})) == -1:
            (value,) = roots(greater.args[0] - greater.args[1], unknown)
            conditions = conditions_for(margins(value, slope.domain), context)
            return Crossing(slope, factor_terms(value), conditions, greater.args)
    return None


def _kink(slope: Slope, context: Context) -> Kink | None:
    weight, count = slope.first.as_independent(Sum, as_Add=False)
    if not (isinstance(count, Sum) and isinstance(count.function, sign)) or depends(weight, slope.unknown):
        return None
    distance, *limits = peel(count)
    direction = derivative(distance.args[0], slope.unknown)
    if not direction.is_number or sign_of(weight * direction, context) != -1:
        return None
    (crossing,) = roots(distance.args[0], slope.unknown)
    median = Median(crossing, tuple(limits))
    return Kink(slope, median, conditions_for(margins(median, slope.domain), context))


def _stationary(slope: Slope, context: Context, named: Abbreviation) -> Stationary | None:
    unknown, domain = slope.unknown, slope.domain

    def readable(expr: Expr) -> Expr:
        expr = unnested(expr)
        return shortest(named(in_factors(expr, context)), named(expr))

    ends = (domain.lower, domain.upper)
    candidates = roots(with_totals(slope.collected, context), unknown)
    found = [root for root in candidates if root not in ends and _may_be_real(root, context)]
    kept = [root for root in found if not lies_outside(root, domain, context)]
    if len(kept) != 1:
        return None
    conditions = conditions_for([*radicands(kept[0]), *margins(kept[0], domain)], context)
    root, others = readable(kept[0]), tuple(readable(other) for other in found if other != kept[0])
    context = supposing(context, conditions)

    factors = Mul.make_args(in_factors(slope.collected, context))
    vanishing = Mul(*(f for f in factors if depends(f, unknown) and sign_of(f, context) is None and not f.is_Pow))
    if vanishing == 1:
        return None
    equation = assembled({f: named(c) for f, c in collect(vanishing, [unknown], context).items()}, context)
    fraction = named(Mul(*factors) / vanishing) * equation
    curvature = tidy_sums(derivative(slope.collected, unknown))
    curvature = shortest(curvature, in_factors(curvature, context))
    is_concave = sign_of(curvature, context) == -1 or sign_of(derivative(slope.collected, unknown), context) == -1
    at_root = None if is_concave else _using(vanishing, curvature, unknown, context)
    if at_root is not None and not _is_negative(at_root, context.defining({unknown: root})):
        return None
    return Stationary(slope, root, conditions, fraction, equation, others, curvature, at_root)


def _is_negative(expr: Expr, context: Context) -> bool:
    """A proof is enough to choose a route by. Its rows are judged once they are written."""
    claim = Claim(expr, Sign.LESS, S.Zero)
    return holds(claim, context) or judge(claim, context).verified


def with_totals(expr: Expr, context: Context) -> Expr:
    """N spelt out as N_1 + N_0, so that what the name hides can cancel."""
    sums = {name: body for name, body in context.definitions.items() if name.is_Symbol and body.is_Add}
    totals = {name: body for name, body in sums.items() if all(context.domain_of(term).integer for term in body.args)}
    return substitute(expr, totals)


def radicands(root: Expr) -> list[Expr]:
    """What stands under a logarithm or a fractional power, and so must be positive for the root to be real."""
    parts = sorted(root.atoms(Pow, log), key=str)
    return [part.args[0] for part in parts if not (part.is_Pow and part.exp.is_Integer)]


def _may_be_real(root: Expr, context: Context) -> bool:
    return not root.has(I, zoo) and all(sign_of(part.args[0], context) != -1 for part in root.atoms(log))


def _using(equation: Expr, curvature: Expr, unknown: Expr, context: Context) -> Expr:
    """The curvature at a root, with a statistic eliminated by the equation so that its sign shows."""
    symbols = sorted(equation.free_symbols - {unknown}, key=lambda s: (s not in context.definitions, str(s)))
    for statistic in (*sorted(equation.atoms(Sum), key=str), *(s for s in symbols if s.is_Symbol)):
        blank = Dummy()
        try:
            solutions = roots(substitute(equation, {statistic: blank}), blank)
        except OutOfReachError:
            continue
        if len(solutions) == 1:
            candidate = in_factors(substitute(curvature, {statistic: solutions[0]}), context)
            if sign_of(candidate, context):
                return candidate
    return curvature
