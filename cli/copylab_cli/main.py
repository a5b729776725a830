"""The command tree, and how a command ends."""

import io
import signal
import sys
from importlib import metadata
from typing import Annotated, NoReturn

import typer

from copylab import LabError, UsageError
from copylab_cli import feedback
from copylab_cli.commands import (
    copies,
    corpus,
    demo,
    experiment,
    probe,
    report,
    runs,
    scoring,
    selection,
    sql,
    system,
    translation,
    upkeep,
    viewers,
)
from copylab_cli.common import LabOption, group

app = group(
    "Select training data, train translation systems, and see what they copy from the source.\n\n"
    "New here? Run `copylab demo`."
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"copylab {metadata.version('copylab')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    lab: LabOption = None,
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    context.obj = lab


for _commands in (demo, experiment, selection, report, sql, viewers, upkeep):
    app.add_typer(_commands.app)
app.add_typer(translation.top_level)
app.add_typer(scoring.top_level)
app.add_typer(corpus.app, name="corpus")
app.add_typer(copies.app, name="copies")
app.add_typer(probe.app, name="probe")
app.add_typer(system.app, name="system")
app.add_typer(translation.app, name="translation")
app.add_typer(scoring.metric, name="metric")
app.add_typer(scoring.suite, name="suite")
app.add_typer(runs.app, name="runs")


def _fail(message: object, status: int) -> NoReturn:
    feedback.tell(f"Error: {message}")
    sys.exit(status)


def main() -> None:
    # A job scheduler's SIGTERM and a lost SSH connection stop a run as cleanly as Ctrl-C does.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        app(prog_name="copylab")
    except UsageError as error:
        _fail(error, 2)
    except LabError as error:
        _fail(error, 1)
    except MemoryError:
        _fail("There is not enough memory. Try fewer --workers, or a larger machine.", 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else error, 1)
