"""Writes a set of files so that a failure leaves the earlier ones whole."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.errors import InputError


def require_free(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses a target that is a folder or, under any name, one of the inputs."""
    existing = [path for path in inputs if path.exists()]
    for target in targets:
        if target.is_dir():
            raise InputError(f"cannot write {target}: it is a folder")
        if target.exists() and any(map(target.samefile, existing)):
            raise InputError(f"the notes would overwrite their source {target}; choose another output folder")


def save(folder: Path, texts: Mapping[str, str]) -> None:
    """Writes every file beside its place, and only then moves them in."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".derive-") as staging:
            for name, text in texts.items():
                Path(staging, name).write_text(text, encoding="utf-8", newline="\n")
            for name in texts:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"cannot write to the folder {folder}: {cause}") from error
