"""``derive concept``"""

import shutil

import click

import derivations


@click.command()
@click.argument("data", metavar="LIST")
@click.option("--space", metavar="small|full|FILE", default="small", show_default=True, help="The hypotheses.")
@click.option("--rule-weight", metavar="W", help="The rules' part of the prior, as 2/3. Intervals get the rest.")
@click.option("--at", metavar="X", help="A new number: does it belong to the concept?")
@click.option("--compare", metavar="'A; B'", help="Two hypotheses to weigh against each other.")
@click.option("--show", metavar="TOPICS", help="Only these topics, as posterior,predictive.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "md", "tex", "html", "pdf", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to print the answer. Send a PDF to a file, with > FILE.",
)
def concept(
    data: str, space: str, rule_weight: str | None, at: str | None, compare: str | None, show: str | None, form: str
) -> None:
    """Play the number game: learn a concept from examples, given as a list or a file.

    \b
    derive concept 16,8,2,64 --space full --at 32
    """
    solved = derivations.concept(data, space, rule_weight=rule_weight, at=at, compare=compare or (), show=show)
    width = min(max(shutil.get_terminal_size().columns, 60), 100)
    click.echo(solved.text(width) if form == "text" else getattr(solved, form)(), nl=False)
