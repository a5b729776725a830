"""Reading one side of a corpus together with its copy labels and part-of-speech tags."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from copylab.arrays.ragged import Array
from copylab.copying import contexts
from copylab.copying.categories import UNSEEN, Counts
from copylab.copying.contexts import Contexts, Text
from copylab.copying.templates import Context
from copylab.model.pairs import SideName
from copylab.model.records import Result
from copylab.runtime.work import Progress, tracked
from copylab.store import corpora, tags
from copylab.store.database import Database
from copylab.text.tagging import tagset


@dataclass(frozen=True)
class Annotated:
    db: Database
    progress: Progress
    corpus: Result
    labels: Result | None
    tags: Result | None = None
    side: SideName = "source"

    @cached_property
    def vocabulary(self) -> list[str]:
        return corpora.vocabulary(self.db, self.corpus)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.vocabulary)}

    @cached_property
    def eligible(self) -> Array:
        """For each token id, whether the token can be labelled as a copy."""
        assert self.labels is not None
        query = "SELECT token FROM store.word_count WHERE data_id = ? AND side = ? AND NOT eligible"
        ineligible = self.db.rows(query, self.labels.data_id, self.side)
        eligible = np.ones(len(self.vocabulary), bool)
        eligible[[self.ids[token] for (token,) in ineligible]] = False
        return eligible

    def texts(self, task: str | None = None) -> Iterator[Text]:
        batches = tags.annotated(
            self.db, self.corpus, self.side, self.labels, self.tags, tagset.ALL
        )
        texts = (Text(*batch) for batch in batches)
        return tracked(texts, self.progress, task, self.corpus.lines) if task else texts

    def lines(self) -> Iterator[tuple[list[bool], list[str] | None]]:
        """Each line's labels, and its tags if there are any."""
        for text in self.texts():
            for start, end in pairwise(text.ids.offsets.tolist()):
                numbers = text.tags[start:end].tolist()
                named = [tagset.ALL[tag] for tag in numbers] if self.tags else None
                yield text.copied[start:end].tolist(), named

    def tagged_tokens(self) -> Iterator[tuple[str, str]]:
        for text in self.texts("Reading tags"):
            for token, tag in zip(text.ids.values.tolist(), text.tags.tolist(), strict=True):
                yield self.vocabulary[token], tagset.ALL[tag]

    def counts(self, words: Collection[str]) -> dict[str, Counts]:
        assert self.labels is not None
        query = """SELECT token, seen, copied FROM store.word_count SEMI JOIN wanted USING (token)
                   WHERE data_id = ? AND side = ?"""
        with self.db.read() as connection:
            connection.register("wanted", pa.table({"token": pa.array(list(words), pa.string())}))
            found = connection.execute(query, [self.labels.data_id, self.side]).fetchall()
        return dict.fromkeys(words, UNSEEN) | {word: Counts(*counts) for word, *counts in found}

    def bigrams(self, pairs: Iterable[tuple[str, str]]) -> Array:
        """Encode the token pairs as sorted integers, leaving out those with an unknown token."""
        ids = self.ids
        known = {ids[a] << 32 | ids[b] for a, b in pairs if a in ids and b in ids}
        return np.array(sorted(known), np.int64)

    def contexts(self, bigrams: Array, min_seen: int) -> tuple[Contexts, dict[int, Context]]:
        """The contexts of these bigrams that occur `min_seen` times, by context number."""
        studied = Contexts(bigrams, self.eligible)
        counted = studied.count(self.texts("Counting contexts"))
        found = {}
        for number in np.flatnonzero(counted.seen >= min_seen).tolist():
            first, second, pos = studied.describe(number)
            seen, copied, types = (int(counts[number]) for counts in counted)
            context = f"{self.vocabulary[first]} {self.vocabulary[second]}"
            found[number] = Context(context, pos, seen, types, copied)
        return studied, found

    def rates(
        self, wanted: Iterable[tuple[str, str]], min_seen: int
    ) -> dict[tuple[str, str], Context]:
        """The counts of the wanted two-token contexts, by their text and tag."""
        batches = corpora.token_ids(self.db, self.corpus, self.side)
        bigrams = contexts.seen_at_least(self.bigrams(wanted), batches, min_seen)
        return {(c.context, c.pos): c for c in self.contexts(bigrams, min_seen)[1].values()}
