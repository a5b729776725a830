"""Steps that probe a system with sentences made for the purpose."""

from copylab.reports.probes import casing, contexts
from copylab.steps.registration import Commands, step
from copylab_schemas.params import probes as params


class ProbeCommands(Commands):
    contexts = step(params.ProbeContexts, "contexts:ContextProbe", report=contexts.report)
    casing = step(params.ProbeCasing, "casing:CasingProbe", report=casing.report)
