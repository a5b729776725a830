"""Running, reusing and resuming."""

import csv
import errno
import statistics
from pathlib import Path

import pytest
import sacrebleu

from copylab import Lab, LabError
from copylab.runs import recording, reuse
from piloting import browsing
from support import PAIRS, assert_whole, column, import_pairs, rows, scripted, write, write_lines

pytestmark = pytest.mark.slow

STUDY = """
[corpus.generate.pool]
pairs = 300
[corpus.generate.test]
pairs = 20
part = "test"
[select.sample]
pool = "pool"
method = "random"
sentences = 40
[select.best]
pool = "pool"
for = "test"
sentences = 40
[coverage.sample]
test = "test"
[coverage.best]
test = "test"
"""
OUTPUTS = """
[corpus.import.test]
langs = "en-de"
file = "test.tsv"
[translation.import.out]
corpus = "test"
file = ["good", "bad"]
[score.out]
"""


def plan(lab, text, **options):
    steps = lab.run(write("study.toml", text), dry_run=True, **options).summary["steps"]
    return {f"{s['step']} {s['name']}": (s["action"], s["reason"]) for s in steps}


def computed_by(lab, text, **options):
    """The steps that really computed something, by the lab's own records."""
    run = lab.run(write("study.toml", text), **options).run
    query = "SELECT step || ' ' || subject FROM runs WHERE experiment = ? AND reused_run IS NULL"
    return set(column(lab, query, run))


def write_outputs():
    write_lines("test.tsv", map("\t".join, PAIRS))
    write_lines("good", (target for _, target in PAIRS))
    write_lines("bad", (source for source, _ in PAIRS))


def test_a_dry_run_writes_nothing_and_a_repeat_makes_no_run(cli):
    write("study.toml", STUDY)
    assert "study: 6 to run" in cli("run study.toml --dry-run").out
    assert not Path("lab").exists()
    first, again = (cli("run study.toml --json").json for _ in range(2))
    assert (first["reused"], again["reused"], again["run"]) == (False, True, first["run"])
    assert len(Lab().runs.list()) == 7
    assert "study: 6 done already" in cli("run study.toml --dry-run").out


def test_an_edit_reruns_only_what_depends_on_it_and_undoing_it_nothing(lab):
    lab.run(write("study.toml", STUDY))
    edited = STUDY.replace('"random"', '"random"\nseed = 2')
    assert {step: why for step, (action, why) in plan(lab, edited).items() if action != "done"} == {
        "select sample": "run 4 differs in seed (1 → 2)",
        "coverage sample": "it needs select sample",
    }
    assert computed_by(lab, edited) == {"select sample", "coverage sample"}
    assert lab.corpus.show("sample~4").lines == 40
    assert {action for action, _ in plan(lab, STUDY).values()} == {"done", "reuse"}
    assert computed_by(lab, STUDY) == set()
    assert lab.corpus.show("sample").digest == lab.corpus.show("sample~4").digest
    assert sorted(lab.compact(superseded=True)["removed"]) == ["sample~4", "sample~9"]
    assert {action for action, _ in plan(lab, STUDY).values()} == {"done"}
    assert_whole(lab)


def test_a_value_that_becomes_a_sweep_is_reused_and_seeds_are_averaged(lab):
    lab.run(write("study.toml", STUDY))
    swept = STUDY.replace('"random"', '"random"\nseed = [1, 2, 3]')
    foreseen = {step for step, (action, _) in plan(lab, swept).items() if action == "run"}
    assert computed_by(lab, swept) == foreseen
    assert foreseen == {f"{s} sample.seed-{n}" for s in ("select", "coverage") for n in (2, 3)}
    shares = [lab.coverage(f"sample.seed-{n}", "test").summary["tcov"][1] for n in (1, 2, 3)]
    [mean] = lab.run("study.toml").summary["means"]
    assert mean["figures"]["tcov_2"]["mean"] == pytest.approx(statistics.mean(shares))
    assert mean["figures"]["tcov_2"]["sd"] == pytest.approx(statistics.stdev(shares))
    query = """SELECT value FROM experiment_results WHERE latest AND metric = 'tcov_2'
               AND (point->>'seed') IS NOT NULL ORDER BY point->>'seed'"""
    assert column(lab, query) == shares


