"""From pairs to a phrase-based system with untuned weights."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from copylab.model.pairs import Segment
from copylab.runtime.work import Progress
from copylab.systems.interface import Resources
from copylab.systems.phrase import language_model, program
from copylab.systems.phrase.setup import LANGUAGE_MODEL, TABLES, Setup, shield
from copylab.systems.phrase.texts import Texts
from copylab.systems.training import Reader
from copylab.text import alignment


def train(
    read: Reader,
    monolingual: Iterable[Segment],
    setup: Setup,
    folder: Path,
    resources: Resources,
    progress: Progress,
    *,
    lm_order: int,
    seed: int,
) -> dict[str, Any]:
    work, workers = resources.scratch, resources.workers
    texts = Texts(setup, folder, work, shield)
    pairs = texts.write(read)
    alignment.align_both_ways(
        *texts.paths, work, pairs=pairs["pairs_used"], seed=seed, workers=workers, progress=progress
    )
    with program.running("tables", [work, folder], resources) as extraction:
        lines = texts.target(monolingual)
        facts = language_model.write(lines, lm_order, folder / LANGUAGE_MODEL, progress)
        progress("Extracting phrases", 0, None)
        extraction.wait()
    with (folder / f"{TABLES}.ttable").open("rb") as table:
        facts["phrase_pairs"] = sum(not line.startswith(b"<UNUSED_WORD>") for line in table)
    setup.save(folder)
    return pairs | facts
