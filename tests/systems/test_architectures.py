"""Each Hugging Face architecture, against what transformers' own `generate` writes."""

import json
from pathlib import Path
from tempfile import mkdtemp

import pytest

from copylab import LabError
from copylab.model.pairs import Segment
from copylab.systems.huggingface import system, worker
from copylab.systems.huggingface.folder import traits
from copylab.systems.huggingface.system import HuggingFaceSystem
from copylab.systems.interface import Decoding, Resources
from copylab_schemas.params.systems import AddSystem
from support import import_pairs, rows

pytestmark = pytest.mark.slow

SOURCES = ["bad face", "a cab had fed a deaf hag"]
LONG = " ".join(["bad cafe"] * 20)
RUNTIMES = ["ctranslate2", "transformers"]
GREEDY, RESOURCES = Decoding(beam=1), Resources(Path(), Path("log"), 1)


@pytest.fixture
def models(monkeypatch):
    """A worker takes seconds to import transformers, so these tests run it in their process."""

    def answers(task, request, *_):
        found = []
        worker.work(task, json.dumps(request), found.append)
        yield from found

    monkeypatch.setattr(system, "_answers", answers)
    pytest.importorskip("ctranslate2", reason="needs the extra copylab[hf]")
    return pytest.importorskip("systems.small_models", reason="needs the extra copylab[hf]")


def add(runtime="ctranslate2", langs="en-de", **options):
    params = AddSystem(
        "s", langs=langs, hf="model", runtime=runtime, precision="float32", **options
    )
    folder = Path(mkdtemp(dir="."))
    facts = HuggingFaceSystem.plan_addition(params, params.languages).write(folder, RESOURCES)
    return HuggingFaceSystem(folder), facts


def translated(added, sources=SOURCES, decoding=GREEDY):
    segments = [Segment(text, text.split()) for text in sources]
    return list(added.translate(segments, decoding, RESOURCES))


def generated(model, tokenizer, text, positions=128, **options):
    inputs = tokenizer(text, return_tensors="pt", truncation=True, max_length=positions)
    length = min(3 * inputs["input_ids"].shape[1] + 11, positions)
    [ids] = model.generate(**inputs, max_length=length, num_beams=1, **options).tolist()
    if getattr(tokenizer, "separate_vocabs", False):  # its `decode` takes some ids for the source's
        return "".join(tokenizer.decoder[one] for one in ids[1:])
    return " ".join(tokenizer.decode(ids, skip_special_tokens=True).split())


def assert_as_generated(outputs, built, sources=SOURCES, **options):
    """The runtimes differ by a subword or two in where they stop a model that never ends."""
    for output, source in zip(outputs, sources, strict=True):
        text = generated(*built, source, **options)
        assert len(text) > 8
        assert output.text[: len(text) - 4] == text[:-4]
        assert abs(len(output.text) - len(text)) <= 4


def forcing(built, token):
    return {"forced_bos_token_id": built[1].convert_tokens_to_ids(token)} if token else {}


@pytest.mark.parametrize(
    ("runtime", "letters", "run_by"),
    [
        ("ctranslate2", "STUVWXYZ", "ctranslate2"),
        ("transformers", "STUVWXYZ", "transformers"),
        ("ctranslate2", "NOPQRSTUVWXYZ", "transformers"),
    ],
)
def test_marian_with_separate_vocabularies(models, runtime, letters, run_by):
    built = models.marian(target=letters)
    added, facts = add(runtime)
    assert facts["runtime"] == run_by
    assert traits(Path("model"), runtime)["separate_vocabs"]
    assert_as_generated(translated(added), built)
    assert added.revision(GREEDY) == 2


def test_a_fine_tuned_marian_starts_from_its_own_embedding(models):
    models.marian()
    assert traits(Path("model"), "ctranslate2") == {}
    built = models.marian(tuned=True)
    assert traits(Path("model"), "ctranslate2") == {"start_embedding": True}
    assert traits(Path("model"), "transformers") == {}
    added, facts = add()
    assert facts["runtime"] == "ctranslate2"
    assert_as_generated(translated(added), built)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("architecture", ["marian", "mbart", "nllb"])
def test_a_line_longer_than_the_models_positions(models, caplog, runtime, architecture):
    built = getattr(models, architecture)(positions=32)
    added, facts = add(runtime)
    assert (facts["runtime"], added.positions) == (runtime, 32)
    sources = [SOURCES[0], LONG]
    outputs = translated(added, sources)
    assert [output.cropped for output in outputs] == [False, True]
    assert len(outputs[1].subwords[0].pieces) == (31 if architecture == "marian" else 30)
    options = forcing(built, facts["target_token"])
    assert_as_generated(outputs, built, sources, positions=32, **options)
    assert translated(added, [LONG], Decoding(beam=2))[0].cropped
    if architecture != "mbart":
        assert "reached the model's limit of 32 subwords" in caplog.text
        assert added.revision(GREEDY) == 1  # so the translations of earlier releases are reused


