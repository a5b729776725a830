"""sacrebleu's test sets."""

import json
import logging
import socket
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError

from copylab.corpus.downloads.shared import Files, offline
from copylab.errors import LabError, counted
from copylab.languages.language import Language

log = logging.getLogger(__name__)

_SILENCE_SECONDS = 10


def _pair_in(dataset: Any, sides: Sequence[Language]) -> str:
    """sacrebleu's codes stand for their usual scripts: its zh is simplified Chinese."""

    def fits(held: Language | None, side: Language) -> bool:
        return held is not None and side.fits(held) and side.script == held.script

    pairs = {pair: list(map(Language.read, pair.split("-"))) for pair in dataset.langpairs}
    fitting = [
        p for p, held in pairs.items() if len(held) == len(sides) and all(map(fits, held, sides))
    ]
    if not fitting:
        asked = "-".join(map(str, sides))
        scripts = "".join(
            f" Its {usual} is in the script {usual.script}, not {side.script}."
            for side in sides
            if (usual := Language.of(side.code)).script != side.script
            and any(usual in held for held in pairs.values())
        )
        raise LabError(f"{dataset.name} has no {asked}. It has {', '.join(pairs)}.{scripts}")
    return str(max(fitting, key=lambda pair: pairs[pair] == sides))


def fetch(dataset: Any, sides: Sequence[Language], folder: Path) -> Files:
    from sacrebleu.dataset.wmt_xml import WMTXMLDataset

    pair = _pair_in(dataset, sides)
    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_SILENCE_SECONDS)  # sacrebleu would wait for ever
    try:
        fields = dict(zip(dataset.fieldnames(pair), dataset.get_files(pair), strict=True))
        references = dataset.get_reference_files(pair)
    except HTTPError as error:
        raise LabError(f"Cannot download {dataset.name}: its server says {error}.") from None
    except (URLError, TimeoutError, ConnectionError, HTTPException) as error:
        raise offline(dataset.name, getattr(error, "reason", error)) from None
    except (SystemExit, FileNotFoundError):
        from sacrebleu.utils import SACREBLEU_DIR

        raise LabError(
            f"The download of {dataset.name} is damaged. "
            f"Delete {Path(SACREBLEU_DIR, dataset.name)} and try again."
        ) from None
    finally:
        socket.setdefaulttimeout(usual)
    if isinstance(dataset, WMTXMLDataset) and len(references) > 1:
        rows = list(zip(*map(_lines, [fields["docid"], fields["src"], *references]), strict=True))
        if gaps := sum("" in row[2:] and any(row[2:]) for row in rows):
            log.warning(
                "%s: a reference is missing in %s. Scores use the other references there. "
                "`sacrebleu -t` counts it as an empty reference, so its scores may differ.",
                *(dataset.name, counted(gaps, "line")),
            )
            return _with_missing_references(rows, folder / "test-set.jsonl")
    return {"source": fields["src"], "target": references, "documents": fields.get("docid")}


def _lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


def _with_missing_references(rows: Sequence[Sequence[str]], path: Path) -> Files:
    """sacrebleu writes a blank line where a translator skipped a segment. JSON has null."""
    with path.open("w", encoding="utf-8") as file:
        for document, source, *found in rows:
            references = [text or None for text in found] if any(found) else found
            row = {"document": document, "source": source, "references": references}
            file.write(json.dumps(row) + "\n")
    return {"file": path}
