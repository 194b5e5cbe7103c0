"""Rows whose reason depends on what the algebra had to do."""

from sympy import Add, Expr, Mul, beta, factorial, gamma

from derivations.algebra.rational import Factoring, factoring_of, shared_factor
from derivations.inference.core.board import Board
from derivations.logic.rules import Rule, by_algebra
from derivations.phrases import words
from derivations.terms.written import Terms, plain


def show_factored(board: Board, product: Expr, rule: Rule = by_algebra) -> None:
    """The next row is the last one in factors."""
    written = board.last.args if isinstance(board.last, Terms) else (board.last,)
    terms = [term for each in written for term in Add.make_args(plain(each))]
    move = factoring_of(terms, product)
    gaps = {"factor": shared_factor(terms)} if move is Factoring.COMMON_FACTOR else {}
    board.equals(product, words(f"algebra.{move}", **gaps), rule)


def show_merged(board: Board, product: Expr, rule: Rule = by_algebra) -> None:
    """The next row is the last one with equal bases merged, and its ratios of gamma functions cancelled."""
    before, after = (each.atoms(gamma, beta, factorial) for each in (plain(board.last), product))
    is_product = isinstance(plain(board.last), Mul)
    key = "algebra.gamma_ratio" if len(after) < len(before) else "algebra.merge" if is_product else "average.cancel"
    board.equals(product, key, rule)
