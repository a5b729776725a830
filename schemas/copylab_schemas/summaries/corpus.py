"""Summaries of corpora and of their annotations."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict


class CorpusSummary(TypedDict):
    tokenized: bool  # by the user, before the import
    lines: int
    references: int
    source_tokens: int
    target_tokens: int
    empty_lines: int  # with no token on at least one side


class ImportSummary(CorpusSummary):
    systems: NotRequired[list[str]]  # whose outputs a WMT file holds


class TaggedExtent(TypedDict):
    min_seen: int | None
    min_types: int
    context: Sequence[str]


class TagsSummary(TypedDict):
    tagger: str
    model: str | None
    versions: dict[str, str]
    side: str
    extent: TaggedExtent
    lines: int
    tagged_lines: int
