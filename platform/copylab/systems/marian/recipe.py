"""What a training will do, once presets and the user's flags are merged."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from copylab.errors import LabError, UsageError
from copylab.runtime.sites import GIB, Needs, gpus_in
from copylab.runtime.work import available_cores
from copylab.systems.marian import options
from copylab.systems.marian.options import Options
from copylab.systems.marian.presets import CAUTIOUS, PRESETS
from copylab.systems.marian.setup import Setup
from copylab_schemas.params.systems import TrainSystem

_BYTES_PER_TOKEN = 20  # Marian shuffles the text and its alignment in memory


@dataclass(frozen=True)
class Recipe:
    languages: tuple[str, str]
    preset: str | None
    merges: int
    casing: str
    options: Options
    architecture: str | None
    guided: bool
    seed: int
    parent: Path | None  # the folder of the system to fine-tune
    keep: str = "best"

    @property
    def deciding_metric(self) -> str:
        return self.options["valid-metrics"][0]

    @property
    def updates(self) -> int | None:
        limit = re.fullmatch(r"(\d+)u", "".join(self.options.get("after", [])))
        return int(limit[1]) if limit else None

    def settings(self, params: TrainSystem) -> dict[str, object]:
        """The resolved values, so that spelling out a default does not change the reuse key."""
        gpus = self.options.get("devices") or gpus_in(params.devices)
        devices = len(gpus) or params.workers or available_cores()
        batch_grows_with_devices = self.options.get("mini-batch-fit") in ([], ["true"])
        return {
            "preset": self.preset,
            "merges": None if self.parent else self.merges,
            "casing": self.casing,
            "guided_alignment": self.guided,
            "marian_flags": shlex.join(options.to_flags(dict(sorted(self.options.items())))),
            "seed": self.seed,
            "batches_an_update": devices if batch_grows_with_devices else 1,
            "keep": self.keep,
        }


def plan(params: TrainSystem, languages: tuple[str, str], parent: Path | None) -> Recipe:
    """Take what the user did not choose from the preset, or from the system to fine-tune."""
    base = _require_fine_tunable(Setup.load(parent)) if parent else None
    preset = params.preset or (base.preset if base else "cpu")
    chosen = PRESETS[preset] if preset else CAUTIOUS
    ours = chosen.options(fine_tuning=base is not None) | {"seed": [str(params.seed)]}
    theirs = options.for_training(params.marian_options)
    if params.updates:
        if theirs.keys() & {"after", "after-epochs", "after-batches"}:
            raise UsageError("Give --updates or Marian's --after, which can be '1000u,20e'.")
        ours["after"] = [f"{params.updates}u"]
    if params.keep == "last":
        ours["early-stopping"] = ["0"]
    merged = options.overridden(ours, theirs)
    if params.keep == "last" and not merged.keys() & {"after", "after-epochs", "after-batches"}:
        raise UsageError("--keep last never stops early, so it needs --updates.")
    for name in ("max-length", "valid-metrics", "type"):
        if merged.get(name) == []:
            raise UsageError(f"--marian-options: --{name} needs a value.")
    if not merged["max-length"][0].isdecimal():
        raise UsageError("--marian-options: --max-length needs a number.")
    architecture = base.architecture if base else merged["type"][0]
    guided = params.guided_alignment
    if guided is None:
        guided = architecture == "transformer"
    casing = base.casing if base else params.casing or "tc"
    merges, seed = params.merges or chosen.merges, params.seed
    return Recipe(
        languages, preset, merges, casing, merged, architecture, guided, seed, parent, params.keep
    )


def needs(params: TrainSystem, tokens: int) -> Needs:
    """On CPUs, each thread has a workspace. Threads add up their gradients in another order."""
    flags = PRESETS[params.preset or "cpu"].options(fine_tuning=False)
    flags |= options.for_training(params.marian_options)
    on_cpus = not (params.devices or "devices" in flags)
    megabytes = "".join(flags["workspace"])
    workspace = int(megabytes) << 20 if megabytes.isdecimal() else 0
    threads = (params.workers or available_cores()) * on_cpus
    memory = GIB // 2 + threads * workspace + _BYTES_PER_TOKEN * tokens
    return Needs(memory, gpu=True, portable=True, exact_cores=on_cpus)


def _require_fine_tunable(setup: Setup) -> Setup:
    if len(setup.models) > 1 or not setup.models[0].endswith(".npz"):
        raise LabError("--init needs a system with one .npz model, not an ensemble or a .bin file.")
    for name in ("truecaser", "sentencepiece"):
        if getattr(setup.source, name) and not getattr(setup.target, name):
            raise LabError(f"To fine-tune that system, add it again with --target-{name}.")
    return setup
