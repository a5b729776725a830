"""Steps that make systems."""

from copylab.steps.registration import Commands, step
from copylab_schemas.params import systems as params


class SystemCommands(Commands):
    train = step(params.TrainSystem, "train:TrainStep")
    tune = step(params.TuneSystem, "tune:TuneStep")
    add = step(params.AddSystem, "add:AddStep")
