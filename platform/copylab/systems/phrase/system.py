"""The built-in phrase-based engine. The Moses engine extends it."""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib import metadata
from itertools import starmap
from pathlib import Path
from typing import ClassVar

from copylab.model.pairs import Segment
from copylab.runtime.sites import GIB, Needs
from copylab.runtime.work import batched
from copylab.systems import interface, spacing
from copylab.systems.interface import Decode, Decoding, Hypothesis, Output, Resources, Subwords
from copylab.systems.phrase import program, training
from copylab.systems.phrase.decoder import Decoder
from copylab.systems.phrase.setup import Setup, Words
from copylab.text.casing import Truecaser, detruecase, sparing, starts_in_lower_case
from copylab_schemas.params.systems import TrainSystem

_BYTES_PER_TOKEN = 400  # of memory, while phrases are extracted


class PhraseSystem(interface.System):
    noun = "a phrase-based system"
    batch_size = sentences_a_call = 200
    translate_options: ClassVar[Collection[str]] = ("beam", "nbest")
    doctor_checks: ClassVar = {
        "system train --engine phrase": lambda: f"sil-thot {metadata.version('sil-thot')}"
    }

    def __init__(self, folder: Path) -> None:
        self.folder, self.setup = folder, Setup.load(folder)
        self.source, self.target = Words(folder, self.setup, 0), Words(folder, self.setup, 1)

    @classmethod
    def training_needs(cls, params: TrainSystem, tokens: int) -> Needs:
        return Needs(GIB // 2 + _BYTES_PER_TOKEN * tokens, portable=True)

    @classmethod
    def plan_training(
        cls, params: TrainSystem, languages: interface.Languages, parent: Path | None
    ) -> interface.Plan[interface.TrainingJob]:
        return training.plan(training.train, params, languages, lm_order=4, max_jump=0)

    @property
    def target_truecaser(self) -> Truecaser | None:
        return self.target.truecaser

    def detokenize(self, words: Sequence[str], source: str) -> str:
        return spacing.detokenize(words, self.setup.languages[1], source)

    def versions(self) -> dict[str, str]:
        return {"sil-thot": metadata.version("sil-thot")} | spacing.VERSION

    def require_tunable(self) -> None:
        """A system that copylab has trained can always be tuned."""

    def save_weights(self, weights: dict[str, float]) -> None:
        self.setup = replace(self.setup, weights=weights)
        self.setup.save(self.folder)

    @contextmanager
    def decoder(self, beam: int, resources: Resources) -> Iterator[Decode]:
        with program.running("worker", [self.folder], resources) as process:
            yield Decoder(process, beam, self.setup.max_jump)

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        weights = list(self.setup.weights.values())
        with self.decoder(decoding.beam, resources) as decode:
            for batch in batched(segments, self.sentences_a_call):
                sources = [self.source(segment, decoding.recase_input) for segment in batch]
                with closing(decode(sources, weights, decoding.nbest, links=True)) as lists:
                    yield from starmap(self._output, zip(batch, sources, lists, strict=True))

    def _output(self, segment: Segment, source: list[str], found: list[Hypothesis]) -> Output:
        best = found[0]
        if not best.words:
            return Output("", hypotheses=found)
        words = best.words
        if not starts_in_lower_case(segment.tokens):
            kept = (segment.keep_case or "").split()
            words = sparing(kept, words, detruecase(words, self.setup.languages[1]))
        return Output(
            self.detokenize(words, segment.text),
            words,
            subwords=(Subwords(source, source), Subwords(best.words, best.words)),
            links=best.links,
            uncased=best.words,
            hypotheses=found,
        )
