import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

import derivations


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
