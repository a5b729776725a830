"""A system's outputs in a table."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copylab import LabError, UsageError
from copylab.corpus import writing
from support import column, write
from table_files import CASES, KINDS, objects, outputs_in, table

each_kind = pytest.mark.parametrize("kind", KINDS)
SOURCES, OUTPUTS = ["One, two.", "Three.", "Four."], ["Eins, zwei.", "", "Vier."]
OTHERS = ["x", "y", "z"]


def of_columns(kind, **columns):
    return table(kind, list(columns), *zip(*columns.values(), strict=True))


@each_kind
@pytest.mark.parametrize(
    "columns",
    [
        {"hypothesis": OUTPUTS},
        {"src": SOURCES, "ref": OTHERS, "MT": OUTPUTS, "score": [0.5, 0.1, 0.2]},
        {"id": [1, 2, 3], "English": SOURCES, "German": OUTPUTS, "domain": OTHERS},
        {"source": SOURCES, "target": OTHERS, "prediction": OUTPUTS},
        {"source": SOURCES, "reference": OTHERS, "deepl": OUTPUTS},
    ],
    ids=lambda columns: ",".join(columns),
)
def test_the_outputs_are_found(kind, columns):
    assert outputs_in(of_columns(kind, **columns), SOURCES) == OUTPUTS


@each_kind
def test_column_settles_doubt(kind):
    file = of_columns(kind, source=SOURCES, target=OTHERS, deepl=OUTPUTS)
    with pytest.raises(LabError, match="among 'target', 'deepl' with --column"):
        outputs_in(file, SOURCES)
    assert outputs_in(file, SOURCES, column="DeepL") == OUTPUTS
    assert outputs_in(file, SOURCES, column="2") == OTHERS
    with pytest.raises(LabError, match="no column '4'"):
        outputs_in(file, SOURCES, column="4")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("o.tsv", "Eins, zwei.\n\nVier.\n", {}),
        ("o.tsv", "Four.\tVier.\nOne, two.\tEins, zwei.\nThree.\t\n\n", {}),
        ("o.txt", "x\tEins, zwei.\ny\t\nz\tVier.\n", {"column": "2"}),
        ("o.csv", 'output\n"Eins, zwei."\n""\nVier.\n', {}),
        ("o.csv", "output\rEins, zwei.\r\rVier.\r\r", {}),
        ("o.csv", "Run 7;\n;\nid;output\n1;Eins, zwei.\n;\n2;\n3;Vier.\n", {}),
        ("o.csv", ',deepl\n0,"Eins, zwei."\n1,\n2,Vier.\n', {"column": "deepl"}),
        ("o", '{"mt": ["Eins, zwei."]}\n{"mt": null}\n{"mt": "Vier."}\n', {"format": "jsonl"}),
    ],
)
def test_it_reads_as_the_plain_file(name, content, options):
    assert outputs_in(write(name, content), SOURCES, **options) == OUTPUTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("o.tsv", "deepl\na\nb\nc\n", "4 outputs, but .* 3 lines.* heading with --column"),
        ("o.tsv", "output\na\nb\n", "2 outputs, but the corpus has 3"),
        ("o.tsv", '"output"\n"a"\n"b"\n', "header is in quotes"),
        ("o.csv", "id,output\n1,a\n2,b, c\n3,d\n", "line 3: 3 columns"),
        ("o.csv", "id,output\n1,a\n3,c\n2,b\n", "line 4: id 2 follows 3"),
        ("o.tsv", "src\tmt\nThree.\ta\nFour.\tb\nFive.\tc\n", "no row with the source of line 1"),
        ("o.tsv", "".join(f"{s}\tx\n" for s in SOURCES * 2), "line 4: .* one output too many"),
        ("o.jsonl", '{"mt": "a"}\n{"error": "timeout"}\n{"mt": "c"}\n', "line 2: there is no mt"),
        ("o.jsonl", '{"mt": ["a", "b"]}\n' * 3, "line 1: mt is not text"),
    ],
)
def test_what_could_shift_the_lines_is_refused(name, content, message):
    with pytest.raises(LabError, match=message):
        outputs_in(write(name, content), SOURCES)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations(range(6)))
def test_rows_in_any_order_are_matched_by_source_and_id(order):
    sources = ["a", "b", "a", "c", "é", "a"]
    rows = [{"id": at, "source": sources[at], "output": f"out {at}"} for at in order]
    assert outputs_in(objects("jsonl", rows), sources) == [f"out {at}" for at in range(6)]


def test_a_source_in_another_form_keeps_the_order(caplog):
    file = of_columns("tsv", source=["one , two .", "three .", "Four ."], output=OUTPUTS)
    assert outputs_in(file, SOURCES) == OUTPUTS
    assert "differs from the corpus's in 2 rows, first in line 2" in caplog.text


def test_a_wmt25_submission_is_matched_by_document(caplog):
    rows = [{"doc_id": name, "hypothesis": f"{name}\n\nend"} for name in ("de2", "cs1", "de1")]
    file = objects("jsonl", rows)
    assert outputs_in(file, ["a", "b"], ["de1", "de2"]) == ["de1 end", "de2 end"]
    assert "left out 1 row" in caplog.text
    with pytest.raises(LabError, match="no row for the document 'de3'"):
        outputs_in(file, ["a", "b", "c"], ["de1", "de2", "de3"])


def test_outputs_in_other_languages_are_left_out():
    file = of_columns("csv", lp=["en-cs", "en-de", "en-fr"], mt=OTHERS)
    assert outputs_in(file, ["a"]) == ["y"]


def test_plain_text_with_tabs_stays_text(caplog):
    assert outputs_in(write("out.de", "a\tb\n"), ["s"]) == ["a\tb"]
    assert "--column" in caplog.text
    with pytest.raises(UsageError, match="--column is for"):
        outputs_in(write("out.sgm", ""), ["s"], column="2")


@pytest.mark.slow
def test_outputs_in_json_lines_are_stored(lab):
    source, target = CASES / "mandarin.en", CASES / "mandarin.ref"
    lab.corpus.import_("c", langs="eng_Latn-cmn_Hans", source=source, target=target)
    lab.translation.import_("c", CASES / "outputs.jsonl")
    expected = (CASES / "mandarin.out").read_text().splitlines()
    assert column(lab, "SELECT output FROM outputs ORDER BY line") == expected


def test_the_references_are_never_guessed_to_be_the_outputs(lab):
    lab.corpus.import_("c", of_columns("tsv", en=SOURCES, de=OTHERS), langs="en-de")
    unfilled = of_columns("csv", source=SOURCES, target=OTHERS, deepl=["", "", ""])
    with pytest.raises(LabError, match="which column has the outputs"):
        lab.translation.import_("c", unfilled)
    lab.translation.import_("c", of_columns("csv", source=SOURCES, gold=OTHERS, deepl=OUTPUTS))
    assert column(lab, "SELECT output FROM outputs ORDER BY line") == OUTPUTS


@pytest.mark.parametrize(
    ("name", "warns"), [("o.csv", True), ("o.jsonl.gz", True), ("o.de", False)]
)
def test_an_export_says_if_it_is_not_what_its_ending_means(name, warns, caplog):
    writing.write_outputs(Path(name), OUTPUTS)
    assert ("--format text" in caplog.text) == warns
    assert outputs_in(Path(name), SOURCES, format="text") == OUTPUTS