def test_the_table_has_sacrebleus_scores_and_a_changed_file_is_noticed(lab, cli):
    write_outputs()
    write("study.toml", OUTPUTS + "lowercase = [false, true]")
    result = lab.run("study.toml")
    sources, references = zip(*PAIRS, strict=True)
    with (lab.runs.folder(result.run) / "comparison.csv").open(encoding="utf-8-sig") as file:
        good, bad = csv.DictReader(file)
    assert (good["file"], bad["file"]) == ("good", "bad")
    for heading, lowercase in (("BLEU", False), ("BLEU lowercase", True)):
        expected = sacrebleu.corpus_bleu(sources, [references], lowercase=lowercase).score
        assert float(bad[heading]) == pytest.approx(expected)
    assert "case:lc" in cli("runs show study").out
    write_lines("bad", "abcd")
    action, why = plan(lab, OUTPUTS)["translation import out.bad"]
    assert (action, why.endswith("differs in its input output")) == ("run", True)


def test_new_labels_rerun_what_rests_on_them(lab):
    write_outputs()
    text = OUTPUTS.replace('["good", "bad"]', '"good"') + "[copies.tags.test]\n"
    text += '[corpus.tag.test]\ntagger = "shapes"\n'
    lab.run(write("study.toml", text))
    text += '[copies.label.test]\nexclude = "Obama"'
    assert plan(lab, text)["copies tags test"] == ("run", "test gets new labels")
    assert computed_by(lab, text) == {"copies label test", "copies tags test"}


def test_a_name_that_it_did_not_make_is_refused_before_anything_runs(lab):
    import_pairs(lab, "test")
    with pytest.raises(LabError, match=r"'test' is in use for what this experiment did not make"):
        lab.run(write("study.toml", STUDY))
    assert len(lab.runs.list()) == 1
    lab.run("study.toml", replace=True, skip=["select"])
    assert [corpus.name for corpus in lab.corpus.list()] == ["test~1", "pool", "test"]


def test_a_failed_step_stops_only_what_needs_it(lab, cli):
    write_outputs()
    write_lines("bad", ["too short"])
    outcome = cli("run", write("study.toml", OUTPUTS))
    assert outcome.status == 1
    assert "1 step failed, and 1 could not start:\n  translation import out.bad:" in outcome.err
    shown = cli("runs show study").out
    assert ("100.0" in shown, "Unfinished" in shown) == (True, True)
    write_outputs()
    assert computed_by(lab, OUTPUTS) == {"translation import out.bad", "score out.bad"}


FORKED = """
[corpus.generate.first]
pairs = 3
[corpus.reverse.after]
corpus = "first"
[corpus.generate.other]
pairs = 4
"""
FULL = OSError(errno.ENOSPC, "No space left on device", "lab/runs/2")


def fail_in(monkeypatch, subjects, error):
    save = recording.save_report

    def failing(db, run, step, subject, summary):
        if subject in subjects:
            raise error
        save(db, run, step, subject, summary)

    monkeypatch.setattr(recording, "save_report", failing)


@pytest.mark.parametrize(
    ("error", "cause", "is_bug"),
    [
        (FULL, "lab/runs/2: No space left on device.", False),
        (MemoryError(), "There is not enough memory.", False),
        (KeyError("x"), "KeyError: 'x'", True),
        (SystemExit(0), "SystemExit: 0", True),
    ],
)
def test_any_failure_stops_only_what_needs_the_step(lab, cli, monkeypatch, error, cause, is_bug):
    fail_in(monkeypatch, ["first"], error)
    outcome = cli("run", write("study.toml", FORKED))
    assert outcome.status == 1
    assert f"1 step failed, and 1 could not start:\n  corpus generate first: {cause}" in outcome.err
    assert rows(lab, "SELECT subject, status FROM runs ORDER BY run") == [
        ("study", "failed"),
        ("first", "failed"),
        ("other", "finished"),
    ]
    assert lab.runs.show(2).error.startswith(cause)
    kept = "".join(file.read_text() for file in lab.runs.folder(2).glob("traceback.txt"))
    assert ("in failing" in outcome.err, "in failing" in kept) == (is_bug, is_bug)


def test_a_disk_that_stays_full_does_not_hide_the_failed_steps(lab, monkeypatch):
    fail_in(monkeypatch, ["first", "study"], FULL)
    with pytest.raises(LabError, match=r"corpus generate first: .* No space left"):
        lab.run(write("study.toml", FORKED))


def test_a_step_that_cannot_even_be_planned_fails_alone(lab, monkeypatch):
    def key(step, real=reuse.key):
        if step.subject == "first":
            raise PermissionError(errno.EACCES, "Permission denied", "a.tsv")
        return real(step)

    monkeypatch.setattr(reuse, "key", key)
    with pytest.raises(LabError, match=r"corpus generate first: a\.tsv: Permission denied"):
        lab.run(write("study.toml", FORKED))
    assert column(lab, "SELECT corpus FROM corpora") == ["other"]


