"""Finding a user's term or symbol in a text, in any script."""

from functools import lru_cache
from itertools import pairwise

import regex

from copylab.languages.normal_forms import nfc

_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    "\u30fc"  # the long vowel of kana, which Unicode gives to no script
)
_STYLES = "\ufe0e\ufe0f"  # variation selectors, which only ask for a plain or a coloured emoji
# A character of a word that spaces would divide from the next one.
_SPACED = rf"[\w\p{{N}}--[{_UNSPACED}{_STYLES}\p{{Me}}\p{{So}}]]"
_HAS_NO_EDGE = regex.compile(rf"[{_UNSPACED}\p{{So}}\p{{Extended_Pictographic}}]|.\ufe0f?\u20e3")
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
# As a reader sees it: a flag or a family of emoji is one. \X alone is quadratic in a run of flags.
CHARACTER = regex.compile(r"\p{Regional_Indicator}{1,2}|\X")


def has_unspaced_script(text: str) -> bool:
    return bool(_IS_UNSPACED.search(text))


def bare(text: str) -> str:
    """The text without spaces and variation selectors."""
    return "".join(text.split()).replace(_STYLES[0], "").replace(_STYLES[1], "")


# Many terms are sought in one text, so the next two keep their last results.
_last_bare = lru_cache(2)(bare)


@lru_cache(2)
def _boundaries(text: str) -> frozenset[int]:
    return frozenset([0, *(found.end() for found in CHARACTER.finditer(text))])


class Term:
    """Finds a text, but not inside a longer word or emoji.

    In a script without spaces it is found anywhere. With `open_end`, it may start a longer word.
    With `loose`, spaces may stand beside its punctuation, as they do in tokenised text.
    """

    def __init__(self, text: str, *, open_end: bool = False, loose: bool = False) -> None:
        self.text = nfc(text)
        self._open_end, self._loose = open_end, loose
        self._characters: list[str] = CHARACTER.findall(" ".join(self.text.split()))
        self._clue = bare(self.text)
        self._pattern: regex.Pattern[str] | None = None  # compiled only if its clue is ever seen

    def _compiled(self) -> "regex.Pattern[str]":
        def spelt(character: str) -> str:
            if character == " ":
                return r"\s*" if self._loose and has_unspaced_script(self.text) else r"\s+"
            plain = (c for c in character if c not in _STYLES)
            return "".join(f"{regex.escape(c)}[{_STYLES}]?" for c in plain)

        def gap(left: str, right: str) -> str:
            in_a_word = all(c[0].isalnum() and not has_unspaced_script(c) for c in (left, right))
            return " ?" if self._loose and not in_a_word and " " not in (left, right) else ""

        def is_edge(character: str) -> bool:
            """Punctuation that stands alone may touch any word."""
            return any(map(str.isalnum, self.text)) and not _HAS_NO_EDGE.match(character)

        first, last = self._characters[0], self._characters[-1]
        parts = [f"(?<!{_SPACED})" * is_edge(first), spelt(first)]
        parts += [gap(left, right) + spelt(right) for left, right in pairwise(self._characters)]
        parts.append(f"(?!{_SPACED})" * (is_edge(last) and not self._open_end))
        return regex.compile("".join(parts), regex.V1)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where it is in a text, which must be in NFC."""
        if not self._clue or self._clue not in _last_bare(text):
            return []
        self._pattern = self._pattern or self._compiled()
        spans: list[tuple[int, int]] = []
        for found in self._pattern.finditer(text, overlapped=True):
            start, end = found.span()
            whole = start in _boundaries(text) and (self._open_end or end in _boundaries(text))
            if whole and (not spans or spans[-1][1] <= start):
                spans.append((start, end))
        return spans
