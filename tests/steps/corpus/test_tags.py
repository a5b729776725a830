import pytest

from copylab import Lab, LabError
from copylab.steps import supplies
from planted import import_planted
from support import column, import_pairs, rows, write

pytestmark = pytest.mark.slow

CONLLU = """# text = I don't know. Go!
1\tI\t_\tPRON\t_\t_\t_\t_\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\t_\tAUX\t_\t_\t_\t_\t_\t_
3\tn't\t_\tPART\t_\t_\t_\t_\t_\t_
4\tknow\t_\tVERB\t_\t_\t_\t_\t_\t_
4.1\tit\t_\tPRON\t_\t_\t_\t_\t_\t_
5\t.\t_\tPUNCT\t_\t_\t_\t_\t_\t_

1\tGo\t_\tVERB\t_\t_\t_\t_\t_\t_
2\t!\t_\tPUNCT\t_\t_\t_\t_\t_\t_

1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_
1\tzu\t_\tADP\t_\t_\t_\t_\t_\t_
2\tdem\t_\tDET\t_\t_\t_\t_\t_\t_
3\tNew York\t_\tPROPN\t_\t_\t_\t_\t_\t_
"""
TREEBANK = [("I don't know. Go!", "x"), ("", "y"), ("zum New York", "z")]


def tags_of(lab, side="source"):
    return column(lab, "SELECT pos FROM tokens WHERE side = ? ORDER BY line, position", side)


def test_hanta_tags_both_sides_and_copies_are_counted_by_tag(lab):
    import_pairs(
        lab, "c", [("Obama didn't buy 200 books.", "Obama kaufte keine 200 Bücher."), ("", "")]
    )
    counted = lab.copies.tags("c").summary["tags"]
    assert tags_of(lab) == ["PROPN", "AUX", "PART", "VERB", "NUM", "NOUN", "PUNCT"]
    assert {row["pos"]: row["share_of_copies"] for row in counted if row["copied"]} == {
        "PROPN": 0.5,
        "NUM": 0.5,
    }
    viewed = rows(lab, "SELECT pos, seen, copied FROM tag_copy_rates")
    assert sorted(viewed) == sorted((row["pos"], row["eligible"], row["copied"]) for row in counted)
    assert set(tags_of(lab, "target")) == {None}
    lab.corpus.tag("c", side="target")
    assert tags_of(lab, "target") == ["PROPN", "VERB", "DET", "NUM", "NOUN", "PUNCT"]
    assert rows(lab, "SELECT tokens, eligible, copied FROM copy_rates WHERE side = 'source'") == [
        (7, 5, 2)
    ]
    assert rows(lab, "SELECT tokens, copied FROM sentence_copies ORDER BY line") == [(7, 2), (0, 0)]


def test_a_language_without_a_tagger_gets_shapes_and_is_told(lab, cli):
    import_pairs(lab, "c", [("Ali 2019 yılında geldi", "Ali came in 2019")], langs="tr-en")
    outcome = cli("copies tags c")
    assert "no tagger for 'tr'" in outcome.err
    assert "word shapes" in outcome.out
    assert tags_of(lab) == ["capitalised", "numeric", "other", "other"]
    with pytest.raises(LabError, match="HanTa tags English and German"):
        lab.corpus.tag("c", tagger="hanta")


def test_a_large_corpus_is_tagged_only_where_it_holds_a_frequent_context(
    planted, tmp_path, monkeypatch
):
    monkeypatch.setattr(supplies, "LARGE_TOKENS", 1_000)
    with Lab(tmp_path / "large") as large:
        import_planted(large)
        found = large.copies.contexts("train")
        assert found.summary["contexts"] == planted.copies.contexts("train").summary["contexts"]
        tagged = (
            "SELECT count(DISTINCT line) FROM tokens WHERE corpus = 'train' AND pos IS NOT NULL"
        )
        assert column(large, tagged) == [700]
        assert large.sql("FROM tag_copy_rates") == []
        large.system.add("s", langs="en-de", command="cat")
        own = {
            "words": write("words", "Zorro"),
            "templates": write("templates", "Obama is [PROPN]."),
        }
        large.probe.contexts("p", system="s", train="train", dry_run=True, **own)
        assert column(large, tagged) == [712]
        large.copies.tags("train")
        assert len(large.sql("FROM frequent_contexts")) == found.lines
        assert column(large, tagged) == [large.corpus.show("train").lines]
        assert large.copies.contexts("train").digest == found.digest


@pytest.mark.parametrize("saved", [CONLLU, "\ufeff" + CONLLU.replace("\n", "\r\n").rstrip()])
def test_conllu_may_split_words_and_sentences_in_its_own_way(lab, saved):
    import_pairs(lab, "c", TREEBANK)
    lab.corpus.tag("c", conllu=write("c.conllu", saved))
    assert tags_of(lab) == "PRON AUX PART VERB PUNCT VERB PUNCT ADP PROPN PROPN".split()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tknow\t", "\tknew\t", "line 6: 'knew' is not what comes next in line 1"),
        ("\tVERB\t", "\tVB\t", "line 6: 'VB' is not a Universal POS tag"),
        ("\t", " ", "line 2: this is not CoNLL-U"),
        ("New York", "New", "ends before line 3"),
        ("3\tNew York", "3\tNew York\t_\tX\n4\tmore", "line 17: the corpus ends before this"),
    ],
)
def test_conllu_of_another_text_is_refused_and_the_old_tags_stay(lab, old, new, message):
    import_pairs(lab, "c", TREEBANK)
    lab.corpus.tag("c", tagger="shapes")
    with pytest.raises(LabError, match=message):
        lab.corpus.tag("c", conllu=write("c.conllu", CONLLU.replace(old, new)))
    assert set(tags_of(lab)) == {"capitalised", "other"}


def test_a_spacy_model_tags_a_corpus_and_then_its_test_set(lab):
    spacy = pytest.importorskip("spacy", reason="needs the extra copylab[spacy]")
    pipeline = spacy.blank("tr")
    pipeline.add_pipe("attribute_ruler").add([[{"IS_TITLE": True}]], {"POS": "PROPN"})
    pipeline.to_disk("model")
    import_pairs(lab, "train", [("Ali geldi", "Ali came")], langs="tr-en")
    lab.corpus.tag("train", model="model")
    assert tags_of(lab) == ["PROPN", "X"]
    import_pairs(lab, "test", [("dün Ayşe", "yesterday Ayşe")], langs="tr-en")
    lab.copies.categories("train", "test")
    assert rows(lab, "SELECT word, pos, category FROM word_categories") == [
        ("Ayşe", "PROPN", "novel-copy")
    ]
    with pytest.raises(LabError, match="is for 'tr', not for 'en'"):
        lab.corpus.tag("train", side="target", model="model")
    with pytest.raises(LabError, match="no model or folder 'missing'"):
        lab.corpus.tag("train", model="missing")
