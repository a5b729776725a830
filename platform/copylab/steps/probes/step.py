"""What all probes share: the budget, translating, resuming, storing and the dry run."""

import hashlib
import logging
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from copylab.copying.outcomes import Outcome
from copylab.copying.probes import Observation, Tally, Trial
from copylab.errors import LabError
from copylab.model.pairs import Segment
from copylab.runtime.sites import Needs
from copylab.runtime.work import SERIAL, batched
from copylab.steps.base import Computed, Job, Step
from copylab.steps.probes.outputs import resumed_runs, seconds_a_sentence
from copylab.steps.shared import engine
from copylab.steps.shared.answers import AnswerTally, with_nothing_spent
from copylab.steps.shared.cached import CachedTranslator, uncached
from copylab.steps.shared.outputs import split
from copylab.store import bulk
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.systems.batches import Key
from copylab.systems.cache import Cache
from copylab.systems.interface import Output
from copylab.systems.token_estimate import TokenEstimate
from copylab_schemas.params.probes import Probe
from copylab_schemas.summaries.probes import DryRun, ProbeSize, ProbeSummary, SharesSummary
from copylab_schemas.summaries.systems import SystemSummary

log = logging.getLogger(__name__)

_CHUNK = 10_000  # sentences in memory, and in one start of the engine
_MANY = 100_000
_PROGRESS_SENTENCES = 20
_LOOKED_AT, _EXAMPLES = 5_000, 3  # sentences, in a dry run

_Params = TypeVar("_Params", bound=Probe)
_Summary = TypeVar("_Summary", bound=ProbeSummary)


class Design(NamedTuple):
    languages: tuple[str, str]
    sentences: int  # without --budget
    contexts: int  # these two are the limits of `Trial.place`
    words: int


