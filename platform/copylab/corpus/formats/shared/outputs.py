"""A system's outputs in a table: finding their column, and the row for each line of the corpus."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from copylab.corpus import headings
from copylab.corpus.formats.interface import OutputRequest, Outputs
from copylab.corpus.formats.shared.directions import in_languages, names_a_language
from copylab.corpus.formats.shared.tables import ABSENT, Table
from copylab.corpus.records import Record
from copylab.errors import LabError, counted, some
from copylab.text.capacity import Capacity

log = logging.getLogger(__name__)

_CAPACITY = Capacity(2_000_000, 200_000_000, "rows")
_OUTPUT = re.compile(
    "hyps?|hypothes[ie]s|(system_|model_|mt_)?outputs?|mt|machine_translation|preds?|predictions?"
    "|generated|translated|candidate"
)
_ID = re.compile(r"((seg|segment|sent|sentence|line|row)_?)?(id|idx|index|no|nr|number)|line|#")
_ABOUT = re.compile(
    r"refs?|(other_)?references?|domain|comments?|notes?|system|model|prompt|origin|\w+_id"
)


class _Row(NamedTuple):
    line: int
    output: str
    source: str | None  # as `_comparable` gives it; None if the table has no such column
    document: str | None
    number: int | None


def is_header(request: OutputRequest, cells: Sequence[str]) -> bool:
    names = [cell.strip().casefold() for cell in cells[: headings.MAX_COLUMNS]]
    if request.column and not request.column.isdecimal():
        return request.column.strip().casefold() in names
    return any(
        _OUTPUT.fullmatch(headings.bare(name))
        or headings.role_of(name) is not None
        or name in ("text", "sentence", "segment")
        or (len(names) > 1 and name in ("id", *headings.DOCUMENT_HEADINGS))
        or headings.is_in(name, request.language)
        for name in filter(None, names)
    )


def read(request: OutputRequest, table: Table) -> tuple[Outputs, int]:
    """Return the outputs in the corpus's order, and the column that they are from."""
    if not (table.sample and table.headings):
        raise LabError(f"{table.file.path} has no outputs.")
    corpus = list(request.sources)
    known = [_comparable(record.texts[0] or "") for record in corpus]
    source = _source_column(request, table, set(known))
    references = {_comparable(text) for record in corpus for text in record.texts[1:] if text}
    output = _output_column(request, table, source, references)
    if request.source_language and request.language:
        table = in_languages(table, [request.source_language, request.language], [source, output])
    rows = _rows(table, output, None if source == output else source)
    texts = [row.output for row in _in_order(table, rows, corpus, known)]
    if len(texts) != len(corpus):
        empty = sum(not text.strip() for text in texts)
        held = counted(len(texts), "output") + (f" ({empty:,} empty)" if empty else "")
        may_have_header = len(texts) > len(corpus) and not any(table.headings)
        hint = " If it has a header, give the outputs' heading with --column."
        raise LabError(
            f"{table.file.path} has {held}, but the corpus has {counted(len(corpus), 'line')}. "
            f"Nothing was stored.{hint if may_have_header else ''}"
        )
    return partial(iter, texts), output


