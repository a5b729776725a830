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
from copylab.systems.interface import Output, SoftLinks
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
                if output.attention:
                    row |= _followed(source.tokens, tokens, held, output.attention)
                yield row
                if line % _PROGRESS_LINES == 0 or line == corpus.lines:
                    job.progress(task, line, corpus.lines)

    digest = translations.write_outputs(job.db, job.run, rows())
    summary = {"lines": corpus.lines} | {f"{name}_lines": count for name, count in counts.items()}
    return Computed(digest, corpus.lines, summary)


def _followed(
    source_tokens: list[str], tokens: list[str], held: list[bool], attention: SoftLinks
) -> dict[str, Any]:
    source, output = (
        outcomes.Split(words, subwords.surfaces, find_owners(subwords.surfaces, words))
        for words, subwords in ((source_tokens, attention.source), (tokens, attention.output))
    )
    links = attention.links  # before the weights are rounded
    results, aligned_to = outcomes.follow(source, output, links, held)
    return {
        "outcomes": results,
        "aligned_to": aligned_to,
        "source_subwords": [*attention.source.pieces, END_OF_SENTENCE],
        "output_subwords": [*attention.output.pieces, END_OF_SENTENCE],
        "source_owners": source.owners,
        "output_owners": output.owners,
        "links": links,
        "attention": np.rint(attention.weights.ravel().clip(0, 1) * 255).astype(np.uint8),
    }
