"""A third kind of probe, with no --train: a parameter model, a step and a registration."""

import re
import sys
from dataclasses import KW_ONLY
from itertools import product
from pathlib import Path
from runpy import run_module
from typing import Annotated

import pytest

from copylab.copying.outcomes import Outcome
from copylab.copying.probes import Trial
from copylab.model.pairs import Segment
from copylab.reports import probes
from copylab.steps.probes import ProbeCommands
from copylab.steps.probes.step import Design, SharesProbe
from copylab.steps.registration import REGISTERED, step
from copylab_cli import tree
from copylab_schemas.experiment import STEPS
from copylab_schemas.params.base import doc, model
from copylab_schemas.params.probes import Probe
from piloting import browsing
from support import rows, write

MARKS = {"@anna": "mention", "#news": "hashtag", "@bo": "mention"}


@model
class ProbeMarks(Probe):
    """See whether mentions and hashtags survive."""

    step = "probe marks"
    _: KW_ONLY
    openings: Annotated[int, doc("Number of sentence openings.")] = 4


class MarkProbe(SharesProbe[ProbeMarks]):
    def design(self):
        openings = self.params.openings
        return Design(("en", "de"), openings * len(MARKS), openings, len(MARKS))

    def trials(self):
        for opening, (number, mark) in product(range(self.params.openings), enumerate(MARKS)):
            text = f"Post {opening} has {mark}"
            yield Trial(Segment(text, text.split()), mark, MARKS[mark], (opening, number))

    def outcome(self, trial, output):
        return Outcome("copied" if trial.word in output.text else "drop")


@pytest.fixture
def lab_with_marks(lab, monkeypatch):
    """Stands in for putting the two classes into their packages before copylab starts."""
    monkeypatch.setattr(ProbeMarks, "__module__", Probe.__module__)
    monkeypatch.setitem(sys.modules, "copylab.steps.probes.marks", sys.modules[__name__])
    monkeypatch.setitem(STEPS, "probe.marks", ProbeMarks)
    monkeypatch.setitem(REGISTERED, "probe marks", None)
    method = step(ProbeMarks, "marks:MarkProbe", report=probes.shares)
    monkeypatch.setattr(ProbeCommands, "marks", method, raising=False)
    commands = run_module("copylab_cli.commands.probe", {}, "reloaded")["app"].registered_commands
    monkeypatch.setattr(tree.probe.app, "registered_commands", commands)
    lab.system.add("s", langs="en-de", command="sed s/#news//")
    return lab


pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.mark.slow
def test_it_gets_a_command_a_dry_run_and_a_report(lab_with_marks, cli):
    assert "Post 0 has @anna" in cli("probe marks m --system s --dry-run").out
    found = cli("probe marks m --system s --budget 7 --json").json
    assert (found["probe"], found["grid"], found["sentences"]) == ("marks", 12, 7)
    assert [(g["category"], g["sentences"], g["interval"]) for g in found["categories"]] == [
        ("hashtag", 2, [0, 0]),
        ("mention", 5, [1, 1]),
    ]
    assert cli("probe marks m --system s --replace --json").json["translated"] == 5
    assert re.search(r"mention +#+ +100\.0%", cli("probe show m").out)
    assert re.search(r"m +en-de +marks +s +12", cli("probe list").out)
    dropped = cli("probe sentences m --where outcome=drop --json").json
    assert [row["output"].strip() for row in dropped] == [f"Post {n} has" for n in range(4)]
    assert cli("report m -o pages").status == 0
    assert Path("pages/copied-by-category.png").exists()


@pytest.mark.slow
def test_it_gets_columns_in_an_experiment(lab_with_marks, cli):
    table = cli("run", write("e.toml", '[probe.marks.m]\nsystem = "s"\nopenings = 2\n'))
    assert re.search(r"0\.0% +100\.0%", table.out), table.err
    assert rows(lab_with_marks, "SELECT count(*) FROM probe_outcomes") == [(6,)]


@pytest.mark.slow
async def test_it_gets_a_screen(lab_with_marks):
    probe = lab_with_marks.probe.marks("m", system="s")
    async with browsing(lab_with_marks, probe.run) as user:
        await user.sees("Marks probe m of s", "@ hashtag")
        await user.presses("j", "enter")
        await user.sees("1 of 8", "src Post 0 has =@anna")
