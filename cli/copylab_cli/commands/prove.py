"""`copylab prove`."""

import shlex
from typing import TYPE_CHECKING, Any

from copylab.reports import proofs
from copylab_cli import output, paper
from copylab_cli.common import Output
from copylab_cli.groups import group
from copylab_cli.steps import given, register
from copylab_schemas.params.proofs import Prove
from copylab_schemas.summaries.proofs import ProofSummary

if TYPE_CHECKING:
    from copylab import Lab

app = group("")


def _prove(lab: "Lab", /, as_json: bool, **values: Any) -> Output:
    table = paper.Wanted.take(lab, "prove", values, as_json)
    result = lab.prove(**given(values))
    yield output.document(result)
    if table:
        table.show(result)
        return
    summary = result.summary_as(ProofSummary)
    output.parts([proofs.table(summary)], spaced=False)
    output.say(f"\n{proofs.sizes(summary)} {output.provenance(result)}")
    for one in [one for one in summary["repeated"] if one["kind"] == "translation"][:1]:
        command = shlex.join(["copylab", "check", one["repeats"][-1], "--baseline", one["result"]])
        output.say(f"`{command}` shows the lines that one system fixed and broke.")


register(app, Prove, _prove, extra=paper.OPTIONS)
