import pytest

from derivations import InputError
from derivations.teaching.notes.model_block import Question, read_block
from render.document import Listing


@pytest.fixture
def read(tmp_path):
    return lambda text, before=None: read_block(Listing(text, "derive", 10), tmp_path / "a.md", before)


def test_a_block_is_read_as_typed(read):
    request = read(
        "model: \\theta ~ Beta(a, b)  # the prior\n  x ~ Bernoulli(\\theta)\n\n"
        "set: a = 2, alpha=1,2,3; b=1/2\nset: c=4\nshow: MAP, mle\ntitles: no"
    )
    assert request.question.model == "\\theta ~ Beta(a, b)\nx ~ Bernoulli(\\theta)"
    assert dict(request.question.values) == {"a": "2", "alpha": "1,2,3", "b": "1/2", "c": "4"}
    assert (request.topics, request.has_titles) == (("map", "mle"), False)


def test_a_block_without_a_model_goes_on_with_the_one_before(read):
    before = Question("m", data="1", values=(("a", "1"), ("b", "2")))
    assert read("show: mle", before).question == before
    assert read("counts: 3,4\nset: b=5", before).question == Question("m", None, "3,4", (("a", "1"), ("b", "5")))
    assert read("model: n", before).question == Question("n")


def test_files_are_found_beside_the_chapter(read, tmp_path):
    (tmp_path / "rolls.csv").write_text("1,2")
    assert read("model: m\ndata: rolls.csv").question.data == "1,2"
    assert read("model: m\ndata: " + "1," * 500).question.data == "1," * 500


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data: 1", "line 10: the first derive block needs"),
        ("modle: m", "line 11: unknown key 'modle'; did you mean 'model'"),
        ('model = "m"', "line 11: expected 'key: value'"),
        ("model: m\nshow: mel", "line 12: unknown topic 'mel'"),
        ("model: m\n\nmodel: n", "line 13: 'model' is given twice"),
        ("model: m\ndata:", "line 12: 'data' has no value"),
        ("model: m\nset: 2", "line 12: expected NAME=VALUE"),
        ("model: m\nset: a=1\nset: 2", "line 13: expected NAME=VALUE"),
        ("model: m\ntitles: never", "line 12: unknown value 'never'"),
        ("summary: mle\nmodel: m", "line 10: 'summary' stands alone"),
        ("model: m\ndata: lost.csv", "line 12: there is no file"),
    ],
)
def test_a_slip_is_named_with_its_file_and_line(read, text, message):
    with pytest.raises(InputError, match=f"a.md, {message}"):
        read(text)
