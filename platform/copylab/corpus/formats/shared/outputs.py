"""A system's outputs in a table: finding their column, and reading its rows."""

import logging
import re
from collections.abc import Sequence
from functools import partial

from copylab.corpus import headings
from copylab.corpus.formats.interface import OutputRequest, Outputs
from copylab.corpus.formats.shared.directions import in_languages, names_a_language
from copylab.corpus.formats.shared.row_order import Row, in_order
from copylab.corpus.formats.shared.tables import ABSENT, Table
from copylab.corpus.records import Record
from copylab.errors import LabError, counted, some
from copylab.languages.normal_forms import normal
from copylab.text.capacity import Capacity

log = logging.getLogger(__name__)

_CAPACITY = Capacity(2_000_000, 200_000_000, "rows")
_LONGEST_KEPT = 20
_OUTPUT = re.compile(
    "hyps?|hypothes[ie]s|(system_|model_|mt_)?outputs?|mt|machine_translation|preds?|predictions?"
    "|generated|translated|candidate"
)
_ID = re.compile(r"((seg|segment|sent|sentence|line|row)_?)?(id|idx|index|no|nr|number)|line|#")
_ABOUT = re.compile(
    r"refs?|(other_)?references?|domain|comments?|notes?|system|model|prompt|origin|\w+_id"
)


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
    corpus, known, references = list[Record](), list[str](), set[str]()
    for (own, *others), document, _ in request.sources:
        corpus.append(Record((), document))
        known.append(_comparable(own or ""))
        references.update(map(_comparable, filter(None, others)))
    source = _source_column(request, table, set(known))
    output = _output_column(request, table, source, references)
    if request.source_language and request.language:
        table = in_languages(table, [request.source_language, request.language], [source, output])
    rows = _rows(table, output, None if source == output else source)
    texts = [row.output for row in in_order(table, rows, corpus, known)]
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
    """A hash stands for a long text, so that the corpus need not fit in memory."""
    bare = "".join(normal("NFKC", text).split())
    return bare if len(bare) <= _LONGEST_KEPT else f" {hash(bare)}"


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


def _rows(table: Table, output: int, source: int | None) -> list[Row]:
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
    rows, characters, nulls = list[Row](), 0, 0
    for line, (cell, its_source, its_document, its_id) in table.rows(columns):
        if cell is ABSENT:
            raise LabError(f"{table.file.path}, line {line}: there is no {table.name(output)}.")
        nulls += cell is None
        is_alone = isinstance(cell, list) and len(cell) == 1
        row = Row(
            line,
            table.text(cell[0] if is_alone else cell, output, line),
            None if source is None else _comparable(table.text(its_source, source, line)),
            None if document is None else table.text(its_document, document, line) or None,
            int(its_id) if number is not None and re.fullmatch(r"\d{1,18}", f"{its_id}") else None,
        )
        rows.append(row)
        characters += len(row.output) + len(row.document or "")
        characters += len(its_source) if source is not None and isinstance(its_source, str) else 0
        _CAPACITY.check(len(rows), characters, table.file.path, line)
    if nulls:
        log.warning("%s: took %s as empty.", table.file.path, counted(nulls, "null output"))
    return rows
