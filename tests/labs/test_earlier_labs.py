"""A lab of each format opens, whole, and goes on working."""

import json
import tarfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest
from make import fill, views

from copylab import Lab
from copylab.runtime.work import installed
from copylab_schemas import FORMAT_VERSION
from support import assert_whole, column

pytestmark = pytest.mark.slow


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="format-{}".format)
def earlier(request):
    with tarfile.open(Path(__file__).with_name(f"format-{request.param}.tar.xz")) as archive:
        archive.extractall(filter="data")
    with Lab("lab") as lab:
        yield lab


def comparable(rows, columns):
    """Times are written in the reader's zone."""

    def value(row, name):
        is_time = name in ("started", "finished") and row[name]
        return datetime.fromisoformat(row[name]).timestamp() if is_time else row[name]

    return Counter(json.dumps([value(row, name) for name in columns]) for row in rows)


def test_its_views_hold_what_they_held_and_it_can_be_added_to(earlier, cli):
    now = views(earlier)
    for view, rows in json.loads(Path("views.json").read_text()).items():
        columns = rows[0] if rows else ()
        assert comparable(now[view], columns) == comparable(rows, columns), view
    assert_whole(earlier)
    runs = len(earlier.runs.list())
    assert earlier.select("chosen", pool="pool", for_="test", sentences=100, held_out="pool").reused
    for command in ("runs show neural.test", "runs diff neural phrase", "report phrase", "compact"):
        assert cli(command).status == 0, command
    assert earlier.corpus.reverse("new", "chosen").run == runs + 1


@pytest.mark.parametrize("earlier", range(2, FORMAT_VERSION + 1), indirect=True)
def test_the_commands_that_made_it_reuse_every_result(marian, earlier):
    runs = earlier.runs.list()
    used = {name: v for run in runs for name, v in run.libraries.items() if name != "copylab"}
    if any(installed(name) not in (None, version) for name, version in used.items()):
        pytest.skip("needs the library versions that made the lab")
    fill(earlier)
    again = {run.step for run in earlier.runs.list()[len(runs) :]}
    assert again <= {"copies audit", "rank"}  # the audit has a new version, and the ranking uses it


def test_its_systems_translate_as_they_did(marian, earlier):
    query = "SELECT output FROM outputs WHERE translation = ? ORDER BY line"
    for system in ("neural", "phrase"):
        stored = column(earlier, query, f"{system}.test")
        earlier.translation.remove(f"{system}.test")  # or it would be reused
        assert column(earlier, query, earlier.translate(system, "test", workers=1).name) == stored


@pytest.mark.parametrize("earlier", [1], indirect=True)
def test_its_mlflow_store_takes_new_runs(earlier):
    assert earlier.runs.sync() == []
    assert [earlier.corpus.reverse("new", "test").run] == earlier.runs.sync()
