"""The subcommands. Each passes its options, by name, to the function that it is named after, and prints the result."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

import derivations
from derivations.errors import InputError
from derivations.phrases import wording, words

_Item = TypeVar("_Item")
_Command = Callable[..., None]

_NAMED = re.compile(r"\s*(?:[^\W\d]|\\)[\w\\{}^']*\s*=")


def _format(*forms: str, help: str) -> Callable[[_Command], _Command]:
    choice = click.Choice(["text", *forms], case_sensitive=False)
    return click.option("--format", "form", type=choice, default="text", show_default=True, help=help)


_answer_format = _format(
    "md",
    "tex",
    "html",
    "pdf",
    "docx",
    "json",
    help="How to print the answer. Send pdf and docx to a file, with > FILE.",
)
_file_formats = partial(click.option, "--format", "formats", metavar="LIST", default="md,tex", show_default=True)
_output = click.option(
    "-o", "--output", metavar="DIR", default="output", show_default=True, help="The folder to write to."
)
_jobs = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Use at most N cores.  [default: all]"
)
_lang = click.option("--lang", metavar="en|ko|zh", help="The language to write in: English, Korean or Chinese.")
_templates = click.option(
    "--templates", metavar="DIR", help="A folder of Jinja templates that override the built-in ones."
)


def _settings(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        name, _, value = map(str.strip, pair.partition("="))
        if not (name and value):
            raise click.BadParameter(str(words("argument_error.no_setting", text=pair)))
        if settings.setdefault(name, value) != value:
            twice = words("argument_error.set_twice", name=name, first=settings[name], second=value)
            raise click.BadParameter(str(twice))
    return settings


_named = partial(click.option, metavar="NAME=VALUE", multiple=True, callback=_settings)


def _data(context: click.Context, option: click.Parameter, lists: tuple[str, ...]) -> dict[str, str]:
    """A list without a name stands under the empty one. A file's name may hold an equals sign."""
    named = tuple(text for text in lists if _NAMED.match(text) and not os.path.exists(text))  # noqa: PTH110
    whole = list(dict.fromkeys(text for text in lists if text not in named))
    if whole[1:]:
        raise click.BadParameter(str(words("argument_error.data_twice")))
    return _settings(context, option, named) | ({"": whole[0]} if whole else {})


@click.command()
@click.argument("model")
@click.option(
    "--data",
    metavar="[NAME=]LIST",
    multiple=True,
    callback=_data,
    help="The observations, as 1,0,1, rows [1,2],[3,4] or a file. Repeatable with names.",
)
@click.option("--counts", metavar="LIST", help="How often each category came up, in place of --data.")
@_named("--set", help="Fix a value. Repeatable.")
@_named("--from", "start", help="An unknown's present value, for Gibbs sampling, EM or mean field. Repeatable.")
@_named("--truth", help="A parameter's true value, for moments, bias and variance. Repeatable.")
@_named("--null", help="A parameter's value under the null hypothesis, for tests. Repeatable.")
@click.option("--at", metavar="X", help="The next observation, for the predictive.")
@click.option("--show", metavar="TOPICS", help="Only these topics, as mle,posterior.")
@click.option(
    "--plot", metavar="FILE", help="Draw the posterior, fitted mixture or graph in a .png, .svg or .pdf file."
)
@click.option("--notation", default="", metavar="LIST", help="The letters that you prefer: size=n,index=i,log=ln")
@click.option(
    "--detail", default="normal", metavar="brief|normal|full", help="How many steps to show.  [default: normal]"
)
@click.option("--code", is_flag=True, help="Print the derived algorithm as a NumPy program, in place of the answer.")
@_answer_format
@_jobs
@_lang
def solve(form: str, code: bool, **options: Any) -> None:
    """Derive every result for one model, given as text or a file.

    \b
    derive solve "theta ~ Beta(a, b); x ~ Bernoulli(theta)" \\
        --data 1,0,1 --set a=2 --set b=2
    """
    if code and form != "text":
        raise click.UsageError(str(words("argument_error.code_and_format", form=form)))
    _print_answer(derivations.solve(**options, for_json=form == "json"), "code" if code else form)


@click.command()
@click.argument("data", metavar="LIST")
@click.option("--space", metavar="small|full|FILE", default="small", show_default=True, help="The hypotheses.")
@click.option("--rule-weight", metavar="W", help="The rules' part of the prior, as 2/3. Intervals get the rest.")
@click.option("--at", metavar="X", help="A new number: does it belong to the concept?")
@click.option("--compare", metavar="'A; B'", help="Two hypotheses to weigh against each other.")
@click.option("--show", metavar="TOPICS", help="Only these topics, as posterior,predictive.")
@_answer_format
@_lang
def concept(form: str, compare: str | None, **options: Any) -> None:
    """Play the number game: learn a concept from examples, given as a list or a file.

    \b
    derive concept 16,8,2,64 --space full --at 32
    """
    _print_answer(derivations.concept(compare=compare or (), **options), form)