class ProbeStep(Step[_Params, _Summary, _Summary]):
    """A kind of probe implements the four abstract methods. `SharesProbe` leaves only three."""

    libraries: ClassVar[tuple[str, ...]] = engine.LIBRARIES
    together: ClassVar[int] = 1  # trials come in sets of this size, which --budget does not split

    @abstractmethod
    def design(self) -> Design:
        """Read the probe's inputs, and say how large it is."""

    @abstractmethod
    def trials(self) -> Iterator[Trial]:
        """The sentences to try. --budget takes the first N, so they should be a fair sample."""

    @abstractmethod
    def outcome(self, trial: Trial, output: Output) -> Outcome: ...

    @abstractmethod
    def findings(self, tally: Tally, common: ProbeSummary) -> _Summary:
        """The summary: `common`, and what the counts show."""

    def groups(self, seen: Observation) -> Sequence[Hashable]:
        """The groups of the tally in which a sentence is counted."""
        return [seen.trial.category]

    def likely_sentences(self, taken: int) -> int:
        """Estimate the number of trials, after the first `taken` have been made."""
        return self._design.sentences

    @classmethod
    def needs(cls, db: Database, params: _Params) -> Needs:
        return engine.needs(db, params.system)

    def prepare(self) -> Draft:
        system = self.read("system", "system", self.params.system)
        self._engine = engine.Engine(self, system, self.params)
        self._design = self.design()
        return Draft("probe", self.params.name, *self._design.languages)

    def _sample(self) -> Iterator[Trial]:
        budget = self.params.budget
        return islice(self.trials(), budget and budget - budget % self.together)

    def _cache(self, run: int) -> Cache:
        trusted = None if self.reusable else {run, *resumed_runs(self.db, self.params)}
        return self._engine.cache(trusted)

    def _size(self, sentences: int) -> ProbeSize:
        return {
            "probe": self.params.step.split()[-1],
            "system": self.inputs["system"].name,
            "links": self.inputs["system"].summary_as(SystemSummary)["links"],
            "contexts": self._design.contexts,
            "words": self._design.words,
            "grid": self._design.sentences,
            "sentences": sentences,
        }

    def preview(self, workers: int) -> DryRun:
        """Count the sentences until the cached outputs end, and extrapolate from there."""
        self.db.folder.work.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.db.folder.work) as scratch:
            translate = self._engine.translator(Path(scratch), self.db.folder.work, workers, SERIAL)
            cache, taken, total, new = self._cache(0), 0, 0, dict[Key, Segment]()
            for trials in batched(self._sample(), _LOOKED_AT):
                new |= uncached(cache, translate.system, (trial.segment for trial in trials))
                total = taken = taken + len(trials)
                if len(new) >= _LOOKED_AT / 2 and len(trials) == _LOOKED_AT:
                    limit = self.params.budget or self._design.sentences
                    total = min(self.likely_sentences(taken), limit)
                    break
            pace = seconds_a_sentence(translate, cache, list(new.values()))
        to_translate = len(new) + max(total - taken, 0)
        tokens = TokenEstimate(translate.system, self._design.languages)
        tokens.add(new.values())
        return {
            **self._size(total),
            **tokens.preview(to_translate / max(len(new), 1)),
            "to_translate": to_translate,
            "seconds": None if pace is None else pace * to_translate,
            "examples": [trial.segment.text for trial in islice(self._sample(), _EXAMPLES)],
        }

    def compute(self, job: Job) -> Computed[_Summary]:
        params, design, digest, line = self.params, self._design, hashlib.sha256(), 0
        total = min(params.budget or design.sentences, design.sentences)
        if params.budget is None and total > _MANY:
            log.info("The whole grid has %s sentences. --budget N takes a sample.", f"{total:,}")
        translate, answers = self._engine.translator_for(job), AnswerTally(job.record)
        translator = CachedTranslator(translate, self._cache(job.run), job.run, answers)
        tally = Tally(design.contexts, design.words, params.resamples, params.seed)

        def progress(done: int) -> None:
            job.progress("Probing", line + done, total)

        try:
            with answers, bulk.RowAppender(self.db, "probe_item", job.run) as rows:
                for trials in batched(self._sample(), _CHUNK):
                    for seen in self._observe(trials, translator, progress):
                        line += 1
                        for group in self.groups(seen):
                            tally.add(group, seen)
                        rows.append(_row(line, seen))
                        digest.update(f"{seen.trial.segment.text}\n{seen.output}\n".encode())
        except (KeyboardInterrupt, LabError):
            if translator.translated:
                log.info("The outputs so far are saved. The same command will resume this probe.")
            raise
        if not line:
            raise LabError(
                "No word fits into any template. Each template has the word already, or the "
                "tokenizer splits it differently there."
            )
        self._engine.warn_of_cropping(translator.cropped, "sentence")
        answers.warn("sentence")
        job.progress("Resampling", 0, None)
        summary = self.findings(
            tally, {**self._size(line), **answers.summary(), "translated": translator.translated}
        )
        return Computed(digest.hexdigest(), line, summary)

    def _observe(
        self, trials: Sequence[Trial], translator: CachedTranslator, progress: Callable[[int], None]
    ) -> list[Observation]:
        """Each output is judged as it arrives, while the engine works on the next."""
        found: dict[int, Observation] = {}
        progress(0)
        with closing(translator.outputs([trial.segment for trial in trials])) as outputs:
            for at, output in outputs:
                trial, outcome = trials[at], self.outcome(trials[at], output)
                found[at] = Observation(trial, output.text, outcome, _subwords(trial, output))
                if len(found) % _PROGRESS_SENTENCES == 0:
                    progress(len(found))
        return [found[at] for at in range(len(trials))]

    def describe(self, summary: _Summary) -> _Summary:
        described = with_nothing_spent(summary) if self.is_stored else summary.copy()
        described["system"] = self.inputs["system"].name
        return described


class SharesProbe(ProbeStep[_Params, SharesSummary]):
    """A probe that only needs each category's share of copies. `reports.probes.shares` shows it."""

    @classmethod
    def figures(cls, params: _Params, summary: SharesSummary) -> dict[str, float | None]:
        return {f"share/{row['category']}": row["share"] for row in summary["categories"]}

    def findings(self, tally: Tally, common: ProbeSummary) -> SharesSummary:
        names = sorted(map(str, tally.tables))
        return {**common, "categories": [tally.category(name, name) for name in names]}

    def metrics(self, summary: SharesSummary) -> dict[str, float]:
        shares = {f"share_{row['category']}": row["share"] for row in summary["categories"]}
        return super().metrics(summary) | shares


def _subwords(trial: Trial, output: Output) -> int | None:
    if trial.slot is None or not output.subwords:
        return None
    source = split(trial.segment.tokens, output.subwords[0])
    slot = range(trial.slot, trial.slot + trial.width)
    return sum(len(source.subwords_by_token.get(token, ())) for token in slot) or None


def _row(line: int, seen: Observation) -> dict[str, object]:
    row = seen.trial._asdict() | seen.outcome._asdict()
    del row["place"], row["slot"], row["width"]
    source = row.pop("segment").text
    return row | {"line": line, "source": source, "output": seen.output, "subwords": seen.subwords}
