"""The parts of the Marian engine that need no Marian."""

import pytest

from copylab import LabError, UsageError
from copylab.systems.marian import logs, options, program, recipe, vocabulary
from copylab.systems.marian.system import parse_output
from copylab_schemas.params.systems import TrainSystem
from support import write


def plan(**choices):
    return recipe.plan(TrainSystem("s", train="t", dev="d", **choices), ("en", "de"), None)


def test_users_flags_override_the_presets_and_none_is_given_twice():
    planned = plan(
        marian_options="-l 0.5 --dim-emb=32 --after-epochs 2 --workspace -2000 --log 'a b'"
    )
    flags = options.to_flags(planned.options)
    names = [flag for flag in flags if flag.startswith("--")]
    assert len(names) == len(set(names))
    assert "--after" not in names
    given = [planned.options[name] for name in ("learn-rate", "dim-emb", "workspace", "log")]
    assert given == [["0.5"], ["32"], ["-2000"], ["a b"]]


@pytest.mark.parametrize(
    ("choices", "guided"),
    [
        ({}, True),
        ({"preset": "transformer-base"}, True),
        ({"preset": "rnn"}, False),
        ({"marian_options": "--type s2s"}, False),
        ({"guided_alignment": False}, False),
    ],
)
def test_transformers_get_guided_alignment_by_default(choices, guided):
    assert plan(**choices).guided is guided


@pytest.mark.parametrize(
    "text", ["-m other.npz", "--quiet", "-c c.yml", "oops", "--a 'b", "--max-length x"]
)
def test_flags_that_cannot_work_are_refused(text):
    with pytest.raises(UsageError, match="--marian-options"):
        plan(marian_options=text)


@pytest.mark.parametrize(
    ("line", "parsed"),
    [
        (
            "[2026-01-01 10:00:00] Ep. 2 : Up. 50 : Sen. 1,896 : Cost 4.5 : Time 0.78s : "
            "20987.95 words/s : gNorm 0.92 : L.r. 2.0000e-03",
            (50, {"epoch": 2, "loss": 4.5, "words_per_second": 20987.95, "learning_rate": 0.002}),
        ),
        (
            "[2026-01-01 10:00:00] [valid] Ep. 1 : Up. 20 : bleu : 1e-05 : stalled 1 times",
            (20, {"valid_subword_bleu": 1e-5}),
        ),
        ("[2026-01-01 10:00:00] Training started", None),
    ],
)
def test_log_lines(line, parsed):
    assert logs.parse(line) == parsed


def test_an_output_may_hold_the_separator_or_lack_its_end():
    subwords, weights = parse_output("a ||| b ||| 1,0 0,1 1,0 0,1\n", columns=2)
    assert (subwords, weights.shape) == (["a", "|||", "b"], (4, 2))
    assert parse_output("a ||| 1,0\n", columns=2)[1].tolist() == [[1, 0], [0, 0]]
    with pytest.raises(ValueError, match="3 rows of attention for 1"):
        parse_output("a ||| 1,0 1,0 1,0\n", columns=2)


def test_vocabulary_entries_stay_text():
    file = write("vocab.yml", "</s>: 0\nno: 1\non: 2\nnull: 3\n'007': 4\n")
    assert vocabulary.read(file) == {"</s>", "no", "on", "null", "007"}


def test_the_users_own_build_comes_first(monkeypatch, tmp_path):
    monkeypatch.setenv("COPYLAB_MARIAN", str(tmp_path))
    with pytest.raises(LabError, match="has no marian-decoder"):
        program.command("decode")
    write("marian-decoder", "#!/bin/sh\necho v1.12.0 >&2\n").chmod(0o755)
    assert program.command("decode") == [str(tmp_path / "marian-decoder")]
    assert program.version("decode") == "v1.12.0"


def test_two_limits_are_refused():
    with pytest.raises(UsageError, match="--updates or"):
        plan(updates=5, marian_options="--after 2e")
