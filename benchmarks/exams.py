"""The benchmarks of `derive exam` and `derive grade`."""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path

from submissions import write_class
from timing import DERIVE, HERE, Figure, ratio, require, run


def exam(folder: Path) -> Iterator[Figure]:
    many, one = (
        (DERIVE, "exam", HERE / "exam.toml", "--variants", count, "--format", "md", "-o", folder / str(count))
        for count in (300, 1)
    )
    yield Figure("exam: 300 variants, against one", ratio(many, one), 10)


def grade(folder: Path) -> Iterator[Figure]:
    """Five questions of working, from students who each have another variant. It is run once, as it is long."""
    run(DERIVE, "exam", HERE / "exam.toml", "--variants", 300, "--format", "md", "-o", folder)
    commands = {size: (DERIVE, "grade", folder / "key.json", folder / str(size)) for size in (30, 300)}
    are_right = write_class(folder / "key.json", folder / "30", 30)
    write_class(folder / "key.json", folder / "300", 300)
    marks = subprocess.run(list(map(str, commands[30])), capture_output=True, text=True, check=True).stdout
    for row in csv.DictReader(marks.splitlines()):
        require((row["total"] == "5") == are_right[row["student"]], f"{row['student']} has {row['total']} of 5")
    (few, _), (many, megabytes) = (run(*command) for command in commands.values())
    yield Figure("grade: 300 students, seconds", many, 60)
    yield Figure("grade: 300 students, against 30", many / few, 12)
    yield Figure("grade: 300 students, megabytes", megabytes, 500)


BENCHMARKS = (exam, grade)
