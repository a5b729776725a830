"""SIGKILL at random moments of everything that writes. COPYLAB_KILLS sets how many for each."""

import json
import math
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest

from copylab import Lab
from copylab.corpus.grammar import Grammar
from copylab.runtime.processes import child
from copylab.store import upkeep
from copylab.store.database import Database
from copylab_schemas import FORMAT_VERSION
from copylab_schemas.experiment import STEPS
from killing import perform
from lab_contents import assert_mirrored, contents
from support import assert_whole, has_marian, import_pairs, unpack, write, write_lines

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        sys.platform != "linux", reason="only Linux ends a killed command's engines"
    ),
]

TESTS = Path(__file__).parents[1]
KILLS = int(os.environ.get("COPYLAB_KILLS", "1"))
PROBE = "--system rule --train train --test test --budget 30 --reuse"
COMMANDS = [
    "corpus import new pairs.tsv --langs en-de",
    "corpus import out-of-date pairs.tsv --langs en-de --replace",
    "corpus generate new --pairs 100",
    "corpus merge new train test",
    "corpus reverse new train",
    "corpus clean new train",
    "corpus clean new train --drop-findings repetition",
    "corpus augment new train --method names --pairs 20 --workers 1",
    "corpus tag test --tagger shapes",
    "corpus align test --workers 1",
    "corpus annotate few outputs",
    "corpus remove out-of-date",
    "select new --pool train --for test --sentences 50 --shards 2",
    "select new --pool train --for-findings out --kinds untranslated --sentences 5",
    "select new --pool train --for test --sentences 50 --tune few --trials 4 --workers 1",
    "coverage train test",
    "copies label train --exclude Obama",
    "copies tags train",
    "copies contexts train --per-context 5",
    "copies categories train test --min-observed 5",
    "copies audit out --train train --worst 1",
    "system add new --langs en-de --command cat",
    "system train new --train test --dev few --preset tiny --updates 5 --no-guided-alignment",
    "system train new --train test --dev few --engine phrase --tuner none --workers 1",
    "system tune new --system phrase --dev few --iterations 2 --tuner mert --workers 1",
    "translate phrase few --workers 1",
    "translation import few outputs",
    "score out --lowercase",
    "metric import comet out scores",
    "metric compute numbers out",
    "rank out",
    "prove phrase --translation out --kinds number --workers 1",
    "check out --kinds untranslated",
    "check --corpus train --kinds repetition",
    "diagnose out --train test --kinds untranslated",
    "compare outputs --langs en-de --source scores --reference outputs --scores-only",
    "casing phrase few --workers 1",
    "suite phrases out --list outputs",
    "suite untranslated out --train train",
    f"probe contexts new {PROBE}",
    f"probe casing new {PROBE}",
    "probe literals new --system rule --test test --budget 30 --reuse",
    "run study.toml",
    "compact",
    "compact --superseded --unfinished",
    "rename few other",
    "rename out other",
    "system remove phrase",
    "translation remove out",
    "lab.finding.mark({one['id']: 'false' for one in lab.finding.list('out')})",
]
# These take longest, and get a third of the kills, as do all that write to MLflow.
COSTLY = ("system train", "system tune", "translate ", "prove", "casing phrase", "--jobs", "sync")


class Case(NamedTuple):
    line: str
    start: str = "stocked"  # or "nothing", or a stored lab
    tracking: str = "off"
    children: bool = False  # whether its own processes are killed, and the command lives on

    def __str__(self):
        notes = [f"from {self.start}"] * (self.start != "stocked")
        notes += ["with MLflow"] * (self.tracking == "on") + ["its children"] * self.children
        return ", ".join([self.line[:60], *notes])


EARLIER = [*(f"format-{version}" for version in range(1, FORMAT_VERSION)), "wrong-scores"]
CASES = [
    *map(Case, COMMANDS),
    *(Case("corpus list", start) for start in EARLIER),  # which upgrades them
    Case("corpus generate new --pairs 5", "nothing"),
    Case("corpus generate new --pairs 5", "nothing", tracking="on"),
    Case("run study.toml", tracking="on"),
    Case("run study.toml", tracking="on", children=True),
    Case("run study.toml --jobs 2", tracking="on"),
    Case("run study.toml --jobs 2", children=True),
    Case("runs sync"),
    Case("runs sync", children=True),
]


