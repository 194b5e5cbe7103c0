"""The two ways in which a request can fail without a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user wrote cannot be used. The message names the cause and the place."""


class WrongFormulaError(InputError):
    """A strict build has found a wrong formula in the author's own prose."""


class OutOfReachError(Exception):
    """The request is sound, but the engine cannot carry it out. The message says why, in one line."""


@contextmanager
def about(place: object) -> Iterator[None]:
    """Opens any message for the user with the file, line or key that it is about: ``quiz.toml: question 2: ...``."""
    try:
        yield
    except (InputError, OutOfReachError) as error:
        raise (InputError if isinstance(error, InputError) else OutOfReachError)(f"{place}: {error}") from error
