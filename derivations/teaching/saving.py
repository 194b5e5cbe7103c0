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
            raise InputError(f"the output would overwrite its source {target}; choose another output folder")


def save(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Writes every file beside its place, and only then moves them in. A name may have subfolders."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".derive-") as staging:
            staged = {folder / name: Path(staging, str(n)) for n, name in enumerate(files)}
            for (target, path), content in zip(staged.items(), files.values(), strict=True):
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                target.parent.mkdir(parents=True, exist_ok=True)
            for target, path in staged.items():
                path.replace(target)
    except OSError as error:
        place, cause = (
            (error.filename, "it is a file") if isinstance(error, FileExistsError) else (folder, error.strerror)
        )
        raise InputError(f"cannot write to the folder {place}: {cause}") from error
