"""Reports on audits: of one translation in depth, and of several side by side."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from copylab.reports import wording
from copylab.reports.document import Column, Form, Report, Table, columns
from copylab.reports.terminal import percent
from copylab.reports.wording import Summary

_MEASURES = ("copy_ratio", "copy_error_rate", "copy_recall")
_COUNTS = {
    "copied": ("output tokens that are in the source", "copied"),
    "wrong": ("of which the reference lacks", "wrong"),
    "expected": ("source tokens expected in the output", "expected"),
    "missed": ("of which the output lacks", "missed"),
    "numbers": ("numbers", "numbers"),
    "numbers_missed": ("of which the output lacks", "numbers-missed"),
    "urls": ("URLs", "urls"),
    "urls_missed": ("of which the output lacks", "urls-missed"),
    "sentence_copies": ("outputs that are mostly copied", "sentence-copies"),
    "empty": ("empty outputs", "empty"),
    "long": ("outputs far longer than their source", "long"),
    "short": ("outputs far shorter than their source", "short"),
}
_BASES = {
    "list": "The expected words are those of your list.",
    "proper nouns": "With no reference, recall is an estimate: it expects all proper nouns",
}
_SLICE_COLUMNS: dict[str, Form] = {
    "expected": "count",
    "missed": "count",
    "recall": "share",
    "copied": "count",
    "wrong": "count",
}


def _caveats(summary: Summary) -> list[str]:
    note = _BASES.get(summary["expected_from"])
    if summary["estimate"]:
        note = (
            f"{note}, less those that {summary['train']} translates."
            if summary["train"]
            else f"{note}."
        )
    return [note] if note else []


def _measures(summaries: Iterable[Summary]) -> list[list[Any]]:
    return [[s["translation"], *(s[key] for key in _MEASURES)] for s in summaries]


def _outcomes(summaries: Sequence[Summary]) -> Iterator[Table]:
    """One table for each kind of links, since their counts cannot be compared."""
    kinds = dict.fromkeys(map(wording.links, summaries))
    for number, kind in enumerate(kinds, 1):
        name = f"outcomes-{number}" if len(kinds) > 1 else "outcomes"
        rows = [(s["translation"], s["outcomes"]) for s in summaries if wording.links(s) == kind]
        yield wording.outcomes(name, "What became of the missed words", rows, kind)


def became(fates: Iterable[Sequence[Any]]) -> str:
    """What a word became, and how often if more than once."""
    return ", ".join(
        (text or "(dropped)") + (f" ×{count}" if count > 1 else "") for text, count in fates
    )


def _evidence(word: str, found: Summary, absent: str) -> Iterator[list[str]]:
    if not found["seen"]:
        yield [word, absent]
        return
    linked = ", ".join(f"{text} {share:.0%}" for text, share in found["translations"].items())
    copied = "not labelled" if found["rate"] is None else f"copied {percent(found['rate'])}"
    counts = f"seen {found['seen']:,}, {copied}"
    yield [word, counts + (f"; linked to {linked}" if linked else "")]
    for key, label in (("copied_in", "copied"), ("not_copied_in", "not copied")):
        if pair := found[key]:
            yield ["", f"{label} in line {pair['line']}: {pair['source']} → {pair['target']}"]


def audit(name: str, summary: Summary) -> Report:
    measures = Table(
        "audit",
        "Copying",
        columns(
            translation="text",
            copy_ratio="fine share",
            copy_error_rate="fine share",
            copy_recall="fine share",
        ),
        _measures([summary]),
    )
    counts = Table(
        "counts",
        "Counts",
        [Column("count", "count"), Column("what"), Column("list")],
        [[summary[key], *words] for key, words in _COUNTS.items() if summary[key] is not None],
        "`copylab copies list TRANSLATION LIST` shows the sentences of each.",
    )
    slices = Table(
        "slices",
        "By kind of word",
        columns(slice="text", value="text", **_SLICE_COLUMNS, error_rate="share"),
        [
            [name, wording.novel(summary) if row["value"] == "novel" else row["value"]]
            + [
                row[key]
                for key in (
                    "expected",
                    "missed",
                    "copy_recall",
                    "copied",
                    "wrong",
                    "copy_error_rate",
                )
            ]
            for name, rows in summary["slices"].items()
            for row in rows
        ],
        "Add `--where SLICE=VALUE` to list one.",
    )
    worst = Table(
        "worst-words",
        "The words most often missed or wrongly copied",
        columns(word="text", expected="count", missed="count", wrong="count", became="text"),
        [
            [*(row[key] for key in ("word", "expected", "missed", "wrong")), became(row["became"])]
            for row in summary["worst"]
        ],
    )
    parts = [measures, counts, *_outcomes([summary]), slices, worst]
    notes = [*_caveats(summary), wording.method(summary)]
    if summary["train"]:
        rows = [
            line
            for row in summary["worst"]
            for line in _evidence(row["word"], row["training"], wording.novel(summary))
        ]
        parts.append(
            Table(
                "evidence",
                f"Those words in {summary['train']}",
                columns(word="text", evidence="text"),
                rows,
            )
        )
        notes += wording.stand_in(summary)
    return Report(f"Audit of {name}, a translation of {summary['corpus']}", notes, parts)


def comparison(summaries: Sequence[Summary]) -> Report:
    ranked = sorted(summaries, key=lambda s: (s["corpus"], -(s["copy_recall"] or 0)))
    corpora = list(dict.fromkeys(s["corpus"] for s in ranked))
    measures = [
        Table(
            f"audits-{number}" if len(corpora) > 1 else "audits",
            f"Copying in {corpus}",
            columns(
                translation="text",
                copy_ratio="fine share",
                error_rate="fine share",
                recall="fine share",
            ),
            _measures(s for s in ranked if s["corpus"] == corpus),
        )
        for number, corpus in enumerate(corpora, 1)
    ]
    lines = Table(
        "audit-counts",
        "Numbers and URLs that are missed, and outputs that are flagged",
        columns(
            translation="text",
            numbers="count",
            URLs="count",
            copies="count",
            empty="count",
            long="count",
            short="count",
        ),
        [
            [
                s["translation"],
                *(
                    s[key]
                    for key in (
                        "numbers_missed",
                        "urls_missed",
                        "sentence_copies",
                        "empty",
                        "long",
                        "short",
                    )
                ),
            ]
            for s in ranked
        ],
        "Copies are outputs that are mostly copied. Audit one translation alone to see its words.",
    )
    notes = list(dict.fromkeys(note for s in ranked for note in _caveats(s)))
    return Report(
        f"Audit of {len(ranked)} translations",
        notes,
        [*measures, lines, *_outcomes(ranked)],
    )