def test_ctrl_c_that_a_library_wraps_still_stops_the_experiment(lab, monkeypatch):
    wrapped = SystemError("returned a result with an exception set")
    wrapped.__cause__ = KeyboardInterrupt()
    fail_in(monkeypatch, ["first"], wrapped)
    with pytest.raises(KeyboardInterrupt):
        lab.run(write("study.toml", FORKED))
    assert column(lab, "SELECT corpus FROM corpora") == []


def test_an_interrupted_experiment_goes_on_where_it_stopped(lab):
    def interrupt(task, done, total):
        if task == "Finding features":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Lab(lab.path, progress=interrupt).run(write("study.toml", STUDY))
    stopped = rows(lab, "SELECT step, subject FROM runs WHERE status = 'interrupted'")
    assert sorted(stopped) == [("run", "study"), ("select", "best")]
    assert computed_by(lab, STUDY) == {"select best", "coverage sample", "coverage best"}


def test_a_command_is_asked_again_unless_the_file_says_reuse(lab):
    text = f"""[corpus.generate.c]\npairs = 3
        [system.add.s]\nlangs = "en-de"\ncommand = '''{scripted("all", "log")}'''
        [translate.t]\nsystem = "s"\ncorpus = "c"\n"""
    lab.run(write("study.toml", text))
    assert plan(lab, text)["translate t"] == (
        "run",
        "a command is asked again, without reuse = true",
    )
    lab.run(write("study.toml", text + "reuse = true"))
    assert Path("log").read_text().count("\n") == 3


def test_a_wmt_files_systems_can_be_named(lab):
    write(
        "set.xml",
        '<dataset><doc id="d"><src lang="en"><p><seg id="1">Hi there.</seg></p></src><ref '
        'lang="de" translator="A"><p><seg id="1">Hallo.</seg></p></ref><hyp lang="de" system="one">'
        '<p><seg id="1">Hallo.</seg></p></hyp></doc></dataset>',
    )
    text = '[corpus.import.wmt]\nlangs = "en-de"\nfile = "set.xml"\n[score."wmt.one"]'
    [row] = lab.run(write("study.toml", text)).summary["rows"]
    assert (row["name"], row["figures"]["chrf"]) == ("wmt.one", 100)
    assert lab.run("study.toml").reused


def test_undoing_an_edit_brings_back_the_views_and_the_ranking(lab):
    write_outputs()
    for name, score in (("high", 9), ("middle", 5), ("low", 1)):
        write_lines(name, [score] * len(PAIRS))
    text = (
        OUTPUTS
        + """
        [metric.import.a]\nmetric = "m"\ntranslation = "out.good"\nfile = "high"
        [metric.import.b]\nmetric = "m"\ntranslation = "out.bad"\nfile = "middle"
        [rank.out]\nmetric = "m" """
    )
    edited = text.replace('"high"', '"low"').replace("[score.out]", "[score.out]\nlowercase = true")
    for version in (text, edited, text):
        result = lab.run(write("study.toml", version))
    ranking = lab.runs.origin(result.summary["steps"][-1]["run"])["summary"]
    assert [(one["translation"], one["m"]) for one in ranking["systems"]] == [
        ("out.good", 9),
        ("out.bad", 5),
    ]
    assert all("case:mixed" in one for one in column(lab, "SELECT signature FROM scores"))
    assert lab.run("study.toml").reused


def test_a_former_member_is_not_taken_from_the_lab(lab):
    text = STUDY.partition("[select.best]")[0].replace("= 40", "= [5, 6]")
    text += '[corpus.clean.one]\ncorpus = "sample.sentences-5"'
    lab.run(write("study.toml", text))
    with pytest.raises(LabError, match=r"makes no 'sample\.sentences-5'"):
        lab.run(write("study.toml", text.replace("[5, 6]", "[5, 6]\nseed = [1, 2]")))


def test_after_a_failed_edit_is_undone_the_name_stands_for_a_whole_run(lab):
    write_outputs()
    lab.run(write("study.toml", OUTPUTS))
    write_lines("bad", ["too short"])
    with pytest.raises(LabError):
        lab.run("study.toml")
    write_outputs()
    assert lab.run("study.toml").run == lab.runs.show("study").run
    assert lab.runs.show("study").status == "finished"


async def test_the_browser_opens_its_rows_and_the_report_has_its_findings(lab):
    write_outputs()
    result = lab.run(write("study.toml", OUTPUTS))
    async with browsing(lab, "study") as user:
        await user.sees("Experiment study: translations", "100.0")
        await user.presses("space", "j", "c")
        await user.sees("out.good", "out.bad", "Frau June", without=["Experiment"])
        await user.presses("escape", "enter")
        await user.sees("out.bad on test")
    page = lab.report(result.run).read_text()
    assert page.index("Experiment study") < page.index("out.bad")
