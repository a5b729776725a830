"""Opening a stored system, whatever its engine."""

from collections.abc import Callable
from pathlib import Path

from copylab.systems.command import CommandSystem
from copylab.systems.huggingface.system import HuggingFaceSystem
from copylab.systems.interface import System
from copylab.systems.marian.system import MarianSystem
from copylab.systems.phrase.system import PhraseSystem

_ENGINES: dict[str, Callable[[Path], System]] = {
    "marian": MarianSystem,
    "phrase": PhraseSystem,
    "hf": HuggingFaceSystem,
    "command": CommandSystem.load,
}


def load(engine: str, folder: Path) -> System:
    return _ENGINES[engine](folder)
