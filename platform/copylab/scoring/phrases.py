"""Key-phrase F1 (Biçici's Tables 5 and 11), for a test suite or a terminology list.

A phrase is counted as a substring of the detokenized text, c times in the output and r times in
the reference. Its F1 is 2·min(c, r) / (c + r).
"""

import re
from collections.abc import Iterable, Sequence

from copylab.text.casing import lowercase
from copylab.text.terminology import Phrase, plain, source_term
from copylab_schemas.summaries.scores import ComputedPhrases, PhraseRow, PhraseTotals

_LINES_SHOWN = 20


def f1(written: int, wanted: int) -> float | None:
    return 2 * min(written, wanted) / (written + wanted) if written + wanted else None


def totals(counts: Sequence[tuple[int, int]]) -> PhraseTotals:
    """`f1` is the paper's total, in which extra uses of one phrase make up for missing ones."""
    written, wanted = (sum(column) for column in zip(*counts, strict=True))
    matched = sum(map(min, counts))
    clipped = 2 * matched / (written + wanted) if written + wanted else None
    return {"f1": f1(written, wanted), "clipped_f1": clipped, "output": written, "expected": wanted}


def count(
    phrases: Sequence[Phrase],
    lines: Iterable[tuple[str, str, str]],
    languages: tuple[str, str],
    ignore_case: bool,
) -> ComputedPhrases:
    """Each line is a source, its reference and its output.

    A source term must be a whole word, or the start of one if it ends in *. In a script
    without spaces, it is found anywhere. Each occurrence expects one translation. Translations
    count only in the lines that have the term.
    """

    def fold(text: str, side: int) -> str:
        if not ignore_case:
            return plain(text)
        # Turkish lowercases I to ı, which is wrong for a foreign name. So i and ı count as equal.
        return lowercase(plain(text), languages[side]).replace("ı", "i")

    def any_of(forms: Iterable[str]) -> re.Pattern[str]:
        longest_first = sorted((fold(form, 1) for form in forms), key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)))

    sought = []
    for term, forms in phrases:
        word = source_term(fold(term or "", 0))
        row = PhraseRow(
            term=term,
            phrase=" | ".join(forms),
            f1=None,
            output=0,
            expected=0,
            matched=0,
            missing_in=[],
        )
        sought.append((word.text, word, any_of(forms), row))
    for number, line in enumerate(lines, 1):
        source, reference, output = map(fold, line, (0, 1, 1))
        for term, in_source, in_target, row in sought:
            if term and term not in source:
                continue
            wanted = len(in_source.spans(source) if term else in_target.findall(reference))
            written = len(in_target.findall(output)) if wanted or not term else 0
            row["output"] += written
            row["expected"] += wanted
            row["matched"] += min(written, wanted)
            if written < wanted and len(row["missing_in"]) < _LINES_SHOWN:
                row["missing_in"].append(number)
    rows = [row for *_, row in sought]
    for row in rows:
        row["f1"] = f1(row["output"], row["expected"])
    summary = totals([(row["output"], row["expected"]) for row in rows])
    both = summary["output"] + summary["expected"]
    by_line = 2 * sum(row["matched"] for row in rows) / both if both else None
    return {**summary, "line_f1": by_line, "phrases": rows}
