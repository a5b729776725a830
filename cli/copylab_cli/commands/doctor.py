"""`copylab doctor`."""

import typer

from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened

app = group("")


@app.command()
def doctor(context: typer.Context, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Say which engines can run on this machine, and which programs the others lack."""
    with opened(context, lab) as open_lab:
        found = open_lab.doctor()
    if as_json:
        output.json(found)
    else:
        rows = [
            (e["command"], "yes" if e["ready"] else "no", e["detail"]) for e in found["engines"]
        ]
        output.table(["command", "ready", "what it uses, or lacks"], rows)
