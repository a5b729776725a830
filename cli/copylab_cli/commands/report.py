"""`copylab report`."""

from pathlib import Path
from typing import Annotated

import typer

from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.completion import named

app = group("")


@app.command()
def report(
    context: typer.Context,
    runs: Annotated[
        list[str],
        named(None, "RUN", "Its number, or its result's name. Several are compared."),
    ],
    folder: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A folder, by default report-RUN; or an .html file for the page alone.",
        ),
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a run's findings as one self-contained HTML page.

    Beside it go its figures as PNG and PDF, and its tables as Markdown, CSV and LaTeX.
    """
    with opened(context, lab) as open_lab:
        page = open_lab.report(*runs, output=folder)
    if as_json:
        output.json({"page": page})
    else:
        output.say(
            f"Wrote {page}" + ("" if page == folder else ", with its figures and tables beside it")
        )
