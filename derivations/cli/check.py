"""``derive check``"""

import sys
from functools import partial
from pathlib import Path

import click

import derivations
from derivations.cli.progress import with_bar
from derivations.errors import InputError


@click.command()
@click.argument("names", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option("--model", metavar="MODEL", help="Also compare the results with this model's. Text or a file.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github", "html"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to print the report.",
)
@click.option("-v", "--verbose", is_flag=True, help="Show each unchecked step, and why it is so.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Use at most N cores.  [default: all]")
def check(names: tuple[str, ...], model: str | None, form: str, verbose: bool, jobs: int | None) -> None:
    """Find the wrong steps in Markdown, LaTeX and notebooks.

    FILE may be a folder, or - for standard input. The exit status is 1 if a step is wrong, and 2 if a file cannot be
    read.

    \b
    derive check homework.tex
    derive check submissions/ --format html > report.html
    """
    from derivations.reading.data.files import decoded
    from derivations.reports.documents import Text

    if "" in names:
        raise InputError("a file's name is empty")
    piped = Text.named(decoded(sys.stdin.buffer.read(), "stdin"), "stdin") if "-" in names else None
    sources = (piped if piped and name == "-" else Path(name) for name in names)
    report = derivations.check(*sources, model=model, jobs=jobs, progress=partial(with_bar, "Checking"))
    match form:
        case "text":
            click.echo(report.text(verbose, colour=True), nl=False)
        case "github":
            click.echo(report.github(verbose), nl=False)
        case _:
            click.echo(report.json() if form == "json" else report.html(), nl=False)
    if failed := [file for file in report.files if file.error]:
        others = f" (and {len(failed) - 1} more in the report)" if len(failed) > 1 else ""
        raise InputError(f"{failed[0].path}: {failed[0].error}{others}")
    sys.exit(1 if report.wrong else 0)
