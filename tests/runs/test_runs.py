"""Reuse, names, and runs that end badly."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from copylab import Lab, LabError
from copylab.runs import reuse
from copylab.steps.corpus.clean import CleanStep
from support import (
    PAIRS,
    column,
    finish,
    has_ended,
    import_pairs,
    pairs_of,
    rows,
    start,
    wait_for,
    write,
)


def test_a_run_records_how_it_was_made(lab):
    pool = import_pairs(lab, "pool")
    result = lab.select("s", pool="pool", method="random", sentences=2, seed=5)
    run = lab.runs.show(result.run)
    assert (run.step, run.subject, run.status, run.seed) == ("select", "s", "finished", 5)
    assert run.parameters["sentences"] == run.metrics["lines"] == 2
    assert [(i["role"], i["name"], i["digest"]) for i in run.inputs] == [
        ("pool", "pool", pool.digest)
    ]
    assert run.seconds > 0
    assert run.peak_memory > 10_000_000
    assert {"sacremoses", "copylab", "python"} <= lab.runs.show(pool.run).libraries.keys()


def test_repeating_a_command_succeeds_and_does_nothing(lab):
    first, again = import_pairs(lab, "c"), import_pairs(lab, "c", workers=2)
    assert (first.reused, again.reused, again.run) == (False, True, first.run)
    assert len(lab.runs.list()) == 1


@pytest.mark.slow
def test_reuse_goes_by_content_and_not_by_name(lab):
    for name in ("a", "b"):
        import_pairs(lab, name)
    first, second = lab.corpus.clean("clean a", "a"), lab.corpus.clean("clean b", "b")
    assert second.reused
    assert lab.runs.show(second.run).reused_run == first.run
    assert lab.runs.show(second.run).metrics == lab.runs.show(first.run).metrics
    assert column(lab, "SELECT DISTINCT origin FROM pairs WHERE corpus = 'clean b'") == ["b"]
    lab.corpus.remove("clean a")
    assert pairs_of(lab, "clean b") == PAIRS


@pytest.mark.slow
def test_a_parameter_a_version_or_a_library_prevents_reuse(lab, monkeypatch):
    import_pairs(lab, "c")
    lab.corpus.clean("first", "c")
    assert not lab.corpus.clean("parameter", "c", max_ratio=4).reused
    monkeypatch.setattr(CleanStep, "version", CleanStep.version + 1)
    assert not lab.corpus.clean("version", "c").reused
    monkeypatch.setattr(reuse.metadata, "version", lambda name: "99")
    assert not import_pairs(lab, "library").reused


@pytest.mark.slow
def test_a_parameter_that_a_method_does_not_read_does_not_matter(lab):
    import_pairs(lab, "c")
    lab.select("one", pool="c", for_="c", all=True, seed=1)
    assert lab.select("two", pool="c", for_="c", all=True, seed=2).reused


@pytest.mark.slow
def test_replace_moves_the_name_and_keeps_what_is_needed(lab):
    old = import_pairs(lab, "c")
    lab.select("s", pool="c", for_="c", all=True)
    with pytest.raises(LabError, match=r"'c' is in use .* --replace"):
        import_pairs(lab, "c", PAIRS[:1])
    with pytest.raises(LabError, match="'s' is in use for a different selection"):
        import_pairs(lab, "s")
    import_pairs(lab, "c", PAIRS[:1], replace=True)
    assert pairs_of(lab, "c") == PAIRS[:1]
    assert sorted(pairs_of(lab, "s")) == sorted(PAIRS)
    assert column(lab, "SELECT DISTINCT corpus FROM selected") == [f"c~{old.run}"]
    lab.corpus.remove("s")
    assert [corpus.name for corpus in lab.corpus.list()] == ["c"]
    assert rows(lab, "SELECT count(*) FROM store.segment") == [(1,)]


def test_a_refused_name_says_what_differs(lab):
    import_pairs(lab, "c")
    with pytest.raises(LabError, match=r"differs in its input target-1, tokenized \(no → yes\)"):
        import_pairs(lab, "c", [(source, "x") for source, _ in PAIRS], tokenized=True)
    with pytest.raises(LabError, match="differs in its origin"):
        import_pairs(lab, "c", origin="elsewhere")


@pytest.mark.slow
def test_of_two_equal_runs_at_once_the_second_reuses_the_first(lab):
    import_pairs(lab, "c")
    with ThreadPoolExecutor() as threads:
        both = list(threads.map(lambda _: Lab(lab.path).corpus.clean("clean", "c"), range(2)))
    assert sorted((result.run, result.reused) for result in both) == [(2, False), (2, True)]
    assert not list(lab.path.glob("locks/*-*"))


def test_a_failed_replacement_loses_nothing(lab):
    import_pairs(lab, "c")
    with pytest.raises(LabError):
        lab.corpus.import_("c", write("bad.tsv", "one column\n"), langs="en-de", replace=True)
    assert pairs_of(lab, "c") == PAIRS
    failed = lab.runs.list()[-1]
    assert failed.status == "failed"
    assert "bad.tsv, line 1" in failed.error


@pytest.mark.slow
def test_remove_lists_dependants_and_ids_are_never_reused(lab):
    first = import_pairs(lab, "c")
    lab.translation.import_("c", write("out", "a\nb\nc\nd\n"))
    lab.score("out")
    lab.corpus.reverse("r", "c")
    with pytest.raises(LabError, match="Remove these first:\n  corpus r\n  translation out"):
        lab.corpus.remove("c")
    lab.translation.remove("out")
    lab.corpus.remove("r")
    lab.corpus.remove("c")
    for table in ("result", "segment", "vocabulary", "label", "word_count", "output"):
        assert rows(lab, f"SELECT count(*) FROM store.{table}") == [(0,)]
    assert import_pairs(lab, "c").id > first.id


def test_a_misspelt_name_gets_a_suggestion(lab):
    import_pairs(lab, "newstest")
    with pytest.raises(LabError, match="Did you mean 'newstest'"):
        lab.copies.stats("newtest")


@pytest.mark.slow
def test_unpublished_rows_are_hidden_and_a_running_step_guards_its_inputs(lab):
    import_pairs(lab, "c")
    seen = []

    def meddle(task, done, total):
        if task == "Writing" and done:
            seen.append(column(lab, "SELECT DISTINCT corpus FROM pairs"))
            with pytest.raises(LabError, match=r"run 2 \(running\)"):
                lab.corpus.remove("c")

    Lab(lab.path, progress=meddle).corpus.clean("clean", "c")
    assert seen == [["c"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "exit_status", "status"),
    [
        (signal.SIGINT, 130, "interrupted"),
        (signal.SIGTERM, 130, "interrupted"),
        (signal.SIGKILL, -signal.SIGKILL, "killed"),
    ],
)
def test_a_stopped_import_leaves_a_whole_lab_and_no_process(lab, stop, exit_status, status):
    write("big.tsv", "A sentence, to be tokenised.\tEin Satz, der zerlegt wird.\n" * 600_000)
    process = start("corpus", "import", "big", "big.tsv", "--langs", "en-de", "--workers", 2)
    wait_for(lambda: len(psutil.Process(process.pid).children()) >= 3)
    workers = psutil.Process(process.pid).children()
    wait_for(lambda: sum(worker.cpu_times().user > 0.8 for worker in workers) == 2)
    assert [run.status for run in lab.runs.list()] == ["running"]
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    outcome = finish(process)
    assert outcome.status == exit_status
    assert "Traceback" not in outcome.err
    assert column(lab, "SELECT status FROM runs") == [status]
    assert lab.corpus.list() == []
    wait_for(lambda: all(map(has_ended, workers)), seconds=30)
    import_pairs(lab, "small")
    assert rows(lab, "SELECT count(*) FROM store.segment") == [(len(PAIRS),)]
    assert list((lab.path / "work").iterdir()) == []
