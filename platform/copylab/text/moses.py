"""The same tokens as sacremoses gives, many times faster, by caching each chunk between spaces.

Moses's rules look across a space for only two things: whether the text starts or ends there, and
whether the next character is a small letter or a digit. If a chunk's first or last character makes
these matter, they are part of its cache key.
"""

import re
from collections.abc import Collection

from sacremoses import MosesTokenizer

Tokens = tuple[str, ...]
Rule = tuple[re.Pattern[str], str]

_CACHED_CHUNKS = 1_000_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b]")  # Moses deletes these, and so perhaps a chunk
_TWO_APOSTROPHES = re.compile(r"'\s+'")  # the rules for both would consume the same space
_HAS_RULES = re.compile(r"[.,']|MULTI")  # MULTI is in Moses's placeholder for a row of dots


class Moses(MosesTokenizer):  # type: ignore[misc]
    def __init__(self, language: str) -> None:
        super().__init__(language)
        if language == "tr":
            self._keep_suffixes()
        self._lower, self._letters = frozenset(self.IsLower), frozenset(self.IsAlpha)
        self.NONBREAKING_PREFIXES: Collection[str] = frozenset(self.NONBREAKING_PREFIXES)
        self._anywhere: dict[str, Tokens] = {}
        self._by_context: dict[tuple[str, str, str], Tokens] = {}

    def _keep_suffixes(self) -> None:
        """Turkish writes a suffix after an apostrophe, as in İzmir'de and A.Ş.'nin."""
        suffix = r"(?<=[\w.]['’])[^\W\d_]"
        others = self.PAD_NOT_ISALNUM[0].pattern
        self.PAD_NOT_ISALNUM: Rule = re.compile(f"(?!’{suffix}){others}"), r" \1 "
        self.NON_SPECIFIC_APOSTROPHE: Rule = re.compile(f"'(?!{suffix})"), " ' "

    # sacremoses would rebuild these two sets for every full stop.
    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._letters.isdisjoint(text)

    def tokens(self, text: str) -> list[str]:
        if (not text.isprintable() and _CONTROL.search(text)) or (
            "'" in text and _TWO_APOSTROPHES.search(text)
        ):
            return list(self.tokenize(text, escape=False))
        chunks, known, tokens = text.split(), self._anywhere.get, list[str]()
        for at, chunk in enumerate(chunks):
            tokens += known(chunk) or self._in_context(chunks, at)
        return tokens

    def _is_one_token(self, text: str) -> bool:
        """Whether no rule changes this text, in any position."""
        if text.isascii() and text.isalnum():
            return "MULTI" not in text
        return bool(text) and not (_HAS_RULES.search(text) or self.PAD_NOT_ISALNUM[0].search(text))

    def _tokenized(self, before: str, chunk: str, after: str) -> Tokens:
        if len(self._anywhere) + len(self._by_context) > _CACHED_CHUNKS:
            self._anywhere.clear()
            self._by_context.clear()
        if self._is_one_token(chunk):
            return (chunk,)
        if chunk[-1] == "." and self._is_one_token(chunk[:-1]):
            framed = self.handles_nonbreaking_prefixes(before + chunk + after).split()
        elif _HAS_RULES.search(chunk):
            framed = self.tokenize(before + chunk + after, escape=False)
        else:
            framed = " ".join(self.PAD_NOT_ISALNUM[0].split(chunk)).split()
        return tuple(framed[bool(before) : len(framed) - bool(after)])

    def _in_context(self, chunks: list[str], at: int) -> Tokens:
        chunk, before, after = chunks[at], "", ""
        if chunk[-1] == "," and self._is_one_token(chunk[:-1]):
            self._anywhere[chunk] = chunk[:-1], ","
            return self._anywhere[chunk]
        if chunk[0] not in ",'" and chunk[-1] not in ".,'":
            found = self._anywhere[chunk] = self._tokenized("", chunk, "")
            return found
        # A letter or digit stands in for each neighbour.
        if at and chunk[0] in ",'":
            before = "A "
        if at + 1 < len(chunks):
            after = self._stand_in(chunks[at + 1][0]) if chunk[-1] == "." else " A"
        if (known := self._by_context.get((before, chunk, after))) is None:
            known = self._by_context[before, chunk, after] = self._tokenized(before, chunk, after)
        return known

    def _stand_in(self, character: str) -> str:
        if character in self._lower:
            return " a"
        return " 1" if "0" <= character <= "9" else " A"
