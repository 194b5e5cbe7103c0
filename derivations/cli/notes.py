"""``derive notes``"""

import click

import derivations


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("-o", "--output", metavar="DIR", default="output", show_default=True, help="The folder to write to.")
@click.option("--format", "formats", metavar="LIST", default="md,tex", show_default=True, help="The formats to write.")
def notes(files: tuple[str, ...], output: str, formats: str) -> None:
    """Build lecture notes from your chapters, or the built-in course."""
    built = derivations.notes(files, output, formats)
    for path in built.paths:
        click.echo(path)
    for notice in built.notices:
        click.echo(notice, err=True)
