"""A progress bar on standard error, if that is a terminal."""

import sys
from collections.abc import Iterator
from typing import TypeVar

import click

_Item = TypeVar("_Item")


def with_bar(label: str, items: Iterator[_Item], count: int) -> Iterator[_Item]:
    is_hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(items, count, label=label, show_pos=True, file=sys.stderr, hidden=is_hidden) as bar:
        yield from bar
