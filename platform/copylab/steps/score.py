"""`score`."""

from copylab.scoring import sacre
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import require_pairs
from copylab.store import corpora, lineage, results, translations
from copylab.store.journal import Draft
from copylab_schemas.params import Score


class ScoreStep(Step[Score]):
    libraries = ("sacrebleu",)

    def prepare(self) -> Draft:
        translation = self.read("translation", "translation", self.params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        self._languages = require_pairs(corpus, "scoring")
        return Draft("score", None, *self._languages, translation.id)

    def compute(self, job: Job) -> Computed:
        translation, corpus = self.inputs["translation"], self.inputs["corpus"]
        job.progress("Scoring", 0, None)
        references: list[list[str]] = [[] for _ in range(corpus.summary["references"])]
        for batch in corpora.pairs(self.db, corpus):
            for reference, texts in zip(references, batch.columns[1:], strict=True):
                reference += texts
        outputs = list(translations.texts(self.db, translation))
        scores = sacre.score(outputs, references, self._languages[1])
        scores["tokenized"] = corpus.summary["tokenized"] or any(
            map(sacre.looks_tokenized, [outputs, *references])
        )
        return Computed(job.reuse_key, corpus.lines, scores)

    def describe(self, summary: Summary) -> Summary:
        translation, corpus = self.inputs["translation"], self.inputs["corpus"]
        transductive = any(
            lineage.was_selected_for(self.db, system, corpus)
            for system in lineage.inputs_of(self.db, translation)
            if system.kind == "system"
        )
        names = {"translation": translation.name, "corpus": corpus.name}
        return summary | names | {"transductive": transductive}
