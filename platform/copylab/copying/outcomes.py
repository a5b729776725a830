"""What became of each source token in an output (Knowles and Koehn 2018, Table 3).

Each output subword is linked to one source subword. A word's translation is every output word
with a subword linked to one of its own. If the output does not hold the word, it is a *drop* when
there is none, a *change* when one shares a subword with it, and else *other*.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from copylab.text.owners import NO_OWNER
from copylab.text.stems import comparable


@dataclass(frozen=True)
class Split:
    """A sentence's tokens, and its subwords without markers, each with the token it is part of."""

    tokens: Sequence[str]
    subwords: Sequence[str]
    owners: Sequence[int]

    def subwords_by_token(self) -> dict[int, set[str]]:
        found: dict[int, set[str]] = defaultdict(set)
        for subword, owner in zip(self.subwords, self.owners, strict=True):
            found[owner] |= {subword} - {""}  # a bare marker is nothing to share
        return found


def held(
    source: Sequence[str], output: Sequence[str], languages: Collection[str | None]
) -> list[bool]:
    """Whether the output holds each source token."""
    in_output = set(comparable(output, languages))
    return [token in in_output for token in comparable(source, languages)]


def follow(
    source: Split, output: Split, links: Sequence[int], copied: Sequence[bool]
) -> tuple[list[str | None], list[str | None]]:
    """Each source token's outcome, and the output words that it is aligned to.

    A token that the system never saw, as in a cropped source, has no outcome.
    """
    aligned: dict[int, set[int]] = defaultdict(set)
    for link, word in zip(links, output.owners, strict=True):
        if word != NO_OWNER:
            aligned[source.owners[link]].add(word)
    source_subwords, output_subwords = source.subwords_by_token(), output.subwords_by_token()

    def outcome(token: int) -> str | None:
        if copied[token]:
            return "copied"
        if token not in source_subwords:
            return None
        if not aligned[token]:
            return "drop"
        shared = any(source_subwords[token] & output_subwords[word] for word in aligned[token])
        return "change" if shared else "other"

    positions = range(len(source.tokens))
    return (
        [outcome(token) for token in positions],
        [" ".join(output.tokens[word] for word in sorted(aligned[t])) or None for t in positions],
    )
