"""Embeddings of texts of any length, computed once each and in batches without much padding."""

import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from copylab.checks.encoder import loading
from copylab.languages import sentences, words
from copylab.languages.normal_forms import normalised
from copylab.runtime.work import batched

_CACHED_TEXTS = 50_000  # 150 MB with LaBSE
# Tokens in a batch. A small batch needs little padding, and stays in the processor's cache.
_TOKENS_ON_A_CPU = 512
_TOKENS_ON_A_GPU = 16_384
_LONG_RUN = re.compile(r"\S{100,}")
_CHARACTERS_BETWEEN_SPACES = 50

Vectors = NDArray[np.float32]


class Encoder:
    """Get one with `Encoder.of`."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._cache: OrderedDict[str, Vectors] = OrderedDict()

    @staticmethod
    @lru_cache(1)
    def of(name: str) -> "Encoder":
        return Encoder(loading.load(name))

    def pairwise(self, first: Sequence[str], second: Sequence[str]) -> list[float]:
        """The cosine of each text and its partner. It is 0 if only one of them is empty."""
        if not first:
            return []
        left, right = np.split(self.embed([*first, *second]), 2)
        both_empty = ~(left.any(axis=1) | right.any(axis=1))
        return [*map(float, np.clip((left * right).sum(axis=1) + both_empty, -1, 1))]

    def similarities(self, first: Sequence[str], second: Sequence[str]) -> Vectors:
        """The cosines of all pairs, with a row for each text of `first`."""
        vectors = self.embed([*first, *second])
        return vectors[: len(first)] @ vectors[len(first) :].T

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text, or of zeros for an empty one."""
        texts = [*map(_plain, texts)]
        distinct = dict.fromkeys(texts)
        self._cache.update(self._encoded([text for text in distinct if text not in self._cache]))
        vectors = np.array([self._cache[text] for text in texts], np.float32)
        for text in distinct:
            self._cache.move_to_end(text)
        while len(self._cache) > _CACHED_TEXTS:
            self._cache.popitem(last=False)
        return vectors

    def _encoded(self, texts: list[str]) -> Iterator[tuple[str, Vectors]]:
        """A text that is too long for the model gets the mean of its parts."""
        parts = self._parts(texts)
        tokens = {part: count for of_text in parts for part, count in of_text}
        vectors: dict[str, Vectors] = {}
        for batch in self._batches(tokens):
            rows = self._model.encode(batch, batch_size=len(batch), show_progress_bar=False)
            vectors.update(zip(batch, map(_unit, rows), strict=True))
        for text, of_text in zip(texts, parts, strict=True):
            mean = np.sum([vectors[part] * len(part) for part, _ in of_text], axis=0)
            yield text, _unit(mean)

    def _parts(self, texts: list[str]) -> list[list[tuple[str, int]]]:
        """Each text in parts that the model reads to their end, with their numbers of tokens."""
        limit = self._model.max_seq_length or float("inf")
        return [
            [(text, count)]
            if count < limit or len(text) < 2
            else [part for half in self._parts(_halves(text)) for part in half]
            for batch in batched(texts, 64)
            for text, count in zip(batch, self._token_counts(batch), strict=True)
        ]

    def _token_counts(self, texts: list[str]) -> list[int]:
        mask = self._model.preprocess(texts).get("attention_mask")
        return [1] * len(texts) if mask is None else mask.sum(dim=1).tolist()  # None: no padding

    def _batches(self, tokens: dict[str, int]) -> Iterator[list[str]]:
        budget = _TOKENS_ON_A_CPU if self._model.device.type == "cpu" else _TOKENS_ON_A_GPU
        texts, start = sorted(tokens, key=tokens.__getitem__, reverse=True), 0
        while start < len(texts):
            size = max(1, budget // max(1, tokens[texts[start]]))
            yield texts[start : start + size]
            start += size


def _plain(text: str) -> str:
    """In one Unicode form, and without the lone surrogates that a tokenizer rejects."""
    text = " ".join(normalised("NFC", text).split()).encode(errors="replace").decode()
    return _LONG_RUN.sub(_with_spaces, text)


def _with_spaces(run: re.Match[str]) -> str:
    """BERT's tokenizer reads over 100 characters without a space as one unknown word.

    Thai often has so many. A space after every word would lower the cosine, so few are added.
    """
    starts = [0]
    for start, _ in words.find(run[0]):
        if start - starts[-1] >= _CHARACTERS_BETWEEN_SPACES:
            starts.append(start)
    return " ".join(run[0][start:end] for start, end in pairwise([*starts, len(run[0])]))


def _unit(vector: Vectors) -> Vectors:
    vector = vector.astype(np.float32)
    return vector / (float(np.linalg.norm(vector)) or 1.0)


def _halves(text: str) -> list[str]:
    """Cut near the middle: between sentences if possible, or else between words."""
    middle = len(text) // 2
    places = [start for start, _ in sentences.spans(text)], [text.find(" ", middle)], [middle]
    nearest = (min(starts, key=lambda start: abs(start - middle)) for starts in places if starts)
    cut = next(cut for cut in nearest if abs(cut - middle) <= middle // 2)
    return [text[:cut], text[cut:]]
