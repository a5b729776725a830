import gzip
from pathlib import Path

import pytest

from copylab import LabError
from copylab.store import bulk, corpora
from support import PAIRS, column, import_pairs, pairs_of, rows, tokens_of, write


def origins(lab, corpus):
    return column(lab, "SELECT origin FROM pairs WHERE corpus = ? ORDER BY line", corpus)


@pytest.mark.slow
def test_a_pair_keeps_its_origin_through_merge_clean_select_and_reverse(lab):
    import_pairs(lab, "a", [("one cat", "eine Katze"), ("", "leer")])
    import_pairs(lab, "b", [("two cat s", "zwei Katzen")], origin="back-translated")
    lab.corpus.merge("merged", ["a", "b", "a"])
    lab.corpus.clean("clean", "merged")
    lab.select("chosen", pool="clean", for_="b", all=True)
    lab.corpus.reverse("reversed", "chosen")
    assert origins(lab, "merged") == ["a", "a", "back-translated", "a", "a"]
    assert origins(lab, "clean") == ["a", "back-translated"]
    assert origins(lab, "reversed") == ["back-translated", "a"]
    assert tokens_of(lab, "reversed") == ["zwei", "Katzen", "eine", "Katze"]
    assert lab.corpus.show("reversed").langs == "de-en"


@pytest.mark.slow
def test_clean_says_what_it_dropped(lab):
    pairs = [
        ("a good pair", "ein gutes Paar"),
        ("empty", " "),
        ("short", "kurz"),
        ("a b c d e f g h", "i j k l m n o p"),
        ("a b", "c d e f g h i"),
        ("Not translated!", "not translated"),
        ("a  good pair", "ein gutes Paar"),
        ("1 2", "1 2"),
    ]
    import_pairs(lab, "c", pairs)
    result = lab.corpus.clean("clean", "c", min_length=2, max_length=7)
    reasons = ["empty", "too_short", "too_long", "ratio", "untranslated", "duplicate"]
    assert pairs_of(lab, "clean") == [pairs[0], pairs[-1]]
    assert result.summary["dropped"] == dict.fromkeys(reasons, 1)
    listed = (lab.path / result.summary["dropped_lines"]).read_text().splitlines()
    assert listed[1:] == [f"{line}\t{reason}" for line, reason in enumerate(reasons, 2)]
    lenient = lab.corpus.clean("more", "c", keep_duplicates=True, keep_untranslated=True)
    assert lenient.lines == 6


@pytest.mark.slow
def test_cleaning_away_everything_is_refused(lab):
    import_pairs(lab, "c")
    with pytest.raises(LabError, match=r"every line .* 4 too_short"):
        lab.corpus.clean("clean", "c", min_length=50)


@pytest.mark.slow
def test_corpora_that_do_not_fit_are_refused(lab):
    import_pairs(lab, "a")
    import_pairs(lab, "other way", langs="de-en")
    import_pairs(lab, "two references", [("a", "b", "c")])
    with pytest.raises(LabError, match="corpus reverse"):
        lab.corpus.merge("m", ["a", "other way"])
    with pytest.raises(LabError, match="corpus reverse"):
        lab.select("s", pool="a", for_="other way", all=True)
    with pytest.raises(LabError, match=r"1 target a line .* 2 targets"):
        lab.corpus.merge("m", ["a", "two references"])


def test_export_gives_back_what_was_read(lab):
    pairs = [(' "a"\rb\u2028', "=SUM(A1)", "c"), ("", "it's", "d")]
    import_pairs(lab, "c", pairs)
    lab.corpus.export("c", source="s.gz", target=["t", "u"])
    lab.corpus.export("c", "c.tsv")
    lab.corpus.export("c", target="tokens", tokenized=True)
    assert gzip.decompress(Path("s.gz").read_bytes()).decode() == ' "a"\rb\u2028\n\n'
    assert Path("u").read_text() == "c\nd\n"
    assert Path("c.tsv").read_bytes().decode() == "".join("\t".join(p) + "\n" for p in pairs)
    assert Path("tokens").read_text() == "= SUM ( A1 )\nit ' s\n"


