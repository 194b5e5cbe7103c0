"""The one way in which writing a document can fail without a bug."""

import tomllib
from importlib.resources import files


def message(key: str, /, **gaps: object) -> str:
    messages = tomllib.loads(files("render").joinpath("messages.toml").read_text(encoding="utf-8"))
    return str(messages[key].format_map(gaps))


class RenderError(ValueError):
    """A formula, font, template or package is at fault. The message says which, in one line."""

    @classmethod
    def for_formula(cls, latex: str, cause: str) -> "RenderError":
        shown = " ".join(latex.split())
        return cls(message("formula", formula=shown if len(shown) < 120 else shown[:120] + "…", cause=cause))
