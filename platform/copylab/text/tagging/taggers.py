"""Tagging sentences that are tokenised already."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from typing import Any, NamedTuple

from copylab.errors import LabError, lacking
from copylab.languages.language import fits
from copylab.text.tagging import hanta, tagset


@cache
def _spacy(model: str) -> Any:
    if util.find_spec("spacy") is None:
        raise lacking("spaCy", "spacy")
    import spacy

    try:
        return spacy.load(model, exclude=["ner", "lemmatizer"])
    except OSError:
        raise LabError(
            f"spaCy has no model or folder {model!r}. `python -m spacy download NAME` gets one."
        ) from None


class Sentence(NamedTuple):
    line: int
    tokens: list[str]
    tags: list[str]  # if they are known already


@dataclass(frozen=True)
class Tagger:
    name: str  # hanta, spacy or shapes
    language: str  # its code, without script or region
    model: str = ""

    def versions(self) -> dict[str, str]:
        """The versions of the tagger and its model. Also check that it can tag the language."""
        if self.name == "hanta":
            if self.language not in hanta.LANGUAGES:
                raise LabError(
                    f"HanTa tags English and German, not {self.language!r}. Give --model with a "
                    "spaCy model, --conllu FILE, or --tagger shapes."
                )
            return {"hanta": metadata.version("HanTa")}
        if self.name == "spacy":
            meta = _spacy(self.model).meta
            if meta["lang"] != "xx" and not fits(meta["lang"], self.language):
                raise LabError(f"{self.model} is for {meta['lang']!r}, not for {self.language!r}.")
            return {"spacy": metadata.version("spacy"), "spacy_model": meta["version"]}
        return {}

    def complete(self, sentences: list[Sentence]) -> list[tuple[int, list[str]]]:
        """Tag the sentences that have no tags yet. Return every sentence's line and tags."""
        made = iter(self([sentence.tokens for sentence in sentences if not sentence.tags]))
        return [(sentence.line, sentence.tags or next(made)) for sentence in sentences]

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        if self.name == "hanta":
            return [hanta.tag(tokens, self.language) for tokens in sentences]
        if self.name == "spacy":
            return self._by_spacy(sentences)
        return [[tagset.shape(token) for token in tokens] for tokens in sentences]

    def _by_spacy(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        pipeline = _spacy(self.model)
        from spacy.tokens import Doc

        documents = pipeline.pipe(Doc(pipeline.vocab, list(tokens)) for tokens in sentences)
        tags = [[word.pos_ for word in document] for document in documents]
        if any(tags) and not any(map(any, tags)):
            raise LabError(f"The spaCy model {self.model} gives no Universal POS tags.")
        return [[tag if tag in tagset.UNIVERSAL else "X" for tag in line] for line in tags]
