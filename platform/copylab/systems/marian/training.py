"""Training a Marian model in a folder that survives an interruption."""

import json
import logging
import math
import shutil
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, astuple, fields, replace
from itertools import chain
from pathlib import Path
from typing import cast

import yaml

from copylab.errors import LabError
from copylab.runtime.saving import replacing
from copylab.selection import mixture
from copylab.systems.interface import TrainingJob
from copylab.systems.marian import growing, guidance, logs, options, preparation, program
from copylab.systems.marian.options import Options
from copylab.systems.marian.pipeline import Pipeline
from copylab.systems.marian.preparation import MODEL
from copylab.systems.marian.recipe import Recipe
from copylab.systems.marian.setup import DECODER_CONFIG, Setup
from copylab.systems.training import Pair, PairCounts, Part
from copylab_schemas.summaries.systems import MixedCorpus, SystemFacts

log = logging.getLogger(__name__)

_SAVING_SECONDS = 120  # that Marian gets for a checkpoint after Ctrl-C
_DEV_MAX_LENGTH = 1_000  # Marian's --valid-max-length


def train(recipe: Recipe, folder: Path, job: TrainingJob) -> SystemFacts:
    job.checkpoints.mkdir(exist_ok=True)
    training = _Training(recipe, job)
    try:
        pairs = training.prepare()
        training.run()
    except LabError:
        if not training.has_checkpoint:
            shutil.rmtree(job.checkpoints)
        raise
    return pairs | training.finish(folder)


