"""Non-translations (Biçici's Tables 3 and 4).

A non-translation is an output word that is copied from the source, although its best translation
in the lexical table is another word. Numbers and punctuation do not count.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from copylab.text.lexicon import NO_WORD, Entries
from copylab_schemas.summaries.scores import ComputedUntranslated

_COMMONEST = 20


class Found(NamedTuple):
    position: int  # in the output, from 1
    token: str
    best: str  # its best translation in the lexical table


def _is_text(token: str) -> bool:
    return any(map(str.isalpha, token)) and not token[0].isdigit()


class Finder:
    """`known` holds the source words of the training data. It and the table are lowercased."""

    def __init__(self, table: Entries, known: Collection[str]) -> None:
        entries = [
            (links, source == target, source, target)
            for source, target, links in zip(*table[:2], table.forward.tolist(), strict=True)
            if links and NO_WORD not in (source, target)
        ]
        # A word's last entry wins. That has the most links, and in a tie it is the word itself.
        self._best = {source: target for _, _, source, target in sorted(entries)}
        self._known, self._words = known, Counter[str]()
        self._counts = Counter(table_entries=len(entries), self_entries=sum(e[1] for e in entries))

    def find(self, source: Sequence[str], output: Sequence[str]) -> list[Found]:
        found = list(self._copies(set(source), output))
        self._words.update(one.token for one in found)
        self._counts.update(
            lines=1,
            clean_lines=int(not found),
            tokens=len(output),
            source_tokens=len(source),
            oov=sum(token.lower() not in self._known for token in filter(_is_text, source)),
        )
        return found

    def _copies(self, source: set[str], output: Sequence[str]) -> Iterator[Found]:
        for position, token in enumerate(output, 1):
            if token in source and _is_text(token):
                best = self._best.get(token.lower())
                if best is None:
                    self._counts["not_in_table"] += 1
                elif best != token.lower():
                    yield Found(position, token, best)

    def summary(self) -> ComputedUntranslated:
        counts = self._counts

        def share(part: int, whole: str) -> float | None:
            return part / counts[whole] if counts[whole] else None

        return {
            "clean_share": share(counts["clean_lines"], "lines"),
            "non_translations": self._words.total(),
            "non_translation_share": share(self._words.total(), "tokens"),
            "not_in_table": counts["not_in_table"],
            "oov": counts["oov"],
            "oov_share": share(counts["oov"], "source_tokens"),
            "table_entries": counts["table_entries"],
            "self_entry_share": share(counts["self_entries"], "table_entries"),
            "words": [
                {"word": word, "count": count, "best": self._best[word.lower()]}
                for word, count in self._words.most_common(_COMMONEST)
            ],
        }
