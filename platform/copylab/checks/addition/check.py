"""Text in the output that translates nothing of the source.

Lengths are in letters of English, so the same limits serve all scripts. Nearly all professional
translations are less than twice as long as their source, and short ones vary most. `remarks` finds
shorter additions by their form, and an encoder by their meaning.
"""

from collections.abc import Iterable, Iterator, Sequence

from copylab.checks.addition import remarks
from copylab.checks.addition.cues import Cues
from copylab.checks.encoder.meaning import Meaning, may_add
from copylab.checks.interface import Check, Fault, Pair, Settings
from copylab.languages.length import length

# An output is too long if it exceeds this many times the source's length, plus the slack.
_ALONE = 2.0
_WITH_A_REFERENCE = 1.7  # it must then exceed each reference by as much
_SLACK = 35  # letters
_FEWEST_INVENTED_WORDS = 3


class AdditionCheck(Check):
    """A chat model's preamble, notes or refusal, and invented text."""

    libraries = ("pyicu-wheels", "regex")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._cues = Cues(settings.source_language, settings.target_language)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        if not pair.output.length:
            return
        if not pair.source.length:
            yield Fault("The source is empty, but the output is not.", None, pair.output.whole)
            return
        if fault := remarks.fence(pair) or remarks.refusal(pair) or _from_nothing(pair):
            yield fault
        elif around := remarks.around(pair, self._cues):
            yield from around
        elif fault := remarks.echo(pair) or _too_long(pair):
            yield fault
        elif meaning := Meaning.of(self.settings):
            yield from _by_meaning(pair, meaning)

    def faults_of_batch(self, pairs: Sequence[Pair]) -> Iterable[Iterable[Fault]]:
        if meaning := Meaning.of(self.settings):
            meaning.prepare(filter(may_add, pairs))
        return map(self.faults, pairs)


def _by_meaning(pair: Pair, meaning: Meaning) -> Iterator[Fault]:
    source, output = pair.source, pair.output
    if meaning.is_detached(pair):
        message = (
            f"The output is unrelated to the source: their similarity is {pair.similarity:.2f}."
        )
        yield Fault(message, source.whole, output.whole)
    else:
        for span in meaning.added(pair):
            yield Fault(f"The source has nothing for {output.quote(span)}.", None, span)


def _too_long(pair: Pair) -> Fault | None:
    source, output = pair.source, pair.output
    times = _WITH_A_REFERENCE if pair.references else _ALONE
    limit = times * max(text.length for text in (source, *pair.references)) + _SLACK
    # An added URL or tag is another kind of finding.
    if output.length > limit and length(output.prose) > limit:
        message = f"The output is {output.length / source.length:,.1f} times as long as the source."
        return Fault(message, source.whole, output.whole)
    return None


def _from_nothing(pair: Pair) -> Fault | None:
    """The source is only a URL, say. Numbers, hashtags and a URL's path may become words."""
    source, output = pair.source, pair.output
    if any(map(str.isalnum, source.prose)) or "#" in source.text or "://" in output.text:
        return None
    given = " ".join(text.text[:1000] for text in (source, *pair.references)).casefold()
    if sum(word.folded not in given for word in output.words) < _FEWEST_INVENTED_WORDS:
        return None
    message = f"The source has no words, but the output says {output.quote(output.whole)}."
    return Fault(message, source.whole, output.whole)
