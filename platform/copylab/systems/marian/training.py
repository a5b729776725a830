"""Training a Marian model in a folder that survives an interruption."""

import json
import logging
import math
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from copylab.errors import LabError, UsageError, counted
from copylab.systems.interface import Resources
from copylab.systems.marian import logs, options, preparation, program
from copylab.systems.marian.options import Options
from copylab.systems.marian.pipeline import Pipeline
from copylab.systems.marian.preparation import MODEL, Reader
from copylab.systems.marian.presets import CAUTIOUS, PRESETS
from copylab.systems.marian.setup import Setup
from copylab.text import alignment
from copylab.work import Progress

log = logging.getLogger(__name__)

_SAVING_SECONDS = 120  # that Marian gets for a checkpoint after Ctrl-C
_DEV_MAX_LENGTH = 1_000  # Marian's --valid-max-length

# Given detokenised outputs for the development set and their references; returns BLEU.
Judge = Callable[[list[str], list[str]], float]


@dataclass(frozen=True)
class Recipe:
    languages: tuple[str, str]
    preset: str | None
    merges: int
    options: Options
    architecture: str | None
    guided: bool
    seed: int
    parent: Path | None  # the folder of the system to fine-tune

    @property
    def updates(self) -> int | None:
        limit = re.fullmatch(r"(\d+)u", "".join(self.options.get("after", [])))
        return int(limit[1]) if limit else None


