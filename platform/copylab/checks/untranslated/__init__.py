"""Words, sentences and lines of the source that the output leaves as they were.

The check takes each run of output words that the source has too, and asks what kind of run it is.

- A *passage* is a run with too many ordinary words to be a name or a borrowed phrase. It needs no
  word list. A whole line is one as soon as it has something to translate.
- A word in a script that the target does not use is a fault, unless it is quoted or bracketed.
  Latin letters are an exception, because every language borrows words in them.
- Any other word is a fault if it is far more common in the source language (see `evidence`), and
  is not quoted, bracketed, code, or part of a name, a title or a compound.

A word that a reference has is never a fault, and weaker evidence is enough if no reference has it.
"""

from collections.abc import Iterator
from functools import cached_property

from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.text import Span, Text, Word
from copylab.checks.untranslated.evidence import Judge
from copylab.checks.untranslated.runs import Runs
from copylab.languages import identifier, vocabulary
from copylab.languages.language import WORD_BREAKER


class UntranslatedCheck(Check):
    """Source words or a whole line left in, unless there was nothing to translate."""

    libraries = (identifier.LIBRARY, vocabulary.LIBRARY, WORD_BREAKER)

    def is_wanted(self) -> bool:
        source, target = self.settings.source_language, self.settings.target_language
        return source.common_code != target.common_code

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.settings.source_language, self.settings.target_language)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        for left in Runs(pair, self._judge).left_in():
            yield _fault(pair, left)


def _fault(pair: Pair, left: list[Word]) -> Fault:
    source, output = pair.source, pair.output
    if len(left) == len(output.words) and output.folded_words == source.folded_words:
        return Fault("The line is not translated.", source.whole, output.whole)
    span = Span(left[0].start, left[-1].end)
    message = f"{output.quote(span)} is left in {source.language.name}."
    return Fault(message, _place(left, source), span)


def _place(left: list[Word], source: Text) -> Span | None:
    """Where the source has the same words in the same order, whatever their case."""
    wanted = " ".join(word.folded for word in left)
    written = " ".join(word.folded for word in source.words)
    is_countable = written.count(" ") == len(source.words) - 1  # a ligature can fold to two words
    if is_countable and (found := f" {written} ".find(f" {wanted} ")) >= 0:
        first = written.count(" ", 0, found)
        return Span(source.words[first].start, source.words[first + len(left) - 1].end)
    unspaced = "".join(word.text for word in left)  # the source may divide it otherwise
    found = source.text.find(unspaced)
    return Span(found, found + len(unspaced)) if found >= 0 else None
