"""A checkpoint whose write of one block is cut short, as SIGKILL can do at any page."""

import shutil
from pathlib import Path

import duckdb
import pytest

from copylab import Lab, LabError
from copylab.store import torn_blocks
from copylab.store.database import Database
from support import PAIRS, assert_whole, column, import_pairs, pairs_of

pytestmark = pytest.mark.slow

HEADERS, BLOCK, PAGE = 3 * 4_096, 262_144, 4_096


@pytest.fixture
def torn(lab):
    """Copies of the lab, each as if the command that stored a verdict had died in one block."""
    import_pairs(lab, "c")
    file = lab.path / "lab.duckdb"
    with Database(lab.path).exclusive() as connection:
        blocks = connection.execute("SELECT block_id FROM pragma_metadata_info()").fetchall()
        connection.execute("INSERT INTO store.verdict VALUES ('key', 'real', now())")
        shutil.copytree(lab.path, "committed")
    old, new, copies = Path("committed/lab.duckdb").read_bytes(), file.read_bytes(), []
    for start in (HEADERS + block * BLOCK for (block,) in blocks):
        pages = range(start, start + BLOCK, PAGE)
        changed = [at for at in pages if old[at : at + PAGE] != new[at : at + PAGE]]
        for end in changed[1:][:: max(1, len(changed) // 2)]:
            copies.append(shutil.copytree("committed", Path(f"torn-{end}")))
            (copies[-1] / "lab.duckdb").write_bytes(old[:start] + new[start:end] + old[end:])
    assert copies
    return copies


def test_nothing_is_lost_though_duckdb_refuses_the_file(torn):
    with pytest.raises(duckdb.Error, match="checksum"):
        duckdb.connect(torn[0] / "lab.duckdb", read_only=True).execute("FROM pairs").fetchall()
    for lab in map(Lab, torn):
        assert pairs_of(lab, "c") == PAIRS
        assert column(lab, "SELECT key FROM store.verdict") == ["key"]
        assert_whole(lab)
        lab.corpus.reverse("r", "c")
        assert not torn_blocks.marker(lab.path / "lab.duckdb").exists()


def test_only_the_death_of_a_writer_excuses_a_wrong_checksum(torn):
    file = torn[0] / "lab.duckdb"
    Path(f"{file}.wal").unlink()  # a large commit has none
    damaged = shutil.copytree(torn[0], Path("damaged"))
    assert pairs_of(Lab(torn[0]), "c") == PAIRS
    torn_blocks.marker(damaged / "lab.duckdb").unlink()
    with pytest.raises(LabError, match="checksum"):
        pairs_of(Lab(damaged), "c")
