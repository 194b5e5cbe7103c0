import csv
import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

import derivations
from derivations.exams.marking.marker import Mark


@dataclass
class Built:
    folder: Path
    notices: tuple

    @property
    def variants(self):
        return json.loads(self.text("key.json"))["variants"]

    @property
    def questions(self):
        """The first question of each variant."""
        return [variant["questions"][0] for variant in self.variants]

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")


@pytest.fixture
def build(tmp_path):
    """Builds an exam from its text, into a new folder unless one is named. A lone question needs no heading."""
    folders = (tmp_path / f"out-{n}" for n in count())

    def run(source, variants=1, formats="md", output=None, **options):
        (path := tmp_path / "exam.toml").write_text(
            source if "[question]" in source else f"[[question]]\n{source}", encoding="utf-8"
        )
        folder = output or next(folders)
        return Built(folder, derivations.exam(path, variants, output=folder, formats=formats, **options).notices)

    return run


@pytest.fixture
def marked(tmp_path):
    """The mark for each answer to an exam's first question. An answer is a part's name and a text."""

    def run(built, answers):
        names = [part["name"] for part in built.questions[0]["parts"]]
        with (path := tmp_path / "answers.csv").open("w", encoding="utf-8", newline="") as file:
            rows = (
                [f"s{n}", "01", *(text * (name == part) for name in names)] for n, (part, text) in enumerate(answers)
            )
            csv.writer(file).writerows([["student", "variant", *(f"1.{name}" for name in names)], *rows])
        grades = derivations.grade(built.folder / "key.json", path)
        doubts = {(query.student, query.part): query.reason for query in grades.queries}
        return {
            (part, text): Mark(grades.totals[f"s{n}"] > 0, doubts.get((f"s{n}", f"1.{part}"), ""))
            for n, (part, text) in enumerate(answers)
        }

    return run
