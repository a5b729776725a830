"""Which screen shows each destination. Only the app imports this module."""

from copylab import Result, Run
from copylab.model.contents import Contents
from copylab.model.review import Cell
from copylab.model.sentences import Bitext
from copylab.runs import catalogue
from copylab_schemas.summaries.experiments import ExperimentSummary
from copylab_tui.destinations import Checked, CoverageCurves, Destination, Place, Reports
from copylab_tui.screens.base import LabScreen
from copylab_tui.screens.check import CheckScreen
from copylab_tui.screens.coverage import CoverageScreen
from copylab_tui.screens.experiment import ExperimentScreen
from copylab_tui.screens.probe import ProbeScreen
from copylab_tui.screens.ranking import RankingScreen
from copylab_tui.screens.reports import ReportsScreen
from copylab_tui.screens.review import ReviewScreen
from copylab_tui.screens.run import RunScreen
from copylab_tui.screens.sentence import SentenceScreen
from copylab_tui.screens.sentences import SentencesScreen


def screen_for(contents: Contents, destination: Destination) -> LabScreen:
    match destination:
        case Run(run=number):
            made = contents.made_by(number)
            return _of_result(contents, made) if made else RunScreen(number)
        case Result():
            return _of_result(contents, destination)
        case Bitext():
            return SentencesScreen(destination)
        case Place():
            return SentenceScreen(destination)
        case Reports(subject, only):
            return ReportsScreen(subject, only)
        case Checked(findings):
            return CheckScreen(findings)
        case Cell():
            return ReviewScreen(destination)
        case CoverageCurves(corpora):
            return CoverageScreen(corpora)


def _of_result(contents: Contents, result: Result) -> LabScreen:
    """A kind of result that has no screen of its own shows its step's report."""
    match result.kind:
        case "corpus" | "selection" | "translation":
            return SentencesScreen(contents.text(result))
        case "probe":
            return ProbeScreen(result)
        case "ranking":
            return RankingScreen(result)
        case "check" | "findings":
            return CheckScreen([result])
        case "coverage":
            return CoverageScreen([contents.parent(result)], contents.input(result, "test"))
        case "experiment" if result.summary_as(ExperimentSummary)["rows"]:
            return ExperimentScreen(result)
        case "experiment" | "system":
            return RunScreen(result.run)
    subject, run = contents.parent(result), contents.run(result.run)
    # A score opens its sentences, each with its own score.
    if result.kind != "score" and run and catalogue.has_findings(run.step):
        return ReportsScreen(subject, result)
    return SentencesScreen(contents.text(subject))
