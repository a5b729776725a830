"""From pairs to a phrase-based system with untuned weights."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from copylab.errors import LabError
from copylab.pairs import Segment
from copylab.systems.interface import Resources
from copylab.systems.phrase import language_model, program
from copylab.systems.phrase.setup import LANGUAGE_MODEL, TABLES, Setup, Words
from copylab.systems.training import Encoded, Reader, learn_truecasers
from copylab.text import alignment
from copylab.work import Progress

MAX_TOKENS = 126  # as in Biçici (2018)


def _write_pairs(read: Reader, source: Words, target: Words, work: Path) -> Encoded:
    encoded = Encoded()
    with (
        (work / "train.source").open("w", encoding="utf-8") as sources,
        (work / "train.target").open("w", encoding="utf-8") as targets,
    ):
        for pair in read("Writing the training text"):
            lengths = [len(side.tokens) for side in pair]
            if encoded.takes(lengths, MAX_TOKENS):
                sources.write(source.line(pair[0]))
                targets.write(target.line(pair[1]))
    if not encoded.used:
        raise LabError(f"No training pair has from 1 to {MAX_TOKENS} tokens on both sides.")
    return encoded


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
    """The language model learns from the pairs' targets and from the monolingual text."""
    work, languages = resources.scratch, (setup.languages[0], setup.languages[1])
    folder.mkdir(parents=True)
    learn_truecasers(read, languages, folder)
    source, target = Words(folder, setup, 0), Words(folder, setup, 1)
    encoded = _write_pairs(read, source, target, work)
    pairs = encoded.reported(f"over {MAX_TOKENS} tokens on a side")
    texts = work / "train.source", work / "train.target"
    alignment.align_both_ways(
        *texts, work, pairs=encoded.used, seed=seed, workers=resources.workers, progress=progress
    )

    def target_text() -> Iterator[str]:
        with texts[1].open(encoding="utf-8") as lines:
            yield from lines
        yield from (target.line(segment) for segment in monolingual if segment.tokens)

    with program.running("tables", [work, folder], resources) as extraction:
        facts = language_model.write(target_text(), lm_order, folder / LANGUAGE_MODEL, progress)
        progress("Extracting phrases", 0, None)
        extraction.wait()
    with (folder / f"{TABLES}.ttable").open("rb") as table:
        facts["phrase_pairs"] = sum(not line.startswith(b"<UNUSED_WORD>") for line in table)
    setup.save(folder)
    return pairs | facts
