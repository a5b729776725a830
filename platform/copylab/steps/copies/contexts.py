from dataclasses import replace
from functools import partial

import numpy as np

from copylab.copying import contexts
from copylab.copying.templates import Context, Draw
from copylab.copying.thresholds import thresholds
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared.requirements import language_of
from copylab.store import corpora
from copylab.store.annotated import Annotated
from copylab.store.contexts import write_contexts
from copylab.store.journal import Draft
from copylab.text.tagging import tagset
from copylab.text.tagging.extent import Extent
from copylab_schemas.params.copies import FindContexts
from copylab_schemas.summaries.copies import ContextRate, ContextsSummary, ContextThresholds
from copylab_schemas.summaries.corpus import TagsSummary


def _row(c: Context) -> ContextRate:
    return ContextRate(
        context=c.context, pos=c.pos, seen=c.seen, types=c.types, copied=c.copied, rate=c.rate
    )


class ContextsStep(Step[FindContexts, ContextsSummary]):
    asks_for_tags = True
    libraries = ("sacremoses",)
    views_show_latest = True

    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        tagset.studied(params.pos, None)
        self.inputs["labels"] = self.supplier.labels(corpus)
        usual = thresholds(params.preset, corpus.lines)
        self._limits: ContextThresholds = {
            "min_seen": params.min_seen or usual.min_seen,
            "min_seen_other": params.min_seen_other or params.min_seen or usual.min_seen_other,
            "min_types": params.min_types or usual.min_types,
        }
        self._min_seen = min(self._limits["min_seen"], self._limits["min_seen_other"])
        extent = Extent(self._min_seen, self._limits["min_types"])
        tags = self.inputs["tags"] = self.supplier.tags(corpus, params.side, extent=extent)
        self._tagger = tags.summary_as(TagsSummary)["tagger"]
        self._studied = tagset.studied(params.pos, self._tagger == "shapes")
        return Draft("contexts", None, corpus.source_language, corpus.target_language, corpus.id)

    def settings(self) -> Settings:
        return super().settings() | {**self._limits, "pos": self._studied}

    def _is_kept(self, context: Context) -> bool:
        min_seen = self._limits["min_seen" if context.pos in tagset.NAMES else "min_seen_other"]
        frequent = context.seen >= min_seen and context.types >= self._limits["min_types"]
        return frequent and context.pos in self._studied

    def compute(self, job: Job) -> Computed[ContextsSummary]:
        params = self.params
        corpus, labels, tags = (self.inputs[role] for role in ("corpus", "labels", "tags"))
        side = Annotated(self.db, job.progress, corpus, labels, tags, params.side)
        job.progress("Finding frequent contexts", 0, None)
        read = partial(corpora.token_ids, self.db, corpus, params.side)
        bigrams = contexts.frequent_bigrams(read, self._min_seen, self._limits["min_types"])
        studied, found = side.contexts(bigrams, self._min_seen)
        draws = {
            number: Draw(params.per_context, params.template_length, params.seed)
            for number, context in found.items()
            if self._is_kept(context)
        }
        kept = np.zeros(len(studied.bigrams) * contexts.TAGS, bool)
        kept[list(draws)] = True
        for number, sentence, slot in studied.sentences(side.texts("Drawing templates"), kept):
            draws[number].add(sentence, slot)
        language = language_of(corpus, params.side)
        drawn = [
            replace(
                found[number],
                templates=draw.templates(side.vocabulary, found[number].pos, language),
                near_duplicates=draw.near_duplicates(params.near_duplicate),
                neighbours=draw.neighbours(side.vocabulary),
            )
            for number, draw in draws.items()
        ]
        drawn.sort(
            key=lambda c: (self._studied.index(c.pos), -c.copied / c.seen, -c.seen, c.context)
        )
        summary: ContextsSummary = {
            "side": params.side,
            "tagger": self._tagger,
            "thresholds": self._limits,
            "counts": {pos: sum(c.pos == pos for c in drawn) for pos in self._studied},
            "contexts": list(map(_row, drawn)),
        }
        return Computed(write_contexts(self.db, job.run, drawn), len(drawn), summary)

    def metrics(self, summary: ContextsSummary) -> dict[str, float]:
        return {f"contexts_{pos}": count for pos, count in summary["counts"].items()}
