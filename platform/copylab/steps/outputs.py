"""Storing any system's outputs, with what became of each source token."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from copylab.copying import outcomes
from copylab.pairs import Segment
from copylab.records import END_OF_SENTENCE, Result
from copylab.steps.base import Computed, Job
from copylab.store import corpora, translations
from copylab.systems.interface import Output, Subwords
from copylab.text.owners import find_owners
from copylab.text.tokenizing import Tokenizer

OUTPUT_FILE = "output.txt"
_PROGRESS_LINES = 20


def sources(job: Job, corpus: Result) -> Iterator[Segment]:
    for batch in corpora.pairs(job.db, corpus):
        yield from batch.source.segments()


def store_outputs(
    job: Job, corpus: Result, outputs: Iterable[Output], tokenizer: Tokenizer, task: str
) -> Computed:
    counts = Counter(empty=0, cropped=0)
    languages = corpus.source_language, tokenizer.language
    own_tokens = corpus.summary["tokenized"]

    def rows() -> Iterator[dict[str, Any]]:
        job.progress(task, 0, corpus.lines)
        with (job.artifacts / OUTPUT_FILE).open("w", encoding="utf-8", newline="\n") as file:
            lines = zip(sources(job, corpus), outputs, strict=True)
            for line, (source, output) in enumerate(lines, 1):
                file.write(output.text + "\n")
                tokens = tokenizer(output.text)
                # The user's own tokens, such as AT&T, may be ones that Moses would split.
                unsplit = (output.words or output.text.split()) if own_tokens else ()
                held = outcomes.held(source.tokens, [*tokens, *unsplit], languages)
                counts.update(empty=int(not tokens), cropped=int(output.cropped))
                row = {"text": output.text, "tokens": tokens, "cropped": output.cropped}
                row |= {"held": held, "outcomes": ["copied" if kept else None for kept in held]}
                if output.subwords:
                    row |= _shown(source.tokens, tokens, held, output, outcomes.Judge(languages))
                yield row
                if line % _PROGRESS_LINES == 0 or line == corpus.lines:
                    job.progress(task, line, corpus.lines)

    digest = translations.write_outputs(job.db, job.run, rows())
    summary = {"lines": corpus.lines} | {f"{name}_lines": count for name, count in counts.items()}
    return Computed(digest, corpus.lines, summary)


def split(tokens: list[str], subwords: Subwords | None) -> outcomes.Split:
    if subwords is None:
        return outcomes.Split(tokens)
    return outcomes.Split(tokens, subwords.pieces, find_owners(subwords.surfaces, tokens))


def _shown(
    source_tokens: list[str],
    tokens: list[str],
    held: list[bool],
    output: Output,
    judge: outcomes.Judge,
) -> dict[str, Any]:
    """What the engine shows beside its text: subwords, and perhaps links and attention."""
    assert output.subwords is not None
    source, target = split(source_tokens, output.subwords[0]), split(tokens, output.subwords[1])
    row: dict[str, Any] = {
        "source_subwords": [*output.subwords[0].pieces, END_OF_SENTENCE],
        "output_subwords": [*output.subwords[1].pieces, END_OF_SENTENCE],
        "source_owners": source.owners,
        "output_owners": target.owners,
    }
    if output.links is not None:
        linked = outcomes.word_links(source, target, output.links)
        fates = [judge(source, at, target, linked[at], copied=held[at]) for at in range(len(held))]
        row["links"], row["outcomes"] = output.links, [fate.outcome for fate in fates]
        row["aligned_to"] = [fate.aligned_to for fate in fates]
    if output.attention is not None:
        row["attention"] = np.rint(output.attention.ravel().clip(0, 1) * 255).astype(np.uint8)
    return row
