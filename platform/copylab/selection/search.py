"""The search for the settings of feature decay that score best, with Optuna's TPE sampler.

The trials depend only on the seed and on the scores. So a search resumes by starting again with
the scores that it already knows.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution

from copylab.selection.fda import Settings

RANGES = {
    "idf_exponent": (0.0, 6.0),
    "length_exponent": (-2.0, 3.0),
    "decay": (0.05, 1.0),
    "decay_exponent": (0.0, 4.0),
    "sentence_exponent": (0.0, 1.5),
    "target_decay": (0.0, 3.0),
}
# The second trial has polynomial decay alone. That corner can be best, and random draws miss it.
_POLYNOMIAL = Settings(5.0, 0.0, 1.0, 0.25, 0.8, 0.0)
_DECIMALS = 2  # so that the printed values are exactly those that were tried
_ROUND = 4  # trials that may run at once. It is fixed, so that the workers change no result


def trials(
    start: Settings,
    searched: Sequence[str],
    count: int,
    seed: int,
    score: Callable[[Sequence[Settings]], Iterable[float]],
) -> Iterator[tuple[Settings, float]]:
    """Yield each trial's settings and score. The first is `start`, and only `searched` vary."""
    space: dict[str, BaseDistribution] = {n: FloatDistribution(*RANGES[n]) for n in searched}
    study = _study(seed)
    for known in (start, _POLYNOMIAL):
        study.enqueue_trial({name: getattr(known, name) for name in searched})
    for done in range(0, count, _ROUND):
        asked = [study.ask(space) for _ in range(min(_ROUND, count - done))]
        tried = [
            # Adding zero turns -0.0 into 0.0.
            replace(start, **{name: round(x, _DECIMALS) + 0.0 for name, x in trial.params.items()})
            for trial in asked
        ]
        for trial, settings, value in zip(asked, tried, score(tried), strict=True):
            study.tell(trial, value)
            yield settings, value


def _study(seed: int) -> optuna.Study:
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, constant_liar=True)
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)  # it would announce the study
    try:
        return optuna.create_study(sampler=sampler, direction="maximize")
    finally:
        optuna.logging.set_verbosity(verbosity)
