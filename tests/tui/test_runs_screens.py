import asyncio
import re

import pytest

from copylab import Lab, LabError
from copylab.store.database import Database
from copylab_tui.widgets.document import facts
from piloting import LARGE, SMALL, browsing
from support import column, finish, import_pairs, scripted, start, wait_for, write_lines

# What each step's run opens into.
OPENS_INTO = {
    "corpus import": "Corpus news",
    "copies label": "Copied tokens",
    "corpus tag": "Corpus ",
    "corpus align": "Corpus train",
    "copies contexts": "Contexts by tag",
    "copies categories": "Word types by category",
    "translation import": "second on news",
    "score": "second on news",
    "rank": "2 translations of news",
    "copies audit": "Audit of first",
    "select": "Selection sample",
    "system add": "Parameters",
    "probe contexts": "in training",
    "probe casing": "subwords",
}


@pytest.mark.slow
@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_any_run_opens_into_what_it_made(studied, size):
    last = {run.step: run.run for run in studied.runs.list()}
    assert set(last) == set(OPENS_INTO)
    newest = max(last.values())
    async with browsing(studied, size=size) as user:
        await user.sees("probe casing", "finished")
        for step, run in last.items():
            await user.presses("g", *"j" * (newest - run), "enter")
            await user.sees(OPENS_INTO[step], "Esc Back")
            await user.presses("?")
            await user.sees("Help", "Here" if step != "system add" else "Moving")
            await user.presses("escape", "escape")
            await user.sees("q Quit")


@pytest.mark.slow
async def test_runs_are_filtered_sorted_and_compared(studied):
    bleu = dict(studied.sql("SELECT translation, bleu FROM scores")[n].values() for n in (0, 1))
    best, worst = sorted(bleu, key=bleu.get, reverse=True)
    async with browsing(studied) as user:
        await user.sees("probe casing")
        await user.presses("/", *"score", "enter", "s", "6")
        screen = await user.sees("1 of 2", "result↓", "Metrics", f"translation={best}")
        assert screen.index(f"BLEU {bleu[best]:.1f}") < screen.index(f"BLEU {bleu[worst]:.1f}")
        await user.presses("r")
        await user.sees(f"translation={worst}")
        await user.presses("x", "/", *"method=random", "enter")
        await user.sees("1 of 1", "sample")
        await user.presses("d")
        screen = await user.sees("select chosen and run", without=["pool"])
        assert re.search(r"method +fda +random", screen)
        await user.presses("a")
        await user.sees("pool")
        await user.presses("escape", "i")
        await user.sees("peak memory", "source_tokens")


@pytest.mark.slow
async def test_a_new_lab_says_what_to_do_first_and_fills_by_itself():
    async with browsing(Lab("new"), run=7) as user:
        await user.sees("no runs yet", "--lab", "demo", "There is no lab")
        await user.presses("enter", "i", "d", " ", "2", "enter", "c")
        await user.sees("No translations yet")
        await user.presses("1")
        await asyncio.to_thread(import_pairs, Lab("new"), "arrival")
        await user.sees("arrival", "finished", "There is no run 7", without=["no lab", "no runs"])


@pytest.mark.slow
async def test_a_run_is_seen_running_and_then_killed(lab):
    import_pairs(lab, "c")
    lab.system.add("s", langs="en-de", command=scripted("all", "asked", 1))
    write_lines("asked", ["so many lines make it hang"])
    async with browsing(lab) as user:
        process = start("translate", "s", "c")
        await user.sees("s.c      running")
        process.kill()
        finish(process)
        await user.sees("s.c      killed")
        await user.presses("/", *"killed", "enter", "enter")
        await user.sees("translate s.c", "Inputs")


@pytest.mark.slow
async def test_a_failed_run_shows_why(lab):
    import_pairs(lab, "c")
    with pytest.raises(LabError):
        lab.translation.import_("c", write_lines("short", ["one"]))
    async with browsing(lab) as user:
        await user.sees("failed", "'c' has 4 lines")


@pytest.mark.slow
async def test_it_shows_that_it_waits_for_a_writer(lab):
    import_pairs(lab, "c")
    async with browsing(lab) as user:
        await user.sees("corpus import")
        with Database(lab.path).write():
            await user.presses("enter")
            await user.sees("Corpus c", "Waiting for")
        await user.sees("Thank you.", without=["Waiting"])


@pytest.mark.slow
async def test_the_curve_of_a_training_grows_while_it_runs(trained_copy):
    options = "--train train --dev dev --preset tiny --updates 100000 --workers 1"
    points = "SELECT count(*) FROM metrics WHERE name = 'loss' AND run = ?"
    run = trained_copy.runs.list()[-1].run + 1
    process = start("system", "train", "live", *options.split(), "--merges", 250)
    try:
        await asyncio.to_thread(wait_for, lambda: column(trained_copy, points, run)[0] > 1)
        async with browsing(trained_copy, run) as user:
            first = (await user.sees("system train live", "running", "updates")).split("updates")[0]
            await user.sees("updates", without=[first])
            await user.presses("right")
            await user.sees("updates", without=["- loss"])
    finally:
        process.kill()
        finish(process)


async def test_a_ranking_opens_into_its_sentences(studied):
    [run] = (run.run for run in studied.runs.list() if run.step == "rank")
    async with browsing(studied, run) as user:
        await user.sees("2 translations of news", "BLEU", "first", "second")
        await user.presses("enter")
        await user.sees("second on news")
        await user.presses("escape", "j", "c")
        await user.sees("first vs second on news")


def test_a_long_name_is_whole_if_its_value_leaves_room():
    metrics = {"contexts/novel-copy/difference": "0.36", "lines": "3"}
    assert [line.plain for line in facts({"": metrics}, 40)] == [
        "contexts/novel-copy/difference  0.36",
        "lines                 3",
    ]
