import pytest

from derivations.checking.checker import check_page
from derivations.proof.judge import Verdict
from derivations.reading.pages.formats import page_of


class Checked:
    """A page of text, in which each line that starts with a colon is a display."""

    def __init__(self, text):
        lines = (line.strip() for line in text.strip().splitlines())
        self.page = page_of("\n\n".join(f"$${line[1:]}$$" if line[:1] == ":" else line for line in lines), "page.md")
        findings = check_page(self.page)
        self.steps, self.last = findings.steps, findings.steps[-1]
        self.warnings = [warning.message for warning in findings.warnings]
        self.wrong = [step for step in self.steps if step.judgement.verdict is Verdict.WRONG]


@pytest.fixture
def checked():
    return Checked
