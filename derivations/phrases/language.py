"""The language being written. It is set for one call, so that calls and threads do not affect each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from derivations.phrases.lettering import Lettering, lettered, lettering

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

ENGLISH = "en"
LANGUAGES = (ENGLISH, "ko", "zh")

_current = ContextVar("language", default=ENGLISH)
language = _current.get


@contextmanager
def speaking(tag: str | None) -> Iterator[None]:
    """Everything worded inside is in this one of ``LANGUAGES``. None keeps the present language."""
    token = _current.set(tag or language())
    try:
        yield
    finally:
        _current.reset(token)


def in_this_language(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """The function, held to the present language and lettering wherever it is called, even in another process."""
    return partial(_called_in, language(), lettering(), function)


def cache_by_language(size: int | None) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """``lru_cache`` for a function whose result holds words or letters."""

    def decorated(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        caches = defaultdict[tuple[str, Lettering], Any](lambda: lru_cache(size)(function))

        @wraps(function)
        def cached(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
            return cast("_Result", caches[language(), lettering()](*arguments, **named))

        return cached

    return decorated


def _called_in(
    tag: str, letters: Lettering, function: Callable[..., _Result], /, *arguments: object, **named: object
) -> _Result:
    with speaking(tag), lettered(letters):
        return function(*arguments, **named)
