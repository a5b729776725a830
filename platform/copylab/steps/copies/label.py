import logging
from collections.abc import Iterator
from contextlib import nullcontext

from copylab.arrays.ragged import Ragged
from copylab.copying.labels import Labeller
from copylab.copying.statistics import Tally
from copylab.model.pairs import SIDES
from copylab.runtime.work import tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import word_breaks
from copylab.steps.shared.requirements import require_pairs
from copylab.store import bulk, corpora, labels
from copylab.store.journal import Draft
from copylab.text.stems import has_chinese_characters
from copylab_schemas.params.copies import LabelCopies
from copylab_schemas.summaries.copies import LabelsSummary

log = logging.getLogger(__name__)


class LabelStep(Step[LabelCopies, LabelsSummary]):
    def prepare(self) -> Draft:
        corpus = self.read("corpus", "corpus", self.params.corpus)
        self._languages = require_pairs(corpus, "labelling copies")
        word_breaks.warn_of_unsplit(self)
        return Draft("labels", None, *self._languages, parent_id=corpus.id)

    def settings(self) -> Settings:
        script = {"chinese_characters": True} if has_chinese_characters(self._languages) else {}
        return super().settings() | {"exclude": sorted(set(self.params.exclude))} | script

    def compute(self, job: Job) -> Computed[LabelsSummary]:
        # On a small corpus, opening the file for each query would take a fifth of the time.
        is_small = self.inputs["corpus"].lines <= bulk.BATCH_ROWS
        with self.db.in_bursts() if is_small else nullcontext():
            return self._label(job)

    def _label(self, job: Job) -> Computed[LabelsSummary]:
        corpus, params = self.inputs["corpus"], self.params
        vocabulary = corpora.encoded_vocabulary(self.db, corpus)
        for word in sorted(set(params.exclude).difference(vocabulary)) if params.exclude else ():
            log.warning("%r is not a token of this corpus. Give one --exclude per word.", word)
        label = Labeller(vocabulary, self._languages, params.min_characters, set(params.exclude))
        tally = Tally(label.eligible, len(corpus.origins))

        def labelled() -> Iterator[tuple[Ragged, Ragged]]:
            batches = corpora.id_pairs(self.db, corpus, job.threads)
            for batch in tracked(batches, job.progress, "Labelling copies", corpus.lines):
                copied = label(batch.source, batch.target)
                tally.add((batch.source, batch.target), copied, batch.origins)
                yield copied

        labels.write_labels(self.db, job.run, labelled())
        labels.write_word_counts(self.db, job.run, vocabulary, tally)
        summary: LabelsSummary = {
            **tally.totals(),
            "pairs_by_copies": tally.pairs_by_copies.tolist(),
            "origins": tally.origins(corpus.origins),
            "min_characters": params.min_characters,
            "exclude": sorted(set(params.exclude)),
            "chinese_characters": has_chinese_characters(self._languages),
        }
        return Computed(job.reuse_key, corpus.lines, summary)

    def describe(self, summary: LabelsSummary) -> LabelsSummary:
        """A reused summary may come from an equal corpus whose origins have other names."""
        origins = zip(summary["origins"], self.inputs["corpus"].origins, strict=True)
        return {**summary, "origins": [{**rates, "origin": name} for rates, name in origins]}

    def metrics(self, summary: LabelsSummary) -> dict[str, float]:
        return {
            f"{side}_{name}": value
            for side in SIDES
            for name, value in summary[side].items()
            if isinstance(value, int | float)
        }
