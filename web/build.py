"""Builds the site into ``web/dist``, from this checkout's wheel and the packages in ``node_modules``."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fontTools.ttLib import TTFont

from derivations.browser.answering import reply_to
from render.formats.html import style_sheet
from render.formats.webfont import whole_woff

WEB = Path(__file__).resolve().parent
DIST, KEPT, MODULES = WEB / "dist", WEB / "build", WEB / "node_modules"

# These have no WebAssembly build, or serve only figures, files and the command line.
LEFT_OUT = ("click", "fonttools", "matplotlib", "openpyxl", "pillow", "scipy", "ziamath")
WITH_BINARIES = ("msgspec", "numpy", "pydantic")
IMPORTED_ZIPPED = ("sympy", "mpmath")  # which saves unpacking a thousand files
NEVER_LOADED = (
    *("bin", "share", "**/tests", "**/benchmarks", "**/*.pyi", "**/*.h", "**/*.a", "*/RECORD", "**/_antlr"),
    *("numpy/f2py", "numpy/testing", "pydantic/v1", "sympy/testing"),
)
PYODIDE_LOADERS = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide-lock.json")
PYODIDE_DOWNLOADS = ("pyodide.asm.wasm", "python_stdlib.zip")


def main() -> None:
    libraries = _libraries()
    shutil.rmtree(DIST, ignore_errors=True)
    engine = DIST / "engine"
    shutil.copytree(libraries, engine)
    for name in (*PYODIDE_LOADERS, *PYODIDE_DOWNLOADS):
        shutil.copy(MODULES / "pyodide" / name, engine)
    _pack_wheel(engine / "derive")
    downloads = [*PYODIDE_DOWNLOADS, "algebra.zip", "libraries.zip", "derive.zip"]
    _write_json(engine / "downloads.json", {name: _described(engine / name) for name in downloads})

    _write_json(DIST / "opening.json", _opening())
    (DIST / "book.css").write_text(style_sheet(), encoding="utf-8")
    (DIST / "maths.woff").write_bytes(whole_woff())
    shutil.copy(WEB / "src/index.html", DIST)
    (DIST / "licences.txt").write_text(_licences(TTFont(DIST / "maths.woff")), encoding="utf-8")
    _run("npm", "run", "--silent", "bundle")


def _libraries() -> Path:
    """The folder of their two archives. Compiling takes a minute, so it is kept until what it is made from changes."""
    sources = (WEB.parent / "pyproject.toml", WEB / "package.json", Path(__file__))
    folder = KEPT / _digest(b"".join(path.read_bytes() for path in sources))
    if folder.exists():
        return folder
    required = tomllib.loads(sources[0].read_text(encoding="utf-8"))["project"]["dependencies"]
    by_name = {re.split(r"[<>=]", requirement)[0]: requirement for requirement in required}
    runtime = json.loads((MODULES / "pyodide/pyodide-lock.json").read_text(encoding="utf-8"))["info"]
    with TemporaryDirectory() as scratch:
        site, algebra, packed = (Path(scratch, name) for name in ("site", "algebra", "packed"))
        _install(site, *(each for name, each in by_name.items() if name not in (*LEFT_OUT, *WITH_BINARIES)))
        _remove(site, "bin", "**/*.so", "**/*.pyd")  # this machine's speed-ups, which have twins in Python
        platform = f"--platform=pyemscripten_{runtime['abi_version']}_wasm32", f"--python-version={runtime['python']}"
        _install(site, *platform, "--only-binary=:all:", "--ignore-requires-python", *map(by_name.get, WITH_BINARIES))
        _remove(site, *NEVER_LOADED)
        algebra.mkdir()
        for name in IMPORTED_ZIPPED:
            shutil.move(site / name, algebra)
        _pack(site, packed / "libraries")
        _pack(algebra, packed / "algebra", optimisation=2)  # half of it is docstrings
        shutil.rmtree(KEPT, ignore_errors=True)
        return Path(shutil.copytree(packed, folder))


def _pack_wheel(archive: Path) -> None:
    with TemporaryDirectory() as scratch:
        _install(Path(scratch), "--no-deps", WEB.parent)
        _remove(Path(scratch), "bin", "*.dist-info/direct_url.json")  # which name folders of this machine
        _pack(Path(scratch), archive)


def _opening() -> dict[str, Any]:
    """Each view's examples, and the reply to its first, which is shown while the engine loads."""
    opening = {}
    for view, examples in tomllib.loads((WEB / "examples.toml").read_text(encoding="utf-8")).items():
        reply = reply_to(view, examples[0]["fields"])
        if reply.error:
            sys.exit(f"the first example of {view}: {reply.error}")
        opening[view] = {"examples": examples, "reply": reply.for_json()}
    return opening


def _licences(font: TTFont) -> str:
    """Those of what is bundled. Each Python package has its own within the archives."""
    listed = subprocess.check_output([_found("npm"), "ls", "--omit=dev", "--all", "--parseable"], cwd=WEB, text=True)
    notices = [f"derive\n\n{(WEB.parent / 'LICENSE').read_text(encoding='utf-8')}"]
    for folder in map(Path, listed.splitlines()[1:]):
        package = json.loads((folder / "package.json").read_text(encoding="utf-8"))
        texts = (path.read_text(encoding="utf-8") for path in folder.glob("LICENSE*"))
        notices.append(f"{package['name']} {package['version']} ({package['license']})\n\n{''.join(texts)}")
    notices.append("\n".join(font["name"].getDebugName(entry) or "" for entry in (4, 0, 13)))  # name, rights, terms
    return "\n\n".join(notices)


def _install(folder: Path, *arguments: object) -> None:
    quietly = "--quiet", "--disable-pip-version-check", "--no-warn-conflicts", "--root-user-action=ignore"
    _run(sys.executable, "-m", "pip", "install", *quietly, "--no-compile", "--target", folder, *arguments)


def _pack(folder: Path, archive: Path, optimisation: int = 0) -> None:
    """With bytecode in the place of each source."""
    _run("node", "compile.mjs", folder, optimisation)
    _remove(folder, "**/*.py")
    shutil.make_archive(str(archive), "zip", folder)


def _remove(folder: Path, *patterns: str) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _described(path: Path) -> dict[str, object]:
    return {"size": path.stat().st_size, "version": _digest(path.read_bytes())}


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]


def _write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def _found(program: str) -> str:
    return shutil.which(program) or sys.exit(f"{program} is needed to build the site")


def _run(program: str, *arguments: object) -> None:
    subprocess.run([_found(program), *map(str, arguments)], cwd=WEB, check=True)


if __name__ == "__main__":
    main()
