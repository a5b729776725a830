"""Which engines this machine can run, and what the others lack."""

from collections.abc import Callable
from importlib import metadata
from typing import Any

from copylab.errors import LabError
from copylab.systems.huggingface import system as huggingface
from copylab.systems.marian import program as marian
from copylab.systems.moses import programs as moses

_MOSES = f"Set {moses.SETTING}, as the manual's page on phrase-based systems says."
_CHECKS: dict[str, Callable[[], object]] = {
    "system train --engine marian": lambda: f"Marian {marian.version('train')}",
    "system train --engine phrase": lambda: f"sil-thot {metadata.version('sil-thot')}",
    "system train --engine moses": lambda: moses.require(*moses.ALL)[0],
    "system add --marian": lambda: f"Marian {marian.version('decode')}",
    "system add --moses": lambda: moses.require(moses.DECODER)[0],
    "system add --hf": lambda: ", ".join(
        map(" ".join, huggingface.versions("ctranslate2").items())
    ),
}


def _checked(command: str) -> dict[str, Any]:
    try:
        return {"command": command, "ready": True, "detail": str(_CHECKS[command]())}
    except LabError as missing:
        return {
            "command": command,
            "ready": False,
            "detail": str(missing).replace(moses.HINT, _MOSES),
        }


def engines() -> list[dict[str, Any]]:
    return [*map(_checked, _CHECKS)]
