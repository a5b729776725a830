"""`--encoder`, with two tiny sentence-transformers models that are built here."""

import shutil

import numpy as np
import pytest

import copylab
from copylab.checks import encoder
from copylab.checks.checker import Checker, Line
from copylab.checks.encoder import embeddings, loading
from copylab.checks.interface import Settings
from copylab.errors import LabError
from copylab.languages.language import Language

pytestmark = pytest.mark.slow

# Each entry has words of one meaning. The dates are those on which a model is calibrated.
DICTIONARY = """yesterday,gestern today,heute tomorrow,morgen last,letzte,letzten,letztes
    this,diese,diesen,dieses next,nächste,nächsten,nächstes week,woche month,monat year,jahr
    friday,freitag sunday,sonntag bridge,brücke closed,gesperrt repairs,reparaturen old,alte
    drivers,autofahrer ferry,fähre harbour,hafen take,nehmen tickets,fahrkarten free,kostenlos
    residents,einwohner hotel breakfast,frühstück excellent,ausgezeichnet""".split()
EN = [
    "The old bridge is closed for repairs.",
    "Drivers take the ferry from the harbour.",
    "The tickets are free for all residents.",
]
DE = [
    "Die alte Brücke ist wegen Reparaturen gesperrt.",
    "Autofahrer nehmen die Fähre vom Hafen aus.",
    "Die Fahrkarten sind für Einwohner kostenlos.",
]
DETACHED = "Das Frühstück im Hotel war ausgezeichnet."
MEANINGS = {word: at for at, entry in enumerate(DICTIONARY, 1) for word in entry.split(",")}


@pytest.fixture(scope="module")
def library():
    return pytest.importorskip("sentence_transformers", reason="needs the extra copylab[encoder]")


def tokenizer():
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    vocabulary = {word: at for at, word in enumerate(["[UNK]", *MEANINGS])}
    made = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    made.normalizer, made.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    return made


@pytest.fixture(scope="module")
def bilingual(library, tmp_path_factory):
    """A bag of meanings, so a cosine can be worked out by hand. Other words count for nothing."""
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    weights = np.eye(len(DICTIONARY) + 1, dtype=np.float32)[[0, *MEANINGS.values()], 1:]
    folder = str(tmp_path_factory.mktemp("bilingual"))
    model = library.SentenceTransformer(modules=[StaticEmbedding(tokenizer(), weights.copy())])
    model.save(folder, create_model_card=False)
    return folder


@pytest.fixture(scope="module")
def transformer(library, tmp_path_factory):
    """It has random weights, and reads 16 tokens."""
    import transformers

    folder = str(tmp_path_factory.mktemp("transformer"))
    transformers.set_seed(1)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 16}
    config = transformers.BertConfig(
        vocab_size=len(MEANINGS) + 1, num_hidden_layers=1, num_attention_heads=1, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer(), pad_token="[UNK]"
    ).save_pretrained(folder)
    return folder


def found(model, source, output, reference=None, langs="en-de"):
    kinds = ["omission", "addition"]
    return copylab.check([source], [output], langs, [reference], kinds=kinds, encoder=model)


def checked(model, *pairs):
    settings = Settings(Language.of("en"), Language.of("de"), encoder=model)
    return Checker.of(settings, ["repetition", "untranslated"])([Line(1, *p) for p in pairs])


def test_the_similarity_is_the_cosine(bilingual):
    pairs = [(EN[0], DE[0]), (EN[0], "Die Brücke."), (EN[0], DETACHED), (EN[0], ""), ("", " ")]
    similarities = [line.similarity for line in checked(bilingual, *pairs)]
    assert similarities == pytest.approx([1, 1 / 4**0.5, 0, 0, 1], abs=0.01)


def test_adequacy_is_low_for_a_loop_and_a_copy_though_their_cosine_is_high(bilingual):
    good, *bad = checked(bilingual, (EN[0], DE[0]), (EN[0], f"{DE[0]} " * 3), (EN[0], EN[0]))
    assert good.adequacy == good.similarity
    assert all(line.similarity > 0.99 and line.adequacy < 0.6 for line in bad)


