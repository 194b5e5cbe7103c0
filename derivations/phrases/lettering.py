"""The letters that a lecturer prefers. Like the language, they are set for one call."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Lettering(NamedTuple):
    """The names of the number of observations, of their index, of all the data, and of the logarithm.

    A model takes them when it is read, as far as its own names allow. A subject with fixed names, such as the number
    game, has none of the user's to collide with, and is ``respelt`` as it is printed.
    """

    size: str = "N"
    counter: str = "n"
    data: str = "Dcal"
    log: str = "log"
    respelt: bool = False


USUAL = Lettering()

_current = ContextVar("lettering", default=USUAL)
lettering = _current.get


@contextmanager
def lettered(chosen: Lettering) -> Iterator[None]:
    token = _current.set(chosen)
    try:
        yield
    finally:
        _current.reset(token)
