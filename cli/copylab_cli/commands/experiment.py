"""`copylab run`."""

import signal
from collections.abc import Callable

from copylab import Lab, Result
from copylab.reports import experiments
from copylab_cli import output
from copylab_cli.common import group
from copylab_cli.steps import add_step
from copylab_schemas import params

app = group("")


def _outliving_the_terminal(lab: Lab) -> Callable[..., Result]:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    return lab.run


def _show(result: Result) -> None:
    if result.kind == "estimate":
        output.report(experiments.plan(result.name, result.summary))
        return
    output.findings(params.RunExperiment.step, result)
    output.say(
        f"\n`copylab browse {result.run}` opens the rows, and `copylab report {result.run}` writes "
        "all findings."
    )


add_step(app, params.RunExperiment, _outliving_the_terminal, _show)
