"""``derive solve``"""

import shutil

import click

import derivations


def _settings(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        name, _, value = map(str.strip, pair.partition("="))
        if not (name and value):
            raise click.BadParameter(f"expected NAME=VALUE, not '{pair}'")
        if settings.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is set twice, to {settings[name]} and to {value}")
    return settings


@click.command()
@click.argument("model")
@click.option("--data", metavar="LIST", help="The observations, as 1,0,1 or a file.")
@click.option("--counts", metavar="LIST", help="How often each category came up, in place of --data.")
@click.option(
    "--set", "values", metavar="NAME=VALUE", multiple=True, callback=_settings, help="Fix a value. Repeatable."
)
@click.option("--at", metavar="X", help="The next observation, for the predictive.")
@click.option("--show", metavar="TOPICS", help="Only these topics, as mle,posterior.")
@click.option("--plot", metavar="FILE", help="Draw the prior, likelihood and posterior in a .png, .svg or .pdf file.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "md", "tex", "html", "pdf", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="How to print the answer. Send a PDF to a file, with > FILE.",
)
def solve(
    model: str,
    data: str | None,
    counts: str | None,
    values: dict[str, str],
    at: str | None,
    show: str | None,
    plot: str | None,
    form: str,
) -> None:
    """Derive every result for one model, given as text or a file.

    \b
    derive solve "theta ~ Beta(a, b); x ~ Bernoulli(theta)" \\
        --data 1,0,1 --set a=2 --set b=2
    """
    solved = derivations.solve(model, data=data, counts=counts, set=values, at=at, show=show, plot=plot)
    width = min(max(shutil.get_terminal_size().columns, 60), 100)
    click.echo(solved.text(width) if form == "text" else getattr(solved, form)(), nl=False)
