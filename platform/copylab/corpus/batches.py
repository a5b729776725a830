"""Batches that are bounded in characters too, so that long segments cannot fill the memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from copylab.corpus.records import Record

_Item = TypeVar("_Item")

BATCH_CHARACTERS = 32_000_000
_SAMPLE_CHARACTERS = 4_000_000


def _size(texts: Sequence[str]) -> int:
    return sum(map(len, texts)) + len(texts)


def _first(
    items: Iterable[_Item], size: Callable[[_Item], int], most: int, characters: int
) -> Iterator[_Item]:
    for count, item in enumerate(items, 1):
        yield item
        characters -= size(item)
        if count == most or characters <= 0:
            return


def sample(rows: Iterable[tuple[int, list[str]]], most: int) -> Iterator[tuple[int, list[str]]]:
    """The top of a table."""
    return _first(rows, lambda row: _size(row[1]), most, _SAMPLE_CHARACTERS)


def of_records(records: Iterator["Record"], most: int) -> Iterator[list["Record"]]:
    def size(record: "Record") -> int:
        return _size(record.texts) + len(record.document or "")

    while batch := list(_first(records, size, most, BATCH_CHARACTERS)):
        yield batch
