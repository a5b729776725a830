"""Which format a file's name stands for."""

from pathlib import Path

from copylab.errors import LabError

WMT = ("xml", "sgml")

_COMPRESSED = {".gz", ".xz", ".bz2", ".zst"}
_FORMATS = {f".{name}": name for name in ("tsv", "csv", "tmx", "xml", "sgml", "jsonl", "parquet")}
_FORMATS |= {".sgm": "sgml", ".ndjson": "jsonl", ".json": "jsonl"}
_OTHERS = {".xlf", ".xliff", ".xls", ".xlsx", ".ods", ".docx", ".pdf", ".zip", ".tar", ".tgz"}


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path


def format_of(path: Path) -> str | None:
    """None for any ending that plain text may have."""
    ending = uncompressed(path).suffix.lower()
    if ending in _OTHERS:
        raise LabError(
            f"{path}: copylab does not read or write {ending} files. It takes text with one "
            "segment a line, TSV, CSV, TMX, WMT's SGML and XML, JSON Lines and Parquet."
        )
    return _FORMATS.get(ending)


def require_one_side(path: Path) -> None:
    if (kind := format_of(path)) not in (None, *WMT):
        raise LabError(
            f"{path} is named as {kind.upper()}, but this takes text with one segment a line, or "
            "a WMT file. Import a table as the FILE of `copylab corpus import`."
        )


def may_hold_systems(path: Path) -> bool:
    return format_of(path) in WMT
