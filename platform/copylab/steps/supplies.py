"""Labels, tags, lexicons, scores and audits, made when first needed or outdated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

from copylab.model.pairs import SideName
from copylab.model.records import TAGS, Kind, Result, Run
from copylab.runtime.work import installed
from copylab.steps.registration import REGISTERED
from copylab.store import results, runs
from copylab.store.database import Database
from copylab.text.tagging.extent import Extent
from copylab_schemas.params.base import Params
from copylab_schemas.params.copies import Audit, LabelCopies, PartialAudit
from copylab_schemas.params.corpus import AlignCorpus, TagCorpus
from copylab_schemas.params.scores import Score
from copylab_schemas.summaries.copies import AuditSummary
from copylab_schemas.summaries.corpus import CorpusSummary, TagsSummary

STEP_VERSION = "step"  # its name among a run's versions, where it is recorded from 2 on
LARGE_TOKENS = 1_000_000  # from here on, only the sentences that are needed are tagged


@dataclass(frozen=True)
class Supplies:
    """Gives a step the results of other steps, and has those steps run if necessary."""

    db: Database
    run: Callable[[Params], Result]
    workers: int | None = None
    run_part: Callable[[Params, str, int, int], Result] | None = None

    def run_among(self, params: Params, verb: str, at: int, count: int) -> Result:
        """Run a step for one of `count` translations, and show the progress over all of them."""
        return self.run_part(params, verb, at, count) if self.run_part else self.run(params)

    def is_current(self, result: Result) -> bool:
        return _is_current(runs.numbered(self.db, result.run))

    def labels(self, corpus: Result) -> Result:
        return self._annotation("labels", corpus, LabelCopies(corpus.name))

    def lexicon(self, corpus: Result) -> Result:
        return self._annotation("lexicon", corpus, AlignCorpus(corpus.name, workers=self.workers))

    def _annotation(self, kind: Kind, corpus: Result, usual: Params) -> Result:
        """An outdated one is made again with the options that the user chose for it."""
        if not (made := results.latest(self.db, kind, corpus.id)):
            return self.run(usual)
        run = runs.numbered(self.db, made.run)
        return made if _is_current(run) else self.run(replace(usual, **_chosen(usual, run)))

    def scores(self, translations: Sequence[Result], options: Mapping[str, Any]) -> list[Result]:
        """Running each step would give the same, but this reads the lab only once."""
        contents = runs.contents(self.db)

        def score(at: int, translation: Result) -> Result:
            wanted, made = Score(translation.name, **options), contents.latest("score", translation)
            run = made and contents.run(made.run)
            fits = run and _chosen(wanted, run) == wanted.without_defaults(wanted.essential())
            if made and run and fits and _is_current(run):
                return made
            return self.run_among(wanted, "Scoring", at, len(translations))

        return list(starmap(score, enumerate(translations)))

    def audits(self, translations: Sequence[Result], train: str | None) -> list[Result]:
        """Partial audits, which take a fraction of the time. None hides a whole one, though."""
        contents = runs.contents(self.db)

        def is_usual(made: Result) -> bool:
            run, given = contents.run(made.run), contents.input(made, "train")
            is_plain = run and not _chosen(Audit(made.name), run) and _is_current(run)
            has_list = run and any(one["role"] == "expect" for one in run.inputs)
            return bool(is_plain and not has_list) and (given.name if given else None) == train

        def audit(at: int, translation: Result) -> Result:
            every = [one for one in contents.of_kind("audit") if one.parent_id == translation.id]
            wanted: Audit = PartialAudit(translation.name, train=train)
            if every and not _is_partial(every[-1]) and is_usual(every[-1]):
                if earlier := [a for a in every if _is_partial(a) and is_usual(a)]:
                    return earlier[-1]  # so that the ranking is reused
                wanted = Audit(translation.name, train=train)
            return self.run_among(wanted, "Auditing", at, len(translations))

        return list(starmap(audit, enumerate(translations)))

    def tags(
        self,
        corpus: Result,
        side: SideName,
        *,
        extent: Extent | None = None,
        like: Result | None = None,
    ) -> Result:
        """Return tags for at least `extent`. New tags are made by the tagger that `like` has."""
        extent, made = extent or Extent(), results.latest(self.db, TAGS[side], corpus.id)
        model = made or (like and results.latest(self.db, TAGS[side], like.id))
        earlier = model.summary_as(TagsSummary) if model else None
        imported = earlier and earlier["tagger"] == "conllu"  # which only the user can do again
        if made and earlier:
            tagged = Extent(**earlier["extent"])
            if tagged.covers(extent) and (imported or self.is_current(made)):
                return made
            extent = extent.union(tagged)
        size = corpus.summary_as(CorpusSummary)
        if size["source_tokens" if side == "source" else "target_tokens"] < LARGE_TOKENS:
            extent = Extent()
        options = extent._asdict()
        if earlier and not imported:
            options |= {"tagger": earlier["tagger"], "model": earlier["model"]}
        return self.run(TagCorpus(corpus.name, side=side, workers=self.workers, **options))


def tags_in_part(db: Database) -> bool:
    """Whether the lab has a corpus so large that steps ask for only some of its tags."""
    sizes = (
        one.summary_as(CorpusSummary) for one in runs.contents(db).of_kind("corpus", "selection")
    )
    return any(max(s["source_tokens"], s["target_tokens"]) >= LARGE_TOKENS for s in sizes)


def _is_current(run: Run) -> bool:
    """Whether the run's step, and each library that it used, still has the same version."""
    then = {STEP_VERSION: "1"} | run.libraries
    now = {name: installed(name) for name in then.keys() - {"python", "copylab"}}
    now[STEP_VERSION] = str(REGISTERED[run.step].load().version)
    return all(version in (None, then[name]) for name, version in now.items())


def _chosen(params: Params, run: Run) -> dict[str, Any]:
    """The options of a run that shaped its result and were not at their defaults."""
    essential = params.essential()
    return params.without_defaults({k: v for k, v in run.parameters.items() if k in essential})


def _is_partial(audit: Result) -> bool:
    return audit.summary_as(AuditSummary).get("partial", False)
