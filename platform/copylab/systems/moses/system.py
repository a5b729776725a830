"""Translating with a Moses system."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from copylab.errors import LabError
from copylab.systems.interface import Decode, Decoding, Resources, require_defaults
from copylab.systems.moses import programs
from copylab.systems.moses.config import FILE, Config
from copylab.systems.moses.decoder import Decoder
from copylab.systems.phrase.system import PhraseSystem


class MosesSystem(PhraseSystem):
    sentences_a_call = 10_000  # since each call reads the tables through

    def versions(self) -> dict[str, str]:
        return programs.versions(programs.DECODER)

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        require_defaults(decoding, "Moses, whose moses.ini sets its search", "beam")
        return super().files_read(decoding)

    def require_tunable(self) -> None:
        # The tuners scale the weights, which a fixed one would not follow.
        if fixed := Config.read(self.folder / FILE).fixed():
            raise LabError(
                f"Tuning sets every weight, but its moses.ini fixes {', '.join(fixed)}. Take "
                "tuneable=false out, and add the system again."
            )
        if self.source.truecaser and not self.target.truecaser:
            raise LabError(
                "Tuning must truecase the references. Add the system again with --target-truecaser."
            )

    def keep(self, weights: dict[str, float]) -> None:
        super().keep(weights)
        Config.read(self.folder / FILE).weighted(weights).write(self.folder / FILE)

    @contextmanager
    def decoder(self, beam: int, resources: Resources) -> Iterator[Decode]:
        with tempfile.TemporaryDirectory(dir=resources.scratch) as work:
            yield Decoder(self.folder, self.setup, Path(work), resources)