def test_a_detached_output_is_an_addition_unless_the_reference_agrees(bilingual):
    assert found(None, EN[0], DETACHED) == found(bilingual, EN[0], DE[0]) == []
    [finding] = found(bilingual, EN[0], DETACHED)
    assert (finding.kind, finding.output_text) == ("addition", DETACHED)
    assert found(bilingual, EN[0], DETACHED, reference=DETACHED) == []


@pytest.mark.parametrize("at", range(3))
def test_a_dropped_or_added_sentence_is_named(bilingual, at):
    def without(sentences):
        return " ".join(sentences[:at] + sentences[at + 1 :])

    [dropped] = found(bilingual, " ".join(EN), without(DE))
    assert (dropped.kind, dropped.source_text) == ("omission", EN[at])
    [added] = found(bilingual, without(EN), " ".join(DE))
    assert (added.kind, added.output_text) == ("addition", DE[at])
    assert found(bilingual, " ".join(EN), without(DE), reference=without(DE)) == []
    assert found(bilingual, without(EN), " ".join(DE), reference=" ".join(DE)) == []


@pytest.mark.parametrize("target", ["fi", "sm"])  # CLDR has no Samoan
def test_a_language_that_the_model_lacks_gets_a_warning_and_no_finding(bilingual, caplog, target):
    assert found(bilingual, EN[0], "Vanha silta on suljettu.", langs=f"en-{target}") == []
    assert caplog.text.count("cannot confirm that the encoder knows both English and") == 1


def test_batches_and_a_full_cache_change_no_embedding(library, transformer, monkeypatch):
    monkeypatch.setattr(embeddings, "_CACHED_TEXTS", 2)
    texts = [*EN, "ferry", *DE, "old bridge", *EN]
    expected = library.SentenceTransformer(transformer).encode(texts, normalize_embeddings=True)
    for _ in range(2):
        assert encoder.Encoder.of(transformer).embed(texts) == pytest.approx(expected, abs=0.02)


def test_a_long_text_is_read_to_its_end(library, transformer):
    texts = ["old bridge " * 10 + ending * 30 for ending in ("ferry ", "hotel ")]
    plain = library.SentenceTransformer(transformer).encode(texts)
    assert plain[0] == pytest.approx(plain[1])
    assert encoder.Encoder.of(transformer).pairwise(texts[:1], texts[1:])[0] < 0.9


def test_a_long_run_of_thai_is_cut_between_words():
    run = "สะพานเก่าจะปิดซ่อม" * 8
    pieces = embeddings._plain(run).split()
    assert "".join(pieces) == run
    assert all(len(p) < 100 and p.startswith(("สะพาน", "เก่า", "จะ", "ปิด", "ซ่อม")) for p in pieces)


def test_any_text_can_be_encoded(transformer):
    texts = ["", "\ud800", "\u0301" * 50, "." * 100, "a\x00b", "长" * 500]
    assert np.isfinite(encoder.Encoder.of(transformer).embed(texts)).all()


def test_a_folder_is_identified_by_its_contents(bilingual, tmp_path):
    copy = shutil.copytree(bilingual, tmp_path / "copy")
    assert encoder.identity(str(copy)) == encoder.identity(bilingual)
    (copy / "model.safetensors").write_bytes(b"damaged")
    assert encoder.identity(str(copy)) != encoder.identity(bilingual)
    with pytest.raises(LabError, match=r"Cannot load the encoder .*copy"):
        found(str(copy), EN[0], DE[0])


def test_a_missing_folder_or_extra_is_named(library, tmp_path, monkeypatch):
    with pytest.raises(LabError, match="there is no such folder"):
        encoder.identity(str(tmp_path / "absent"))
    monkeypatch.setattr(loading, "installed", lambda name: None)
    with pytest.raises(LabError, match=r"pip install '\.\[encoder\]'"):
        encoder.identity("sentence-transformers/LaBSE")
