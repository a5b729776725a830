"""When two runs would give the same result."""

import hashlib
import json
from importlib import metadata
from platform import python_version
from typing import Any

from copylab.model.records import Result, Run
from copylab.model.run_facts import comparable
from copylab.reports.terminal import exact
from copylab.steps.base import AnyStep


def inputs(step: AnyStep) -> list[dict[str, Any]]:
    stored = [
        {
            "role": role,
            "name": result.name,
            "digest": result.digest,
            "id": result.id,
            "run": result.run,
        }
        for role, result in step.inputs.items()
    ]
    return stored + [
        {"role": role, "name": str(file.path), "digest": file.digest}
        for role, file in step.files.items()
    ]


def key(step: AnyStep) -> str:
    """Names, paths and worker counts have no part in it."""
    facts = {
        "step": [step.params.step, step.version],
        "settings": step.settings(),
        "inputs": [[given["role"], given["digest"]] for given in inputs(step)],
        "languages": [result.langs for result in step.inputs.values()],
        "libraries": step.versions(),
    }
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()


def is_repeat(step: AnyStep, result: Result) -> bool:
    """Whether a result with the step's key is also all that the step would publish."""
    return (
        step.draft.name in (None, result.name)
        and step.draft.origins == result.origins
        and step.depends_on == result.inputs
    )


def differences(step: AnyStep, run: Run) -> list[str]:
    """What keeps an earlier run's result from being this step's."""
    if run.step != step.params.step:
        return ["its step"]
    ours, theirs = (
        {given["role"]: (given["digest"], given.get("id")) for given in listed}
        for listed in (inputs(step), run.inputs)
    )
    found = [f"its input {role}" for role in ours | theirs if ours.get(role) != theirs.get(role)]
    settings = json.loads(json.dumps(step.settings(), default=str))
    then, now = comparable(run.parameters), comparable(settings)
    flags = [name for name in then if name.startswith("--")]
    found += [
        f"{name} ({exact(then.get(name))} → {exact(now.get(name))})"
        for name in dict.fromkeys([*now, *flags])
        if then.get(name) != now.get(name)
    ]
    found += [
        f"the version of {n}" for n, v in step.versions().items() if run.libraries.get(n) != v
    ]
    return found or ["its origin or the version of copylab"]


def platform() -> dict[str, str]:
    """Versions that a run records, though they do not shape its result."""
    return {"python": python_version(), "copylab": metadata.version("copylab")}
