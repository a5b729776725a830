"""A probe's plot beside the table of its points. A point opens into its sentences."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from copylab import Result
from copylab.reports import wording
from copylab.reports.document import Column, columns
from copylab.runs import catalogue
from copylab_tui.keys import Keys, key
from copylab_tui.looks import plain, wrapped
from copylab_tui.screens.dialogs import Page
from copylab_tui.screens.probed import ProbedScreen
from copylab_tui.screens.tables import TableScreen
from copylab_tui.widgets.document import report
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.plot import Axis, Chart, Plot, Series
from copylab_tui.widgets.table import Entry

Row = Mapping[str, Any]

_SHARE = [*columns(sentences="count", copied="share"), Column("95% interval", "shares")]
_BAR_STEPS = 30
_COPIED = Axis("copied by the system", (0, 1), is_share=True)


def _share(row: Row) -> list[Any]:
    return [row["sentences"], row["share"], row["interval"]]


class ProbeScreen(TableScreen[Row]):
    """It shows one group of the probe's points at a time."""

    DEFAULT_CSS = """
    ProbeScreen #group { height: 1; padding: 0 1; }
    ProbeScreen.-narrow Plot { height: 5fr; }
    ProbeScreen.-narrow Table { height: 3fr; }
    ProbeScreen.-wide #points { layout: horizontal; }
    ProbeScreen.-wide Table { max-width: 80; }
    """
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "The sentences of this point", "Sentences"),
        key("right,l,tab", "group(1)", "The next group of words", "Next group"),
        key("left,h,shift+tab", "group(-1)", "The group before"),
        key("i", "report", "The probe's tables", "Tables"),
    ]

    def __init__(self, probe: Result, headings: Sequence[Column], groups: Sequence[Any]) -> None:
        super().__init__(headings)
        self.probe, self._groups, self._at = probe, groups, 0
        self._line = Pane(lambda width, _: wrapped(self.described(), width, 1), id="group")

    @property
    def group(self) -> Any:
        return self._groups[self._at]

    def entries(self) -> Sequence[Entry[Row]]:
        raise NotImplementedError

    def chart(self, point: Row | None) -> Chart:
        raise NotImplementedError

    def described(self) -> Text:
        raise NotImplementedError

    def where(self, point: Row) -> dict[str, object]:
        raise NotImplementedError

    def compose_body(self) -> ComposeResult:
        self._plot = Plot(ascii_only=self.session.ascii_only)
        yield self._line
        yield Container(self._plot, self.table, id="points")

    def heading(self) -> tuple[Text, str]:
        title = f"Probe {self.probe.name} of {self.probe.summary['system']}"
        group = f"group {self._at + 1} of {len(self._groups)}, row " * (len(self._groups) > 1)
        return plain(title), group + self.table.place

    def hint(self) -> Text:
        summary = self.probe.summary
        stand_in = f"{summary['train']} is not known to be the system's training data."
        return super().hint() or plain("" if summary["trained_on"] else stand_in, "dim")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "group" or len(self._groups) > 1

    def renew(self) -> None:
        self.action_group(0)

    def moved(self) -> None:
        super().moved()
        self._plot.show(self.chart(self.table.current))

    def action_group(self, step: int) -> None:
        self._at = (self._at + step) % len(self._groups)
        self._line.redraw()
        self.table.show(self.entries())

    async def action_open(self) -> None:
        if point := self.table.current:
            await self.open(ProbedScreen(self.probe, self.where(point)))

    async def action_report(self) -> None:
        summary = self.probe.summary
        if found := catalogue.of_step(f"probe {summary['probe']}", self.probe.name, summary):
            await self.app.push_screen(Page(found.title, partial(report, found)))


