"""Summaries of translations."""

from typing_extensions import TypedDict


class TranslationSummary(TypedDict):
    lines: int
    empty_lines: int
    cropped_lines: int
    links: str  # where its word links come from
