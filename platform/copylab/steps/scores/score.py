"""`score`."""

from collections.abc import Iterator

from copylab.arrays.ragged import Array
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared.requirements import require_pairs
from copylab.store import bulk, corpora, lineage, results, scores, translations
from copylab.store.journal import Draft
from copylab_schemas.params.scores import Score

_BATCH_LINES = 10_000


class ScoreStep(Step[Score]):
    libraries = ("sacrebleu",)
    views_show_latest = True

    def prepare(self) -> Draft:
        translation = self.read("translation", "translation", self.params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        self._languages = require_pairs(corpus, "scoring")
        return Draft("score", None, *self._languages, translation.id)

    def _columns(self, first: int, last: int) -> list[list[str]]:
        """The outputs, then each reference."""
        outputs = translations.read_range(self.db, self.inputs["translation"], "text", first, last)
        lines = corpora.read_range(
            self.db, self.inputs["corpus"], "target, other_references", first, last
        )
        others = zip(*lines[1].to_pylist(), strict=True)
        return [outputs[0].to_pylist(), lines[0].to_pylist(), *map(list, others)]

    def compute(self, job: Job) -> Computed:
        from copylab.scoring import sacre  # numba, which a reused score need not wait for

        corpus, scorer = self.inputs["corpus"], sacre.Scorer(self._languages[1], **self.settings())
        signatures = scorer.signatures(corpus.references)
        sums, orders, tokenized = [], [], [corpus.tokenized]

        def batches() -> Iterator[tuple[dict[str, Array], Array]]:
            for first, last in bulk.line_ranges(corpus.lines, _BATCH_LINES):
                job.progress(f"Scoring {self.subject}", first - 1, corpus.lines)
                columns = self._columns(first, last)
                if first == 1:
                    tokenized.extend(map(sacre.looks_tokenized, columns))
                counted = scorer.count(columns)
                sums.append(counted.sentences.sum(axis=0))
                orders.append(counted.orders)
                yield sacre.of_sentences(counted.sentences), counted.sentences

        scores.write(self.db, job.run, batches())
        summary = sacre.of_corpus(sum(sums[1:], sums[0]), sum(orders[1:], orders[0])) | signatures
        summary |= {"tokenized": any(tokenized), "options": self.settings()}
        return Computed(job.reuse_key, corpus.lines, summary)

    def describe(self, summary: Summary) -> Summary:
        translation, corpus = self.inputs["translation"], self.inputs["corpus"]
        names = {"translation": translation.name, "corpus": corpus.name}
        return summary | names | {"transductive": lineage.is_transductive(self.db, translation)}
