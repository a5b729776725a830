"""`system train --engine phrase`."""

from collections.abc import Iterator

from copylab.errors import LabError
from copylab.pairs import Segment
from copylab.records import PHRASE_PAIRS
from copylab.steps import tuning
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import require_fit, require_pairs, side_in
from copylab.steps.pairs import reader
from copylab.store.journal import Draft
from copylab.systems.interface import folder_digest
from copylab.systems.phrase import training
from copylab.systems.phrase.setup import Setup
from copylab_schemas.params import TrainSystem


class TrainPhraseStep(Step[TrainSystem]):
    libraries = tuning.LIBRARIES

    def prepare(self) -> Draft:
        params = self.params
        train, dev = (
            self.read("train", "corpus", params.train),
            self.read("dev", "corpus", params.dev),
        )
        languages = require_pairs(train, "training")
        require_pairs(dev, "tuning")
        require_fit(dev, train)
        if params.lm is not None:
            text = self.read("lm", "corpus", params.lm)
            self._lm_side = side_in(text, languages[1])
            if self._lm_side is None:
                raise LabError(
                    f"--lm {text.name!r} is {text.langs}, and has no {languages[1]} text."
                )
            if text.digest == dev.digest:
                raise LabError(
                    "--lm must not be the development set, or tuning would learn nothing."
                )
        self._setup = Setup(languages, params.casing or "tc", params.max_jump)
        return Draft("system", params.name, *languages)

    def settings(self) -> Summary:
        names = ["engine", "lm_order", "max_jump", "tuner", "seed"]
        names += [] if self.params.tuner == "none" else ["iterations", "tune_lines"]
        return {name: getattr(self.params, name) for name in names} | {"casing": self._setup.casing}

    def _monolingual(self, job: Job) -> Iterator[Segment]:
        if "lm" in self.inputs:
            for batch in job.pairs(self.inputs["lm"], "Reading the language model's text"):
                side = batch.source if self._lm_side == "source" else batch.target
                assert side is not None
                yield from side.segments()

    def compute(self, job: Job) -> Computed:
        params, folder = self.params, self.db.folder.system(job.run)
        summary = {"engine": params.engine, "links": PHRASE_PAIRS, "casing": self._setup.casing}
        facts = training.train(
            reader(job, self.inputs["train"]),
            self._monolingual(job),
            self._setup,
            folder,
            tuning.resources(job),
            job.progress,
            lm_order=params.lm_order,
            seed=params.seed,
        )
        if params.tuner != "none":
            facts |= tuning.tune(job, folder, self.inputs["dev"], params)
        return Computed(folder_digest(folder), 0, summary | facts)
