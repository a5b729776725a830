"""A probe's word as text instead of as one token, such as `@user44`, a URL or `New York`."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import regex

from copylab.copying.outcomes import SHORTEST_EMBEDDED, Outcome, Split
from copylab.languages.normal_forms import nfc
from copylab.model.sentences import Span
from copylab.text.finding import Term
from copylab.text.stems import comparable, length_in_letters

KOREAN_PARTICLE = regex.compile(r"\p{Hangul}")  # it follows its word without a space

_LETTER = r"[[\pL\pN]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_ADDRESS = regex.compile(r"://|\w\.[a-z]{2}")
# Punctuation that joins two parts of one word, when it stands at the position that is tested.
_IN_WORD = regex.compile(rf"(?<={_LETTER})[-‐‑](?={_LETTER})|(?<=\d)[.,:](?=\d)", regex.V1)
_IN_ADDRESS = regex.compile(r"(?<=[!-~])[-./?=&#%~+@](?=[A-Za-z0-9])")
_REST_OF_WORD = r"[-‐‑./?=&#%~+@]?\w"
_TO_START, _TO_END = regex.compile(r"(?r)(?:\w[-‐‑.@]?)*"), regex.compile(f"(?:{_REST_OF_WORD})*")

_term = lru_cache(1 << 14)(Term)


def occurrences(word: str, text: str, *, loose: bool = False) -> list[Span]:
    """Where a text in NFC has the word, but not as part of a longer word, number or address."""
    spans = _term(word, loose=loose).spans(text)
    if KOREAN_PARTICLE.search(text):
        starting = _term(word, loose=loose, open_end=True).spans(text)
        spans = sorted({*spans, *(one for one in starting if KOREAN_PARTICLE.match(text, one[1]))})
    joiners = [_IN_WORD, _IN_ADDRESS] if _ADDRESS.search(word) else [_IN_WORD]
    return [
        (start, end)
        for start, end in spans
        if not any(one.match(text, at) for one in joiners for at in (start - 1, end) if at >= 0)
    ]


def outcome(word: str, output: str, languages: Collection[str | None]) -> Outcome | None:
    """What the output's text alone shows. None if only word links could tell."""
    # Letter by letter, so that only widths change, and no Turkish suffix is cut off.
    word, output = ("".join(comparable(list(nfc(text)), languages)) for text in (word, output))
    if occurrences(word, output):
        return Outcome("copied")
    lowered = output.lower()
    for start, end in occurrences(word.lower(), lowered, loose=True):
        return Outcome(
            "change", None, (output if len(lowered) == len(output) else lowered)[start:end]
        )
    if length_in_letters(word) >= SHORTEST_EMBEDDED and (start := output.find(word)) >= 0:
        before, after = _TO_START.match(output, 0, start), _TO_END.match(output, start + len(word))
        assert before is not None
        assert after is not None
        return Outcome("change", "embedded", before[0] + word + after[0])
    return None


def as_one_token(source: Split, slot: range, word: str) -> Split:
    """The source with the word in place of its tokens, which `Judge` can then judge."""
    tokens: Sequence[str] = [*source.tokens[: slot.start], word, *source.tokens[slot.stop :]]
    owners = [
        owner if owner < slot.start else max(owner - len(slot) + 1, slot.start)
        for owner in source.owners
    ]
    return Split(tokens, source.subwords, owners)
