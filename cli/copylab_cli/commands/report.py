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
        named(None, "RUN", "A run's number, or its result's name. Give several to compare them."),
    ],
    folder: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="The folder to write (default: report-RUN), or an .html file for the page only.",
        ),
    ] = None,
    lab: LabOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a run's findings as one self-contained HTML page.

    The same folder gets each figure as PNG and PDF, and each table as Markdown, CSV and LaTeX.
    """
    with opened(context, lab) as open_lab:
        page = open_lab.report(*runs, output=folder)
    if as_json:
        output.json({"page": page})
    else:
        output.say(
            f"Wrote {page}" + ("" if page == folder else ", with its figures and tables beside it")
        )
