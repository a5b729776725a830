"""Training and tuning, as work that any machine can do if it sees the lab's folder."""

import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from copylab.runtime.sites import Site
from copylab.runtime.work import require_same_versions
from copylab.scoring.sacre import Scorer
from copylab.steps.shared.readers import Readable
from copylab.systems import engines
from copylab.systems.interface import Languages, Resources, TrainingJob
from copylab.systems.phrase.system import PhraseSystem
from copylab.systems.training import Part
from copylab.tuning import weights
from copylab_schemas.params.systems import TrainSystem, TuneSystem
from copylab_schemas.summaries.systems import SystemFacts

if TYPE_CHECKING:
    from copylab.steps.base import Job

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workshop:
    """Where a system is made."""

    system: Path
    checkpoints: Path
    scratch: Path
    log: Path

    @classmethod
    def of(cls, job: "Job", engine: str) -> Self:
        folder, log = job.db.folder, job.artifacts / f"{engine}.log"
        return cls(folder.system(job.run), folder.checkpoints(job.reuse_key), job.scratch, log)

    @contextmanager
    def opened(self, site: Site) -> Iterator[Resources]:
        shutil.rmtree(self.system, ignore_errors=True)  # a worker that died may have begun it
        try:
            yield Resources(self.scratch, self.log, site.workers, site.devices)
        except KeyboardInterrupt:
            shutil.rmtree(self.system, ignore_errors=True)
            if self.checkpoints.exists():
                log.info("The same command will resume this training.")
            raise


@dataclass(frozen=True)
class Training:
    params: TrainSystem
    languages: Languages
    versions: Mapping[str, str]  # of the engine's programs, on the command's machine
    workshop: Workshop
    parent: Path | None
    cache: Path
    train: Readable
    dev: Readable
    mix: Sequence[tuple[Readable, float]]
    monolingual: tuple[Readable, int] | None  # with the index of its side

    def __call__(self, site: Site) -> SystemFacts:
        params, workshop, progress = self.params, self.workshop, site.progress
        engine = engines.named(params.engine)
        plan = engine.plan_training(params, self.languages, self.parent)
        require_same_versions(self.versions, plan.versions)
        text, task = self.monolingual, "Reading the language model's text"
        with workshop.opened(site) as resources:
            job = TrainingJob(
                self.train.reader(progress),
                self.dev.reader(progress),
                text[0].side(text[1], progress, task) if text else (),
                resources,
                workshop.checkpoints,
                progress,
                site.record,
                self._bleu,
                self.cache,
                [Part(f"--mix {c.name}", c.reader(progress), weight) for c, weight in self.mix],
            )
            facts = plan.write(workshop.system, job)
            system = engine.from_folder(workshop.system)
            if isinstance(system, PhraseSystem) and params.tuner != "none":
                facts |= weights.tune(system, job.dev, params, resources, job.checkpoints, site)
        return facts

    def _bleu(self, outputs: list[str], references: list[str]) -> float:
        return Scorer.for_training(self.languages[1]).bleu(outputs, [references])


@dataclass(frozen=True)
class Tuning:
    params: TuneSystem
    engine: type[PhraseSystem]
    versions: Mapping[str, str]
    workshop: Workshop
    parent: Path
    dev: Readable

    def __call__(self, site: Site) -> SystemFacts:
        workshop, dev = self.workshop, self.dev.reader(site.progress)
        with workshop.opened(site) as resources:
            system = self.engine.from_folder(shutil.copytree(self.parent, workshop.system))
            require_same_versions(self.versions, system.versions())
            return weights.tune(system, dev, self.params, resources, workshop.checkpoints, site)
