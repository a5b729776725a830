"""How alike a name and a word sound, in any two scripts.

Both are romanised, and then compared by an edit distance in which an edit is cheap if
transliteration often makes it: `Marlowe` is close to `Марлоу` and `マーロウ`. The costs were fitted
to English names in translations into seven scripts.
"""

import re
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

from anyascii import anyascii
from rapidfuzz import fuzz, process

from copylab.languages.caches import text_cache

LIBRARIES = ("anyascii", "rapidfuzz")
LONGEST = 24  # letters that are compared
FAR = 1.0

# Japanese doubles a consonant with a small tsu, and Thai and Lao write some vowels first.
_SMALL_TSU = re.compile("[っッ]")
_VOWEL_FIRST = re.compile("([เ-ไເ-ໄ])(.)")
_DIGRAPHS = {
    "sch": "c", "tch": "c", "ch": "c", "cz": "c", "ts": "c", "tz": "c", "sh": "s", "sz": "s",
    "dzh": "j", "dz": "j", "dj": "j", "zh": "j", "ght": "t", "gh": "g", "kh": "x", "ck": "k",
    "ph": "f", "th": "θ", "dh": "d", "bh": "b", "ng": "n", "qu": "kw", "eu": "u", "eo": "o",
}  # fmt: skip
_DIGRAPH = re.compile("|".join(_DIGRAPHS))
_NO_SOUND = re.compile(r"[^a-zθ]|(.)(?=\1)")
_HARD_C = re.compile("c(?=[aoulr])")
_ALPHABET = ascii_lowercase + "θ"
_VOWELS = "aeiouy"
_CONSONANT_CLASSES = str.maketrans("bfvdθgqcjxzrm", "pppttkkssssln", _VOWELS + "hw")

# Each cost is that of the letters beside it. Any other edit costs 1.
_ALIKE = {
    0.5: "tcsz djz gh jh lw vo",
    0.25: "td θf vu bw jyi jk hf wg mn",
    0.1: f"{_VOWELS} wuo θt θd θszx vw bpfv lr cjqsxz jg xh ckqgx",
}
_DROPPED = {0.5: "hwrg", 0.25: _VOWELS}
_INSERTED = {0.5: "lg", 0.25: "hxwvn", 0.1: _VOWELS}
_AFFIX, _LONGEST_AFFIX = 0.4, 3  # a letter of the name's own ending, or of the word's prefix
_CANDIDATES = 4  # only the words with the most similar consonants are compared in full


def _costs(letters_by_cost: Iterable[tuple[float, str]]) -> dict[str, float]:
    listed = {letter: cost for cost, letters in letters_by_cost for letter in letters}
    return dict.fromkeys(_ALPHABET, 1.0) | listed


_GROUPS = [(cost, group) for cost, groups in _ALIKE.items() for group in groups.split()]
_SWAP = {a: _costs(g for g in _GROUPS if a in g[1]) | {a: 0.0} for a in _ALPHABET}
_DROP, _INSERT = _costs(_DROPPED.items()), _costs(_INSERTED.items())


@text_cache(1 << 16)
def romanised(word: str) -> str:
    """The start of a word in lower-case letters, about one for each sound."""
    word = word[:LONGEST]
    if not word.isascii():
        word = anyascii(_VOWEL_FIRST.sub(r"\2\1", _SMALL_TSU.sub("", word)))
    return _NO_SOUND.sub("", _DIGRAPH.sub(lambda found: _DIGRAPHS[found[0]], word.lower()))


@text_cache(1 << 16)
def consonants(sound: str) -> str:
    """A romanised word's consonants, with one letter for those that are alike."""
    return _HARD_C.sub("k", sound).translate(_CONSONANT_CLASSES)


@text_cache(1 << 15)
def distance(name: str, word: str) -> float:
    """The cost of turning a romanised name into the start of a word, for each of its sounds."""
    inserts = [_INSERT[letter] for letter in word]
    row = [0.0]
    for at, insert in enumerate(inserts):
        row.append(row[-1] + (min(insert, _AFFIX) if at < _LONGEST_AFFIX else insert))
    best = float(len(name))
    for done, letter in enumerate(name, 1):
        swaps, drop = _SWAP[letter], _DROP[letter]
        cost = row[0] + drop
        above, row = row, [cost]
        for other, insert, diagonal, up in zip(word, inserts, above, above[1:], strict=False):
            cost += insert
            if (swapped := diagonal + swaps[other]) < cost:
                cost = swapped
            if up + drop < cost:
                cost = up + drop
            row.append(cost)
        left = len(name) - done
        if not left or left <= _LONGEST_AFFIX < done:
            best = min(best, min(row) + left * _AFFIX)
    return best / (1 + sum(0.5 if letter in _VOWELS else 1 for letter in name))


class Sounds:
    """Romanised words, among which names are sought."""

    def __init__(self, words: Sequence[str], are_names: bool = False) -> None:
        """If the words `are_names`, each may also be the start of a name that is sought."""
        self._words, self._are_names = words, are_names
        self._candidates = min(_CANDIDATES + len(words) // 10, 4 * _CANDIDATES)
        self._consonants = list(map(consonants, words))

    def distance_to(self, name: str, enough: float = 0.0) -> float:
        """The distance to the nearest word. The search ends at one that is near `enough`."""
        wanted, best = consonants(name), FAR
        length = len(wanted) + 1
        starts = [letters[:length] for letters in self._consonants]
        if len(wanted) > 3 and any(letters.startswith(wanted) for letters in starts):
            return enough
        for *_, at in process.extract(wanted, starts, scorer=fuzz.ratio, limit=self._candidates):
            word = self._words[at]
            best = min(best, distance(name, word[: len(name) + 5]))
            if best > enough and self._are_names and _LONGEST_AFFIX < len(word) <= len(name):
                best = min(best, distance(word, name) + 0.05)
            if best <= enough:
                break
        return best
