"""Two Dask workers on loopback, as a ratio to two local processes.

python benchmarks/cluster.py DATA FOLDER [--pairs 1000000]

It also gives the CPU time that stays with the command itself, which no number of workers shortens.
"""

import argparse
import time
from pathlib import Path

from distributed import LocalCluster
from spliced import spliced

from copylab import Lab

_TAGGED_PAIRS = 40_000


def work(lab, data, folder):
    """Each task, with the tokens that it went through."""
    files = {"langs": "en-de", "source": folder / "en", "target": folder / "de"}
    test = lab.corpus.import_("test", langs="en", source=data / "en-de/test/newstest2016.en")
    yield None, test
    pool = lab.corpus.import_("pool", **files).summary
    yield "Importing raw text", pool["source_tokens"] + pool["target_tokens"]
    lab.select("chosen", pool="pool", for_="test", words=4_000_000, shards=4)
    yield "parfda in 4 shards", pool["source_tokens"]
    sample = lab.select("sample", pool="pool", method="random", sentences=_TAGGED_PAIRS).summary
    yield None, sample
    lab.corpus.tag("sample")
    yield "Tagging English", sample["source_tokens"]


def timed(tasks):
    started, own = time.monotonic(), time.process_time()
    for task, tokens in tasks:
        if task:
            yield task, tokens, time.monotonic() - started, time.process_time() - own
        started, own = time.monotonic(), time.process_time()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pairs", type=int, default=1_000_000)
    arguments = parser.parse_args()
    data, folder = arguments.data, arguments.folder
    folder.mkdir()
    for language in ("en", "de"):
        with (folder / language).open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in spliced(data, language, arguments.pairs))
    with Lab(folder / "local", tracking=False) as lab:
        local = list(timed(work(lab, data, folder)))
    two = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(host="127.0.0.1", **two) as cluster,  # whose scheduler is in this process
        Lab(folder / "spread", tracking=False, scheduler=cluster.scheduler_address) as lab,
    ):
        spread = list(timed(work(lab, data, folder)))
    for (task, tokens, here, _), (_, _, there, own) in zip(local, spread, strict=True):
        print(
            f"{task}, {tokens:,} tokens: {here:.1f} s locally, {there:.1f} s on Dask "
            f"({there / here:.2f} times), of which the command and the scheduler used {own:.1f} s"
        )


if __name__ == "__main__":
    main()
