"""`check` from the files to the views. What each kind finds is tested in tests/checks."""

import json
import os
import shutil
from pathlib import Path

import pytest

from copylab import GateFailed, Lab, LabError, UsageError
from copylab.checks.checker import Line
from copylab.steps.checks import findings as step
from copylab.steps.shared import checkers
from copylab.store import findings as stored
from support import assert_whole, column, import_pairs, rows, write, write_lines

pytestmark = pytest.mark.slow

SOURCE = [
    "We sold 12 chairs.",
    "See https://a.example/x today.",
    "We have 30 desks.",
    "Is it good?",
]
GOOD = [
    "Wir verkauften 12 Stühle.",
    "Siehe heute https://a.example/x.",
    "Wir haben 30 Tische.",
    "Ist es gut?",
]
OLD = ["Wir verkauften 13 Stühle.", "Siehe heute https://a.example/y.", GOOD[2], "Ist es gut."]
NEW = ["Wir haben 14 Stühle verkauft.", GOOD[1], "Wir haben 31 Tische.", GOOD[3]]
FILES = "--langs en-de --source src.en"
KINDS = "--kinds number,literal"


def write_files():
    for name, lines in (("src.en", SOURCE), ("good", GOOD), ("old", OLD), ("new", NEW)):
        write_lines(name, lines)


