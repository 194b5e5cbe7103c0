"""``derive exam``"""

from functools import partial

import click

import derivations
from derivations.cli.progress import with_bar


@click.command()
@click.argument("file")
@click.option("--variants", type=int, metavar="N", help="How many variants to make.  [default: the file's, or 1]")
@click.option("--seed", type=int, metavar="S", help="One seed gives the same variants.  [default: the file's, or 0]")
@click.option("-o", "--output", metavar="DIR", default="output", show_default=True, help="The folder to write to.")
@click.option(
    "--format",
    "formats",
    metavar="LIST",
    default="md,tex",
    show_default=True,
    help="Any of md, tex, html, pdf, moodle.",
)
@click.option("--templates", metavar="DIR", help="A folder of Jinja templates that override the built-in ones.")
@click.option("--force", is_flag=True, help="Replace an earlier exam that has other answers.")
def exam(
    file: str, variants: int | None, seed: int | None, output: str, formats: str, templates: str | None, force: bool
) -> None:
    """Make worksheets and answer keys from an exam file.

    \b
    derive exam examples/quiz.toml --variants 30 --format pdf -o quiz
    """
    built = derivations.exam(file, variants, seed, output, formats, templates, force, partial(with_bar, "Variants"))
    for path in built.paths:
        click.echo(path)
    for notice in built.notices:
        click.echo(notice, err=True)
