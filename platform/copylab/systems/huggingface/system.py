"""Adding a Hugging Face model and translating with it, through `worker`."""

import json
import os
import subprocess
from collections.abc import Generator, Iterable
from contextlib import closing
from importlib import metadata
from pathlib import Path
from typing import Any

from copylab.errors import LabError, lacking
from copylab.model.pairs import Segment
from copylab.runtime.processes import child, describe_exit, last_words, python_module
from copylab.systems.interface import (
    Decoding,
    Output,
    Resources,
    Subwords,
    read_setup,
    require_defaults,
    write_setup,
)

_QUIET = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


def versions(runtime: str) -> dict[str, str]:
    names = ("transformers", "ctranslate2" if runtime == "ctranslate2" else "torch")
    try:
        return {name: metadata.version(name) for name in names}
    except metadata.PackageNotFoundError as missing:
        raise lacking(missing.name, "hf") from None


def _worker(
    task: str, request: dict[str, Any], log: Path, **environment: str
) -> Generator[Any, None, None]:
    """The worker's answers, one a line of JSON."""
    command = [*python_module("copylab.systems.huggingface.worker"), task, json.dumps(request)]
    settings = _QUIET | dict(os.environ) | environment
    with (
        log.open("ab") as messages,
        child(command, stdout=subprocess.PIPE, stderr=messages, env=settings) as process,
    ):
        start = messages.tell()
        assert process.stdout is not None
        for answer in (json.loads(line) for line in process.stdout if line.endswith(b"\n")):
            if isinstance(answer, str):
                raise LabError(answer)
            yield answer
        if process.wait():
            raise LabError(
                f"The Hugging Face model failed with {describe_exit(process.returncode)}"
                f"{last_words(log, start)} Its log is {log}"
            )


def adopt(folder: Path, log: Path, **request: Any) -> dict[str, Any]:
    """Download or copy a model into a system's folder, and return how it is set up."""
    [setup] = _worker("adopt", request | {"folder": str(folder)}, log)
    write_setup(folder, setup)
    return dict(setup)


class HuggingFaceSystem:
    """It shows its subwords, but its attention is no alignment."""

    repeatable = True
    batch_size = 256

    def __init__(self, folder: Path) -> None:
        self._folder, self._setup = folder, read_setup(folder)

    def versions(self) -> dict[str, str]:
        return versions(self._setup["runtime"])

    def files_read(self, decoding: Decoding) -> dict[str, Path]:
        require_defaults(decoding, "a Hugging Face model", "options")
        return {}

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        path, lines = resources.scratch / "input", 0
        with path.open("w", encoding="utf-8") as file:
            for segment in segments:
                lines += 1
                file.write(
                    json.dumps(" ".join(segment.text.split()) if segment.tokens else "") + "\n"
                )
        devices = (resources.devices or "").replace(",", " ").split()
        if not all(map(str.isdecimal, devices)):
            raise LabError("--devices takes the GPUs' numbers, as in '0 1'.")
        request = self._setup | vars(decoding) | {"folder": str(self._folder), "input": str(path)}
        request |= {"workers": resources.workers, "devices": [*map(int, devices)]}
        request |= {"chunk": self.batch_size}
        with closing(_worker("translate", request, resources.log, HF_HUB_OFFLINE="1")) as answers:
            for _, (text, cropped, source, output) in zip(range(lines), answers, strict=True):
                sides = (Subwords(*source), Subwords(*output)) if source[0] else None
                yield Output(text, cropped=cropped, subwords=sides)
