"""Opening the counts of audits and probes into their sentences."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from copylab.errors import UsageError
from copylab.records import Count, Result
from copylab.store.database import Database

Row = dict[str, Any]


class _Listing(NamedTuple):
    view: str
    columns: tuple[str, ...]
    order: str


_TOKEN_COLUMNS = (
    "token outcome detail aligned_to pos casing subwords novelty frequency context context_band"
)
_TOKENS = _Listing("audit_tokens", ("line", "position", *_TOKEN_COLUMNS.split()), "line, position")
_LINES = _Listing("audit_lines", ("line",), "line")
_LITERALS = _Listing("audit_literals", ("line", "text"), "line, text")
_PROBE_COLUMNS = (
    "context pos category word natural_word casing subwords copied outcome detail aligned_to"
)
_COUNTS: dict[Count, tuple[_Listing, str]] = {
    "expected": (_TOKENS, "expected"),
    "kept": (_TOKENS, "expected AND copied"),
    "missed": (_TOKENS, "expected AND NOT copied"),
    "copied": (_TOKENS, "copied"),
    "wrong": (_TOKENS, "wrong"),
    "names": (_TOKENS, "name"),
    "sentence-copies": (_LINES, "'sentence copy' IN flags"),
    "empty": (_LINES, "'empty' IN flags"),
    "long": (_LINES, "'long' IN flags"),
    "short": (_LINES, "'short' IN flags"),
    "numbers": (_LITERALS, "kind = 'number'"),
    "numbers-missed": (_LITERALS, "kind = 'number' AND NOT found"),
    "urls": (_LITERALS, "kind = 'url'"),
    "urls-missed": (_LITERALS, "kind = 'url' AND NOT found"),
}
_ALL = 2**62


def _filters(columns: tuple[str, ...], where: Mapping[str, object]) -> tuple[str, list[object]]:
    if unknown := [name for name in where if name not in columns]:
        raise UsageError(
            f"--where cannot use {unknown[0]!r} here. Choose from {', '.join(columns)}."
        )
    values: list[object] = [_as_stored(name, value) for name, value in where.items()]
    return "".join(f' AND "{name}"::VARCHAR = ?' for name in where), values


def _as_stored(column: str, value: object) -> str:
    """Reports may say `absent from CORPUS, copy` for novel-copy."""
    absent = re.fullmatch(r"absent from .+?(?:, ((?:non-)?copy))?", str(value))
    if absent and column in ("novelty", "category"):
        return f"novel-{absent[1]}" if absent[1] else "novel"
    return str(value).lower() if column == "copied" else str(value)


def _records(db: Database, query: str, *parameters: object) -> list[Row]:
    with db.read() as connection:
        cursor = connection.execute(query, parameters)
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]


def counted(
    db: Database, translation: Result, count: Count, where: Mapping[str, object], limit: int | None
) -> list[Row]:
    """What the latest audit counted, each with its sentence."""
    if count not in _COUNTS:
        raise UsageError(
            f"{count!r} is no count of an audit. Choose from {', '.join(get_args(Count))}."
        )
    listing, condition = _COUNTS[count]
    filters, values = _filters(listing.columns, where)
    query = f"""
        SELECT found.*, source, reference, output
        FROM (
            SELECT {", ".join(listing.columns)} FROM {listing.view}
            WHERE translation = ? AND {condition} {filters} ORDER BY {listing.order} LIMIT ?
        ) found JOIN outputs USING (line) WHERE translation = ? ORDER BY {listing.order}"""
    return _records(
        db, query, translation.name, *values, min(limit or _ALL, _ALL), translation.name
    )


def names(db: Database, translation: Result, limit: int | None) -> list[Row]:
    """Each proper noun and what became of it, with the most often missed first."""
    query = """
        WITH fates AS (
            SELECT token, copied, outcome, detail, CASE WHEN NOT copied THEN aligned_to END AS text,
                   count(*) AS count, count(*) FILTER (expected) AS expected
            FROM audit_tokens WHERE translation = ? AND name GROUP BY ALL
        )
        SELECT token AS name, sum(count)::BIGINT AS seen,
               sum(count * copied::INT)::BIGINT AS copies, sum(expected)::BIGINT AS expected,
               sum(expected * (NOT copied)::INT)::BIGINT AS missed,
               coalesce(list({'text': text, 'outcome': outcome, 'detail': detail, 'count': count}
                             ORDER BY count DESC, text, detail) FILTER (NOT copied), []) AS became
        FROM fates GROUP BY token
        ORDER BY missed DESC, seen - copies DESC, seen DESC, token LIMIT ?"""
    rows = _records(db, query, translation.name, min(limit or _ALL, _ALL))
    return [
        {"copied" if key == "copies" else key: value for key, value in row.items()} for row in rows
    ]


def probed(
    db: Database, probe: Result, where: Mapping[str, object], limit: int | None
) -> list[Row]:
    columns = ("line", *_PROBE_COLUMNS.split())
    filters, values = _filters(columns, where)
    query = f"""SELECT {", ".join(columns)}, source, output FROM probe_outcomes
                WHERE probe = ? {filters} ORDER BY line LIMIT ?"""
    return _records(db, query, probe.name, *values, min(limit or _ALL, _ALL))
