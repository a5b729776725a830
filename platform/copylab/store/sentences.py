"""Lines and single sentences of corpora and translations, for people to read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from copylab.errors import LabError, counted
from copylab.records import Attention, Line, Mark, Result, Sentence, Token
from copylab.store import corpora, results, translations
from copylab.store.database import Database


def _corpus_of(db: Database, result: Result) -> Result:
    return results.parent_of(db, result) if result.kind == "translation" else result


def lines(db: Database, result: Result, first: int, count: int) -> list[Line]:
    first, last = max(first, 1), min(first + count - 1, result.lines)
    if last < first:
        return []
    table = corpora.read_range(db, _corpus_of(db, result), "source, target", first, last)
    columns = [column.to_pylist() for column in table]
    if result.kind == "translation":
        columns.append(translations.read_range(db, result, "text", first, last)[0].to_pylist())
    return [Line(line, *texts) for line, texts in enumerate(zip(*columns, strict=True), first)]


def sentence(db: Database, result: Result, line: int) -> Sentence:
    if not 1 <= line <= result.lines:
        raise LabError(f"{result.name!r} has {counted(result.lines, 'line')}; no line {line}.")
    corpus = _corpus_of(db, result)
    [ids] = corpora.read_range(db, corpus, "source_ids, target_ids", line, line).to_pylist()
    source_ids, target_ids = ids["source_ids"], ids["target_ids"] or []
    with db.read() as connection:
        words = connection.execute(
            "SELECT id, token FROM store.vocabulary WHERE data_id = ? AND id IN ?",
            [corpus.text_id, source_ids + target_ids],
        ).fetchall()
        labels = connection.execute(
            """SELECT source_copied, target_copied FROM store.label WHERE line = ? AND data_id =
               (SELECT data_id FROM store.result WHERE kind = 'labels' AND parent_id = ?)""",
            [line, corpus.id],
        ).fetchone()
    vocabulary = dict(words)
    source_labels, target_labels = labels or ([False] * len(source_ids), [False] * len(target_ids))
    source = _labelled(map(vocabulary.__getitem__, source_ids), source_labels)
    target = None
    if corpus.summary["references"]:
        target = _labelled(map(vocabulary.__getitem__, target_ids), target_labels)
    pair = Sentence(line, source, target, labelled=labels is not None)
    if result.kind != "translation":
        return pair
    [row] = translations.read_range(db, result, "*", line, line).to_pylist()
    return _translated(pair, row, result.summary["links"])


def _labelled(words: Iterable[str], labels: list[bool]) -> list[Token]:
    return [
        Token(word, "copied" if copied else None)
        for word, copied in zip(words, labels, strict=True)
    ]


def _mark(token: Token, held: bool, reference: list[Token] | None) -> Mark | None:
    if token.mark == "copied":
        return "copied" if held else "missed"
    if not held or not any(map(str.isalnum, token.text)):
        return None
    if reference is None:
        return "copied"
    return None if any(other.text == token.text for other in reference) else "extra"


def _translated(pair: Sentence, row: dict[str, Any], links: str) -> Sentence:
    marked = [
        Token(token.text, _mark(token, held, pair.target))
        for token, held in zip(pair.source, row["held"], strict=True)
    ]
    marks = {token.text: token.mark for token in marked if token.mark != "missed"}
    output = [Token(word, marks.get(word)) for word in row["tokens"]]
    attention = None
    if row["attention"]:
        width = len(row["source_subwords"])
        weights = [byte / 255 for byte in row["attention"]]
        attention = Attention(
            links,
            row["source_subwords"],
            row["output_subwords"],
            [weights[start : start + width] for start in range(0, len(weights), width)],
            row["links"],
        )
    return replace(pair, source=marked, output=output, attention=attention, cropped=row["cropped"])
