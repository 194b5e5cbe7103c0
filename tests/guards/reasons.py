"""What a row must look like to deserve its reason. This reads only the printed form, and calls none of the algebra."""

from contextlib import contextmanager
from unittest.mock import patch

from sympy import Sum, beta, binomial, cancel, exp, factorial, gamma, log

from derivations.inference.core.board import Board
from derivations.notation import text
from derivations.terms.binding import depends
from derivations.terms.nodes import Indicator, Partial
from derivations.terms.written import Factors, Minus, Over, Power, Terms, plain


def unsigned(side):
    return side.args[0] if isinstance(side, Minus) else side


def terms(side):
    return [unsigned(term) for term in side.args] if isinstance(side, Terms) else [unsigned(side)]


def divisor(term):
    """The product of all that stands below a line."""
    term = unsigned(term)
    if isinstance(term, Over):
        return plain(term.args[1]) * divisor(term.args[0])
    if isinstance(term, Power) and plain(term.args[1]).is_Integer:
        return divisor(term.args[0]) ** plain(term.args[1])
    found = 1
    for part in term.args if isinstance(term, Factors) else ():
        found *= divisor(part)
    return found


def brackets(side):
    """The sums that stand as factors above the line."""
    side = unsigned(side)
    if isinstance(side, Terms):
        return [side]
    parts = side.args[:1] if isinstance(side, Over) else side.args if isinstance(side, Factors) else ()
    return [bracket for part in parts for bracket in brackets(part)]


def is_one_term(side):
    return len(terms(side)) == 1


def common_denominator(left, right, _):
    return len(set(map(divisor, terms(left)))) > 1 and is_one_term(right) and divisor(right) != 1


def common_factor(left, right, gaps):
    """The factor stands outside a bracket, and the terms had no unlike denominators to join."""
    factor = plain(gaps["factor"])
    outside = any(cancel(plain(right) / plain(bracket) / factor) in (1, -1) for bracket in brackets(right))
    return not is_one_term(left) and is_one_term(right) and factor != 1 and outside


def sign(left, right, _):
    pairs = ((before, after) for before in brackets(left) for after in brackets(right))
    return isinstance(left, Minus) and not isinstance(right, Minus) and any(plain(a) == -plain(b) for a, b in pairs)


def like_terms(left, right, _):
    return not is_one_term(left) and len(text(right)) < len(text(left))


def gammas(side):
    return len(plain(side).atoms(gamma, beta, factorial))


def sums_of_sums(side):
    return [total for total in side.atoms(Sum) if total.function.has(Terms)]


def has_new_squared_bracket(left, right, _):
    """A bracket of three terms has become a bracket of two that is squared, or that stands twice in a product."""
    ((before,), square) = brackets(terms(left)[0]), terms(right)[0]
    (root,) = square.atoms(Terms)
    return (len(before.args), len(root.args)) == (3, 2) and (square.has(Power(root, 2)) or square.count(root) == 2)


def adds_and_subtracts(left, right, gaps):
    return len(terms(right)) == len(terms(left)) + 1 and plain(terms(right)[-1]) == plain(gaps["term"])


CRITERIA = {
    "algebra.common_denominator": common_denominator,
    "algebra.common_factor": common_factor,
    "algebra.sign": sign,
    "algebra.like_terms": like_terms,
    "algebra.cancel": lambda left, right, _: is_one_term(left) and len(text(right)) < len(text(left)),
    "algebra.gamma_ratio": lambda left, right, _: gammas(right) < gammas(left),
    "algebra.as_gammas": lambda left, right, _: left.has(beta, binomial) and right.has(gamma),
    "algebra.as_factorials": lambda left, right, _: right.has(factorial) and not right.has(beta, gamma),
    "map.exponentiate": lambda left, right, _: isinstance(right, exp | Power),
    "mle.log_of_power": lambda left, right, _: isinstance(left, log) and is_one_term(right),
    "average.one_differs": lambda left, right, _: left.has(Indicator) and not right.has(Indicator),
    "algebra.merge": lambda left, right, _: is_one_term(left) and is_one_term(right),
    "algebra.zero_means": lambda left, right, _: isinstance(left, Sum) and right == 0,
    "algebra.insert_and_take_out": lambda left, right, _: any(sign in text(right) for sign in "∫Σ"),
    "algebra.add_up": lambda left, right, _: left.has(Sum) and not right.has(Sum),
    "algebra.join_logarithms": lambda left, right, _: len(right.atoms(log)) < len(left.atoms(log)),
    "algebra.insert_and_collect": lambda left, right, _: is_one_term(right) and "∫" not in text(left),
    "information.total": lambda left, right, _: isinstance(left, Sum) and right != 0,
    "likelihood.collect": lambda left, right, _: is_one_term(right),
    "mle.take_logs": lambda left, right, _: isinstance(left, log) and not isinstance(right, log),
    "maximum.differentiate": lambda left, right, _: left.has(Partial) and not right.has(Partial),
    "maximum.multiply_out": lambda left, right, _: bool(sums_of_sums(left)) and not is_one_term(right),
    "shrinkage.split": lambda left, right, _: is_one_term(left) and len(terms(right)) == 2,
    "square.factor_out": common_factor,
    "square.add_and_subtract_term": adds_and_subtracts,
    "square.perfect_square": has_new_squared_bracket,
    "square.solve_for": lambda left, right, gaps: left == gaps["name"] and not depends(right, left),
    "square.insert": lambda left, right, gaps: left.has(*gaps["names"]) and not right.has(*gaps["names"]),
}


@contextmanager
def rows_written():
    """Collects every step that gets onto a board."""
    rows, write = [], Board._write
    with patch.object(Board, "_write", lambda board, step: (rows.append(step), write(board, step))[1]):
        yield rows


def undeserved(rows):
    return sorted(
        {
            f"{text(row.claim.left)} {row.claim.sign} {text(row.claim.right)}: {row.reason.key}"
            for row in rows
            if row.reason.key in CRITERIA
            and not CRITERIA[row.reason.key](row.claim.left, row.claim.right, row.reason.gaps)
        }
    )
