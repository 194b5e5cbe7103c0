"""Runs the benchmarks. Each checks a command's verdicts or results first, so that it cannot get faster by giving up."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import acceptance
import chapters
import checking
import click
import exams
import solving

_MODULES = (checking, chapters, solving, exams)
BENCHMARKS = {benchmark.__name__: benchmark for module in _MODULES for benchmark in module.BENCHMARKS}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--cases", type=click.Path(exists=True, path_type=Path), help="Also time the acceptance cases in it.")
def main(names: tuple[str, ...], cases: Path | None) -> None:
    """Run the named benchmarks, or all of them. Each time is the best of three or more."""
    # Without bytecode, compiling the sources would be most of what is measured.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    chosen = [BENCHMARKS[name] for name in names or BENCHMARKS]
    for benchmark in [partial(acceptance.figures, cases), *chosen] if cases else chosen:
        with TemporaryDirectory() as folder:
            for figure in benchmark(Path(folder)):
                click.echo(figure)


if __name__ == "__main__":
    main()
