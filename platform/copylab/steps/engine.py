"""A stored system, ready to translate in a step."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from copylab.errors import UsageError
from copylab.records import Result
from copylab.steps.base import Step
from copylab.systems import engines
from copylab.systems.cache import Cache
from copylab.systems.command import CommandSystem
from copylab.systems.interface import Decoding, Resources
from copylab.systems.phrase.system import PhraseSystem
from copylab_schemas.params import Probe, ScoreCasing, Translate

LIBRARIES = ("sacremoses", "subword-nmt", "sentencepiece")


class Engine:
    """Making one adds the system's programs and files to the step's inputs."""

    def __init__(
        self, step: Step[Any], stored: Result, params: Translate | Probe | ScoreCasing
    ) -> None:
        self._name, self._devices = stored.summary["engine"], params.devices
        self.system = engines.load(self._name, step.db.folder.system(stored.data_id))
        limits = {name: getattr(params, name, None) for name in ("timeout", "batch_size")}
        if given := {name: value for name, value in limits.items() if value is not None}:
            if not isinstance(self.system, CommandSystem):
                raise UsageError("--timeout and --batch-size are for a --command system.")
            self.system = replace(self.system, **given)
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

    def resources(self, scratch: Path, logs: Path, workers: int) -> Resources:
        return Resources(scratch, logs / f"{self._name}.log", workers, self._devices)

    def cache(self, trusted: Collection[int] | None = None) -> Cache:
        return Cache(self._cache, trusted)
