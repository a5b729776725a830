"""Completing the names of results in a shell."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import typer

from copylab import LabError

_PATIENCE_SECONDS = 1


def names_of(*kinds: str) -> Callable[[typer.Context, str], list[str]]:
    """Complete the names of these kinds of result, or with none any name that identifies a run."""
    wanted = {*kinds, "selection"} if "corpus" in kinds else {*kinds}

    def complete(context: typer.Context, incomplete: str) -> list[str]:
        from copylab.lab.reader import Reader

        given = context.params.get("lab") or context.find_root().params.get("lab")
        with suppress(LabError):
            known = Reader(given).names(_PATIENCE_SECONDS)
            names = (name for kind, name in known if kind in wanted or not wanted)
            return [name for name in names if name.startswith(incomplete)]
        return []

    return complete


def named(kind: str | None, metavar: str, help: str | None = None) -> Any:
    """An argument that names a result."""
    complete = names_of(kind) if kind else names_of()
    return typer.Argument(metavar=metavar, help=help or f"The {kind}.", autocompletion=complete)
