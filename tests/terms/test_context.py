from sympy import Function, S, symbols

from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, UNIT, Domain
from derivations.terms.symbols import vector

a, j, k, t = symbols("a j k t")
x, m = vector("x"), vector("m")
f = Function("f")


def test_an_entry_speaks_for_all_entries():
    context = Context({x[k]: Domain(S.Zero, m[k])}, {m[k]: k**2, f(t): t + a})
    assert context.domain_of(x[j]).upper == m[j]
    assert (context.definition_of(m[j]), context.definition_of(f(a))) == (j**2, 2 * a)
    assert (context.domain_of(a), context.definition_of(x[j])) == (REAL, None)


def test_a_numbered_entry_speaks_for_itself():
    context = Context({x[1]: UNIT}, {m[1]: a + 1})
    assert (context.domain_of(x[1]), context.definition_of(m[1])) == (UNIT, a + 1)
    assert (context.domain_of(x[2]), context.definition_of(m[2])) == (REAL, None)


def test_later_statements_win_and_leave_the_original_alone():
    context = Context({a: POSITIVE}, {t: a})
    assert context.within({a: UNIT}).domain_of(a) == UNIT
    assert context.freeing(t).definition_of(t) is None
    assert (context.domain_of(a), context.definition_of(t)) == (POSITIVE, a)
