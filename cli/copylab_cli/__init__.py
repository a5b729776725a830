"""The `copylab` command: parse, call the library, print."""

import os

from copylab.runtime.processes import collect_garbage_seldom

__all__: list[str] = []

collect_garbage_seldom()  # here, so that it holds for the imports too
# By default, each of OpenBLAS's threads spins for a tenth of a second whenever it is idle.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
