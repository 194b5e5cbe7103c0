"""Rows whose reason depends on what the algebra had to do."""

from sympy import Add, Expr, Function, Sum, beta, factorial, gamma

from derivations.algebra.powers import as_gammas
from derivations.algebra.rational import Factoring, factoring_of, shared_factor
from derivations.calculus.route import Row
from derivations.inference.core.board import Board
from derivations.logic.rules import Rule, by_algebra
from derivations.phrases import words
from derivations.terms.written import Factors, Over, Terms, plain

_GAMMAS = (gamma, beta, factorial)


def show_factored(board: Board, product: Expr, rule: Rule = by_algebra) -> None:
    """The next row is the last one in factors."""
    written = board.last.args if isinstance(board.last, Terms) else (board.last,)
    terms = [term for each in written for term in Add.make_args(plain(each))]
    move = factoring_of(terms, product)
    gaps = {"factor": shared_factor(terms)} if move is Factoring.COMMON_FACTOR else {}
    board.equals(product, words(f"algebra.{move}", **gaps), rule)


def show_simplified(board: Board, value: Expr, rule: Rule = by_algebra) -> None:
    """The next row is the last one in a shorter form. A sum is factored, and a product has its equal bases merged."""
    last = board.last
    is_rational = value.atoms(Function, Sum) <= plain(last).atoms(Function, Sum)  # no log or Γ has been rewritten
    if isinstance(last, Terms) and not value.is_Add and is_rational:
        show_factored(board, value, rule)
        return
    if last.has(Sum) and not value.has(Sum):
        key = "algebra.add_up"
    elif isinstance(last, Terms) or value.is_Add:
        key = "average.cancel"
    elif len(value.atoms(*_GAMMAS)) < len(plain(last).atoms(*_GAMMAS)):
        key = "algebra.gamma_ratio"
        if last.has(beta) and not value.has(beta):
            parts = last.args if isinstance(last, Factors) else (last,)
            board.equals(Factors(*(as_gammas(plain(part)) for part in parts)), "algebra.as_gammas")
    else:
        key = "algebra.merge" if isinstance(last, Factors | Over) else "average.cancel"
    board.equals(value, key, rule)


def show_row(board: Board, row: Row, rule: Rule) -> None:
    if row.reason is None:
        show_simplified(board, row.formula, rule)
    else:
        board.equals(row.formula, row.reason, rule)
