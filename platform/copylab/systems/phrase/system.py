"""Translating with a phrase-based system."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from copylab.pairs import Segment
from copylab.systems.interface import (
    Decoding,
    Hypothesis,
    Output,
    Resources,
    Subwords,
    require_defaults,
)
from copylab.systems.phrase import program
from copylab.systems.phrase.decoder import Decoder
from copylab.systems.phrase.setup import Setup, Words
from copylab.text.casing import Truecaser, detruecase, sparing, starts_in_lower_case
from copylab.text.detokenizing import detokenize
from copylab.work import batched


class PhraseSystem:
    repeatable = True
    batch_size = 200

    def __init__(self, folder: Path) -> None:
        self.folder, self.setup = folder, Setup.load(folder)
        self.source, self.target = Words(folder, self.setup, 0), Words(folder, self.setup, 1)

    @property
    def target_truecaser(self) -> Truecaser:
        return self.target.truecaser

    def detokenize(self, words: Sequence[str]) -> str:
        return detokenize(words, self.setup.languages[1])

    def versions(self) -> dict[str, str]:
        return {"sil-thot": metadata.version("sil-thot")}

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        require_defaults(decoding, "a phrase-based system", "normalize", "max_length", "options")
        return {}

    @contextmanager
    def decoder(self, beam: int, resources: Resources) -> Iterator[Decoder]:
        with program.running("worker", [self.folder], resources) as process:
            yield Decoder(process, beam, self.setup.max_jump)

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        weights = list(self.setup.weights.values())
        with self.decoder(decoding.beam, resources) as decode:
            for batch in batched(segments, self.batch_size):
                sources = [self.source(segment, decoding.recase_input) for segment in batch]
                lists = decode(sources, weights, decoding.nbest, links=True)
                yield from map(self._output, batch, sources, lists)

    def _output(self, segment: Segment, source: list[str], found: list[Hypothesis]) -> Output:
        best = found[0]
        if not best.words:
            return Output("", hypotheses=found)
        words = best.words
        if not starts_in_lower_case(segment.tokens):
            words = sparing([segment.keep_case], words, detruecase(words, self.setup.languages[1]))
        return Output(
            self.detokenize(words),
            words,
            subwords=(Subwords(source, source), Subwords(best.words, best.words)),
            links=best.links,
            uncased=best.words,
            hypotheses=found,
        )
