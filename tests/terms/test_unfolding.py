import pytest
from sympy import Function, Integer, Product, Sum, Tuple, exp, log, symbols
from sympy.core.symbol import Str

from derivations.errors import OutOfReachError
from derivations.terms.binding import free_variables
from derivations.terms.context import Context
from derivations.terms.nodes import At, Density, Partial, term
from derivations.terms.symbols import vector
from derivations.terms.unfolding import unfold
from derivations.terms.written import Over, Terms

a, b, k, n, t, D, K, N, sigma = symbols("a b k n t D K N sigma")
x, w = vector("x"), vector("w")
ell = Function("ell")


def test_written_nodes_and_densities():
    density = Density(Str("Exp"), a, Tuple(t), t * exp(-t * a))
    assert unfold(Over(density, Terms(t, t)), Context()) == exp(-t * a) / 2


def test_an_argument_reaches_the_definitions_inside_a_call():
    one, every = term("p", x[n], given=(t,)), term("p", D, given=(t,))
    context = Context(definitions={one: t ** x[n], every: Product(one, (n, 1, N)), ell(t): log(every)})
    assert unfold(ell(a), context) == log(Product(a ** x[n], (n, 1, N)))


def test_an_index_is_not_captured():
    assert n in free_variables(unfold(w[n], Context(definitions={w[k]: Sum(x[n] ** k, (n, 1, N))})))


def test_bound_and_fixed_names_are_not_expanded():
    context = Context(definitions={a: b**2})
    assert unfold(Sum(a, (a, 1, N)) + a, context) == Sum(a, (a, 1, N)) + b**2
    assert unfold(a, context.fixing({a: Integer(1)})) == a
    assert unfold(Partial(a**2, a), context) == 2 * b**2


def test_at_follows_differentiation():
    assert unfold(At(Partial(t**3, t), t, a), Context()) == 3 * a**2
    assert unfold(At(sigma**4, sigma**2, a), Context()) == a**2
    assert unfold(At(Sum(w[n], (n, 1, K)), w[k], x[k] / N), Context()) == Sum(x[n] / N, (n, 1, K))


def test_circular_definition():
    with pytest.raises(OutOfReachError, match="circular"):
        unfold(a, Context(definitions={a: ell(b), ell(t): t + a}))
