"""`copylab browse` and `copylab ui`."""

import getpass
import socket
import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from copylab import Lab, LabError
from copylab_cli import output
from copylab_cli.common import LabOption, group, opened
from copylab_cli.completion import named

app = group("")


@app.command()
def browse(
    context: typer.Context,
    run: Annotated[
        str | None, named(None, "RUN", "What to open first: a run number or a result's name.")
    ] = None,
    ascii_only: Annotated[
        bool | None,
        typer.Option("--ascii/--unicode", help="Characters to draw with. Default: by the locale."),
    ] = None,
    lab: LabOption = None,
) -> None:
    """Browse runs, sentences, attention and training evidence in the terminal."""
    from copylab_tui.app import Browser

    open_lab = Lab(lab or context.obj)
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise LabError("The browser needs a terminal. Over SSH, use `ssh -t`.")
    browser = Browser(open_lab, run, ascii_only)
    browser.run(mouse=False)  # so that the terminal can still select and copy text
    raise typer.Exit(browser.return_code or 0)


@app.command()
def ui(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Port to use; 0 picks a free one.")
    ] = 5000,
    lab: LabOption = None,
) -> None:
    """Serve MLflow's web interface for the lab. It listens only on 127.0.0.1."""
    with ExitStack() as serving:
        with opened(context, lab) as open_lab:
            server = serving.enter_context(open_lab.ui(port))
        login = f"{getpass.getuser()}@{socket.gethostname()}"
        output.say(f"MLflow is at {server.url}. Ctrl-C stops it.")
        output.verbatim(
            f"From another machine: ssh -N -L {server.port}:127.0.0.1:{server.port} {login}"
        )
        sys.stdout.flush()
        server.wait()
