"""``derive check``"""

import json
from pathlib import Path

import click


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--model")
@click.option("--format", "form", default="json")
def check(files: tuple[str, ...], model: str | None, form: str) -> None:
    """Find the wrong steps in Markdown, LaTeX and notebooks."""
    from derivations.reports.examining import examine
    from derivations.reports.machine import as_data

    checked = [examine(Path(file), model) for file in files]
    click.echo(json.dumps(as_data(checked), ensure_ascii=False, indent=1))
    is_wrong = any(step.verdict == "wrong" for file in checked for step in file.steps)
    raise SystemExit(2 if any(file.error for file in checked) else int(is_wrong))
