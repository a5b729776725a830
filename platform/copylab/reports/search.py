"""The report on `select --tune`: the parameters that it found, and its trials."""

from collections.abc import Iterator
from itertools import accumulate

from copylab.errors import counted
from copylab.reports.document import Column, Figure, Point, Report, Series, Table
from copylab_schemas.summaries.selection import NamedSearch

_LETTERS = {
    "idf_exponent": "i",
    "length_exponent": "l",
    "decay": "d",
    "decay_exponent": "c",
    "sentence_exponent": "s",
    "target_decay": "β",
}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def outcome(search: NamedSearch) -> Iterator[str]:
    dev, count = search["corpus"], counted(len(search["trials"]), "trial")
    before, after = search["default_tcov_2"], search["best_tcov_2"]
    if search["best_trial"] == 1:
        yield f"Tuned on {dev} in {count}. None beat the defaults, whose TCOV 2 is {before:.4f}."
    else:
        yield f"Tuned on {dev} in {count}. Its TCOV 2 rose from {before:.4f} to {after:.4f}."
    if lines := search["pool_lines_left_out"]:
        yield f"The search left out {counted(lines, 'line')} of the pool that {dev} contains."
    if lines := search["dev_lines_left_out"]:
        yield (
            f"The search left out {counted(lines, 'line')} of {dev} that the text to select for "
            "contains."
        )


def options(search: NamedSearch) -> str:
    """What to type in place of --tune, to make the same selection."""
    best = dict(search["trials"][search["best_trial"] - 1])
    return " ".join(f"{_flag(name)} {best[name]}" for name in _LETTERS)


def report(name: str, search: NamedSearch) -> Report:
    trials = [dict(trial) for trial in search["trials"]]
    first, best = trials[0], trials[search["best_trial"] - 1]
    parameters = Table(
        "parameters",
        f"The parameters of the best trial, number {search['best_trial']}",
        [
            *map(Column, ("letter", "option")),
            *(Column(heading, "number") for heading in ("first trial", "best trial")),
            Column("searched"),
        ],
        [
            [
                letter,
                _flag(key),
                first[key],
                best[key],
                "yes" if key in search["searched"] else "no",
            ]
            for key, letter in _LETTERS.items()
        ],
    )
    scores = [trial["tcov_2"] for trial in search["trials"]]
    curve = Figure(
        "search",
        f"Target bigram coverage of {search['corpus']} in the search",
        "Trial",
        "TCOV 2, %",
        [
            Series(label, [Point(at, 100 * share) for at, share in enumerate(shares, 1)])
            for label, shares in (("each trial", scores), ("best so far", accumulate(scores, max)))
        ],
        "Trial 1 has the defaults, and any parameters that were given.",
        "count",
        y_is_share=False,
    )
    table = Table(
        "trials",
        "Trials",
        [
            Column("trial", "count"),
            *(Column(letter, "number") for letter in _LETTERS.values()),
            Column("TCOV 2", "fine share"),
        ],
        [[at, *map(trial.get, _LETTERS), trial["tcov_2"]] for at, trial in enumerate(trials, 1)],
        in_terminal=False,
    )
    return Report(f"The parameters of {name}", [*outcome(search)], [parameters, curve, table])
