"""Steps that probe a system with sentences made for the purpose."""

from copylab.reports import probes
from copylab.steps.registration import Commands, step
from copylab_schemas.params import probes as params


class ProbeCommands(Commands):
    contexts = step(params.ProbeContexts, "step:ProbeStep", report=probes.contexts)
    casing = step(params.ProbeCasing, "step:ProbeStep", report=probes.casing)
