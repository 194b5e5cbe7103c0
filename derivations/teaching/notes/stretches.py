"""Which block each stretch of a chapter's prose is about."""

from collections.abc import Mapping
from itertools import pairwise

from msgspec import Struct

from derivations.teaching.notes.model_block import Request
from render.prose import heading_levels


class Stretch(Struct, frozen=True):
    """Lines of the source from ``line`` on. Prose that leads from one block to another may be about its ``rival``."""

    line: int
    text: str
    request: Request | None
    rival: Request | None = None


def stretches(source: str, blocks: Mapping[int, Request | None]) -> list[Stretch]:
    """Prose is about the block before it, except that the opening of a section is about the section's first block.

    ``blocks`` are by their lines, with None for one that has no model.
    """
    headings, rows = heading_levels(source), source.split("\n")
    starts: list[tuple[int, Request | None, Request | None]] = [(1, next(iter(blocks.values()), None), None)]
    for (line, before), (next_line, after) in pairwise(blocks.items()):
        between = [n for n in headings if line < n < next_line]
        if opening := max(between, key=lambda n: (-headings[n], n), default=None):
            starts += [(line, before, None), (opening, after, before)]
        else:
            starts.append((line, before, after))
    starts += [(line, request, None) for line, request in list(blocks.items())[-1:]]
    ends = [*(line for line, _, _ in starts[1:]), len(rows) + 1]
    return [
        Stretch(line, "\n".join(rows[line - 1 : end - 1]), request, rival)
        for (line, request, rival), end in zip(starts, ends, strict=True)
        if line < end
    ]
