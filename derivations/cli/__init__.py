"""The ``derive`` command. Each subcommand is a thin call to the function of the same name."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

import click

from derivations.cli.commands import check, concept, exam, grade, notes, solve
from derivations.errors import InputError, OutOfReachError, WrongFormulaError


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Turns every fault in the input into one message."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except WrongFormulaError as error:
            raise click.ClickException(str(error)) from error  # with the status of a check that fails
        except (InputError, OutOfReachError) as error:
            raise _Refusal(str(error)) from error
        except MemoryError:
            from derivations.phrases import wording

            raise _Refusal(wording("files.out_of_memory")) from None
        except click.UsageError as error:
            raise _Refusal(error.format_message()) from error


@click.group(
    cls=_Commands,
    commands=[check, concept, exam, grade, notes, solve],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="derive", prog_name="derive")
def derive() -> None:
    """Step-by-step statistical derivations, with every step checked."""


def main() -> None:
    # Formulas need more than the code page that Windows, or a bare locale, gives a pipe.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # SymPy forgets too soon, and the arrays are too small for threads. Both read these when they are imported.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "10000")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Nearly all objects live to the end, so searching them for cycles is wasted, and so is freeing them at exit.
    gc.set_threshold(1_000_000)
    endings: list[SystemExit] = []
    atexit.register(_leave, endings)  # before any library's handler, so that it runs after them
    try:
        derive()
    except SystemExit as ending:
        endings.append(ending)
        raise


def _leave(endings: list[SystemExit]) -> None:
    if endings and isinstance(status := endings[0].code, int):
        with suppress(OSError):  # which Python's own exit then reports
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)
