"""Storing contexts with their templates, and reading them back."""

import hashlib
import json
from collections.abc import Iterable

from copylab.copying.templates import Context, Template
from copylab.model.records import Result
from copylab.store import bulk
from copylab.store.database import Database


def write_contexts(db: Database, data_id: int, contexts: Iterable[Context]) -> str:
    """Store the contexts, and return their digest."""
    digest = hashlib.sha256()
    with bulk.RowAppender(db, "context", data_id) as rows:
        for line, context in enumerate(contexts, 1):
            row = vars(context) | {
                "line": line,
                "neighbours": list(context.neighbours),
                "neighbour_shares": list(context.neighbours.values()),
                "templates": [template.text for template in context.templates],
                "befores": [template.before for template in context.templates],
                "afters": [template.after for template in context.templates],
            }
            rows.append(row)
            digest.update(json.dumps(row).encode())
    return digest.hexdigest()


def read_contexts(db: Database, stored: Result) -> list[Context]:
    return [
        Context(
            row["context"],
            row["pos"],
            row["seen"],
            row["types"],
            row["copied"],
            list(map(Template, row["templates"], row["befores"], row["afters"])),
            row["near_duplicates"],
            dict(zip(row["neighbours"], row["neighbour_shares"], strict=True)),
        )
        for row in bulk.read_all(db, "context", stored).to_pylist()
    ]
