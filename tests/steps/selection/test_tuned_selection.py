import dataclasses
import random
import sqlite3
from contextlib import closing, suppress

import pytest

import plain
from copylab import Lab, LabError
from copylab.selection import parfda
from copylab.store import corpora
from copylab_schemas.params.selection import Select
from support import import_pairs, rows, wait_for, write, write_lines

NAMES = "idf_exponent length_exponent decay decay_exponent sentence_exponent target_decay".split()
TUNED = {"pool": "pool", "for_": "test", "tune": "dev", "sentences": 12, "trials": 14}


def generated(seed, count):
    """Pairs whose words have Zipf's frequencies, and two translations each."""
    chance, pairs = random.Random(seed), []
    for _ in range(count):
        words = chance.choices(range(25), [1 / n for n in range(1, 26)], k=chance.randint(5, 12))
        pairs.append(([f"w{n}" for n in words], [f"{chance.choice('aab')}{n}" for n in words]))
    return pairs


POOL, DEV, TEST = generated(1, 70), generated(2, 15), generated(3, 15)


def imported(lab, name, pairs, **options):
    lines = [(" ".join(source), " ".join(target)) for source, target in pairs]
    return import_pairs(lab, name, lines, tokenized=True, **options)


@pytest.fixture
def pooled(lab, monkeypatch):
    monkeypatch.setattr(corpora, "READ_LINES", 25)
    for name, pairs in (("pool", POOL), ("dev", DEV), ("test", TEST)):
        imported(lab, name, pairs)
    return lab


def ranking(lab, name):
    query = "SELECT line, log_score, shard FROM selected WHERE selection = ? ORDER BY rank"
    return rows(lab, query, name)


def plain_coverage(trial, dev=DEV):
    (sources, targets), (wanted, references) = zip(*POOL, strict=True), zip(*dev, strict=True)
    taken = plain.fda(sources, wanted, 3, *(trial[name] for name in NAMES), targets)[:12]
    return plain.coverage([targets[line] for line, _ in taken], references, 2)


@pytest.mark.slow
def test_the_best_trial_selects_as_if_its_parameters_were_typed(pooled, cli):
    command = "select s --pool pool --for test --sentences 12 --tune dev --trials 14"
    printed, search = cli(command).out, pooled.select("s", **TUNED).summary["search"]
    trials, scores = search["trials"], [trial["tcov_2"] for trial in search["trials"]]
    assert (len(trials), search["searched"], search["corpus"]) == (14, NAMES, "dev")
    assert [trials[0][name] for name in NAMES] == [1, 1, 0.5, 0, 1, 1]
    best = trials[search["best_trial"] - 1]
    assert search["best_tcov_2"] == best["tcov_2"] == max(scores) > search["default_tcov_2"]
    for trial in (trials[0], trials[1], best, trials[-1]):
        assert trial["tcov_2"] == pytest.approx(plain_coverage(trial))
    options = printed.partition("Parameters: ")[2].partition("Scores")[0]
    typed = cli(f"select typed --pool pool --for test --sentences 12 --json {options}").json
    assert typed["settings"] == {name: best[name] for name in NAMES} | {"order": 3}
    assert ranking(pooled, "typed") == ranking(pooled, "s")
    assert pooled.why("s", 5) == pooled.why("typed", 5) | {"selection": "s"}
    run = pooled.runs.list()[-2]
    assert (run.parameters["decay"], run.metrics["tuned_decay"]) == ("tuned", best["decay"])
    assert len((pooled.path / f"runs/{run.run}/trials.csv").read_text().splitlines()) == 15
    assert list(pooled.path.glob("work/*")) == []


@pytest.mark.slow
def test_no_pair_of_dev_is_in_the_searched_pool_and_no_test_reference_is_read(pooled):
    imported(pooled, "leaky", [*DEV[:5], *POOL, TEST[0]])
    imported(pooled, "mixed", [*DEV, *TEST[:3]])
    options = TUNED | {"pool": "leaky", "tune": "mixed", "trials": 2}
    search = pooled.select("s", **options).summary["search"]
    assert (search["pool_lines_left_out"], search["dev_lines_left_out"]) == (6, 3)
    for trial in search["trials"]:
        assert trial["tcov_2"] == pytest.approx(plain_coverage(trial))
    imported(pooled, "sample", [*TEST[:3], DEV[0]])
    imported(pooled, "turkish", DEV, langs="en-tr")
    imported(pooled, "words", [(source, target[:1]) for source, target in DEV])
    pooled.corpus.import_("source", langs="en", source=write_lines("source", ["w1 w2"]))
    for wrong, message in (
        ({"tune": "test"}, "reference of 'test', but that is the text to select for"),
        ({"tune": "sample"}, "3 of its 4 lines are in 'test'"),
        ({"tune": "turkish"}, "languages do not fit"),
        ({"tune": "words"}, "target bigrams, which 'words' lacks"),
        ({"tune": "source"}, "'source' has no target side, which --tune needs"),
        ({"pool": "source"}, "'source' has no target side, which --tune needs"),
    ):
        with pytest.raises(LabError, match=message):
            pooled.select("refused", **TUNED | wrong)