def _comparable(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _source_column(request: OutputRequest, table: Table, known: set[str]) -> int | None:
    """The column with the most sources of the corpus, or else one that is headed as the source."""

    def rank(at: int) -> tuple[int, bool]:
        cells = [cell for row in table.sample if isinstance(cell := row[at], str) and cell.strip()]
        found = sum(_comparable(cell) in known for cell in cells)
        heading = table.headings[at]
        is_named = headings.role_of(heading) == 0 or headings.is_in(
            heading, request.source_language
        )
        is_named &= not names_a_language(heading) and not headings.holds_labels(table.sample, at)
        # A system may copy its source, so an output's heading outweighs its text.
        is_output = not is_named and heading and is_header(request, [heading])
        return 0 if is_output or (2 * found <= len(cells) and not is_named) else found, is_named

    ranks = {at: rank(at) for at in range(len(table.headings))}
    best = max(ranks, key=ranks.__getitem__, default=0)
    return best if len(ranks) > 1 and any(ranks[best]) else None


def _output_column(
    request: OutputRequest, table: Table, source: int | None, references: set[str]
) -> int:
    """A column of the corpus's references is never guessed, since it would get BLEU 100."""
    path, columns = table.file.path, range(len(table.headings))
    if request.column:
        wanted = request.column.strip().casefold()
        numbers = {str(at + 1): at for at in columns}
        if (found := numbers.get(wanted, table.find(wanted))) is None:
            raise LabError(
                f"{path} has no column {request.column!r}. Its columns are "
                f"{some(list(map(table.name, columns)), 12)}."
            )
        return found

    def may_hold_outputs(at: int) -> bool:
        heading, cells = table.headings[at], [row[at] for row in table.sample]
        texts = {_comparable(cell) for cell in cells if isinstance(cell, str)} - {""}
        return not (
            at == source
            or names_a_language(heading)
            or heading in headings.DOCUMENT_HEADINGS
            or _ABOUT.fullmatch(headings.bare(heading))
            or headings.is_further_reference(heading)
            or (texts and texts <= references)
            or not any(isinstance(cell, str | list) and cell for cell in cells)
            or headings.holds_labels(table.sample, at)
        )

    named = [
        at
        for at, heading in enumerate(table.headings)
        if at != source
        and not names_a_language(heading)
        and (_OUTPUT.fullmatch(headings.bare(heading)) or heading == "translation_text")
    ]
    is_alone = len(columns) == 1 and headings.role_of(table.headings[0]) != 0
    fitting = named or ([0] if is_alone else list(filter(may_hold_outputs, columns)))
    if len(fitting) != 1:
        raise LabError(
            f"{path}: which column has the outputs? Choose among "
            f"{some(list(map(table.name, fitting or columns)), 12)} with --column."
        )
    if len(columns) > 1:
        log.info("%s: the outputs are taken from column %r.", path, table.name(fitting[0]))
    return fitting[0]


def _rows(table: Table, output: int, source: int | None) -> list[_Row]:
    ids = (
        at
        for at, heading in enumerate(table.headings)
        # pandas saves its index as a first column without a heading.
        if at not in (output, source)
        and (_ID.fullmatch("_".join(heading.rstrip(".").split())) or (at, heading) == (0, ""))
        and headings.holds_labels(table.sample, at)
    )
    document, number = table.document_column, next(ids, None)
    columns = [output if at is None else at for at in (output, source, document, number)]
    rows, characters, nulls = list[_Row](), 0, 0
    for line, (cell, its_source, its_document, its_id) in table.rows(columns):
        if cell is ABSENT:
            raise LabError(f"{table.file.path}, line {line}: there is no {table.name(output)}.")
        nulls += cell is None
        is_alone = isinstance(cell, list) and len(cell) == 1
        row = _Row(
            line,
            table.text(cell[0] if is_alone else cell, output, line),
            None if source is None else _comparable(table.text(its_source, source, line)),
            None if document is None else table.text(its_document, document, line) or None,
            int(its_id) if number is not None and re.fullmatch(r"\d{1,18}", f"{its_id}") else None,
        )
        rows.append(row)
        characters += len(row.output) + len(row.source or "") + len(row.document or "")
        _CAPACITY.check(len(rows), characters, table.file.path, line)
    if nulls:
        log.warning("%s: took %s as empty.", table.file.path, counted(nulls, "null output"))
    return rows


def _in_order(
    table: Table, rows: list[_Row], corpus: Sequence[Record], sources: Sequence[str]
) -> list[_Row]:
    """Match rows to lines by their sources and documents, as far as the table has them."""
    path = table.file.path
    rows = _without_empty(rows, len(corpus))
    by_source = any(row.source for row in rows)
    documents = {record.document for record in corpus}
    by_document = None not in documents and documents <= {row.document for row in rows}
    if not by_source and not by_document:
        _require_documents(table, rows, corpus)
        _require_rising_ids(table, rows)
        return rows

    def key(source: str | None, document: str | None) -> tuple[str | None, str | None]:
        return source if by_source else None, document if by_document else None

    lines = [key(source, record.document) for source, record in zip(sources, corpus, strict=True)]
    found = [key(row.source, row.document) for row in rows]
    if not by_source:
        by_name = defaultdict[str | None, list[_Row]](list)
        for row in rows:
            by_name[row.document].append(row)
        for held in by_name.values():
            _require_rising_ids(table, held)
    if found == lines:
        return rows
    wanted, lacking = set(lines), Counter(lines) - Counter(found)
    if lacking:
        differing = [
            (row, one) for row, one, own in zip(rows, found, lines, strict=False) if one != own
        ]
        if len(rows) != len(lines) or any(one in wanted for _, one in differing):
            line = next(at for at, one in enumerate(lines, 1) if one in lacking)
            raise LabError(
                f"{path} has no row with the {'source' if by_source else 'document'} of line "
                f"{line:,} of the corpus. Nothing was stored."
            )
        _require_rising_ids(table, rows)
        log.warning(
            "%s: the source differs from the corpus's in %s, first in line %d. The rows are taken "
            "in their own order.",
            *(path, counted(len(differing), "row"), differing[0][0].line),
        )
        return rows
    waiting = defaultdict[tuple[str | None, str | None], deque[_Row]](deque)
    for row in sorted(rows, key=lambda row: row.number or 0):  # for sources that are repeated
        waiting[key(row.source, row.document)].append(row)
    matched = [waiting[one].popleft() for one in lines]
    if surplus := next((waiting[one][0] for one in lines if waiting[one]), None):
        raise LabError(
            f"{path}, line {surplus.line}: this is one output too many for its "
            f"{'source' if by_source else 'document'}. Give each system a file of its own."
        )
    if len(rows) > len(lines):
        others = counted(len(rows) - len(lines), "row")
        log.warning("%s: left out %s that the corpus does not have.", path, others)
    if any(a.line > b.line for a, b in pairwise(matched)):
        log.warning(
            "%s has its rows in another order. They were matched to the corpus by their %s.",
            *(path, "sources" if by_source else "documents"),
        )
    return matched


def _without_empty(rows: list[_Row], lines: int) -> list[_Row]:
    """Where rows have no source, document or id, an empty one may be an empty output."""

    def is_labelled(row: _Row) -> bool:
        return bool(row.source or row.document or row.number is not None)

    filled = [row for row in rows if row.output.strip() or is_labelled(row)]
    if len(filled) >= lines and all(map(is_labelled, filled)):
        return filled
    is_padded = not any(row.output.strip() or is_labelled(row) for row in rows[lines:])
    return rows[:lines] if is_padded else rows


def _require_documents(table: Table, rows: Sequence[_Row], corpus: Sequence[Record]) -> None:
    """A table that has some of the corpus's documents must have them all."""
    held = {row.document for row in rows} - {None}
    lacking = [r.document for r in corpus if r.document and r.document not in held]
    if lacking and any(record.document in held for record in corpus):
        raise LabError(f"{table.file.path} has no row for the document {lacking[0]!r}.")


def _require_rising_ids(table: Table, rows: Sequence[_Row]) -> None:
    """A corpus keeps no ids, so shuffled ones may be its own order. Only the user knows."""
    numbers = [row.number for row in rows if row.number is not None]
    falls = (at for at, (a, b) in enumerate(pairwise(numbers), 1) if a >= b)
    if len(numbers) < len(rows) or (at := next(falls, None)) is None:
        return
    fault = f"{table.file.path}, line {rows[at].line}: id {numbers[at]} follows {numbers[at - 1]}"
    if len(set(numbers)) == len(numbers) == max(numbers) - min(numbers) + 1:
        raise LabError(
            f"{fault}, so the rows may not be in the corpus's order. Sort them by id, add a "
            "column with the source or, if the order is right, remove the ids."
        )
    log.warning("%s. The rows are taken in their own order.", fault)
