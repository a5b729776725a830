"""Adding a Hugging Face model and translating with it, through `worker`."""

import json
import logging
import os
from collections.abc import Collection, Generator, Iterable
from contextlib import closing
from importlib import metadata
from pathlib import Path
from subprocess import PIPE
from typing import Any, ClassVar

from copylab.errors import LabError, lacking
from copylab.model.answers import Example
from copylab.model.pairs import Segment
from copylab.runtime.processes import python_module
from copylab.runtime.sites import gpus_in
from copylab.systems import interface
from copylab.systems.chat import answers as chat_answers
from copylab.systems.chat.prompts import Prompt, Prompter, PromptPlan
from copylab.systems.huggingface import chat_options, stored
from copylab.systems.huggingface.folder import traits
from copylab.systems.interface import (
    Decoding,
    Languages,
    Message,
    Output,
    Plan,
    Resources,
    Subwords,
    System,
)
from copylab.systems.subprocesses import running
from copylab_schemas.params.systems import PROMPT_OPTIONS, AddSystem
from copylab_schemas.summaries.systems import SystemFacts

log = logging.getLogger(__name__)

_OPTIONS = {"prefix", "source_code", "target_code", "runtime", "precision"}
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


def _answers(
    task: str, request: dict[str, Any], log: Path, environment: dict[str, str]
) -> Generator[Any, None, None]:
    """Run the worker and yield its answers. Each is one line of JSON."""
    command = [*python_module("copylab.systems.huggingface.worker"), task, json.dumps(request)]
    settings = _QUIET | dict(os.environ) | environment
    with running("The Hugging Face model", command, log, stdout=PIPE, env=settings) as process:
        assert process.stdout is not None
        yield from (json.loads(line) for line in process.stdout if line.endswith(b"\n"))


def _worker(
    task: str, request: dict[str, Any], worker_log: Path, **environment: str
) -> Generator[Any, None, None]:
    """Yield the worker's results, and pass its errors and warnings on."""
    with closing(_answers(task, request, worker_log, environment)) as answers:
        for answer in answers:
            if isinstance(answer, str):
                raise LabError(answer)
            if isinstance(answer, dict) and "warning" in answer:
                log.warning("%s", answer["warning"])
            else:
                yield answer


class HuggingFaceSystem(System):
    """It returns subwords but no word links, because its attention is not a word alignment."""

    noun = "a Hugging Face model"
    batch_size = 256
    uses_gpus = True
    translate_options: ClassVar[Collection[str]] = ("beam", "normalize", "max_length")
    doctor_checks: ClassVar = {
        "system add --hf": lambda: ", ".join(map(" ".join, versions("ctranslate2").items()))
    }

    def __init__(self, folder: Path) -> None:
        self.folder, self._setup = folder, interface.read_setup(folder)
        self.positions = stored.positions(folder, self._setup["runtime"])

    @classmethod
    def from_folder(cls, folder: Path) -> "HuggingFaceSystem":
        return (ChatModel if "chat" in interface.read_setup(folder) else HuggingFaceSystem)(folder)

    @classmethod
    def plan_addition(cls, params: AddSystem, languages: Languages) -> Plan[Resources]:
        model = Path(params.hf or "").expanduser()
        prompts, options = PromptPlan(params, languages), chat_options.changed(params)
        given = [
            n for n in (*PROMPT_OPTIONS, "option") if getattr(params, n) != getattr(AddSystem, n)
        ]

        def write(folder: Path, resources: Resources) -> SystemFacts:
            folder.mkdir(parents=True, exist_ok=True)
            request = {name: getattr(params, name) for name in _OPTIONS}
            request |= {"model": str(model), "languages": languages, "folder": str(folder)}
            request["chat_flags"] = [f"--{name.replace('_', '-')}" for name in given]
            [setup] = _worker("adopt", request, resources.log)
            chat = setup.pop("chat", None)
            facts: SystemFacts = setup
            interface.write_setup(folder, setup | ({"chat": chat | options} if chat else {}))
            if not chat:
                return facts
            shown = {key: json.dumps(value) for key, value in options.items()}
            return {**facts, "options": shown, **prompts.write(folder)}

        files = {path.name: path for path in sorted(filter(Path.is_file, model.glob("*")))}
        settings: dict[str, object] = (
            {"hf": "a folder", **traits(model, params.runtime)} if files else {}
        )
        settings |= {"options": options} if options else {}
        return Plan(write, settings, files | prompts.files, versions(params.runtime))

    def revision(self, decoding: Decoding) -> int:
        return 1 + stored.was_mistranslated(
            self.folder, self._setup["runtime"], self._setup["prefix"]
        )

    def versions(self) -> dict[str, str]:
        return versions(self._setup["runtime"])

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
        request = self._request(path, decoding, resources)
        with closing(_worker("translate", request, resources.log, HF_HUB_OFFLINE="1")) as answers:
            for _, (text, cropped, source, output) in zip(range(lines), answers, strict=True):
                sides = (Subwords(*source), Subwords(*output)) if source[0] else None
                yield Output(text, cropped=cropped, subwords=sides)

    def _request(self, path: Path, decoding: Decoding, resources: Resources) -> dict[str, Any]:
        devices = gpus_in(resources.devices)
        if not all(map(str.isdecimal, devices)):
            raise LabError("--devices takes the GPUs' numbers, as in '0 1'.")
        request = self._setup | vars(decoding) | {"folder": str(self.folder), "input": str(path)}
        request |= {"workers": resources.workers, "devices": [*map(int, devices)]}
        return request | {"chunk": self.batch_size, "positions": self.positions}


class ChatModel(HuggingFaceSystem):
    """A decoder-only model. It gets the same prompts as an endpoint."""

    noun = "a Hugging Face chat model"
    batch_size = 64
    skip_failed = False
    translate_options = ("beam", "normalize", "skip_failed")

    def __init__(self, folder: Path) -> None:
        self.folder, self._setup = folder, interface.read_setup(folder)
        self._chat = chat_options.ChatOptions().model_dump() | self._setup["chat"]
        self._prompter = Prompter(folder)
        self.earlier_lines = self._prompter.earlier_lines

    def revision(self, decoding: Decoding) -> int:
        return 1

    def prompt(self, segment: Segment) -> list[Message]:
        return self._prompter(segment).messages

    def translate(
        self, segments: Iterable[Segment], decoding: Decoding, resources: Resources
    ) -> Generator[Output, None, None]:
        path = resources.scratch / "input"
        request = self._request(path, decoding, resources) | self._chat
        request["skip_failed"] = self.skip_failed
        if decoding.beam != Decoding.beam:  # that default is meant for translation models
            request["beam"] = decoding.beam
        with path.open("w", encoding="utf-8") as file:
            for segment in segments:
                file.write(json.dumps(self._prompter(segment) if segment.tokens else None) + "\n")
        answers = _worker("chat", request, resources.log, HF_HUB_OFFLINE="1")
        with path.open(encoding="utf-8") as lines, closing(answers):
            for asked, answer in zip(map(json.loads, lines), answers, strict=True):
                yield _output(asked, answer) if asked else Output("")


def _output(asked: list[Any], answer: list[Any]) -> Output:
    (source, messages, examples), (raw, status, *tokens) = asked, answer
    prompt = Prompt(source, messages, tuple(Example(*example) for example in examples))
    return chat_answers.output(prompt, raw, status, None, *tokens)