@pytest.fixture(scope="module")
def _imported(_empty_lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checked")
    with Lab(shutil.copytree(_empty_lab, folder / "lab")) as lab:
        lab.corpus.import_("src.en-de", langs="en-de", source=write_lines(folder / "s", SOURCE))
        for name, lines in (("good", GOOD), ("old", OLD), ("new", NEW)):
            lab.translation.import_("src.en-de", write_lines(folder / name, lines))
    return lab.path


@pytest.fixture
def outputs(_imported):
    """A lab at ./lab with the translations `good`, `old` and `new`, and their files."""
    write_files()
    with Lab(shutil.copytree(_imported, "lab")) as lab:
        yield lab


def computed(lab):
    return [r.subject for r in lab.runs.list() if r.step == "findings" and not r.reused_run]


def judge(lab, condition, verdict):
    lab.finding.mark(*column(lab, f"SELECT id FROM findings WHERE {condition}"), verdict)


def test_files_are_checked_in_a_new_folder_with_no_reference(cli):
    write_files()
    old, good = cli(f"check {FILES} old good --json").json
    assert [old[key] for key in ("translation", "lines", "flagged")] == ["old", 4, 2]
    assert {kind: n for kind, n in old["kinds"].items() if n} == {"number": 1, "literal": 1}
    assert (good["flagged"], good["interval"][0]) == (0, 0)
    query = """SELECT f.translation, f.line, kind, source_text, output_text, verdict,
                      source[source_start + 1:source_end], output[output_start + 1:output_end]
               FROM findings f JOIN outputs USING (translation, line) WHERE kind = 'number'"""
    assert rows(Lab(), query) == [("old", 1, "number", "12", "13", None, "12", "13")]
    by_line = "SELECT kinds FROM checked_lines WHERE translation = 'old' ORDER BY line"
    assert rows(Lab(), by_line) == [(["number"],), (["literal"],), ([],), ([],)]
    printed = cli(f"check {FILES} old good").out
    assert "  output  Wir verkauften ⟦13⟧ Stühle.\n" in printed
    assert "reused" in printed
    [with_reference] = cli(f"check {FILES} --reference good old {KINDS} --json").json
    assert (with_reference["corpus"], with_reference["references"]) == ("src.en-de.ref", True)
    both = cli(f"check old {with_reference['translation']} {KINDS}").out
    assert "References were used only for src.en-de.ref.old." in both


def test_only_what_changed_is_checked_again_and_the_view_has_each_kinds_latest(outputs):
    outputs.check("old", kinds="number,literal")
    result = outputs.check(["old", "new"], kinds=["literal", "number"])
    assert computed(outputs) == ["old", "new"]
    metrics = outputs.runs.show(result.run).metrics
    assert (metrics["flagged/old"], metrics["kinds/number/new"]) == (2, 2)
    query = "SELECT kind, source_text FROM findings WHERE translation = 'old' ORDER BY line, 2"
    first = rows(outputs, query)
    outputs.check("old", kinds="literal", pattern={"furniture": "chairs"})
    assert rows(outputs, query) == [first[0], ("literal", "chairs"), first[1]]
    outputs.check("old", kinds="number,literal")
    assert rows(outputs, query) == first
    assert computed(outputs) == ["old", "new", "old"]
    [*_, repeat] = outputs.runs.origin(outputs.runs.list()[-1].run)["commands"]
    assert repeat["command"] == "copylab check old --kinds number --kinds literal"


def test_a_baseline_tells_new_and_fixed_findings_from_those_in_both(outputs, cli):
    new, old = cli(f"check {FILES} new --baseline ./old {KINDS} --json").json
    against = new["against_baseline"]
    assert [against[key] for key in ("new", "fixed", "worse_lines", "better_lines")] == [1] * 4
    assert (against["kinds"]["number"]["new"], against["kinds"]["number"]["fixed"]) == (1, 0)
    assert "against_baseline" not in old
    query = (
        "SELECT translation, baseline, change, line, output_text FROM finding_changes ORDER BY 4"
    )
    assert rows(outputs, query) == [
        ("new", "old", "fixed", 2, "https://a.example/y"),
        ("new", "old", "new", 3, "31"),
    ]
    printed = cli(f"check new --baseline old {KINDS}").out
    assert printed.index("New findings") < printed.index("⟦31⟧") < printed.index("Fixed findings")
    assert "⟦14⟧" not in printed


def test_the_gate(outputs, cli):
    for _ in ("computed", "reused"):
        status, out, err = cli(f"check old {KINDS} --fail-on literal --json")
        assert (status, json.loads(out)[0]["failing"]) == (3, {"literal": 1})
        assert err == "Failed: old has 1 finding (1 literal).\n"
    assert cli(f"check good {KINDS} --fail-on any").status == 0
    assert cli(f"check new {KINDS} --baseline old --fail-on literal").status == 0
    with pytest.raises(GateFailed, match="new has 1 new finding") as failed:
        outputs.check("new", kinds="number,literal", baseline="old", fail_on="any")
    assert failed.value.result.summary["systems"][0]["flagged"] == 2


def test_a_false_finding_of_the_baseline_excuses_no_other_in_its_place(outputs):
    def failing():
        with pytest.raises(GateFailed) as failed:
            outputs.check("new", kinds="number", baseline="old", fail_on="number")
        return failed.value.result.summary["systems"][0]["failing"]

    assert failing() == {"number": 1}
    judge(outputs, "translation = 'old' AND line = 1", "false")
    assert failing() == {"number": 2}


def test_a_list_of_terms_that_cannot_match_is_pointed_out_once(outputs, cli):
    for text, warning in (("Tische\tdesks", "no source term occurs"), ("desks,Tische", "like CSV")):
        assert cli("check old new --kinds term --terms", write("t", text)).err.count(warning) == 1
    assert cli("check old --kinds term --terms", write("t", "desks\tTische")).err == ""


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("old --fail-on term", 2, "the term check has nothing to look for"),
        ("old --kinds number --fail-on name", 2, "which --kinds leaves out"),
        ("old --kinds number --terms good", 2, "--terms is for the kind term, which --kinds"),
        ("old --kinds number --pattern a=b", 2, "--pattern is for the kind literal, which"),
        ("old --fail-on numbers", 2, "Did you mean 'number'?"),
        ("old --fail-on ,", 2, "name at least one kind"),
        ("old --kinds literal --pattern id=(", 2, "not a regular expression"),
        ("old --pattern [0-9]+", 2, "NAME=REGEX"),
        ("old --baseline old", 1, "its own baseline"),
        ("old --reference good", 2, "needs --source"),
        ("src.en", 2, "also give --langs and --source"),
        ("--source src.en old", 2, "two languages"),
        ("old --corpus src.en-de", 2, "either translations or --corpus"),
        ("--corpus src.en-de", 1, "no target side"),
    ],
)
def test_a_mistake_is_explained(outputs, cli, arguments, status, message):
    outcome = cli(f"check {arguments}")
    assert (outcome.status, message in outcome.err) == (status, True), outcome.err
    assert not computed(outputs)


