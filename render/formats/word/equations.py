"""LaTeX formulas as Word's equations (OMML), by way of pandoc."""

import re
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZipFile

from render.formats.pandoc import converted, math_node, refusal

_PARAGRAPH = re.compile(r"<w:p>.*?</w:p>|<w:p ?/>", re.DOTALL)
_EQUATION = re.compile(r"<m:oMath>.*</m:oMath>|<m:oMath ?/>", re.DOTALL)


def equations(formulas: Sequence[tuple[str, bool]]) -> list[str]:
    """Each formula comes with whether it is a display. Pandoc runs once."""
    if not formulas:
        return []
    done = converted((math_node(*formula) for formula in formulas), "docx")
    with ZipFile(BytesIO(done.stdout)) as archive:
        paragraphs = _PARAGRAPH.findall(archive.read("word/document.xml").decode())
    found = []
    for (latex, _), paragraph in zip(formulas, paragraphs, strict=True):
        if not (equation := _EQUATION.search(paragraph)):
            raise refusal(latex, done.stderr)
        found.append(equation[0])
    return found
