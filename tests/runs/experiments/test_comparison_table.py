"""Every figure is on its own row, and in a column with its like."""

import pytest

from support import PAIRS, column, import_pairs, write, write_lines

pytestmark = pytest.mark.slow

CORPORA = """
[corpus.generate.pool]
pairs = 200
[corpus.generate.test]
pairs = 10
part = "test"
[corpus.generate.dev]
pairs = 10
part = "dev"
"""


def table(lab, text):
    return lab.run(write("study.toml", text)).summary


def test_two_test_sets_are_not_taken_for_seeds_and_a_variable_may_hold_the_seeds(lab):
    found = table(
        lab,
        f"""[variables]\nrepeats = [1, 2]\n{CORPORA}
        [select.s]\npool = "pool"\nfor = "test"\nsentences = 20\nshards = 2\nseed = "${{repeats}}"
        [coverage.a]\ntrain = "s"\ntest = "test"\n[coverage.b]\ntrain = "s"\ntest = "dev" """,
    )
    for row in found["rows"]:
        own = lab.coverage(row["name"], row["point"]["test set"]).summary
        assert row["figures"]["tcov_2"] == own["tcov"][1]
    assert [(m["point"], m["seeds"], m["transductive"]) for m in found["means"]] == [
        ({"test set": "test"}, 2, True),
        ({"test set": "dev"}, 2, False),
    ]


def test_a_translation_has_its_training_datas_figures_and_mark_without_a_score(lab):
    found = table(
        lab,
        f"""{CORPORA}[select.x]\npool = "pool"\nfor = "test"\nsentences = 20\nseed = [1]
        [coverage.x]\ntest = "test"
        [system.train.x]\nengine = "phrase"\ntuner = "none"\ntrain = "x"\ndev = "dev"\nseed = [2]
        workers = 1\n[translate.out]\nsystem = "x"\ncorpus = ["test", "dev"]\nworkers = 1""",
    )
    test, dev = found["rows"]
    assert test["point"] == {"select.x.seed": 1, "system.train.x.seed": 2, "corpus": "test"}
    assert ([*sorted(test["figures"])], dev["figures"]) == (
        ["pairs", "scov_2", "tcov_2"],
        {"pairs": 20},
    )
    query = "SELECT DISTINCT name FROM experiment_results WHERE transductive"
    assert column(lab, query) == [test["name"]]


@pytest.fixture
def outputs(lab):
    import_pairs(lab, "c")
    for name, side in (("copy", 0), ("perfect", 1)):
        lab.translation.import_("c", write_lines(name, (pair[side] for pair in PAIRS)))
    return lab


def test_scores_of_different_settings_never_share_a_column(outputs):
    text = """[rank.r]\ntranslations = ["copy", "perfect"]\nlowercase = [false, true]
        [score.copy]\ntokenize = "char" """
    copy, perfect = sorted(table(outputs, text)["rows"], key=lambda row: row["name"])
    assert set(copy["figures"]) - set(perfect["figures"]) == {"bleu/char"}
    for key, options in (
        ("bleu", {}),
        ("bleu/lowercase", {"lowercase": True}),
        ("bleu/char", {"tokenize": "char"}),
    ):
        assert copy["figures"][key] == outputs.score("copy", **options).summary["bleu"]


def test_a_figure_with_two_values_for_one_row_gets_two_columns_for_all(outputs):
    write("names", "Obama\n")
    write("words", "Danke\n")
    text = """[suite.phrases.p]\ntranslation = ["copy", "perfect"]\nlist = ["names", "words"]"""
    assert [row["figures"] for row in table(outputs, text)["rows"]] == [
        {"f1/phrases/p/names": 1, "f1/phrases/p/words": 0},
        {"f1/phrases/p/names": 1, "f1/phrases/p/words": 1},
    ]
