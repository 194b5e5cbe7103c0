"""A second core changes no result, even if its fork fails or a rule proves something false."""

import os
import signal
import sys
from multiprocessing import Pipe

import pytest
from sympy import Dummy, Float, Function, IndexedBase, Integer, Symbol, exp, log, symbols

import derivations
from derivations.logic.rules import by_algebra
from derivations.logic.theorem import sealed
from derivations.numeric.evaluate.frame import Budget
from derivations.processes import begun
from derivations.proof import lookahead, overlap
from derivations.proof.fingerprint import fingerprint
from derivations.proof.judge import Forecast, Verdict, judge
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, UNIT, Domain
from derivations.terms.written import Factors, Terms

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),  # the test runner has threads
]

a, b = symbols("a b")
SQUARES = [Claim((a + n) ** 2, Sign.EQUAL, a**2 + 2 * n * a + n**2) for n in range(1, 61)]
FALSE = Claim((a + b) ** 2, Sign.EQUAL, a**2 + b**2)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    for module in ("proof.overlap", "checking.checker"):
        monkeypatch.setattr(f"derivations.{module}.may_fork", lambda jobs: jobs != 1)


def verdicts_on(claims, rule):
    return lambda judge: [judge(claim, Context(), Budget(), rule).verdict for claim in claims]


def no_room():
    raise BlockingIOError


def dying_in_a_fork(function):
    parent = os.getpid()
    return lambda *given: function(*given) if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)


def test_true_rows_are_derived_once():
    runs = []
    verdicts = overlap.overlapped(
        lambda judge: runs.append(judge) or verdicts_on(SQUARES, by_algebra)(judge), list, None
    )
    assert (set(verdicts), len(runs)) == ({Verdict.PROVED}, 1)


@pytest.mark.parametrize("place", [0, 39, 40, 60])
@pytest.mark.parametrize("fork", [os.fork, no_room] if hasattr(os, "fork") else [])
def test_a_false_proof_is_caught_wherever_it_stands(monkeypatch, place, fork):
    monkeypatch.setattr(os, "fork", fork)
    verdicts = overlap.overlapped(verdicts_on([*SQUARES[:place], FALSE, *SQUARES[place:]], sealed), list, None)
    assert verdicts == [Verdict.PROVED] * place + [Verdict.WRONG] + [Verdict.PROVED] * (60 - place)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (Claim(exp(a), Sign.AT_LEAST, 1 + a), Verdict.TESTED),
        (Claim(exp(a), Sign.AT_MOST, 1 + a), Verdict.WRONG),
        (Claim(log(-1 - a**2), Sign.EQUAL, a), Verdict.UNCHECKED),
    ],
)
@pytest.mark.parametrize("place", [0, 60])
def test_a_row_without_a_proof_gets_the_verdict_and_the_words_of_its_test(claim, verdict, place):
    def derive(judge):
        return [judge(each, Context(), Budget(), by_algebra) for each in [*SQUARES[:place], claim, *SQUARES[place:]]]

    found = overlap.overlapped(derive, list, None)
    assert found == derive(judge)
    assert found[place].verdict is verdict


def test_a_task_that_is_begun_has_the_result_of_the_fork_or_is_done_afresh():
    with begun(os.getpid) as in_the_fork, begun(dying_in_a_fork(os.getpid)) as afresh:
        pass
    assert in_the_fork() != afresh() == os.getpid()


def test_a_fork_that_dies_confirms_nothing(monkeypatch):
    monkeypatch.setattr(Forecast, "outcome", dying_in_a_fork(Forecast.outcome))
    assert overlap.overlapped(verdicts_on([FALSE, *SQUARES], sealed), list, None)[0] is Verdict.WRONG


def test_an_error_that_follows_from_a_false_proof_is_not_raised():
    def derive(judge):
        return 1 / (judge(FALSE, Context(), Budget(), sealed).verdict is Verdict.WRONG)

    assert overlap.overlapped(derive, int, None) == 1


def test_a_judge_that_is_kept_foresees_nothing_afterwards():
    kept = overlap.overlapped(lambda judge: judge, lambda judge: judge, None)
    assert kept(FALSE, Context(), Budget(), sealed).verdict is Verdict.WRONG


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("r ~ Gamma(a, b); x ~ Poisson(r)", {"a": 3, "b": 1}),
        ("theta ~ Dirichlet(alpha); x ~ Categorical(theta)", {"alpha": [1, 2, 2, 1]}),
        ("x ~ Pareto(minimum=m, shape=a)", {}),
    ],
)
def test_a_solution_is_the_same(monkeypatch, model, settings):
    monkeypatch.setattr("derivations.teaching.notes.solving.may_fork", lambda jobs: jobs != 1)
    one, two = (derivations.solve(model, [4, 1], set=settings, jobs=jobs, for_json=True) for jobs in (1, 2))
    assert one.json() == two.json()
    first, second = ([step.judgement for each in solved.derivations for step in each.steps] for solved in (one, two))
    assert first == second


def test_a_report_is_used_only_for_the_same_claim_in_the_same_context(monkeypatch):
    root = Claim((a**2) ** (Integer(1) / 2), Sign.EQUAL, a)
    asked = [(root, Context({a: POSITIVE})), (FALSE, Context()), (root, Context())]

    def judged(judge, pairs):
        return [(judge(*pair, budget := Budget(), by_algebra), budget.spent) for pair in pairs]

    expected, judged_here = judged(judge, asked), []
    monkeypatch.setattr(lookahead, "judge", lambda *given: judged_here.append(given[:2]) or judge(*given))
    done, say_done = Pipe(duplex=False)
    with (
        done,
        say_done,
        lookahead.looking_ahead(lambda ahead: say_done.send(len(judged(ahead, asked[:2])))) as recalling,
    ):
        assert done.poll(60)
        found = judged(recalling, asked)
    assert found == expected
    assert [judgement.verdict for judgement, _ in found] == [Verdict.PROVED, Verdict.WRONG, Verdict.WRONG]
    assert found[0][0].theorem == expected[0][0].theorem
    assert judged_here == asked[2:]


def test_a_page_is_checked_the_same_although_its_end_rests_on_its_start():
    rows = (rf"$$g_{{{n}}} = \log(s^{{{n}}} t) = {n} \log s {'-+'[n % 7 > 0]} \log t$$" for n in range(2, 30))
    page = "\n\n".join([r"$$h = \sqrt{s^2} = s$$", *rows, "$$h^2 + h = s (s + 1)$$"])
    one, two = (derivations.check(page, jobs=jobs) for jobs in (1, 2))
    assert one.json() == two.json()
    assert len(two.wrong) == 4


def test_whatever_differs_has_another_fingerprint():
    f, g = map(Function, "fg")
    values = [
        *(a**-1, a**-2, Terms(a, b), Terms(b, a), Factors(a, b), a + b, f(a), g(a), Integer(1), Float(1), 1, "1"),
        *(a, Symbol("a", real=True), Dummy("a"), Dummy("a"), IndexedBase("a"), (a, (b,)), ((a,), b), object()),
        *(Context({a: domain}) for domain in (POSITIVE, UNIT, Domain(Integer(0), includes_lower=True))),
        *(Context().assume(Assumption(a > 0, origin)) for origin in Origin),
        *(Context(definitions={a: b}), Context(values={a: b}), Context(conditions=(a > b,))),
        *(Claim(a, sign, b) for sign in Sign),
    ]
    assert len(set(map(fingerprint, values))) == len(values)
    assert fingerprint(Context({a: POSITIVE}).assuming(a > b)) == fingerprint(Context({a: POSITIVE}).assuming(a > b))
