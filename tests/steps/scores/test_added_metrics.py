"""Metrics beyond the default four: the example plug-in's, and faulty ones."""

import math
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from copylab import Lab, LabError
from copylab.scoring import Metric
from copylab.scoring.registry import METRICS
from support import column, import_pairs, rows, write, write_lines

PAIRS = [
    ("It cost 1,200.50 euros in 2019.", "Es kostete 2019 genau 1.200,50 Euro."),
    ("Thank you very much for that.", "Vielen Dank für das alles."),
    ("Take 3 of the 3 red ones.", "Nimm 3 von den 3 roten."),
]
OUTPUTS = {
    "fluent": [
        "Es kostete 2018 genau 1.200,50 Euro.",
        PAIRS[1][1],
        "Nimm drei von den drei roten.",
    ],
    "literal": ["1200,50 2019", "Danke 7", "3 rote"],
}
RECALL = {"fluent": 100 * 1 / 4, "literal": 100 * 3 / 4}
SIGNATURE = "separators:ignored|copylab-example:0.1.0"


@pytest.fixture(scope="module")
def _imported(_empty_lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    with Lab(shutil.copytree(_empty_lab, folder / "lab")) as lab, chdir(folder):
        import_pairs(lab, "c", PAIRS)
        for name, lines in OUTPUTS.items():
            lab.translation.import_("c", write_lines(name, lines))
    return folder


@pytest.fixture
def outputs(_imported, tmp_path):
    with Lab(shutil.copytree(_imported, tmp_path, dirs_exist_ok=True) / "lab") as lab:
        yield lab


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a package that registers `metric` under `name`."""

    def package(metric, name="mine", version="1.0"):
        folder = tmp_path / "site" / "mine.dist-info"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "METADATA").write_text(f"Name: my-metrics\nVersion: {version}\n")
        (folder / "entry_points.txt").write_text(f"[copylab.metrics]\n{name} = {__name__}:MINE\n")
        monkeypatch.setattr(sys.modules[__name__], "MINE", metric, raising=False)
        monkeypatch.syspath_prepend(folder.parent)
        vars(METRICS).pop("plugins", None)

    yield package
    vars(METRICS).pop("plugins", None)


class LengthError(Metric):
    """The mean difference in characters from the last reference, divided by 7."""

    title = "<Length & error>"
    lower_is_better = True

    def signature(self):
        return f"nrefs:{self.reference_count}|{self.source_language}-{self.target_language}"

    def statistics(self, batch):
        pairs = zip(batch.outputs, batch.references[-1], strict=True)
        return [(abs(len(output) - len(reference)) / 7, 1) for output, reference in pairs]

    def score(self, totals):
        return totals[0] / totals[1]


def steps(lab):
    return [run.step for run in lab.runs.list()]


@pytest.mark.slow
def test_score_adds_a_metric_to_the_default_ones(outputs, cli):
    plain = outputs.score("fluent").summary
    [found] = cli("score fluent --metric Numbers --metric bleu --metric numbers --json").json
    assert found.items() >= plain.items()
    assert found["numbers"] == RECALL["fluent"]
    assert found["added_metrics"] == {
        "numbers": {"title": "Numbers", "signature": SIGNATURE, "lower_is_better": False}
    }
    _, heading, row, *notes = cli("score fluent --metric numbers").out.splitlines()
    assert (heading.split()[-2:], row.split()[-1]) == (["TER", "Numbers"], "25.0")
    assert f"Numbers: {SIGNATURE}" in notes
    assert steps(outputs).count("metric compute") == 1
    assert outputs.doctor()["lab"]["problems"] == []


@pytest.mark.slow
def test_the_scores_are_in_sql(outputs):
    outputs.score("literal", metric="numbers")
    by_line = "SELECT score FROM imported_scores WHERE metric = 'numbers' ORDER BY line"
    assert column(outputs, by_line) == [100, 100, 50]
    whole = "SELECT translation, value FROM scores JOIN metrics USING (run) WHERE name = 'numbers'"
    assert rows(outputs, whole) == [("literal", RECALL["literal"])]
    assert column(outputs, "SELECT count(*) FROM sentence_scores") == [3]


@pytest.mark.slow
def test_rank_computes_the_metric_and_ranks_by_it(outputs):
    by_bleu = outputs.rank([*OUTPUTS]).summary
    ranking = outputs.rank([*OUTPUTS], metric="numbers").summary
    assert [system["translation"] for system in by_bleu["systems"]] == ["fluent", "literal"]
    assert [(s["translation"], s["numbers"]) for s in ranking["systems"]] == [
        ("literal", 75),
        ("fluent", 25),
    ]
    # The extreme samples draw only the third line, or none but the first two.
    assert ranking["systems"][0]["numbers_interval"] == [50, 100]
    assert column(outputs, "SELECT difference FROM comparisons WHERE metric = 'numbers'") == [-50]
    assert outputs.rank([*OUTPUTS], metric="numbers").reused
    assert outputs.rank([*OUTPUTS]).summary == by_bleu


@pytest.mark.slow
def test_a_baseline_is_tested_in_the_added_metric_too(outputs, cli):
    found = outputs.score("literal", baseline="fluent", metric=["numbers"]).summary
    assert found["against_baseline"]["numbers"]["difference"] == 50
    printed, _ = cli("score literal --baseline fluent --metric numbers --json").json
    assert {key: printed[key] for key in found} == found
    assert set(printed) - set(found) == {"name", "kind", "langs", "run", "reused"}


@pytest.mark.slow
def test_a_metric_may_need_no_reference(lab, cli, install):
    write_lines("source", (source for source, _ in PAIRS))
    files = [write_lines(name, lines) for name, lines in OUTPUTS.items()]
    command = "compare --langs en-de --source source --scores-only --metric numbers --json"
    assert {s["translation"]: s["numbers"] for s in cli(command, *files).json["systems"]} == RECALL
    table = cli("score fluent --metric numbers --orders").out.strip().splitlines()
    assert table[1].split() == ["translation", "corpus", "Numbers"]
    assert lab.doctor()["lab"]["problems"] == []
    install(LengthError)
    with pytest.raises(LabError, match="no target side, which the metric 'mine' needs"):
        lab.score("fluent", metric="mine")


@pytest.mark.slow
def test_reports_keep_the_metric_once_its_plugin_is_gone(outputs, monkeypatch):
    study = "[rank.r]\ntranslations = ['fluent', 'literal']\nmetric = 'numbers'"
    made = [
        outputs.score("fluent", metric="numbers"),
        outputs.rank([*OUTPUTS], metric="numbers"),
        outputs.run(write("study.toml", study)),
    ]
    monkeypatch.setitem(vars(METRICS), "plugins", {})
    for result, table in zip(made, ("scores", "ranking", "comparison"), strict=True):
        page = outputs.report(result.run, output=table)
        assert f"Numbers: {SIGNATURE}" in page.read_text()
        latex = Path(table, f"{table}.tex").read_text()
        assert "& Numbers &" in latex.replace(r"\\", "&")
        assert "copylab-example:0.1.0" in latex
    assert outputs.rank([*OUTPUTS]).summary["metrics"] == ["bleu", "chrf", "chrfpp", "ter"]
    with pytest.raises(LabError, match="no metric named 'numbers' is installed"):
        outputs.rank([*OUTPUTS], metric="numbers")


@pytest.mark.slow
@pytest.mark.parametrize(
    "table",
    [
        "[score.s]\ntranslation = ['fluent', 'literal']\nmetric = ['numbers']",
        "[rank.r]\ntranslations = ['fluent', 'literal']\nadd_metric = 'numbers'",
        "[metric.compute.numbers]\ntranslation = ['fluent', 'literal']",
    ],
)
def test_an_experiments_table_has_the_metric(outputs, table):
    found = outputs.run(write("study.toml", table)).summary["rows"]
    assert {row["name"]: row["figures"]["numbers"] for row in found} == RECALL
    assert found[0]["added_metrics"]["numbers"]["signature"] == SIGNATURE
    assert outputs.run("study.toml").reused


@pytest.mark.slow
def test_an_experiment_with_an_unknown_metric_is_refused_before_it_starts(outputs):
    before = steps(outputs)
    with pytest.raises(LabError, match="Did you mean 'numbers'"):
        outputs.run(write("study.toml", "[score.fluent]\nmetric = 'number'"))
    assert steps(outputs) == before


@pytest.mark.slow
def test_fractional_statistics_are_stored_exactly_and_lower_may_be_better(lab, install):
    install(LengthError)
    import_pairs(lab, "c", [("a", "b", "12345"), ("c", "d", "123")])
    for name, lines in {"far": ["1", "1"], "near": ["1234", "123"]}.items():
        lab.translation.import_("c", write_lines(name, lines))
    ranking = lab.rank(["far", "near"], metric="mine")
    found = [(system["translation"], system["mine"]) for system in ranking.summary["systems"]]
    assert found == [("near", 1 / 7 / 2), ("far", (4 / 7 + 2 / 7) / 2)]
    assert ranking.summary["added_metrics"]["mine"]["signature"] == "nrefs:2|en-de|my-metrics:1.0"
    assert "&lt;Length &amp; error&gt;" in lab.report(ranking.run, output="page.html").read_text()


@pytest.mark.slow
def test_a_new_version_of_the_plugin_is_not_reused(outputs, install):
    class Doubled(LengthError):
        def statistics(self, batch):
            return [(2 * error, 1) for error, _ in super().statistics(batch)]

    def scored():
        [system] = outputs.rank(["literal"], metric="mine").summary["systems"]
        assert outputs.score("literal", metric="mine").summary["mine"] == system["mine"]
        return system["mine"]

    install(LengthError)
    first = scored()
    install(Doubled)
    assert scored() == first
    install(Doubled, version="1.1")
    assert scored() == 2 * first


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "faulty", "message"),
    [
        ("statistics", lambda batch: 1 / 0, "failed with ZeroDivisionError: division by zero"),
        ("statistics", lambda batch: [(1, 1)], "returned 1 row of statistics for 3 lines"),
        ("statistics", lambda batch: [(1, 1), (1,), (1, 1)], "returned rows of 1 and 2 statistics"),
        ("statistics", lambda batch: [()] * 3, "returned rows of 0 statistics"),
        ("statistics", lambda batch: [("x", 1)] * 3, "failed with ValueError"),
        ("statistics", lambda batch: [(1, 1), (math.nan, 1), (1, 1)], "not finite, for 'Danke 7'"),
        ("score", lambda totals: math.inf, "returned a score that is not finite"),
        ("score", lambda totals: None, "returned a score that is not finite"),
        ("signature", lambda: {}["x"], "failed with KeyError"),
    ],
)
def test_a_faulty_plugin_is_named_and_leaves_no_scores(outputs, install, method, faulty, message):
    install(type("Faulty", (LengthError,), {method: staticmethod(faulty)}))
    with pytest.raises(LabError, match=rf"The metric 'mine' \(my-metrics:1.0\) .*{message}"):
        outputs.score("literal", metric="mine")
    assert rows(outputs, "FROM imported_scores") == rows(outputs, "FROM scores") == []


@pytest.mark.slow
def test_rows_must_be_as_long_in_every_translation(outputs, install):
    class Uneven(LengthError):
        def statistics(self, batch):
            return [[1] * len(batch.outputs[1].split())] * len(batch)

    install(Uneven)
    with pytest.raises(LabError, match=r"'mine' .* returned rows of 2 and 5 statistics"):
        outputs.rank([*OUTPUTS], metric="mine")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["corpus", "rank", "ter_interval", "a/b"])
def test_a_plugin_cannot_overwrite_a_key_of_the_summary(outputs, install, name):
    install(LengthError, name)
    with pytest.raises(LabError, match="cannot be added under that name"):
        outputs.score("literal", metric=name)


@pytest.mark.slow
def test_imported_scores_keep_their_name_when_a_plugin_takes_it(outputs):
    for name, score in (("fluent", 0.9), ("literal", 0.2)):
        outputs.metric.import_("numbers", name, write_lines("scores", [score] * 3))
    best, _ = outputs.rank([*OUTPUTS], metric="numbers").summary["systems"]
    assert (best["translation"], best["numbers"]) == ("fluent", pytest.approx(0.9))
    with pytest.raises(LabError, match="has imported scores named 'numbers'"):
        outputs.score("fluent", metric="numbers")
    assert column(outputs, "SELECT DISTINCT score FROM imported_scores ORDER BY 1") == [0.2, 0.9]


@pytest.mark.slow
def test_a_default_metric_is_left_to_score(outputs):
    with pytest.raises(LabError, match="Compute it with `copylab score`"):
        outputs.metric.compute("bleu", "fluent")


def test_the_installed_metrics_are_listed(cli):
    listed = [line.split() for line in cli("metric list").out.splitlines()]
    assert ["bleu", "copylab", "yes"] in listed
    assert ["numbers", "copylab-example", "no"] in listed


@pytest.mark.slow
def test_mlflow_has_the_score_and_its_signature(outputs):
    from mlflow import MlflowClient

    run = outputs.score("literal", metric="numbers").run
    outputs.runs.sync()
    client = MlflowClient(f"sqlite:///{outputs.path}/mlflow/mlflow.db")
    [mirrored] = column(outputs, "SELECT mlflow_run_id FROM runs WHERE run = ?", run)
    data = client.get_run(mirrored).data
    assert (data.metrics["numbers"], data.params["numbers_signature"]) == (75, SIGNATURE)
