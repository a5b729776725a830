"""`system add`."""

import logging
from pathlib import Path

from copylab.errors import LabError
from copylab.model.pairs import Segment
from copylab.model.records import ALIGNER, PHRASE_PAIRS
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.store.journal import Draft
from copylab.systems import engines
from copylab.systems.command import CommandSystem
from copylab.systems.huggingface import system as huggingface
from copylab.systems.interface import Decoding, Resources, System, folder_digest
from copylab.systems.marian import adoption, program
from copylab.systems.marian.system import MarianSystem
from copylab.systems.moses import adoption as moses
from copylab.systems.moses import programs
from copylab.systems.phrase.setup import Setup
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.systems import AddSystem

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


class AddStep(Step[AddSystem]):
    libraries = ("sacremoses", "subword-nmt", "sentencepiece")
    starts_a_lab = True

    def prepare(self) -> Draft:
        params = self.params
        source, target = params.langs.split("-")
        self._languages = source, target
        self._found: Summary = {}  # what shapes the system besides its parameters and files
        trial = params.trial or (_TRIALS.get(source) if params.command is None else None)
        if params.command is None and not (trial or "").strip():
            raise LabError(f"Give a sentence in {source!r} to try the system on, with --trial.")
        self._trial = Segment(trial, Tokenizer(source)(trial)) if trial else None
        if params.marian is not None:
            self._find_marian(params.marian)
        elif params.moses is not None:
            self._find_moses(params.moses)
        elif params.hf is not None:
            self.programs |= huggingface.versions(params.runtime)
            for path in sorted(filter(Path.is_file, Path(params.hf).expanduser().glob("*"))):
                self.open(path.name, path)
            self._found = {"hf": "a folder"} if self.files else {}
        else:
            self._command = CommandSystem.parse(
                params.command or "", params.directory or Path(), params.timeout, params.batch_size
            )
            self._found = {"folder": self._command.folder}
        return Draft("system", params.name, source, target)

    def _find_marian(self, config: Path) -> None:
        params = self.params
        self._foreign = adoption.find(
            config,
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
        self._found = {"decoder_options": self._foreign.decoder_options}

    def _find_moses(self, ini: Path) -> None:
        self._moses = moses.find(ini, (self.params.truecaser, self.params.target_truecaser))
        for role, path in self._moses.files.items():
            self.open(role, path)
        self.programs |= programs.versions(programs.DECODER)
        self._found = {"moses_ini": self._moses.config.sections}

    def settings(self) -> Summary:
        return super().settings() | self._found

    def compute(self, job: Job) -> Computed:
        engine, folder = self.params.engine, self.db.folder.system(job.run)
        resources = Resources(job.scratch, job.artifacts / f"{engine}.log", workers=1)
        job.progress("Adding the system", 0, None)
        summary = {"engine": engine, "links": ALIGNER} | self._adopt(folder, resources.log)
        if self._trial:
            summary["trial"] = _try(engines.load(engine, folder), self._trial, resources)
        return Computed(folder_digest(folder), 0, summary)

    def _adopt(self, folder: Path, log_file: Path) -> Summary:
        params = self.params
        if params.marian is not None:
            setup = adoption.adopt(
                self._foreign,
                self._languages,
                folder,
                tokenize=params.tokenize,
                escape=params.escape,
            )
            return {
                "architecture": setup.architecture,
                "preprocessing": setup.preprocessing,
                "links": "raw attention",
            }
        if params.moses is not None:
            casing, escape = "lc" if params.lowercase else "tc", params.escape is not False
            moses.adopt(
                self._moses, Setup(self._languages, casing, foreign=True, escape=escape), folder
            )
            return {"links": PHRASE_PAIRS}
        folder.mkdir(parents=True, exist_ok=True)
        if params.hf is None:
            self._command.save(folder)
            return {"command": params.command} | {"runs_in": self._command.folder}
        options = ("prefix", "source_code", "target_code", "runtime", "precision")
        return huggingface.adopt(
            folder,
            log_file,
            model=str(Path(params.hf).expanduser()),
            languages=self._languages,
            **{name: getattr(params, name) for name in options},
        )


def _try(system: System, trial: Segment, resources: Resources) -> Summary:
    [output] = system.translate([trial], Decoding(), resources)
    subwords = output.subwords[0].pieces if output.subwords else []
    unknown = [best.words[at] for best in output.hypotheses[:1] for at in best.unknown]
    if isinstance(system, MarianSystem):
        subwords = system.source.encode(trial)
        unknown = [subword for subword in subwords if subword not in system.source.vocabulary]
    # A system of whole words may well lack the trial's names.
    share = _SUSPICIOUS_SHARE_OF_WORDS if output.hypotheses else _SUSPICIOUS_SHARE_OF_UNKNOWNS
    if len(unknown) > share * len(subwords):
        log.warning(
            "The model does not know %d of the trial's %d subwords. Check the options for its "
            "preprocessing, and add it again with --replace.",
            len(unknown),
            len(subwords),
        )
    return {"source": trial.text, "subwords": subwords, "unknown": unknown, "output": output.text}
