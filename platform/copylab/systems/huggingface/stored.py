"""What a stored Hugging Face model's files say about it. This needs no transformers."""

import json
import os
import struct
from pathlib import Path
from typing import Any, BinaryIO

from copylab.errors import LabError

MODEL, TOKENIZER = "model", "tokenizer"  # the folders in a system's own

_POSITIONS = (
    "max_position_embeddings",
    "max_encoder_position_embeddings",
    "max_decoder_position_embeddings",
)
_FIRST_POSITION_IS_2 = ("roberta", "xlm-roberta", "camembert", "prophetnet")


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def positions(folder: Path, runtime: str) -> int | None:
    """The most subwords that the model can read or write. T5, for one, has no such limit."""
    try:
        return _positions(folder, runtime)
    except (OSError, ValueError, struct.error):
        raise LabError(
            f"The model in {folder / MODEL} is missing or damaged. Add the system again."
        ) from None


def _positions(folder: Path, runtime: str) -> int | None:
    if runtime == "ctranslate2":
        with (folder / MODEL / "model.bin").open("rb") as file:
            shapes = _shapes(file)
        tables = [name for name in shapes if name.endswith("/position_encodings/encodings")]
        return min((shapes[name][0] for name in tables), default=None)
    config = _read(folder / MODEL / "config.json")
    parts = [config, *(config.get(name) or {} for name in ("encoder", "decoder"))]
    limits = [
        part[name] - 2 * (part.get("model_type") in _FIRST_POSITION_IS_2)
        for part in parts
        for name in _POSITIONS
        if part.get(name)
    ]
    return min(limits, default=None)


def _shapes(file: BinaryIO) -> dict[str, list[int]]:
    """The shape of each weight in CTranslate2's file, which its Python interface does not tell."""

    def number(kind: str) -> int:
        return int(struct.unpack(kind, file.read(struct.calcsize(kind)))[0])

    def name() -> str:
        return file.read(number("H")).rstrip(b"\0").decode()

    _version, _architecture, _revision = number("I"), name(), number("I")
    shapes = {}
    for _ in range(number("I")):
        weight = name()
        shapes[weight] = [number("I") for _ in range(number("B"))]
        _type, size = number("B"), number("I")
        file.seek(size, os.SEEK_CUR)
    return shapes


def starts_with_code(folder: Path) -> bool:
    """mBART-25's decoder starts with the language's code. The others have it after `</s>`."""
    name = _read(folder / TOKENIZER / "tokenizer_config.json").get("tokenizer_class", "")
    return name in ("MBartTokenizer", "MBartTokenizerFast")


def lacks_first_token(folder: Path, runtime: str) -> bool:
    """Whether CTranslate2 took the model for mBART-25, by mistake, and so does not start it."""
    if runtime != "ctranslate2" or starts_with_code(folder):
        return False
    return _read(folder / MODEL / "config.json").get("decoder_start_token") is None


def was_mistranslated(folder: Path, runtime: str, prefix: str) -> bool:
    """Whether it is one of the models that revision 1 of this engine translated wrongly with."""
    tokenizer = _read(folder / TOKENIZER / "tokenizer_config.json")
    added = [*tokenizer.get("added_tokens_decoder", {}).values()]
    special = [token["content"] for token in added if token.get("special")]
    for name in ("extra_special_tokens", "additional_special_tokens"):
        special += [token for token in tokenizer.get(name) or () if isinstance(token, str)]
    return bool(
        tokenizer.get("separate_vocabs")
        or (runtime == "transformers" and starts_with_code(folder))
        or lacks_first_token(folder, runtime)
        or any(token in prefix for token in special)
        or not all(token.get("special") for token in added)
    )
