"""Opening a stored system, whatever its engine."""

from collections.abc import Callable
from pathlib import Path

from copylab.systems.interface import System
from copylab.systems.marian.system import MarianSystem

_ENGINES: dict[str, Callable[[Path], System]] = {"marian": MarianSystem}


def load(engine: str, folder: Path) -> System:
    return _ENGINES[engine](folder)
