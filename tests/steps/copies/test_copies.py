import pytest

from copylab import LabError
from support import PAIRS, column, import_pairs, rows, write, write_lines


@pytest.mark.slow
def test_labels_are_made_when_first_needed_and_shown_in_every_view(lab):
    import_pairs(lab, "c")
    assert column(lab, "SELECT DISTINCT copied FROM tokens") == [None]
    summary = lab.copies.stats("c").summary
    for side in ("source", "target"):
        query = "SELECT token FROM tokens WHERE copied AND side = ? ORDER BY token"
        assert column(lab, query, side) == ["2016", "Berlin", "Obama", "Union", "was"]
    assert summary["source"] == {
        "tokens": 21,
        "eligible": 14,
        "copied": 5,
        "rate": 5 / 14,
        "rate_of_all": 5 / 21,
    }
    assert summary["pairs_by_copies"] == [1, 1, 2]
    query = "SELECT side, seen, copied, rate FROM word_copy_rates WHERE token = 'June' ORDER BY 1"
    assert rows(lab, query) == [("source", 2, 0, 0), ("target", 1, 0, 0)]
    query = """SELECT context, seen, types, copied FROM context_copy_rates
               WHERE side = 'source' AND rate = 1 ORDER BY 1"""
    assert rows(lab, query) == [("June met", 1, 1, 1), ("Union has", 1, 1, 1), ("was in", 1, 1, 1)]


@pytest.mark.slow
def test_new_labels_take_the_place_of_old_ones(lab):
    import_pairs(lab, "c")
    lab.copies.label("c")
    lab.copies.label("c", exclude=["was"])
    assert lab.copies.stats("c").summary["source"]["copied"] == 4
    assert rows(lab, "SELECT count(*), count(*) FILTER (copied) FROM tokens") == [(44, 8)]
    assert rows(lab, "SELECT count(*) FROM store.label") == [(4,)]


@pytest.mark.slow
def test_rates_by_origin_and_by_word(lab):
    import_pairs(lab, "a", PAIRS[:2])
    import_pairs(lab, "b", [*PAIRS[2:], ("Berlin", "Hauptstadt")])
    lab.corpus.merge("m", ["a", "b"])
    origins = lab.copies.stats("m").summary["origins"]
    assert [(o["origin"], o["pairs"], o["target"]["copied"]) for o in origins] == [
        ("a", 2, 3),
        ("b", 3, 2),
    ]
    berlin = {"token": "Berlin", "seen": 2, "copied": 1, "rate": 0.5}
    assert lab.copies.words("m", ["Berlin"]) == lab.copies.words("m", limit=1) == [berlin]
    assert [row["token"] for row in lab.copies.words("m", min_seen=2)] == ["Berlin", "June"]


def test_text_without_a_target_cannot_be_labelled(lab):
    lab.corpus.import_("mono", write("m", "text\n"), langs="en")
    with pytest.raises(LabError, match="no target side"):
        lab.copies.stats("mono")


@pytest.mark.slow
def test_an_imported_output_is_judged_token_by_token(lab):
    import_pairs(lab, "c", PAIRS[:1])
    lab.translation.import_("c", write_lines("llm.txt", ["Mrs June traf Obamas Frau."]))
    query = """SELECT token, should_copy, copied, outcome FROM output_tokens
               WHERE translation = 'llm.txt' AND position IN (1, 4) ORDER BY position"""
    assert rows(lab, query) == [("Mrs", False, True, "copied"), ("Obama", True, False, None)]
    assert rows(lab, "SELECT * FROM attention") == []


@pytest.mark.slow
def test_an_output_without_a_reference(lab):
    lab.corpus.import_("c", langs="en-de", source=write("s", "Obama came\n"))
    lab.translation.import_("c", write("out", "Obama kam\n"))
    query = "SELECT should_copy, copied FROM output_tokens ORDER BY position"
    assert rows(lab, query) == [(None, True), (None, False)]
    with pytest.raises(LabError, match="no target side, which scoring needs"):
        lab.score("out")


@pytest.mark.slow
def test_a_users_own_tokens_are_found_in_an_output(lab):
    import_pairs(lab, "raw", [("AT&T uses C++ in Bonn", "AT&T nutzt C++ in Bonn")], tokenized=True)
    lab.corpus.clean("c", "raw")
    lab.translation.import_("c", write("out", "AT&T nutzt C++ in Bonn.\n"))
    assert column(lab, "SELECT copied FROM output_tokens WHERE should_copy") == [True] * 3
    assert lab.score("out").summary["tokenized"] is True


def test_a_word_that_the_corpus_lacks_is_reported(lab, caplog):
    import_pairs(lab, "c")
    lab.copies.label("c", exclude=["was,die"])
    assert "'was,die' is not a token" in caplog.text
    assert lab.copies.words("c", ["no"]) == [{"token": "no", "seen": 0, "copied": 0, "rate": None}]
