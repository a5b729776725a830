"""The light commands, in CPU seconds, as ratios to programs that do the least for the same job.

python benchmarks/starting.py LAB [--repeats 9]

The peer of a help is sacrebleu's help. The peer of a query is a Python that opens the lab with
DuckDB and selects 1. The commands take turns, and each time is a median.
"""

import argparse
import shlex
import statistics
import sys
from pathlib import Path

from comparing import cpu_seconds

from copylab.runtime.processes import python_module

BARE = "import duckdb, sys; duckdb.connect(sys.argv[1], read_only=True).sql('SELECT 1').fetchall()"
TAB = "<Tab>"
COMMANDS = {
    "sacrebleu --help": ["--help", "--version", "corpus --help", "select --help", f"corpus {TAB}"],
    "Python with DuckDB": ["sql 'SELECT 1'", "corpus list", "runs list", f"runs show {TAB}"],
}


def copylab(lab, line):
    if not line.endswith(TAB):
        return cpu_seconds([*python_module("copylab_cli"), *shlex.split(line)], COPYLAB_LAB=lab)
    words = f"copylab {line.removesuffix(TAB)}"
    asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" ")), "COPYLAB_LAB": lab}
    return cpu_seconds(python_module("copylab_cli"), _COPYLAB_COMPLETE="complete_bash", **asked)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path)
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    peers = {
        "sacrebleu --help": [*python_module("sacrebleu"), "--help"],
        "Python with DuckDB": [sys.executable, "-c", BARE, arguments.lab / "lab.duckdb"],
    }
    for peer, lines in COMMANDS.items():
        rounds = [
            [cpu_seconds(peers[peer]), *(copylab(str(arguments.lab), line) for line in lines)]
            for _ in range(arguments.repeats)
        ]
        medians = [*map(statistics.median, zip(*rounds, strict=True))]
        for name, seconds in zip([peer, *lines], medians, strict=True):
            print(f"{name:<24}{seconds:6.2f} s{seconds / medians[0]:6.1f} times", flush=True)


if __name__ == "__main__":
    main()
