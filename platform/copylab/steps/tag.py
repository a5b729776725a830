"""`corpus tag`."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from copylab.copying import contexts
from copylab.corpus.files import read_lines
from copylab.records import TAGS
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import language_of
from copylab.store import corpora, tags
from copylab.store.journal import Draft
from copylab.text.tagging import conllu, hanta
from copylab.text.tagging.taggers import Tagger
from copylab.work import batched
from copylab_schemas.params import TagCorpus

log = logging.getLogger(__name__)

_BATCH_LINES = 500

Numbered = tuple[int, list[str]]


def _tag(tagger: Tagger, lines: list[Numbered]) -> list[Numbered]:
    return list(
        zip((line for line, _ in lines), tagger([tokens for _, tokens in lines]), strict=True)
    )


class TagStep(Step[TagCorpus]):
    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        language = language_of(corpus, params.side)
        usual = "hanta" if language in hanta.LANGUAGES else "shapes"
        name = "conllu" if params.conllu else "spacy" if params.model else params.tagger or usual
        self._tagger = Tagger(name, language, params.model or "")
        self.programs |= self._tagger.versions()
        if params.conllu:
            self.open("conllu", params.conllu)
        return Draft(TAGS[params.side], None, language, None, corpus.id)

    def settings(self) -> Summary:
        return super().settings() | {"tagger": self._tagger.name}

    def compute(self, job: Job) -> Computed:
        corpus, params = self.inputs["corpus"], self.params
        if self._tagger.name == "shapes" and params.tagger is None:
            log.warning(
                "There is no tagger for %r, so word shapes stand in for tags: capitalised, numeric "
                "and other. `copylab corpus tag` takes a spaCy model or a CoNLL-U file.",
                self._tagger.language,
            )
        digest, tagged = tags.write_tags(self.db, job.run, self._tracked(job))
        kept = {
            name: self.settings()[name]
            for name in ("side", "tagger", "model", "min_seen", "min_types")
        }
        return Computed(
            digest, corpus.lines, kept | {"lines": corpus.lines, "tagged_lines": tagged}
        )

    def _tracked(self, job: Job) -> Iterator[Numbered]:
        sentences, corpus = self._sentences(job), self.inputs["corpus"]
        if file := self.files.get("conllu"):
            words = conllu.words(read_lines(file, self.params.encoding), file.path)
            matched = conllu.matched((tokens for _, tokens in sentences), words, file.path)
            batches = batched(enumerate(matched, 1), _BATCH_LINES)
        else:
            batches = job.executor.map(
                partial(_tag, self._tagger), batched(sentences, _BATCH_LINES)
            )
        for batch in batches:
            yield from batch
            job.progress(f"Tagging {corpus.name}", batch[-1][0], corpus.lines)

    def _sentences(self, job: Job) -> Iterator[Numbered]:
        corpus, params = self.inputs["corpus"], self.params
        read = partial(corpora.token_ids, self.db, corpus, params.side)
        vocabulary, frequent, first = corpora.vocabulary(self.db, corpus), None, 1
        if params.min_seen:
            job.progress("Finding frequent contexts", 0, None)
            frequent = contexts.frequent_bigrams(read, params.min_seen, params.min_types)
        for ids in read():
            wanted = (
                np.ones(len(ids), bool) if frequent is None else contexts.holding(frequent, ids)
            )
            for at, (start, end) in enumerate(pairwise(ids.offsets.tolist())):
                if wanted[at]:
                    yield (
                        first + at,
                        [vocabulary[token] for token in ids.values[start:end].tolist()],
                    )
            first += len(ids)
