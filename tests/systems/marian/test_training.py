"""Real Marian, on tiny tasks."""

import os
import signal

import numpy as np
import psutil
import pytest

from copylab import Lab, LabError
from copylab.corpus.grammar import Grammar
from copylab.store import journal
from support import column, finish, import_pairs, rows, start, wait_for, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("marian")]

SMALL = "--dim-emb 16 --dim-rnn 16 --enc-depth 1 --dec-depth 1 --transformer-dim-ffn 16 "
SMALL += "--workspace 64 --mini-batch-fit false --mini-batch 8 --maxi-batch 2 --disp-freq 5u"

UNSEEN_NAMES = """
    FROM output_tokens WHERE should_copy AND regexp_matches(token, '^[A-Z]')
    AND token NOT IN (SELECT token FROM tokens WHERE corpus = 'train')"""


@pytest.fixture
def small(lab):
    grammar = Grammar(seed=3)
    import_pairs(lab, "train", [*grammar.pairs("news", 300), ("", "leer"), ("long " * 200, "lang")])
    import_pairs(lab, "dev", grammar.pairs("news", 4))
    return lab


def test_it_copies_names_that_it_never_saw(trained):
    [(names, share)] = rows(trained, f"SELECT count(*), avg(copied::INTEGER) {UNSEEN_NAMES}")
    assert names > 100
    assert share > 0.8


def test_guided_attention_links_a_copied_name_to_itself(trained):
    query = (
        f"SELECT avg(contains(coalesce(aligned_to, ''), token)::INTEGER) {UNSEEN_NAMES} AND copied"
    )
    assert column(trained, query)[0] > 0.95
    assert column(trained, "SELECT links FROM translations") == ["guided attention"]


def test_the_run_has_curves_and_its_validation_bleu_is_the_real_one(trained_copy):
    lab, system = trained_copy, trained_copy.system.show("tiny")
    curve = "SELECT value FROM metrics WHERE run = ? AND name = ? ORDER BY step"
    loss, bleu = (column(lab, curve, system.run, name) for name in ("loss", "valid_bleu"))
    assert (len(loss), len(bleu)) == (1_500 // 25, 1_500 // 250)
    assert loss[-1] < loss[0] / 5
    assert lab.runs.show(system.run).parameters["guided_alignment"] is True
    lab.translate("tiny", "dev", beam=1)
    score = lab.score("tiny.dev").summary["bleu"]
    assert score > 80
    assert system.summary["best_valid_bleu"] == pytest.approx(score, abs=1)
    assert list((lab.path / "work").iterdir()) == []


def test_mlflow_gets_the_curves_and_the_log(trained_copy):
    from mlflow import MlflowClient

    trained_copy.runs.sync()
    run = trained_copy.runs.show(trained_copy.system.show("tiny").run).mlflow_run_id
    client = MlflowClient(f"sqlite:///{trained_copy.path}/mlflow/mlflow.db")
    steps = sorted(point.step for point in client.get_metric_history(run, "valid_bleu"))
    assert steps == list(range(250, 1_501, 250))
    assert "marian.log" in [artifact.path for artifact in client.list_artifacts(run)]


def test_fine_tuning_starts_from_the_system_and_leaves_it_alone(trained_copy):
    lab = trained_copy
    before = (lab.system.folder("tiny") / "model.npz").read_bytes()
    lab.select("near", pool="train", for_="test", sentences=300)
    tuned = lab.system.train("tuned", train="near", dev="dev", init="tiny", updates=25)
    assert tuned.summary["best_valid_bleu"] > 70
    assert (lab.system.folder("tiny") / "model.npz").read_bytes() == before
    assert (lab.system.folder("tuned") / "model.npz").read_bytes() != before
    lab.translate("tuned", "test")
    assert [lab.score(name).summary["transductive"] for name in ("tuned.test", "out")] == [
        True,
        False,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "architecture", "links"),
    [
        ("cpu", "transformer", "guided attention"),
        ("transformer-base", "transformer", "guided attention"),
        ("rnn", "s2s", "raw attention"),
    ],
)
def test_every_preset_trains_and_translates(small, preset, architecture, links):
    summary = small.system.train(
        "s", train="train", dev="dev", preset=preset, updates=10, marian_options=SMALL
    ).summary
    assert (summary["architecture"], summary["links"], summary["updates"]) == (
        architecture,
        links,
        10,
    )
    assert [summary[f"pairs_{fate}"] for fate in ("used", "empty", "too_long")] == [300, 1, 1]
    assert (
        np.load(small.system.folder("s") / "model.npz")[
            "Wemb" if links[0] == "g" else "encoder_Wemb"
        ].shape[1]
        == 16
    )
    assert small.translate("s", "dev").lines == 4


