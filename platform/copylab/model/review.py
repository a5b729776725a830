"""Findings and verdicts, as the browser shows them. Only `Verdict` is part of the public API."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from copylab.model.findings import Finding
from copylab.model.records import Result

Verdict = Literal["real", "false"]


class Since(NamedTuple):
    """The new or the fixed findings of one translation in a check."""

    change: Literal["new", "fixed"]
    check: Result
    place: int  # of the translation in the check, from 0
    other: Result  # the baseline if they are new, and the later translation if they are fixed


@dataclass(frozen=True)
class Cell:
    """Which findings are listed. Usually they are those behind one count of a check's table."""

    subject: Result  # the translation or corpus that has them
    corpus: Result
    findings: Result | None = None  # None for the latest of each kind, as in the view `findings`
    kind: str | None = None
    origin: str | None = None
    line: int | None = None
    since: Since | None = None


class Listed(NamedTuple):
    id: str  # under which its verdict is stored
    finding: Finding


class Judged(NamedTuple):
    address: int  # of the finding's row
    id: str
    verdict: Verdict


class CheckedText(NamedTuple):
    """One line as it was written, with all its findings."""

    source: str
    output: str  # for a corpus, its target side
    references: list[str]
    other: str | None  # the output of `Since.other`
    findings: list[Listed]
