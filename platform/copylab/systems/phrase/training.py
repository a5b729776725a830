"""Training a phrase-based system. Its weights are tuned afterwards, by the step."""

import shutil
from collections.abc import Callable
from functools import partial
from importlib import metadata
from pathlib import Path

from copylab.model.records import PHRASE_PAIRS
from copylab.runtime.stages import Stages, resumable
from copylab.systems.interface import Languages, Plan, TrainingJob
from copylab.systems.phrase import language_model, program
from copylab.systems.phrase.setup import LANGUAGE_MODEL, TABLES, Setup, shield
from copylab.systems.phrase.texts import Texts
from copylab.text import alignment
from copylab_schemas.params.systems import TrainSystem
from copylab_schemas.summaries.systems import SystemFacts

Trainer = Callable[[TrainingJob, TrainSystem, Setup, int, Stages], SystemFacts]

SYSTEM = "system"  # the folder among the checkpoints that a trainer fills


def plan(
    trainer: Trainer, params: TrainSystem, languages: Languages, *, lm_order: int, max_jump: int
) -> Plan[TrainingJob]:
    """For Thot or Moses. `lm_order` and `max_jump` are the engine's defaults."""
    order = params.lm_order or lm_order
    jump = max_jump if params.max_jump is None else params.max_jump
    setup = Setup(languages, params.casing or "tc", jump)
    names = ["tuner", "seed"] + ([] if params.tuner == "none" else ["iterations", "tune_lines"])
    settings = {name: getattr(params, name) for name in names}
    return Plan(
        partial(_staged, trainer, params, setup, order),
        settings | {"casing": setup.casing, "max_jump": jump, "lm_order": order},
        versions={"scikit-learn": metadata.version("scikit-learn")},  # for tuning
        links=PHRASE_PAIRS,
    )


def _staged(
    trainer: Trainer, params: TrainSystem, setup: Setup, order: int, folder: Path, job: TrainingJob
) -> SystemFacts:
    """The system is built among the checkpoints. Tuning changes a copy, so that it can resume."""
    with resumable(job.checkpoints) as stages:
        facts = trainer(job, params, setup, order, stages)
    shutil.copytree(job.checkpoints / SYSTEM, folder)
    return facts | {"casing": setup.casing}


def train(
    job: TrainingJob, params: TrainSystem, setup: Setup, lm_order: int, stages: Stages
) -> SystemFacts:
    work, folder, progress = stages.folder, stages.folder / SYSTEM, job.progress
    texts = Texts(setup, folder, work, shield)
    facts = stages.once("text", lambda: texts.write(job.train))

    def align() -> None:
        pairs, workers = facts["pairs_used"], job.resources.workers
        alignment.align_both_ways(
            *texts.paths, work, pairs=pairs, seed=params.seed, workers=workers, progress=progress
        )

    def estimate() -> SystemFacts:
        lines = texts.target(job.monolingual)
        return language_model.write(lines, lm_order, folder / LANGUAGE_MODEL, progress)

    def extract() -> int:
        with program.running("tables", [work, folder], job.resources) as extraction:
            stages.once("language model", estimate)  # meanwhile
            progress("Extracting phrases", 0, None)
            extraction.wait()
        with (folder / f"{TABLES}.ttable").open("rb") as table:
            return sum(not line.startswith(b"<UNUSED_WORD>") for line in table)

    stages.once("word alignment", align)
    phrase_pairs = stages.once("phrase table", extract)
    setup.save(folder)
    return facts | stages.once("language model", estimate) | {"phrase_pairs": phrase_pairs}