@pytest.fixture(scope="module")
def stocked(_planted_lab, tmp_path_factory):
    """A folder with a lab and with files, from which every command can start."""
    folder = tmp_path_factory.mktemp("stocked")
    with Lab(shutil.copytree(_planted_lab, folder / "lab")) as lab:
        for name in ("few", "out-of-date"):
            import_pairs(lab, name)
        lab.system.add("rule", langs="en-de", command="cat", directory=folder)
        lab.system.train(
            "phrase", engine="phrase", train="test", dev="few", tuner="none", workers=1
        )
        lab.translate("rule", "few", name="out")
        lab.copies.audit("out", train="train")
        lab.check("out", kinds="untranslated,name")
    write_lines(folder / "pairs.tsv", map("\t".join, Grammar(seed=1).pairs("news", 200)))
    write_lines(folder / "outputs", "abcd")
    write_lines(folder / "scores", "1234")
    write(folder / "study.toml", '[select.s]\npool = "train"\nmethod = "random"\nwords = [9, 99]')
    return folder


@pytest.fixture(scope="module")
def command():
    program = [sys.executable, TESTS / "killing.py"]
    with child(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def run(case, folder, **moment):
            request = case._asdict() | moment | {"folder": str(folder.resolve())}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        yield run


@pytest.fixture
def start(case, stocked):
    if case.start == "stocked":
        return stocked
    Path("start").mkdir()
    if case.start != "nothing":
        unpack(case.start, "start")
    return Path("start")


def test_every_step_is_tried():
    tried = {path for path in STEPS for line in COMMANDS if line.startswith(f"{STEPS[path].step} ")}
    assert STEPS.keys() - tried == {"corpus.download"}  # which writes through `corpus import`


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_kill_leaves_all_or_nothing_and_the_command_can_be_run_again(
    case, start, command, monkeypatch, record_property
):
    if "--preset tiny" in case.line and not has_marian():
        pytest.skip("needs Marian")
    monkeypatch.setattr(Database, "bookkeeping", Database.in_bursts)  # for the quicker repeats
    undisturbed = command(case, shutil.copytree(start, Path("undisturbed")))
    assert undisturbed["status"] == 0
    before, _ = contents(Lab(shutil.copytree(start, Path("untouched")) / "lab"))
    after, _ = contents(Lab("undisturbed/lab"))
    gaps = [end - begin for begin, end in pairwise(undisturbed["marks"])]
    chance, outcomes = random.Random(f"{case} {KILLS}"), Counter()
    is_costly = case.tracking == "on" or any(part in case.line for part in COSTLY)
    while outcomes.total() < math.ceil(KILLS / (3 if is_costly else 1)):
        shutil.rmtree("killed", ignore_errors=True)
        folder = shutil.copytree(start, Path("killed"))
        # Longer pieces of work get more kills, but the short ones, which commit, get theirs.
        [mark] = chance.choices(range(1, len(gaps)), map(math.sqrt, gaps[1:]))
        killed = command(case, folder, mark=mark, delay=chance.uniform(0, gaps[mark]))
        for at, (begin, end) in enumerate(pairwise(killed["marks"])):
            gaps[at] = min(gaps[at], end - begin)  # the first run had much to load
        assert killed["orphans"] == []
        if killed["hit"]:
            assert not case.children or killed["status"] in (0, 1)  # it says so, with no traceback
            with chdir(folder), Lab() as lab:
                outcomes[recovered(lab, case, before, after, compact=chance.random() < 0.15)] += 1
    record_property("kills", dict(outcomes))  # xdist cannot send a Counter


def recovered(lab, case, before, after, compact):
    """Check what a kill left, and finish the command. Return how much of it had been stored."""
    is_old = case.start in EARLIER and version_of(lab) < FORMAT_VERSION
    if (lab.path / "lab.duckdb").exists():
        assert_whole(lab)
    left, _ = contents(lab)
    assert before & after <= left <= before | after
    if once_only := case.line.startswith(("rename", "lab.finding")) or " remove " in case.line:
        assert left in (before, after)
    if not once_only or left == before:
        assert perform(case.line) == 0
    if case.tracking == "on":
        lab.runs.sync()
    if case.tracking == "on" or case.line == "runs sync":
        assert_mirrored(lab)
    if compact:  # which takes longer than most commands
        lab.compact()
        assert [*lab.path.glob("work/run-*")] == [*lab.path.glob("*.duckdb*")][1:] == []
    upkeep.sweep(lab._core.db)
    assert contents(lab) == (after, [])
    if is_old or left == before != after:
        return "nothing"
    return "all" if left == after else "some steps"


def version_of(lab):
    """Read without copylab, which would upgrade the lab."""
    with duckdb.connect(lab.path / "lab.duckdb", read_only=True) as connection:
        return connection.execute("SELECT version FROM store.format").fetchone()[0]