class ContextsScreen(ProbeScreen):
    ABOUT = (
        "A point is a context: how often its words are copied in training, against how often the "
        "system copied the words that were put after it. @ is the row under the cursor. The line "
        "is a least-squares fit, and its slope the effect of context."
    )

    def __init__(self, probe: Result) -> None:
        headings = [*columns(context="text", seen="count", in_training="share"), *_SHARE]
        super().__init__(probe, headings, probe.summary["categories"])

    def entries(self) -> Sequence[Entry[Row]]:
        points = self.group["points"]
        return [
            Entry(p["context"], p, [p["context"], p["seen"], p["rate"], *_share(p)]) for p in points
        ]

    def described(self) -> Text:
        group, slope = self.group, ""
        if group["slope"] is not None:
            slope = ", slope {:+.2f} ({:+.2f} to {:+.2f})".format(
                group["slope"], *group["slope_interval"]
            )
        label = f"{group['pos']} {wording.category(group['category'], self.probe.summary)}"
        return Text.assemble(plain(label, "bold"), f": {group['share']:.1%} copied{slope}")

    def chart(self, point: Row | None) -> Chart:
        def placed(rows: Sequence[Row]) -> list[tuple[float, float]]:
            return [(row["rate"], row["share"]) for row in rows if row["rate"] is not None]

        series = [
            Series("fit", placed(self.group["line"]), "-" * self.session.ascii_only),
            Series("a context", placed(self.group["points"]), "o", joined=False),
        ]
        x = Axis(f"the context's copy rate in {self.probe.summary['train']}", (0, 1), is_share=True)
        return Chart(series, x, _COPIED, next(iter(placed([point] if point else [])), None))

    def where(self, point: Row) -> dict[str, object]:
        return {"context": point["context"]} | {k: self.group[k] for k in ("pos", "category")}


class CasingScreen(ProbeScreen):
    ABOUT = (
        "The same novel words in the same templates, in three casings; then by their number of "
        "subwords, if the system shows them. @ is the row under the cursor."
    )

    def __init__(self, probe: Result) -> None:
        headings = [*columns(casing="text", subwords="count", words="count"), *_SHARE]
        tags = dict.fromkeys(group["pos"] for group in probe.summary["casings"])
        super().__init__(probe, headings, list(tags))

    @property
    def _casings(self) -> list[Row]:
        return [group for group in self.probe.summary["casings"] if group["pos"] == self.group]

    def entries(self) -> Sequence[Entry[Row]]:
        rows = [{**group, "subwords": None} for group in self._casings]
        rows += [{**row, "casing": g["casing"]} for g in self._casings for row in g["by_subwords"]]
        return [
            Entry(
                (r["casing"], r["subwords"]),
                r,
                [r["casing"], r["subwords"], r["words"], *_share(r)],
            )
            for r in rows
        ]

    def described(self) -> Text:
        shares = ", ".join(f"{group['casing']} {group['share']:.1%}" for group in self._casings)
        label = f"{self.group} {wording.novel(self.probe.summary)}"
        return Text.assemble(plain(label, "bold"), f": copied in {shares}")

    def chart(self, point: Row | None) -> Chart:
        casings = self._casings
        if point and point["subwords"]:
            series = [
                Series(
                    g["casing"],
                    [(r["subwords"], r["share"]) for r in g["by_subwords"]],
                    g["casing"][0],
                    joined=False,
                )
                for g in casings
            ]
            return Chart(series, Axis("subwords"), _COPIED, (point["subwords"], point["share"]))
        names = [group["casing"] for group in casings]
        points = Series(
            "", [(at, group["share"]) for at, group in enumerate(casings)], "o", joined=False
        )
        chosen = (names.index(point["casing"]), point["share"]) if point else None
        bars = [
            (at, low + (high - low) * step / _BAR_STEPS)
            for at, (low, high) in enumerate(group["interval"] for group in casings)
            for step in range(_BAR_STEPS + 1)
        ]
        return Chart(
            [Series("95% interval", bars, "|", joined=False), points],
            Axis("casing", names=names),
            _COPIED,
            chosen,
        )

    def where(self, point: Row) -> dict[str, object]:
        found = {"pos": self.group, "casing": point["casing"], "subwords": point["subwords"]}
        return {name: value for name, value in found.items() if value is not None}
