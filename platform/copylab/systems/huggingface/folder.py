"""What a model's own folder shows before transformers loads it."""

import json
import os
import struct
from contextlib import suppress
from pathlib import Path

_DECODER_EMBEDDINGS = ("model.decoder.embed_tokens.weight", "model.shared.weight", "lm_head.weight")


def traits(folder: Path, runtime: str) -> dict[str, bool]:
    """Earlier releases added such models wrongly. In the reuse key, this sets them apart."""
    found = {
        "separate_vocabs": (folder / "target_vocab.json").is_file(),
        "start_embedding": runtime == "ctranslate2" and _has_start_embedding(folder),
    }
    return {name: True for name in found if found[name]}


def _has_start_embedding(folder: Path) -> bool:
    """Whether it is a Marian model whose decoder does not start from zeros, as after tuning."""
    with suppress(OSError, ValueError, LookupError, TypeError, struct.error):  # the worker reports
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] == "marian":
            return any(_embedding(folder / "model.safetensors", config["decoder_start_token_id"]))
    return False


def _embedding(weights: Path, row: int) -> bytes:
    """Read one row as bytes. The safetensors library needs torch for some types of number."""
    with weights.open("rb") as file:
        [size] = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(min(size, weights.stat().st_size)))
        matrix = [header[name] for name in _DECODER_EMBEDDINGS if name in header][0]  # noqa: RUF015
        start, end = matrix["data_offsets"]
        width = (end - start) // matrix["shape"][0]
        file.seek(start + row * width, os.SEEK_CUR)
        return file.read(width)
