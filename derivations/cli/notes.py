"""``derive notes``"""

import click

import derivations


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("-o", "--output", metavar="DIR", default="output", show_default=True, help="The folder to write to.")
@click.option(
    "--format", "formats", metavar="LIST", default="md,tex", show_default=True, help="Any of md, tex, html and pdf."
)
@click.option("--templates", metavar="DIR", help="A folder of Jinja templates that override the built-in ones.")
def notes(files: tuple[str, ...], output: str, formats: str, templates: str | None) -> None:
    """Build lecture notes from your chapters, or the built-in course."""
    built = derivations.notes(files, output, formats, templates)
    for path in built.paths:
        click.echo(path)
    for notice in built.notices:
        click.echo(notice, err=True)
