"""How two runs differ, as both the command line and the browser show it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from copylab.reports.document import Column, Report, Table
from copylab.reports.terminal import exact

_UPSTREAM = "Differences in how their inputs were made"


def difference(first: int, second: int, rows: Sequence[Mapping[str, Any]]) -> Report:
    sides = [f"run {first}", f"run {second}"]
    parts: dict[str, list[list[Any]]] = defaultdict(list)
    for row in rows:
        name, (one, other) = row["name"], row["values"]
        if row["runs"] != [first, second]:
            where = f"{row['step']}, runs {row['runs'][0]} and {row['runs'][1]}"
            parts[_UPSTREAM].append([f"{name} ({where})", exact(one), exact(other)])
        elif row["part"] == "Metrics":
            change = None if None in (one, other) else other - one
            parts["Metrics"].append([name, one, other, change])
        else:
            parts[row["part"]].append([name, exact(one), exact(other)])
    texts = [Column(""), *map(Column, sides)]
    numbers = [Column(""), *(Column(heading, "number") for heading in (*sides, "change"))]
    tables = [
        Table(title, title, numbers if title == "Metrics" else texts, cells)
        for title, cells in parts.items()
    ]
    notes = [] if tables else ["They differ in nothing."]
    return Report(f"Runs {first} and {second}", notes, tables)
