"""`system tune`."""

import shutil

from copylab.errors import LabError
from copylab.steps import tuning
from copylab.steps.base import Computed, Job, Step
from copylab.steps.checks import require_fit, require_pairs
from copylab.store import lineage
from copylab.store.journal import Draft
from copylab.systems.interface import folder_digest
from copylab_schemas.params import TuneSystem


class TuneStep(Step[TuneSystem]):
    libraries = tuning.LIBRARIES

    def prepare(self) -> Draft:
        params = self.params
        system = self.read("system", "system", params.system)
        if system.summary["engine"] != "phrase":
            raise LabError(
                f"{system.name!r} is not phrase-based, so it has no weights to tune. To fine-tune "
                "a Marian system, give it to `system train` as --init."
            )
        dev = self.read("dev", "corpus", params.dev)
        require_pairs(dev, "tuning")
        require_fit(dev, system)
        # As for any trained system, the first input is what it has learnt from.
        self.inputs = {"train": lineage.inputs_of(self.db, system)[0]} | self.inputs
        return Draft("system", params.name, system.source_language, system.target_language)

    def compute(self, job: Job) -> Computed:
        system, folder = self.inputs["system"], self.db.folder.system(job.run)
        shutil.copytree(self.db.folder.system(system.data_id), folder)
        tuned = tuning.tune(job, folder, self.inputs["dev"], self.params)
        return Computed(folder_digest(folder), 0, system.summary | tuned)
