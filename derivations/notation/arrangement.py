"""From SymPy's canonical arithmetic to written arithmetic in textbook order, with the same value."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from sympy import (
    Abs,
    Add,
    Basic,
    Dummy,
    E,
    EulerGamma,
    Expr,
    Function,
    Indexed,
    IndexedBase,
    Max,
    Min,
    Mul,
    Pow,
    S,
    Symbol,
    exp,
    polygamma,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.notation.order import Focus, as_power, is_negative, ordered_factors, ordered_terms, reads_backwards
from derivations.notation.quotient import Quotient, common_factor, without
from derivations.terms.binding import free_variables
from derivations.terms.matrices import Identity, Matrix, Ones, Unit
from derivations.terms.nodes import At, Partial, Term
from derivations.terms.parts import atoms, has
from derivations.terms.symbols import fresh
from derivations.terms.written import Factors, Minus, Over, Power, Terms

_BY_DIGAMMA = {EulerGamma: -polygamma(0, 1, evaluate=False)}  # as it is printed, so that its sign joins the others


def arrange(expr: Basic, focus: Iterable[Expr] = ()) -> Expr:
    """The expression with every sum, product and power as a written node. Written nodes keep their order.

    ``focus`` holds the variables of interest: factors with them go last, and terms with them first.
    Whatever serves as a name is left alone: an entry, a ``Matrix``, a ``Term``, and the variables of ``Partial``
    and ``At``.
    """
    return _arranged(_as_printed(expr), tuple(focus))


@lru_cache(maxsize=1 << 12)
def _as_printed(expr: Basic) -> Basic:
    for dummy in sorted(atoms(expr, Dummy) - free_variables(expr), key=lambda dummy: dummy.dummy_index):
        taken = {symbol.name for symbol in atoms(expr, Symbol)}
        expr = expr.xreplace({dummy: fresh(taken, "i", "j", "l", "m")})
    return expr.xreplace(_BY_DIGAMMA) if has(expr, type(EulerGamma)) else expr


@lru_cache(maxsize=1 << 14)
def _arranged(expr: Basic, focus: Focus) -> Expr:
    if not expr.args or isinstance(expr, Indexed | IndexedBase | Term | Matrix | Identity | Ones | Unit):
        return expr
    if isinstance(expr, Add):
        return _sum(expr, focus)
    if isinstance(expr, Mul | Pow | exp):
        return _product(expr, focus)
    if isinstance(expr, Partial):
        return Partial(_arranged(expr.args[0], focus), *expr.args[1:])
    if isinstance(expr, At):
        body, variable, value = expr.args
        return At(_arranged(body, focus), variable, _arranged(value, focus))
    if isinstance(expr, Abs) and expr.args[0].is_Add and reads_backwards(expr.args[0]):
        return Abs(_arranged(-expr.args[0], focus), evaluate=False)
    args = tuple(_arranged(arg, focus) for arg in expr.args)
    if isinstance(expr, Factors) and free_variables(expr):
        return _factors([arg for arg in args if arg is not S.One])
    if args == expr.args:
        return expr
    if isinstance(expr, Function | Relational | Max | Min) and not isinstance(expr, AppliedUndef):
        return expr.func(*args, evaluate=False)
    return expr.func(*args)


def _sum(expr: Add, focus: Focus) -> Expr:
    shared = common_factor(expr)
    if shared.q > 1:
        return _signed(Over(_arranged(without(expr, shared), focus), shared.q), shared < 0)
    terms = [_term(term, focus) for term in ordered_terms(expr.args, focus)]
    leader = next((place for place, term in enumerate(terms) if not isinstance(term, Minus)), 0)
    terms.insert(0, terms.pop(leader))
    return Terms(*terms)


def _term(term: Expr, focus: Focus) -> Expr:
    return Minus(-term) if term.is_Number and is_negative(term) else _arranged(term, focus)


def _product(expr: Expr, focus: Focus) -> Expr:
    quotient = Quotient.of(expr, focus)

    def written(factors: list[Expr]) -> list[Expr]:
        return [_power(factor, focus) for factor in ordered_factors(factors, focus)]

    if not quotient.below:
        return _signed(_factors(written(quotient.before + quotient.above + quotient.after)), quotient.negative)
    fraction = Over(_factors(written(quotient.above)), _factors(written(quotient.below)))
    return _signed(_factors([*written(quotient.before), fraction, *written(quotient.after)]), quotient.negative)


def _power(factor: Expr, focus: Focus) -> Expr:
    base, exponent = as_power(factor)
    if exponent is S.One:
        return _arranged(base, focus)
    if base is not E and exponent.is_Add and common_factor(exponent) == -1:
        return Power(_arranged(base, focus), Minus(_arranged(-exponent, focus)))
    return Power(_arranged(base, focus), _arranged(exponent, focus))


def _factors(factors: Sequence[Expr]) -> Expr:
    if not factors:
        return S.One
    return factors[0] if len(factors) == 1 else Factors(*factors)


def _signed(magnitude: Expr, negative: bool) -> Expr:
    return Minus(magnitude) if negative else magnitude
