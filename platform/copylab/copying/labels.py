"""Copy labels (Knowles and Koehn 2018).

A token is copied if it is eligible (3 or more characters) and occurs equally often in the source
and the target of its pair. The comparison is case-sensitive. In Turkish, only the stem before an
apostrophe is compared. In Chinese and Japanese, a Chinese character counts as two characters.
"""

from collections.abc import Collection, Sequence

import numpy as np

from copylab.arrays import loops
from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.encoded import Encoded
from copylab.arrays.ragged import Array, Ragged
from copylab.text.stems import comparable, has_chinese_characters, length_in_letters

_Sides = tuple[Array, Array]


class Labeller:
    def __init__(
        self,
        vocabulary: Sequence[str],
        languages: tuple[str, str],
        min_characters: int = 3,
        homographs: Collection[str] = (),
    ) -> None:
        words = comparable(vocabulary, languages)
        if has_chinese_characters(languages):
            lengths = np.fromiter(map(length_in_letters, words), np.int32)
        else:
            lengths = Encoded.of(words).lengths
        self.eligible: Array = lengths >= min_characters
        if homographs:
            self.eligible &= np.fromiter((word not in homographs for word in words), bool)
        self._keys: Array | None = None
        if words is not vocabulary:  # tokens with one stem count as the first of them
            stems: dict[str, int] = {}
            self._keys = np.fromiter(map(stems.setdefault, words, range(len(words))), np.int32)

    def __call__(self, source: Ragged, target: Ragged) -> tuple[Ragged, Ragged]:
        if self._keys is not None:
            source, target = loops.mapped(source, self._keys), loops.mapped(target, self._keys)
        copied = np.empty(len(source.values), bool), np.empty(len(target.values), bool)
        surplus = np.zeros(len(self.eligible), np.int32)
        ids = source.values.view(np.uint32), target.values.view(np.uint32)
        _label(ids, (source.offsets, target.offsets), self.eligible, surplus, copied)
        return source.with_values(copied[0]), target.with_values(copied[1])


@compiled_in_place
def _label(ids: _Sides, offsets: _Sides, eligible: Array, surplus: Array, copied: _Sides) -> None:
    """`surplus` is a token's count in the source less its count in the target. It starts at 0."""
    for pair in range(len(offsets[0]) - 1):
        in_source = slice(offsets[0][pair], offsets[0][pair + 1])
        in_target = slice(offsets[1][pair], offsets[1][pair + 1])
        source, target = ids[0][in_source], ids[1][in_target]
        for token in source:
            surplus[token] += 1
        for token in target:
            surplus[token] -= 1
        # numba cannot loop over the two sides, since one of them may be read-only.
        _mark(source, eligible, surplus, copied[0][in_source])
        _mark(target, eligible, surplus, copied[1][in_target])
        for token in source:
            surplus[token] = 0
        for token in target:
            surplus[token] = 0


@compiled_in_place
def _mark(tokens: Array, eligible: Array, surplus: Array, labels: Array) -> None:
    for at in range(len(tokens)):
        labels[at] = eligible[tokens[at]] & (surplus[tokens[at]] == 0)
