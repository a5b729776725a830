"""Options and output shared by the commands that list the sentences behind a count."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from copylab import UsageError
from copylab.reports.terminal import printable
from copylab_cli import feedback, output

Row = dict[str, Any]

_USUAL_LIMIT = 20

WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Show only rows with this value. Repeatable."),
]
LimitOption = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Rows to show; 0 for all. Default: 20, or all in JSON."),
]


def conditions(where: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals or column.strip() in found:
            raise UsageError("--where takes COLUMN=VALUE. Give each column only once.")
        found[column.strip()] = value.strip()
    return found


def _shown(limit: int | None, as_json: bool) -> int | None:
    return (None if as_json else _USUAL_LIMIT) if limit is None else limit or None


def to_fetch(limit: int | None, as_json: bool) -> int | None:
    """Fetch one extra row, to find out whether the list was cut short."""
    shown = _shown(limit, as_json)
    return shown and shown + 1


def show(
    rows: list[Row], limit: int | None, as_json: bool, layout: Callable[[list[Row]], None]
) -> None:
    shown = rows[: _shown(limit, as_json)]
    if as_json:
        output.json(shown)
    elif shown:
        layout(shown)
    else:
        output.say("There are none.")
    if len(shown) < len(rows):
        feedback.tell("There are more. --limit 0 shows them all.")


def sentences(rows: list[Row]) -> None:
    for row in rows:
        title = f"Line {row['line']}"
        if word := row.get("token") or row.get("word") or row.get("text"):
            title += f": {word}"
        if outcome := row.get("outcome"):
            became = f" → {row['aligned_to']}" if row["aligned_to"] and outcome != "copied" else ""
            title += f"{became} ({', '.join(filter(None, (outcome, row['detail'])))})"
        output.heading(title)
        texts = {side: row.get(side) for side in ("source", "reference", "output")}
        output.facts({side: printable(text) for side, text in texts.items() if text is not None})
