"""Content of the source that the output lacks.

Lengths are in letters of English, so the same limits serve all scripts. Nearly all professional
translations are between half and twice as long as their source, and short ones vary most. So each
limit is a share of the expected length, less a few letters. A second sign, such as a missing full
stop, allows a tighter limit. An output that is about as long as a reference is never too short.

An encoder finds smaller omissions, and names the sentence or clause that was dropped.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from copylab.checks.encoder.meaning import Meaning, may_drop
from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.text import Span, Text
from copylab.languages.length import length
from copylab.languages.sentences import is_finished

_SLACK = 10  # letters
# The share of the source's length below which an output is too short:
_ALONE = 0.5
_WITH_FEWER_SENTENCES = 0.58
_WITHOUT_AN_END = 0.75
_REFERENCE_BONUS = 0.1  # each share is this much higher if the references confirm it
_SHORTEST_SENTENCE = 20  # letters; translators freely join shorter ones to their neighbours


class OmissionCheck(Check):
    """Empty or cut-off output, and dropped sentences."""

    libraries = ("pyicu-wheels", "regex")

    def faults(self, pair: Pair) -> Iterator[Fault]:
        meaning = Meaning.of(self.settings)
        if meaning and (dropped := meaning.dropped(pair)):
            for span in dropped:
                yield Fault(f"The output has nothing for {pair.source.quote(span)}.", span)
        elif fault := _empty(pair) or _too_short(pair):
            yield fault

    def faults_of_batch(self, pairs: Sequence[Pair]) -> Iterable[Iterable[Fault]]:
        if meaning := Meaning.of(self.settings):
            meaning.prepare(filter(may_drop, pairs))
        return map(self.faults, pairs)


def _has_content(text: Text) -> bool:
    return any(map(str.isalnum, text.text))


def _empty(pair: Pair) -> Fault | None:
    source, output = pair.source, pair.output
    if not output.length:
        return Fault("The output is empty.", source.whole) if source.length else None
    if not _has_content(output) and source.words and all(map(_has_content, pair.references)):
        return Fault("The output has no words.", source.whole, output.whole)
    return None


def _too_short(pair: Pair) -> Fault | None:
    source, output = pair.source, pair.output

    def is_below(share: float) -> bool:
        share += _REFERENCE_BONUS * bool(pair.references)
        return all(
            output.length < share * text.length - _SLACK
            # A lost URL or tag is another kind of finding.
            and output.length < share * length(text.prose) - _SLACK
            for text in (source, *pair.references)
        )

    if not is_below(_WITHOUT_AN_END):
        return None
    share = f"{max(output.length / source.length, 0.01):.0%} of the source's length"
    if is_finished(source.text) and _breaks_off(output):
        ending = _last_words(output)
        return Fault(
            f"The output breaks off after {output.quote(ending)}, at {share}.", None, ending
        )
    if is_below(_WITH_FEWER_SENTENCES) and _marks_sentences(output):
        wanted = sum(length(source.at(span)) >= _SHORTEST_SENTENCE for span in source.sentences)
        if (found := len(output.sentences)) < wanted:
            message = f"{wanted:,} sentences became {found:,}, with {share}."
            return Fault(message, source.whole, output.whole)
    if is_below(_ALONE):
        return Fault(f"The output has only {share}.", source.whole, output.whole)
    return None


def _marks_sentences(text: Text) -> bool:
    """Thai and its neighbours need no full stop."""
    return text.language.has_spaces or text.language.is_cjk_unspaced


def _breaks_off(output: Text) -> bool:
    last = output.text.rstrip()[-1]
    is_open = unicodedata.category(last)[0] in "LMN" or last in ",，、،"
    return is_open and _marks_sentences(output)


def _last_words(output: Text) -> Span:
    start = output.words[-3:][0].start if output.words else 0
    return Span(start, len(output.text.rstrip()))
