"""Labels, tags and lexicons, made when a step first needs them."""

from collections.abc import Callable
from dataclasses import dataclass

from copylab.pairs import SideName
from copylab.records import TAGS, Result
from copylab.store import results
from copylab.store.database import Database
from copylab_schemas.params import AlignCorpus, LabelCopies, Params, TagCorpus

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

    def tags(
        self,
        corpus: Result,
        side: SideName,
        *,
        contexts: tuple[int, int] | None = None,
        like: Result | None = None,
    ) -> Result:
        kind = TAGS[side]
        made = results.latest(self.db, kind, corpus.id)
        if made and made.summary["min_seen"] is None:
            return made
        if made and contexts:
            covered = made.summary["min_seen"], made.summary["min_types"]
            contexts = min(covered[0], contexts[0]), min(covered[1], contexts[1])
            if contexts == covered:
                return made
        large = corpus.summary[f"{side}_tokens"] >= LARGE_TOKENS
        min_seen, min_types = contexts if contexts and large else (None, 1)
        model = made or (like and results.latest(self.db, kind, like.id))
        tagger = model.summary if model and model.summary["tagger"] != "conllu" else {}
        return self.run(
            TagCorpus(
                corpus.name,
                side=side,
                tagger=tagger.get("tagger"),
                model=tagger.get("model"),
                min_seen=min_seen,
                min_types=min_types,
                workers=self.workers,
            )
        )
