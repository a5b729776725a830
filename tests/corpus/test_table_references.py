"""Several references: in tables, between tabs, and missing."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copylab import LabError, UsageError
from copylab.corpus import files, reading, writing
from copylab.corpus.records import Record
from copylab_schemas.params.corpus import ImportCorpus
from support import column, write
from table_files import CASES, KINDS, objects, pairs_in, table


def aligned(source, *targets, **options):
    paths = [write(f"ref{at}", text) for at, text in enumerate(targets)]
    params = ImportCorpus("c", langs="en-de", source=write("s", source), target=paths, **options)
    with (
        files.opened(params.source, Path()) as source,
        files.opened(paths[0], Path()) as first,
        files.opened(paths[-1], Path()) as last,
    ):
        opened = {"source": source, "target-1": first, f"target-{len(paths)}": last}
        rows = reading.read_corpus(params, opened)
        rows.count(source, lambda *progress: None)
        return list(zip(*next(rows.batches(100)).columns, strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_a_reference_that_is_there_comes_first(kind, caplog):
    rows = [["a", "b", None], ["c", None, "d"], ["e", "f", "g"], ["h", None, None]]
    found = pairs_in(table(kind, ["source", "ref A", "ref B"], *rows))
    assert found == [("a", "b", None), ("c", "d", None), ("e", "f", "g"), ("h", "", None)]
    assert "has 1 line with no reference at all" in caplog.text


def test_a_short_list_or_an_absent_key_is_a_missing_reference():
    expected = [("a", "b", None), ("c", "d", "e")]
    lists = [{"en": "a", "de": "b"}, {"en": "c", "de": ["d", "e"]}]
    keys = [{"en": "a", "de": "b"}, {"en": "c", "de": "d", "other_references": ["e"]}]
    nan = [{"en": "a", "de": ["b", float("nan")]}, lists[1]]
    for rows in (lists, keys, nan):
        assert pairs_in(objects("jsonl", rows)) == expected
    assert pairs_in(write("c.tsv", "en\tde\tb\na\tb\nc\td\te\n"), columns="1,2,3") == expected


def test_an_empty_reference_stays_empty_and_gets_a_warning(caplog):
    assert pairs_in(objects("jsonl", [{"en": "a", "de": ["b", ""]}])) == [("a", "b", "")]
    assert aligned("a\n\n", "b\n\n", "\n\n") == [("a", "b", ""), ("", "", "")]
    assert caplog.text.count("one of the references is empty in 1 line") == 2


def test_a_reference_that_is_not_used_is_named(caplog):
    assert pairs_in(table("csv", ["source", "reference", "reference2"], "abc")) == [("a", "b")]
    assert "left out 'reference2'" in caplog.text


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "tsv"])
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3), min_size=1, max_size=4))
def test_a_missing_reference_stays_missing_in_an_export(kind, counts):
    lines = [("s", *["r"] * count, *[None] * (3 - count)) for count in [*counts, 3]]
    writing.write_file(path := Path(f"out.{kind}"), None, map(Record, lines), ["en", "de"])
    assert pairs_in(path, columns="1,2,3,4" if kind == "tsv" else None) == lines


def test_an_export_says_what_its_format_cannot_keep(caplog):
    writing.write_aligned([Path("s"), Path("a")], [["s", "a", None]])
    writing.write_file(Path("c.tsv"), None, [Record(["s", "a", None])], ["en", "de"])
    assert not caplog.text
    writing.write_aligned([Path("s"), Path("a"), Path("b")], [["s", "a", None]])
    assert Path("b").read_text() == "\n"
    assert "A reference is missing in 1 line" in caplog.text
    writing.write_file(Path("c.tsv"), None, [Record(["s", "a", ""])], ["en", "de"])
    assert "A reference is empty in 1 line" in caplog.text


def test_tabs_divide_references_only_with_num_refs(caplog):
    source, target = "a\nb\n", "c\td\ne\t\n"
    assert aligned(source, target, num_refs=2) == [("a", "c", "d"), ("b", "e", None)]
    assert aligned(source, target, num_refs=1) == [("a", "c\td"), ("b", "e\t")]
    aligned("a\nb\nc\n", "a stray\ttab\nb\nc\n")
    assert not caplog.text
    assert aligned(source, target) == [("a", "c\td"), ("b", "e\t")]
    assert "give --num-refs 2" in caplog.text
    for wrong in ("c\td\ne\n", "c\td\ne\tf\tg\n"):
        with pytest.raises(LabError, match=r"ref0, line 2: . references? between tabs"):
            aligned(source, wrong, num_refs=2)
    with pytest.raises(LabError, match="not aligned"):
        aligned(source, "c\td\n", num_refs=2)


@pytest.mark.slow
def test_the_scores_are_those_of_sacrebleu(lab):
    source, output = CASES / "references-with-tabs.en", CASES / "references-with-tabs.out"
    target = write("refs.tsv", (CASES / "references-with-tabs.de").read_text())
    with pytest.raises(UsageError, match="--num-refs is for one --target"):
        lab.corpus.import_("c", langs="en-de", source=source, target=[target] * 2, num_refs=2)
    lab.corpus.import_("tabs", langs="en-de", source=source, target=target, num_refs=2)
    lab.translation.import_("tabs", output, name="tabs")
    assert lab.score("tabs").summary["bleu"] == pytest.approx(100)

    lab.corpus.import_("null", CASES / "second-reference-missing.jsonl", langs="en-de")
    lab.corpus.export("null", "null.parquet")
    lab.corpus.import_("again", "null.parquet", langs="en-de")
    query = "SELECT other_references FROM pairs WHERE corpus = 'again' AND line = 1"
    assert column(lab, query) == [[None]]
    lab.translation.import_("again", CASES / "second-reference-missing.out", name="again")
    assert lab.score("again").summary["bleu"] == pytest.approx(67.03, abs=0.005)
