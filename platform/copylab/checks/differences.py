"""Comparing the items of a source and its output, for the kinds `literal` and `markup`."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from copylab.checks.interface import Fault, Pair
from copylab.checks.text import Span, Text, quoted
from copylab.checks.verbatim import Item
from copylab.text.finding import bare

Key = Callable[[Item], Hashable]


class Difference(NamedTuple):
    """An item that was lost, added, or changed into another."""

    source: Item | None
    output: Item | None

    def fault(self, pair: Pair) -> Fault:
        source, output = self
        if source and output:
            before, after = _from_difference(source.text, output.text)
            message = f"The {source.sort} {quoted(before)} became {quoted(after)}."
        elif source and _is_split(source, pair.output):
            message = f"The {source.sort} {quoted(source.text)} was split by spaces."
        elif source:
            message = f"The {source.sort} {quoted(source.text)} is missing."
        elif output:
            message = f"The {output.sort} {quoted(output.text)} is not in the source."
        return Fault(message, *(item and Span(item.start, item.end) for item in self))


def _from_difference(one: str, other: str) -> tuple[str, str]:
    """Two long URLs are quoted from just before the place where they differ."""
    same = Prefix.similarity(one, other)
    return (one, other) if same < 45 else (f"…{one[same - 20 :]}", f"…{other[same - 20 :]}")


def _is_split(item: Item, output: Text) -> bool:
    return item.text not in output.text and bare(item.text) in bare(output.prose)


def surplus(items: Iterable[Item], others: Iterable[Item], key: Key) -> list[Item]:
    """The items that have no equal among the others. Each of those is used once."""
    offered, left = Counter(map(key, others)), []
    for item in items:
        offered[key(item)] -= 1
        if offered[key(item)] < 0:
            left.append(item)
    return left


def paired(lost: Iterable[Item], added: Iterable[Item], group: Key) -> Iterator[Difference]:
    """A lost item changed into the next added one of its group, if there is one."""
    waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
    for item in added:
        waiting[group(item)].append(item)
    for item in lost:
        others = waiting[group(item)]
        yield Difference(item, others.popleft() if others else None)
    yield from (Difference(None, item) for others in waiting.values() for item in others)
