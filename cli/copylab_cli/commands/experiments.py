"""`copylab run`, which runs an experiment file."""

import signal

from copylab import Result
from copylab.reports import experiments
from copylab_cli import output
from copylab_cli.groups import group
from copylab_cli.steps import add_step
from copylab_schemas.params.experiments import RunExperiment
from copylab_schemas.summaries.experiments import ExperimentPlan

app = group("")


def _outlive_the_terminal() -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


def _describe_experiment(result: Result) -> None:
    if result.kind == "estimate":
        output.report(experiments.plan(result.name, result.summary_as(ExperimentPlan)))
        return
    output.findings(RunExperiment.step, result)
    output.say(
        f"\n`copylab browse {result.run}` opens the rows, and `copylab report {result.run}` writes "
        "all findings."
    )


add_step(app, RunExperiment, _describe_experiment, before=_outlive_the_terminal)
