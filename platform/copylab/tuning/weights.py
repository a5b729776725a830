"""Tuning a phrase-based system's weights, for `system train` and `system tune`."""

import logging
from pathlib import Path

from copylab.errors import LabError
from copylab.runtime.sites import Site
from copylab.systems.interface import Decoding, Resources
from copylab.systems.phrase import decoder
from copylab.systems.phrase.system import PhraseSystem
from copylab.systems.training import Reader, complete
from copylab.tuning import loop
from copylab_schemas.params.systems import TrainSystem, TuneSystem
from copylab_schemas.summaries.systems import SystemFacts

log = logging.getLogger(__name__)


def tune(
    system: PhraseSystem,
    dev: Reader,
    params: TrainSystem | TuneSystem,
    resources: Resources,
    checkpoints: Path,
    site: Site,
) -> SystemFacts:
    """Save the weights that translate the development set best."""
    usable = [
        (system.source(source), system.target(target))
        for source, target in complete(dev("Reading the development set"))
        if len(source.tokens) <= decoder.MAX_TOKENS
    ]
    if not usable:
        raise LabError(
            f"--dev has no pair with a target and 1 to {decoder.MAX_TOKENS} source tokens."
        )
    lines = min(params.tune_lines, len(usable))
    pairs = [usable[at * len(usable) // lines] for at in range(lines)]
    features, history = list(system.setup.weights), []
    with system.decoder(Decoding.beam, resources) as decode:
        for found in loop.tune(
            decode,
            pairs,
            list(system.setup.weights.values()),
            tuner=params.tuner,
            iterations=params.iterations,
            seed=params.seed,
            progress=site.progress,
            checkpoint=checkpoints / "tuning.npz",
        ):
            history.append(found)
            curves = {"valid_bleu": found.bleu, "length_ratio": found.length_ratio}
            curves |= {f"weight_{name}": w for name, w in zip(features, found.weights, strict=True)}
            site.record(curves, len(history))
            log.info("Iteration %d: development BLEU %.2f", len(history), found.bleu)
    best = max(history, key=lambda found: found.bleu)
    weights = dict(zip(features, best.weights, strict=True))
    system.save_weights(weights)
    return {
        "tuner": params.tuner,
        "tuned_lines": lines,
        "tuning_bleu": [found.bleu for found in history],
        "best_iteration": history.index(best) + 1,
        "best_valid_bleu": best.bleu,
        "weights": weights,
    }
