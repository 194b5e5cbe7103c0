"""Workbooks and Word documents are zip archives, so a small file may hold a great deal."""

from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

LARGEST_UNPACKED = 300_000_000  # bytes; a column of a million decimals takes a quarter of that


def unpacked_size(file: Path | BinaryIO) -> int:
    with ZipFile(file) as archive:
        return sum(part.file_size for part in archive.infolist())