@pytest.mark.slow
def test_a_trial_in_shards_is_a_selection_for_dev_without_the_excluded_lines(pooled):
    imported(pooled, "leaky", [*DEV[:5], *POOL, *TEST[:9]])
    options = {"pool": "leaky", "words": 150, "shards": 3, "seed": 7, "exclude_overlap": True}
    tuned = pooled.select("s", for_="test", tune="dev", trials=3, method="parfda", **options)
    trial = dict(tuned.summary["search"]["trials"][-1])
    score = trial.pop("tcov_2")
    pooled.select("for-dev", for_="dev", held_out="test", **options, **trial)
    assert pooled.coverage("for-dev", "dev").summary["tcov"][1] == score


@pytest.mark.slow
def test_a_given_parameter_stays_fixed_even_at_its_default(pooled, cli):
    command = "select s --pool pool --for test --sentences 12 --tune dev --trials 4 --method fda"
    search = cli(f"{command} --decay 0.5 --idf-exponent 9 --json").json["search"]
    assert {(trial["decay"], trial["idf_exponent"]) for trial in search["trials"]} == {(0.5, 9)}
    assert len({trial["sentence_exponent"] for trial in search["trials"]}) == 4
    assert search["trials"][0]["target_decay"] == 0
    assert "decay (0.5 → tuned)" in cli(f"{command} --idf-exponent 9").err
    options = TUNED | {"trials": 4, "method": "fda", "idf_exponent": 9, "decay": 0.5}
    assert pooled.select("s", **options).reused
    table = "[select.s]" + cli("runs export s").out.partition("[select.s]")[2]
    assert "decay = 0.5" in table
    assert "sentence_exponent" not in table
    write("again.toml", table.replace("select.s", "select.again"))
    assert cli("run again.toml").status == 0
    assert pooled.runs.list()[-1].reused_run == pooled.select("s", **options).run


def test_a_copy_of_the_parameters_searches_the_same_ones():
    params = Select("s", **TUNED, decay=0.5, target_decay=0)
    assert dataclasses.replace(params, workers=1).searched == [*NAMES[:2], *NAMES[3:5]]


@pytest.mark.slow
def test_a_stopped_search_resumes_and_depends_on_the_seed_but_not_the_workers(pooled, monkeypatch):
    whole = pooled.select("s", **TUNED, workers=3).summary["search"]
    pooled.corpus.remove("s")
    ranked, rank = [], parfda.Shards.rank
    monkeypatch.setattr(parfda.Shards, "rank", lambda *given: ranked.append(1) or rank(*given))

    def interrupt(task, done, total):
        if (task, done, total) == ("Trying parameters", 11, 14):
            raise KeyboardInterrupt

    with Lab(pooled.path, progress=interrupt) as lab, pytest.raises(KeyboardInterrupt):
        lab.select("s", **TUNED, workers=1)
    assert len(ranked) == 11
    resumed = pooled.select("s", **TUNED, workers=1)
    assert (resumed.summary["search"], len(ranked)) == (whole, 14 + 1)
    other = pooled.select("other", **TUNED | {"trials": 3}, seed=2).summary["search"]
    assert other["trials"][2] != whole["trials"][2]


@pytest.mark.slow
def test_trials_reach_mlflow_while_the_search_runs(pooled):
    def mirrored():
        uri = f"file:{pooled.path}/mlflow/mlflow.db?mode=ro"
        query = "SELECT step, value FROM metrics WHERE key = 'trial_tcov_2' ORDER BY step"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as store:
            return store.execute(query).fetchall()

    early = []

    def look(task, done, total):
        if (task, done) == ("Trying parameters", 1):
            early.extend(wait_for(mirrored))

    with Lab(pooled.path, tracking=True, progress=look) as lab:
        trials = lab.select("s", **TUNED | {"trials": 3}).summary["search"]["trials"]
    expected = [(at, trial["tcov_2"]) for at, trial in enumerate(trials, 1)]
    assert (early, mirrored()) == (expected[:1], expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "random"}, "random has no decay parameters"),
        ({"method": "cross-entropy"}, "cross-entropy has no decay parameters"),
        ({"sentences": None, "all": True}, "needs --words or --sentences"),
        ({"for_": None, "lm_for": "test"}, "cannot go with --lm-for"),
        (dict.fromkeys(NAMES, 1), "nothing to search"),
        ({"tune": None}, "--trials needs --tune"),
    ],
)
def test_options_that_leave_nothing_to_tune(options, message):
    with pytest.raises(ValueError, match=message):
        Select("s", **TUNED | options)
