"""Whole `select` commands, as ratios to the authors' program on the same spliced pool.

python benchmarks/selecting.py DATA FOLDER (--peer PATH/TO/fda | --large)

It selects 4 million words for newstest2016 from 2 million tokenised sentences. With --large, it
compares parfda on 2 and on 20 million pairs instead, for which FOLDER needs 30 GB. The files are
made in FOLDER unless they are there. Commands run as a user's would, MLflow included, but with
their loops compiled before. The peer is at https://github.com/bicici/FDA.
"""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path

from spliced import spliced

from copylab.runtime.processes import python_module
from copylab.text.tokenizing import Tokenizer

LINES, LARGE, WORDS = 2_000_000, 20_000_000, 4_000_000


def timed(command):
    """Seconds, and the peak MB of its largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def report(name, seconds, memory, ratio=""):
    print(f"{name:<44}{seconds:>8.1f} s{memory:>8,.0f} MB  {ratio}", flush=True)


class Bench:
    def __init__(self, data, folder):
        self.data, self.folder, self.lab = data, folder, folder / "lab"
        folder.mkdir(parents=True, exist_ok=True)
        self.test = [data / "expected" / f"seed.{language}" for language in ("en", "de")]

    def pool(self, language, count):
        path = self.folder / f"{count}.{language}"
        if not path.exists():
            with path.with_suffix(".part").open("w", encoding="utf-8") as file:
                lines = spliced(self.data, language, count, Tokenizer(language))
                file.writelines(f"{line}\n" for line in lines)
            path.with_suffix(".part").rename(path)
        return path

    def copylab(self, *arguments):
        return timed([*python_module("copylab_cli"), "--lab", self.lab, *arguments])

    def imported(self, name, source, target=None):
        sides = ["--langs", "en-de", "--target", target] if target else ["--langs", "en"]
        return self.copylab("corpus", "import", name, "--tokenized", "--source", source, *sides)

    def select(self, name, words, *options):
        return self.copylab(
            "select", name, "--pool", "pool", "--for", "test", "--words", words, *options
        )

    def fresh(self):
        shutil.rmtree(self.lab, ignore_errors=True)

    def compile(self):
        self.fresh()
        self.imported("test", *self.test)
        self.imported("pool", *self.test)
        self.select("any", 1_000, "--shards", 2)
        self.copylab("coverage", "any", "test")
        self.copylab("copies", "label", "pool")
        self.fresh()

    def against(self, peer):
        pool = self.pool("en", LINES)
        theirs, memory = timed([peer, "-v0", "-t", WORDS, pool, self.test[0]])
        report("The peer", theirs, memory)
        steps = [self.imported("test", self.test[0]), self.imported("pool", pool)]
        steps.append(self.select("exact", WORDS, "--method", "fda"))
        report(
            "Exact FDA, from an imported corpus", *steps[-1], f"{theirs / steps[-1][0]:.1f} times"
        )
        seconds, memory = sum(step[0] for step in steps), max(step[1] for step in steps)
        report("From the files, in a new lab", seconds, memory, f"{theirs / seconds:.1f} times")

    def scaling(self):
        small = None
        for count in (LINES, LARGE):
            self.fresh()
            self.imported("test", *self.test)
            files = self.pool("en", count), self.pool("de", count)
            report(f"{count:,} pairs: corpus import", *self.imported("pool", *files))
            for words in sorted({WORDS, WORDS * count // LINES}):
                seconds, memory = self.select(f"w{words}", words)
                small = small or seconds
                report(
                    f"  parfda, {words:,} words", seconds, memory, f"{seconds / small:.1f} times"
                )
            report("  copies label", *self.copylab("copies", "label", "pool"))
            report("  coverage", *self.copylab("coverage", "pool", "test"))
            for command in ("compact", "doctor"):
                report(f"  {command}", *self.copylab(command))
            print(f"  lab.duckdb has {(self.lab / 'lab.duckdb').stat().st_size / 1e6:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--peer", type=Path)
    task.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.folder)
    bench.compile()
    if arguments.large:
        bench.scaling()
    else:
        bench.against(arguments.peer)


if __name__ == "__main__":
    main()