def plan(
    languages: tuple[str, str],
    *,
    preset: str | None,
    merges: int | None,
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
    if updates:
        ours["after"] = [f"{updates}u"]
    merged = options.overridden(ours, options.for_training(overrides))
    for name in ("max-length", "valid-metrics", "type"):
        if merged.get(name) == []:
            raise UsageError(f"--marian-options: --{name} needs a value.")
    if not merged["max-length"][0].isdecimal():
        raise UsageError("--marian-options: --max-length needs a number.")
    architecture = base.architecture if base else merged["type"][0]
    if guided is None:
        guided = architecture == "transformer"
    return Recipe(
        languages, preset, merges or chosen.merges, merged, architecture, guided, seed, parent
    )


def _fit_for_tuning(setup: Setup) -> Setup:
    if len(setup.models) > 1 or not setup.models[0].endswith(".npz"):
        raise LabError("--init needs a system with one .npz model, not an ensemble or a .bin file.")
    for name in ("truecaser", "sentencepiece"):
        if getattr(setup.source, name) and not getattr(setup.target, name):
            raise LabError(f"To fine-tune that system, add it again with --target-{name}.")
    return setup


class Training:
    """The stages of one training. `resources.scratch` keeps them for a later attempt."""

    def __init__(self, recipe: Recipe, resources: Resources, progress: Progress) -> None:
        self._recipe, self._resources, self._progress = recipe, resources, progress
        self._work = resources.scratch
        self._system = self._work / "system"
        self._prepared = self._work / "prepared.json"
        self._log = self._work / "marian.log"  # of every attempt, so that the curves are whole

    @property
    def has_checkpoint(self) -> bool:
        return (self._work / f"{MODEL}.progress.yml").exists()

    def prepare(self, train: Reader, dev: Reader) -> dict[str, Any]:
        """Write the system's preprocessing and Marian's input. Returns counts of the pairs."""
        if not self._prepared.exists():
            counts = self._write_files(train, dev)
            draft = self._prepared.with_suffix(".new")
            draft.write_text(json.dumps(counts))
            draft.rename(self._prepared)
        counts = json.loads(self._prepared.read_text())
        limit = self._recipe.options["max-length"][0]
        for name, fault in (("empty", "an empty side"), ("too_long", f"{limit} subwords or more")):
            if counts[name]:
                log.info("Training leaves out %s with %s.", counted(counts[name], "pair"), fault)
        return {f"pairs_{name}": count for name, count in counts.items()}

    def _write_files(self, train: Reader, dev: Reader) -> dict[str, int]:
        recipe, work = self._recipe, self._work
        shutil.rmtree(self._system, ignore_errors=True)
        if recipe.parent:
            shutil.copytree(recipe.parent, self._system)
            setup = Setup.load(self._system)
            (self._system / setup.models[0]).rename(work / MODEL)
        else:
            self._system.mkdir()
            setup = preparation.learn_preprocessing(
                train, recipe.languages, recipe.merges, self._system
            )
        setup = replace(
            setup, models=[MODEL], architecture=recipe.architecture, preset=recipe.preset
        )
        setup.save(self._system)

        def encode(read: Reader, name: str, limit: int) -> preparation.Encoded:
            pairs = read(f"Splitting --{name} into subwords")
            encoded = preparation.encode(pairs, self._system, setup, work / name, limit)
            if not encoded.used:
                raise LabError(f"--{name} has no pair with 1 to {limit - 1} subwords on each side.")
            return encoded

        encode(dev, "dev", _DEV_MAX_LENGTH)
        encoded = encode(train, "train", int(recipe.options["max-length"][0]))
        (work / "train.reference").unlink()
        if recipe.guided:
            files = (work / f"train.{part}" for part in ("source", "target", "alignment"))
            alignment.align(*files, pairs=encoded.used, seed=recipe.seed, progress=self._progress)
        return asdict(encoded)

    def flags(self) -> Options:
        work, setup = self._work, Setup.load(self._system)
        files = {
            "model": [work / MODEL],
            "train-sets": [work / "train.source", work / "train.target"],
            "valid-sets": [work / "dev.source", work / "dev.target"],
            "vocabs": [self._system / side.vocabulary for side in (setup.source, setup.target)],
            "valid-translation-output": [work / "dev.{U}.output"],
            "tempdir": [work],
        }
        if self._recipe.guided:
            files["guided-alignment"] = [work / "train.alignment"]
        ours = {name: [str(path) for path in paths] for name, paths in files.items()}
        return options.overridden(ours | program.hardware(self._resources), self._recipe.options)

    def run(self, judge: Judge) -> Iterator[tuple[int, dict[str, float]]]:
        """Train, and give each update's measurements as Marian logs them."""
        if self.has_checkpoint:
            log.info("Resuming from the last checkpoint.")
        else:
            self._log.unlink(missing_ok=True)
        seen: set[tuple[int, str]] = set()  # updates after a checkpoint are made again
        self._progress("Training", 0, self._recipe.updates)
        try:
            with program.running("train", self.flags(), self._log, grace=_SAVING_SECONDS) as marian:
                for update, values in filter(None, map(logs.parse, logs.follow(self._log, marian))):
                    if not math.isfinite(values.get("loss", 0)):
                        raise LabError(
                            f"Training diverged at update {update:,}. Lower the learning rate "
                            f"with --marian-options '--learn-rate R'. Its log is {self._log}"
                        )
                    values |= self._validation_bleu(update, values, judge)
                    fresh = {name: v for name, v in values.items() if (update, name) not in seen}
                    seen.update((update, name) for name in fresh)
                    self._progress("Training", update, self._recipe.updates)
                    yield update, fresh
        except LabError as error:
            raise LabError(str(error).replace(str(self._log), str(self._resources.log))) from None
        finally:
            if self._log.exists():
                shutil.copyfile(self._log, self._resources.log)

    def _validation_bleu(
        self, update: int, values: dict[str, float], judge: Judge
    ) -> dict[str, float]:
        if logs.validation_name("bleu") not in values:
            return {}
        setup = Setup.load(self._system)
        target = Pipeline(self._system, setup, setup.target)
        outputs, references = (
            (self._work / name).read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
            for name in (f"dev.{update}.output", "dev.reference")
        )
        if len(outputs) != len(references):  # a resumed Marian is writing this file again
            return {}
        texts = [target.decode(output.split(), capitalize=True) for output in outputs]
        return {"valid_bleu": judge(texts, references)}

    def finish(self, folder: Path) -> Setup:
        """Make a system of the model that did best by the first validation metric."""
        best = self._work / f"{MODEL}.best-{self._recipe.options['valid-metrics'][0]}.npz"
        shutil.copytree(self._system, folder)
        shutil.copyfile(best if best.exists() else self._work / MODEL, folder / MODEL)
        return Setup.load(folder)
