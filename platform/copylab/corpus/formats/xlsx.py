"""Excel workbooks."""

import datetime
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from copylab.corpus.files import InputFile
from copylab.corpus.formats.interface import Format, OutputRequest, Outputs, Request
from copylab.corpus.formats.shared import columns, outputs, workbooks
from copylab.corpus.formats.shared.columns import Grid, Row
from copylab.corpus.formats.shared.workbooks import Place, cell_name
from copylab.corpus.records import Rows, one_line
from copylab.errors import LabError, counted, did_you_mean, some

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

log = logging.getLogger(__name__)


def _text(value: object) -> str:
    """A cell as Excel shows it in the General format. Dates are in the ISO format."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.time) and not value.second:
        return value.isoformat("minutes")
    return str(value)


def _grid(file: InputFile, sheet: "CalamineSheet", faults: list[Place], from_a: bool) -> Grid:
    """`from_a` keeps the empty columns on the left, so that a column's number is as in Excel."""
    values = sheet.to_python(skip_empty_area=False)
    left = 0 if from_a or not sheet.start else sheet.start[1]
    merged = []
    for (top, column), (bottom, right) in sheet.merged_cell_ranges or ():
        merged += [(top, column), (top, right)]
        for row in values[top + 1 : bottom + 1]:
            if column < len(row) and any(value != "" for value in row):
                row[column] = values[top][column]

    def rows() -> Iterator[Row]:
        for line, row in enumerate(values, 1):
            yield line, [one_line(_text(value), file, line) for value in row[left:]]

    def check(chosen: Sequence[int], start: int) -> None:
        def read_among(places: Sequence[Place]) -> list[Place]:
            return sorted({p for p in places if p[0] >= start - 1 and p[1] - left in chosen})

        if found := read_among(faults):
            raise LabError(
                f"{file.path}, cell {cell_name(found[0])}: this is an error, or a formula with no "
                "saved result. Text that begins with =, + or - can become a formula. Type it "
                "again with ' before it, or let Excel calculate the workbook and save it."
            )
        if found := read_among(merged):
            log.warning(
                "%s: the text has merged cells, first at %s. Such a cell counts in each of its "
                "rows, and only in its first column.",
                *(file.path, cell_name(found[0])),
            )
        if found := [
            (at, column + left)
            for at, row in enumerate(values[start - 1 :], start - 1)
            for column in chosen
            if column + left < len(row) and not isinstance(row[column + left], str)
        ]:
            log.warning(
                "%s has a number or a date in place of text in %s. %s is read as %r, although "
                "Excel may show it in another form. To keep 007 or 1.0, store it as text.",
                *(file.path, counted(len(found), "cell"), cell_name(found[0])),
                _text(values[found[0][0]][found[0][1]]),
            )

    return Grid(file, rows, check=check)


def _sheet(
    file: InputFile, wanted: str | None, is_header: Callable[[Sequence[str]], bool], from_a: bool
) -> Grid:
    """The wanted sheet, or else the only one with cells, or the only one with a header."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    faults = workbooks.survey(file)
    try:
        with file.reopen() as raw, CalamineWorkbook.from_filelike(raw) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.name in faults]
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            if wanted is not None:
                names = [name for name in faults if name.casefold() == wanted.casefold()]
                if not names:
                    hint = did_you_mean(wanted, faults) or f"It has {some([*faults], 12)}."
                    raise LabError(f"{file.path} has no sheet {wanted!r}. {hint}")
            grids = {
                name: _grid(file, book.get_sheet_by_name(name), faults[name], from_a)
                for name in names
            }
    except (CalamineError, ValueError, OverflowError) as error:
        raise workbooks.damaged(file, error) from None
    tops = {name: top for name, grid in grids.items() if (top := grid.filled().top())}
    if len(tops) < 2:
        return grids[next(iter(tops))] if tops else Grid(file, partial(iter, ()))
    headed = [name for name, top in tops.items() if columns.find_header(top, is_header) is not None]
    if len(headed) != 1:
        raise LabError(f"{file.path} has the sheets {some([*tops], 12)}. Choose one with --sheet.")
    log.warning(
        "%s: read the sheet %r, and left out %s. --sheet chooses another.",
        *(file.path, headed[0], some([name for name in tops if name not in headed])),
    )
    return grids[headed[0]]


def _read(request: Request) -> Rows:
    options, is_header = request.options, partial(columns.is_header, request)
    grid = _sheet(request.file, options.sheet, is_header, from_a=bool(options.columns))
    return columns.read_sheet(request, grid)


def _read_outputs(request: OutputRequest) -> Outputs:
    is_header = partial(outputs.is_header, request)
    grid = _sheet(request.file, request.sheet, is_header, from_a=bool(request.column))
    return columns.read_outputs(request, grid)


FORMAT = Format(
    "Excel (.xlsx)",
    endings=[".xlsx", ".xlsm"],
    options=["columns", "header", "sheet"],
    read=_read,
    read_outputs=_read_outputs,
)
