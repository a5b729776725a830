"""Seconds from SIGTERM to the end of a command, at random moments of its run.

    python benchmarks/stopping.py FOLDER [--times 5]

FOLDER is one that `memory.py` has filled, with `c` and `out` imported and nothing else done.
Each command runs on a fresh copy of its lab, with the tracking that the environment asks for.
"""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median

from copylab import Lab

COMMANDS = {
    "import": "corpus import new --source target --target source --langs de-en",
    "translation": "translation import c target --name new",
    "score": "score out",
    "check": "check out",
    "audit": "copies audit out",
}


def stopped(command: str, folder: Path, after: float) -> tuple[float, str] | None:
    """The delay and the last run's status, or None if the command had ended."""
    shutil.rmtree(copy := folder / "stopped", ignore_errors=True)
    shutil.copytree(folder / "lab", copy)
    before = {*copy.glob("runs/*")}
    arguments = [sys.executable, "-m", "copylab_cli", "--lab", copy.name, *command.split()]
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen(arguments, cwd=folder, **quiet) as process:
        while {*copy.glob("runs/*")} == before and process.poll() is None:
            time.sleep(0.05)
        time.sleep(after)
        if process.poll() is not None:
            return None
        sent = time.monotonic()
        process.terminate()
    delay = time.monotonic() - sent
    with Lab(copy) as lab:
        return delay, lab.runs.list()[-1].status


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=5)
    parser.add_argument("--within", type=float, default=6, help="seconds after the run starts")
    parser.add_argument("--steps", default=",".join(COMMANDS))
    given, chance = parser.parse_args(), Random(1)
    for step in given.steps.split(","):
        moments = [given.within * (n + chance.random()) / given.times for n in range(given.times)]
        ends = [end for at in moments if (end := stopped(COMMANDS[step], given.folder, at))]
        delays, statuses = zip(*ends, strict=True)
        print(
            f"{step:12}{len(ends)} signals: median {median(delays):.2f} s, "
            f"longest {max(delays):.2f} s; {', '.join(sorted({*statuses}))}",
            flush=True,
        )


if __name__ == "__main__":
    main()
