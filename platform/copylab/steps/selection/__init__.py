"""Steps that select training data and measure its coverage."""

from copylab.reports import selections
from copylab.steps.registration import Commands, step
from copylab_schemas.params import selection as params


class SelectionCommands(Commands):
    select = step(params.Select, "select.step:SelectStep")
    coverage = step(params.Coverage, "coverage:CoverageStep", comparison=selections.coverage)
