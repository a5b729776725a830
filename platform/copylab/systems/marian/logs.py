"""Reading the curves out of Marian's training log."""

import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

_POLL_SECONDS = 0.25
_NUMBER = r"(-?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|nan|inf))"
_UPDATE = re.compile(r"\] Ep\. [\d.]+ : Up\. (\d{1,18}) : ")
_VALIDATION = re.compile(rf"\[valid\] Ep\. [\d.]+ : Up\. (\d{{1,18}}) : ([\w-]+) : {_NUMBER}")
_IN_AN_UPDATE = {
    "epoch": re.compile(rf"Ep\. {_NUMBER}"),
    "loss": re.compile(rf"Cost {_NUMBER}"),
    "words_per_second": re.compile(rf" {_NUMBER} words/s"),
    "learning_rate": re.compile(rf"L\.r\. {_NUMBER}"),
}
# Marian's own BLEU is over subwords, so it gets a different name from real BLEU.
_VALIDATION_NAMES = {"ce-mean-words": "valid_loss", "bleu": "valid_subword_bleu"}


def validation_name(metric: str) -> str:
    return _VALIDATION_NAMES.get(metric, "valid_marian_" + metric.replace("-", "_"))


def parse(line: str) -> tuple[int, dict[str, float]] | None:
    """The update that a line is about, and its measurements."""
    if found := _VALIDATION.search(line):
        return int(found[1]), {validation_name(found[2]): float(found[3])}
    if found := _UPDATE.search(line):
        values = {name: pattern.search(line) for name, pattern in _IN_AN_UPDATE.items()}
        return int(found[1]), {name: float(value[1]) for name, value in values.items() if value}
    return None


def is_new_best(line: str, metric: str) -> bool:
    return f" : {metric} : " in line and line.rstrip().endswith(": new best")


def follow(log: Path, process: subprocess.Popen[bytes]) -> Iterator[str]:
    """Yield each complete line of a log, like `tail -f`, until the process ends."""
    with log.open("rb") as file:
        rest, alive = b"", True
        while alive:
            alive = process.poll() is None
            *lines, rest = (rest + file.read()).split(b"\n")
            yield from (line.decode(errors="replace") for line in lines)
            time.sleep(_POLL_SECONDS if alive else 0)
