"""Key-phrase F1 (Biçici's Tables 5 and 11), for a test suite or a terminology list.

A phrase is counted as a substring of the detokenised text, c times in the output and r times in
the reference. Its F1 is 2·min(c, r) / (c + r).
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from copylab.errors import LabError
from copylab.text.capacity import phrase_lines
from copylab.text.casing import lowercase

_LINES_SHOWN = 20


class Phrase(NamedTuple):
    term: str | None  # in the source. Without one, the reference says where the phrase belongs
    forms: tuple[str, ...]  # any of which is right


def f1(written: int, wanted: int) -> float | None:
    return 2 * min(written, wanted) / (written + wanted) if written + wanted else None


def totals(counts: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """In the paper's total, `f1`, a surplus of one phrase hides the lack of another."""
    written, wanted = (sum(column) for column in zip(*counts, strict=True))
    matched = sum(map(min, counts))
    clipped = 2 * matched / (written + wanted) if written + wanted else None
    return {"f1": f1(written, wanted), "clipped_f1": clipped, "output": written, "expected": wanted}


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def read(lines: Iterable[str], name: object) -> list[Phrase]:
    """A phrase a line; or a source term, a tab, and its translations with tabs between."""
    phrases: dict[tuple[str | None, str], list[str]] = {}
    for number, line in enumerate(phrase_lines(lines, name), 1):
        first, *others = map(_plain, line.split("\t"))
        forms = list(filter(None, others))
        if forms and not first.strip("*"):
            raise LabError(f"{name}, line {number}: there is no source term before the tab.")
        if first:
            phrases.setdefault((first, "") if forms else (None, first), []).extend(forms or [first])
    if not phrases:
        raise LabError(f"{name} has no phrases. Give one a line.")
    return [Phrase(term, tuple(dict.fromkeys(forms))) for (term, _), forms in phrases.items()]


@dataclass
class _Count:
    output: int = 0
    expected: int = 0
    matched: int = 0  # in the lines where it is expected
    missing_in: list[int] = field(default_factory=list)


def count(
    phrases: Sequence[Phrase],
    lines: Iterable[tuple[str, str, str]],
    languages: tuple[str, str],
    ignore_case: bool,
) -> dict[str, Any]:
    """Each line is a source, its reference and its output.

    A term is expected as often as the source has it as a word, or with a closing * as the start of
    one. Its translations count only in those lines.
    """

    def fold(text: str, side: int) -> str:
        # The I of a foreign name in Turkish text is no capital ı.
        return (
            lowercase(_plain(text), languages[side]).replace("ı", "i")
            if ignore_case
            else _plain(text)
        )

    def any_of(forms: Iterable[str]) -> re.Pattern[str]:
        longest_first = sorted((fold(form, 1) for form in forms), key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)))

    start, end = ("", "") if languages[0] in ("zh", "ja", "th") else (r"(?<!\w)", r"(?!\w)")
    sought = []
    for term, forms in phrases:
        stem = fold(term or "", 0).removesuffix("*")
        word = re.compile(start + re.escape(stem) + ("" if (term or "").endswith("*") else end))
        sought.append((stem, word, any_of(forms), _Count()))
    for number, line in enumerate(lines, 1):
        source, reference, output = map(fold, line, (0, 1, 1))
        for term, in_source, in_target, counted in sought:
            if term and term not in source:
                continue
            wanted = len(in_source.findall(source) if term else in_target.findall(reference))
            written = len(in_target.findall(output)) if wanted or not term else 0
            counted.output += written
            counted.expected += wanted
            counted.matched += min(written, wanted)
            if written < wanted and len(counted.missing_in) < _LINES_SHOWN:
                counted.missing_in.append(number)
    counts = [counted for *_, counted in sought]
    rows = [
        {"term": term, "phrase": " | ".join(forms), "f1": f1(c.output, c.expected)} | vars(c)
        for (term, forms), c in zip(phrases, counts, strict=True)
    ]
    summary = totals([(c.output, c.expected) for c in counts])
    both = summary["output"] + summary["expected"]
    by_line = 2 * sum(c.matched for c in counts) / both if both else None
    return summary | {"line_f1": by_line, "phrases": rows}
