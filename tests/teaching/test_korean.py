"""Pages in Korean."""

import re
from pathlib import Path

import pytest

from derivations import InputError, check, notes, solve
from derivations.phrases.particles import with_particle

DIE = Path(__file__).parents[2] / "examples" / "ko" / "die.md"


@pytest.mark.parametrize(
    ("before", "particles"),
    [
        ("사후분포", "는 를 로 라고"),
        ("사후평균", "은 을 으로 이라고"),
        ("확률", "은 을 로 이라고"),
        ("사후최빈값(MAP 추정치)", "은 을 으로 이라고"),
        ("2", "는 를 로 라고"),
        ("20", "은 을 으로 이라고"),
        ("0.7", "은 을 로 이라고"),
        (r"\theta", "는 를 로 라고"),
        ("x_{n}", "은 을 으로 이라고"),
        (r"\sigma^{2}", "은 을 으로 이라고"),
        (r"\frac{1}{2}", "은 을 로 이라고"),
        (r"\hat{\theta}", "은 을 으로 이라고"),
        (r"\bar{m}", "는 를 로 라고"),
        (r"p\left(N\right)", "은 을 으로 이라고"),
    ],
)
def test_a_particle_follows_the_last_sound(before, particles):
    chosen = [with_particle(before, both) for both in ("은(는)", "을(를)", "(으)로", "(이)라고")]
    assert chosen == particles.split()


def test_a_result_keeps_its_language_and_leaves_the_next_alone():
    korean, english = (solve("x ~ Bernoulli(theta)", show="mle", lang=lang) for lang in ("ko", None))
    assert "최대가능도추정" in korean.md()
    assert not re.search("[가-힣]", english.md())


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="language"):
        solve("x ~ Bernoulli(theta)", lang="fr")


def test_the_example_has_no_english_and_no_wrong_step(tmp_path):
    notes(DIE, tmp_path, "md")
    page = tmp_path / "die.md"
    prose = re.sub(r"(?s)```.*?```|\$\$.*?\$\$|\$.*?\$|\]\(.*?\)|<.*?>", "", page.read_text(encoding="utf-8"))
    assert set(re.findall("[A-Za-z]{2,}", prose)) <= {"MAP"}
    assert not re.search(r"[은이을과]\([는가를와]\)|\([으이]\)", prose)
    assert not check(page).wrong
