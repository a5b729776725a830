"""Queries that share one opening of the file, and who else still gets it."""

import os
import signal
import threading
from types import SimpleNamespace

import duckdb
import pytest

from copylab.steps.corpus.generate import GenerateStep
from copylab.store import lease, locks
from copylab.store.database import Database
from support import wait_for

COUNT = "SELECT count(*) FROM store.verdict"


def add(db, key):
    with db.write() as connection:
        connection.execute("INSERT INTO store.verdict VALUES (?, 'real', now())", [key])


def is_open(db):
    return locks.is_held(db.folder.locks / "database")


@pytest.fixture
def db(lab):
    return Database(lab.path)


@pytest.fixture
def never_idle(monkeypatch):
    monkeypatch.setattr(lease, "time", SimpleNamespace(monotonic=lambda: 0.0))


def test_only_a_write_keeps_readers_out_and_only_until_the_end(db, never_idle):
    with db.in_bursts():
        assert db.rows(COUNT) == [(0,)]
        assert not is_open(db)
        add(db, "a")
        assert db.rows(COUNT) == [(1,)]
        assert is_open(db)
    with duckdb.connect(db.folder.database, read_only=True) as outside:
        assert outside.execute(COUNT).fetchall() == [(1,)]


def test_the_exit_waits_for_the_thread_that_may_close_the_file(db, never_idle):
    others = {*threading.enumerate()}
    with db.bookkeeping():
        add(db, "a")
        [watcher] = {*threading.enumerate()} - others
    watcher.join(20)
    assert (watcher.daemon, watcher.is_alive()) == (False, False)


def test_an_idle_file_is_closed(db):
    with db.in_bursts():
        add(db, "a")
        assert wait_for(lambda: not is_open(db), seconds=20)


def test_whoever_waits_gets_the_file(db, never_idle):
    other = Database(db.folder.root, patience=20)
    with db.in_bursts():
        add(db, "a")
        add(other, "b")
        assert db.rows(COUNT) == [(2,)]


def test_a_writer_gets_the_file_from_one_who_only_reads(db, never_idle):
    with db.bookkeeping():
        assert db.rows(COUNT) == [(0,)]
        add(Database(db.folder.root, patience=20), "a")
        assert db.rows(COUNT) == [(1,)]


def test_a_step_computes_with_the_file_closed(lab, db, never_idle, monkeypatch):
    compute, seen = GenerateStep.compute, []

    def watched(step, job):
        seen.append(is_open(db))
        computed = compute(step, job)
        seen.append(is_open(db))
        return computed

    monkeypatch.setattr(GenerateStep, "compute", watched)
    lab.corpus.generate("c", pairs=2)
    assert [*seen, is_open(db)] == [False] * 3


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_does_not_keep_the_lock(db):
    with db.bookkeeping():
        add(db, "a")
        if not (forked := os.fork()):
            signal.pause()
    try:
        assert not is_open(db)
    finally:
        os.kill(forked, signal.SIGKILL)
        os.waitpid(forked, 0)


def test_a_users_query_sees_what_was_written(db, never_idle):
    with db.in_bursts():
        add(db, "a")
        assert db.ask(lambda c: c.execute(COUNT).fetchall(), confined=True) == [(1,)]


def test_a_failed_write_loses_only_itself(db, never_idle):
    with db.in_bursts():
        add(db, "a")
        with pytest.raises(duckdb.ConstraintException):
            add(db, "a")
        add(db, "b")
    assert db.rows(COUNT) == [(2,)]
