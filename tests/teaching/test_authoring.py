"""A lecturer's own chapter: its formulas checked, its quotes filled, and its exercises kept secret."""

import subprocess
import sys

import pytest
from click.testing import CliRunner

from derivations import notes
from derivations.cli import derive
from derivations.errors import InputError, WrongFormulaError
from derivations.teaching.notes.chapter import build_chapter
from derivations.teaching.notes.edition import Edition, Remarks
from render.document import Figure, SmallPrint, Steps
from render.formats.markdown import to_markdown


def block(*lines):
    return "\n".join(["```derive", *lines, "```", "", ""])


COIN = block(
    "model: theta ~ Beta(a, b); x ~ Bernoulli(theta)", "data: 1,0,1,1,0,1,1", "set: a=2, b=3", "show: posterior"
)
WAITS = block("model: x ~ Exponential(rate=theta)", "show: mle")


@pytest.fixture
def chapter(tmp_path):
    def saved(text):
        (tmp_path / "a.md").write_text(text, encoding="utf-8")
        return tmp_path / "a.md"

    return saved


def wrong_lines(path):
    build_chapter(path, Edition(), remarks := Remarks())
    return [int(slip.removeprefix(f"{path}:").partition(":")[0]) for slip in remarks.slips]


def test_only_the_wrong_formulas_of_the_prose_are_reported(chapter):
    right = [
        r"So $a_N - a = N_1$ and $\hat\theta = N_1 / N$.",
        r"With a uniform prior the mean is $E[\theta \mid \mathcal{D}] = \frac{N_1 + 1}{N + 2}$.",
        r"Balanced data have $N_1 = N_0$.",
        r"The slope vanishes at the root of $N_1 (1 - \theta) = N_0 \theta$.",
        r"A common slip is $a_N = a + N_0$. <!-- unchecked -->",
    ]
    wrong = [
        r"The update is $b_N = b + N_1$.",
        r"Hence $a_N + b_N = N + a$.",
        r"The mean is $E[\theta \mid \mathcal{D}] = \frac{N_1 + a}{N + a}$.",
    ]
    text = "---\ntitle: Coins\n---\n" + COIN + "".join(f"## Part\n\n{line}\n\n" for line in wrong + right)
    assert wrong_lines(chapter(text)) == [text.split("\n").index(line) + 1 for line in wrong]


def test_each_formula_is_checked_under_the_model_in_force(chapter):
    opening = "## Waiting\n\nThe coin had $\\hat\\theta = \\bar{x}$. Now $\\hat\\theta = 1 / \\bar{x}$.\n\n"
    text = f"{COIN}The MLE is $\\hat\\theta = \\bar{{x}}$.\n\n{opening}{WAITS}## End\n\n$\\hat\\theta = \\bar{{x}}$"
    assert wrong_lines(chapter(text)) == [text.count("\n") + 1]


def test_a_strict_build_writes_nothing(chapter, tmp_path):
    path, folder = chapter(COIN + "So $a_N = a + N_0$."), tmp_path / "out"
    with pytest.raises(WrongFormulaError, match=r"(?s)a\.md:8: wrong.*left side is.*did you mean N_1"):
        notes(path, folder, strict=True)
    assert CliRunner().invoke(derive, ["notes", str(path), "-o", str(folder), "--strict"]).exit_code == 1
    assert not folder.exists()
    assert "a.md:8: wrong" in notes(path, folder).notices[0]


def test_prose_without_a_relation_does_not_load_the_checker(chapter, tmp_path):
    build = f"derivations.notes({str(chapter('Toss it $N$ times.' + 2 * chr(10) + WAITS))!r}, {str(tmp_path / 'o')!r})"
    code = f"import sys, derivations; {build}; sys.exit('derivations.checking.checker' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_prose_quotes_formulas_and_numbers(chapter):
    quotes = {
        "{{mle.theta}}": r"$\frac{5}{7}$",
        "{{ mle.theta.decimal }}": "0.7143",
        "{{mle.theta.decimal.2}}": "0.71",
        "$x = {{mle.theta.formula}}$": r"$x = \frac{N_1}{N}$",
        "$2 {{a_N.formula}}$": r"$2 \left(N_1 + a\right)$",
        "{{a_N}} of {{N}}": "7 of 7",
        r"$\mathrm{Beta}({{a}}, {{b}})$": r"$\mathrm{Beta}(2, 3)$",
        "{{posterior.family}}": "Beta",
        "`{{mle.theta}}`": "`{{mle.theta}}`",
    }
    page = to_markdown(build_chapter(chapter("\n\n".join([*quotes, COIN]))))
    assert page.split("\n\n")[: len(quotes)] == list(quotes.values())


