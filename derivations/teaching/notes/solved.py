"""The answer to one model, in every form that it can be shown in."""

import json
from collections.abc import Mapping
from typing import Any

from derivations.inference.core.solution import Result, Solution
from derivations.proof.derivation import Derivation
from derivations.teaching.pages.pages import derivation_blocks, legend
from derivations.teaching.pages.reply import reply
from derivations.teaching.pages.shown import Shown
from render.document import Block


class Solved(Shown):
    """Prints as text and shows itself typeset in Jupyter. Each result is an attribute: ``.mle["theta"].expr``."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution

    @property
    def results(self) -> Mapping[str, Result]:
        return self._solution.results

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return self._solution.derivations

    def json(self) -> str:
        return json.dumps(reply(self._solution), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def blocks(self) -> list[Block]:
        blocks = [block for derivation in self.derivations for block in derivation_blocks(derivation, title_level=2)]
        return blocks + legend(blocks)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self.results:
            raise AttributeError(f"this model has no result {name!r}; it has {', '.join(self.results)}")
        return self.results[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.results]
