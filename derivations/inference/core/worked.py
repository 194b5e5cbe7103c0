"""The rows of a worked example: a formula with its numbers put in, and then its value."""

from functools import lru_cache

from sympy import Basic, Eq, Expr, Indexed, Integral, Product, Sum, Symbol, Tuple, beta, factorial, gamma, log

from derivations.compute.calculator import Calculator
from derivations.compute.digits import as_decimal, as_fraction, is_readable, rounded
from derivations.inference.core.board import Board, Reason
from derivations.inference.core.worked_matrices import blocks_of, inserted_matrix, short_factors
from derivations.terms.binding import free_variables
from derivations.terms.claim import Sign
from derivations.terms.context import Value
from derivations.terms.matrices import Dot, Inverse, Matrix, MatrixNode, Stack, Transpose, is_number
from derivations.terms.nodes import Density, Indicator, OrderStatistic, Term
from derivations.terms.written import Factors, Over, Written, plain

_LONGEST_INSERTED = 9  # characters of a number that is shown inside a formula
_LONGEST_FRACTION = 13
_LONGEST_IRRATIONAL = 26
_LARGEST_FACTORIAL = 30


def write_number(board: Board, number: Expr, label: Reason, spread: float | None = None) -> bool:
    """Ends a chain with the exact value, if that can be read, and the decimal. True if the exact value is proved."""
    is_proved = False
    longest = _LONGEST_FRACTION if number.is_Rational else _LONGEST_IRRATIONAL
    if is_readable(number) and (number.is_Integer or is_readable(number, longest)):
        before = len(board.parts), board.parts[-1:]
        board.equals(number, label)
        label = label if before == (len(board.parts), board.parts[-1:]) else "example.continued"
        is_proved = board.is_proved
    if not (number.is_Integer and is_readable(number)):
        decimal = rounded(number, spread)
        # 1001.2 is hardly longer than 1001, which would hide all its decimals.
        is_short = number.is_Rational and 1000 < abs(number) < 10**6 and 100 % number.q == 0
        is_exact = is_short or plain(decimal) == number
        board.then(Sign.EQUAL if is_exact else Sign.ABOUT, as_decimal(number) if is_exact else decimal, label)
    return is_proved


def logarithm_of(number: Expr) -> float | None:
    """The logarithm of a positive number, however far beyond a float the number is."""
    approximation = number.evalf(50)
    return float(log(approximation)) if approximation > 0 else None


@lru_cache(maxsize=1 << 12)
def is_numerical(expr: Basic) -> bool:
    """Whether the expression has an integral or an infinite series left in it."""
    return expr.has(Integral) or any(total.limits[0][2].is_infinite for total in expr.atoms(Sum))


def sums_in(expr: Basic) -> list[Expr]:
    if isinstance(expr, Sum | OrderStatistic):
        return [expr]
    return [] if isinstance(expr, Integral | Product | Stack) else [s for arg in expr.args for s in sums_in(arg)]


def with_numbers(formula: Basic, calculator: Calculator) -> Expr | None:
    """The written formula with short exact numbers for its names and sums, if they all have one."""
    if isinstance(formula, Expr) and formula.has(MatrixNode) and not is_number(formula):
        return _with_matrices(formula, calculator)
    if isinstance(formula, Symbol | Indexed | Term | Sum | OrderStatistic | Indicator | MatrixNode):
        number = calculator(formula)
        return as_fraction(number) if number.is_Rational and is_readable(number, _LONGEST_INSERTED) else None
    if isinstance(formula, Integral | Product | Density):
        return None
    if not free_variables(formula):
        return formula
    args = [with_numbers(arg, calculator) for arg in formula.args]
    return None if None in args else formula.func(*args)


def with_factorials(inserted: Expr) -> Expr | None:
    """The formula with factorials for its Beta and gamma functions, if they are all of small whole numbers."""
    functions = inserted.atoms(beta, gamma)
    arguments = [plain(argument) for function in functions for argument in function.args]
    if not functions or not all(z.is_Integer and 0 < z <= _LARGEST_FACTORIAL for z in arguments):
        return None

    def of(z: Expr) -> Expr:
        return factorial(as_fraction(plain(z) - 1))

    return inserted.replace(beta, lambda a, b: Over(Factors(of(a), of(b)), of(a + b))).replace(gamma, of)


def _with_matrices(formula: Expr, calculator: Calculator) -> Expr | None:
    if isinstance(formula, Dot):
        parts = short_factors(formula, calculator)
        args = [inserted_matrix(Dot(*p), calculator) if p[1:] else with_numbers(p[0], calculator) for p in parts]
        return None if None in args else Dot(*args) if args[1:] else args[0]
    if not isinstance(formula, Written | Transpose | Inverse):
        return inserted_matrix(formula, calculator)
    args = [with_numbers(arg, calculator) for arg in formula.args]
    return None if None in args else formula.func(*args)


def as_typed(value: Value, name: Expr | None = None) -> Expr:
    """The value of a ``Matrix`` is written as one."""
    if isinstance(name, Matrix):
        return blocks_of(value)
    return Tuple(*map(as_typed, value)) if isinstance(value, tuple) else as_decimal(value)


def equation(variable: Expr, value: Value) -> Basic:
    return Eq(variable, as_typed(value, variable), evaluate=False)
