"""The view Check: a page of working, typeset with a mark on each step."""

from collections.abc import Iterator

from derivations.browser.marked_page import marked_page
from derivations.browser.reply import Fields, Reply, Underline, parts, reading
from derivations.checking.checker import check_page
from derivations.checking.interpret.page_context import PageContext
from derivations.exams.working.script import script_of
from derivations.families.family import Distribution
from derivations.models.model import Model
from derivations.notation import latex
from derivations.phrases import wording, words
from derivations.proof.judge import Verdict
from derivations.reading.models.model import read_model
from derivations.reading.pages.formats import page_of
from derivations.reading.syntax.place import Span
from derivations.reports.coverage import coverage
from derivations.reports.documents import Text
from derivations.reports.examining import traced
from derivations.reports.records import CheckedFile
from derivations.reports.words import advice, tally
from derivations.terms.symbols import name_of


def checked(fields: Fields) -> Reply:
    """A ``model`` takes the place of what the page says of its variables."""
    text, suffix, correction = fields["text"], fields.get("format"), fields.get("model", "")
    name = f"page.{suffix}" if suffix else Text.named(text, "page").name
    with reading("model", correction):
        model = read_model(correction) if correction.strip() else None
    page = page_of(text, name)
    is_plain = suffix == "txt" or not (suffix or page.formulas or name.endswith(".tex"))
    if is_plain:  # the marker knows how people type without LaTeX
        page = script_of(page, Span(0, len(page.text)), parts=1).page
    context = PageContext.of(page, dict(_laws(model)) if model else None)
    findings = check_page(page, correction if model and model.is_one_sample else None, context)
    file = traced(name, page, findings)
    body = marked_page(page, list(zip(findings.steps, file.steps, strict=True)), name.endswith(".tex"), is_plain)
    html = parts().checked(file, body, coverage([file]))
    summary = tally([file]) if file.steps else wording("browser.no_steps")
    return Reply(html, summary, list(_underlines(file)), texts={"model": _as_typed(file)})


def _laws(model: Model) -> Iterator[tuple[str, str]]:
    """Each named distribution as a page would write it, with no doubt about a rate or a scale."""
    for variable, law in model.nodes.items():
        if isinstance(law, Distribution) and law.family:
            arguments = (rf"\mathrm{{{role}}} = {latex(value)}" for role, value in law.arguments.items())
            yield name_of(variable.name), rf"\mathrm{{{law.family.name}}}({', '.join(arguments)})"


def _underlines(file: CheckedFile) -> Iterator[Underline]:
    for step in file.steps:
        if step.verdict is Verdict.WRONG:
            yield Underline.at("text", step.mark, "\n".join(filter(None, (step.message, advice(step)))))
    yield from (Underline.at("text", notice.mark, notice.message, "warning") for notice in file.warnings)


def _as_typed(file: CheckedFile) -> str:
    """The page's last word on each variable, in the language of models."""
    remark = str(words("how.independently", law=""))
    draws = (notice.message.removesuffix(remark) for notice in file.models if "~" in notice.message)
    return "; ".join({draw.partition("~")[0]: draw for draw in draws}.values())
