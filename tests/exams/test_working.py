import pickle
import tomllib
from pathlib import Path

import pytest

import derivations
from derivations.exams.key import record
from derivations.exams.working.assessing import assess
from derivations.exams.working.assessment import Outcome
from derivations.reading.pages.formats import page_of
from derivations.reading.syntax.place import Span

CASES = tomllib.loads(Path(__file__).with_name("working.toml").read_text(encoding="utf-8"))
SLIP = r"$\ell(\lambda) = \log \prod_{i=1}^n \lambda e^{-\lambda x_i} = n\log\lambda + \lambda\sum_{i=1}^n x_i$."


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("working")
    (folder / "exam.toml").write_text("".join(f"[[question]]\n{case['question']}" for case in CASES.values()))
    derivations.exam(folder / "exam.toml", output=folder, formats="md")
    key = record.read_key((folder / "key.json").read_text(encoding="utf-8"))
    return dict(zip(CASES, key.variants[0].questions, strict=True))


def share_of(assessment):
    return sum(part.points for part in assessment.parts) / sum(part.out_of for part in assessment.parts)


@pytest.mark.parametrize(
    ("name", "share", "text"), [(name, *working) for name, case in CASES.items() for working in case["working"]]
)
def test_working_gets_its_share_of_the_points(questions, name, share, text):
    found = share_of(assess(questions[name], text))
    assert 0 < found < 1 if share == "some" else found == pytest.approx(share, abs=1e-3)


def test_the_first_slip_has_its_line_a_counterexample_and_a_repair(questions):
    assessment = pickle.loads(pickle.dumps(assess(questions["rate"], SLIP)))
    line = assessment.first_slip
    assert line.latex == r"= n\log\lambda + \lambda\sum_{i=1}^n x_i"
    assert SLIP[line.start :].startswith(line.latex)
    assert (line.part, line.slip.cause) == ("mle", "wrong log-likelihood")
    assert {"left side", "right side"} <= set(line.slip.counterexample)
    assert "−" in line.slip.repair
    assert assessment.parts[0].slip == line.slip


@pytest.mark.parametrize(
    "text",
    [
        r"$\hat\lambda = n/Q$",
        r"$\hat\lambda = \bar x$ or $\hat\lambda = 1/\bar x$",
        "Divide how many there are by their total.",
        "![my working](scan.jpg)",
        "$x = 1$ " * 9000,
    ],
    ids=["undefined name", "two results", "words", "picture", "too long"],
)
def test_what_cannot_be_decided_is_for_a_person(questions, text):
    (part,) = assess(questions["rate"], text).parts
    assert part.doubt
    assert part.points < part.out_of


@pytest.mark.parametrize("text", ["", "No idea, sorry.", r"$\hat\lambda = \bar x$", r"$(u+v)(u-v) = u^2 - v^2$"])
def test_a_plain_zero_needs_no_look(questions, text):
    (part,) = assess(questions["rate"], text).parts
    assert (part.points, part.doubt) == (0, "")


def test_only_the_working_within_the_span_counts(questions):
    page = page_of(f"{SLIP}\n\nThe MLE is $1/\\bar x$.", "working.md")
    assert assess(questions["rate"], page).parts[0].outcome is Outcome.SLIP
    assert assess(questions["rate"], page, Span(len(SLIP), len(page.text))).parts[0].outcome is Outcome.RIGHT


def test_a_key_without_the_model_marks_results_and_leaves_the_method_to_a_person(questions):
    old = questions["rate"].model_copy(update={"model": ""})
    assert share_of(assess(old, r"With $S = \sum x_i$, $\hat\lambda = n/S$.")) == 1
    (part,) = assess(old, r"$\ell(\lambda) = n\log\lambda - \lambda\sum x_i$").parts
    assert 0 < part.points < part.out_of
    assert part.doubt


@pytest.mark.parametrize("ending", ["So the answer is $0.6$.", r"$\boxed{0.6}$"])
def test_a_right_value_does_not_stand_against_a_wrong_final_answer(questions, ending):
    (part,) = assess(questions["geometric"], rf"$\hat\theta = 0.4$. {ending}").parts
    assert part.doubt
    assert part.points < part.out_of


def test_parts_may_be_numbered(questions):
    assert share_of(assess(questions["coin"], "1. 4/11\n2. Beta(6,10)\n3. 3/8\n4. 5/14\n5. 3/8")) == 1


def test_quoting_the_planted_error_is_no_slip(questions):
    question = questions["find_error"]
    (line,) = question.parts[0].answer.right
    assert share_of(assess(question, f"The mistake is in line {line}. It says $(u+v)^2 = u^2 + v^2$.")) == 1
    assert share_of(assess(question, f"The mistake is in line {int(line) + 1}.")) == 0


@pytest.mark.parametrize(
    "text",
    [
        "The posterior is Normal(2, 0.25), with mean 8/4 and variance 2/8.",
        "Let $h=3$.\n$$\\text{posterior mean} = 8/(h+1)$$",
        r"$g(\mu) = -\mu^2/2 - \sum_i (x_i-\mu)^2/2$ has $-g''(\mu) = 1 + N$. So $E(\mu|x) = 2$, $Var(\mu|x) = 1/4$.",
    ],
)
def test_right_working_loses_no_points_in_silence(questions, text):
    parts = assess(questions["numbers_put_in_late"], text).parts
    assert all(part.doubt or part.points == part.out_of for part in parts)
