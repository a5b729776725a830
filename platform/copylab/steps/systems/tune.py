"""`system tune`."""

import shutil

from copylab.errors import LabError
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.shared import weights
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import lineage
from copylab.store.journal import Draft
from copylab.systems.engines import PHRASE_BASED
from copylab.systems.interface import folder_digest
from copylab_schemas.params.systems import TuneSystem


class TuneStep(Step[TuneSystem]):
    libraries = weights.LIBRARIES

    @classmethod
    def figures(cls, params: TuneSystem, summary: Summary) -> dict[str, float | None]:
        return {"best_valid_bleu": summary.get("best_valid_bleu")}

    def prepare(self) -> Draft:
        params = self.params
        system = self.read("system", "system", params.system)
        if (engine := system.summary["engine"]) not in PHRASE_BASED:
            raise LabError(
                f"{system.name!r} is not phrase-based, so it has no weights to tune. To fine-tune "
                "a Marian system, give it to `system train` as --init."
            )
        dev = self.read("dev", "corpus", params.dev)
        require_pairs(dev, "tuning")
        require_fit(dev, system)
        # As for any trained system, the first input is what it has learnt from.
        if (earlier := lineage.inputs_of(self.db, system)) and earlier[0].kind != "system":
            self.inputs = {"train": earlier[0]} | self.inputs
        loaded = PHRASE_BASED[engine](self.db.folder.system(system.data_id))
        loaded.require_tunable()
        self.programs |= loaded.versions()
        return Draft("system", params.name, system.source_language, system.target_language)

    def compute(self, job: Job) -> Computed:
        system, folder = self.inputs["system"], self.db.folder.system(job.run)
        shutil.copytree(self.db.folder.system(system.data_id), folder)
        tuned = weights.tune(job, system.summary["engine"], self.inputs["dev"], self.params)
        kept = {key: value for key, value in system.summary.items() if key != "trial"}
        return Computed(folder_digest(folder), 0, kept | tuned)
