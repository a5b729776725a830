"""The command that runs an experiment file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from copylab_schemas.fields import Workers
from copylab_schemas.params.base import Params, doc, listed, model


def _assignments(given: object) -> object:
    """Python may give a dictionary. JSON spells its values as TOML does."""
    if not isinstance(given, Mapping):
        return listed(given)
    return [f"{k}={json.dumps(v, default=str, ensure_ascii=False)}" for k, v in given.items()]


@model
class RunExperiment(Params):
    """Run the steps of an experiment file, and compare their results in one table.

    Only what is new or changed is computed, so the same command resumes it. It goes on if the
    terminal is lost.
    """

    step = "run"
    spreads = True
    file: Annotated[Path, doc("The experiment, in TOML.")]
    _: KW_ONLY
    dry_run: Annotated[bool, doc("Only show what would run, what is reused, and why.")] = False
    set: Annotated[
        Sequence[str],
        BeforeValidator(_assignments),
        doc("Give one of its variables another value, as seed=2 or 'seed=[1, 2]'."),
    ] = ()
    skip: Annotated[
        Sequence[str],
        BeforeValidator(listed),
        doc("Leave out tables, as system.train or select.big, and all that needs them."),
    ] = ()
    workers: Workers = None
    replace: Annotated[
        bool, doc("Also take names that are in use for what this experiment did not make.")
    ] = False
