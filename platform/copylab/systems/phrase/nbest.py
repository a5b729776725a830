"""Writing a phrase-based system's unknown words and n-best lists into the run's folder."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from copylab.systems.interface import Hypothesis, Output
from copylab.text.tokenizing import escape

_UNKNOWN, _NBEST = "unknown.tsv", "nbest.txt"


def _as_moses(line: int, found: Hypothesis, weights: Mapping[str, float]) -> str:
    features = dict(zip(weights, found.features or [0] * len(weights), strict=True))
    fields = (
        str(line - 1),
        escape(" ".join(found.words)),
        " ".join(f"{name}= {value:.6g}" for name, value in features.items()),
        f"{sum(weights[name] * value for name, value in features.items()):.6g}",
        " ".join(f"{source}-{at}" for at, source in enumerate(found.links)),
    )
    return " ||| ".join(fields) + "\n"


class Recorder:
    def __init__(self, folder: Path, weights: Mapping[str, float], nbest: bool) -> None:
        self._folder, self._weights, self._nbest = folder, weights, nbest
        self.unknown_words = 0

    def passing(self, outputs: Iterable[Output]) -> Iterator[Output]:
        """Yield the outputs unchanged, and write the files on the way."""
        with (
            (self._folder / _UNKNOWN).open("w", encoding="utf-8") as unknown,
            (self._folder / _NBEST).open("w", encoding="utf-8") as lists,
        ):
            unknown.write("line\tposition\tword\n")
            for line, output in enumerate(outputs, 1):
                for best in output.hypotheses[:1]:
                    self.unknown_words += len(best.unknown)
                    for at in best.unknown:
                        unknown.write(f"{line}\t{best.links[at] + 1}\t{best.words[at]}\n")
                if self._nbest:
                    lists.writelines(_as_moses(line, h, self._weights) for h in output.hypotheses)
                yield output
        if not self._nbest:
            (self._folder / _NBEST).unlink()