def test_swapped_languages_are_pointed_out(lab, cli):
    write_lines("s", ["The council has promised that it will build twelve new schools this year."])
    write_lines("o", ["Der Rat hat versprochen, in diesem Jahr zwölf neue Schulen zu bauen."])
    assert "looks like English, not German" in cli(f"check --langs de-en --source s o {KINDS}").err
    assert "0 flagged" in cli("runs list").out


def test_a_skipped_kind_is_no_zero_and_passes_no_gate(lab, cli):
    write_files()
    command = "check --langs en-ain --source src.en old new --kinds number,language"
    outcome = cli(f"{command} --json")
    assert outcome.json[0]["kinds"] == {"number": 1, "language": None}
    assert outcome.err.count("does not know") == 1
    assert rows(lab, "SELECT DISTINCT kind FROM finding_counts") == [("number",)]
    gate = cli(f"{command} --fail-on language")
    assert (gate.status, "cannot judge" in gate.err) == (1, True)


def test_terms_can_come_from_a_pipe_and_a_plug_in_runs_when_it_is_named(outputs):
    reading, writing = os.pipe()
    os.write(writing, b"desks\tSchreibtische\n")
    os.close(writing)
    result = outputs.check(["old", "new"], kinds="term,question", terms=f"/dev/fd/{reading}")
    os.close(reading)
    old, new = result.summary["systems"]
    assert (old["kinds"], new["kinds"]) == ({"term": 1, "question": 1}, {"term": 1, "question": 0})
    assert "copylab-example" in outputs.runs.show(old["findings_run"]).libraries


def test_references_are_used_unless_they_are_ignored(lab):
    import_pairs(lab, "test", [("Is it good?", "Ist es gut?", "Ob es gut ist.")])
    lab.translation.import_("test", write_lines("out", ["Es ist gut."]))
    for ignore in (False, True):
        [row] = lab.check("out", kinds="question", ignore_references=ignore).summary["systems"]
        assert row["flagged"] == ignore


def test_a_verdict_outlives_its_result_and_a_false_finding_fails_no_gate(outputs, cli):
    outputs.check("old", kinds="number,literal")
    judge(outputs, "kind = 'number'", "false")
    judge(outputs, "kind = 'literal'", "real")
    outputs.translation.remove("old")
    outputs.compact()
    assert rows(outputs, "SELECT count(*) FROM store.finding") == [(0,)]
    outputs.translation.import_("src.en-de", "old", name="again")
    outcome = cli("check again --kinds number,literal,markup --fail-on number")
    assert outcome.status == 0
    assert "number 0 1 0.0% 0.0-79.3 literal 1 0 100.0% 20.7-100.0" in " ".join(outcome.out.split())
    assert rows(outputs, "SELECT verdict FROM findings ORDER BY line") == [("false",), ("real",)]
    assert_whole(outputs)
    with outputs._core.db.write() as connection:
        connection.execute("DELETE FROM store.finding WHERE line = 1")
    assert "should have 2 findings, but has 1" in str(outputs.doctor()["lab"]["problems"])


def test_names_in_any_script_stay_apart_in_mlflow():
    counts = {"lines": 1, "flagged": 1, "kinds": {}}
    names = [name for system in ("甲.zh", "乙+.zh") for name in checkers.metrics(counts, system)]
    assert names == ["flagged/甲_zh", "flagged/乙__zh"]


def test_a_verdicts_key_never_changes():
    """Users would lose their verdicts. The expected value is from sha256sum."""
    finding = stored.Finding(9, "number", "", 0, 2, "12", None, None, None)
    [row] = stored.rows("en-de", Line(9, "12", "x"), [finding], 0)
    assert row["key"] == "e42bb5496beaac1c9963"


