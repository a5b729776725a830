"""Looking over an Excel workbook before calamine reads it.

calamine holds a whole sheet in memory, and it reads an error such as #NAME? as an empty cell.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from copylab.corpus.files import InputFile
from copylab.errors import LabError

MAX_BYTES, MAX_CELLS = 200_000_000, 10_000_000

Place = tuple[int, int]  # a row and a column, from 0

_CELL = re.compile(r"([A-Z]{1,3})(\d{1,9})")
_UNREADABLE = (zipfile.BadZipFile, etree.XMLSyntaxError, zlib.error, EOFError, OSError)


def survey(file: InputFile) -> dict[str, list[Place]]:
    """Check the limits. Return each sheet's cells that hold an error, or a formula alone."""
    try:
        with file.reopen() as raw, zipfile.ZipFile(raw) as archive:
            parts = [p for p in archive.infolist() if p.filename.endswith((".xml", ".rels"))]
            if sum(part.file_size for part in parts) > MAX_BYTES:
                raise _too_large(file)
            for part in parts:  # which fails if a part is larger than it says
                with archive.open(part) as stream:
                    while stream.read(1 << 20):
                        pass
            return _Survey(file, archive).sheets()
    except (*_UNREADABLE, LookupError, ValueError, RuntimeError) as error:
        raise damaged(file, error) from None


def damaged(file: InputFile, error: Exception) -> LabError:
    return LabError(
        f"{file.path} is not an Excel workbook, or it is damaged or has a password ({error}). "
        "Save it again as .xlsx."
    )


def cell_name(place: Place) -> str:
    """`C5`."""
    letters, column = "", place[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


@lru_cache(1024)
def _column(letters: str) -> int:
    return sum(26**at * (ord(c) - ord("A") + 1) for at, c in enumerate(reversed(letters))) - 1


def _too_large(file: InputFile) -> LabError:
    return LabError(
        f"{file.path} is held in memory, and is over the limit of {MAX_BYTES:,} bytes when it is "
        "unpacked. Save the sheet as CSV."
    )


class _Survey:
    def __init__(self, file: InputFile, archive: zipfile.ZipFile) -> None:
        self._file, self._archive = file, archive
        self._parts = {name.casefold(): name for name in archive.namelist()}
        self._lengths: list[int] = []  # of the shared strings, which each cell gets a copy of
        self._cells = self._characters = 0

    def sheets(self) -> dict[str, list[Place]]:
        if "xl/sharedstrings.xml" in self._parts:
            strings = self._elements("sharedStrings.xml", "si")
            self._lengths = [sum(map(len, string.itertext())) for string in strings]
        links = self._elements("_rels/workbook.xml.rels", "Relationship")
        parts = {link.get("Id"): link.get("Target", "") for link in links}
        return {
            sheet.get("name"): self._faults(sheet.get("name"), parts[link])
            for sheet in self._elements("workbook.xml", "sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and "worksheets/" in parts[link]
        }

    def _elements(self, part: str, tag: str) -> Iterator[Any]:
        name = "xl/" + part.removeprefix("/").removeprefix("xl/")
        with self._archive.open(self._parts[name.casefold()]) as stream:
            for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", resolve_entities=False):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def _faults(self, sheet: str, part: str) -> list[Place]:
        faults, row, width, height = list[Place](), -1, 0, 0
        for element in self._elements(part, "row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                name = _CELL.fullmatch(cell.get("r", ""))
                row, column = (int(name[2]) - 1, _column(name[1])) if name else (row, column + 1)
                if not len(cell):
                    continue
                kind, value = cell.get("t", "n"), cell.findtext("{*}v")
                # A library that writes a formula gives it no result, or else 0.
                is_bare = kind == "n" and value in (None, "", "0") and cell.find("{*}f") is not None
                if kind == "e" or is_bare:
                    faults.append((row, column))
                elif kind == "s" and value:
                    self._characters += self._lengths[int(value)]
                width, height = max(width, column + 1), max(height, row + 1)
            if self._characters > MAX_BYTES:
                raise _too_large(self._file)
            if self._cells + width * height > MAX_CELLS:
                raise LabError(
                    f"{self._file.path}: the sheet {sheet!r} reaches cell "
                    f"{cell_name((height - 1, width - 1))}, which is over the limit of "
                    f"{MAX_CELLS:,} cells. Delete any stray cells, or save the sheet as CSV."
                )
        self._cells += width * height
        return faults
