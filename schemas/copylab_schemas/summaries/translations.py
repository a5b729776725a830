"""Summaries of translations."""

from typing import NotRequired

from typing_extensions import TypedDict


class OutputCounts(TypedDict):
    lines: int
    empty_lines: int
    cropped_lines: int
    unknown_words: NotRequired[int]  # that a phrase-based system copied
    files: NotRequired[str]  # the lab's folder that lists them, and holds any n-best lists


class TranslationSummary(OutputCounts):
    links: str  # where its word links come from


class CasingScores(TypedDict):
    bleu: dict[str, float]  # for each way of casing the output
    recase_input: bool


class CasingSummary(CasingScores):
    system: str
    corpus: str
    casing: str
    transductive: bool
