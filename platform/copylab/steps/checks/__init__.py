"""Steps that find what a translation failed to carry over."""

from copylab.reports import checks
from copylab.steps.registration import Commands, step
from copylab_schemas.params import checks as params


class CheckCommands(Commands):
    check = step(params.CheckFiles, "files:check")
    _check = step(params.Check, "check.step:CheckStep", report=checks.check)
    _findings = step(params.CheckOne, "findings:FindingsStep", comparison=checks.findings)
