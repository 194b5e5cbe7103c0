"""Runs a format's template, which has a macro for each kind of node, named after its class."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule

from render.document import Block, Document, Text


@cache
def _environment() -> Environment:
    # Jinja's usual braces would collide with LaTeX's.
    return Environment(
        loader=PackageLoader("render"),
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


class Writer:
    """Writes nodes through one template. Text reaches it only as values, so it is never read as template code."""

    def __init__(self, template: str, escape: Callable[[str], str], helpers: Mapping[str, object]) -> None:
        self._template, self._escape, self._helpers = template, escape, helpers

    @cached_property
    def _macros(self) -> TemplateModule:
        names = {**self._helpers, "escape": self._escape, "inline": self.inline, "blocks": self.blocks}
        return _environment().get_template(self._template).make_module(names)

    def inline(self, text: Text) -> str:
        return "".join(self._escape(part) if isinstance(part, str) else self._node(part) for part in text)

    def blocks(self, blocks: Iterable[Block], *context: object) -> str:
        return "\n\n".join(self._node(block, *context).strip("\n") for block in blocks)

    def page(self, document: Document, *context: object) -> str:
        return str(self._macros.page(document, *context)).strip("\n") + "\n"  # type: ignore[attr-defined]

    def _node(self, node: object, *context: object) -> str:
        return str(getattr(self._macros, type(node).__name__)(node, *context))
