"""The Marian engine."""

import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from importlib import metadata
from pathlib import Path
from subprocess import PIPE
from typing import ClassVar, NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.errors import LabError
from copylab.model.pairs import Segment
from copylab.runtime.sites import Needs
from copylab.systems import interface, spacing
from copylab.systems.interface import Decoding, Languages, Output, Plan, Resources, Subwords, System
from copylab.systems.marian import adoption, configuration, options, program, recipe, training
from copylab.systems.marian.pipeline import Pipeline
from copylab.systems.marian.setup import DECODER_CONFIG, Setup
from copylab.text.casing import Truecaser, starts_in_lower_case
from copylab_schemas.params.systems import AddSystem, TrainSystem
from copylab_schemas.summaries.systems import SystemFacts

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
    source: str  # only if it has a literal, whose spaces the output needs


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


class MarianSystem(System):
    noun = "a Marian system"
    batch_size = 512
    batches_empty_lines = False
    uses_gpus = True
    translate_options = ("beam", "normalize", "max_length", "marian_options")
    doctor_checks: ClassVar = {
        "system train --engine marian": lambda: f"Marian {program.version('train')}",
        "system add --marian": lambda: f"Marian {program.version('decode')}",
    }

    def __init__(self, folder: Path) -> None:
        self.folder, self.setup = folder, Setup.load(folder)
        self.source = Pipeline(folder, self.setup, self.setup.source)
        self.target = Pipeline(folder, self.setup, self.setup.target)

    @classmethod
    def plan_addition(cls, params: AddSystem, languages: Languages) -> Plan[Resources]:
        assert params.marian is not None
        given = {
            "bpe": params.bpe,
            "source-sentencepiece": params.sentencepiece,
            "target-sentencepiece": params.target_sentencepiece,
            "source-truecaser": params.truecaser,
            "target-truecaser": params.target_truecaser,
        }
        found = adoption.find(params.marian, given)

        def write(folder: Path, _: Resources) -> SystemFacts:
            setup = adoption.adopt(
                adoption.fitted(found, program.decoder_options()),
                languages,
                folder,
                tokenize=params.tokenize,
                escape=params.escape,
                prefix=params.prefix,
            )
            return setup.facts

        settings = {"decoder_options": found.decoder_options}
        versions = {"marian": program.version("decode")}
        return Plan(write, settings, found.files, versions, "raw attention")

    @classmethod
    def check_training(cls, params: TrainSystem) -> None:
        program.command("train")
        options.for_training(params.marian_options)

    @classmethod
    def training_needs(cls, params: TrainSystem, tokens: int) -> Needs:
        return recipe.needs(params, tokens)

    @classmethod
    def plan_training(
        cls, params: TrainSystem, languages: Languages, parent: Path | None
    ) -> Plan[interface.TrainingJob]:
        planned = recipe.plan(params, languages, parent)
        return Plan(
            partial(training.train, planned),
            planned.settings(params),
            options.files_read(params.marian_options),
            {"subword-nmt": metadata.version("subword-nmt"), "marian": program.version("train")},
            "guided attention" if planned.guided else "raw attention",
        )

    @property
    def target_truecaser(self) -> Truecaser | None:
        return self.target.truecaser if self.setup.source.truecaser else None

    def detokenize(self, words: Sequence[str], source: str) -> str:
        return self.target.detokenize(words, source)

    def versions(self) -> dict[str, str]:
        return {"marian": program.version("decode")} | (
            spacing.VERSION if self.setup.tokenize else {}
        )

    def revision(self, decoding: Decoding) -> int:
        return 2 if self._corrections(decoding) else 1

    def _corrections(self, decoding: Decoding) -> options.Options:
        theirs = options.for_decoding(decoding.options)
        beam = "".join(theirs.get("beam-size", [str(decoding.beam)]))
        ours = configuration.corrections(self.folder, greedy=beam == "1")
        return {name: value for name, value in ours.items() if name not in theirs}

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        options.for_decoding(decoding.options)  # so that a wrong flag is refused before any work
        return options.files_read(decoding.options)

    @classmethod
    def unknown_characters(cls, folder: Path, segments: Iterable[Segment]) -> set[str]:
        source = cls(folder).source
        unknown = {
            subword for one in segments for subword in source.encode(one)
        } - source.vocabulary
        texts = source.described([*unknown]).surfaces
        # An unknown word or piece may be made of characters that other entries have.
        known = set("".join(source.described([*source.vocabulary]).surfaces))
        return {c for text in texts for c in text if len(text) == 1 or c not in known}

    def trial_subwords(self, source: Segment, output: Output) -> tuple[list[str], list[str]]:
        subwords = self.setup.prefix + self.source.encode(source)
        return subwords, [subword for subword in subwords if subword not in self.source.vocabulary]

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        path, start = resources.scratch / "input", len(self.setup.prefix)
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
                    self.target.detokenize(words, segment.source),
                    words,
                    segment.cropped,
                    (self._described(source), self.target.described(output)),
                    # A link goes neither to the prefix nor to the end-of-sentence.
                    (weights[:-1, start:-1].argmax(axis=1) + start).tolist(),
                    weights,
                    self.target.join(output, capitalize=False),
                )
            if not all(segment.empty for segment in sent) and next(lines, None) is not None:
                raise interface.DoubtfulOutputs(
                    f"Marian gave more lines than it read. Its log is {resources.log}"
                )

    def _described(self, source: list[str]) -> Subwords:
        """The prefix stands for a space, which is in no token, so that it gets no owner."""
        own, start = self.source.described(source), len(self.setup.prefix)
        return Subwords(own.pieces, [" "] * start + own.surfaces[start:])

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
                    file.write(" ".join(self.setup.prefix + subwords[:limit]) + "\n")
                facts = _Sent(
                    not subwords,
                    len(subwords) > limit,
                    not starts_in_lower_case(segment.tokens),
                    segment.keep_case,
                    segment.text if spacing.has_literals(segment.text) else "",
                )
                sent.append(shared.setdefault(facts, facts))
        return sent

    def _decode(
        self, path: Path, decoding: Decoding, resources: Resources
    ) -> Generator[str, None, None]:
        ours = options.parse(DEFAULT_FLAGS) | {
            "config": [str(self.folder / DECODER_CONFIG)],
            "input": [str(path)],
            "alignment": ["soft"],
            "beam-size": [str(decoding.beam)],
            "normalize": [str(decoding.normalize)],
            # It counts the prefix and the end-of-sentence.
            "max-length": [str(len(self.setup.prefix) + decoding.max_length + 1)],
            "max-length-crop": [],
        }
        ours |= self._corrections(decoding)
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
                log.warning("Marian crashed soon after its start, so it is restarted.")


def _new_lines(lines: Iterable[bytes], given: list[bytes], marian_log: Path) -> Iterator[str]:
    """Skip the lines in `given`, which a restart must repeat exactly. Add new ones to it."""
    for at, line in enumerate(lines):
        if not line.endswith(b"\n"):  # it died in mid-line
            return
        if at >= len(given):
            if at < _EARLY_LINES:
                given.append(line)
            yield line.decode(errors="replace")
        elif line != given[at]:
            raise interface.DoubtfulOutputs(
                f"Marian crashed, and its earlier output may be wrong. Run it again, "
                f"or give --workers 1. Its log is {marian_log}"
            )
