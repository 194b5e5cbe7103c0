"""The number game as a model: its notation, what it states, and the rules of probability in its terms."""

from sympy import Abs, Eq, Expr, IndexedBase, Product, Sum, Symbol, Tuple

from derivations.inference.core.board import Board
from derivations.inference.core.statement import stated
from derivations.logic.probability import bayes_formula, sum_rule
from derivations.logic.theorem import Theorem
from derivations.terms.assumption import Assumption, Independent, Origin
from derivations.terms.context import Context
from derivations.terms.nodes import Term, term
from derivations.terms.symbols import vector
from derivations.terms.written import Over, Power

DATA, N, K, SHARE = Symbol("Dcal"), Symbol("N"), Symbol("K"), Symbol("lambda")
NEW, ANSWER, RULES, INTERVALS = Symbol("xtilde"), Symbol("y"), Symbol("Rcal"), Symbol("Ical")
MAP, MLE = Symbol("hhat_MAP"), Symbol("hhat_MLE")
h, WEIGHT = vector("h"), vector("w")
j, k, n = Symbol("j"), Symbol("k"), Symbol("n")
EXAMPLE = vector("x")[n]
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


def one_example(hypothesis: Expr) -> Term:
    return term("p", EXAMPLE, given=(hypothesis,))


def chance(members: Expr) -> Expr:
    """Of N examples from a set with so many members."""
    return Over(1, Power(members, N))


def independent_examples(hypothesis: Expr, context: Context) -> Theorem:
    return stated(likelihood(hypothesis), Product(one_example(hypothesis), (n, 1, N)), context)


def bayes(hypothesis: Expr, context: Context) -> Theorem:
    return bayes_formula(posterior(hypothesis), likelihood(hypothesis), prior(hypothesis), context)


def evidence(space: IndexedBase, context: Context) -> Theorem:
    """p(D) = Σ_j p(D | h_j) p(h_j)"""
    return sum_rule(EVIDENCE, likelihood(space[j]), prior(space[j]), lambda body: Sum(body, (j, 1, K)), context)


def evidence_within(family: Expr, space: IndexedBase, context: Context) -> Theorem:
    """p(D | R) = Σ_j p(D | h_j) p(h_j | R). The examples depend on nothing but the concept."""
    share, fact = term("p", space[j], given=(family,)), _independent(DATA, family, space[j])
    return sum_rule(likelihood(family), likelihood(space[j]), share, lambda body: Sum(body, (j, 1, K)), context, [fact])


def model_average(number: Expr, space: IndexedBase, context: Context) -> Theorem:
    """p(y = 1 | x, D) = Σ_k p(y = 1 | x, h_k) p(h_k | D). The concept settles the answer, and x says nothing of it."""
    answer = belongs(number, space[k])
    facts = [_independent(answer.subjects[0], DATA, *answer.given), _independent(space[k], number, DATA)]
    return sum_rule(belongs(number), answer, posterior(space[k]), lambda body: Sum(body, (k, 1, K)), context, facts)


def weigh(board: Board, hypothesis: Expr, weight: Expr, of_one: Expr, of_all: Expr) -> None:
    """Without a row, states a hypothesis's prior and its chance of one example, and derives the rest from them."""
    board.recall(stated(prior(hypothesis), weight, board.context))
    board.recall(stated(one_example(hypothesis), of_one, board.context))
    board.recall(independent_examples(hypothesis, board.context), of_all)
    board.recall(bayes(hypothesis, board.context))


def _independent(first: Expr, second: Expr, *given: Expr) -> Assumption:
    return Assumption(Independent(Tuple(first), Tuple(second), Tuple(*given)), Origin.STATED)
