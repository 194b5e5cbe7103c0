"""A Word document as Markdown, with its equations in LaTeX."""

import re
import subprocess
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.archives import LARGEST_UNPACKED, unpacked
from derivations.reading.pages.traced import require_within_limit
from render.archives import zipped

_MOST_ELEMENTS = 1_000_000  # several hundred pages of equations
_HEAP, _HEAP_EXHAUSTED = "-M1400m", 251  # what pandoc may use, and its exit status if that is too little
_BODY = "word/document.xml"
_TEXT = re.compile(rb"<[wm]:t(?: [^<>]*+)?>([^<]*)")
# Pandoc knows TeX's operators. Any other name, such as Var, stays whole only as text.
_OPERATOR = rb"(?:arg|cosh?|det|dim|inf|lim|max|min|Pr|sinh?|sup|tanh?)<"
_LITERAL = re.compile(rb"<m:lit\b[^>]*/>(?!<m:sty[^>]*></m:rPr><m:t>(?!%b)[A-Za-z]{2})" % _OPERATOR)


def as_markdown(path: Path) -> str:
    """Each paragraph is one line. Tracked changes count as accepted."""
    if not find_spec("pypandoc"):
        raise InputError(words("page_file.word_needs_extra", name=str(path)))
    import pypandoc

    try:
        with path.open("rb") as file:
            parts = unpacked(file.read(LARGEST_UNPACKED + 1), str(path), _MOST_ELEMENTS)
        # Pandoc would take minutes over a text that is refused afterwards.
        runs = _TEXT.finditer(parts.get(_BODY, b""))
        require_within_limit(sum(len(run[1].decode(errors="ignore")) for run in runs), str(path))
        # A sign that Word is told to leave as typed is still maths, but pandoc would read it as text.
        parts |= {_BODY: _LITERAL.sub(b"", parts[_BODY])} if _BODY in parts else {}
        command = [pypandoc.get_pandoc_path(), "+RTS", _HEAP, "-RTS", "--from=docx", "--to=markdown-smart"]
        command += ["--wrap=none", "--sandbox", f"--lua-filter={Path(__file__).with_suffix('.lua')}"]
        done = subprocess.run(command, input=zipped(parts), capture_output=True)
    except OSError as error:
        raise InputError(words("files.unopened", name=str(path), cause=str(error.strerror).lower())) from None
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, LookupError):
        raise InputError(words("page_file.no_word_document", name=str(path))) from None
    if done.returncode == _HEAP_EXHAUSTED:
        raise InputError(words("files.unopened", name=str(path), cause=words("files.out_of_memory")))
    if done.returncode:
        raise InputError(words("page_file.no_word_document", name=str(path)))
    return done.stdout.decode()