def test_a_corpus_is_counted_by_origin_and_workers_find_the_same(lab, monkeypatch):
    for name, targets in (("clean", GOOD), ("noisy", OLD)):
        import_pairs(lab, name, [*zip(SOURCE, targets, strict=True)])
    lab.corpus.merge("both", ["clean", "noisy"])
    monkeypatch.setattr("copylab.store.corpora.READ_LINES", 3)
    monkeypatch.setattr(step, "_BATCH_CHARACTERS", 70)
    monkeypatch.setattr(step, "_BATCHES_WORTH_WORKERS", 2)
    [row] = lab.check(corpus="both", kinds="number,literal", workers=2).summary["systems"]
    assert [(one["origin"], one["lines"], one["kinds"]) for one in row["origins"]] == [
        ("clean", 4, {"number": 0, "literal": 0}),
        ("noisy", 4, {"number": 1, "literal": 1}),
    ]
    query = "SELECT translation, corpus, line, output_text FROM findings ORDER BY line"
    assert rows(lab, query) == [(None, "both", 5, "13"), (None, "both", 6, "https://a.example/y")]


def test_ranking_by_a_kind_needs_no_reference(outputs):
    summary = outputs.rank(["new", "old", "good"], metric="number", baseline="good").summary
    scores = [(system["translation"], system["number"]) for system in summary["systems"]]
    assert scores == [("good", 0), ("old", 25), ("new", 50)]
    assert [pair["difference"] for pair in summary["pairs"]] == [50, 25]
    with pytest.raises(UsageError, match="--metric term"):
        outputs.rank(["new", "old"], metric="term")
    with pytest.raises(UsageError, match="--terms is used only by the term check"):
        outputs.rank(["new", "old"], metric="number", terms="good")
    with pytest.raises(LabError, match="no metric named 'nmber'"):
        outputs.rank(["new", "old"], metric="nmber")


def test_compare_shows_the_counts(outputs, cli):
    assert "Lines with findings (4 lines)" in cli(f"compare {FILES} old --workers 1").out
    [system] = cli(f"compare {FILES} old --json").json["systems"]
    assert (system["flagged"], system["kinds"]["number"]) == (2, 1)
    assert rows(outputs, "SELECT line FROM audit_literals WHERE NOT found ORDER BY 1") == [
        (1,),
        (2,),
    ]


def test_compare_can_add_a_reference_to_a_source_that_was_checked_without_one(outputs, cli):
    for more in ("", "--replace"):
        printed = cli(f"compare {FILES} --reference good old --scores-only --json {more}").json
        assert printed["name"] == "src.en-de.ref"


def test_a_source_that_holds_its_references_keeps_its_name(lab, cli):
    write_lines("old", OLD[:1])
    write(
        "both.xml",
        f"""<dataset id="d"><doc id="1" origlang="en">
        <src lang="en"><p><seg id="1">{SOURCE[0]}</seg></p></src>
        <ref lang="de" translator="A"><p><seg id="1">{GOOD[0]}</seg></p></ref></doc></dataset>""",
    )
    for _ in ("computed", "reused"):
        [row] = cli(f"check --langs en-de --source both.xml old {KINDS} --json").json
        assert (row["corpus"], row["references"]) == ("both.en-de", True)


def test_a_file_that_changed_after_its_import_is_pointed_out(outputs, cli):
    assert cli(f"check new --baseline old {KINDS}").err == ""
    write_lines("new", GOOD)
    assert "The file new differs" in cli(f"check new --baseline old {KINDS}").err


STUDY = """
[translation.import.out]
corpus = "src.en-de"
file = ["good", "old"]

[check.out]
kinds = ["number", "literal"]
fail_on = "number"

[check.data]
corpus = "train"
kinds = "number"
"""


def test_an_experiment_shows_its_table_and_then_fails_its_gate(outputs, cli):
    import_pairs(outputs, "train", [*zip(SOURCE, NEW, strict=True)])
    for _ in ("computed", "reused"):
        status, out, err = cli("run --json", write("study.toml", STUDY))
        assert (status, "Failed: check out: out.old has 1 finding" in err) == (3, True)
    figures = {row["name"]: row["figures"]["flagged/number"] for row in json.loads(out)["rows"]}
    assert figures == {"out.good": 0, "out.old": 0.25, "train": 0.5}
    assert "<mark>13</mark>" in Path(outputs.report("study")).read_text()
