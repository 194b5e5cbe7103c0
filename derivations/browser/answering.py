"""The one door between the page's worker and the engine."""

import json
from pkgutil import resolve_name

from derivations.browser.reply import Fields, MisreadFieldError, Reply
from derivations.errors import InputError, OutOfReachError
from derivations.phrases import words

# Each is imported on first use, so that a check does not wait for the marker to load.
_VIEWS = {"check": "checking:checked", "solve": "solving:solved", "practise": "practising:practised"}


def answer(view: str, fields: str) -> str:
    """Both the fields and the reply are JSON."""
    return json.dumps(reply_to(view, json.loads(fields)).for_json())


def answer_file(name: str, content: bytes) -> str:
    from derivations.browser.opening import opened

    try:
        reply = Reply(texts=opened(name, bytes(content)))
    except InputError as error:
        reply = Reply(error=str(error))
    return json.dumps(reply.for_json())


def reply_to(view: str, fields: Fields) -> Reply:
    try:
        reply: Reply = resolve_name(f"{__package__}.{_VIEWS[view]}")(fields)
    except MisreadFieldError as error:
        return Reply(underlines=[error.underline], error=str(error))
    except (InputError, OutOfReachError) as error:
        return Reply(error=str(error))
    except Exception as error:  # the worker must outlive a fault
        return Reply(error=str(words("browser.fault", kind=type(error).__name__, cause=str(error))))
    return reply
