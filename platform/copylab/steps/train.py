"""`system train`."""

import logging
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from copylab.errors import LabError
from copylab.records import Result
from copylab.scoring import sacre
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import require_fit, require_pairs
from copylab.store import locks
from copylab.store.journal import Draft
from copylab.systems.interface import Resources, folder_digest
from copylab.systems.marian import logs, options, program, training
from copylab.systems.marian.preparation import Pair, Reader
from copylab_schemas.params import TrainSystem

log = logging.getLogger(__name__)

_LOWER_IS_BETTER = ("ce-mean-words", "ce-mean", "cross-entropy", "perplexity", "ce-sum")


def _reader(job: Job, corpus: Result) -> Reader:
    def read(task: str) -> Iterator[Pair]:
        for batch in job.pairs(corpus, task):
            assert batch.target is not None
            yield from zip(batch.source.segments(), batch.target.segments(), strict=True)

    return read


class TrainStep(Step[TrainSystem]):
    libraries = ("sacremoses", "subword-nmt", "sil-thot")

    def prepare(self) -> Draft:
        params = self.params
        train = self.read("train", "corpus", params.train)
        dev = self.read("dev", "corpus", params.dev)
        languages = require_pairs(train, "training")
        require_pairs(dev, "validation")
        require_fit(dev, train)
        parent = None
        if params.init is not None:
            system = self.read("init", "system", params.init)
            require_fit(train, system)
            parent = self.db.folder.system(system.data_id)
        self._recipe = training.plan(
            languages,
            preset=params.preset,
            merges=params.merges,
            updates=params.updates,
            guided=params.guided_alignment,
            overrides=params.marian_options,
            seed=params.seed,
            parent=parent,
        )
        self.programs["marian"] = program.version("train")
        return Draft("system", params.name, *languages)

    def settings(self) -> Summary:
        """What the parameters came to, so that a default counts as the value that it stands for."""
        recipe = self._recipe
        return {
            "engine": self.params.engine,
            "preset": recipe.preset,
            "merges": None if recipe.parent else recipe.merges,
            "guided_alignment": recipe.guided,
            "marian_flags": shlex.join(options.to_flags(dict(sorted(recipe.options.items())))),
            "seed": recipe.seed,
        }

    def compute(self, job: Job) -> Computed:
        work = self.db.folder.checkpoints(job.reuse_key)
        lock = self.db.folder.locks / work.name
        with locks.locked(lock, self.db.waiter("the checkpoints of the same training")):
            work.mkdir(exist_ok=True)
            resources = Resources(
                work, job.artifacts / "marian.log", job.workers, self.params.devices
            )
            stages = training.Training(self._recipe, resources, job.progress)
            try:
                computed = self._train(job, stages, self.db.folder.system(job.run))
            except LabError:
                if not stages.has_checkpoint:
                    shutil.rmtree(work)
                raise
            except KeyboardInterrupt:
                log.info("The same command will resume this training.")
                raise
            shutil.rmtree(work)
        return computed

    def _train(self, job: Job, stages: training.Training, folder: Path) -> Computed:
        recipe = self._recipe
        counts = stages.prepare(*(_reader(job, self.inputs[role]) for role in ("train", "dev")))
        history: dict[int, dict[str, float]] = defaultdict(dict)
        for update, values in stages.run(self._bleu):
            job.record(values, update)
            history[update] |= values
            if "valid_bleu" in values:
                log.info(_report(update, history[update]))
        setup = stages.finish(folder)
        summary = {
            "engine": self.params.engine,
            "architecture": setup.architecture,
            "preset": recipe.preset,
            "preprocessing": setup.preprocessing,
            "links": "guided attention" if recipe.guided else "raw attention",
            **counts,
            "updates": max(history, default=0),
            **self._best(history),
        }
        return Computed(folder_digest(folder), 0, summary)

    def _bleu(self, outputs: list[str], references: list[str]) -> float:
        return sacre.bleu(outputs, [references], self._recipe.languages[1])

    def _best(self, history: dict[int, dict[str, float]]) -> Summary:
        """The validation figures of the model that was kept."""
        metric = self._recipe.options["valid-metrics"][0]
        name, sign = logs.validation_name(metric), 1 if metric in _LOWER_IS_BETTER else -1
        validated = [update for update, values in history.items() if name in values]
        if not validated:
            return {}
        best = min(validated, key=lambda update: sign * history[update][name])
        figures = {key: history[best].get(key) for key in ("valid_loss", "valid_bleu")}
        return {"best_update": best} | {f"best_{key}": value for key, value in figures.items()}


def _report(update: int, values: dict[str, float]) -> str:
    loss = f"loss {values['valid_loss']:.3f}, " if "valid_loss" in values else ""
    return f"Update {update:,}: validation {loss}BLEU {values['valid_bleu']:.1f}"
