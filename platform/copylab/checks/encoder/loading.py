"""Finding and loading a sentence-transformers model."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from copylab.errors import LabError, lacking
from copylab.runtime.work import installed

LIBRARIES = ("sentence-transformers", "transformers", "torch")
_ADVICE = "Give a model's folder or its full name, such as sentence-transformers/LaBSE."


def _require_extra() -> None:
    if not all(map(installed, LIBRARIES)):
        raise lacking("sentence-transformers, which --encoder needs,", "encoder")


def _cannot_load(name: str, cause: str) -> LabError:
    cause = cause.strip().partition("\n")[0].rstrip(".")
    return LabError(f"Cannot load the encoder {name!r}: {cause}. {_ADVICE}")


@cache
def _commit(name: str) -> str:
    """The version of a model on the hub. Without a network, it is the one in the cache."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, "modules.json")).parent.name
    except errors.HFValidationError:
        cause = "there is no such folder"
    except errors.LocalEntryNotFoundError:
        cause = "it is not a folder or in the cache, and the Hugging Face Hub did not supply it"
    except errors.GatedRepoError:
        cause = "it is gated, so accept its terms and run `hf auth login`"
    except (errors.RepositoryNotFoundError, errors.EntryNotFoundError):
        cause = "it is not a folder, or a sentence-transformers model on the Hugging Face Hub"
    except OSError as error:
        cause = str(error)
    raise _cannot_load(name, cause)


def _number_type() -> str:
    """Half the bits make it several times as fast, where the hardware has them."""
    import torch

    if torch.cuda.is_available():
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16")
    return "bfloat16" if has_bfloat16 else "float32"


def identity(name: str) -> str:
    """What the similarities depend on, apart from `LIBRARIES`. It does not load the model."""
    _require_extra()
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return f"{name}@{_commit(name)} {_number_type()}"
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        place = path.relative_to(folder)
        if not any(part.startswith(".") for part in place.parts):
            with path.open("rb") as file:
                digest.update(bytes(place) + hashlib.file_digest(file, "sha256").digest())
    return f"{digest.hexdigest()} {_number_type()}"


def use_threads(threads: int) -> None:
    _require_extra()
    import torch

    torch.set_num_threads(threads)


def load(name: str) -> Any:
    """It goes to a GPU if there is one. Code that comes with a model is never run."""
    _require_extra()
    folder = Path(name).expanduser()
    place, commit = (str(folder), None) if folder.is_dir() else (name, _commit(name))

    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        model = SentenceTransformer(place, revision=commit, trust_remote_code=False)
    except Exception as error:  # each file of a damaged model fails in its own way
        raise _cannot_load(name, str(error)) from None
    return model.to(getattr(torch, _number_type()))
