"""When two runs would give the same result."""

import hashlib
import json
from importlib import metadata
from platform import python_version
from typing import Any

from copylab.records import Result
from copylab.steps.base import Step


def libraries(step: Step[Any]) -> dict[str, str]:
    return {name: metadata.version(name) for name in step.libraries} | step.programs


def inputs(step: Step[Any]) -> list[dict[str, Any]]:
    stored = [
        {"role": role, "name": result.name, "digest": result.digest, "id": result.id}
        for role, result in step.inputs.items()
    ]
    return stored + [
        {"role": role, "name": str(file.path), "digest": file.digest}
        for role, file in step.files.items()
    ]


def key(step: Step[Any]) -> str:
    """Names, paths and worker counts have no part in it."""
    facts = {
        "step": [step.params.step, step.version],
        "settings": step.settings(),
        "inputs": [[given["role"], given["digest"]] for given in inputs(step)],
        "languages": [result.langs for result in step.inputs.values()],
        "libraries": libraries(step),
    }
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()


def is_repeat(step: Step[Any], result: Result) -> bool:
    """Whether a result with the step's key is also all that the step would publish."""
    return (
        step.draft.name in (None, result.name)
        and step.draft.origins == result.origins
        and [given.id for given in step.inputs.values()] == result.inputs
    )


def platform() -> dict[str, str]:
    """Versions that a run records, though they do not shape its result."""
    return {"python": python_version(), "copylab": metadata.version("copylab")}
