"""The lab's tokeniser: Moses tokens of NFC text, in their natural case and without escapes."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from sacremoses import MosesDetokenizer, MosesTokenizer

from copylab.pairs import Side
from copylab.ragged import Ragged


class _Moses(MosesTokenizer):  # type: ignore[misc]
    """sacremoses, less the two sets of letters that it would rebuild for every full stop."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._lower, self._letters = frozenset(self.IsLower), frozenset(self.IsAlpha)

    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._letters.isdisjoint(text)


_moses = cache(_Moses)
_detokenizer = cache(MosesDetokenizer)


@dataclass(frozen=True)
class Tokenizer:
    language: str
    tokenized: bool = False  # the text is tokens already

    def __call__(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", text)
        if self.tokenized:
            return text.split()
        tokens: list[str] = _moses(self.language).tokenize(text, escape=False)
        return tokens

    def side(self, texts: list[str]) -> Side:
        vocabulary: dict[str, int] = {}
        rows = [
            [vocabulary.setdefault(token, len(vocabulary)) for token in self(text)]
            for text in texts
        ]
        return Side(texts, Ragged.from_rows(rows), list(vocabulary))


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
