import numpy as np

from copylab.copying.statistics import rates, share
from copylab.steps.base import Computed, Job, Step
from copylab.store.annotated import Annotated
from copylab.store.journal import Draft
from copylab.text.tagging import tagset
from copylab_schemas.params.copies import CountTags
from copylab_schemas.summaries.copies import TagCountsSummary, TagRates
from copylab_schemas.summaries.corpus import TagsSummary


class CountTagsStep(Step[CountTags, TagCountsSummary]):
    asks_for_tags = True

    def prepare(self) -> Draft:
        corpus = self.read("corpus", "corpus", self.params.corpus)
        self.inputs["labels"] = self.supplier.labels(corpus)
        self.inputs["tags"] = self.supplier.tags(corpus, self.params.side)
        return Draft("tag counts", None, corpus.source_language, corpus.target_language, corpus.id)

    def compute(self, job: Job) -> Computed[TagCountsSummary]:
        corpus, labels, tags = (self.inputs[role] for role in ("corpus", "labels", "tags"))
        side = Annotated(self.db, job.progress, corpus, labels, tags, self.params.side)
        counts = np.zeros((3, len(tagset.ALL)), np.int64)
        for text in side.texts("Counting copies by tag"):
            chosen = (text.tags, text.tags[side.eligible[text.ids.values]], text.tags[text.copied])
            counts += [np.bincount(own, minlength=len(tagset.ALL)) for own in chosen]
        copies = int(counts[2].sum())
        rows: list[TagRates] = [
            {"pos": pos, **rates(seen, eligible, copied), "share_of_copies": share(copied, copies)}
            for pos, (seen, eligible, copied) in zip(tagset.ALL, counts.T.tolist(), strict=True)
            if eligible
        ]
        rows.sort(key=lambda row: (-row["copied"], -row["eligible"]))
        tagger = tags.summary_as(TagsSummary)["tagger"]
        summary = TagCountsSummary(side=self.params.side, tagger=tagger, tags=rows)
        return Computed(job.reuse_key, corpus.lines, summary)

    def metrics(self, summary: TagCountsSummary) -> dict[str, float]:
        return {f"rate_{r['pos']}": r["rate"] for r in summary["tags"] if r["rate"] is not None}
