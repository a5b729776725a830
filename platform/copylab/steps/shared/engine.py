"""A stored system, ready to translate in a step."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from copylab.errors import UsageError
from copylab.model.records import Result
from copylab.runtime.work import Executor
from copylab.steps.base import Job, Step
from copylab.systems.cache import Cache
from copylab.systems.interface import Decoding, Resources
from copylab.systems.phrase.system import PhraseSystem
from copylab.systems.translator import Stored, Translator
from copylab_schemas.params.probes import Probe
from copylab_schemas.params.translations import ScoreCasing, Translate

LIBRARIES = ("sacremoses", "subword-nmt", "sentencepiece")


class Engine:
    """Making one adds the system's programs and files to the step's inputs."""

    def __init__(
        self, step: Step[Any, Any, Any], stored: Result, params: Translate | Probe | ScoreCasing
    ) -> None:
        limits = {name: getattr(params, name, None) for name in ("timeout", "batch_size")}
        given = {name: value for name, value in limits.items() if value is not None}
        folder, self._devices = step.db.folder.system(stored.data_id), params.devices
        self._stored = Stored(stored.summary["engine"], folder, given)
        self.system = self._stored.load()
        self.decoding = Decoding(
            params.beam,
            params.normalize,
            params.max_length,
            params.marian_options,
            getattr(params, "recase_input", False),
            getattr(params, "nbest", None),
        )
        if self.decoding.nbest and not isinstance(self.system, PhraseSystem):
            raise UsageError("--nbest is for a phrase-based system.")
        step.programs |= self.system.versions()
        step.reusable = self.system.repeatable or getattr(params, "reuse", False)
        files = self.system.files_read(self.decoding)
        digests = {role: step.open(role, path).digest for role, path in files.items()}
        facts = json.dumps([vars(self.decoding), digests, step.versions()], sort_keys=True)
        key = hashlib.sha256(facts.encode()).hexdigest()
        self._cache = step.db.folder.cache(stored.data_id) / f"{key[:16]}.sqlite"

    def translator(self, scratch: Path, logs: Path, workers: int, executor: Executor) -> Translator:
        resources = Resources(scratch, logs / f"{self._stored.engine}.log", workers, self._devices)
        return Translator(self._stored, self.system, self.decoding, resources, executor)

    def translator_for(self, job: Job) -> Translator:
        return self.translator(job.scratch, job.artifacts, job.workers, job.executor)

    def cache(self, trusted: Collection[int] | None = None) -> Cache:
        return Cache(self._cache, trusted)
