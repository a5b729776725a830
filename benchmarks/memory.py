"""Peak memory of import, translation import, score, check and audit under a cap of 1 GiB.

    python benchmarks/memory.py DATA FOLDER [--rows NAME,NAME] [--steps NAME,NAME] [--share 0.1]

DATA is the folder of real data. The inputs and the labs go into FOLDER, and are reused if they are
there. `--share` scales every row down. Each command runs on one core, under `ulimit -d`.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from xml.sax.saxutils import escape

import psutil

CAP = 1 << 30
TEXTS = {
    "source": "en-de/test/newstest2018.en",
    "target": "en-de/test/newstest2018.de",
    "output": "en-de/outputs/newstest2018.Microsoft-Marian.5691.en-de",
}
STEPS = {
    "import": "corpus import c {files} --langs en-de",
    "translation": "translation import c {output} --name out",
    "score": "score out",
    "check": "check out",
    "audit": "copies audit out",
}


class Row(NamedTuple):
    lines: int
    characters: int | None  # of each segment; None leaves the sentences as they are
    options: str = ""
    is_wmt: bool = False


ROWS = {
    "sentences": Row(600_000, None),
    "100": Row(100, 100_000),
    "500": Row(500, 100_000),
    "3000": Row(3_000, 100_000, "--tokenized"),
    "wmt": Row(1_000_000, 90, is_wmt=True),  # the file has a source and a reference for each
}


def lines(data: Path, characters: int | None) -> Iterator[list[str]]:
    """Real sentences, with a reference and a system's output. No two lines are the same."""
    columns = [(data / name).read_text().rstrip("\n").split("\n") for name in TEXTS.values()]
    sentences, chance = [*zip(*columns, strict=True)], Random(1)
    for number in count():
        drawn = chance.choices(sentences, k=(characters or 0) // 100 + 1)
        sides = (f"{number} {' '.join(side)}" for side in zip(*drawn, strict=True))
        yield [side[:characters] for side in sides]


def write(data: Path, row: Row, size: int, folder: Path) -> None:
    with ExitStack() as held:
        files = [held.enter_context((folder / name).open("w")) for name in TEXTS]
        for line in islice(lines(data, row.characters), size):
            for file, text in zip(files, line, strict=True):
                file.write(f"{text}\n")
    if row.is_wmt:
        write_wmt(folder / "test.xml", {"src": folder / "source", "ref": folder / "target"})
        write_wmt(folder / "output.xml", {"src": folder / "source", "hyp": folder / "output"})


def write_wmt(path: Path, parts: dict[str, Path]) -> None:
    with ExitStack() as held, path.open("w") as file:
        sides = {role: held.enter_context(text.open()) for role, text in parts.items()}
        file.write("<dataset>\n")
        for number in count():
            document = {role: [*islice(side, 20)] for role, side in sides.items()}
            if not document["src"]:
                break
            file.write(f'<doc id="{number}">\n')
            for role, texts in document.items():
                file.write(f'<{role} lang="{"en" if role == "src" else "de"}">\n')
                for at, text in enumerate(texts, 1):
                    file.write(f'<seg id="{at}">{escape(text.strip())}</seg>\n')
                file.write(f"</{role}>\n")
            file.write("</doc>\n")
        file.write("</dataset>\n")


def confine() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def measured(command: str, folder: Path) -> str:
    with (folder / "log").open("w") as log:
        arguments = [sys.executable, "-m", "copylab_cli", "--lab", "lab", *command.split()]
        process = subprocess.Popen(
            arguments, cwd=folder, stdout=log, stderr=log, preexec_fn=confine
        )
        watched, counted = psutil.Process(process.pid), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            counted = max(counted, watched.memory_info().data)
            time.sleep(0.1)
    _, status, used = ended
    ending = f"FAILED: {(folder / 'log').read_text()[-300:]}" if status else "passed"
    return (
        f"{used.ru_maxrss / 2**20:.2f} GiB resident, {counted / 2**30:.2f} counted by the cap, "
        f"{used.ru_utime + used.ru_stime:.0f} CPU s: {ending}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", default=",".join(ROWS))
    parser.add_argument("--steps", default=",".join(STEPS))
    parser.add_argument("--share", type=float, default=1)
    given = parser.parse_args()
    for name in given.rows.split(","):
        row = ROWS[name]
        size = round(row.lines * given.share)
        if not (folder := given.folder / f"{name}-{size}").exists():
            folder.mkdir(parents=True)
            write(given.data, row, size, folder)
        files = "test.xml" if row.is_wmt else f"--source source --target target {row.options}"
        output = "output.xml" if row.is_wmt else f"output {row.options}"
        for step in given.steps.split(","):
            outcome = measured(STEPS[step].format(files=files, output=output), folder)
            print(f"{name:10}{size:10,} lines  {step:12}{outcome}", flush=True)


if __name__ == "__main__":
    main()
