import math
import os
import random
import signal
from collections import Counter

import pytest
import sacrebleu

import plain
from copylab import LabError
from copylab.store import corpora
from support import column, finish, import_pairs, pairs_of, rows, start, wait_for, write_lines

RANKED = "SELECT line - 1, log_score FROM selected WHERE selection = ? ORDER BY rank"


def generated(seed, count, words="abcdefghij"):
    chance = random.Random(seed)
    return [chance.choices(words, k=chance.randint(4, 8)) for _ in range(count)]


POOL, TARGETS, TEST, REFERENCES = (
    generated(1, 60),
    generated(2, 60, "klmnoK"),
    generated(3, 6),
    generated(4, 6, "klmnop"),
)


def imported(lab, name, source, target):
    return import_pairs(
        lab, name, zip(map(" ".join, source), map(" ".join, target), strict=True), tokenized=True
    )


def monolingual(lab, name, lines, language="de"):
    file = write_lines(name, map(" ".join, lines))
    return lab.corpus.import_(name, langs=language, source=file, tokenized=True)


@pytest.fixture
def pooled(lab, monkeypatch):
    monkeypatch.setattr(corpora, "READ_LINES", 25)
    imported(lab, "pool", POOL, TARGETS)
    imported(lab, "test", TEST, REFERENCES)
    return lab


def assert_ranked(lab, name, expected):
    found = rows(lab, RANKED, name)
    assert [line for line, _ in found] == [line for line, _ in expected]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected])


@pytest.mark.slow
def test_the_default_is_parfda_with_target_decay(pooled):
    summary = pooled.select("s", pool="pool", for_="test", all=True).summary
    assert (summary["method"], summary["shards"]) == ("parfda", 1)
    assert_ranked(pooled, "s", plain.fda(POOL, TEST, 3, 1, 1, 0.5, 0, 1, 1, TARGETS))
    pooled.select("exact", pool="pool", for_="test", all=True, method="fda")
    assert_ranked(pooled, "exact", plain.fda(POOL, TEST, 3, 1, 1, 0.5, 0, 1))


@pytest.mark.slow
def test_shards_depend_on_the_seed_and_never_on_the_workers(pooled):
    def selected(name, **options):
        pooled.select(name, pool="pool", for_="test", sentences=20, shards=3, **options)
        return rows(
            pooled,
            "SELECT line, log_score, shard FROM selected WHERE selection = ? ORDER BY rank",
            name,
        )

    alone = selected("s", workers=1)
    pooled.corpus.remove("s")
    assert selected("s", workers=3) == alone != selected("other", seed=2)
    assert sorted(Counter(shard for *_, shard in alone).values()) == [6, 7, 7]
    assert [score for _, score, _ in alone] == sorted(
        (score for _, score, _ in alone), reverse=True
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{"method": "fda", "decay_exponent": 1.5}, {"shards": 2, "decay": 1e-120}]
)
def test_the_features_that_paid_add_up_to_the_score(pooled, cli, options):
    pooled.select("s", pool="pool", for_="test", sentences=40, **options)
    in_pool = Counter(" ".join(gram) for line in POOL for gram in plain.ngrams(line, 3))
    for rank in (1, 17, 40):
        found = pooled.why("s", rank)
        assert found["log_source_score"] + (found["log_target_factor"] or 0) == pytest.approx(
            found["log_score"]
        )
        query = "SELECT line FROM selected WHERE rank < ? AND shard = ?"
        before = (POOL[line - 1] for line in column(pooled, query, rank, found["shard"]))
        taken = Counter(" ".join(gram) for line in before for gram in plain.ngrams(line, 3))
        for row in found["features"]:
            assert (row["in_pool"], row["taken_before"]) == (
                in_pool[row["feature"]],
                taken[row["feature"]],
            )
        assert sum(row["share"] for row in found["features"]) == pytest.approx(1)
    assert cli("why s --json --line", found["line"]).json == found
    assert f"Rank 40 of s: line {found['line']} of the pool" in cli("why s 40 --top 2").out
    assert "no rank 41" in cli("why s 41").err
    assert cli("why s").status == 2


