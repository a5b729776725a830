"""Models that were trained without copylab, against the pipelines that they were made with."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sentencepiece

from copylab import LabError
from copylab.corpus.grammar import Grammar
from copylab.systems.marian import program
from support import column, import_pairs, write, write_lines

TRAINING = """--type transformer --dim-emb 32 --enc-depth 1 --dec-depth 1 --transformer-heads 2
    --transformer-dim-ffn 64 --tied-embeddings-all --learn-rate 0.005 --lr-warmup 50 --after 300u
    --mini-batch 32 --workspace 128 --cpu-threads 1 --seed 1 --quiet --model model.npz"""
DECODING = "-c model.npz.decoder.yml -b 6 -n 0.6 --mini-batch 1 --cpu-threads 1 --quiet"
OUTPUTS = "SELECT output FROM outputs WHERE translation = ? ORDER BY line"

PAIRS = [(f'"{en}" Ben\'s', f'"{de}" Bens') for en, de in Grammar(seed=5).pairs("trade", 1_000)]


def shell(folder, *lines):
    functions = f"""set -e; PATH={Path(sys.executable).parent}:$PATH
        train() {{ {" ".join(program.command("train"))} {" ".join(TRAINING.split())} "$@"; }}
        decode() {{ {" ".join(program.command("decode"))} {DECODING}; }}"""
    script = "\n".join([functions, *lines])
    return subprocess.check_output(["bash", "-c", script], cwd=folder, text=True).splitlines()


def workplace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    write_lines(folder / "en", (en for en, _ in PAIRS))
    write_lines(folder / "de", (de for _, de in PAIRS))
    return folder


@pytest.fixture(scope="module")
def with_bpe(marian, tmp_path_factory):
    """Its folder, and its output for the first lines through sacremoses and subword-nmt."""
    folder = workplace(tmp_path_factory)
    return folder, shell(
        folder,
        "for l in en de; do sacremoses -q -l $l tokenize < $l > $l.tok",
        "  sacremoses -q train-truecase -m $l.model < $l.tok",
        "  sacremoses -q truecase -m $l.model < $l.tok > $l.true; done",
        "cat en.true de.true | subword-nmt learn-bpe -s 150 -o codes 2> /dev/null",
        "for l in en de; do subword-nmt apply-bpe -c codes < $l.true > $l.bpe; done",
        "train --train-sets en.bpe de.bpe --vocabs vocab.yml vocab.yml",
        "head -n 8 en.bpe | decode | sed -E 's/@@( |$)//g' | sacremoses -q detruecase |",
        "  sacremoses -q -l de detokenize",
    )


@pytest.fixture(scope="module")
def with_sentencepiece(marian, tmp_path_factory):
    """Its folder, and Marian's own output for the first lines."""
    folder = workplace(tmp_path_factory)
    training = "train --train-sets en de --vocabs v.spm v.spm --dim-vocabs 150 150 2> /dev/null"
    return folder, shell(folder, training, "head -n 8 en | decode")


def translated(lab, system):
    import_pairs(lab, "test", PAIRS[:8])
    lab.translate(system, "test", name="out", marian_options="--mini-batch 1", workers=1)
    return column(lab, OUTPUTS, "out")


@pytest.mark.slow
def test_bpe_truecaser_and_moses_escapes(lab, cli, with_bpe):
    folder, expected = with_bpe
    shutil.copytree(folder, "given")
    options = "--marian given/model.npz.decoder.yml --bpe given/codes --truecaser given/en.model"
    outcome = cli(*f"system add old --langs en-de {options}".split(), "--trial", PAIRS[0][0])
    assert "Moses tokens, Moses escapes, truecasing, BPE" in outcome.out
    assert expected[0] in outcome.out
    shutil.rmtree("given")
    assert translated(lab, "old") == expected
    with pytest.raises(LabError, match="--target-truecaser"):
        lab.system.train("tuned", train="test", dev="test", init="old")


@pytest.mark.slow
def test_a_sentencepiece_vocabulary_translates_and_can_be_fine_tuned(lab, with_sentencepiece):
    folder, expected = with_sentencepiece
    added = lab.system.add("old", langs="en-de", marian=folder / "model.npz.decoder.yml")
    assert added.summary["preprocessing"] == ["SentencePiece"]
    assert translated(lab, "old") == expected
    assert column(lab, "SELECT DISTINCT links FROM systems") == ["raw attention"]
    tuned = lab.system.train("tuned", train="test", dev="test", init="old", updates=20).summary
    assert tuned["links"] == "guided attention"
    assert tuned["best_valid_loss"] < 2


@pytest.mark.slow
def test_the_layout_of_opus_mt(lab, with_sentencepiece):
    folder, expected = with_sentencepiece
    model = sentencepiece.SentencePieceProcessor(model_file=str(folder / "v.spm"))
    entries = (json.dumps(model.id_to_piece(n), ensure_ascii=False) for n in range(len(model)))
    write_lines("opus.vocab.yml", (f"{entry}: {n}" for n, entry in enumerate(entries)))
    shutil.copy(folder / "model.npz", "opus.npz")
    config = write(
        "decoder.yml",
        "relative-paths: true\nmodels: [opus.npz]\nvocabs: [opus.vocab.yml, opus.vocab.yml]\n"
        "beam-size: 2\ndevices: [3]\n",
    )
    with pytest.raises(LabError, match="Give --sentencepiece"):
        lab.system.add("opus", langs="en-de", marian=config)
    shutil.copy(folder / "v.spm", "source.spm")
    lab.system.add("opus", langs="en-de", marian=config)
    assert translated(lab, "opus") == expected


@pytest.mark.slow
def test_a_wrong_set_up_is_seen_at_once(lab, with_bpe, caplog):
    config = with_bpe[0] / "model.npz.decoder.yml"
    with pytest.raises(LabError, match="Give --bpe"):
        lab.system.add("old", langs="en-de", marian=config)
    assert list((lab.path / "systems").iterdir()) == []
    added = lab.system.add(
        "old", langs="en-de", marian=config, bpe=with_bpe[0] / "codes", escape=False, trial='"new"'
    )
    assert added.summary["trial"]["unknown"] == ['"', '"']
    assert "does not know 2 of the trial's" in caplog.text


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (b"PK\x03\x04\x00\xff", "not a decoder configuration"),
        ("model: model.npz\n", "not a decoder configuration"),
        ("models: [gone.npz]\nvocabs: [a, b]\n", "names gone.npz"),
    ],
)
def test_an_unusable_configuration(lab, config, message):
    with pytest.raises(LabError, match=message):
        lab.system.add("old", langs="en-de", marian=write("config.yml", config))
