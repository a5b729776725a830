"""Tagging a batch of a corpus's sentences. `corpus tag` runs this on all cores."""

from typing import NamedTuple

from copylab.text.tagging.taggers import Tagger


class Sentence(NamedTuple):
    line: int
    tokens: list[str]
    tags: list[str]  # if they are known already


def tag(tagger: Tagger, sentences: list[Sentence]) -> list[tuple[int, list[str]]]:
    made = iter(tagger([sentence.tokens for sentence in sentences if not sentence.tags]))
    return [(sentence.line, sentence.tags or next(made)) for sentence in sentences]
