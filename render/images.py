"""An author's own images: read from the folder of their text, and given to each format in a kind that it can show."""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from render.document import Document, Illustration, Image, Link, Paragraph, Table, rewritten, walk
from render.errors import RenderError, message

# The best first. An archival PDF cannot hold another PDF.
_KINDS = {
    "md": ("svg", "png", "jpg"), "html": ("svg", "png", "jpg"), "pdf": ("svg", "png", "jpg"),
    "tex": ("pdf", "png", "jpg"), "docx": ("png", "jpg"),
}  # fmt: skip
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg"}
_WIDEST, _TALLEST = 450, 560  # points: the text of an A4 page, with room for a heading and a caption
_SCREEN_DPI, _PRINT_DPI, _MOST_PIXELS = 96, 300, 6000
_REMOTE = re.compile(r"[A-Za-z][\w+.-]+:|//")
_MEDIA_BOX = re.compile(rb"/MediaBox\s*\[\s*" + rb"(-?\d*\.?\d+)\s*" * 4)
_POINTS = {"": 0.75, "px": 0.75, "pt": 1, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
_ORIENTATION = 0x0112  # a tag of Exif

_Forms = dict[str, bytes]
_Size = tuple[float, float]


class Album:
    """The images in one folder. ``notify`` is told of each that stays a link in one of the formats, and why."""

    def __init__(self, folder: Path, suffixes: Sequence[str], notify: Callable[[Link, str], None]) -> None:
        self._folder, self._suffixes, self._notify = folder.resolve(), suffixes, notify
        self._read = cache(_read)

    def illustrated(self, document: Document) -> Document:
        """An image that is alone in its paragraph is set off, with its text as the caption."""
        if not any(isinstance(node, Link) and node.is_image for node in walk(document)):
            return document
        return rewritten(document, self._placed)

    def _placed(self, node: object) -> object:
        match node:
            case Link(is_image=True) if not _REMOTE.match(node.target):
                return self._image(node)
            case Paragraph(text=(Image() as image,)):
                return Illustration(image, image.text)
            case Table():
                room = _WIDEST / len(node.header) - 20
                return rewritten([node], lambda part: _within(part, room) if isinstance(part, Image) else part)[0]
        return node

    def _image(self, link: Link) -> Image | Link:
        try:
            path = self._path(link.target)
            forms, (width, height) = self._read(path)
        except RenderError as error:
            self._notify(link, str(error))
            return link
        if unable := [suffix for suffix in self._suffixes if forms.keys().isdisjoint(_KINDS[suffix])]:
            self._notify(link, message("image_kind", formats=", ".join(unable), kind=next(iter(forms)).upper()))
        # Named by its content, a copy can take the place of no other file.
        digest = sha256(next(iter(forms.values()))).hexdigest()[:8]
        name = "-".join([*re.findall(r"[a-z0-9]+", path.stem.lower()[:60]), digest])
        return _within(Image(link.text, link.target, name, tuple(forms.items()), width, height), _WIDEST)

    def _path(self, target: str) -> Path:
        try:
            path = (self._folder / unquote(re.split("[?#]", target)[0]).replace("\\", "/")).resolve()
            if not path.is_relative_to(self._folder):
                raise RenderError(message("image_outside"))
            is_there = path.is_file()
        except RenderError:
            raise
        except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
            is_there = False
        if not is_there:
            raise RenderError(message("image_missing"))
        return path


def shown_in(document: Document, suffix: str) -> Document:
    """The document with each image in the one kind that suits the format, or else as a link."""

    def chosen(node: object) -> object:
        match node:
            case Image():
                forms = [form for kind in _KINDS[suffix] for form in node.forms if form[0] == kind]
                return replace(node, forms=(forms[0],)) if forms else Link(node.text, node.target)
            case Illustration() if not isinstance(node.image, Image):
                return Paragraph((Link(node.caption, node.image.target),))
        return node

    return rewritten(document, chosen) if images_in(document) else document


def images_in(document: Document) -> dict[str, bytes]:
    """Their files, by name."""
    return {node.file: node.forms[0][1] for node in walk(document) if isinstance(node, Image)}


def image_files(document: Document, suffixes: Sequence[str]) -> dict[str, bytes]:
    """The copies that the Markdown and the LaTeX refer to."""
    copies = (images_in(shown_in(document, suffix)) for suffix in suffixes if suffix in ("md", "tex"))
    return {f"figures/{name}": content for files in copies for name, content in files.items()}


def image_url(image: Image) -> str:
    kind, content = next((form for form in image.forms if form[0] in _MEDIA_TYPES), ("", b""))
    return f"data:{_MEDIA_TYPES[kind]};base64,{b64encode(content).decode()}" if kind else image.target


def _within(image: Image, room: float) -> Image:
    scale = min(1, max(room, 20) / image.width, _TALLEST / image.height)
    return replace(image, width=round(image.width * scale, 2), height=round(image.height * scale, 2))


def _read(path: Path) -> tuple[_Forms, _Size]:
    """The kind of an image is told by its content, whatever its name says."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise RenderError(str(error.strerror)) from error
    if content.startswith(b"%PDF") and b"startxref" in content:
        return _drawing("pdf", content, _pdf_size(content))
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return _drawing("svg", content, _svg_size(content))
    return _bitmap(content)


def _bitmap(content: bytes) -> tuple[_Forms, _Size]:
    """It is kept as it is, unless LaTeX or Word would refuse it or show it on its side."""
    from PIL import Image as Pillow
    from PIL.ImageOps import exif_transpose

    try:
        with warnings.catch_warnings(action="ignore"):
            opened = Pillow.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP"))
            opened.load()
            is_upright, upright = opened.getexif().get(_ORIENTATION, 1) == 1, exif_transpose(opened)
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError) as error:
        raise RenderError(message("image_unreadable")) from error
    kind = "jpg" if opened.format in ("JPEG", "MPO") else "png"
    dpi = max(_SCREEN_DPI, float(opened.info.get("dpi", (0,))[0]))
    size = (upright.width * 72 / dpi, upright.height * 72 / dpi)
    is_usual = opened.mode in ("L", "RGB") if kind == "jpg" else opened.format == "PNG" and b"\0IEND" in content
    # TeX takes the natural size first, and has no length beyond 226 inches.
    inches = max(upright.size) / (opened.info.get("dpi", (0,))[0] or 72)
    if not (is_usual and is_upright and inches < 200):
        upright.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
        mode, form = ("RGB", "JPEG") if kind == "jpg" else ("RGBA", "PNG")
        upright.convert(mode).save(buffer := BytesIO(), form, quality=92, icc_profile=None)
        content = buffer.getvalue()
    return {kind: content}, size


def _drawing(kind: str, content: bytes, size: _Size) -> tuple[_Forms, _Size]:
    """Typst, if it is installed, paints a PNG for the formats that cannot show the drawing itself."""
    if not find_spec("typst"):
        return {kind: content}, size
    import struct
    from tempfile import TemporaryDirectory

    import typst

    page = f"""#set page(width: auto, height: auto, margin: 0pt, fill: none)
        #context {{
          let size = measure(image("drawing.{kind}"))
          let scale = calc.min({size[0]}pt / size.width, {_WIDEST}pt / size.width, {_TALLEST}pt / size.height)
          image("drawing.{kind}", width: scale * size.width)
        }}"""
    with TemporaryDirectory() as root:  # all that the drawing may refer to
        Path(root, f"drawing.{kind}").write_bytes(content)
        Path(root, "page.typ").write_text(page)
        try:
            png = typst.compile(Path(root, "page.typ"), root=Path(root), format="png", ppi=_PRINT_DPI)
        except typst.TypstError as error:
            raise RenderError(message("image_undrawable", cause=error.message.splitlines()[0])) from error
    assert isinstance(png, bytes)
    width, height = struct.unpack(">II", png[16:24])
    return {kind: content, "png": png}, (width * 72 / _PRINT_DPI, height * 72 / _PRINT_DPI)


def _pdf_size(content: bytes) -> _Size:
    """A page whose box is compressed is taken to fill the text."""
    left, bottom, right, top = map(float, box.groups()) if (box := _MEDIA_BOX.search(content)) else (0, 0, 0, 0)
    return abs(right - left) or _WIDEST, abs(top - bottom) or _TALLEST


def _svg_size(content: bytes) -> _Size:
    """One that states no size fills the text."""
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        root = fromstring(content)
    except (ParseError, ValueError, LookupError) as error:
        raise RenderError(message("image_unreadable")) from error
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise RenderError(message("image_unreadable"))
    lengths = (re.fullmatch(r"(\d*\.?\d+)([a-z]*)", root.get(side, "")) for side in ("width", "height"))
    width, height = (float(length[1]) * _POINTS.get(length[2], 0) if length else 0 for length in lengths)
    return (width, height) if width and height else (width or _WIDEST, _TALLEST)
