"""The view Solve: every derivation for a model, or those that are chosen."""

from derivations.browser.reply import Fields, Option, Reply, reading
from derivations.inference.topics.syllabus import EXAMPLE, work_out
from derivations.inference.topics.topics import topics_of
from derivations.phrases import wording, words
from derivations.phrases.language import speaking
from derivations.reading.models.model import read_model
from derivations.teaching.notes.model_block import Question, named_values, samples_in
from derivations.teaching.notes.solving import Solved
from derivations.teaching.pages.arguments import language_in, names_in
from derivations.teaching.pages.detail import detail_in
from render.formats.html import to_html_fragment


def solved(fields: Fields) -> Reply:
    """The fields have the names and the forms of a chapter's keys."""
    with reading("model", fields["model"]):
        model = read_model(fields["model"])
    problem = _question(fields).posed()
    offered = [*topics_of(model), *([EXAMPLE] if problem.has_numbers else [])]
    wanted = names_in(fields.get("show", ""))  # which may have been chosen for another model
    chosen = [topic for topic in offered if topic in wanted]
    with speaking(language_in(fields.get("lang") or None)):
        answer = Solved(work_out(problem, chosen or None), detail=detail_in(fields.get("detail") or "normal"))
        html = to_html_fragment(answer.blocks())
    shown = [derivation.topic for derivation in answer.derivations]
    options = [Option(topic, wording(f"{topic}.title"), topic in (chosen or shown)) for topic in offered]
    steps = sum(1 for derivation in answer.derivations for _ in derivation.steps)
    summary = str(words("browser.solved", topics=len(shown), steps=steps))
    return Reply(html, summary, options=options, texts={"md": answer.md(), "tex": answer.tex()})


def _question(fields: Fields) -> Question:
    given = {name: text for name, text in fields.items() if text.strip()}
    samples = samples_in(given["data"]) if "data" in given else {}
    values, start, truth, null = (
        tuple(named_values(given.get(name, "")).items()) for name in ("set", "from", "truth", "null")
    )
    counts, at = given.get("counts"), given.get("at")
    return Question(fields["model"], None, counts, values, at, tuple(samples.items()), start, truth, null)
