"""The file: its views, its format, and sharing it."""

import shutil
import threading
from concurrent.futures import CancelledError
from pathlib import Path

import duckdb
import pytest

import copylab_schemas
from copylab import Lab, LabError
from copylab.runtime.threads import Threads
from copylab.store import locks
from copylab.store.database import Busy, Database
from copylab_schemas import migrations
from support import (
    PAIRS,
    column,
    finish,
    import_pairs,
    outside_client,
    pairs_of,
    start,
    wait_for,
    write,
)

PROMISED = {
    "pairs": "corpus line source target origin",
    "tokens": "corpus line side position token pos copied",
    "word_copy_rates": "corpus side token seen copied rate",
    "context_copy_rates": "corpus side context pos seen types copied rate",
    "selected": "selection rank corpus line log_score",
    "outputs": "translation corpus line source reference output",
    "output_tokens": "translation line position token should_copy copied outcome aligned_to",
    "attention": "translation line source_position output_position source_subword output_subword "
    "weight",
    "probe_outcomes": "probe context pos template word category casing subwords copied outcome "
    "output",
    "runs": "run step status started finished mlflow_run_id",
    "metrics": "run name step value",
}


@pytest.mark.slow
def test_views_have_their_promised_columns_and_a_comment_on_each(lab):
    for view, names in PROMISED.items():
        assert set(names.split()) <= set(lab.arrow(f"FROM {view}").schema.names)
    comments = column(lab, "SELECT comment FROM duckdb_columns WHERE schema_name = 'main'")
    assert len(comments) > 80
    assert all(comments)


def test_the_file_is_in_the_storage_format_of_duckdb_1_0(lab):
    import_pairs(lab, "c")
    header = (lab.path / "lab.duckdb").read_bytes()[:20]
    assert header[8:12] == b"DUCK"
    assert int.from_bytes(header[12:20], "little") == 64


@pytest.mark.slow
def test_a_lab_can_be_moved(lab):
    import_pairs(lab, "c")
    moved = Lab(shutil.move(lab.path, "it's a lab #2 100%25"))
    moved.corpus.reverse("r", "c")
    assert pairs_of(moved, "r") == [pair[::-1] for pair in PAIRS]
    with pytest.raises(LabError, match="question mark"):
        Lab("why?")


def test_reading_makes_no_lab():
    with pytest.raises(LabError, match=r"There is no lab in .*typo"):
        Lab("typo").corpus.list()
    assert not Path("typo").exists()


def test_a_file_that_is_no_lab_is_named_and_left_alone():
    Path("lab").mkdir()
    write("lab/lab.duckdb", "notes " * 1000)
    with pytest.raises(LabError, match=r"Cannot use .*lab.duckdb"):
        import_pairs(Lab(), "c")
    assert Path("lab/lab.duckdb").read_text() == "notes " * 1000


def next_format(monkeypatch, *statements):
    version = copylab_schemas.FORMAT_VERSION + 1
    monkeypatch.setattr(copylab_schemas, "FORMAT_VERSION", version)
    added = migrations.Migration(version, "a test", statements)
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, added))


@pytest.mark.slow
def test_an_older_lab_is_migrated_once_and_a_newer_one_is_refused(lab, monkeypatch):
    import_pairs(lab, "c")
    with monkeypatch.context() as later_release:
        next_format(later_release, "ALTER TABLE store.run ADD COLUMN note VARCHAR DEFAULT 'new'")
        for _ in range(2):
            assert column(Lab(lab.path), "SELECT note FROM store.run") == ["new"]
        assert pairs_of(Lab(lab.path), "c") == PAIRS
    with pytest.raises(LabError, match=r"has format .* Upgrade copylab"):
        Lab(lab.path).corpus.list()


def test_a_failed_migration_leaves_the_lab_as_it_was(lab, monkeypatch):
    import_pairs(lab, "c")
    with monkeypatch.context() as later_release:
        next_format(later_release, "DELETE FROM store.segment", "SELECT error('no')")
        with pytest.raises(duckdb.Error):
            Lab(lab.path).corpus.list()
    assert pairs_of(Lab(lab.path), "c") == PAIRS


def test_every_format_has_its_migration():
    versions = [migration.version for migration in migrations.MIGRATIONS]
    assert versions == list(range(2, copylab_schemas.FORMAT_VERSION + 1))


@pytest.mark.slow
def test_nobody_sits_on_the_file_between_calls_or_while_rows_are_read(lab):
    import_pairs(lab, "c")
    reader = lab.arrow("SELECT * FROM range(200000)")
    reader.read_next_batch()
    with outside_client(lab):
        assert reader.read_all().num_rows > 0


@pytest.mark.slow
def test_whoever_waits_says_for_which_process_and_loses_nothing(lab):
    with outside_client(lab) as client:
        process = start("corpus", "import", "c", write("c.tsv", "a\tb\n"), "--langs", "en-de")
        assert f"Waiting for process {client.pid}" in process.stderr.readline()
        with pytest.raises(Busy):
            Database(lab.path, patience=0.1).rows("SELECT 1")
    assert finish(process).status == 0
    assert pairs_of(lab, "c") == [("a", "b")]


def test_a_reader_queues_behind_a_waiting_writer(lab):
    db, order = Database(lab.path), []
    db.rows("SELECT 1")

    def take(connect, name):
        with connect():
            order.append(name)

    writer = threading.Thread(target=take, args=(db.write, "writer"))
    reader = threading.Thread(target=take, args=(db.read, "reader"))
    with db.read():
        writer.start()
        wait_for(lambda: locks.is_held(db.folder.locks / "gate"))
        reader.start()
        reader.join(0.3)
    writer.join()
    reader.join()
    assert order == ["writer", "reader"]


def test_a_helper_thread_that_waits_for_the_lab_ends_with_its_work(lab):
    db, threads = Database(lab.path), Threads(2)
    with db.write():
        waiting = threads.start(db.rows, "SELECT 1")
        wait_for(waiting.running)
        threads.close()
    assert isinstance(waiting.exception(), CancelledError)
