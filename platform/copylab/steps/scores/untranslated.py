"""`suite untranslated`."""

from copylab.scoring.untranslated import Finder
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared.outputs import sources
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import bulk, corpora, lexicons, results, translations
from copylab.store.journal import Draft
from copylab_schemas.params.scores import FindUntranslated
from copylab_schemas.summaries.scores import ComputedUntranslated, UntranslatedSummary


class UntranslatedStep(Step[FindUntranslated, UntranslatedSummary, ComputedUntranslated]):
    views_show_latest = True

    @classmethod
    def figures(
        cls, params: FindUntranslated, summary: UntranslatedSummary
    ) -> dict[str, float | None]:
        return {"clean_share": summary["clean_share"]}

    def prepare(self) -> Draft:
        translation = self.read("translation", "translation", self.params.translation)
        self.inputs["corpus"] = results.parent_of(self.db, translation)
        train = self.read("train", "corpus", self.params.train)
        languages = require_pairs(train, "--train")
        require_fit(train, translation)
        self.inputs["lexicon"] = self.supplier.lexicon(train)
        return Draft("untranslated", None, *languages, translation.id)

    def compute(self, job: Job) -> Computed[ComputedUntranslated]:
        corpus = self.inputs["corpus"]
        job.progress("Finding non-translations", 0, None)
        words = corpora.word_counts(self.db, self.inputs["train"], "source")
        finder = Finder(
            lexicons.entries(self.db, self.inputs["lexicon"]), {w.lower() for w in words}
        )
        outputs = translations.rows(self.db, self.inputs["translation"], "tokens")
        lines = zip(sources(job, corpus), outputs, strict=True)
        with bulk.RowAppender(self.db, "non_translation", job.run) as rows:
            for line, (source, output) in enumerate(lines, 1):
                for found in finder.find(source.tokens, output["tokens"]):
                    rows.append({"line": line} | found._asdict())
        return Computed(job.reuse_key, corpus.lines, finder.summary())

    def describe(self, summary: ComputedUntranslated) -> UntranslatedSummary:
        corpus, train = self.inputs["corpus"].name, self.inputs["train"].name
        return {**summary, "translation": self.subject, "corpus": corpus, "train": train}
