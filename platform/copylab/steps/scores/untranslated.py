"""`suite untranslated`."""

from copylab.scoring.untranslated import Finder
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared.outputs import sources
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import bulk, corpora, lexicons, results, translations
from copylab.store.journal import Draft
from copylab_schemas.params.scores import FindUntranslated


class UntranslatedStep(Step[FindUntranslated]):
    views_show_latest = True

    @classmethod
    def figures(cls, params: FindUntranslated, summary: Summary) -> dict[str, float | None]:
        return {"clean_share": summary["clean_share"]}

    def prepare(self) -> Draft:
        translation = self.read("translation", "translation", self.params.translation)
        self.inputs["corpus"] = results.parent_of(self.db, translation)
        train = self.read("train", "corpus", self.params.train)
        languages = require_pairs(train, "--train")
        require_fit(train, translation)
        self.inputs["lexicon"] = self.supplier.lexicon(train)
        return Draft("untranslated", None, *languages, translation.id)

    def compute(self, job: Job) -> Computed:
        corpus = self.inputs["corpus"]
        job.progress("Finding non-translations", 0, None)
        known = {
            word.lower() for word in corpora.word_counts(self.db, self.inputs["train"], "source")
        }
        finder = Finder(lexicons.entries(self.db, self.inputs["lexicon"]), known)
        outputs = translations.rows(self.db, self.inputs["translation"], "tokens")
        with bulk.RowAppender(self.db, "non_translation", job.run) as rows:
            for line, (source, output) in enumerate(
                zip(sources(job, corpus), outputs, strict=True), 1
            ):
                for found in finder.find(source.tokens, output["tokens"]):
                    rows.append({"line": line} | found._asdict())
        return Computed(job.reuse_key, corpus.lines, finder.summary())

    def describe(self, summary: Summary) -> Summary:
        return summary | {
            role: self.inputs[role].name for role in ("translation", "corpus", "train")
        }
