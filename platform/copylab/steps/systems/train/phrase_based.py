"""`system train --engine phrase` and `--engine moses`."""

from collections.abc import Iterator
from functools import partial

from copylab.errors import LabError
from copylab.model.pairs import Segment
from copylab.model.records import PHRASE_PAIRS
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared import weights
from copylab.steps.shared.requirements import require_fit, require_pairs, side_in
from copylab.steps.shared.training_pairs import reader
from copylab.store.journal import Draft
from copylab.systems.interface import folder_digest
from copylab.systems.moses import programs
from copylab.systems.moses import training as moses
from copylab.systems.phrase import training as thot
from copylab.systems.phrase.setup import Setup
from copylab_schemas.params.systems import TrainSystem

_LM_ORDER = {"phrase": 4, "moses": 6}
_MAX_JUMP = {"phrase": 0, "moses": 6}


class TrainPhraseStep(Step[TrainSystem]):
    libraries = weights.LIBRARIES

    @classmethod
    def check(cls, params: TrainSystem) -> None:
        if params.engine == "moses":
            programs.require(*programs.ALL)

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
        if params.engine == "moses":
            self.programs |= programs.versions(programs.DECODER, "mgiza", "lmplz")
        jump = _MAX_JUMP[params.engine] if params.max_jump is None else params.max_jump
        self._setup = Setup(languages, params.casing or "tc", jump)
        self._lm_order = params.lm_order or _LM_ORDER[params.engine]
        return Draft("system", params.name, *languages)

    def settings(self) -> Summary:
        names = ["engine", "tuner", "seed"] + ["pop_limit"] * (self.params.engine == "moses")
        names += [] if self.params.tuner == "none" else ["iterations", "tune_lines"]
        return {name: getattr(self.params, name) for name in names} | {
            "casing": self._setup.casing,
            "max_jump": self._setup.max_jump,
            "lm_order": self._lm_order,
        }

    def _monolingual(self, job: Job) -> Iterator[Segment]:
        if "lm" in self.inputs:
            for batch in job.pairs(self.inputs["lm"], "Reading the language model's text"):
                side = batch.source if self._lm_side == "source" else batch.target
                assert side is not None
                yield from side.segments()

    def compute(self, job: Job) -> Computed:
        params, folder = self.params, self.db.folder.system(job.run)
        summary = {"engine": params.engine, "links": PHRASE_PAIRS, "casing": self._setup.casing}
        with_moses = partial(moses.train, pop_limit=params.pop_limit)
        facts = (with_moses if params.engine == "moses" else thot.train)(
            reader(job, self.inputs["train"]),
            self._monolingual(job),
            self._setup,
            folder,
            weights.resources(job, params.engine),
            job.progress,
            lm_order=self._lm_order,
            seed=params.seed,
        )
        if params.tuner != "none":
            facts |= weights.tune(job, params.engine, self.inputs["dev"], params)
        return Computed(folder_digest(folder), 0, summary | facts)
