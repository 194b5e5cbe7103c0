"""A shorter page says less, and nothing that is false."""

from functools import cache

import pytest
from msgspec.structs import replace

from derivations import notes, solve
from derivations.errors import InputError
from derivations.numeric.evaluate.frame import WORK, Budget
from derivations.proof.judge import Verdict, judge
from derivations.teaching.pages.detail import Abridger, Detail, joined_row
from derivations.terms.claim import Sign

POISSON = "theta ~ Gamma(a, b); x ~ Poisson(theta)"
LIFETIMES = "theta ~ Gamma(a, b); x ~ Exponential(theta)"
TOPICS = "model, likelihood, mle, posterior, map"


@cache
def solved(detail):
    return solve(POISSON, show=TOPICS, detail=detail)


def posterior_rows():
    return list(next(each for each in solved("full").derivations if each.topic == "posterior").steps)


def test_detail_shortens_the_page_and_not_the_json():
    brief, normal, full = map(solved, ("brief", "normal", "full"))
    assert len(str(brief)) < len(str(normal)) < len(str(full))
    assert brief.json() == full.json()


def test_a_joined_row_has_the_weaker_sign_and_mark_and_both_reasons():
    bayes, product, kernel = posterior_rows()[:3]
    assert (product.claim.sign, kernel.claim.sign) == (Sign.EQUAL, Sign.PROPORTIONAL)
    row = joined_row(product, kernel)
    assert (row.claim.sign, row.judgement.verdict) == (Sign.PROPORTIONAL, Verdict.PROVED)
    assert str(row.reason) == f"{product.reason}; {kernel.reason}"
    tested = replace(product, judgement=replace(product.judgement, verdict=Verdict.TESTED))
    assert joined_row(tested, kernel).judgement.verdict is Verdict.TESTED
    assert joined_row(bayes, product) is None


def test_brief_rows_hold_and_keep_every_result_definition_and_condition():
    for whole in solved("full").derivations:
        brief = Abridger().abridged(whole, Detail.BRIEF)
        assert brief.results == whole.results
        for step in brief.steps:
            if step.reason.key == "page.in_turn":
                assert judge(step.claim, step.context, Budget(WORK)).verdict in (Verdict.PROVED, Verdict.TESTED)
        assert all(step in list(brief.steps) for step in whole.steps if step.reason.key == "board.definition")
        assert all(part in brief.parts for part in whole.parts if "conditions" in getattr(part, "gaps", ()))


@pytest.mark.parametrize(
    ("front", "block", "times"),
    [
        ("", "", 1),
        ("", "detail: full", 2),
        ("detail: full", "", 2),
        ("detail: brief", "", 0),
        ("detail: brief", "detail: normal", 1),
    ],
)
def test_a_chapter_shows_a_routine_as_often_as_it_is_asked_to(tmp_path, front, block, times):
    blocks = (
        f"```derive\nmodel: {model}\nshow: posterior\n{more}\n```\n"
        for model, more in [(POISSON, ""), (LIFETIMES, block)]
    )
    (chapter := tmp_path / "pairs.md").write_text(f"---\ntitle: Pairs\n{front}\n---\n\n" + "\n".join(blocks))
    page = notes(chapter, tmp_path / "out", "md").paths[0].read_text(encoding="utf-8")
    assert page.count("It remains to normalise.") == page.count("a density integrates to 1") == times


def test_a_model_may_appear_only_in_the_summary(tmp_path):
    (chapter := tmp_path / "pairs.md").write_text(
        f"```derive\nmodel: {POISSON}\nshow: summary\n```\n\n```derive\nsummary: mle\n```\n"
    )
    page = notes(chapter, tmp_path / "out", "md").paths[0].read_text(encoding="utf-8")
    assert "Poisson" in page
    assert "$$" not in page


def test_a_misspelt_detail_is_refused():
    with pytest.raises(InputError, match="brief"):
        solve(POISSON, detail="breif")
