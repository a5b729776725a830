"""A check: a question should stay a question."""

from collections.abc import Iterator

from copylab.checks import Check, Fault, Pair, Span

MARKS = "?？؟"


class QuestionCheck(Check):
    """The source ends in a question mark, and the output has none."""

    def faults(self, pair: Pair) -> Iterator[Fault]:
        source = pair.source.text.rstrip()
        texts = (pair.output, *pair.references)
        asks, *references_ask = (any(mark in one.text for mark in MARKS) for one in texts)
        if source.endswith(tuple(MARKS)) and not asks and all(references_ask):
            yield Fault("The question mark is lost.", source=Span(len(source) - 1, len(source)))