@pytest.mark.slow
def test_held_out_sentences_are_reported_and_can_be_excluded(pooled, cli):
    imported(pooled, "leaky", [TEST[2], *POOL, TEST[2], POOL[0]], [["k"], *TARGETS, ["l"], ["m"]])
    imported(pooled, "dev", [["x"], POOL[0]], [["y"], ["z"]])
    printed = cli("select s --pool leaky --for test --held-out dev --sentences 1").out
    assert "1 sentence of test, in 2 lines. 1 of those is selected" in printed
    assert "1 sentence of dev, in 2 lines. None is selected" in printed
    query = "SELECT line, held_out, held_out_line, rank FROM overlap ORDER BY line"
    assert rows(pooled, query) == [
        (1, "test", 3, 1), (2, "dev", 2, None), (62, "test", 3, None), (63, "dev", 2, None),
    ]  # fmt: skip
    for method in ("parfda", "cross-entropy", "random"):
        options = {"for_": "test", "held_out": "dev", "all": True, "method": method}
        pooled.select(method, pool="leaky", exclude_overlap=True, **options)
        assert sorted(line for line, _ in rows(pooled, RANKED, method)) == list(range(2, 61))
    expected = plain.fda(POOL[1:], TEST, 3, 1, 1, 0.5, 0, 1, 1, TARGETS[1:])
    assert_ranked(pooled, "parfda", [(line + 2, score) for line, score in expected])
    assert not pooled.coverage("random", "test").summary["transductive"]
    assert not pooled.coverage("parfda", "dev").summary["transductive"]


@pytest.mark.slow
def test_other_tokens_hide_no_held_out_sentence_and_parfda_takes_no_empty_target(pooled):
    imported(pooled, "odd", [["".join(TEST[2])], TEST[2][::-1], POOL[0]], [["k"], [], ["l"]])
    pooled.select("s", pool="odd", for_="test", all=True)
    assert rows(pooled, "SELECT line, held_out_line FROM overlap") == [(1, 3)]
    assert [line for line, _ in rows(pooled, RANKED, "s")] == [2]


@pytest.mark.slow
def test_language_model_data_is_selected_for_the_training_datas_target(pooled):
    text = generated(5, 50, "klmnoq")
    monolingual(pooled, "text", text)
    pooled.select("train", pool="pool", for_="test", sentences=5)
    targets = [target.split() for _, target in pairs_of(pooled, "train")]
    assert pooled.select("lm", pool="text", lm_for="train", sentences=9).summary["transductive"]
    assert_ranked(pooled, "lm", plain.fda(text, targets, 2, 1, 1, 0.5, 0, 1)[:9])
    assert pooled.corpus.merge("both", ["lm", "train"], language="de").langs == "de"
    assert [source.split() for source, _ in pairs_of(pooled, "both")][9:] == targets
    measured = pooled.coverage("both", "test").summary
    assert (measured["scov"], measured["transductive"]) == (None, True)
    assert pooled.coverage("lm", "train").summary["transductive"]
    for options, message in (
        ({"pool": "text", "for_": "test"}, "reference must not be read.*--lm-for"),
        ({"pool": "text", "lm_for": "test"}, "'test' is a test set"),
        ({"pool": "pool", "lm_for": "train"}, "needs a monolingual pool"),
    ):
        with pytest.raises(LabError, match=message):
            pooled.select("refused", all=True, **options)


