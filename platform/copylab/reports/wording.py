"""Phrases and a table that several reports share."""

from collections.abc import Mapping, Sequence
from typing import Any

from copylab.model.records import DETAILS, OUTCOMES
from copylab.reports.document import Column, Table

Summary = Mapping[str, Any]

_KINDS_OF_OTHER = OUTCOMES["other"]
_THRESHOLDS = {
    "min_seen": "a context is seen {:,} times before a proper noun",
    "min_seen_other": "{:,} times before any other tag",
    "min_types": "and before {:,} distinct words",
    "min_observed": "an observed word is seen {:,} times",
    "copy_from": "a copy word is copied {:.0%} of the time or more",
    "non_copy_to": "a non-copy word {:.0%} or less",
}
_TAGGERS = {
    "hanta": "Tags are HanTa's.",
    "spacy": "Tags are spaCy's.",
    "conllu": "Tags are imported.",
    "shapes": "There is no tagger: word shapes stand in for tags.",
}


def method(summary: Summary) -> str:
    """The tagger and the thresholds that were used."""
    limits = summary.get("thresholds", {})
    used = [text.format(limits[name]) for name, text in _THRESHOLDS.items() if name in limits]
    return _TAGGERS[summary["tagger"]] + (f" Thresholds: {', '.join(used)}." if used else "")


def novel(summary: Summary) -> str:
    """A word is novel only to a system that is known to have been trained on the corpus."""
    return "novel" if summary["trained_on"] else f"absent from {summary['train']}"


def category(name: str, summary: Summary) -> str:
    if name in ("novel-copy", "novel-non-copy") and not summary["trained_on"]:
        return f"{novel(summary)}, {name.removeprefix('novel-')}"
    return name


def stand_in(summary: Summary) -> list[str]:
    if summary["trained_on"]:
        return []
    return [
        f"{summary['train']} is not known to be the system's training data. It stands in for "
        "it: the system may have seen words that it lacks."
    ]


def links(summary: Summary) -> str:
    if summary["links"] != "aligner":
        return str(summary["links"])
    return f"the word aligner, trained on {summary.get('aligner_trained_on') or summary['train']}"


def outcomes(
    name: str, title: str, rows: Sequence[tuple[str, Mapping[str, int]]], links: str
) -> Table:
    """Table 3 of Knowles and Koehn."""
    shown = [key for key in rows[0][1] if key != "unknown" or any(row[key] for _, row in rows)]
    note = (
        f"Links are from {links}. A column in brackets is part of the one before the brackets. A "
        "heuristic splits other."
    )
    note += " Unknown words have no links, as in a cropped source." * ("unknown" in shown)
    cells: list[list[object]] = []
    for label, row in rows:
        unsplit = row["other"] and not any(row[key] for key in _KINDS_OF_OTHER)
        cells.append(
            [label, *(None if unsplit and key in _KINDS_OF_OTHER else row[key] for key in shown)]
        )
    if any(None in row for row in cells):
        note += " That needs a reference or --train."
    headings = [f"({key})" if key in DETAILS else key for key in shown]
    return Table(
        name, title, [Column("words of"), *(Column(h, "count") for h in headings)], cells, note
    )
