"""The browser shows new metrics and reports with no change to itself, and starts lightly."""

import re
import subprocess
import sys

import pytest

from copylab.lab.browsing import steps_for
from copylab.reports.document import Report
from copylab.steps.registry import REGISTERED
from piloting import LARGE, browsing
from support import import_pairs, write, write_lines

pytestmark = pytest.mark.slow


def translated(lab, *names):
    import_pairs(lab, "c", [("one", "eins"), ("two", "zwei")])
    for name in names:
        lab.translation.import_("c", write_lines(name, ["eins", name]))


async def test_any_metric_gets_a_column_that_sorts(lab):
    translated(lab, "good", "bad", "unscored")
    lab.metric.import_("comet", "good", write_lines("high", ["0.75", "0.5"]))
    lab.metric.import_("comet", "bad", write_lines("low", ["0.25", "0.5"]))
    async with browsing(lab) as user:
        await user.presses("2")
        await user.sees("comet")
        await user.presses("s", "G", "enter")
        screen = await user.sees("↓comet")
    assert re.findall(r"(?m)^[> ] (\w+) +c .* (\S+) *$", screen) == [
        ("good", "0.625"),
        ("bad", "0.375"),
        ("unscored", "-"),
    ]


async def test_the_example_plugins_system_and_metric_are_shown(lab):
    import_pairs(lab, "c", [("cat 12", "Katze 12"), ("dog 34", "Hund 34")])
    words = write("words.tsv", "cat\tKatze\n34\tviele\n")
    lab.system.add("g", langs="en-de", engine="glossary", option={"words": words})
    lab.translate("g", "c", name="out")
    title = lab.score("out", metric=["numbers"]).summary["added_metrics"]["numbers"]["title"]
    async with browsing(lab, size=LARGE) as user:
        await user.presses("2")
        assert re.search(r"(?m)^> out .* 50(\.0)? *$", await user.sees(title))  # 12, but not 34
        await user.presses("i")
        await user.sees("Other metrics", title)
        await user.presses("enter", "j", "enter")
        await user.sees("out, line 2", "dog viele")


async def test_a_step_that_registers_a_report_is_shown(lab, monkeypatch):
    translated(lab, "out")
    lab.metric.import_("bleurt", "out", write_lines("others", ["0.25", "0.5"]))
    lab.metric.import_("comet", "out", write_lines("scores", ["0.75", "0.5"]))

    def report(name, summary):
        return Report(f"The mean of {name} is {summary['mean']}")

    registered = REGISTERED["metric import"]._replace(report=report)
    monkeypatch.setitem(REGISTERED, "metric import", registered)
    async with browsing(lab) as user:
        await user.sees("metric import")
        await user.presses("enter")
        await user.sees("The mean of out is 0.625", without=["For more"])
        await user.presses("2", "i")
        await user.sees("The mean of out is 0.625", "is 0.375", "copylab copies audit out")


def test_only_commands_that_need_no_other_argument_are_suggested(lab):
    translated(lab, "out")
    assert set(steps_for(lab.translation.show("out"))) == {"score", "copies audit"}
    of_corpus = {"copies label", "copies tags", "copies contexts"}
    assert set(steps_for(lab.corpus.show("c"))) == of_corpus


def test_the_first_screen_imports_neither_arrays_nor_the_deeper_screens():
    code = "import sys, copylab_tui.app; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    deeper = {f"copylab_tui.screens.{name}" for name in ("opening", "sentences", "console")}
    assert not loaded & {"numpy", "pyarrow", "matplotlib", *deeper}