def test_a_quote_follows_its_section_or_names_its_block(chapter):
    first, second = COIN.replace("show", "name: first\nshow"), block("data: 1, 0, 0, 0", "show: mle")
    page = to_markdown(build_chapter(chapter(f"{first}A {{{{N}}}}\n\n# B {{{{N}}}} {{{{first.N}}}}\n\n{second}")))
    assert "A 7\n" in page and "# B 4 7\n" in page


def test_the_braces_of_latex_and_of_other_programs_stay(chapter):
    prose = r"$\frac{{a}}{b} + {{N}}$ {{ title }} {{ date }} {{ page.url }} {{ data.title }}"
    assert to_markdown(build_chapter(chapter(f"{prose}\n\n{COIN}"))).startswith(prose)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("mle.thetta", "did you mean {{mle.theta}}"),
        ("mel.theta", "did you mean {{mle.theta}}"),
        ("posterior_maen", "did you mean {{posterior_mean}}"),
        ("mle.theta.decimals", "did you mean {{mle.theta.decimal}}"),
        ("credible_interval.theta", "{{credible_interval.theta.lower}}"),
        ("credible_interval.theta.lower.exact", "ask for its decimal"),
    ],
)
def test_a_slip_in_a_quote_is_refused(chapter, typed, message):
    with pytest.raises(InputError, match=r"a\.md, line 8") as refusal:
        build_chapter(chapter(f"{COIN}It is {{{{{typed}}}}}."))
    assert message in str(refusal.value)


def test_an_exercise_gives_nothing_away(chapter):
    exercise = block("exercise: yes", "data: 1,1,1,1,1,1,0,0,0,0,0,0,0", "show: posterior_mean")
    after = "It is {{posterior_mean.theta.decimal}}.\n\n" + block("plot: posterior") + block("summary: posterior")
    path = chapter(COIN + exercise + after)
    handout, solutions = (build_chapter(path, Edition(solutions=each)) for each in (False, True))
    assert [any(isinstance(part, Figure) for part in each) for each in (handout, solutions)] == [False, True]
    asked, solved = (to_markdown([b for b in each if not isinstance(b, Figure)]) for each in (handout, solutions))
    assert all(words in asked for words in ("Exercise 1", "Bernoulli", "N = 13", "Find the posterior mean"))
    assert all(answer in solved and answer not in asked for answer in ("0.4444", r"\frac{4}{9}", "Solution"))


def test_an_exercise_states_all_of_long_data(chapter):
    data = ", ".join(map(str, range(100, 150)))
    page = to_markdown(build_chapter(chapter(WAITS.replace("show", f"exercise: yes\ndata: {data}\nshow"))))
    assert all(str(number) in page for number in range(100, 150))


def test_the_solutions_have_files_of_their_own(chapter, tmp_path):
    path = chapter(
        WAITS.replace("show", "exercise: yes\nshow") + block("concept: 16, 8", "exercise: yes", "show: odds")
    )
    (handout,), (solved,) = (notes(path, tmp_path / "out", "md", solutions=each).paths for each in (False, True))
    assert (handout.name, solved.name) == ("a.md", "a-solutions.md")
    assert "Exercise 2" in handout.read_text() and "Solution" not in handout.read_text()
    assert "Solution to Exercise 2" in solved.read_text()


@pytest.mark.parametrize(
    ("front", "own", "edition", "expected"),
    [
        ("", "", Edition(), (True, True)),
        ("marks: 'no'", "", Edition(), (False, True)),
        ("marks: no", "marks: yes\nreasons: no", Edition(), (True, False)),
        ("", "marks: yes", Edition(marks=False, reasons=False), (False, False)),
    ],
)
def test_marks_and_reasons_can_be_left_out(chapter, front, own, edition, expected):
    text = f"---\nauthor: Me\n{front}\n---\n" + WAITS.replace("show", f"{own}\nshow")
    document = build_chapter(chapter(text), edition)
    rows = [row for part in document if isinstance(part, Steps) for row in part.rows]
    assert (any(row.mark for row in rows), any(row.reason for row in rows)) == expected
    assert any(isinstance(part, SmallPrint) for part in document) == expected[0]
