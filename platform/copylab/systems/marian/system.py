"""Translating with a Marian model."""

import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.errors import LabError
from copylab.model.pairs import Segment
from copylab.systems.interface import Decoding, Output, Resources
from copylab.systems.marian import options, program
from copylab.systems.marian.pipeline import Pipeline
from copylab.systems.marian.setup import DECODER_CONFIG, Setup
from copylab.text.casing import Truecaser, starts_in_lower_case

log = logging.getLogger(__name__)

DEFAULT_FLAGS = "--mini-batch 16 --maxi-batch 32 --maxi-batch-sort src --quiet-translation --seed 1"
# A thread of Marian 1.12 picks its graph by the number of its first batch. If another thread is
# done with a batch by then, two share one graph, and it soon crashes.
_STARTS, _EARLY_LINES = 3, 1_000


class _Sent(NamedTuple):
    """What must be remembered of a segment until its output comes."""

    empty: bool
    cropped: bool
    capitalize: bool
    keep_case: str | None


def parse_output(line: str, columns: int) -> tuple[list[str], Array]:
    """Subwords and attention from a line of `--alignment soft`."""
    text, _, soft = line.rstrip("\n").rpartition(" ||| ")  # the text may hold ||| too
    subwords = text.split()
    weights = np.array(soft.replace(",", " ").split(), np.float32).reshape(-1, columns)
    if len(weights) == len(subwords):  # it hit the length limit, and so has no end-of-sentence
        weights = np.vstack([weights, np.zeros(columns, np.float32)])
    if len(weights) != len(subwords) + 1:
        raise ValueError(f"{len(weights)} rows of attention for {len(subwords)} subwords")
    return subwords, weights


class MarianSystem:
    repeatable = True
    batch_size = 512

    def __init__(self, folder: Path) -> None:
        self._folder, self.setup = folder, Setup.load(folder)
        self.source = Pipeline(folder, self.setup, self.setup.source)
        self.target = Pipeline(folder, self.setup, self.setup.target)

    @property
    def target_truecaser(self) -> Truecaser | None:
        return self.target.truecaser if self.setup.source.truecaser else None

    def detokenize(self, words: Sequence[str]) -> str:
        return self.target.detokenize(words)

    def versions(self) -> dict[str, str]:
        return {"marian": program.version("decode")}

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        options.for_decoding(decoding.options)  # so that a wrong flag is refused before any work
        return options.files_read(decoding.options)

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        path = resources.scratch / "input"
        sent = self._write_input(segments, decoding, path)
        with (
            path.open(encoding="utf-8", newline="\n") as inputs,
            closing(self._decode(path, decoding, resources)) as lines,
        ):
            for number, segment in enumerate(sent, 1):
                if segment.empty:
                    yield Output("")
                    continue
                source = inputs.readline().split()
                try:
                    output, weights = parse_output(next(lines), len(source) + 1)
                except (StopIteration, ValueError) as error:
                    raise LabError(
                        f"Marian gave no usable output for line {number:,} of {len(sent):,}"
                        f"{f' ({error})' if error.args else ''}. Its log is {resources.log}"
                    ) from None
                words = self.target.join(output, segment.capitalize, segment.keep_case)
                yield Output(
                    self.target.detokenize(words),
                    words,
                    segment.cropped,
                    (self.source.described(source), self.target.described(output)),
                    weights[:-1, :-1].argmax(axis=1).tolist(),  # end-of-sentence apart
                    weights,
                    self.target.join(output, capitalize=False),
                )
            if not all(segment.empty for segment in sent) and next(lines, None) is not None:
                raise LabError(f"Marian gave more lines than it read. Its log is {resources.log}")

    def _write_input(
        self, segments: Iterable[Segment], decoding: Decoding, path: Path
    ) -> list[_Sent]:
        limit = decoding.max_length
        sent: list[_Sent] = []
        shared: dict[_Sent, _Sent] = {}  # so that a line costs only a pointer
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for segment in segments:
                subwords = self.source.encode(segment, decoding.recase_input)
                if subwords:
                    file.write(" ".join(subwords[:limit]) + "\n")
                facts = _Sent(
                    not subwords,
                    len(subwords) > limit,
                    not starts_in_lower_case(segment.tokens),
                    segment.keep_case,
                )
                sent.append(shared.setdefault(facts, facts))
        return sent

    def _decode(
        self, path: Path, decoding: Decoding, resources: Resources
    ) -> Generator[str, None, None]:
        ours = options.parse(DEFAULT_FLAGS) | {
            "config": [str(self._folder / DECODER_CONFIG)],
            "input": [str(path)],
            "alignment": ["soft"],
            "beam-size": [str(decoding.beam)],
            "normalize": [str(decoding.normalize)],
            "max-length": [str(decoding.max_length + 1)],  # it counts the end-of-sentence
            "max-length-crop": [],
        }
        flags = options.overridden(
            ours | program.hardware(resources), options.for_decoding(decoding.options)
        )
        given: list[bytes] = []
        for start in range(1, _STARTS + 1):
            try:
                with program.running("decode", flags, resources.log, stdout=PIPE) as process:
                    assert process.stdout is not None
                    yield from _new_lines(process.stdout, given, resources.log)
                return
            except program.MarianCrashed:
                if len(given) == _EARLY_LINES or start == _STARTS:
                    raise
                log.warning("Marian crashed soon after its start, and is started again.")


def _new_lines(lines: Iterable[bytes], given: list[bytes], marian_log: Path) -> Iterator[str]:
    """`given` has the first lines of earlier starts, which this one must repeat, and gains more."""
    for at, line in enumerate(lines):
        if not line.endswith(b"\n"):  # it died in mid-line
            return
        if at >= len(given):
            if at < _EARLY_LINES:
                given.append(line)
            yield line.decode(errors="replace")
        elif line != given[at]:
            raise LabError(
                f"Marian crashed, and its output before that is not to be trusted. Run it again, "
                f"or give --workers 1. Its log is {marian_log}"
            )
