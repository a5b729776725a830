"""The lab's tokeniser: Moses tokens of NFC text, in their natural case and without escapes."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import numpy as np

from copylab.pairs import Side
from copylab.ragged import Ragged

if TYPE_CHECKING:
    from copylab.text.moses import Moses

_WORTH_COMPILED_CODE = 20_000  # lines, since numba takes half a second to start


# sacremoses takes a third of a second to import, which tokenised text need not wait for.
@cache
def _moses(language: str) -> "Moses":
    from copylab.text.moses import Moses

    return Moses(language)


@cache
def _detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)


@dataclass(frozen=True)
class Tokenizer:
    language: str
    tokenized: bool = False  # the text is tokens already

    def __call__(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", text)
        return text.split() if self.tokenized else _moses(self.language).tokens(text)

    def side(self, texts: list[str]) -> Side:
        """Tokens are numbered as they first occur."""
        if self.tokenized and len(texts) >= _WORTH_COMPILED_CODE:
            from copylab import arrow
            from copylab.text import stretches

            encoded = arrow.texts(texts)
            return Side(texts, *stretches.split(encoded), encoded)
        rows, numbers = list(map(self, texts)), defaultdict[str, int](count().__next__)
        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.int32)
        return Side(
            texts, Ragged.from_lengths(ids, np.fromiter(map(len, rows), np.int64)), list(numbers)
        )


def detokenize(tokens: Sequence[str], language: str) -> str:
    text: str = _detokenizer(language).detokenize(tokens, unescape=False)
    return text


def escape(text: str) -> str:
    """Apply Moses escapes, which are the same in every language."""
    escaped: str = _moses("en").escape_xml(text)
    return escaped


def unescape(text: str) -> str:
    plain: str = _detokenizer("en").unescape_xml(text)
    return plain
