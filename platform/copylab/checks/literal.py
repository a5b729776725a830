"""URLs, addresses, handles, hashtags, emoji, and the matches of the user's own patterns."""

import re
from collections.abc import Iterator
from operator import attrgetter

import regex

from copylab.checks.differences import Difference, paired, surplus
from copylab.checks.interface import Check, Fault, Pair, Settings
from copylab.checks.text import Text
from copylab.checks.verbatim import LITERALS, Item
from copylab.errors import LabError, UsageError
from copylab.languages.vocabulary import fold
from copylab.text.finding import Term, bare, has_unspaced_script

PATTERN_SECONDS = 2  # for one pattern on one segment
_LOCALISABLE = ("URL", "hashtag")
_NEVER_ADDED = ("URL", "address", "handle")
_HOST = re.compile(r"(?i)(?:\w+://)?(?:www\.)?([^/]*)(.*)")
# A case ending or the rest of a compound: example.org'da, example.org:ssa, example.org-Seite.
_ENDING = regex.compile(r"['’:-]\pL+")
_sort = attrgetter("sort")


class LiteralCheck(Check):
    """A URL, address, handle, hashtag or emoji was lost or changed."""

    libraries = ("regex",)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._patterns = [(name, _compiled(name, text)) for name, text in settings.patterns]

    def faults(self, pair: Pair) -> Iterator[Fault]:
        if pair.source.verbatim or pair.output.verbatim:
            source, output = _literals(pair.source), _literals(pair.output)
            lost, added = surplus(source, output, _key), surplus(output, source, _key)
            for difference in paired(lost, added, _sort):
                if not _is_excused(difference, pair):
                    yield difference.fault(pair)
        for name, pattern in self._patterns:
            yield from _pattern_faults(name, pattern, pair)


def _literals(text: Text) -> list[Item]:
    return [item for item in text.verbatim if item.sort in LITERALS]


def _key(item: Item) -> str:
    """Only the path of a URL depends on case."""
    if item.sort == "URL" and (parts := _HOST.match(item.text)):
        return parts[1].lower() + parts[2].rstrip("/")
    return bare(item.text) if item.sort == "emoji" else fold(item.text)


def _is_excused(difference: Difference, pair: Pair) -> bool:
    source, output = difference
    if source is None:
        assert output
        written = _key(output).lstrip("@").partition(".")[0]
        others = (pair.source, *pair.references)
        return output.sort not in _NEVER_ADDED or any(written in fold(bare(t.text)) for t in others)
    if output and output.text.startswith(source.text):
        rest = output.text[len(source.text) :]
        if has_unspaced_script(rest) or (source.sort == "URL" and _ENDING.fullmatch(rest)):
            return True
    # Where a word touches the item, it is there although it was not recognised.
    if not output and pair.output.prose.count(source.text) >= pair.source.text.count(source.text):
        return True
    return source.sort in _LOCALISABLE and any(
        source.text not in reference.text and source.sort in map(_sort, reference.verbatim)
        for reference in pair.references
    )


def _compiled(name: str, pattern: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise UsageError(f"The pattern {name!r} is not a regular expression: {error}.") from error


def _pattern_faults(name: str, pattern: "regex.Pattern[str]", pair: Pair) -> Iterator[Fault]:
    def matches(text: Text) -> list[Item]:
        try:
            found = pattern.finditer(text.text, timeout=PATTERN_SECONDS)
            return [Item(name, match[0], *match.span()) for match in found if match[0].strip()]
        except TimeoutError:
            raise LabError(
                f"The pattern {name!r} was stopped after {PATTERN_SECONDS} seconds on the line "
                f"{text.quote(text.whole)}. It backtracks: avoid a repeat inside a repeat, as in "
                "(a|aa)+, or make the repeat possessive with ++."
            ) from None

    if source := matches(pair.source):
        output, text = matches(pair.output), attrgetter("text")
        for lost, added in paired(
            surplus(source, output, text), surplus(output, source, text), _sort
        ):
            # A pattern's \b does not see the edge of a word in a script without spaces.
            if lost and (added or not _is_hidden(lost, pair)):
                yield Difference(lost, added).fault(pair)


def _is_hidden(item: Item, pair: Pair) -> bool:
    as_often = pair.output.text.count(item.text) >= pair.source.text.count(item.text)
    return as_often and bool(Term(item.text).spans(pair.output.text))
