"""Choosing the pairs that may become parents, and reading them a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.augmentation.method import Method
from copylab.augmentation.parents import Parent
from copylab.languages.language import Language
from copylab.model.pairs import Segment
from copylab.model.records import Result
from copylab.steps.base import Job
from copylab.steps.corpus.augment.held_out import HeldOut
from copylab.store import corpora, tags
from copylab.store.annotated import Annotated
from copylab.text import linking
from copylab.text.lexicon import Lexicon

LONGEST = 80  # tokens. A trainer may leave out a longer pair once it has grown.
_MOST_WORDS = 20_000  # names, and other words, that fresh ones are made from


class Survey(NamedTuple):
    lines: Array  # from 0, in order
    names: list[str]
    words: list[str]


@dataclass(frozen=True)
class Candidates:
    job: Job
    corpus: Result
    labels: Result
    languages: tuple[Language, Language]

    def survey(self, method: Method, most: int, seed: int) -> Survey:
        """A random sample of the lines that suit a method, and of the corpus's words."""
        source = Annotated(self.job.db, self.job.progress, self.corpus, self.labels)
        chance, tokens = np.random.default_rng(seed), source.vocabulary
        suits = np.array([[method.suits(t, copied) for t in tokens] for copied in (False, True)])
        seen, copied = np.zeros((2, len(tokens)), np.int64)
        lines, keys, done = np.empty(0, np.int64), np.empty(0), 0
        for text in source.texts("Finding pairs to edit"):
            ids, lengths = text.ids.values, text.ids.lengths
            seen += np.bincount(ids, minlength=len(tokens))
            copied += np.bincount(ids[text.copied], minlength=len(tokens))
            line_of = np.repeat(np.arange(len(text)), lengths)
            found = np.unique(line_of[suits[text.copied.astype(int), ids]])
            found = found[lengths[found] <= LONGEST]
            lines, keys = np.append(lines, found + done), np.append(keys, chance.random(len(found)))
            kept = np.argsort(keys)[:most]
            lines, keys, done = lines[kept], keys[kept], done + len(text)

        def sample(among: Array, is_name: bool) -> list[str]:
            words = (tokens[i] for i in chance.permutation(np.flatnonzero(among)).tolist())
            cased = (word for word in words if (word.istitle() if is_name else word.islower()))
            return [word for word, _ in zip(cased, range(_MOST_WORDS), strict=False)]

        is_copied = 2 * copied > seen
        return Survey(
            np.sort(lines), sample(is_copied, True), sample((seen > 0) & ~is_copied, False)
        )

    def parents(self, lines: Array, held_out: HeldOut, lexicon: Lexicon | None) -> Iterator[Parent]:
        db, done = self.job.db, 0
        ranges = [*corpora.ranges(db, self.corpus)]
        labelled = tags.annotated(db, self.corpus, "source", self.labels, None, (), ranges)
        for batch, (ids, copied, _) in zip(
            corpora.pairs(db, self.corpus, ranges), labelled, strict=True
        ):
            own = lines[(done <= lines) & (lines < done + len(batch))] - done
            wanted = np.zeros(len(batch), bool)
            wanted[own] = True
            sides: Sequence[Iterator[Segment]] = [s.segments() for s in batch.where(wanted).sides]
            for at, source, target in zip(own.tolist(), *sides, strict=True):
                if 0 < len(target.tokens) <= LONGEST and not held_out.has(source, target):
                    labels = copied[ids.offsets[at] : ids.offsets[at + 1]].tolist()
                    links = linking.link(source.tokens, target.tokens, lexicon) if lexicon else None
                    yield Parent(done + at + 1, self.languages, source, target, labels, links)
            done += len(batch)
