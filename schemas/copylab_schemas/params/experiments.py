"""The command that runs an experiment file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from copylab_schemas.fields import Mark, Workers
from copylab_schemas.params.base import Params, Texts, doc, listed, model


def _assignments(given: object) -> object:
    """Turn a dictionary from Python into NAME=VALUE strings. JSON values are valid TOML."""
    if not isinstance(given, Mapping):
        return listed(given)
    return [f"{k}={json.dumps(v, default=str, ensure_ascii=False)}" for k, v in given.items()]


def _distinct_numbers(devices: str | None) -> str | None:
    gpus = (devices or "").replace(",", " ").split()
    if not all(map(str.isdecimal, gpus)) or len({*map(int, gpus)}) < len(gpus):
        raise ValueError("should be different GPU numbers, such as '0 1'")
    return " ".join(gpus) or None


@model
class RunExperiment(Params):
    """Run the steps of an experiment file, and compare their results in one table.

    Only new and changed steps are computed, so the same command resumes a stopped experiment.
    The experiment keeps running if the terminal or the SSH connection closes.
    """

    step = "run"
    spreads = True
    file: Annotated[Path, doc("The experiment, in TOML.")]
    _: KW_ONLY
    dry_run: Annotated[bool, doc("Only show what would run, what is reused, and why.")] = False
    set: Annotated[
        Sequence[str],
        BeforeValidator(_assignments),
        doc("Override a variable of the file, such as seed=2 or 'seed=[1, 2]'."),
    ] = ()
    skip: Annotated[
        Texts, doc("Skip tables such as system.train or select.big, and the steps that need them.")
    ] = ()
    jobs: Annotated[
        int, doc("Run up to this many independent steps at once.", ge=1, le=1000), Mark.INCIDENTAL
    ] = 1
    devices: Annotated[
        str | None,
        AfterValidator(_distinct_numbers),
        doc("GPUs to share out, such as '0 1 2 3'. A step that can use one gets one."),
        Mark.INCIDENTAL,
    ] = None
    workers: Annotated[Workers, doc("CPU cores for each step. Default: all, shared out.")] = None
    replace: Annotated[
        bool, doc("Replace results of the same name, even if this experiment did not make them.")
    ] = False
