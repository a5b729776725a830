"""Fetching public data through sacrebleu and mtdata, which keep it in their own caches."""

import importlib.util
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError

from copylab.corpus.headings import language_of
from copylab.errors import LabError, did_you_mean, lacking
from copylab.runtime.processes import child, python_module
from copylab.runtime.work import Progress

Files = dict[str, Any]  # options for `corpus import`

_SILENCE_SECONDS = 10
_PROGRESS_LINES = 10_000


def _offline(name: str, cause: object) -> LabError:
    return LabError(
        f"Cannot download {name}: there is no connection to its server ({cause}). Check the "
        "network and https_proxy, or fetch the files elsewhere and use `copylab corpus import`."
    )


@contextmanager
def fetched(name: str, languages: Sequence[str], progress: Progress) -> Iterator[Files]:
    from sacrebleu.dataset import DATASETS

    progress(f"Downloading {name}", 0, None)
    if name in DATASETS:
        yield _test_set(DATASETS[name], "-".join(languages))
    elif name.count("-") in (3, 4):
        with tempfile.TemporaryDirectory() as folder:
            yield _corpus(name, languages, Path(folder), progress)
    else:
        hint = did_you_mean(name.lower(), DATASETS) or "See `sacrebleu --list` and `mtdata list`."
        raise LabError(f"There is no data set {name!r}. {hint}")


def _test_set(dataset: Any, langs: str) -> Files:
    pairs = {
        "-".join(language_of(c) or c for c in pair.split("-")): pair for pair in dataset.langpairs
    }
    if (pair := pairs.get(langs)) is None:
        raise LabError(f"{dataset.name} has no {langs}. It has {', '.join(pairs)}.")
    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_SILENCE_SECONDS)  # sacrebleu would wait for ever
    try:
        fields = dict(zip(dataset.fieldnames(pair), dataset.get_files(pair), strict=True))
        references = dataset.get_reference_files(pair)
    except HTTPError as error:
        raise LabError(f"Cannot download {dataset.name}: its server says {error}.") from None
    except (URLError, TimeoutError, ConnectionError, HTTPException) as error:
        raise _offline(dataset.name, getattr(error, "reason", error)) from None
    except (SystemExit, FileNotFoundError):
        from sacrebleu.utils import SACREBLEU_DIR

        raise LabError(
            f"The download of {dataset.name} is damaged. "
            f"Delete {Path(SACREBLEU_DIR, dataset.name)} and try again."
        ) from None
    finally:
        socket.setdefaulttimeout(usual)
    return {"source": fields["src"], "target": references, "documents": fields.get("docid")}


def _corpus(name: str, languages: Sequence[str], folder: Path, progress: Progress) -> Files:
    """Run mtdata as a process in an empty folder: it changes logging and loads any mtdata*.py."""
    held = [language_of(tag) or tag for tag in name.split("-")[3:]]
    if not set(languages) <= set(held):
        raise LabError(f"{name} is in {' and '.join(held)}, which --langs must name.")
    if importlib.util.find_spec("mtdata") is None:
        raise lacking("mtdata", "download")
    table, messages = folder / "corpus.tsv", folder / "messages"
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "COLUMNS": "1000", "NO_COLOR": "1"}
    if cache := environment.get("MTDATA"):
        environment["MTDATA"] = str(Path(cache).expanduser().resolve())
    with (
        table.open("wb") as rows,
        messages.open("wb") as errors,
        child(
            [*python_module("mtdata"), "echo", name],
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=folder,
            env=environment,
        ) as process,
    ):
        assert process.stdout is not None
        for number, line in enumerate(process.stdout, 1):
            cells = [*line.rstrip(b"\n").split(b"\t", 2 * len(held) - 2), b""][: len(held)]
            rows.write(
                b"\t".join(cells[:: 1 if languages[0] == held[0] else -1][: len(languages)]) + b"\n"
            )
            if number % _PROGRESS_LINES == 0:
                progress(f"Unpacking {name}", number, None)
        if process.wait():
            raise _failure(name, messages.read_text(errors="replace"))
    return {"file": table, "header": False} if len(languages) > 1 else {"source": table}


def _failure(name: str, messages: str) -> LabError:
    last = messages.strip().rpartition("\n")[2]
    if "did in INDEX" in messages or "invalid parse value" in last:
        return LabError(f"mtdata has no corpus {name!r}. See `mtdata list -l LANGS`.")
    if last.startswith("requests.exceptions."):
        return _offline(name, last.partition(":")[0].rpartition(".")[2])
    return LabError(f"mtdata cannot get {name}: {last[:300]}")
