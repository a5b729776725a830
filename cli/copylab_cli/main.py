"""The program: how a command starts and ends."""

import io
import sys
from typing import NoReturn

from copylab import GateFailed, LabError, UsageError
from copylab.runtime.failures import cause
from copylab.runtime.stopping import stop_on_signals
from copylab_cli import feedback
from copylab_cli.groups import root
from copylab_cli.index import IndexedGroup

app = root(IndexedGroup)


def _fail(message: object, status: int) -> NoReturn:
    feedback.tell(f"Error: {message}")
    sys.exit(status)


def main() -> None:
    stop_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        app(prog_name="copylab")
    except GateFailed as failure:
        sys.stdout.flush()
        for reason in str(failure).split("\n"):
            feedback.tell(f"Failed: {reason}")
        sys.exit(3)
    except UsageError as error:
        _fail(error, 2)
    except LabError as error:
        _fail(error, 1)
    except MemoryError as error:
        _fail(cause(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else error, 1)
