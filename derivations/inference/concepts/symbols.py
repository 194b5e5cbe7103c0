"""The notation of the number game."""

from sympy import Abs, Eq, Expr, Symbol

from derivations.terms.nodes import Term, term
from derivations.terms.symbols import vector

DATA, N, K, SHARE = Symbol("Dcal"), Symbol("N"), Symbol("K"), Symbol("lambda")
NEW, ANSWER, RULES, INTERVALS = Symbol("xtilde"), Symbol("y"), Symbol("Rcal"), Symbol("Ical")
MAP, MLE = Symbol("hhat_MAP"), Symbol("hhat_MLE")
h = vector("h")
EVIDENCE = term("p", DATA)


def size(hypothesis: Expr) -> Expr:
    """|h|. A formula uses nothing else of the set h, so to the judge h is the number of its members."""
    return Abs(hypothesis, evaluate=False)


def prior(hypothesis: Expr) -> Term:
    return term("p", hypothesis)


def likelihood(hypothesis: Expr) -> Term:
    return term("p", DATA, given=(hypothesis,))


def posterior(hypothesis: Expr) -> Term:
    return term("p", hypothesis, given=(DATA,))


def belongs(number: Expr, knowing: Expr = DATA) -> Term:
    """p(y = 1 | x, D): that the number is in the concept."""
    return term("p", Eq(ANSWER, 1, evaluate=False), given=(number, knowing))
