import os
from importlib import util
from pathlib import Path

import pytest
from sentencepiece import SentencePieceProcessor

from copylab import LabError
from support import column, import_pairs, rows

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(util.find_spec, ("transformers", "ctranslate2", "torch"))),
        reason="needs the extra copylab[hf]",
    ),
]

SOURCES = ["The house is wonderful.", "", "Mrs Keller lives in Berlin.", "a </s> b " + "long " * 30]


@pytest.fixture(scope="module")
def folder():
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(
            "google-t5/t5-small", allow_patterns=["*.json", "*.safetensors", "*.model"]
        )
    except OSError as error:
        if os.environ.get("COPYLAB_TEST_DATA"):
            raise
        pytest.skip(f"needs google-t5/t5-small: {error}")


@pytest.mark.slow
def test_t5_translates_and_is_probed(planted, folder):
    system = planted.system.add("t5", langs="en-de", hf="google-t5/t5-small")
    assert system.summary["prefix"] == "translate English to German: "
    assert len(system.summary["revision"]) == 40
    import_pairs(planted, "c", [(source,) for source in SOURCES])
    planted.translate("t5", "c", name="out", max_length=20)
    found = rows(planted, "SELECT output, cropped FROM outputs ORDER BY line")
    # The first is the example in the model's documentation.
    assert found[:3] == [
        ("Das Haus ist wunderbar.", False),
        ("", False),
        ("Frau Keller lebt in Berlin.", False),
    ]
    assert found[3][1]
    assert planted.sql("FROM attention") == []
    assert planted.copies.audit("out").summary["slices"]["subwords"]

    summary = planted.probe.casing("p", system="t5", train="train", test="test", budget=30).summary
    assert summary["links"] == "aligner"
    assert summary["casings"][1]["share"] > 0.7
    pieces = SentencePieceProcessor(str(Path(folder, "spiece.model")))
    for word, subwords in rows(planted, "SELECT word, subwords FROM probe_outcomes"):
        assert subwords == len(pieces.encode(word))


@pytest.mark.slow
def test_a_folder_with_language_codes(lab):
    """An NLLB model of random weights, whose output must be what transformers itself gives."""
    import torch
    import transformers

    words = ["<s>", "<pad>", "</s>", "<unk>", "▁", *"abcdefgh"]
    tokenizer = transformers.NllbTokenizer(
        vocab={word: n for n, word in enumerate(words)}, merges=[]
    )
    sizes = {
        f"{side}_{part}": n
        for side in ("encoder", "decoder")
        for part, n in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    torch.manual_seed(1)
    config = transformers.M2M100Config(vocab_size=len(tokenizer), d_model=16, init_std=1.0, **sizes)
    model = transformers.M2M100ForConditionalGeneration(config).eval()
    with torch.no_grad():
        model.get_input_embeddings().weight[len(words) :] *= 0.1  # so that it writes no codes
    model.save_pretrained("nllb")
    tokenizer.save_pretrained("nllb")

    summary = lab.system.add(
        "s", langs="tr-de", hf="nllb", runtime="transformers", trial="a"
    ).summary
    assert (summary["source_code"], summary["target_token"]) == ("tur_Latn", "deu_Latn")
    import_pairs(lab, "c", [("bad face",)], langs="tr-de")
    lab.translate("s", "c", beam=1)
    tokenizer.src_lang = "tur_Latn"
    first = tokenizer.convert_tokens_to_ids("deu_Latn")
    ids = model.generate(
        **tokenizer("bad face", return_tensors="pt"), forced_bos_token_id=first, max_new_tokens=10
    )
    expected = " ".join(tokenizer.decode(ids[0], skip_special_tokens=True).split())
    assert len(expected) > 3
    assert column(lab, "SELECT output FROM outputs")[0].startswith(expected)


@pytest.mark.slow
def test_a_folder_without_a_model_is_refused(lab, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(LabError, match="Cannot load 'empty'"):
        lab.system.add("s", langs="en-de", hf="empty")
