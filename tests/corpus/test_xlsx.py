"""Excel workbooks, as XlsxWriter saves them."""

import datetime
import zipfile

import pytest

from copylab import LabError
from copylab.corpus.formats.shared import workbooks
from support import write
from table_files import outputs_in, pairs_in, workbook

PAIRS = [("a", "b"), ("c", "d")]
HEADED = [("en", "de"), *PAIRS]


def test_a_title_empty_rows_and_margins_are_left_out(caplog):
    def fill(sheet, book):
        sheet.merge_range("B2:D2", "Our test set")
        sheet.write_row("B4", ["No.", "German", "English"])
        sheet.write_row("B5", [1, "b", "a"])
        sheet.write_row("B7", [2, "d", "c"])
        sheet.write_blank("XFD900000", None, book.add_format({"bold": True}))

    file = workbook(Data=fill, Empty=[])
    assert pairs_in(file) == PAIRS
    assert pairs_in(file, columns="4,3") == PAIRS
    assert "WARNING" not in caplog.text


def test_text_is_kept():
    texts = ["007", "1.0", "NA", " a ", "_x000D_", "😀 <&>", "=SUM(A1)", "a\r\nb"]

    def fill(sheet, book):
        for at, text in enumerate(texts):
            sheet.write_string(at, 0, text)
        sheet.write_formula(len(texts), 0, '="a"&"b"', None, "ab")
        sheet.write_rich_string(len(texts) + 1, 0, "a ", book.add_format({"bold": True}), "b")

    found = pairs_in(workbook(Data=fill), "en", header=False)
    assert [text for (text,) in found] == [*texts[:-1], "a b", "ab", "a b"]


def test_numbers_and_dates_get_a_warning(caplog):
    def fill(sheet, book):
        sheet.write_column("A1", ["text", 7, 1.0, 0.1 + 0.2, 123456789012, True])
        sheet.write("A7", datetime.date(2024, 2, 1), book.add_format({"num_format": "d/m/yy"}))
        sheet.write("A8", datetime.time(10, 30), book.add_format({"num_format": "hh:mm"}))

    found = [text for (text,) in pairs_in(workbook(Data=fill), "en")]
    assert found == ["7", "1", "0.3", "123456789012", "TRUE", "2024-02-01", "10:30"]
    assert "in 7 cells. A2 is read as '7'" in caplog.text


@pytest.mark.parametrize("result", ["#NAME?", 0, ""])
def test_an_error_or_a_bare_formula_is_refused_only_in_the_text(result):
    def fill(sheet, book):
        sheet.write_row("A1", ["en", "de", "fr"])
        sheet.write_row("A2", ["a", "b"])
        sheet.write_formula("C2", "=-Oui", None, result)

    assert pairs_in(workbook(Data=fill)) == PAIRS[:1]
    with pytest.raises(LabError, match="cell C2: this is an error, or a formula"):
        pairs_in(workbook(Data=fill), "en-fr")
    with pytest.raises(LabError, match="cell C2"):
        outputs_in(workbook(Data=fill), ["a"], column="fr")


def test_a_merged_cell_counts_in_each_of_its_rows(caplog):
    def fill(sheet, book):
        sheet.write_row("A1", ["en", "de"])
        sheet.merge_range("A2:A3", "a")
        sheet.write_column("B2", ["b", "c"])

    assert pairs_in(workbook(Data=fill)) == [("a", "b"), ("a", "c")]
    assert "merged cells, first at A2" in caplog.text


def test_several_sheets(caplog):
    assert pairs_in(workbook(Notes=[["Read me"]], Data=HEADED)) == PAIRS
    assert "read the sheet 'Data', and left out 'Notes'" in caplog.text
    file = workbook(Dev=HEADED[:2], Test=HEADED)
    with pytest.raises(LabError, match=r"the sheets 'Dev', 'Test'\. Choose one with --sheet"):
        pairs_in(file)
    assert pairs_in(file, sheet="test") == PAIRS
    assert outputs_in(file, ["a", "c"], sheet="Test") == ["b", "d"]
    with pytest.raises(LabError, match="no sheet 'Train'"):
        pairs_in(file, sheet="Train")


def test_a_workbook_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(LabError, match="reaches cell Z1000000, which is over the limit"):
        pairs_in(workbook(Data=lambda sheet, book: sheet.write("Z1000000", "stray")))
    monkeypatch.setattr(workbooks, "MAX_BYTES", 100_000)
    with pytest.raises(LabError, match="limit of 100,000 bytes"):
        pairs_in(workbook(Data=[["x" * 30_000] * 2] * 2))  # one string, which each cell repeats
    with zipfile.ZipFile(file := workbook(Data=HEADED), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/bomb.xml", " " * 100_000)
    with pytest.raises(LabError, match="limit of 100,000 bytes"):
        pairs_in(file)


def test_what_is_no_workbook_is_refused():
    for content in ("en,de\n", workbook(Data=HEADED).read_bytes()[:-40]):
        with pytest.raises(LabError, match="not an Excel workbook, or it is damaged"):
            pairs_in(write("c.xlsx", content))
