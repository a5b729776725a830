"""Completing the names of results in a shell."""

import time
from collections.abc import Callable
from contextlib import suppress

import typer

from copylab import Lab, LabError

_PATIENCE_SECONDS = 1


def names_of(kind: str) -> Callable[[typer.Context, str], list[str]]:
    def complete(context: typer.Context, incomplete: str) -> list[str]:
        from copylab.lab.browsing import Browsing, CalledOff

        given = context.params.get("lab") or context.find_root().params.get("lab")
        deadline, kinds = time.monotonic() + _PATIENCE_SECONDS, [kind]
        kinds += ["selection"] * (kind == "corpus")
        with suppress(LabError, CalledOff):
            contents = Browsing(Lab(given).path, lambda: time.monotonic() > deadline).contents()
            names = (result.name for result in contents.results if result.kind in kinds)
            return [name for name in names if name.startswith(incomplete)]
        return []

    return complete
