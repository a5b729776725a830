"""One run's facts and its live curves, and the difference between two runs."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text

from copylab import Run
from copylab.model.run_facts import differing
from copylab.reports.curves import Curves, training
from copylab.reports.document import Figure
from copylab.reports.run_diff import difference
from copylab.reports.runs import sections
from copylab_schemas.experiment import model_of
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain
from copylab_tui.screens.base import LabScreen
from copylab_tui.widgets.document import Document, facts, report
from copylab_tui.widgets.plot import Plot


def has_curves(run: Run) -> bool:
    return model_of(run.step).makes == "system"


def chart(runs: Mapping[int, Curves], choice: int = 0) -> Figure | None:
    figures = training(runs)
    return figures[choice % len(figures)] if figures else None


def described(run: Run, width: int) -> list[Text]:
    (_, first), *others = sections(run).items()
    return list(facts({"": first, **dict(others)}, width))


class RunScreen(LabScreen):
    """Given two runs, it shows how they differ."""

    DEFAULT_CSS = """
    RunScreen.-wide #body { layout: horizontal; }
    RunScreen.-narrow Plot { height: 3fr; }
    RunScreen.-narrow Document { height: 2fr; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("right,l,tab", "metric(1)", "Show the next metric's curve", "Metric"),
        key("left,h,shift+tab", "metric(-1)", "Show the previous metric's curve"),
        key("a", "alike", "Show or hide what the runs have in common", "All rows"),
    ]
    ABOUT = "The details of a run, or the differences between two. Training curves update live."

    def __init__(self, *runs: int) -> None:
        super().__init__()
        self._runs, self._metric, self._alike = runs, 0, False
        self._curves: Mapping[int, Curves] = {}
        self._plot, self._document = Plot(), Document()
        self.body = [self._plot, self._document]

    def _found(self) -> list[Run]:
        return list(filter(None, map(self.contents.run, self._runs)))

    def heading(self) -> tuple[Text, str]:
        runs = self._found()
        title = " and ".join(f"run {run.run}, {run.step} {run.subject}" for run in runs)
        return plain(title[:1].upper() + title[1:]), runs[0].status if len(runs) == 1 else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "metric":
            return any(self._curves.values())
        return action != "alike" or len(self._runs) > 1

    def renew(self) -> None:
        runs = self._found()
        if len(runs) == 2:
            rows = differing(*runs, alike=self._alike)
            self._document.show(partial(report, difference(runs[0].run, runs[1].run, rows)))
        elif runs:
            self._document.show(partial(described, runs[0]))
        if curved := [run.run for run in runs if has_curves(run)]:
            self.load("curves", lambda b: {run: b.curves(run) for run in curved}, self._draw)

    def _draw(self, curves: Mapping[int, Curves]) -> None:
        self._curves = curves
        self._plot.show(chart(curves, self._metric))
        self.refresh_bindings()

    def action_metric(self, step: int) -> None:
        self._metric += step
        self._draw(self._curves)

    def action_alike(self) -> None:
        self._alike = not self._alike
        self.renew()
