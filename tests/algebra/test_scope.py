from sympy import Function, S, symbols

from derivations.algebra.scope import POSITIVE, REAL, UNIT, Domain, Scope
from derivations.algebra.symbols import vector

a, j, k, t = symbols("a j k t")
x, m = vector("x"), vector("m")
f = Function("f")


def test_an_entry_speaks_for_all_entries():
    scope = Scope({x[k]: Domain(S.Zero, m[k])}, {m[k]: k**2, f(t): t + a})
    assert scope.domain_of(x[j]).upper == m[j]
    assert (scope.definition_of(m[j]), scope.definition_of(f(a))) == (j**2, 2 * a)
    assert (scope.domain_of(a), scope.definition_of(x[j])) == (REAL, None)


def test_a_numbered_entry_speaks_for_itself():
    scope = Scope({x[1]: UNIT}, {m[1]: a + 1})
    assert (scope.domain_of(x[1]), scope.definition_of(m[1])) == (UNIT, a + 1)
    assert (scope.domain_of(x[2]), scope.definition_of(m[2])) == (REAL, None)


def test_later_statements_win_and_leave_the_original_alone():
    scope = Scope({a: POSITIVE}, {t: a})
    assert scope.within({a: UNIT}).domain_of(a) == UNIT
    assert scope.freeing(t).definition_of(t) is None
    assert (scope.domain_of(a), scope.definition_of(t)) == (POSITIVE, a)
