"""`system tune`."""

import shutil

from copylab.errors import LabError
from copylab.runtime.sites import Needs
from copylab.steps.base import Computed, Job, Step
from copylab.steps.shared import engine
from copylab.steps.shared.making import Tuning, Workshop
from copylab.steps.shared.readers import readable
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import lineage
from copylab.store.database import Database
from copylab.store.journal import Draft
from copylab.systems.interface import folder_digest
from copylab.systems.phrase.system import PhraseSystem
from copylab_schemas.params.systems import TuneSystem
from copylab_schemas.summaries.systems import SystemSummary


class TuneStep(Step[TuneSystem, SystemSummary]):
    libraries = ("sacremoses", "sil-thot", "scikit-learn")

    @classmethod
    def figures(cls, params: TuneSystem, summary: SystemSummary) -> dict[str, float | None]:
        return {"best_valid_bleu": summary.get("best_valid_bleu")}

    @classmethod
    def needs(cls, db: Database, params: TuneSystem) -> Needs:
        return engine.needs(db, params.system)

    def prepare(self) -> Draft:
        params = self.params
        system = self.read("system", "system", params.system)
        loaded = engine.stored(self.db, system).load()
        if not isinstance(loaded, PhraseSystem):
            raise LabError(
                f"{system.name!r} is not phrase-based, so it has no weights to tune. To fine-tune "
                "a Marian system, give it to `system train` as --init."
            )
        dev = self.read("dev", "corpus", params.dev)
        require_pairs(dev, "tuning")
        require_fit(dev, system)
        # As for any trained system, the first input is its training corpus.
        if (earlier := lineage.inputs_of(self.db, system)) and earlier[0].kind != "system":
            self.inputs = {"train": earlier[0]} | self.inputs
        loaded.require_tunable()
        self._engine = type(loaded)
        self.programs |= loaded.versions()
        return Draft("system", params.name, system.source_language, system.target_language)

    def compute(self, job: Job) -> Computed[SystemSummary]:
        system, dev = self.inputs["system"], readable(job, self.inputs["dev"])
        summary = system.summary_as(SystemSummary).copy()
        summary.pop("trial", None)
        workshop, parent = (
            Workshop.of(job, summary["engine"]),
            self.db.folder.system(system.data_id),
        )
        tuning = Tuning(self.params, self._engine, self.programs, workshop, parent, dev)
        tuned = job.host.run(tuning)
        return Computed(folder_digest(workshop.system), 0, {**summary, **tuned})

    def tidy(self, job: Job) -> None:
        shutil.rmtree(self.db.folder.checkpoints(job.reuse_key), ignore_errors=True)
