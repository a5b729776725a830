"""`copylab report`, `browse` and `ui`."""

import getpass
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from copylab import LabError
from copylab_cli import output
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group

if TYPE_CHECKING:
    from copylab import Lab

app = group("")


@command(app)
def report(
    lab: "Lab",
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
) -> Output:
    """Write a run's findings as one self-contained HTML page.

    The same folder gets each figure as PNG and PDF, and each table as Markdown, CSV and LaTeX.
    """
    page = lab.report(*runs, output=folder)
    yield {"page": page}
    output.say(
        f"Wrote {page}" + ("" if page == folder else ", with its figures and tables beside it")
    )


@command(app, json=False)
def browse(
    lab: "Lab",
    run: Annotated[
        str | None, named(None, "RUN", "What to open first: a run number or a result's name.")
    ] = None,
    ascii_only: Annotated[
        bool | None,
        typer.Option("--ascii/--unicode", help="Characters to draw with. Default: by the locale."),
    ] = None,
    terminal_bidi: Annotated[
        bool,
        typer.Option("--terminal-bidi", help="Let the terminal order right-to-left text."),
    ] = False,
) -> Output:
    """Browse runs, sentences, attention and training evidence in the terminal."""
    from copylab_tui.app import Browser

    yield None
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise LabError("The browser needs a terminal. Over SSH, use `ssh -t`.")
    browser = Browser(lab, run, ascii_only, terminal_bidi)
    browser.browse()
    raise typer.Exit(browser.return_code or 0)


@command(app, json=False)
def ui(
    lab: "Lab",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Port to use; 0 picks a free one.")
    ] = 5000,
) -> Output:
    """Serve MLflow's web interface for the lab. It listens only on 127.0.0.1."""
    with lab.ui(port) as server:
        yield None
        login = f"{getpass.getuser()}@{socket.gethostname()}"
        output.say(f"MLflow is at {server.url}. Ctrl-C stops it.")
        output.verbatim(
            f"From another machine: ssh -N -L {server.port}:127.0.0.1:{server.port} {login}"
        )
        sys.stdout.flush()
        server.wait()
