"""`system train`."""

import shutil

from copylab.errors import LabError
from copylab.model.records import Result
from copylab.runtime.sites import Needs
from copylab.scoring.sacre import Scorer
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import engine, mixtures, word_breaks
from copylab.steps.shared.making import Training, Workshop
from copylab.steps.shared.readers import readable
from copylab.steps.shared.requirements import require_fit, require_pairs, side_in
from copylab.store import results
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.systems import engines
from copylab.systems.interface import folder_digest
from copylab.systems.phrase.system import PhraseSystem
from copylab_schemas.params.systems import TrainSystem, weights_of
from copylab_schemas.summaries.corpus import CorpusSummary
from copylab_schemas.summaries.systems import SystemSummary


class TrainStep(Step[TrainSystem, SystemSummary]):
    version = 2  # a fine-tuning adds new characters to the vocabulary
    libraries = ("sacremoses", "sil-thot")

    @classmethod
    def check(cls, params: TrainSystem) -> None:
        engines.named(params.engine).check_training(params)

    @classmethod
    def figures(cls, params: TrainSystem, summary: SystemSummary) -> dict[str, float | None]:
        return {"best_valid_bleu": summary.get("best_valid_bleu")}

    @classmethod
    def needs(cls, db: Database, params: TrainSystem) -> Needs:
        names = [params.train, params.lm, *weights_of(params.mix)]
        found = (results.find(db, "corpus", name) for name in names if name)
        sizes = [corpus.summary_as(CorpusSummary) for corpus in found if corpus]
        tokens = sum(size["source_tokens"] + size["target_tokens"] for size in sizes)
        return engines.named(params.engine).training_needs(params, tokens)

    def prepare(self) -> Draft:
        params = self.params
        train = self.read("train", "corpus", params.train)
        dev = self.read("dev", "corpus", params.dev)
        self._languages = source, target = require_pairs(train, "training")
        require_pairs(dev, "--dev")
        require_fit(dev, train)
        self._mix = mixtures.parts(self.db, train, params.mix)
        self.inputs |= {f"mix-{at}": corpus for at, (corpus, _) in enumerate(self._mix, 1)}
        parent = None
        if params.init is not None:
            system = self.read("init", "system", params.init)
            require_fit(train, system)
            if system.summary_as(SystemSummary)["engine"] != params.engine:
                raise LabError(f"--init needs a Marian system, and {system.name!r} is not one.")
            parent = self.db.folder.system(system.data_id)
        if params.lm is not None:
            text = self.read("lm", "corpus", params.lm)
            if side_in(text, target) is None:
                raise LabError(f"--lm {text.name!r} is {text.langs}, and has no {target} text.")
            if text.digest == dev.digest:
                raise LabError(
                    "--lm must not be the development set, or tuning would learn nothing."
                )
        word_breaks.warn_of_unsplit(self)
        self._engine = engines.named(params.engine)
        self._plan = self._engine.plan_training(params, self._languages, parent)
        engine.depend_on(self, self._plan.files, self._plan.versions)
        return Draft("system", params.name, source, target)

    def settings(self) -> Settings:
        mix = {"mix_weights": [weight for _, weight in self._mix]} if self._mix else {}
        return {"engine": self.params.engine, **self._plan.settings, **mix}

    def still_holds(self, earlier: Result, version: int) -> bool:
        return True

    def describe(self, summary: SystemSummary) -> SystemSummary:
        if "mixture" not in summary:
            return summary
        corpora = [self.inputs["train"], *(corpus for corpus, _ in self._mix)]
        named = zip(corpora, summary["mixture"], strict=True)
        return {**summary, "mixture": [{**row, "corpus": corpus.name} for corpus, row in named]}

    def compute(self, job: Job) -> Computed[SystemSummary]:
        params, folder, target = self.params, self.db.folder, self._languages[1]
        if not issubclass(self._engine, PhraseSystem):  # which is tuned on the lab's own tokens
            Scorer.for_training(target).require_tokenizer()
        parent, text = self.inputs.get("init"), self.inputs.get("lm")
        training = Training(
            params,
            self._languages,
            self._plan.versions,
            Workshop.of(job, params.engine),
            folder.system(parent.data_id) if parent else None,
            folder.cache(parent.data_id if parent else job.run),
            readable(job, self.inputs["train"]),
            readable(job, self.inputs["dev"]),
            [(readable(job, corpus), weight) for corpus, weight in self._mix],
            (readable(job, text), int(side_in(text, target) == "target")) if text else None,
        )
        facts = job.host.run(training)
        summary: SystemSummary = {"engine": params.engine, "links": self._plan.links, **facts}
        return Computed(folder_digest(folder.system(job.run)), 0, summary)

    def tidy(self, job: Job) -> None:
        shutil.rmtree(self.db.folder.checkpoints(job.reuse_key), ignore_errors=True)
