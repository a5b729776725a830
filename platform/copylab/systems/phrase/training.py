"""Training a phrase-based system. Its weights are tuned afterwards, by the step."""

from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from copylab.model.records import PHRASE_PAIRS
from copylab.systems.interface import Languages, Plan, TrainingJob
from copylab.systems.phrase import language_model, program
from copylab.systems.phrase.setup import LANGUAGE_MODEL, TABLES, Setup, shield
from copylab.systems.phrase.texts import Texts
from copylab.text import alignment
from copylab_schemas.params.systems import TrainSystem
from copylab_schemas.summaries.systems import SystemFacts

Trainer = Callable[[TrainingJob, TrainSystem, Setup, int, Path], SystemFacts]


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
        lambda folder, job: trainer(job, params, setup, order, folder) | {"casing": setup.casing},
        settings | {"casing": setup.casing, "max_jump": jump, "lm_order": order},
        versions={"scikit-learn": metadata.version("scikit-learn")},  # for tuning
        links=PHRASE_PAIRS,
    )


def train(
    job: TrainingJob, params: TrainSystem, setup: Setup, lm_order: int, folder: Path
) -> SystemFacts:
    work, workers, progress = job.resources.scratch, job.resources.workers, job.progress
    texts = Texts(setup, folder, work, shield)
    facts = texts.write(job.train)
    pairs = facts["pairs_used"]
    alignment.align_both_ways(
        *texts.paths, work, pairs=pairs, seed=params.seed, workers=workers, progress=progress
    )
    with program.running("tables", [work, folder], job.resources) as extraction:
        lines = texts.target(job.monolingual)
        facts |= language_model.write(lines, lm_order, folder / LANGUAGE_MODEL, progress)
        progress("Extracting phrases", 0, None)
        extraction.wait()
    with (folder / f"{TABLES}.ttable").open("rb") as table:
        facts["phrase_pairs"] = sum(not line.startswith(b"<UNUSED_WORD>") for line in table)
    setup.save(folder)
    return facts
