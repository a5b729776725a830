import logging
from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np

from copylab.arrays.ragged import Array
from copylab.copying import contexts
from copylab.corpus.files import read_lines
from copylab.languages.language import Language
from copylab.model.records import TAGS, Result
from copylab.runtime.work import SERIAL, batched_by_size
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared.requirements import language_of
from copylab.store import corpora, results, tags
from copylab.store.annotated import Annotated
from copylab.store.journal import Draft
from copylab.text.tagging import conllu, hanta, tagset
from copylab.text.tagging.extent import Extent
from copylab.text.tagging.taggers import Sentence, Tagger
from copylab_schemas.params.corpus import TagCorpus
from copylab_schemas.summaries.corpus import TaggedExtent, TagsSummary

log = logging.getLogger(__name__)

_BATCH_LINES, _BATCH_TOKENS = 500, 50_000
_LINES_WORTH_WORKERS = 5_000  # each worker must load the tagger, and meet each word anew


class TagStep(Step[TagCorpus, TagsSummary]):
    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        language = language_of(corpus, params.side)
        code = Language.of(language).code
        usual = "hanta" if code in hanta.LANGUAGES else "shapes"
        name = "conllu" if params.conllu else "spacy" if params.model else params.tagger or usual
        self._tagger = Tagger(name, code, params.model or "")
        self.programs |= self._tagger.versions()
        if params.conllu:
            self.open("conllu", params.conllu)
        self._extent = Extent(params.min_seen, params.min_types, sorted(set(params.context)))
        self._earlier = None if params.conllu else self._tags_to_extend(corpus)
        return Draft(
            TAGS[params.side], None, language, None, corpus.id, extends=bool(self._earlier)
        )

    def _tags_to_extend(self, corpus: Result) -> Result | None:
        """Earlier tags by the same tagger are kept, and so is all that was measured with them."""
        if not (earlier := results.latest(self.db, TAGS[self.params.side], corpus.id)):
            return None
        then = earlier.summary_as(TagsSummary)
        now = self._tagger.name, self.params.model, self.programs
        same = (then["tagger"], then["model"], then["versions"]) == now
        return earlier if same and self.supplier.is_current(earlier) else None

    def settings(self) -> Settings:
        return super().settings() | {"tagger": self._tagger.name}

    def compute(self, job: Job) -> Computed[TagsSummary]:
        corpus, params = self.inputs["corpus"], self.params
        if self._tagger.name == "shapes" and params.tagger is None:
            log.warning(
                "There is no tagger for %r, so word shapes stand in for tags: capitalised, numeric "
                "and other. `copylab corpus tag` takes a spaCy model or a CoNLL-U file.",
                self._tagger.language,
            )
        digest, tagged = tags.write_tags(self.db, job.run, self._tracked(job))
        summary = TagsSummary(
            tagger=self._tagger.name,
            model=params.model,
            versions=self.programs,
            side=params.side,
            extent=cast(TaggedExtent, self._extent._asdict()),
            lines=corpus.lines,
            tagged_lines=tagged,
        )
        return Computed(digest, corpus.lines, summary)

    def _tracked(self, job: Job) -> Iterator[tuple[int, list[str]]]:
        sentences, corpus = self._sentences(job), self.inputs["corpus"]
        if file := self.files.get("conllu"):
            words = conllu.words(read_lines(file, self.params.encoding), file.path)
            matched = conllu.matched((sentence.tokens for sentence in sentences), words, file.path)
            batches = batched_by_size(
                enumerate(matched, 1), _BATCH_LINES, _BATCH_TOKENS, lambda line: len(line[1])
            )
        else:
            is_spread = corpus.lines > _LINES_WORTH_WORKERS or job.executor.spans_machines
            executor = job.executor if is_spread else SERIAL
            due = batched_by_size(sentences, _BATCH_LINES, _BATCH_TOKENS, lambda s: len(s.tokens))
            batches = executor.map(self._tagger.complete, due)
        for batch in batches:
            yield from batch
            job.progress(f"Tagging {corpus.name}", batch[-1][0], corpus.lines)

    def _sentences(self, job: Job) -> Iterator[Sentence]:
        side = Annotated(
            self.db, job.progress, self.inputs["corpus"], None, self._earlier, self.params.side
        )
        bigrams, first = self._bigrams(side), 1
        for text in side.texts():
            for at in range(len(text)) if bigrams is None else contexts.holding(bigrams, text.ids):
                span = slice(*text.ids.offsets[at : at + 2])
                tokens = [side.vocabulary[token] for token in text.ids.values[span].tolist()]
                known = [
                    tagset.ALL[tag] for tag in text.tags[span].tolist() if tag != contexts.UNTAGGED
                ]
                yield Sentence(first + at, tokens, known)
            first += len(text)

    def _bigrams(self, side: Annotated) -> Array | None:
        """Only sentences with one of these bigrams are tagged. None stands for all sentences."""
        extent = self._extent
        if extent.whole:
            return None
        bigrams = side.bigrams(context.partition(" ")[::2] for context in extent.context)
        if extent.min_seen:
            side.progress("Finding frequent contexts", 0, None)
            read = partial(corpora.token_ids, self.db, side.corpus, side.side)
            frequent = contexts.frequent_bigrams(read, extent.min_seen, extent.min_types)
            bigrams = np.union1d(bigrams, frequent)
        return bigrams
