"""`copylab diagnose`."""

from copylab import Result
from copylab.reports import diagnosis
from copylab_cli import output
from copylab_cli.groups import group
from copylab_cli.steps import add_step
from copylab_schemas.params.diagnosis import Diagnose
from copylab_schemas.summaries.diagnosis import DiagnosisSummary

app = group("")


def show(result: Result) -> None:
    summary, provenance = result.summary_as(DiagnosisSummary), output.provenance(result)
    if not summary["classes"]:
        output.say(f"{diagnosis.advice(summary)} {provenance}")
        return
    output.parts(diagnosis.brief(summary), spaced=False)
    output.note(f"`copylab report {result.run}` has every class and origin. {provenance}")
    output.say(f"\n{diagnosis.advice(summary)}")
    for command in summary["commands"]:
        output.verbatim(command)


add_step(app, Diagnose, show)
