"""What earlier runs of an experiment left in the lab."""

from copylab.model.contents import Contents
from copylab.model.records import NAMED, Run
from copylab.runs.experiments.graph import Known
from copylab.runs.experiments.nodes import Node, name_of
from copylab.steps.supplies import STEP_VERSION
from copylab_schemas.summaries.experiments import ExperimentPlan


class History:
    def __init__(self, contents: Contents, experiment: str) -> None:
        every = contents.runs
        self.runs = {run.run: run for run in every}
        self.named = {name_of(result): result for result in contents.of_kind(*NAMED)}
        finished = [
            result for result in contents.of_kind("experiment") if result.name == experiment
        ]
        own = [run.run for run in every if run.is_experiment and run.subject == experiment]
        self.last = contents.made_by(own[-1]) if own else None  # none if it did not finish
        steps = [step for one in finished for step in one.summary_as(ExperimentPlan)["steps"]]
        self._latest = {(step["step"], step["name"]): step["run"] or 0 for step in steps}
        self._owned = {run.run for run in every if run.experiment in own}
        self._owned |= {step["run"] or 0 for step in steps}
        self._confirmed = {
            step["run"]
            for one in finished
            if STEP_VERSION in self.runs[one.run].libraries
            for step in one.summary_as(ExperimentPlan)["steps"]
        }
        self.known = {
            name: Known(
                *name,
                result.langs,
                contents.parent(result).name if result.kind == "translation" else None,
                self.runs[result.run].experiment in own,
            )
            for name, result in self.named.items()
        }

    def earlier(self, node: Node) -> Run | None:
        """The run that this step of the experiment had last time."""
        if node.makes:
            return self.runs[self.named[node.makes].run] if node.makes in self.named else None
        return self.runs.get(self._latest.get((node.params.step, node.name), 0))

    def may_be_misread(self, download: Run) -> bool:
        """The importer's version 1 misread WMT's XML files and mtdata's monolingual rows.

        Its result is right if a later version of this experiment read the same text again.
        """
        return STEP_VERSION not in download.libraries and download.run not in self._confirmed

    def is_foreign(self, node: Node) -> bool:
        return node.makes in self.named and self.named[node.makes].run not in self._owned