@click.command()
@click.argument("names", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option("--model", metavar="MODEL", help="Also compare the results with this model's. Text or a file.")
@_format("json", "github", "html", help="How to print the report.")
@click.option("-v", "--verbose", is_flag=True, help="Show each unchecked step, and why it is so.")
@_jobs
def check(names: tuple[str, ...], form: str, verbose: bool, **options: Any) -> None:
    """Find the wrong steps in Markdown, LaTeX, notebooks, Word and plain text.

    FILE may be a folder, or - for standard input. The exit status is 1 if a step is wrong, and 2 if a file cannot be
    read.

    \b
    derive check homework.tex
    derive check submissions/ --format html > report.html
    """
    from derivations.reading.data.files import decoded
    from derivations.reports.documents import Text

    if "" in names:
        raise InputError(words("command.empty_name"))
    piped = Text.named(decoded(sys.stdin.buffer.read(), "stdin"), "stdin") if "-" in names else None
    sources = (piped if piped and name == "-" else Path(name) for name in names)
    report = derivations.check(*sources, progress=partial(_with_bar, wording("command.checking")), **options)
    match form:
        case "text":
            click.echo(report.text(verbose, colour=True), nl=False)
        case "github":
            click.echo(report.github(verbose), nl=False)
        case _:
            click.echo(report.json() if form == "json" else report.html(), nl=False)
    if failed := [f"{file.path}: {file.error}" for file in report.files if file.error]:
        first, *others = failed
        raise InputError(words("command.more_unread", first=first, count=len(others)) if others else first)
    sys.exit(1 if report.wrong else 0)


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@_output
@_file_formats(help="Any of md, tex, html, pdf and docx.")
@_templates
@_lang
@click.option("--book", metavar="TITLE", help="Bind the chapters into one book, in a file named after the title.")
@click.option("--strict", is_flag=True, help="Write nothing if a formula in your own prose is wrong.")
@click.option("--solutions", is_flag=True, help="Solve the exercises, in files named NAME-solutions.")
@click.option("--marks/--no-marks", default=True, help="Print or leave out the marks beside the rows.")
@click.option("--reasons/--no-reasons", default=True, help="Print or leave out the reasons beside the rows.")
def notes(**options: Any) -> None:
    """Build lecture notes from your chapters, or the built-in course."""
    _print_files(derivations.notes(**options))


@click.command()
@click.argument("file")
@click.option("--variants", type=int, metavar="N", help="How many variants to make.  [default: the file's, or 1]")
@click.option("--seed", type=int, metavar="S", help="One seed gives the same variants.  [default: the file's, or 0]")
@_output
@_file_formats(help="Any of md, tex, html, pdf, docx, moodle and qti.")
@_templates
@click.option("--force", is_flag=True, help="Replace an earlier exam that has other answers.")
@_lang
def exam(**options: Any) -> None:
    """Make worksheets and answer keys from an exam file.

    \b
    derive exam examples/quiz.toml --variants 30 --format pdf -o quiz
    """
    _print_files(derivations.exam(progress=partial(_with_bar, wording("command.variants")), **options))


@click.command()
@click.argument("key")
@click.argument("answers")
@click.option("--feedback", metavar="DIR", help="Write a page for each student, and one for the lecturer.")
@click.option(
    "--decisions", metavar="FILE", help="Your own marks. A new file is started.  [default: decisions.csv beside KEY]"
)
@_jobs
@_lang
def grade(key: str, answers: str, **options: Any) -> None:
    """Mark typed answers or handed-in working against an exam's key.json.

    ANSWERS is a folder with a file for each student, or a sheet with the columns student, variant and one for each
    part, such as 1.mle. The marks go to standard output, and what a person should look at to standard error.

    \b
    derive grade quiz/key.json answers.csv > marks.csv
    derive grade quiz/key.json submissions/ --feedback feedback > marks.csv
    """
    grades = derivations.grade(key, answers, progress=partial(_with_bar, wording("command.marking")), **options)
    click.echo(grades.csv(), nl=False)
    for notice in grades.notices:
        click.echo(notice, err=True)
    if grades.queries:
        click.echo("\n  ".join([wording("command.queries"), *map(str, grades.queries)]), err=True)


def _print_answer(solved: Any, form: str) -> None:
    width = min(max(shutil.get_terminal_size().columns, 60), 100)
    click.echo(solved.text(width) if form == "text" else getattr(solved, form)(), nl=False)


def _print_files(built: Any) -> None:
    for path in built.paths:
        click.echo(path)
    for notice in built.notices:
        click.echo(notice, err=True)


def _with_bar(label: str, items: Iterator[_Item], count: int) -> Iterator[_Item]:
    """Shows a progress bar on standard error, if that is a terminal."""
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(items, count, label=label, show_pos=True, file=sys.stderr, hidden=is_hidden) as bar:
        yield from bar
