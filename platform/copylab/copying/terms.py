"""The lines of --expect that tokens cannot stand for. They are sought in the text itself.

Those are the lines with a symbol or punctuation, since only words count as tokens, and those in a
script without spaces, whose word breaks depend on the words around them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from copylab.languages.normal_forms import nfc
from copylab.text.finding import Term, bare, has_unspaced_script
from copylab.text.spans import spans
from copylab.text.stems import is_word


class Occurrence(NamedTuple):
    text: str
    kept: bool


def _is_term(text: str, tokens: Sequence[str]) -> bool:
    return not tokens or not all(map(is_word, tokens)) or has_unspaced_script(text)


class Terms:
    def __init__(self, texts: Iterable[str]) -> None:
        self.unseen = set(texts)
        self._by_initial: dict[str, list[Term]] = defaultdict(list)
        for text in sorted(self.unseen):
            self._by_initial[bare(text)[:1]].append(Term(text, loose=True))

    def __bool__(self) -> bool:
        return bool(self._by_initial)

    def __call__(self, source: str, tokens: Sequence[str], output: str) -> dict[int, Occurrence]:
        """Each occurrence in the source, by the token in which it starts. Repeats are clipped."""
        if not self or not tokens:
            return {}
        source, output = (nfc(text) for text in (source, output))
        starts = [start for start, _ in spans(source, tokens) or ()]
        found: dict[int, Occurrence] = {}
        for initial in sorted(self._by_initial.keys() & set(source)):
            for term in self._by_initial[initial]:
                if places := term.spans(source):
                    self.unseen.discard(term.text)
                    written = len(term.spans(output))
                    for number, (start, _) in enumerate(places):
                        position = max(bisect_right(starts, start) - 1, 0)
                        if position not in found or found[position].kept:  # a miss must show
                            found[position] = Occurrence(term.text, number < written)
        return found


def divided(listed: Mapping[str, tuple[str, ...]]) -> tuple[set[tuple[str, ...]], Terms]:
    """The phrases that are sought as tokens, and those that are sought as text."""
    terms = {text for text, tokens in listed.items() if _is_term(text, tokens)}
    return {tokens for text, tokens in listed.items() if text not in terms}, Terms(terms)