def test_a_failed_export_leaves_the_file_as_it_was(lab):
    import_pairs(lab, "c", [("a", "b"), ("a\ttab", "b")])
    with pytest.raises(LabError, match="Line 2 holds a tab"):
        lab.corpus.export("c", write("c.tsv", "precious"))
    assert Path("c.tsv").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["c.tsv", "lab"]


@pytest.mark.slow
def test_a_selection_is_a_corpus_whose_lines_are_ranks(lab):
    import_pairs(lab, "pool")
    import_pairs(lab, "test", [("Berlin Berlin Union", "")])
    import_pairs(lab, "narrow", [("Union", "")])
    lab.select("first", pool="pool", for_="test", all=True)
    lab.select("second", pool="first", for_="narrow", all=True)
    assert pairs_of(lab, "first") == [PAIRS[2], PAIRS[1]]
    assert pairs_of(lab, "second") == [PAIRS[1]]
    assert rows(lab, "SELECT selection, rank, corpus, line FROM selected ORDER BY 1, 2") == [
        ("first", 1, "pool", 3),
        ("first", 2, "pool", 2),
        ("second", 1, "first", 2),
    ]
    assert lab.copies.stats("second").summary["source"]["copied"] == 2


@pytest.mark.slow
def test_selection_never_reads_the_reference(lab):
    import_pairs(lab, "pool")
    import_pairs(lab, "test", [("Thank you", "Obama Union Berlin")])
    lab.select("s", pool="pool", for_="test", all=True)
    assert pairs_of(lab, "s") == [PAIRS[3]]


@pytest.mark.slow
def test_a_pool_that_runs_out_is_reported(lab, caplog):
    import_pairs(lab, "pool")
    import_pairs(lab, "test", [("Thank", "")])
    import_pairs(lab, "alien", [("zzz", "")])
    lab.select("s", pool="pool", for_="test", words=100)
    assert "ran out at 3 of 100 words" in caplog.text
    with pytest.raises(LabError, match="no sentence that shares a word with 'alien'"):
        lab.select("none", pool="pool", for_="alien", words=100)


@pytest.mark.slow
def test_coverage_goes_by_language_and_says_when_it_is_transductive(lab):
    import_pairs(lab, "pool")
    import_pairs(lab, "test", [("Thank you Obama too", "Danke Obama")])
    lab.corpus.import_("source only", write("s", "Thank you Obama too\n"), langs="en")
    lab.corpus.import_("german", write("t", "Danke\n"), langs="de")
    lab.select("s", pool="pool", for_="source only", all=True)
    whole, selected, german = (lab.coverage(c, "test").summary for c in ("pool", "s", "german"))
    assert whole["scov"] == [3 / 4, 1 / 3, 0, 0, None]
    assert (whole["transductive"], selected["transductive"]) == (False, True)
    assert (german["scov"], german["tcov"][0]) == (None, 1 / 2)


@pytest.mark.slow
def test_data_selected_for_a_reference_is_transductive_too(lab):
    import_pairs(lab, "pool")
    import_pairs(lab, "test", PAIRS[:1])
    lab.select("s", pool="pool", for_="test", all=True)
    for name in ("s", "test"):
        lab.corpus.reverse(f"{name} reversed", name)
    assert lab.coverage("s reversed", "test reversed").summary["transductive"] is True


@pytest.mark.slow
def test_batch_borders_change_nothing(lab, monkeypatch):
    monkeypatch.setattr(corpora, "READ_LINES", 3)
    monkeypatch.setattr(bulk, "BATCH_ROWS", 2)
    import_pairs(lab, "c", PAIRS * 2)
    lab.corpus.clean("clean", "c")
    lab.select("s", pool="c", for_="clean", all=True)
    assert pairs_of(lab, "clean") == PAIRS
    assert sorted(pairs_of(lab, "s")) == sorted(PAIRS * 2)
    assert lab.copies.stats("s").summary["source"]["copied"] == 10
