"""The time of a whole `probe contexts` command, as a ratio to bare Marian on the same sentences.

python benchmarks/probe_overhead.py LAB SYSTEM TRAIN TEST --budget 50000 [probe options]

Bare Marian gets the distinct sentences in subwords already, with the same beam, batches and
threads, and gives no attention. Labels, tags, contexts and the lexicon are made before the clock
starts, since a lab makes them once. It leaves a probe named `benchmark` in the lab, and empties
the system's cache.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from copylab import Lab
from copylab.model.pairs import Segment
from copylab.runtime.processes import python_module
from copylab.runtime.work import available_cores
from copylab.store.folder import Folder
from copylab.systems.marian import program
from copylab.systems.marian.system import DEFAULT_FLAGS, MarianSystem
from copylab.text.tokenizing import Tokenizer

NAME = "benchmark"


def timed(command, **options):
    started = time.perf_counter()
    finished = subprocess.run(command, stdout=subprocess.PIPE, check=True, **options)
    return time.perf_counter() - started, finished.stdout


def time_probe(lab, arguments, options):
    command = [
        *python_module("copylab_cli"),
        "--lab",
        lab.path,
        "probe",
        "contexts",
        NAME,
        "--json",
    ]
    command += ["--system", arguments.system, "--train", arguments.train, "--test", arguments.test]
    timed([*command, *options, "--budget", "100", "--replace"])
    lab.probe.remove(NAME)
    shutil.rmtree(Folder(lab.path).cache(lab.system.show(arguments.system).data_id))
    seconds, printed = timed([*command, *options, "--budget", str(arguments.budget)])
    summary = json.loads(printed)
    assert not summary["reused"], "remove the lab's equal probe first"
    return seconds, summary


def time_marian(lab, name):
    folder, tokenize = lab.system.folder(name), Tokenizer(lab.system.show(name).source_language)
    encode = MarianSystem(folder).source.encode
    query = "SELECT source FROM probe_outcomes WHERE probe = ? GROUP BY source ORDER BY min(line)"
    lines = [
        " ".join(encode(Segment(r["source"], tokenize(r["source"])))) for r in lab.sql(query, NAME)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        subwords = Path(scratch, "input")
        subwords.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        flags = f"{DEFAULT_FLAGS} -b 6 --normalize 0.6 --quiet --cpu-threads {available_cores()}"
        seconds, outputs = timed(
            [
                *program.command("decode"),
                "-c",
                folder / "decoder.yml",
                "-i",
                subwords,
                *flags.split(),
            ]
        )
    assert outputs.count(b"\n") == len(lines)
    return seconds, len(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("lab", "system", "train", "test"):
        parser.add_argument(name)
    parser.add_argument("--budget", type=int, default=50_000)
    arguments, options = parser.parse_known_args()
    with Lab(arguments.lab) as lab:
        probe_seconds, summary = time_probe(lab, arguments, options)
        megabytes = lab.runs.show(summary["run"]).peak_memory / 1e6
        print(
            f"probe        {summary['translated']:,} sentences  {probe_seconds:.0f} s",
            f" {megabytes:.0f} MB",
            flush=True,
        )
        marian_seconds, sentences = time_marian(lab, arguments.system)
    print(f"bare Marian  {sentences:,} sentences  {marian_seconds:.0f} s")
    print(f"ratio        {probe_seconds / marian_seconds:.3f}")


if __name__ == "__main__":
    main()
