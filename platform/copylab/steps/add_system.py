"""`system add`."""

import logging

from copylab.errors import LabError
from copylab.pairs import Segment
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.store.journal import Draft
from copylab.systems.interface import Decoding, Resources, folder_digest
from copylab.systems.marian import adoption, program
from copylab.systems.marian.system import MarianSystem
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params import AddSystem

log = logging.getLogger(__name__)

# Each has a name, a number, an apostrophe or a quote, and a capital that truecasing would remove.
_TRIALS = {
    "en": "The minister didn't meet Mrs Keller in Berlin on 12 June.",
    "de": 'Die Ministerin traf Frau Keller am 12. Juni im Hotel "Adler".',
    "tr": "Bakan 12 Haziran'da Berlin'de Bayan Keller ile görüştü.",
    "fr": "Le ministre n'a pas rencontré Mme Keller à Berlin le 12 juin.",
    "es": 'El ministro vio a la señora Keller en el hotel "Adler" el 12 de junio.',
}
_SUSPICIOUS_SHARE_OF_UNKNOWNS = 0.1


class AddStep(Step[AddSystem]):
    libraries = ("sacremoses", "subword-nmt", "sentencepiece")
    starts_a_lab = True

    def prepare(self) -> Draft:
        params = self.params
        source, target = params.langs.split("-")
        self._languages = source, target
        trial = params.trial or _TRIALS.get(source)
        if trial is None or not trial.strip():
            raise LabError(f"Give a sentence in {source!r} to try the system on, with --trial.")
        self._trial = Segment(trial, Tokenizer(source)(trial))
        self._foreign = adoption.find(
            params.marian,
            {
                "bpe": params.bpe,
                "source-sentencepiece": params.sentencepiece,
                "target-sentencepiece": params.target_sentencepiece,
                "source-truecaser": params.truecaser,
                "target-truecaser": params.target_truecaser,
            },
        )
        for role, path in self._foreign.files.items():
            self.open(role, path)
        self.programs["marian"] = program.version("decode")
        return Draft("system", params.name, source, target)

    def settings(self) -> Summary:
        return super().settings() | {"decoder_options": self._foreign.decoder_options}

    def compute(self, job: Job) -> Computed:
        params, folder = self.params, self.db.folder.system(job.run)
        job.progress("Copying the model and trying it", 0, None)
        setup = adoption.adopt(
            self._foreign, self._languages, folder, tokenize=params.tokenize, escape=params.escape
        )
        system = MarianSystem(folder)
        resources = Resources(job.scratch, job.artifacts / "marian.log", workers=1)
        [output] = system.translate([self._trial], Decoding(), resources)
        subwords = system.source.encode(self._trial)
        unknown = [subword for subword in subwords if subword not in system.source.vocabulary]
        if len(unknown) > _SUSPICIOUS_SHARE_OF_UNKNOWNS * len(subwords):
            log.warning(
                "The model does not know %d of the trial's %d subwords. Check the options for its "
                "preprocessing, and add it again with --replace.",
                len(unknown),
                len(subwords),
            )
        summary = {
            "engine": "marian",
            "architecture": setup.architecture,
            "preprocessing": setup.preprocessing,
            "links": "raw attention",
            "trial": {
                "source": self._trial.text,
                "subwords": subwords,
                "unknown": unknown,
                "output": output.text,
            },
        }
        return Computed(folder_digest(folder), 0, summary)