def test_fsmt(models, caplog):
    built = models.fsmt(positions=40)
    with pytest.raises(LabError, match="translates en-de, not de-en"):
        add(langs="de-en")
    added, facts = add(langs="en_US-de_DE")
    assert (facts["runtime"], facts["source_code"]) == ("transformers", None)
    assert "transformers will run it" in caplog.text
    outputs = translated(added, [*SOURCES, LONG])
    assert outputs[0].subwords[0].pieces == ["b", "a", "d</w>", "f", "a", "c", "e</w>"]
    assert "".join(outputs[0].subwords[0].surfaces) == "badface"
    assert_as_generated(outputs, built, [*SOURCES, LONG], positions=40)
    assert [output.cropped for output in outputs] == [False, False, True]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_mbart_25_starts_with_the_code(models, runtime):
    built = models.mbart(languages=25)
    added, facts = add(runtime, "en-ro")
    assert facts["target_token"] == "ro_RO"
    start = built[1].convert_tokens_to_ids("ro_RO")
    assert_as_generated(translated(added), built, decoder_start_token_id=start)
    assert added.revision(GREEDY) == (2 if runtime == "transformers" else 1)


def test_m2m100(models):
    built = models.m2m100()
    with pytest.raises(LabError, match=r"no language code for 'zh_TW'.* another script, as 'zh'"):
        add(langs="en-zh_TW")
    added, facts = add(langs="zh_TW-fil_PH")
    assert (facts["source_code"], facts["target_token"]) == ("zh", "__tl__")
    built[1].src_lang = "zh"
    assert_as_generated(translated(added), built, **forcing(built, "__tl__"))


def test_nllb_keeps_the_script(models, caplog):
    models.nllb()
    assert add(langs="en-zh_TW")[1]["target_token"] == "zho_Hant"
    with pytest.raises(LabError, match=r"'sr_Latn'.* 'srp_Cyrl'.* --target-code"):
        add(langs="en-sr_Latn")
    assert add(langs="en-sr_Latn", target_code="hrv_Latn")[1]["target_token"] == "hrv_Latn"
    assert add(langs="ko-ar_EG")[1]["source_code"] == "kor_Hang"
    assert "--target-code arz_Arab" in caplog.text


def test_a_multilingual_marian_needs_its_tag(models, caplog):
    built = models.marian(tags=[">>deu<<", ">>nld<<"])
    add()
    assert "For de, give --prefix '>>deu<<'" in caplog.text
    with pytest.raises(LabError, match="no language tag >>de<<"):
        add(prefix=">>de<<")
    tagged = [f">>deu<< {text}" for text in SOURCES]
    assert_as_generated(translated(add(prefix=">>deu<<")[0]), built, tagged)


def test_a_prefix_that_is_a_special_token_stays_whole(models):
    built = models.nllb()
    added, _ = add(prefix="fra_Latn")
    *outputs, odd = translated(added, [*SOURCES, "a </s> b"])
    tagged = [f"fra_Latn {text}" for text in SOURCES]
    assert_as_generated(outputs, built, tagged, **forcing(built, "deu_Latn"))
    assert "</s>" not in odd.subwords[0].pieces
    assert added.revision(GREEDY) == 2


def test_what_a_lab_reuses(models, lab, monkeypatch, caplog):
    models.nllb(positions=32)
    options = {"hf": "model", "trial": "a"}
    lab.system.add("s", langs="en-zh", **options)  # as earlier releases stored en-zh_TW
    with pytest.raises(LabError, match="differs in langs"):
        lab.system.add("s", langs="en-zh_TW", **options)
    assert lab.system.add("s", langs="eng_Latn-zho_Hans", **options).reused
    import_pairs(lab, "c", [(LONG,)], langs="en-zh_TW")
    lab.translate("s", "c", beam=1, workers=1)
    assert "'s' writes zho_Hans, but 'c' is in another script: zh_TW" in caplog.text
    assert rows(lab, "SELECT cropped FROM outputs") == [(True,)]
    assert lab.translate("s", "c", beam=1, workers=1).reused
    [cache] = lab.path.rglob("*.sqlite")
    monkeypatch.setattr(HuggingFaceSystem, "revision", lambda *_: 2)
    assert not lab.translate("s", "c", name="again", beam=1, workers=1).reused
    assert len(set(lab.path.rglob("*.sqlite")) - {cache}) == 1
