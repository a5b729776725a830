"""`system train`, with Marian."""

import logging
import shlex
import shutil
from contextlib import closing

from copylab.errors import LabError
from copylab.runtime.work import available_cores
from copylab.scoring.sacre import Scorer
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.steps.shared.training_pairs import reader
from copylab.store.journal import Draft
from copylab.systems.interface import Resources, folder_digest
from copylab.systems.marian import options, program
from copylab.systems.marian.recipe import plan
from copylab.systems.marian.training import Training
from copylab_schemas.params.systems import TrainSystem

log = logging.getLogger(__name__)


class TrainStep(Step[TrainSystem]):
    libraries = ("sacremoses", "subword-nmt", "sil-thot")

    @classmethod
    def chosen_for(cls, params: TrainSystem) -> type[Step[TrainSystem]]:
        from copylab.steps.systems.train.phrase_based import TrainPhraseStep

        return cls if params.engine == "marian" else TrainPhraseStep

    @classmethod
    def check(cls, params: TrainSystem) -> None:
        program.command("train")
        options.for_training(params.marian_options)

    @classmethod
    def figures(cls, params: TrainSystem, summary: Summary) -> dict[str, float | None]:
        return {"best_valid_bleu": summary.get("best_valid_bleu")}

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
            if system.summary["engine"] != params.engine:
                raise LabError(
                    f"{system.name!r} is no Marian system, so it cannot be fine-tuned here."
                )
            parent = self.db.folder.system(system.data_id)
        self._recipe = plan(
            languages,
            preset=params.preset,
            merges=params.merges,
            casing=params.casing,
            updates=params.updates,
            guided=params.guided_alignment,
            overrides=params.marian_options,
            seed=params.seed,
            parent=parent,
        )
        for role, path in options.files_read(params.marian_options).items():
            self.open(role, path)
        self.programs["marian"] = program.version("train")
        return Draft("system", params.name, *languages)

    def settings(self) -> Summary:
        """What the parameters came to, so that a default counts as the value that it stands for."""
        recipe, params = self._recipe, self.params
        gpus = recipe.options.get("devices") or (params.devices or "").replace(",", " ").split()
        devices = len(gpus) or params.workers or available_cores()
        return {
            "engine": self.params.engine,
            "preset": recipe.preset,
            "merges": None if recipe.parent else recipe.merges,
            "casing": recipe.casing,
            "guided_alignment": recipe.guided,
            "marian_flags": shlex.join(options.to_flags(dict(sorted(recipe.options.items())))),
            "seed": recipe.seed,
            "batches_an_update": devices if recipe.batch_grows_with_devices else 1,
        }

    def compute(self, job: Job) -> Computed:
        work, folder = self.db.folder.checkpoints(job.reuse_key), self.db.folder.system(job.run)
        work.mkdir(exist_ok=True)
        resources = Resources(work, job.artifacts / "marian.log", job.workers, self.params.devices)
        training = Training(self._recipe, resources, job.progress)
        try:
            pairs = training.prepare(*(reader(job, self.inputs[role]) for role in ("train", "dev")))
            with closing(training.run(self._bleu)) as measurements:
                for update, values in measurements:
                    job.record(values, update)
        except LabError:
            if not training.has_checkpoint:
                shutil.rmtree(work)
            raise
        except KeyboardInterrupt:
            log.info("The same command will resume this training.")
            raise
        links = "guided attention" if self._recipe.guided else "raw attention"
        summary = {"engine": self.params.engine, "preset": self._recipe.preset, "links": links}
        summary |= pairs | training.finish(folder)
        return Computed(folder_digest(folder), 0, summary)

    def tidy(self, job: Job) -> None:
        shutil.rmtree(self.db.folder.checkpoints(job.reuse_key), ignore_errors=True)

    def _bleu(self, outputs: list[str], references: list[str]) -> float:
        return Scorer(self._recipe.languages[1]).bleu(outputs, [references])
