"""A theorem is made only by a rule, and never loses an assumption."""

import ast
from dataclasses import FrozenInstanceError, replace
from pathlib import Path

import pytest
from sympy import Abs, And, Function, Integral, S, Sum, false, symbols

from derivations.logic.quoted import Quotation, quoted
from derivations.logic.rules import by_algebra
from derivations.logic.theorem import Theorem, assumed, chain, chained, instance, resting_on, using, weakened
from derivations.proof.judge import Judgement, Verdict, judge
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.nodes import Partial, term
from derivations.terms.symbols import vector
from derivations.terms.variable import Variable
from derivations.terms.written import Factors

ROOT = Path(__file__).parents[2]
a, b, c, g, j, k, y, z, K = symbols("a b c g j k y z K")
w, f = vector("w"), Function("f")
EMPTY = Context()
GUESS = Assumption(z > 0, Origin.GUESSED, frozenset({z}))


def eq(left, right):
    return Claim(S(left), Sign.EQUAL, S(right))


def stated(left, sign, right, *variables):
    return assumed(Claim(S(left), Sign(sign), S(right), variables), Origin.STATED, EMPTY)


def test_a_theorem_cannot_be_built_or_changed():
    theorem = by_algebra(eq(y, y), EMPTY)
    with pytest.raises(TypeError):
        Theorem(eq(0, 1), frozenset())
    with pytest.raises(TypeError):
        replace(theorem, claim=eq(0, 1))
    with pytest.raises(FrozenInstanceError):
        theorem.claim = eq(0, 1)
    with pytest.raises(AttributeError, match="immutable"):
        theorem.claim.right = S.One
    assert isinstance(theorem.assumptions, frozenset)


