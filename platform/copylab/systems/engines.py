"""Opening a stored system, whatever its engine."""

from collections.abc import Callable
from pathlib import Path

from copylab.systems.command import CommandSystem
from copylab.systems.huggingface.system import HuggingFaceSystem
from copylab.systems.interface import System
from copylab.systems.marian.system import MarianSystem
from copylab.systems.moses.system import MosesSystem
from copylab.systems.phrase.system import PhraseSystem

PHRASE_BASED: dict[str, type[PhraseSystem]] = {"phrase": PhraseSystem, "moses": MosesSystem}
_ENGINES: dict[str, Callable[[Path], System]] = {
    "marian": MarianSystem,
    **PHRASE_BASED,
    "hf": HuggingFaceSystem,
    "command": CommandSystem.load,
}


def load(engine: str, folder: Path) -> System:
    return _ENGINES[engine](folder)