@pytest.mark.slow
def test_training_stops_early_when_validation_stalls(small):
    options = (
        f"{SMALL} --learn-rate 0 --valid-freq 5u --early-stopping 2 --valid-metrics ce-mean-words"
    )
    summary = small.system.train(
        "s", train="train", dev="dev", guided_alignment=False, marian_options=options
    ).summary
    assert (summary["best_update"], summary["updates"]) == (5, 15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"marian_options": "--no-such-flag"}, "not expected: --no-such-flag"),
        ({"marian_options": "--type no-such-model"}, "Unknown model type: no-such-model"),
        ({"devices": "63"}, "--devices"),
    ],
)
def test_a_crash_gives_its_cause_its_log_and_a_failed_run(small, choices, cause):
    with pytest.raises(LabError, match=cause) as failure:
        small.system.train("s", train="train", dev="dev", guided_alignment=False, **choices)
    run = small.runs.list()[-1]
    log = small.runs.folder(run.run) / "marian.log"
    assert (run.status, run.error) == ("failed", str(failure.value))
    assert str(log) in run.error
    assert "Error" in log.read_text()
    assert small.system.list() == list((small.path / "work").iterdir()) == []


@pytest.mark.slow
def test_loss_is_streamed_and_the_same_command_resumes_after_ctrl_c(small):
    command = "system train s --train train --dev dev --preset tiny --updates 250 --workers 1"
    process = start(*command.split(), "--no-guided-alignment")
    wait_for(lambda: column(small, "SELECT value FROM metrics WHERE name = 'loss'"))
    os.killpg(process.pid, signal.SIGINT)
    stopped = finish(process)
    assert (stopped.status, small.runs.list()[-1].status) == (130, "interrupted")
    assert "will resume" in stopped.err
    resumed = finish(start(*command.split(), "--no-guided-alignment", "--json"))
    assert "Resuming" in resumed.err
    query = "SELECT step FROM metrics WHERE run = ? AND name = 'loss' ORDER BY step"
    assert column(small, query, resumed.json["run"]) == list(range(25, 251, 25))
    log = (small.runs.folder(resumed.json["run"]) / "marian.log").read_text()
    assert log.count("Up. 25 : Sen.") == 1


@pytest.mark.slow
def test_a_training_that_ends_unpublished_is_not_lost(small, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    choices = {"train": "train", "dev": "dev", "preset": "tiny", "updates": 25}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(journal, "publish", interrupt)
        small.system.train("s", **choices, guided_alignment=False)
    [best] = small.path.glob("work/training-*/model.npz.best-ce-mean-words.npz")
    model = best.read_bytes()
    summary = small.system.train("s", **choices, guided_alignment=False).summary
    assert (summary["updates"], summary["best_update"]) == (25, 25)
    assert (small.system.folder("s") / "model.npz").read_bytes() == model


@pytest.mark.slow
def test_after_a_kill_a_worse_model_does_not_displace_the_best(small):
    """The learning rate rises until it wrecks the model, so the first validation is the best."""
    options = "--lr-warmup 300 --learn-rate 3 --valid-freq 150u --save-freq 150u --dim-emb 16"
    choices = {"train": "train", "dev": "dev", "preset": "tiny", "updates": 300, "workers": 1}
    choices |= {"guided_alignment": False, "marian_options": options}
    kept = []

    def kill_after_validation(task, done, total):
        if task == "Training" and done == 175 and not kept:
            [best] = small.path.glob("work/training-*/model.npz.best-ce-mean-words.npz")
            kept.append(best.read_bytes())
            for marian in psutil.Process().children():
                if "pymarian" in marian.cmdline() or "marian" in marian.name():
                    marian.kill()

    with pytest.raises(LabError, match="SIGKILL"):
        Lab(small.path, progress=kill_after_validation).system.train("s", **choices)
    result = small.system.train("s", **choices)
    query = "SELECT value FROM metrics WHERE run = ? AND name = 'valid_loss' ORDER BY step"
    first, second = column(small, query, result.run)
    assert result.summary["best_valid_loss"] == first < second
    assert (small.system.folder("s") / "model.npz").read_bytes() == kept[0]


@pytest.mark.slow
def test_a_file_that_a_flag_names_counts_by_its_content(small):
    options = f"{SMALL} --embedding-vectors vectors vectors"
    choices = {"train": "train", "dev": "dev", "updates": 5, "guided_alignment": False}
    for name, value in (("a", "0"), ("b", "1")):
        write("vectors", "1 16\n2" + f" {value}" * 16 + "\n")
        assert not small.system.train(name, **choices, marian_options=options).reused
