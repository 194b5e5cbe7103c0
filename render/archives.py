"""The zip files in which Word documents and QTI packages come."""

import re
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    """With no dates, so that the same files give the same bytes. Text is XML, and loses what XML cannot hold."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, _NOT_IN_XML.sub("", content) if isinstance(content, str) else content, ZIP_DEFLATED)
    return buffer.getvalue()