def ways_round_the_seal(source):
    """Python has no private constructor, so the ways to do without one are looked for."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.alias(name="sealed") | ast.Attribute(attr="sealed"):
                yield node
            case ast.Call(func=ast.Attribute(attr="__new__")) | ast.ClassDef():
                parts = node.bases if isinstance(node, ast.ClassDef) else [node]
                yield from (part for part in parts if "Theorem" in ast.unparse(part))
            case ast.Call(func=ast.Attribute(attr="__setattr__"), args=[_, ast.Constant("claim" | "assumptions"), _]):
                yield node


@pytest.mark.parametrize(
    "source",
    [
        "from derivations.logic.rules import sealed as made",
        "theorem.sealed(claim, context)",
        "object.__new__(Theorem)",
        "class Mine(Theorem): pass",
        "object.__setattr__(theorem, 'claim', claim)",
    ],
)
def test_a_way_round_the_seal_is_seen(source):
    assert list(ways_round_the_seal(source))


def test_nothing_outside_logic_goes_round_the_seal():
    sources = (path for top in ("derivations", "render") for path in (ROOT / top).rglob("*.py"))
    sealing = {path.parent for path in sources if any(ways_round_the_seal(path.read_text(encoding="utf-8")))}
    assert sealing == {ROOT / "derivations/logic"}


@pytest.mark.parametrize("origin", [Origin.GUESSED, Origin.TESTED])
def test_a_doubtful_theorem_is_never_proved(origin):
    theorem = assumed(eq(a, b), origin, EMPTY)
    assert theorem.doubts and not stated(a, "=", b).doubts
    with pytest.raises(ValueError, match="stated"):
        Judgement(Verdict.PROVED, theorem=theorem)
    assert chain(theorem, stated(b, "=", c), EMPTY).doubts == theorem.doubts
    assert weakened(theorem, [], EMPTY).doubts == theorem.doubts
    assert weakened(stated(a, "=", b), theorem.doubts, EMPTY).doubts == theorem.doubts
    assert by_algebra(eq(2 * a, 2 * b), using(theorem, EMPTY)).doubts == theorem.doubts
    assert by_algebra(eq(a, a), resting_on(theorem, EMPTY)).doubts == theorem.doubts
    assert not by_algebra(eq(c, c), resting_on(theorem, EMPTY)).doubts


def test_a_rule_that_answers_another_claim_or_assumes_this_one_proves_nothing():
    claim = eq(Integral(2 * y, (y, 0, 1)), 1)
    for rule in (lambda *_: stated(a, "=", a), lambda claim, context: assumed(claim, Origin.STATED, context)):
        assert judge(claim, EMPTY, rule=rule).verdict is Verdict.TESTED


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        (eq(Abs(z), z), EMPTY),
        (eq(Abs(g), g), Context(definitions={g: 2 * z})),
        (eq(Abs(y), y), Context(conditions=(y > z,))),
        (eq(Abs(y), y), Context({y: Domain(z)})),
        (eq(Abs(y), y), Context({y: Domain(a), a: Domain(z)})),
    ],
)
def test_a_guess_reaches_what_rests_on_it(claim, context):
    context = context.within({z: POSITIVE})
    assert not by_algebra(claim, context).doubts
    assert {doubt.claim for doubt in by_algebra(claim, context.assume(GUESS)).doubts} == {z > 0}
    assert not by_algebra(eq(c, c), context.assume(GUESS)).doubts


def test_a_condition_is_only_a_guess_once_it_is_no_longer_supposed():
    inside = EMPTY.assuming(y > z, z > 0)
    theorem = by_algebra(Claim(y, Sign.AT_LEAST, S.Zero), inside)
    assert not weakened(theorem, [], inside).doubts
    assert {doubt.claim for doubt in weakened(theorem, [], EMPTY.assuming(y > z)).doubts} == {z > 0}


@pytest.mark.parametrize(
    ("condition", "is_met"), [(And(y > 0, z > 0), False), (And(y > 0, y > -1), True), (false, False)]
)
def test_a_condition_of_any_form_must_be_met(condition, is_met):
    theorem = weakened(stated(a, "=", b), [Assumption(condition, Origin.STATED)], Context({y: POSITIVE}))
    assert (not theorem.doubts) == is_met


def test_a_chain_keeps_the_one_sign_that_is_not_an_equation():
    rows = [stated(a, "=", b * (c + 1)), stated(b * c + b, "≤", y), stated(y, "=", z)]
    assert chained(rows, EMPTY).claim == Claim(a, Sign.AT_MOST, z)
    assert chained([rows[0], None, rows[2]], EMPTY) is None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (stated(a, "≤", b), stated(b, "≥", c)),
        (stated(a, "≈", b), stated(b, "≈", c)),
        (stated(a, "∝", b, y), stated(b, "≤", c)),
        (stated(a, "∝", b, y), stated(b, "∝", c, z)),
        (stated(a, "=", b), stated(2 * b, "=", c)),
        (assumed(Claim(a, Sign.EQUAL, b, solves=(a - b,)), Origin.STATED, EMPTY), stated(b, "=", c)),
    ],
)
def test_rows_that_do_not_join_make_no_chain(first, second):
    with pytest.raises(ValueError, match="chain"):
        chain(first, second, EMPTY)


@pytest.mark.parametrize(
    ("end", "start", "context"),
    [
        (Partial(g, y), 0, Context(definitions={g: y**2})),
        (Sum(g, (k, 1, K)), K * g, Context(definitions={g: w[k]})),
        (Sum(g, (k, 1, K)), Sum(g, (j, 1, K)), Context(definitions={g: w[k]})),
        (Factors(y, z), Factors(z, y), EMPTY.declare(Variable(y, shape=(K, K)), Variable(z, shape=(K, K)))),
    ],
)
def test_a_chain_joins_its_rows_by_what_their_names_mean(end, start, context):
    rows = stated(a, "=", end), stated(start, "=", c)
    assert chain(*rows, EMPTY).claim == eq(a, c)
    with pytest.raises(ValueError, match="cannot go on"):
        chain(*rows, context)


def test_only_an_equation_for_every_argument_stands_in_for_a_name():
    assert by_algebra(eq(f(z), z**2), using(stated(f(y), "=", y**2), EMPTY))
    assert by_algebra(eq(f(z), 0), using(stated(f(g), "=", 0), Context(definitions={g: S.Half}))) is None
    with pytest.raises(ValueError, match="equation"):
        using(stated(a, "≤", b), EMPTY)


def test_an_instance_is_of_a_term_that_shows_the_index():
    mean, first = term("E", w[k]), term("E", w[1])
    context = Context(definitions={mean: 2 * k, g: k})
    assert by_algebra(eq(first, 2), using(instance(mean, k, S.One, context), context))
    with pytest.raises(ValueError, match="index"):
        instance(g, k, S.One, context)


def test_only_what_is_in_the_list_may_be_quoted():
    assert quoted(Quotation.LARGE_SAMPLE, eq(a, b), EMPTY).is_axiom
    with pytest.raises(ValueError, match="quoted"):
        quoted("information.anything", eq(a, b), EMPTY)
