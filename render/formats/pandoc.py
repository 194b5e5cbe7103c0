"""Runs pandoc on formulas. It sees nothing else of a document, and may read no file or address."""

import json
import re
import subprocess
from collections.abc import Iterable

from render.errors import RenderError, message

_SYNONYMS = {
    "dbinom": r"\binom", "tbinom": r"\binom", "bm": r"\boldsymbol",
    "argmax": r"\operatorname*{arg\,max}", "argmin": r"\operatorname*{arg\,min}", "lt": "<", "gt": ">",
    "allowbreak": "", "textcolor": r"\color",
}  # fmt: skip
_FONT_SWITCH = re.compile(r"\{\s*\\(bf|rm|it|cal|sf|tt)\b\s*")


def math_node(latex: str, is_display: bool = True) -> object:
    """The formula in pandoc's syntax tree, without the common commands that pandoc does not know."""
    latex = _FONT_SWITCH.sub(r"\\math\1{", latex)
    latex = re.sub(r"\\([A-Za-z]+|.)", lambda command: _SYNONYMS.get(command[1], command[0]), latex)
    return {"t": "Math", "c": [{"t": "DisplayMath" if is_display else "InlineMath"}, latex]}


def converted(nodes: Iterable[object], target: str) -> subprocess.CompletedProcess[bytes]:
    """Each node is a paragraph. Pandoc is given a syntax tree, so that no formula can end early."""
    import pypandoc

    blocks = [{"t": "Para", "c": [node]} for node in nodes]
    tree = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    command = [pypandoc.get_pandoc_path(), "--sandbox", "--from=json", f"--to={target}", "--wrap=none", "--output=-"]
    return subprocess.run(command, input=tree.encode(), capture_output=True, check=True)


def refusal(latex: str, warnings: bytes) -> RenderError:
    """Pandoc only warns of a formula that it cannot read, and writes it as text."""
    cause = re.search(r"(?m)^\s*(unexpected .*)", warnings.decode(errors="replace"))
    return RenderError.for_formula(latex, cause[1].strip() if cause else message("unreadable"))