class _Training:
    """The stages of one training. `job.checkpoints` keeps their files for a later attempt."""

    def __init__(self, recipe: Recipe, job: TrainingJob) -> None:
        self._recipe, self._job, self._work = recipe, job, job.checkpoints
        self._resources, self._progress = job.resources, job.progress
        self._parts = [Part("--train", job.train), *job.mix]
        self._system = self._work / "system"
        self._prepared = self._work / "prepared.json"
        self._log = self._work / "marian.log"  # all attempts, so that the curves are complete
        self._state = self._work / f"{MODEL}.progress.yml"
        self._history: dict[int, dict[str, float]] = defaultdict(dict)
        self._best_update: int | None = None

    @property
    def has_checkpoint(self) -> bool:
        return self._state.exists()

    def prepare(self) -> SystemFacts:
        """Write the system's preprocessing and Marian's input. Returns counts of the pairs."""
        if not self._prepared.exists():
            facts = self._write_files()
            with replacing(self._prepared) as draft:
                draft.write_text(json.dumps(facts))
        prepared = json.loads(self._prepared.read_text())
        counts = PairCounts(*(prepared.pop(field.name) for field in fields(PairCounts)))
        limit = self._recipe.options["max-length"][0]
        return counts.reported(f"{limit} subwords or more") | cast(SystemFacts, prepared)

    def _all_pairs(self, task: str) -> Iterator[Pair]:
        return chain.from_iterable(part.read(task) for part in self._parts)

    def _write_system(self) -> Setup:
        recipe = self._recipe
        shutil.rmtree(self._system, ignore_errors=True)
        decoder_options = None
        if recipe.parent:
            decoder_options = yaml.safe_load((recipe.parent / DECODER_CONFIG).read_bytes())
            shutil.copytree(recipe.parent, self._system)
            setup = Setup.load(self._system)
            (self._system / setup.models[0]).rename(self._work / MODEL)
        else:
            self._system.mkdir()
            setup = preparation.learn_preprocessing(
                self._all_pairs, recipe.languages, recipe.merges, recipe.casing, self._system
            )
        setup = replace(
            setup, models=[MODEL], architecture=recipe.architecture, preset=recipe.preset
        )
        setup.save(self._system, decoder_options)
        return setup

    def _encode(
        self, setup: Setup, name: str, parts: Sequence[Part], limit: int
    ) -> list[PairCounts]:
        corpora = (part.read(f"Splitting {part.label} into subwords") for part in parts)
        counts = preparation.encode(corpora, self._system, setup, self._work / name, limit)
        for part, encoded in zip(parts, counts, strict=True):
            if not encoded.used:
                raise LabError(
                    f"{part.label} has no pair with 1 to {limit - 1} subwords on each side."
                )
        return counts

    def _write_files(self) -> dict[str, object]:
        recipe, work, facts = self._recipe, self._work, dict[str, object]()
        setup = self._write_system()
        if recipe.parent:
            pairs = self._all_pairs("Looking for new characters")
            if new := growing.grow(pairs, self._system, setup, work / MODEL, recipe.seed):
                facts["new_characters"] = len(new)
        self._encode(setup, "dev", [Part("--dev", self._job.dev)], _DEV_MAX_LENGTH)
        counts = self._encode(setup, "train", self._parts, int(recipe.options["max-length"][0]))
        for unused in ("train.text", "train.reference"):
            (work / unused).unlink()
        used, weights = [own.used for own in counts], [part.weight for part in self._parts]
        sizes = mixture.sizes(used, weights)
        files = [work / "train.source", work / "train.target"]
        if recipe.guided:
            seed = 1 if recipe.parent else recipe.seed  # so that a fine-tuning's seeds share it
            guidance.align(work / "train", sum(used), seed, self._job.cache, self._progress)
            files.append(work / "train.alignment")
        if self._job.mix:
            self._progress("Mixing", 0, None)
            preparation.mix(files, used, weights, recipe.seed)
            facts["mixture"] = [
                MixedCorpus(weight=weight, pairs=own, share=size / sum(sizes), repeats=size / own)
                for weight, own, size in zip(weights, used, sizes, strict=True)
            ]
        return facts | asdict(PairCounts(*map(sum, zip(*map(astuple, counts), strict=True))))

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

    def run(self) -> None:
        """Train, and record each update's measurements as Marian logs them."""
        with closing(self._logged_lines()) as lines:
            for line in lines:
                self._measure(line)

    def _logged_lines(self) -> Generator[str, None, None]:
        """A generator, so that only Marian's own errors get the hint about the checkpoint."""
        resuming = self.has_checkpoint
        if resuming:
            log.info("Resuming from the last checkpoint.")
            self._restore_best_score()
        else:
            self._log.unlink(missing_ok=True)
        self._progress("Training", 0, self._recipe.updates)
        try:
            with program.running("train", self.flags(), self._log, grace=_SAVING_SECONDS) as marian:
                yield from logs.follow(self._log, marian)
        except LabError as error:
            message = str(error).replace(str(self._log), str(self._resources.log))
            if resuming:
                message += f"\nIf the checkpoint is damaged, delete {self._work} to start afresh."
            raise LabError(message) from None
        finally:
            if self._log.exists():
                shutil.copyfile(self._log, self._resources.log)

    def _restore_best_score(self) -> None:
        """Put the best score into Marian's saved state, so that it keeps the best model.

        Marian saves its state before it validates, so after a kill the score may be missing.
        """
        metric = self._recipe.deciding_metric
        lines = self._log.read_text(errors="replace").split("\n") if self._log.exists() else []
        bests = [logs.parse(line) for line in lines if logs.is_new_best(line, metric)]
        with suppress(yaml.YAMLError):  # Marian will report a damaged file
            state = yaml.safe_load(self._state.read_bytes())
            if bests and bests[-1] and isinstance(state, dict):
                validators = state["validators"] = state.get("validators") or {}
                [value] = bests[-1][1].values()
                validators[metric] = (
                    {"stalled": 0} | validators.get(metric, {}) | {"last-best": value}
                )
                with replacing(self._state) as draft:
                    draft.write_text(yaml.safe_dump(state))

    def _measure(self, line: str) -> None:
        if (parsed := logs.parse(line)) is None:
            return
        update, values = parsed
        if not math.isfinite(values.get("loss", 0)):
            raise LabError(
                f"Training diverged at update {update:,}. Lower the learning rate with "
                f"--marian-options '--learn-rate R'. Its log is {self._log}"
            )
        if logs.is_new_best(line, self._recipe.deciding_metric):
            self._best_update = update
        values |= self._validation_bleu(update, values)
        known = self._history[update]  # updates after a checkpoint are made again
        fresh = {name: value for name, value in values.items() if name not in known}
        known |= values
        if "valid_bleu" in fresh:
            loss = f"loss {known['valid_loss']:.3f}, " if "valid_loss" in known else ""
            log.info("Update %s: validation %sBLEU %.1f", f"{update:,}", loss, known["valid_bleu"])
        self._progress("Training", update, self._recipe.updates)
        self._job.record(fresh, update)

    def _validation_bleu(self, update: int, values: dict[str, float]) -> dict[str, float]:
        if logs.validation_name("bleu") not in values:
            return {}
        setup = Setup.load(self._system)
        target = Pipeline(self._system, setup, setup.target)
        outputs, references, sources = (
            (self._work / name).read_text(encoding="utf-8", errors="replace").split("\n")[:-1]
            for name in (f"dev.{update}.output", "dev.reference", "dev.text")
        )
        if len(outputs) != len(references):  # a resumed Marian is writing this file again
            return {}
        words = (target.join(line.split(), capitalize=True) for line in outputs)
        texts = [*map(target.detokenize, words, sources)]
        return {"valid_bleu": self._job.bleu(texts, references)}

    def finish(self, folder: Path) -> SystemFacts:
        """Make a system of the best model in validation, or the last. Returns its figures."""
        best = self._work / f"{MODEL}.best-{self._recipe.deciding_metric}.npz"
        last, is_best = max(self._history, default=0), self._recipe.keep == "best" and best.exists()
        shutil.copytree(self._system, folder)
        shutil.copyfile(best if is_best else self._work / MODEL, folder / MODEL)
        kept = self._history[self._best_update] if self._best_update and is_best else {}
        facts: SystemFacts = {
            "preset": self._recipe.preset,
            **Setup.load(folder).facts,
            "casing": self._recipe.casing,
            "updates": last,
            "best_update": self._best_update if kept else None,
        }
        if self._recipe.keep == "last":
            facts["kept"], kept = "the last model", self._history[last]
        facts["best_valid_loss"] = kept.get("valid_loss")
        facts["best_valid_bleu"] = kept.get("valid_bleu")
        return facts
