"""The view Check, without a browser."""

import json
import re
from html import unescape

import pytest

from derivations.browser.answering import answer_file, reply_to


def checked(text, **fields):
    reply = reply_to("check", {"text": text, **fields})
    assert not reply.error
    return reply


def words_of(reply):
    return "".join(unescape(re.sub(r"<[^>]*>", "", reply.html.partition("<footer")[0])).split())


def test_a_slip_is_underlined_and_explained():
    reply = checked("Expand.\n\n$$Q = (a+b)^2 = a^2 + ab + b^2$$")
    (underline,) = reply.underlines
    assert (underline.field, underline.line) == ("text", 3)
    assert "did you mean 2 a" in underline.message
    assert "Line3iswrong" in words_of(reply)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"$$\boxed{u = 1, \quad v = 2}$$", "▷u=1,▷v=2"),
        ("\\[\\begin{aligned} u &= 1 \\\\\n &= 2 - 1 \\end{aligned}\\]", "▷u=1✓=2−1"),
        (r"So \(u = 1\), and $$v$$ ends.", "Sou=1▷,andvends."),
        ("| a | b |\n|---|---|\n| $u = 1$ | **c** |", "abu=1▷c"),
        ("\\section*{One_two}\n\\emph{So} $u = 1$\\label{a}. % no", "One_twoSou=1▷."),
    ],
)
def test_the_page_has_all_its_words_and_formulas_and_none_of_its_markup(text, shown):
    assert words_of(checked(text)) == shown


def test_a_note_on_a_step_within_a_sentence_follows_the_paragraph():
    assert re.search("andsoon.✗Line1iswrong.*Next", words_of(checked("So $1 + 1 = 3$ and so on.\n\nNext")))


def test_a_page_brings_no_html_of_its_own():
    text = '<b id=x>a</b> [a](http://b) ![a](b) <http://a> \ufdd00\ufdd0 $\\href{a}{b} = \\text{"><i>}$\n\n[c]: d'
    assert not re.search(r"<(?:b id|a|img|i)\b|href=", checked(text).html)


def test_a_corrected_model_takes_the_place_of_the_pages():
    text = r"Let $X_1, \dots, X_n$ be iid Poisson($\theta$). "
    text += r"The likelihood is $$L(\theta) = \theta^{-n} e^{-\sum_i X_i/\theta}$$"
    assert "1 wrong" in checked(text).summary
    assert "1 wrong" in checked(text, model=checked(text).texts["model"]).summary
    assert "0 wrong, 1 proved" in checked(text, model="x ~ Exponential(scale=theta)").summary


def test_a_model_is_used_where_the_page_has_none():
    text = r"The MLE is $$\hat\lambda = \bar x$$"
    assert "0 wrong" in checked(text).summary
    assert "1 wrong" in checked(text, model="x ~ Exponential(lambda)").summary


def test_a_notebook_opens_as_its_markdown():
    cells = [
        {"cell_type": kind, "source": [text]} for kind, text in [("markdown", "é"), ("code", "b"), ("markdown", "c")]
    ]
    content = json.dumps({"cells": cells}, ensure_ascii=False)
    assert json.loads(answer_file("a.IPYNB", content.encode("utf-16")))["texts"]["text"] == "é\n\nc"
    assert "a.ipynb" in json.loads(answer_file("a.ipynb", content.encode()[:-9]))["error"]


def test_plain_text_is_checked_line_by_line():
    reply = checked("We tossed a coin.\nWith 7 heads out of 20, p_hat = 7/20 = 0.45")
    assert [underline.line for underline in reply.underlines] == [2] and "<br" in reply.html


def test_an_arrow_stays_with_the_statement_that_it_leads_to():
    assert words_of(checked(r"$$u - 1 = 0 \implies u = 1$$")).endswith("⟹u=1")
