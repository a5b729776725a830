"""`casing`."""

from contextlib import closing

from copylab.runtime.sites import Needs
from copylab.scoring import tokens
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared import engine, word_breaks
from copylab.steps.shared.outputs import sources
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import lineage
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.systems.output_casing import recased, require_truecasing
from copylab.text.casing import lowercase
from copylab.text.recasing import VARIANTS, Variant
from copylab_schemas.params.translations import ScoreCasing
from copylab_schemas.summaries.systems import SystemSummary
from copylab_schemas.summaries.translations import CasingScores, CasingSummary


class CasingStep(Step[ScoreCasing, CasingSummary, CasingScores]):
    libraries = engine.LIBRARIES

    @classmethod
    def needs(cls, db: Database, params: ScoreCasing) -> Needs:
        return engine.needs(db, params.system)

    def prepare(self) -> Draft:
        system = self.read("system", "system", self.params.system)
        corpus = self.read("corpus", "corpus", self.params.corpus)
        self._languages = require_pairs(corpus, "scoring")
        require_fit(corpus, system)
        self._tokenize = word_breaks.tokenizer(self, self._languages[1], like=corpus)
        self._engine = engine.Engine(self, system, self.params)
        self._truecasing = require_truecasing(self._engine.system, system)
        return Draft("casing", None, *self._languages, system.id)

    def compute(self, job: Job) -> Computed[CasingScores]:
        corpus, language = self.inputs["corpus"], self._languages[1]
        outputs = self._engine.translator_for(job)(sources(job, corpus))
        texts: dict[str, list[list[str]]] = {str(variant): [] for variant in VARIANTS}
        with closing(outputs):
            for line, (source, output) in enumerate(
                zip(sources(job, corpus), outputs, strict=True)
            ):
                job.progress("Translating", line, corpus.lines)
                for variant in VARIANTS:
                    cased = recased(self._truecasing, variant, source, output)
                    words = [*cased.words] if corpus.tokenized else self._tokenize(cased.text)
                    texts[str(variant)].append(words)
        batches = job.pairs(corpus, "Reading the references")
        references = [target.tokens for batch in batches for target in batch.sides[1].segments()]
        scores = {name: tokens.bleu(*tokens.numbered([t, references])) for name, t in texts.items()}
        lowered = (
            [[lowercase(token, language) for token in line] for line in text]
            for text in (texts[str(Variant())], references)
        )
        scores["lc"] = tokens.bleu(*tokens.numbered(lowered))
        summary: CasingScores = {"bleu": scores, "recase_input": self.params.recase_input}
        return Computed(job.reuse_key, corpus.lines, summary)

    def describe(self, summary: CasingScores) -> CasingSummary:
        system, corpus = self.inputs["system"], self.inputs["corpus"]
        return {
            **summary,
            "system": system.name,
            "corpus": corpus.name,
            "casing": system.summary_as(SystemSummary).get("casing", "tc"),
            "transductive": lineage.was_selected_for(self.db, system, corpus),
        }

    def metrics(self, summary: CasingSummary) -> dict[str, float]:
        return {f"bleu_{name.replace(' ', '_')}": bleu for name, bleu in summary["bleu"].items()}
