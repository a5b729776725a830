"""The SQL console's history. It is the user's own, so it is kept outside the lab."""

import json
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from copylab.runtime.saving import replacing

_KEPT = 500


def _path() -> Path:
    return user_state_path("copylab") / "sql-history.json"


def read() -> list[str]:
    """Oldest first."""
    try:
        return [str(query) for query in json.loads(_path().read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def add(query: str, known: list[str]) -> list[str]:
    """The history with the query last, and with what other browsers have added meanwhile."""
    newest_first = list(dict.fromkeys([query, *reversed(read()), *reversed(known)]))
    queries = newest_first[:_KEPT][::-1]
    with suppress(OSError):  # a home that cannot be written to only shortens the history
        _path().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path()) as draft:
            draft.write_text(json.dumps(queries, indent=0), encoding="utf-8")
    return queries
