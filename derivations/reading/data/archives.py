"""Workbooks and Word documents are zip archives, so a small file may hold a great deal."""

from contextlib import suppress
from io import BytesIO
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from derivations.errors import InputError
from derivations.phrases import words

LARGEST_UNPACKED = 300_000_000  # bytes; a column of a million decimals takes a quarter of that
MOST_ROWS = 1_048_576  # of a sheet, as in Excel
_MOST_MEMBERS = 10_000
_DEEPEST = 256  # elements within elements
_WIDEST = 100_000  # elements directly within a row, a table or a paragraph
_LISTING_LEVELS = 2  # the elements above those, which list all the rows or paragraphs


def unpacked(data: bytes, name: str, most_elements: int) -> dict[str, bytes]:
    """The members, with pictures left empty. It is refused before a library would build too much of it in memory."""
    # Merely opening an archive lists its members, so their headers are counted first.
    if data.count(b"PK\x01\x02") > _MOST_MEMBERS:
        raise too_much(name, "members", _MOST_MEMBERS)
    if len(data) > LARGEST_UNPACKED:
        raise too_much(name, "size", LARGEST_UNPACKED // 10**6)
    with ZipFile(BytesIO(data)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > LARGEST_UNPACKED:
            raise too_much(name, "size", LARGEST_UNPACKED // 10**6)
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise BadZipFile  # Office uses no other method, and those unpack without bound
        # A member may be longer than it claims, so no more than that is read.
        parts = {m.filename: b"" if "/media/" in m.filename else archive.open(m).read(m.file_size) for m in members}
    if sum(part.count(b"<") - part.count(b"</") for part in parts.values()) > most_elements:
        raise too_much(name, "elements", most_elements)
    if any(part.count(b"</row>") > MOST_ROWS for part in parts.values()):
        raise too_much(name, "rows", MOST_ROWS)
    for part in parts.values():
        _require_plain_shape(part, name)
    return parts


def too_much(name: str, what: str, most: int) -> InputError:
    return InputError(words(f"archive.{what}", name=name, most=f"{most:,}"))


def _require_plain_shape(part: bytes, name: str) -> None:
    children = [0]  # of each element that is open

    def opened(*_: object) -> None:
        children[-1] += 1
        if len(children) > _DEEPEST:
            raise too_much(name, "depth", _DEEPEST)
        if children[-1] > _WIDEST and len(children) > _LISTING_LEVELS + 1:
            raise too_much(name, "width", _WIDEST)
        children.append(0)

    def declared(*_: object) -> None:
        raise BadZipFile  # an entity multiplies the text, and Office writes none

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = opened, lambda _: children.pop()
    parser.EntityDeclHandler, parser.ordered_attributes = declared, True
    with suppress(expat.ExpatError):  # not every member is XML
        parser.Parse(part, True)
