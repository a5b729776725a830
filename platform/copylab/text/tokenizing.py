"""The lab's tokeniser: Moses tokens of NFC text, in their natural case and without escapes.

A script without spaces is split into words by a dictionary.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from typing import TYPE_CHECKING

import numpy as np

from copylab.arrays.ragged import Ragged
from copylab.languages.language import Language
from copylab.languages.normal_forms import nfc
from copylab.model.pairs import Side
from copylab.text import detokenizing

if TYPE_CHECKING:
    from copylab.text.moses import Moses

_MANY_LINES, _MANY_CHARACTERS = 20_000, 4_000_000  # worth numba's half a second to start


# sacremoses takes a third of a second to import, so it is imported only when needed.
@cache
def _moses(language: str) -> "Moses":
    from copylab.text.moses import Moses

    return Moses(language)


@dataclass(frozen=True)
class Tokenizer:
    language: str
    tokenized: bool = False  # whether the text is tokenised already
    breaks_words: bool = True  # false only to match text that was stored without word breaks

    def __call__(self, text: str) -> list[str]:
        text = nfc(text)
        if self.tokenized:
            return text.split()
        language = Language.of(self.language)
        if not self.breaks_words or language.has_spaces:
            return _moses(language.code).tokens(text)
        from copylab.languages import words

        # Foreign words in such text are mostly English, and must match an English side's tokens.
        return words.split(text, _moses("en").tokens)

    def side(self, texts: Sequence[str]) -> Side:
        """Tokenise a batch. Tokens get ids in the order in which they first occur."""
        if self.tokenized and (
            len(texts) >= _MANY_LINES or sum(map(len, texts)) >= _MANY_CHARACTERS
        ):
            from copylab.arrays.encoded import Encoded
            from copylab.text import splitting

            encoded = Encoded.of(texts)
            return Side(encoded, *splitting.split(encoded.array))
        lengths, numbers = list[int](), defaultdict[str, int](count().__next__)

        def rows() -> Iterator[list[str]]:  # one at a time, since lists of tokens take much memory
            for tokens in map(self, texts):
                lengths.append(len(tokens))
                yield tokens

        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows())), np.int32)
        return Side(texts, Ragged.from_lengths(ids, np.array(lengths, np.int64)), list(numbers))


def escape(text: str) -> str:
    """Apply Moses escapes, which are the same in every language."""
    escaped: str = _moses("en").escape_xml(text)
    return escaped


def unescape(text: str) -> str:
    plain: str = detokenizing.moses("en").unescape_xml(text)
    return plain
