"""What a training will do, once presets and the user's flags are merged."""

import re
from dataclasses import dataclass
from pathlib import Path

from copylab.errors import LabError, UsageError
from copylab.systems.marian import options
from copylab.systems.marian.options import Options
from copylab.systems.marian.presets import CAUTIOUS, PRESETS
from copylab.systems.marian.setup import Setup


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

    @property
    def deciding_metric(self) -> str:
        return self.options["valid-metrics"][0]

    @property
    def batch_grows_with_devices(self) -> bool:
        return self.options.get("mini-batch-fit") in ([], ["true"])

    @property
    def updates(self) -> int | None:
        limit = re.fullmatch(r"(\d+)u", "".join(self.options.get("after", [])))
        return int(limit[1]) if limit else None


def plan(
    languages: tuple[str, str],
    *,
    preset: str | None,
    merges: int | None,
    casing: str | None,
    updates: int | None,
    guided: bool | None,
    overrides: str,
    seed: int,
    parent: Path | None,
) -> Recipe:
    """Settle what was left to the preset, or to the system that is fine-tuned."""
    base = _fit_for_tuning(Setup.load(parent)) if parent else None
    preset = preset or (base.preset if base else "cpu")
    chosen = PRESETS[preset] if preset else CAUTIOUS
    ours = chosen.options(fine_tuning=base is not None) | {"seed": [str(seed)]}
    theirs = options.for_training(overrides)
    if updates:
        if theirs.keys() & {"after", "after-epochs", "after-batches"}:
            raise UsageError("Give --updates or Marian's --after, which can be '1000u,20e'.")
        ours["after"] = [f"{updates}u"]
    merged = options.overridden(ours, theirs)
    for name in ("max-length", "valid-metrics", "type"):
        if merged.get(name) == []:
            raise UsageError(f"--marian-options: --{name} needs a value.")
    if not merged["max-length"][0].isdecimal():
        raise UsageError("--marian-options: --max-length needs a number.")
    architecture = base.architecture if base else merged["type"][0]
    if guided is None:
        guided = architecture == "transformer"
    casing = base.casing if base else casing or "tc"
    return Recipe(
        languages,
        preset,
        merges or chosen.merges,
        casing,
        merged,
        architecture,
        guided,
        seed,
        parent,
    )


def _fit_for_tuning(setup: Setup) -> Setup:
    if len(setup.models) > 1 or not setup.models[0].endswith(".npz"):
        raise LabError("--init needs a system with one .npz model, not an ensemble or a .bin file.")
    for name in ("truecaser", "sentencepiece"):
        if getattr(setup.source, name) and not getattr(setup.target, name):
            raise LabError(f"To fine-tune that system, add it again with --target-{name}.")
    return setup
