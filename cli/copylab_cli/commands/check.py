"""`copylab check`."""

from typing import TYPE_CHECKING, Any

from copylab.reports import checks
from copylab_cli import output, paper
from copylab_cli.common import Gated, Output
from copylab_cli.groups import group
from copylab_cli.steps import gated, given, register
from copylab_schemas.params.checks import CheckFiles
from copylab_schemas.summaries.checks import CheckSummary

if TYPE_CHECKING:
    from copylab import Lab

app = group("")


def _check(lab: "Lab", /, as_json: bool, **values: Any) -> Output:
    table = paper.Wanted.take(lab, "check", values, as_json)
    result, failure = gated(lab.check, given(values))
    summary = result.summary_as(CheckSummary)
    excluded = {"excluded": summary["excluded"]} if "excluded" in summary else {}
    rows = [
        {**row, **excluded, "run": result.run, "reused": result.reused}
        for row in summary["systems"]
    ]
    yield Gated(rows, failure)
    if table:
        table.show(result)
        return
    output.parts(checks.check(result.name, summary).parts, spaced=False)
    if any(row["flagged"] for row in summary["systems"]):
        provenance = output.provenance(result)
        output.say(f"\n`copylab browse {result.run}` opens every finding. {provenance}")


register(app, CheckFiles, _check, extra=paper.OPTIONS)
