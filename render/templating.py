"""Runs a format's template, which has a macro for each kind of node, named after its class."""

import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path

from jinja2 import ChoiceLoader, FileSystemLoader, PackageLoader, StrictUndefined, TemplateNotFound
from jinja2.runtime import Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

from render.document import Block, Document, Text
from render.errors import RenderError, message

_BUILT_IN = PackageLoader("render")


@cache
def _environment(folder: Path | None) -> ImmutableSandboxedEnvironment:
    # Jinja's usual braces would collide with LaTeX's.
    return ImmutableSandboxedEnvironment(
        loader=ChoiceLoader([FileSystemLoader(folder, encoding="utf-8-sig"), _BUILT_IN]) if folder else _BUILT_IN,
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )


def require_templates(folder: Path) -> None:
    """Refuses a folder that would change nothing."""
    names = _BUILT_IN.list_templates()
    if not folder.is_dir():
        raise RenderError(message("no_templates", folder=folder))
    if not any((folder / name).is_file() for name in names):
        raise RenderError(message("other_templates", folder=folder, names=", ".join(names)))


class Writer:
    """Writes nodes through one template. Text reaches it only as values, so it is never read as template code.

    A template of the same name in ``folder`` replaces the macros that it defines.
    """

    def __init__(
        self, template: str, escape: Callable[[str], str], helpers: Mapping[str, object], folder: Path | None = None
    ) -> None:
        self._template, self._escape, self._helpers = template, escape, helpers
        self._folder = folder.absolute() if folder else None
        self._remembered: dict[type, Callable[..., str]] = {}

    def remembering(self, *kinds: type) -> "Writer":
        """This writer, which from now on writes equal blocks of these kinds only once."""
        self._remembered = dict.fromkeys(kinds, lru_cache(maxsize=1 << 10)(self._node))
        return self

    def inline(self, text: Text) -> str:
        return "".join(self._escape(part) if isinstance(part, str) else self._node(part) for part in text)

    def blocks(self, blocks: Iterable[Block], *context: object) -> str:
        written = (self._remembered.get(type(block), self._node)(block, *context) for block in blocks)
        return "\n\n".join(text.strip("\n") for text in written)

    def page(self, document: Document, *context: object) -> str:
        try:
            return self._page(document, *context).strip("\n") + "\n"
        except RenderError:
            raise
        except Exception as error:  # a user's template can raise anything
            if not (place := self._place_of(error)):
                raise
            cause = message("no_template", name=error.name) if isinstance(error, TemplateNotFound) else error
            raise RenderError(f"{place}: {str(cause).splitlines()[0]}") from error

    def _page(self, *arguments: object) -> str:
        try:
            return str(self._macros["page"](*arguments))
        except Exception:
            _environment(self._folder).handle_exception()  # raises it again, with the templates' own line numbers

    @cached_property
    def _macros(self) -> dict[str, Macro]:
        environment = _environment(self._folder)
        names = {**self._helpers, "escape": self._escape, "inline": self.inline, "blocks": self.blocks}
        built_in = _BUILT_IN.load(environment, self._template) if self._is_overridden else None
        macros = _macros_in(built_in.make_module(names)) if built_in else {}
        own = _macros_in(environment.get_template(self._template).make_module({**names, **macros}))
        if macros and not own.keys() & macros.keys():
            raise RenderError(
                message("no_macros", folder=self._folder, template=self._template, macros=", ".join(macros))
            )
        return macros | own

    @property
    def _is_overridden(self) -> bool:
        return self._folder is not None and (self._folder / self._template).is_file()

    def _node(self, node: object, *context: object) -> str:
        return str(self._macros[type(node).__name__](node, *context))

    def _place_of(self, error: Exception) -> str | None:
        """Where in the user's templates the error arose. None if there are none."""
        if not self._folder:
            return None
        frames = [f for f in traceback.extract_tb(error.__traceback__) if self._folder in Path(f.filename).parents]
        own = [message("in_template", file=f.filename, line=f.lineno) for f in frames if not f.filename.endswith(".py")]
        return own[-1] if own else message("in_templates", folder=self._folder)


def _macros_in(module: object) -> dict[str, Macro]:
    return {name: value for name, value in vars(module).items() if isinstance(value, Macro)}
