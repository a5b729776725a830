"""SentencePiece subwords."""

import re
from collections.abc import Iterable
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from copylab.errors import LabError

WORD_START = "▁"
_BYTES = re.compile(r"(?:<0x[0-9A-F]{2}>)+")  # byte fallback, for characters without a piece


class SentencePiece:
    def __init__(self, path: Path) -> None:
        try:
            self._model = SentencePieceProcessor(model_proto=path.read_bytes())
            self._model.encode("")
        except (RuntimeError, OSError):
            raise LabError(f"{path.name} is not a SentencePiece model.") from None

    def __call__(self, text: str) -> list[str]:
        pieces: list[str] = self._model.encode(text, out_type=str)
        return pieces

    @property
    def pieces(self) -> list[str]:
        """In the order of their ids."""
        return [self._model.id_to_piece(piece) for piece in range(len(self._model))]


def surface(piece: str) -> str:
    return piece.replace(WORD_START, "")


def join(pieces: Iterable[str]) -> list[str]:
    def characters(run: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("<0x|>", "", run[0])).decode(errors="replace")

    return _BYTES.sub(characters, "".join(pieces)).replace(WORD_START, " ").split()
