"""The browser on a translation of 1,000,000 sentences, as a ratio to one of 3,000.

python benchmarks/browser.py DATA FOLDER [--size 200x60] [--large-only]

It makes a lab of each size in FOLDER, unless they are there, and runs `copylab browse` on them in
a pseudo-terminal. A key's time lasts until the screen has stopped changing, so rows that arrive
later count. Keys that scan the whole translation are timed apart.
"""

import argparse
import fcntl
import os
import pty
import random
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pyte
from spliced import spliced

from copylab import Lab
from copylab.runtime.processes import python_module

NAME, SIZES, STARTS = "spliced", (3_000, 1_000_000), 5
ENTER, ESCAPE, DOWN, PAGE = "\r", "\x1b", "j", "\x1b[6~"
READING = [*[DOWN] * 15, *[PAGE] * 8, ENTER, *"lllnnnnp", ESCAPE, "G", *"kkkkk", "g"]
SCANS = {
    "missed copies": "m",
    "sort by chrF": "xs5",
    "regular expression": "/Obama|Merkel" + ENTER,
    "sort by source": "xs2",
}
QUIET_SECONDS = 0.4


def flawed(lines):
    """An output: the reference, with a tenth of its words spelt backwards."""
    chance = random.Random(2)
    for line in lines:
        yield " ".join(word[::-1] if chance.random() < 0.1 else word for word in line.split())


def made(data, folder, count):
    lab = Lab(folder / str(count), tracking=False)
    if not (lab.path.exists() and lab.translation.list()):
        print(f"Making a lab of {count:,} sentences.", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            source, target, output = (Path(scratch, name) for name in ("en", "de", "out"))
            for path, lines in (
                (source, spliced(data, "en", count)),
                (target, spliced(data, "de", count)),
                (output, flawed(spliced(data, "de", count))),
            ):
                with path.open("w", encoding="utf-8") as file:
                    file.writelines(f"{line}\n" for line in lines)
            lab.corpus.import_(NAME, langs="en-de", source=source, target=target)
            lab.translation.import_(NAME, output, name=NAME)
    return lab


class Terminal:
    def __init__(self, lab, columns, lines):
        run = lab.translation.show(NAME).run
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        self.screen = pyte.Screen(columns, lines)
        self.stream = pyte.ByteStream(self.screen)
        command = [*python_module("copylab_cli"), "browse", "--lab", lab.path, str(run)]
        started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
            env=os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"},
        )
        os.close(slave)
        self.first_screen = self.settled(started, lambda text: "Under line number" in text)

    def settled(self, since, is_done):
        """Seconds until the last change. The emulator runs only while the browser is quiet."""
        last = since
        while True:
            chunks = []
            while select.select([self.master], [], [], QUIET_SECONDS)[0]:
                chunks.append((os.read(self.master, 1 << 16), time.perf_counter()))
            for chunk, arrived in chunks:
                before = [dict(self.screen.buffer[y]) for y in range(self.screen.lines)]
                self.stream.feed(chunk)
                if before != [self.screen.buffer[y] for y in range(self.screen.lines)]:
                    last = arrived
            if is_done("\n".join(self.screen.display)):
                return last - since

    def press(self, keys):
        for key in [keys] if keys.startswith(ESCAPE) else keys:
            started = time.perf_counter()
            os.write(self.master, key.encode())
            seconds = self.settled(started, lambda text: "Esc cancels" not in text)
        return seconds

    def close(self):
        """Its peak memory in MB."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def measure(lab, size):
    starts = []
    for _ in range(STARTS):
        terminal = Terminal(lab, *size)
        starts.append(terminal.first_screen)
        terminal.close()
    terminal, chance = Terminal(lab, *size), random.Random(3)
    timed = []

    def time_keys(keys, order):
        timed.extend((terminal.press(key), key, order) for key in keys)

    time_keys(READING, "all lines")
    for _ in range(3):
        line = chance.randint(1, lab.translation.show(NAME).lines)
        time_keys(f":{line}{ENTER}", "go to a line")
    figures = {"first screen, s": statistics.median(starts)}
    for name, typed in SCANS.items():
        figures[f"{name}, s"] = terminal.press(typed)
        if name in ("missed copies", "sort by chrF"):
            time_keys(READING, name)
    slowest = sorted(timed, reverse=True)[: len(timed) // 10]
    print("Slowest:", ", ".join(f"{key!r} in {order} {s * 1e3:.0f}" for s, key, order in slowest))
    keys = [seconds for seconds, *_ in timed]
    percentiles = statistics.quantiles(keys, n=100, method="inclusive")
    figures |= {"a key, median, ms": percentiles[49] * 1e3, "a key, 95%, ms": percentiles[94] * 1e3}
    return figures | {"the slowest key, ms": max(keys) * 1e3, "peak memory, MB": terminal.close()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", default="80x24")
    parser.add_argument("--large-only", action="store_true")
    arguments = parser.parse_args()
    counts = SIZES[arguments.large_only :]
    labs = [made(arguments.data, arguments.folder, count) for count in counts]
    measured = [measure(lab, [*map(int, arguments.size.split("x"))]) for lab in labs]
    print(f"{arguments.size:<24}", *(f"{count:>11,}" for count in counts))
    for name in measured[0]:
        figures = [one[name] for one in measured]
        ratios = (f"{figure / figures[0]:>7.2f} times" for figure in figures[1:])
        print(f"{name:<24}", *(f"{figure:>11.2f}" for figure in figures), *ratios)


if __name__ == "__main__":
    main()
