"""Storing any system's outputs, with the outcome of each source token."""

from collections.abc import Iterable, Iterator
from itertools import compress, repeat
from typing import Any

from copylab.copying import outcomes
from copylab.copying.audit import clipped
from copylab.corpus.records import characters_in
from copylab.model.pairs import Segment
from copylab.model.records import END_OF_SENTENCE, Result
from copylab.runtime.work import batched_by_size
from copylab.scoring.chrf import PART_LINES, sentence_chrf
from copylab.steps.base import Computed, Job
from copylab.store import answers, bulk, corpora, translations
from copylab.systems.interface import Output, Subwords
from copylab.text.owners import find_owners
from copylab.text.stems import comparable, is_word
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.summaries.translations import OutputCounts

Row = dict[str, Any]
Texts = list[str | None]  # a line's references

OUTPUT_FILE = "output.txt"
_PROGRESS_LINES, _SCORED_ITEMS = 20, 2_000_000


def sources(job: Job, corpus: Result) -> Iterator[Segment]:
    for batch in corpora.pairs(job.db, corpus):
        yield from batch.source.segments()


def _pairs(job: Job, corpus: Result) -> Iterator[tuple[Segment, list[str] | None, Texts]]:
    """Each source, with its first reference's tokens and the texts of all its references."""
    for batch in corpora.pairs(job.db, corpus):
        targets = (s.tokens for s in batch.target.segments()) if batch.target else repeat(None)
        texts = zip(*batch.columns, strict=True)
        for source, target, (_, *references) in zip(
            batch.source.segments(), targets, texts, strict=False
        ):
            yield source, target, references


def store_outputs(
    job: Job, corpus: Result, outputs: Iterable[Output], tokenizer: Tokenizer, task: str | None
) -> Computed[OutputCounts]:
    """Progress is shown under `task`, if there is one."""
    counts: OutputCounts = {"lines": corpus.lines, "empty_lines": 0, "cropped_lines": 0}
    judge = outcomes.Judge((corpus.source_language, tokenizer.language))

    def rows() -> Iterator[tuple[Row, Texts]]:
        if task:
            job.progress(task, 0, corpus.lines)
        with (
            (job.artifacts / OUTPUT_FILE).open("w", encoding="utf-8", newline="\n") as file,
            answers.writing(job.db, job.run) as write_answer,
        ):
            lines = zip(_pairs(job, corpus), outputs, strict=True)
            for line, ((source, target, references), output) in enumerate(lines, 1):
                file.write(output.text + "\n")
                if output.answer:
                    write_answer(line, output.answer)
                tokens = tokenizer(output.text)
                counts["empty_lines"] += not tokens
                counts["cropped_lines"] += output.cropped
                # The user's own tokens, such as AT&T, may be ones that Moses would split.
                unsplit = (output.words or output.text.split()) if corpus.tokenized else ()
                held = outcomes.held(source.tokens, [*tokens, *unsplit], judge.languages)
                yield _row(source.tokens, target, tokens, held, output, judge), references
                if task and (line % _PROGRESS_LINES == 0 or line == corpus.lines):
                    job.progress(task, line, corpus.lines)

    digest = translations.write_outputs(job.db, job.run, _scored(rows()))
    return Computed(digest, corpus.lines, counts)


def _items(line: tuple[Row, Texts]) -> int:
    return bulk.items_in(line[0]) + characters_in(line[1])


def _scored(lines: Iterable[tuple[Row, Texts]]) -> Iterator[Row]:
    for batch in batched_by_size(lines, PART_LINES, _SCORED_ITEMS, _items):
        rows, references = zip(*batch, strict=True)
        if references[0]:
            scores = sentence_chrf([r["text"] for r in rows], [*zip(*references, strict=True)])
            for row, score in zip(rows, scores.tolist(), strict=True):
                row["chrf"] = score
        yield from rows


def split(tokens: list[str], subwords: Subwords | None) -> outcomes.Split:
    if subwords is None:
        return outcomes.Split(tokens)
    return outcomes.Split(tokens, subwords.pieces, find_owners(subwords.surfaces, tokens))


def _row(
    source: list[str],
    reference: list[str] | None,
    tokens: list[str],
    held: list[bool],
    output: Output,
    judge: outcomes.Judge,
) -> Row:
    row: Row = {"text": output.text, "tokens": tokens, "cropped": output.cropped, "held": held}
    row["outcomes"], linked = ["copied" if kept else None for kept in held], None
    if output.subwords:
        given, written = split(source, output.subwords[0]), split(tokens, output.subwords[1])
        row["source_subwords"] = [*output.subwords[0].pieces, END_OF_SENTENCE]
        row["output_subwords"] = [*output.subwords[1].pieces, END_OF_SENTENCE]
        row["source_owners"], row["output_owners"] = given.owners, written.owners
        if output.links is not None:
            linked = outcomes.word_links(given, written, output.links)
            fates = [judge(given, i, written, linked[i], copied=held[i]) for i in range(len(held))]
            row["links"], row["outcomes"] = output.links, [fate.outcome for fate in fates]
            row["aligned_to"], row["word_links"] = [fate.aligned_to for fate in fates], linked
    if (weights := output.attention_bytes) is not None:
        row["attention"] = weights.ravel()
    words, written_words = (comparable(side, judge.languages) for side in (source, tokens))
    wanted = reference and comparable(reference, judge.languages)
    copies = clipped(words, written_words, wanted, held, linked)
    row["uncopied"], row["wrong"] = [*map(is_word, words)], [False] * len(words)
    for at in compress(range(len(words)), held):
        if row["uncopied"][at]:
            row["uncopied"][at], row["wrong"][at] = not copies[at][0], copies[at][1]
    return row
