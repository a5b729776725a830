import csv
import io
import signal
from pathlib import Path

import psutil
import pytest
from pyarrow import parquet

from copylab.lab.reader import Reader
from copylab.reports import rows
from support import finish, import_pairs, pairs_of, start, wait_for

TEXTS = [("=SUM(A1)", 'say "hi", ok'), ("-5", "NA")]
QUERY = "SELECT line, -line AS minus, source, target FROM pairs ORDER BY line"


@pytest.fixture(autouse=True)
def _corpus(lab):
    import_pairs(lab, "c", TEXTS)


@pytest.mark.slow
def test_json_has_the_nearest_value_for_every_type(cli):
    query = """SELECT sum(line) AS a, 1.5 AS a, 'nan'::DOUBLE AS nan, [1, NULL] AS list,
                      {'k': 'ü'} AS struct, DATE '2018-10-31' AS day FROM pairs"""
    assert cli("sql", query, "--json").json == [
        {
            "a": 3,
            "a_1": 1.5,
            "nan": None,
            "list": [1, None],
            "struct": {"k": "ü"},
            "day": "2018-10-31",
        }
    ]
    assert cli("sql", "FROM pairs WHERE false", "--json").json == []


def test_times_are_those_of_the_runs(lab):
    [row] = lab.sql("SELECT started, [finished] AS nested FROM runs")
    assert (row["started"], row["nested"]) == (
        lab.runs.show(1).started,
        [lab.runs.show(1).finished],
    )


def test_csv_keeps_formulas_as_text_unless_verbatim(cli):
    guarded, verbatim = (
        list(csv.reader(io.StringIO(cli("sql", QUERY, "--csv", *more).out)))
        for more in ([], ["--verbatim"])
    )
    assert guarded[1:] == [["1", "-1", "'=SUM(A1)", 'say "hi", ok'], ["2", "-2", "'-5", "NA"]]
    assert [tuple(row[2:]) for row in verbatim] == [("source", "target"), *TEXTS]


@pytest.mark.slow
def test_a_files_ending_chooses_the_format(cli, lab):
    for name in ("rows.parquet", "rows.csv"):
        assert cli("sql", QUERY, "--output", name).status == 0
    assert parquet.read_table("rows.parquet").to_pylist() == lab.sql(QUERY)
    assert Path("rows.csv").read_text().startswith("line,minus,source,target")
    assert cli("sql", QUERY, "--format", "parquet").status == 2


def test_a_table_says_when_it_is_cut(cli):
    outcome = cli("sql", QUERY, "--max-rows", 1)
    assert len(outcome.out.splitlines()) == 2
    assert "Only the first 1 rows" in outcome.err


@pytest.mark.parametrize(
    "query",
    [
        "SHOW TABLES",
        "DESCRIBE pairs",
        "SUMMARIZE pairs",
        "PIVOT pairs ON corpus",
        "EXPLAIN FROM pairs",
    ],
)
def test_other_ways_to_read(cli, query):
    assert cli("sql", query, "--json").json


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM store.segment",
        "COPY pairs TO 'written.csv'",
        "ATTACH 'written.duckdb'",
        "SELECT 1; DROP VIEW pairs",
        "EXPLAIN ANALYZE COPY pairs TO 'written.csv'",
        "SET enable_external_access = true",
        "SELECT nothing FROM pairs",
        "SELEKT",
        "",
    ],
)
def test_nothing_can_be_written(cli, lab, query):
    outcome = cli("sql", query)
    assert outcome.status == 1
    assert outcome.err.startswith("Error: ")
    assert pairs_of(lab, "c") == TEXTS
    assert not list(Path().glob("written*"))


@pytest.mark.slow
def test_ctrl_c_stops_an_endless_query():
    process = start("sql", "SELECT count(*) FROM range(1000000000000000) WHERE random() > 2")
    wait_for(lambda: psutil.Process(process.pid).cpu_times().user > 3)
    process.send_signal(signal.SIGINT)
    assert finish(process) == (130, "", "")


def test_intervals_and_bytes(cli):
    [row] = cli("sql", "SELECT INTERVAL 90 SECOND AS i, 'a'::BLOB AS b", "--json").json
    assert row == {"i": "P0M0DT90.000000S", "b": "61"}


def test_a_row_too_wide_for_the_terminal_is_listed_by_field(cli, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    assert "Row 1" in cli("sql", "FROM runs").out
    assert "Row 1" not in cli("sql", QUERY).out


def _printed(found):
    every = [*found.tuples]
    forms = (rows.shown, rows.cell, rows.to_json)
    return found.names, found.numeric, [[form(v) for v in row for form in forms] for row in every]


def test_numbers_and_text_print_as_they_do_through_arrow(lab):
    query = """SELECT COLUMNS('^(bool|u?(tiny|small|big)?int|float|double|dec.*|varchar)$'),
                      hugeint // 2, 'nan'::DOUBLE AS a, '[1]'::JSON AS a FROM test_all_types()"""
    reader = Reader(lab.path)
    plain = _printed(reader.rows(query))
    assert len(plain[0]) == 19
    assert plain == _printed(rows.QueryRows.of_arrow(reader.arrow(query)))


@pytest.mark.parametrize("column", ["range", "[range]"])
def test_a_table_needs_only_its_first_rows_and_a_file_gets_all(cli, column):
    endless = cli("sql", f"SELECT {column} FROM range(1000000000000000)", "--max-rows", 3)
    assert [line.strip(" []") for line in endless.out.splitlines()[1:]] == ["0", "1", "2"]
    printed = cli("sql", f"SELECT {column} FROM range(20001)", "--csv").out
    assert [line.strip("[]") for line in printed.splitlines()[1:]] == [*map(str, range(20001))]


def test_an_error_in_a_late_row_prints_no_rows(cli):
    query = "SELECT if(range < 500000, range, error('late')) FROM range(600000)"
    outcome = cli("sql", query, "--csv")
    assert (outcome.status, outcome.out) == (1, "")
    assert "late" in outcome.err
