"""Copy labels (Knowles and Koehn 2018).

A token is copied if it is eligible (3 or more characters) and occurs equally often in the source
and the target of its pair. The comparison is case-sensitive. In Turkish, only the stem before an
apostrophe is compared. In Chinese and Japanese, a Chinese character counts as two characters.
"""

from collections.abc import Collection, Sequence

import numpy as np

from copylab.arrays import loops
from copylab.arrays.compiled import compiled
from copylab.arrays.ragged import Array, Ragged
from copylab.text.stems import comparable, has_chinese_characters, length_in_letters

INELIGIBLE = -1


class Labeller:
    def __init__(
        self,
        vocabulary: Sequence[str],
        languages: tuple[str, str],
        min_characters: int = 3,
        homographs: Collection[str] = (),
    ) -> None:
        words = comparable(vocabulary, languages)
        length = length_in_letters if has_chinese_characters(languages) else len
        self.eligible: Array = np.fromiter(map(length, words), np.int32) >= min_characters
        if homographs:
            self.eligible &= np.fromiter((word not in homographs for word in words), bool)
        keys = np.arange(len(words), dtype=np.int32)
        if words is not vocabulary:  # tokens with one stem share a key
            stems: dict[str, int] = {}
            keys = np.fromiter(map(stems.setdefault, words, keys.tolist()), np.int32)
        self._keys, self._distinct = np.where(self.eligible, keys, np.int32(INELIGIBLE)), len(words)

    def __call__(self, source: Ragged, target: Ragged) -> tuple[Ragged, Ragged]:
        source_keys, target_keys = (loops.mapped(s, self._keys).values for s in (source, target))
        labels = _label(source_keys, source.offsets, target_keys, target.offsets, self._distinct)
        return source.with_values(labels[0]), target.with_values(labels[1])


@compiled
def _label(
    source: Array, source_offsets: Array, target: Array, target_offsets: Array, distinct: int
) -> tuple[Array, Array]:
    source_copied, target_copied = np.empty(len(source), np.bool_), np.empty(len(target), np.bool_)
    surplus = np.zeros(distinct + 1, np.int32)  # source count - target count; [-1] is INELIGIBLE
    for pair in range(len(source_offsets) - 1):
        in_source = range(source_offsets[pair], source_offsets[pair + 1])
        in_target = range(target_offsets[pair], target_offsets[pair + 1])
        for at in in_source:
            surplus[source[at]] += 1
        for at in in_target:
            surplus[target[at]] -= 1
        for at in in_source:
            source_copied[at] = source[at] != INELIGIBLE and surplus[source[at]] == 0
        for at in in_target:
            target_copied[at] = target[at] != INELIGIBLE and surplus[target[at]] == 0
        for at in in_source:
            surplus[source[at]] = 0
        for at in in_target:
            surplus[target[at]] = 0
    return source_copied, target_copied
