"""The pairs of a pool that may become examples."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from copylab.arrays.ragged import Array, Ragged
from copylab.languages.normal_forms import normal
from copylab.model.pairs import Pairs

MAX_TOKENS, MAX_CHARACTERS = 200, 2_000  # on either side; a long paragraph fits
# Spaces, punctuation and invisible characters, and the dot that case folding leaves of İ.
_IGNORED = regex.compile(r"[\s\p{P}\p{Cc}\p{Cf}]+|(?<=i)\u0307")


@dataclass(frozen=True)
class Candidates:
    """Each has a row, counted from 0 in the pool's order."""

    lines: Array  # in the pool, from 1
    fingerprints: Array  # of the sources
    sources: list[str]
    targets: list[str]
    ids: Ragged  # the sources' tokens
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.lines)


def fingerprint(text: str) -> int:
    """A hash that ignores case, spacing, punctuation and Unicode's normal forms."""
    folded = normal("NFKD", normal("NFKD", text).casefold())
    letters = _IGNORED.sub("", folded.replace("ı", "i"))
    digest = hashlib.blake2b(letters.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def among(pool: Iterable[Pairs]) -> Candidates:
    """Leave out pairs with an empty or too long side. Of those with one source, keep the first."""
    lines: dict[int, int] = {}  # by fingerprint
    sources, targets, ids, first = list[str](), list[str](), list[Ragged](), 1
    vocabulary: Sequence[str] = ()
    for batch in pool:
        assert batch.target is not None
        keep = np.ones(len(batch), bool)
        for side in batch.sides:
            tokens, characters = side.ids.lengths, np.fromiter(map(len, side.texts), np.int64)
            keep &= (tokens > 0) & (tokens <= MAX_TOKENS) & (characters <= MAX_CHARACTERS)
        for at in np.flatnonzero(keep).tolist():
            keep[at] = (
                lines.setdefault(fingerprint(batch.source.texts[at]), first + at) == first + at
            )
        kept = batch.source.where(keep)
        sources += map(str.strip, kept.texts)
        targets += map(str.strip, batch.target.where(keep).texts)
        ids.append(kept.ids)
        vocabulary, first = kept.vocabulary, first + len(batch)
    return Candidates(
        np.fromiter(lines.values(), np.int64),
        np.fromiter(lines, np.int64),
        sources,
        targets,
        Ragged.concatenate(ids or [Ragged.from_rows([])]),
        vocabulary,
    )
