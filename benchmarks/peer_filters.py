"""The nearest filters of OpusFilter and pofilter, for `benchmarks/checking.py`.

It runs in their own environment. It reads a JSON list of rows, and prints which rows each filter
rejects and the CPU seconds of OpusFilter's three filters.
"""

import json
import sys
import time
from functools import cache

from opusfilter import filters
from translate.filters import checks
from translate.storage import po

POFILTER = {
    "number": "numbers",
    "name": "acronyms",
    "untranslated": "unchanged",
    "repetition": "doublewords",
}


@cache
def opusfilter(langs):
    return {
        "number": filters.NonZeroNumeralsFilter(threshold=1),  # its default of 0.5 finds few
        "repetition": filters.RepetitionFilter(),
        "language": filters.LangidFilter(languages=langs.split("-")),
    }


@cache
def pofilter(langs):
    config = checks.CheckerConfig(targetlanguage=langs.split("-")[1])
    return checks.StandardChecker(config, limitfilters=list(POFILTER.values()))


def by_opusfilter(row):
    pair = [(row["source"], row["output"])]
    return [kind for kind, one in opusfilter(row["langs"]).items() if not next(one.decisions(pair))]


def by_pofilter(row):
    unit = po.pounit(row["source"])
    unit.target = row["output"]
    failed = pofilter(row["langs"]).run_filters(unit)
    return [kind for kind, name in POFILTER.items() if name in failed]


def main():
    rows = json.load(sys.stdin)
    for row in rows:
        opusfilter(row["langs"])
    start = time.process_time()
    flags = {"OpusFilter": list(map(by_opusfilter, rows))}
    seconds = time.process_time() - start
    flags["pofilter"] = list(map(by_pofilter, rows))
    json.dump({"flags": flags, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
