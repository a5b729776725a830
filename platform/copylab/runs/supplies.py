"""Labels, tags, lexicons and scores, made when a step first needs them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from copylab.model.pairs import SideName
from copylab.model.records import TAGS, Result
from copylab.store import results
from copylab.store.database import Database
from copylab.text.tagging.extent import Extent
from copylab_schemas.params.base import Params
from copylab_schemas.params.copies import LabelCopies
from copylab_schemas.params.corpus import AlignCorpus, TagCorpus
from copylab_schemas.params.scores import Score

LARGE_TOKENS = 1_000_000  # from here on, only the sentences that are needed are tagged


@dataclass(frozen=True)
class Supplies:
    db: Database
    run: Callable[[Params], Result]
    workers: int | None = None

    def labels(self, corpus: Result) -> Result:
        return results.latest(self.db, "labels", corpus.id) or self.run(LabelCopies(corpus.name))

    def lexicon(self, corpus: Result) -> Result:
        made = results.latest(self.db, "lexicon", corpus.id)
        return made or self.run(AlignCorpus(corpus.name, workers=self.workers))

    def scores(self, translations: Sequence[Result], options: Mapping[str, Any]) -> list[Result]:
        latest = {score.parent_id: score for score in results.of_kind(self.db, "score")}
        version = f"version:{metadata.version('sacrebleu')}"

        def score(translation: Result) -> Result:
            made = latest.get(translation.id)
            fits = (
                made
                and made.summary["options"] == options
                and made.summary["signature"].endswith(version)
            )
            return made if made and fits else self.run(Score(translation.name, **options))

        return list(map(score, translations))

    def tags(
        self,
        corpus: Result,
        side: SideName,
        *,
        extent: Extent | None = None,
        like: Result | None = None,
    ) -> Result:
        extent, made = extent or Extent(), results.latest(self.db, TAGS[side], corpus.id)
        if made:
            tagged = Extent(**made.summary["extent"])
            if tagged.covers(extent):
                return made
            extent = extent.union(tagged)
        if corpus.summary[f"{side}_tokens"] < LARGE_TOKENS:
            extent = Extent()
        model = made or (like and results.latest(self.db, TAGS[side], like.id))
        usable = model and model.summary["tagger"] != "conllu"
        tagger = {name: model.summary[name] for name in ("tagger", "model") if model and usable}
        return self.run(
            TagCorpus(corpus.name, side=side, workers=self.workers, **tagger, **extent._asdict())
        )