@pytest.mark.slow
def test_cross_entropy_difference_finds_the_wanted_domain(lab):
    lines = generated(6, 200, "abcdex")[:30] + generated(7, 170, "stuvwx")
    monolingual(lab, "pool", lines, "en")
    monolingual(lab, "test", generated(8, 40, "abcdex"), "en")
    lab.select("s", pool="pool", for_="test", method="cross-entropy", sentences=30)
    assert sorted(line for line, _ in rows(lab, RANKED, "s")) == list(range(30))
    with pytest.raises(LabError, match="no features"):
        lab.why("s", 1)


@pytest.mark.parametrize(
    "options",
    [
        "--for test --method fda --shards 2",
        "--for test --method cross-entropy --target-decay 1",
        "--method random --exclude-overlap",
        "--for test --lm-for pool",
        "",
    ],
)
def test_options_that_do_not_go_together(cli, lab, options):
    assert cli(f"select s --pool pool --all {options}").status == 2


@pytest.mark.slow
def test_uncovered_ngrams_and_coverage_by_tokens(pooled, cli):
    pooled.select("s", pool="pool", for_="test", sentences=4)
    held = {g for _, target in pairs_of(pooled, "s") for g in plain.ngrams(target.split(), 2)}
    wanted = Counter(g for line in REFERENCES for g in plain.ngrams(line, 2) if len(g) == 2)
    lacking = {" ".join(gram): count for gram, count in wanted.items() if gram not in held}
    listed = cli("uncovered s test --side target --order 2 --limit 999 --json").json
    assert [tuple(row.values()) for row in listed] == sorted(
        lacking.items(), key=lambda p: (-p[1], p[0])
    )
    query = "SELECT ngram, occurrences FROM uncovered WHERE (train, side, n) = ('s', 'target', 2)"
    assert dict(rows(pooled, query)) == lacking
    by_tokens = cli("coverage s test --json").json["tcov_by_tokens"]
    assert by_tokens[1] == pytest.approx(1 - sum(lacking.values()) / wanted.total())


@pytest.mark.slow
def test_selections_are_compared_in_tables_and_figures_with_bounds(pooled, cli):
    outputs = [" ".join(line[:-1]).upper() + " new" for line in REFERENCES]
    pooled.translation.import_("test", write_lines("out", outputs), tokenized=True)
    pooled.select("s", pool="pool", for_="test", sentences=4)
    printed = cli("coverage s pool test --bounds").out
    measured = cli("coverage s pool test --bounds --json").json
    assert all(text in printed for text in ("TCOV 2", "a heuristic", "Transductive", "out"))
    references = [[" ".join(line) for line in REFERENCES]]
    theirs = sacrebleu.corpus_bleu(outputs, references, lowercase=True, tokenize="none").score
    assert measured[1]["systems"] == [{"translation": "out", "bleu": pytest.approx(theirs)}]
    lowered = [[word.lower() for word in line] for line in TARGETS]
    tcov = [plain.coverage(lowered, REFERENCES, n) for n in range(1, 6)]
    found = {(b["basis"], b["orders"], b["n"]): b["tcov"] for b in measured[1]["bounds"]}
    assert [found["types", "each", n] for n in range(1, 6)] == pytest.approx(tcov)
    assert found["types", "up to", 2] == pytest.approx(math.sqrt(tcov[0] * tcov[1]))
    folder = pooled.report(*(one["run"] for one in measured), output="report").parent
    made = {path.name for path in folder.iterdir()}
    assert {"tcov-by-budget.pdf", "bounds-2.png", "training-data.tex", "coverage.csv"} <= made


@pytest.mark.slow
def test_ctrl_c_ends_the_threads_of_a_selection(lab):
    imported(lab, "pool", [["a", "b"]] * 100_000, [["c"]] * 100_000)
    process = start("select", "s", "--pool", "pool", "--for", "pool", "--all", "--shards", 2)
    wait_for(lambda: list(lab.path.glob("work/run-2/1.features")))
    os.killpg(process.pid, signal.SIGINT)
    assert finish(process).status == 130
    assert lab.runs.list()[-1].status == "interrupted"
    assert list(lab.path.glob("work/*")) == []
