"""Scoring 16 systems with a paired bootstrap, in CPU seconds, as a ratio to sacrebleu's command.

python benchmarks/scoring.py DATA

sacrebleu computes BLEU and chrF. copylab also computes chrF++, TER and the lowercased orders, and
stores the sentences' statistics. Commands run as a user's would, MLflow included, but with their
loops compiled before.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import psutil

from copylab.runtime.processes import python_module


def cpu_seconds(*command):
    def spent():
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    before = spent()
    subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
    )
    return spent() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data / "en-de"
    source, reference = (data / "test" / f"newstest2018.{language}" for language in ("en", "de"))
    files = sorted((data / "outputs").glob("*.en-de"))
    names = [file.name for file in files]
    options = "-m bleu chrf --paired-bs --format text".split()
    theirs = cpu_seconds(*python_module("sacrebleu"), reference, "-i", *files, *options)
    print(f"{'sacrebleu':<44}{theirs:6.1f} s")
    with tempfile.TemporaryDirectory() as folder:

        def copylab(lab, *arguments):
            return cpu_seconds(
                *python_module("copylab_cli"), "--lab", Path(folder, lab), *arguments
            )

        def report(name, seconds):
            print(f"{name:<44}{seconds:6.1f} s{theirs / seconds:6.1f} times", flush=True)

        compare = [
            "compare",
            "--langs",
            "en-de",
            "--source",
            source,
            "--reference",
            reference,
            "--scores-only",
        ]
        copylab("warm", *compare, *files[:2])
        copylab(
            "lab",
            "corpus",
            "import",
            "test",
            "--langs",
            "en-de",
            "--source",
            source,
            "--target",
            reference,
        )
        copylab("lab", "translation", "import", "test", *files)
        for name, scored in (
            ("score --baseline", names),
            ("again", names),
            ("half of them", names[::2]),
        ):
            report(name, copylab("lab", "score", *scored, "--baseline", names[0]))
        report("compare --scores-only, in a new lab", copylab("new", *compare, *files))
        report("again", copylab("new", *compare, *files))


if __name__ == "__main__":
    main()
