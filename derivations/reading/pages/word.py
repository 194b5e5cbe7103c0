"""A Word document as Markdown, with its equations in LaTeX."""

import re
import subprocess
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.archives import LARGEST_UNPACKED, unpacked_size
from render.archives import zipped

_BODY = "word/document.xml"
# Pandoc knows TeX's operators. Any other name, such as Var, stays whole only as text.
_OPERATOR = rb"(?:arg|cosh?|det|dim|inf|lim|max|min|Pr|sinh?|sup|tanh?)<"
_LITERAL = re.compile(rb"<m:lit\b[^>]*/>(?!<m:sty[^>]*></m:rPr><m:t>(?!%b)[A-Za-z]{2})" % _OPERATOR)


def as_markdown(path: Path) -> str:
    """Each paragraph is one line. Tracked changes count as accepted."""
    if not find_spec("pypandoc"):
        raise InputError(words("page_file.word_needs_extra", name=str(path)))
    import pypandoc

    try:
        if unpacked_size(path) > LARGEST_UNPACKED:
            raise InputError(words("files.too_large", name=str(path), most=LARGEST_UNPACKED // 10**6))
        command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=markdown-smart", "--wrap=none", "--sandbox"]
        command.append(f"--lua-filter={Path(__file__).with_suffix('.lua')}")
        return subprocess.run(command, input=_without_literals(path), capture_output=True, check=True).stdout.decode()
    except OSError as error:
        raise InputError(words("files.unopened", name=str(path), cause=str(error.strerror).lower())) from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, subprocess.CalledProcessError):
        raise InputError(words("page_file.no_word_document", name=str(path))) from None


def _without_literals(path: Path) -> bytes:
    """A sign that Word is told to leave as typed is still maths, but pandoc would read it as text."""
    with zipfile.ZipFile(path) as archive:
        if _BODY not in archive.namelist() or not _LITERAL.search(body := archive.read(_BODY)):
            return path.read_bytes()
        return zipped({name: archive.read(name) for name in archive.namelist()} | {_BODY: _LITERAL.sub(b"", body)})
