"""Loops that the source does not have."""

from collections.abc import Iterator

from copylab.checks.interface import Check, Fault, Pair


class RepetitionCheck(Check):
    """Loops that the source does not have."""

    def faults(self, pair: Pair) -> Iterator[Fault]:
        words = pair.output.words
        for first, second, third in zip(words, words[1:], words[2:], strict=False):
            if first.folded == second.folded == third.folded:
                yield Fault(f"“{first.text}” is repeated.", None, first.span)
                return
