"""Making a decoder configuration from elsewhere work with this Marian and copylab's settings."""

import filecmp
import logging
import struct
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from copylab.errors import LabError
from copylab.systems.marian.options import Options
from copylab.systems.marian.setup import DECODER_CONFIG

log = logging.getLogger(__name__)

# Only Bergamot's fork of Marian has this option, and only it reads these types of matrix.
_BERGAMOT_OPTION, _BERGAMOT_TYPES = "gemm-precision", (0x4101, 0x4102)
_FILE_HEADER = struct.Struct("<2Q")  # of a .bin model: its version, and the number of matrices
_MATRIX_HEADER = struct.Struct("<4Q")  # the second field is the type
_MOST_MATRICES = 10_000


def readable(config: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Marian aborts at a key that it does not know, such as Bergamot's `max-length-break`."""
    if unknown := [name for name in config if name not in known]:
        log.warning("This Marian has no option %s, which is left out.", ", ".join(unknown))
    kept = {name: value for name, value in config.items() if name in known}
    if shortlist := kept.get("shortlist"):  # Bergamot writes false where Marian reads a number
        kept["shortlist"] = [int(one) if isinstance(one, bool) else one for one in shortlist]
    return kept


def require_readable_model(model: Path, known: Collection[str]) -> None:
    if model.suffix == ".gz":
        raise LabError(f"Marian cannot read {model.name}. Unpack it, and name the unpacked file.")
    if model.suffix == ".bin" and _BERGAMOT_OPTION not in known and _is_bergamots(model):
        raise LabError(
            f"{model.name} is an intgemm model of Bergamot (Firefox), which this Marian cannot "
            "read. Name the .npz model that it was made from, or run Bergamot with --command."
        )


def _is_bergamots(model: Path) -> bool:
    with model.open("rb") as file:
        try:
            _, count = _FILE_HEADER.unpack(file.read(_FILE_HEADER.size))
            headers = file.read(min(count, _MOST_MATRICES) * _MATRIX_HEADER.size)
            return any(one[1] in _BERGAMOT_TYPES for one in _MATRIX_HEADER.iter_unpack(headers))
        except struct.error:
            return False  # Marian will report a damaged file


def corrections(folder: Path, *, greedy: bool) -> Options:
    """The flags without which a stored configuration would translate wrongly."""
    config = yaml.safe_load((folder / DECODER_CONFIG).read_bytes())
    flags: Options = {}
    # It skips the softmax. That is harmless in greedy search, but a beam compares the scores.
    if config.get("skip-cost") and not greedy:
        flags["skip-cost"] = ["false"]
    # Marian lets the source's own subwords through a shortlist only if both sides name one file.
    source, target = (folder / name for name in config["vocabs"])
    if config.get("shortlist") and source != target and filecmp.cmp(source, target, shallow=False):
        flags["vocabs"] = [str(source)] * 2
    return flags
