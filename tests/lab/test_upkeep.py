"""`doctor` and `compact`."""

import random
import shutil
import stat

import pytest

from copylab import Lab
from copylab.store import locks
from copylab.store.database import Database
from support import assert_whole, import_pairs, snapshot

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("DELETE FROM store.output WHERE line = 2", "(first) should have lines 1 to 5, but has 4"),
        ("UPDATE store.member SET rank = 1 WHERE rank = 2", "(chosen) should have lines 1 to 150"),
        ("DELETE FROM store.vocabulary WHERE id = 3", "(news) lacks part of its vocabulary"),
        ("DELETE FROM store.result WHERE name = 'titles'", "made from a result that is gone"),
    ],
)
def test_doctor_finds_missing_rows(studied_copy, cli, damage, problem):
    with Database(studied_copy.path).write() as connection:
        connection.execute(damage)
    outcome = cli("doctor")
    assert (outcome.status, problem in outcome.out) == (1, True), outcome.out


def test_doctor_finds_missing_model_files_and_damaged_blocks(studied_copy, cli):
    assert "is sound" in cli("doctor").out
    shutil.rmtree(studied_copy.system.folder("titles"))
    [problem] = studied_copy.doctor()["lab"]["problems"]
    assert "(titles) has files in" in problem
    studied_copy.compact()  # so that every block is in use
    with (studied_copy.path / "lab.duckdb").open("r+b") as file:
        file.seek(file.seek(0, 2) // 2)
        file.write(b"rot")
    assert "checksum" in studied_copy.doctor()["lab"]["problems"][0]


def test_doctor_needs_no_lab_and_names_a_newer_one(lab, cli):
    assert cli("doctor --json --lab none").json["lab"] is None
    with Database(lab.path).write() as connection:
        connection.execute("UPDATE store.format SET version = 99")
    before = (lab.path / "lab.duckdb").read_bytes()
    for command in ("doctor", "compact", "corpus generate c --pairs 1", "runs sync"):
        outcome = cli(command)
        assert (outcome.status, "has format 99" in outcome.out + outcome.err) == (1, True)
    assert (lab.path / "lab.duckdb").read_bytes() == before


def test_compact_gives_disk_back_and_changes_nothing_else(studied_copy, cli):
    lab, chance, file = studied_copy, random.Random(1), studied_copy.path / "lab.duckdb"
    noise = [(chance.randbytes(500).hex(), "x") for _ in range(20_000)]
    removed = import_pairs(lab, "noise", noise, tokenized=True)
    import_pairs(lab, "after it")
    lab.corpus.remove("noise")
    file.chmod(0o660)
    before, size = snapshot(lab), file.stat().st_size
    done = cli("compact --json").json
    assert done["before"] - done["after"] >= size - file.stat().st_size > 10_000_000
    assert snapshot(lab) == before
    assert stat.S_IMODE(file.stat().st_mode) == 0o660
    assert int.from_bytes(file.read_bytes()[12:20], "little") == 64  # as DuckDB 1.0 stores
    assert all(row["comment"] for row in lab.sql("FROM duckdb_columns WHERE schema_name = 'main'"))
    later = Lab(lab.path).corpus.reverse("r", "news")
    assert (later.run, later.id) == (removed.run + 2, removed.id + 2)
    assert_whole(lab)


def test_compact_spares_checkpoints_unless_asked_and_a_live_trainings_always(lab):
    folder = Database(lab.path).folder
    stopped, live = (folder.checkpoints(key * 64) for key in "ab")
    for checkpoints in (stopped, live):
        checkpoints.mkdir(parents=True)
    with locks.transient(folder.step_lock("b" * 64), print):
        lab.compact()
        assert "1 stopped training can be resumed" in lab.doctor()["lab"]["notes"][-1]
        lab.compact(unfinished=True)
    assert (stopped.exists(), live.exists()) == (False, True)
