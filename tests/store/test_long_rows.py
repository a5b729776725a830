"""Labs of long segments, with every size scaled down. `faults/test_limits.py` has real ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copylab import Lab
from copylab.corpus.grammar import Grammar
from copylab.runtime import allowance
from copylab.store import bulk, corpora, long_rows, results, scores
from copylab.store.database import Database
from support import assert_whole, column, import_pairs, released_lab, rows, snapshot, write_lines

PAIRS = [*Grammar(seed=3).pairs("news", 12)]


def scale_down(patch):
    for name, size in {"WIDE": 20, "BATCH_BYTES": 600, "_MUCH": 200}.items():
        patch.setattr(long_rows, name, size)
    patch.setattr(corpora, "_READ_BYTES", 500)
    patch.setattr(scores, "_BATCH_CHARACTERS", 200)


def row_groups(lab):
    query = "SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('store.segment')"
    return Database(lab.path).rows(query)[0][0]


@given(st.integers(1, 9), st.lists(st.integers(0, 30), min_size=1), st.integers(1, 40))
def test_ranges_cover_the_lines_and_only_a_last_line_overfills_one(first, sizes, most):
    ranges = [*bulk.sized_ranges(first, np.array(sizes), most)]
    lines = [line for start, last in ranges for line in range(start, last + 1)]
    assert lines == [*range(first, first + len(sizes))]
    assert all(sum(sizes[start - first : last - first]) < most for start, last in ranges)


def test_duckdb_merges_ordinary_rows_but_not_long_ones(lab, monkeypatch):
    for name in "ab":
        import_pairs(lab, name, [(name, name)])
    assert row_groups(lab) == 1
    scale_down(monkeypatch)
    import_pairs(lab, "long", PAIRS)
    import_pairs(Lab(lab.path), "c", [("c", "c")])
    assert row_groups(lab) > 3
    db = Database(lab.path)
    assert len([*corpora.ranges(db, results.find(db, "corpus", "long"))]) > 1


def test_compacting_keeps_long_rows_apart(lab, monkeypatch):
    scale_down(monkeypatch)
    import_pairs(lab, "gone", PAIRS * 2)
    import_pairs(lab, "long", PAIRS * 2)
    monkeypatch.setattr(long_rows, "BATCH_BYTES", 8_000)
    lab.corpus.remove("gone")
    before, size = rows(lab, "FROM pairs ORDER BY line"), (lab.path / "lab.duckdb").stat().st_size
    lab.compact()
    assert (lab.path / "lab.duckdb").stat().st_size < size
    assert rows(lab, "FROM pairs ORDER BY line") == before
    assert row_groups(lab) > 1
    assert import_pairs(lab, "later").run == 3
    assert_whole(lab)


@pytest.mark.slow
def test_results_do_not_depend_on_the_batches(tmp_path, monkeypatch):
    def studied(name):
        lab = Lab(tmp_path / name)
        import_pairs(lab, "c", PAIRS)
        outputs = [
            target.replace("e", "a", 1) + " 4711 ." * (at > 9) for at, (_, target) in numbered
        ]
        lab.translation.import_("c", write_lines("out", outputs))
        lab.corpus.reverse("back", "c")
        lab.corpus.tag("c", tagger="shapes")
        lab.score("out")
        lab.check("out", kinds="number")
        lab.copies.audit("out")
        views = {view: found for view, found in snapshot(lab).items() if view in wanted}
        return views, rows(lab, "SELECT reuse_key, digest, summary FROM store.result ORDER BY id")

    numbered, wanted = [*enumerate(PAIRS)], ("tokens", "outputs", "findings", "audit_tokens")
    usual = studied("usual")
    assert [*map(bool, usual[0].values())] == [True] * len(wanted)
    scale_down(monkeypatch)
    monkeypatch.setattr(bulk, "_PYTHON_ITEMS", 500)
    assert studied("cut") == usual
    assert long_rows.are_in(tmp_path / "cut" / "lab.duckdb")


@pytest.mark.slow
def test_a_lab_of_an_earlier_release_is_marked_when_it_is_upgraded(monkeypatch):
    scale_down(monkeypatch)
    lab = released_lab()
    assert lab.corpus.list()
    assert long_rows.are_in(lab.path / "lab.duckdb")


@pytest.mark.parametrize(
    ("own", "limits"),
    [
        (
            "0::/slurm/job_7/step_0/task_0",
            {"slurm/job_7/memory.max": 2**29, "slurm/job_7/step_0/memory.max": "max"},
        ),
        (
            "5:cpu:/other\n4:memory:/slurm/job_7\n0::/",
            {
                "memory/slurm/job_7/memory.limit_in_bytes": 2**29,
                "memory/memory.limit_in_bytes": 2**63 - 4096,
            },
        ),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": 2**29}),
    ],
)
def test_the_limit_of_a_cgroup_is_found(tmp_path, monkeypatch, own, limits):
    for name, content in (limits | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(allowance, "_GROUPS", tmp_path)
    monkeypatch.setattr(allowance, "_OWN_GROUPS", tmp_path / "own")
    assert allowance.allowed_bytes() == 2**29


@pytest.mark.parametrize(("limit", "workers"), [(None, 8), (2**29, 1), (2**30, 1), (2**32, 4)])
def test_workers_are_only_as_many_as_fit(monkeypatch, limit, workers):
    monkeypatch.setattr(allowance, "allowed_bytes", lambda: limit)
    assert allowance.workers_that_fit(8) == workers


def test_duckdb_keeps_to_its_share_and_says_when_that_is_too_little(lab, monkeypatch):
    monkeypatch.setattr(allowance, "_resource_limits", lambda: [2**30])
    import_pairs(lab, "c")
    db, query = Database(lab.path), "SELECT current_setting('memory_limit')"
    lab.compact()
    assert (db.rows(query), column(lab, query)) == ([("256.0 MiB",)], ["512.0 MiB"])
    with pytest.raises(MemoryError):
        db.rows("SELECT list(repeat('x', 20_000)) FROM range(100_000)")
    assert_whole(lab)
