"""Writes a set of files all together or not at all, and never over the user's own work."""

import shutil
import signal
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp

from derivations.errors import InputError
from derivations.phrases import words
from derivations.teaching.pages.seals import comparable, has_seal, is_as_written, with_seal

_MOST_NAMED = 6

Files = Mapping[str, str | bytes]


def require_free(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses a target that is, under any name, one of the inputs."""
    existing = [path for path in inputs if path.exists()]
    for target in targets:
        if target.exists() and any(map(target.samefile, existing)):
            raise InputError(words("saving_error.source", path=str(target)))


def is_own(path: Path, command: str) -> bool:
    """Whether this is a file that the command wrote and nobody has edited. A link never is."""
    return path.is_file() and not path.is_symlink() and is_as_written(path, command)


def require_replaceable(folder: Path, files: Files, command: str, spare: Collection[str] = ()) -> None:
    """Refuses to write where something would be lost. The caller answers for the files that it calls spare."""
    with reporting(folder):
        in_the_way = [
            folder / name
            for name, content in files.items()
            if name not in spare and _would_be_lost(folder / name, _as_bytes(content), command)
        ]
        if not in_the_way:
            return
        if subfolder := next((path for path in in_the_way if path.is_dir()), None):
            raise InputError(words("saving_error.not_a_file", path=str(subfolder)))
        is_unsealed = any(path.is_file() and not has_seal(path) for path in in_the_way)
    key = "saving_error.files_in_the_way" if in_the_way[1:] else "saving_error.file_in_the_way"
    refusal = words(key, paths=listed(in_the_way), command=command)
    raise InputError(words("saving_error.unsealed", refusal=refusal) if is_unsealed else refusal)


def save(folder: Path, files: Files, command: str, spare: Collection[str] = ()) -> None:
    """Writes the files, sealed as the command's. A name may have subfolders. The spare files are replaced or removed.

    Every old file is moved out before a new one is moved in, and the last of ``files`` is the first to go and the last
    to come. So even a process that is killed leaves no mixture of two runs, and that file only beside all its fellows.
    """
    require_replaceable(folder, files, command, spare)
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _signals_held():
            staging = Path(mkdtemp(dir=folder, prefix=".derive-"))
            old = [name for name in dict.fromkeys([*reversed(list(files)), *spare]) if _is_there(folder / name)]
            moves = [(folder / name, staging / "old" / name) for name in old]
            moves += [(staging / "new" / name, folder / name) for name in files]
            begun: list[tuple[Path, Path]] = []
            try:
                for name, content in files.items():
                    (path := staging / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(with_seal(path, _as_bytes(content), command))
                for source, target in moves:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    begun.append((source, target))
                    source.replace(target)
            except BaseException:
                _undo(begun, staging)
                raise
            shutil.rmtree(staging, ignore_errors=True)


def listed(paths: Sequence[Path]) -> str:
    named, others = ", ".join(map(str, paths[:_MOST_NAMED])), paths[_MOST_NAMED:]
    return str(words("saving_error.more", paths=named, count=len(others))) if others else named


@contextmanager
def reporting(folder: Path) -> Iterator[None]:
    """Turns a failure of the file system into a message."""
    try:
        yield
    except (FileExistsError, NotADirectoryError) as error:
        place = Path(error.filename)
        blocker = next((path for path in (place, *place.parents) if path.is_file()), place)
        raise InputError(words("saving_error.not_a_folder", folder=str(blocker))) from error
    except OSError as error:
        raise InputError(words("saving_error.failed", folder=str(folder), cause=str(error.strerror))) from error


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _is_there(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _would_be_lost(path: Path, content: bytes, command: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return _is_there(path)
    return not is_as_written(path, command) and comparable(path, path.read_bytes()) != comparable(path, content)


def _undo(moves: Sequence[tuple[Path, Path]], staging: Path) -> None:
    """Takes back the moves, of which the last may not have happened. If that fails too, the old files are kept."""
    try:
        for source, target in reversed(moves):
            if not _is_there(source):
                target.replace(source)
    except OSError as error:
        gaps = {"folder": str(staging.parent), "cause": str(error.strerror), "kept": str(staging / "old")}
        raise InputError(words("saving_error.half_undone", **gaps)) from error
    shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C, and a request to end the process, take effect only on leaving."""
    held: list[int] = []
    try:
        with ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM):
                # Only the main thread may set a handler, and one that is not Python's could not be put back.
                if threading.current_thread() is threading.main_thread() and signal.getsignal(number) is not None:
                    earlier = signal.signal(number, lambda received, _: held.append(received))
                    handlers.callback(signal.signal, number, earlier)
            yield
    finally:
        for received in dict.fromkeys(held):
            signal.raise_signal(received)
