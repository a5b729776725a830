"""Summaries of systems."""

from typing_extensions import TypedDict


class SystemSummary(TypedDict):
    engine: str
    links: str  # where the word links of its translations come from
