"""The labelled faults, divided into lines that rules may be tuned on and lines that are held out.

This prints each finding on the tuning lines, or each fault that was missed:

python benchmarks/labelled.py DATA ntrex --kinds number
python benchmarks/labelled.py DATA demetr --kinds name --missed "name removed" --references
"""

import argparse
import gzip
import json
from collections import defaultdict
from pathlib import Path
from zlib import crc32

from copylab.checks.checker import Checker, Line
from copylab.checks.interface import Settings
from copylab.languages.language import Language
from copylab.runtime.work import batched

# DEMETR's faults, with the kind that should find each.
KIND_OF = {
    "number changed": "number",
    "name replaced": "name",
    "name removed": "name",
    "source word left": "untranslated",
    "word repeated": "repetition",
}
_MQM_FAULTS = ("Accuracy", "Terminology", "Locale", "Fluency/Spelling", "Non-translation")
_HALLUCINATIONS = {"repetitions", "strong-unsupport", "full-unsupport"}


def read(data, name, held_out):
    """Lines with the same source fall into the same half."""
    with gzip.open(Path(data, "labelled", f"{name}.jsonl.gz"), "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return [row for row in rows if crc32(row["source"].encode()) % 2 == held_out]


def is_correct(row):
    if "errors" in row:
        return not any(error["category"].startswith(_MQM_FAULTS) for error in row["errors"])
    return not row.get("fault") and not row.get("labels")


def is_hallucination(row):
    return bool(_HALLUCINATIONS & set(row["labels"]))


def checked(rows, kinds=None, references=False, encoder=None):
    """Each row with its `findings`, its `similarity` and the `kinds` that ran on it."""
    by_langs = defaultdict(list)
    for row in rows:
        by_langs[row["langs"]].append(row)
    results = []
    for langs, group in by_langs.items():
        checker = Checker.of(Settings(*map(Language.of, langs.split("-")), encoder=encoder), kinds)
        for batch in batched(group, 500):
            lines = [
                Line(1, row["source"], row["output"], (row.get("reference", ""),) * references)
                for row in batch
            ]
            for row, line in zip(batch, checker(lines), strict=True):
                results.append(row | line._asdict() | {"kinds": checker.kinds})
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("set", choices=["ntrex", "demetr", "mqm", "hallucinations"])
    parser.add_argument("--kinds", type=lambda text: text.split(","))
    parser.add_argument("--langs")
    parser.add_argument("--references", action="store_true")
    parser.add_argument("--missed", choices=KIND_OF, help="show this fault's misses instead")
    args = parser.parse_args()
    rows = [
        row
        for row in read(args.data, args.set, held_out=False)
        if args.langs in (None, row["langs"])
        and (row.get("fault") == args.missed if args.missed else is_correct(row))
    ]
    counts = defaultdict(lambda: [0, 0])
    for row in checked(rows, args.kinds, args.references):
        counts[row["langs"]][0] += bool(row["findings"])
        counts[row["langs"]][1] += 1
        if bool(row["findings"]) != bool(args.missed):
            texts = [row[side] for side in ("source", "reference", "output") if side in row]
            messages = [f"{found.kind}: {found.message}" for found in row["findings"]]
            print(row["langs"], *texts, *messages, sep="\n  ")
    counts["all"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    for langs, (flagged, lines) in counts.items():
        print(f"{langs}: {flagged} of {lines} flagged, {flagged / lines:.1%}")


if __name__ == "__main__":
    main()
