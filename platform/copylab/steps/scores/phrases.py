"""`suite phrases`."""

import logging
from collections.abc import Iterator

from copylab.corpus.files import read_lines
from copylab.errors import some
from copylab.scoring import phrases
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared.requirements import require_pairs
from copylab.store import results, translations
from copylab.store.journal import Draft
from copylab.text import terminology
from copylab_schemas.params.scores import CountPhrases
from copylab_schemas.summaries.scores import ComputedPhrases, PhrasesSummary

log = logging.getLogger(__name__)


class PhrasesStep(Step[CountPhrases, PhrasesSummary, ComputedPhrases]):
    @classmethod
    def figures(cls, params: CountPhrases, summary: PhrasesSummary) -> dict[str, float | None]:
        return {"f1": summary["f1"]}

    def prepare(self) -> Draft:
        params = self.params
        translation = self.read("translation", "translation", params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        lines = read_lines(self.open("phrases", params.list), params.encoding)
        self._phrases = terminology.read(lines, params.list)
        if not all(phrase.term for phrase in self._phrases):
            require_pairs(corpus, "a phrase without a source term")
        self._languages = corpus.source_language, translation.target_language or "und"
        return Draft("phrases", None, *self._languages, translation.id)

    def compute(self, job: Job) -> Computed[ComputedPhrases]:
        corpus = self.inputs["corpus"]

        def lines() -> Iterator[tuple[str, str, str]]:
            outputs = translations.texts(self.db, self.inputs["translation"])
            for batch in job.pairs(corpus, "Counting phrases"):
                references = batch.target.texts if batch.target else [""] * len(batch)
                yield from zip(batch.source.texts, references, outputs, strict=False)

        summary = phrases.count(self._phrases, lines(), self._languages, self.params.ignore_case)
        absent = [r["phrase"] for r in summary["phrases"] if not (r["expected"] or r["term"])]
        if absent:
            log.warning("These phrases never occur in the reference: %s.", some(absent))
        elif not summary["expected"]:
            log.warning("No term occurs in the source. Each line must start with the source term.")
        return Computed(job.reuse_key, corpus.lines, summary)

    def describe(self, summary: ComputedPhrases) -> PhrasesSummary:
        return {**summary, "translation": self.subject, "corpus": self.inputs["corpus"].name}
