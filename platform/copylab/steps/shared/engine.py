"""What a step gives to an engine, and a stored system that is ready to translate."""

import hashlib
import json
import logging
from collections.abc import Collection, Mapping
from pathlib import Path

from copylab.errors import LabError, UsageError, counted
from copylab.languages.language import Language
from copylab.model.records import Result
from copylab.runtime.sites import GIB, Needs
from copylab.runtime.work import Executor
from copylab.steps.base import AnyStep, Job
from copylab.store import results
from copylab.store.database import Database
from copylab.systems import engines
from copylab.systems.cache import Cache
from copylab.systems.engines import ENGINES
from copylab.systems.interface import Decoding, Resources
from copylab.systems.language_codes import names_another_script
from copylab.systems.translator import Stored, Translator
from copylab.text.capacity import MAX_SEGMENT_CHARACTERS
from copylab_schemas.params.probes import Probe
from copylab_schemas.params.translations import ScoreCasing, Translate
from copylab_schemas.summaries.systems import SystemSummary

log = logging.getLogger(__name__)

LIBRARIES = ("sacremoses", "subword-nmt", "sentencepiece")
_LIMITS = ("timeout", "batch_size", "concurrency", "skip_failed")
# The options that only some engines read. An engine names its own in `translate_options`.
_OPTIONS = (*_LIMITS, "sample", "nbest", "beam", "normalize", "max_length", "marian_options")
_LOADED_PER_STORED = 4  # bytes of memory, about, for each byte of a system's files
_MARKERS = 16  # about the most positions that a prefix, a code and `</s>` take


def short_hash(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


def depend_on(step: AnyStep, files: Mapping[str, Path], versions: Mapping[str, str]) -> None:
    """Put an engine's files and versions into the step's reuse key."""
    step.programs |= versions
    for role, path in files.items():
        step.open(role, path)


def needs(db: Database, name: str) -> Needs:
    """Of a step that translates with this system."""
    system = results.find(db, "system", name)
    if not system or (kind := system.summary_as(SystemSummary)["engine"]) not in ENGINES:
        return Needs()
    engine, files = engines.named(kind), db.folder.system(system.data_id).rglob("*")
    loaded = _LOADED_PER_STORED * sum(file.stat().st_size for file in files)
    return Needs(GIB + loaded, engine.uses_gpus, portable=not engine.paid)


def stored(db: Database, system: Result, **limits: object) -> Stored:
    summary = system.summary_as(SystemSummary)
    if summary["engine"] not in ENGINES:
        raise LabError(
            f"The system {system.name!r} needs the engine {summary['engine']!r}, which is not "
            f"installed. It came from {summary.get('package', 'a newer copylab')}."
        )
    return Stored(summary["engine"], db.folder.system(system.data_id), limits)


def _warn_of_another_script(system: Result, corpus: Result) -> None:
    """`zh` fits `zh_TW`, but a model that was added for `zh` writes simplified characters."""
    summary, wanted = system.summary_as(SystemSummary), corpus.target_language
    token = summary.get("target_token") or summary.get("prefix", "").strip()
    if wanted and names_another_script(token, Language.of(wanted)):
        log.warning(
            "%r writes %s, but %r is in another script: %s. If the model has a code for that, add "
            "it again with --langs %s.",
            *(system.name, token, corpus.name, wanted, corpus.langs),
        )


class Engine:
    """The constructor loads the system, and puts what affects its output into the reuse key."""

    def __init__(
        self, step: AnyStep, system: Result, params: Translate | Probe | ScoreCasing
    ) -> None:
        defaults = {name: getattr(Translate, name) for name in _OPTIONS}
        given = [name for name, value in defaults.items() if getattr(params, name, value) != value]
        limits = {name: getattr(params, name) for name in given if name in _LIMITS}
        self._stored, self._devices = stored(step.db, system, **limits), params.devices
        self.system = self._stored.load()
        for name in given:
            if name not in self.system.translate_options:
                flag = name.replace("_", "-")
                raise UsageError(f"--{flag} does not apply to {self.system.noun}.")
        self.decoding = Decoding(
            params.beam,
            params.normalize,
            params.max_length,
            params.marian_options,
            getattr(params, "recase_input", False),
            getattr(params, "nbest", None),
            getattr(params, "sample", 1),
        )
        reuse = getattr(params, "reuse", False)
        # A translation with --skip-failed may have gaps, which its repeat tries to fill.
        is_final = self.system.paid and "skip_failed" not in given
        step.reusable = self.system.repeatable or is_final or reuse
        versions = self.system.versions() | ENGINES.versions(self._stored.engine)
        files = self.system.files_read(self.decoding)
        if (revision := self.system.revision(self.decoding)) > 1:
            versions[f"copylab's {self._stored.engine} engine"] = str(revision)
        if corpus := step.inputs.get("corpus"):
            _warn_of_another_script(system, corpus)
        depend_on(step, files, versions)
        digests = {role: step.files[role].digest for role in files}
        # A new version of a library is no reason to pay again.
        shaping = revision if self.system.paid else step.versions()
        folder = step.db.folder.answers if self.system.paid else step.db.folder.cache
        name = short_hash([self.decoding.cache_key(), digests, shaping])
        self._cache = folder(system.data_id) / f"{name}.sqlite"

    def translator(self, scratch: Path, logs: Path, workers: int, executor: Executor) -> Translator:
        own = Resources(scratch, logs / f"{self._stored.engine}.log", workers, self._devices)
        return Translator(
            self._stored, self.system, self.decoding, own, executor, MAX_SEGMENT_CHARACTERS
        )

    def translator_for(self, job: Job) -> Translator:
        return self.translator(job.scratch, job.artifacts, job.workers, job.executor)

    def warn_of_cropping(self, count: int, noun: str) -> None:
        """Say how many lines or sentences were cropped, and by which limit."""
        asked, positions = self.decoding.max_length, self.system.positions
        if count and positions and positions < asked + _MARKERS:
            log.warning(
                "%s did not fit in the model's %d positions or in --max-length; the rest was "
                "cropped. Split long lines into sentences.",
                *(counted(count, noun), positions),
            )
        elif count:
            log.warning(
                "%s had over %d subwords; the rest was cropped. --max-length raises the limit.",
                *(counted(count, noun), asked),
            )

    def cache(self, trusted: Collection[int] | None = None) -> Cache:
        return Cache(self._cache, trusted)

    def unfinished(self, work: str) -> Cache:
        """A cache for one translation's whole outputs. `work` is part of its file's name."""
        return Cache(self._cache.with_stem(f"{self._cache.stem}-{work}"), whole=True)
