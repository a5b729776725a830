"""Which screen shows a run or a result. Screens are imported when first opened."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from copylab import Result, Run
from copylab.model.contents import Contents
from copylab.model.records import Kind
from copylab.runs import catalogue
from copylab_tui.screens.base import LabScreen

# A column with a name, the column with a line of it, and what may have that name.
_POINTERS: list[tuple[str, str, tuple[Kind, ...]]] = [
    ("translation", "line", ("translation",)),
    ("probe", "line", ("probe",)),
    ("selection", "rank", ("selection",)),
    ("corpus", "line", ("corpus", "selection")),
]


def of_run(contents: Contents, run: Run) -> LabScreen:
    """What it made; its details if it has made nothing, or that is gone."""
    from copylab_tui.screens.run import RunScreen

    made = contents.made_by(run.run)
    if made and made.kind == "experiment":
        from copylab_tui.screens.experiment import ExperimentScreen

        return ExperimentScreen(made) if made.summary["rows"] else RunScreen(run.run)
    return of_result(contents, made) if made and made.kind != "system" else RunScreen(run.run)


def of_result(contents: Contents, result: Result) -> LabScreen:
    from copylab_tui.screens.sentences import SentencesScreen

    if result.kind == "probe":
        from copylab_tui.screens.probe import CasingScreen, ContextsScreen

        return CasingScreen(result) if "casings" in result.summary else ContextsScreen(result)
    if result.kind in ("corpus", "selection", "translation"):
        return SentencesScreen(contents.text(result))
    if result.kind == "ranking":
        from copylab_tui.screens.ranking import RankingScreen

        return RankingScreen(result)
    measured, run = contents.parent(result), contents.run(result.run)
    if result.kind == "coverage":
        from copylab_tui.screens.coverage import CoverageScreen

        return CoverageScreen([measured], contents.input(result, "test"))
    if result.kind != "score" and run and catalogue.has_findings(run.step):
        from copylab_tui.screens.findings import FindingsScreen

        return FindingsScreen(measured, result)
    return SentencesScreen(contents.text(measured))


def of_row(
    contents: Contents, row: Mapping[str, object], column: Callable[[str], Sequence[Any]]
) -> LabScreen | None:
    """What a row of a query points at, by the names of the views' columns."""
    from copylab_tui.screens.place import Place
    from copylab_tui.screens.probed import ProbedScreen
    from copylab_tui.screens.sentence import SentenceScreen
    from copylab_tui.widgets.tokens import Spot

    def number(column: str) -> int:
        value = row.get(column)
        return value if type(value) is int else 0

    found = [
        (result, name, place)
        for name, place, kinds in _POINTERS
        if (result := contents.named(row.get(name), *kinds))
    ]
    for result, name, place in found:
        line = number(place)
        if not 1 <= line <= result.lines:
            continue
        if result.kind == "probe":
            return ProbedScreen(result, {"line": line})
        # The next sentence is that of the next row.
        rows = zip(column(name), column(place), strict=True)
        listed = (n for of, n in rows if of == result.name and n and 1 <= n <= result.lines)
        lines = list(dict.fromkeys(listed))
        spot = Spot(int(row.get("side") == "target"), number("position") - 1)
        starts = {lines.index(line): spot} if number("position") else {}
        return SentenceScreen(Place(contents.text(result), lines, lines.index(line)), starts.get)
    if run := contents.run(number("run")):
        return of_run(contents, run)
    return of_result(contents, found[0][0]) if found else None
