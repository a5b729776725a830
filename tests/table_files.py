"""Writing one table in each format, and reading it as an import would, without a lab."""

import csv
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from copylab.corpus import files, reading
from copylab.corpus.formats import FORMATS
from copylab.corpus.formats.interface import OutputRequest
from copylab.corpus.records import Record
from copylab_schemas.params.corpus import ImportCorpus
from copylab_schemas.params.translations import ImportTranslation
from support import write

CASES = Path(__file__).parent / "cases"
KINDS = ["tsv", "csv", "jsonl", "parquet", "xlsx"]


def objects(kind, rows):
    if kind == "jsonl":
        return write("t.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    pq.write_table(pa.Table.from_pylist(rows), "t.parquet")
    return Path("t.parquet")


def workbook(**sheets):
    """Each sheet is a list of rows, or a function that is given the sheet and the workbook."""
    with xlsxwriter.Workbook("t.xlsx", {"in_memory": True}) as book:
        for name, content in sheets.items():
            sheet = book.add_worksheet(name)
            if callable(content):
                content(sheet, book)
            else:
                for at, row in enumerate(content):
                    sheet.write_row(at, 0, row)
    return Path("t.xlsx")


def table(kind, *rows):
    """The first row is the header. None is null, or an empty cell."""
    if kind in ("jsonl", "parquet"):
        return objects(kind, [dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    if kind == "xlsx":
        return workbook(Sheet1=rows)
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    if kind == "tsv":
        return write("t.tsv", "".join("\t".join(row) + "\n" for row in cells))
    csv.writer(text := io.StringIO()).writerows(cells)
    return write("t.csv", text.getvalue())


def pairs_in(path, langs="en-de", **options):
    params = ImportCorpus("c", path, langs=langs, **options)
    with files.opened(path, Path()) as file:
        rows = reading.read_corpus(params, {"file": file})
        rows.count(file, lambda *progress: None)
        return [row for batch in rows.batches(1_000) for row in zip(*batch.columns, strict=True)]


def outputs_in(path, sources, documents=None, langs="en-de", **options):
    params = ImportTranslation("c", path, **options)
    corpus = map(Record, ([text] for text in sources), documents or [None] * len(sources))
    source, target = langs.split("-")
    with files.opened(path, Path()) as file:
        request = OutputRequest(file, "utf-8", None, target, corpus)
        request = request._replace(column=params.column, source_language=source, sheet=params.sheet)
        return list(FORMATS[reading.outputs_format(params)].read_outputs(request)())
