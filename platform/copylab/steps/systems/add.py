"""`system add`."""

import logging

from copylab.errors import LabError
from copylab.languages.language import Language
from copylab.model.pairs import Segment
from copylab.model.records import Result
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import engine, examples
from copylab.store.journal import Draft
from copylab.systems import engines
from copylab.systems.batches import Line, in_order
from copylab.systems.interface import Decoding, Resources, System, folder_digest
from copylab.systems.language_codes import names_another_script
from copylab.systems.storable import storable
from copylab.text.capacity import MAX_SEGMENT_CHARACTERS
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.systems import AddSystem
from copylab_schemas.summaries.systems import SystemSummary, Trial

log = logging.getLogger(__name__)

# Each has a name, a number, an apostrophe or a quote, and a capital that truecasing would remove.
_TRIALS = {
    "en": "The minister didn't meet Mrs Keller in Berlin on 12 June.",
    "de": 'Die Ministerin traf Frau Keller am 12. Juni im Hotel "Adler".',
    "tr": "Bakan 12 Haziran'da Berlin'de Bayan Keller ile görüştü.",
    "fr": "Le ministre n'a pas rencontré Mme Keller à Berlin le 12 juin.",
    "es": 'El ministro vio a la señora Keller en el hotel "Adler" el 12 de junio.',
}
_SUSPICIOUS_SHARE_OF_UNKNOWNS, _SUSPICIOUS_SHARE_OF_WORDS = 0.1, 0.3


class AddStep(Step[AddSystem, SystemSummary]):
    libraries = engine.LIBRARIES
    starts_a_lab = True

    @classmethod
    def check(cls, params: AddSystem) -> None:
        if params.engine is not None or params.endpoint:  # planning checks their options
            engines.named(params.engine_name).plan_addition(params, params.languages)

    def prepare(self) -> Draft:
        params, (source, target) = self.params, self.params.languages
        self._engine = engines.named(params.engine_name)
        usual = _TRIALS.get(Language.of(source).common_code) if self._engine.needs_trial else None
        trial = params.trial or usual
        if self._engine.needs_trial and not (trial or "").strip():
            raise LabError(f"Give a sentence in {source!r} to try the system on, with --trial.")
        self._trial = Segment(trial, Tokenizer(source)(trial)) if trial else None
        self._plan = self._engine.plan_addition(params, params.languages)
        engine.depend_on(self, self._plan.files, self._plan.versions)
        self.programs |= engines.ENGINES.versions(params.engine_name)
        if params.examples:
            examples.read_pool(self, params)
        return Draft("system", params.name, source, target)

    def settings(self) -> Settings:
        return {**super().settings(), **self._plan.settings}

    def still_holds(self, earlier: Result, version: int) -> bool:
        """A release that dropped the script of `zh_TW` chose the model's code for another one."""
        params, summary = self.params, earlier.summary_as(SystemSummary)
        source, target = map(Language.of, params.languages)
        read = "" if params.source_code else summary.get("source_code") or ""
        written = "" if params.target_code else summary.get("target_token") or ""
        wrong = names_another_script(read, source, "source") or names_another_script(
            written, target
        )
        return super().still_holds(earlier, version) and not wrong

    def compute(self, job: Job) -> Computed[SystemSummary]:
        name, folder = self.params.engine_name, self.db.folder.system(job.run)
        resources = Resources(job.scratch, job.artifacts / f"{name}.log", workers=1)
        job.progress("Adding the system", 0, None)
        facts = self._plan.write(folder, resources)
        if self.params.examples:
            facts |= examples.write_index(job, self.inputs["pool"], self.params, folder)
        system = self._engine.from_folder(folder)  # so that one that cannot load is never added
        if package := engines.package(name):
            facts["package"] = package
        if self._trial:
            facts["trial"] = _try(system, self._trial, resources)
        summary: SystemSummary = {"engine": name, "links": self._plan.links, **facts}
        return Computed(folder_digest(folder), 0, summary)


def _try(system: System, trial: Segment, resources: Resources) -> Trial:
    [batch] = in_order(system, [Line(1, 1, trial)], Decoding(), resources)
    output = storable(batch, system, MAX_SEGMENT_CHARACTERS, resources.log.parent)[0].output
    if output.answer and output.answer.status != "complete":
        log.warning("The model's answer to the trial was %s.", output.answer.status)
    subwords, unknown = system.trial_subwords(trial, output)
    # A system without subwords often lacks the trial's names, so it may miss more.
    share = _SUSPICIOUS_SHARE_OF_WORDS if output.hypotheses else _SUSPICIOUS_SHARE_OF_UNKNOWNS
    if len(unknown) > share * len(subwords):
        log.warning(
            "The model does not know %d of the trial's %d subwords. Check the options for its "
            "preprocessing, and add it again with --replace.",
            len(unknown),
            len(subwords),
        )
    return {"source": trial.text, "subwords": subwords, "unknown": unknown, "output": output.text}
