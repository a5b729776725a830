"""The file formats of corpora. To add one, write a module with a `FORMAT`, and list it here."""

from pathlib import Path
from typing import TYPE_CHECKING

from copylab.errors import LabError
from copylab.runtime.registry import Registry

if TYPE_CHECKING:
    from copylab.corpus.formats.interface import Format

# Two tables, so that help can list the formats for export without loading any.
_READ_ONLY = {
    "text": "copylab.corpus.formats.text:FORMAT",
    "csv": "copylab.corpus.formats.csv:FORMAT",
    "xlsx": "copylab.corpus.formats.xlsx:FORMAT",
    "xml": "copylab.corpus.formats.wmt_xml:FORMAT",
    "sgml": "copylab.corpus.formats.wmt_sgml:FORMAT",
    "xliff": "copylab.corpus.formats.xliff:FORMAT",
}
WRITABLE = {
    "tsv": "copylab.corpus.formats.tsv:FORMAT",
    "tmx": "copylab.corpus.formats.tmx:FORMAT",
    "jsonl": "copylab.corpus.formats.jsonl:FORMAT",
    "parquet": "copylab.corpus.formats.parquet:FORMAT",
}
FORMATS: "Registry[Format]" = Registry("format", _READ_ONLY | WRITABLE)

# The formats of a file whose ending no format claims.
DEFAULT_FOR_ONE_SIDE, DEFAULT_FOR_PAIRS = "text", "tsv"

_COMPRESSED = {".gz", ".xz", ".bz2", ".zst"}
# Unless a format claims one of these endings, such a file is refused, and not read as text.
_NOT_TEXT = {".xls", ".xlsb", ".ods", ".docx", ".pdf", ".zip", ".tar", ".tgz"}


def installed() -> dict[str, "Format"]:
    return {name: FORMATS[name] for name in FORMATS.names()}


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def ending_of(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def format_of(path: Path) -> str | None:
    """The name of the format that claims the file's ending, if any does."""
    ending, formats = ending_of(path), installed()
    name = next((name for name, format in formats.items() if ending in format.endings), None)
    if name is None and ending in (".po", ".pot"):
        raise po_refusal(path)
    if name is None and ending in _NOT_TEXT:
        titles = ", ".join(format.title for format in formats.values())
        raise LabError(f"{path}: copylab does not read or write {ending} files. It reads {titles}.")
    return name


def po_refusal(path: Path) -> LabError:
    return LabError(
        f"{path} is a gettext PO file, which copylab does not read or write. Convert it to TMX "
        "with translate-toolkit, as in `po2tmx --language de de.po de.tmx`, and import that."
    )


def may_hold_systems(path: Path) -> bool:
    return FORMATS[format_of(path) or DEFAULT_FOR_ONE_SIDE].holds_systems
