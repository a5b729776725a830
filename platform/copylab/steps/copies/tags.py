"""`copies tags`."""

import numpy as np

from copylab.copying.statistics import rates
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.store.annotated import Annotated
from copylab.store.journal import Draft
from copylab.text.tagging import tagset
from copylab_schemas.params.copies import CountTags


class CountTagsStep(Step[CountTags]):
    def prepare(self) -> Draft:
        corpus = self.read("corpus", "corpus", self.params.corpus)
        self.inputs["labels"] = self.supplier.labels(corpus)
        self.inputs["tags"] = self.supplier.tags(corpus, self.params.side)
        return Draft("tag counts", None, corpus.source_language, corpus.target_language, corpus.id)

    def compute(self, job: Job) -> Computed:
        corpus, labels, tags = (self.inputs[role] for role in ("corpus", "labels", "tags"))
        side = Annotated(self.db, job.progress, corpus, labels, tags, self.params.side)
        counts = np.zeros((3, len(tagset.ALL)), np.int64)
        for text in side.texts("Counting copies by tag"):
            chosen = (text.tags, text.tags[side.eligible[text.ids.values]], text.tags[text.copied])
            counts += [np.bincount(own, minlength=len(tagset.ALL)) for own in chosen]
        copies = int(counts[2].sum())
        rows: list[Summary] = [
            {"pos": pos} | rates(*row) | {"share_of_copies": row[2] / copies if copies else None}
            for pos, row in zip(tagset.ALL, counts.T.tolist(), strict=True)
            if row[1]
        ]
        summary = {"side": self.params.side, "tagger": tags.summary["tagger"]}
        rows.sort(key=lambda row: (-row["copied"], -row["eligible"]))
        return Computed(job.reuse_key, corpus.lines, summary | {"tags": rows})

    def metrics(self, summary: Summary) -> dict[str, float]:
        return {f"rate_{row['pos']}": row["rate"] for row in summary["tags"]}
