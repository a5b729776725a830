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
    """Append a query, merge in what other browsers have added, and return the history."""
    newest_first = list(dict.fromkeys([query, *reversed(read()), *reversed(known)]))
    queries = newest_first[:_KEPT][::-1]
    with suppress(OSError):  # with a read-only home folder, the history is not saved
        _path().parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path()) as draft:
            draft.write_text(json.dumps(queries, indent=0), encoding="utf-8")
    return queries
