"""Each language is scored with sacrebleu's tokenizer for it."""

from pathlib import Path

import pytest
from sacrebleu.metrics import BLEU, TER

from copylab import LabError
from copylab.languages.language import Language
from copylab.scoring import phrases, sacre, tokenizers
from copylab.scoring.sacre import Scorer
from copylab.text import terminology
from languages.codes import ALL
from support import import_pairs, write_lines

CASES = Path(__file__).parents[1] / "cases"
SACREBLEUS = dict.fromkeys(["zh", "zho", "cmn", "yue", "lzh"], "zh")
SACREBLEUS |= {"ja": "ja", "jpn": "ja", "ko": "ko", "kor": "ko"}
WORDLESS = {"th", "tha", "lao", "khm", "mya", "shn", "bod", "dzo"}


def test_every_code_of_flores_and_wmt_gets_sacrebleus_tokenizer():
    for code in ALL:
        language, bare = Language.read(code), code.replace("-", "_").partition("_")[0]
        expected = BLEU._TOKENIZER_MAP.get(SACREBLEUS.get(bare), BLEU.TOKENIZER_DEFAULT)
        assert tokenizers.default_for(language) == expected, code
        is_asian = "asian:yes" in Scorer(language.tag).ter_signature(1)
        assert is_asian == (SACREBLEUS.get(bare) in ("zh", "ja")), code
        assert bool(tokenizers.wordless_metrics(language, None)) == (bare in WORDLESS), code


@pytest.mark.parametrize("tag", ["zh_Latn", "cmn_Latn", "ja_Latn", "ko_Latn", "th_Latn"])
def test_romanised_text_has_spaces(tag):
    assert "tok:13a" in Scorer(tag).bleu_signature(1)
    assert "asian:no" in Scorer(tag).ter_signature(1)
    assert tokenizers.wordless_metrics(Language.of(tag), None) == []


@pytest.mark.parametrize(("tag", "expected"), [("th", "char"), ("yue", "zh"), ("de", "13a")])
def test_training_counts_characters_where_there_are_no_words(tag, expected):
    assert f"tok:{expected}|" in Scorer.for_training(tag).bleu_signature(1)


@pytest.mark.slow
def test_mandarin_is_scored_as_chinese(lab):
    source, reference, output = (CASES / f"mandarin.{end}" for end in ("en", "ref", "out"))
    found = lab.compare(
        [output], langs="eng_Latn-cmn_Hans", source=source, reference=reference, scores_only=True
    ).summary
    [system], texts = found["systems"], [f.read_text().splitlines() for f in (output, reference)]
    assert (found["corpus"], round(system["bleu"], 2)) == ("mandarin.en-cmn", 82.22)
    ter = TER(normalized=True, asian_support=True).corpus_score(texts[0], texts[1:])
    assert system["ter"] == pytest.approx(ter.score)


@pytest.mark.slow
def test_thai_is_marked_and_the_warning_names_what_to_use(lab, cli):
    import_pairs(lab, "test", [("I like cats", "ฉันชอบแมว")], langs="en-th")
    lab.translation.import_("test", write_lines("out", ["ฉันชอบหมา"]))
    outcome = cli("score out")
    assert "BLEU and TER mean little. Use chrF, or BLEU with --tokenize char." in outcome.err
    assert "tok:13a" in outcome.out
    assert "BLEU and TER: unreliable" in outcome.out
    assert lab.rank(["out"], tokenize="char").summary["wordless_metrics"] == ["ter"]


@pytest.mark.slow
def test_a_merged_corpus_has_one_script(lab):
    for tag in ("zh", "zh_Hans", "zh_CN", "zh_TW"):
        import_pairs(lab, tag, [("cat", "猫")], langs=f"en-{tag}", tokenized=True)
    assert lab.corpus.merge("text", ["zh_Hans", "zh"], language="zh").langs == "zh"
    assert lab.corpus.merge("simplified", ["zh_CN", "zh_Hans"]).langs == "en-zh_Hans"
    with pytest.raises(LabError, match="'zh_Hans' has text in zh_Hans and 'zh_TW' in zh_TW"):
        lab.corpus.merge("mixed", ["zh", "zh_Hans", "zh_TW"], language="zh")
    with pytest.raises(LabError, match="The languages do not fit"):
        lab.corpus.merge("mixed", ["zh", "zh_Hans", "zh_TW"])


@pytest.mark.parametrize(
    ("language", "term", "source", "expected"),
    [
        ("cmn_Hans", "图书馆", "这个图书馆比那个图书馆大", 2),
        ("zh", "AI", "OpenAI的AI模型", 1),
        ("ja", "サーバー", "サーバーを再起動", 1),
        ("km", "សាលា", "ខ្ញុំទៅសាលារៀន", 1),
        ("hi", "कम", "कमी कम है", 1),
        ("hi", "कम*", "कमी कम है", 2),
        ("en", "😀", "hi😀😀", 2),
        ("en", "m", "5 m² and 5 m", 1),
        ("en", "C++", "C++, not C or C++11", 1),
    ],
)
def test_a_source_term_is_found_in_any_script(language, term, source, expected):
    listed = terminology.read([f"{term}\tx"], "list")
    found = phrases.count(listed, [(source, "", "x")], (language, "de"), ignore_case=False)
    assert found["expected"] == expected


@pytest.mark.slow
def test_training_names_a_missing_mecab_before_it_starts(marian, lab, monkeypatch):
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ja_mecab.MeCab", None)
    monkeypatch.setattr(sacre, "_bleu_metric", sacre._bleu_metric.__wrapped__)
    for name in ("train", "dev"):
        import_pairs(lab, name, [(f"It rains on {name}.", "雨が降る。")], "en-ja")
    with pytest.raises(LabError, match=r"needs MeCab: pip install 'sacrebleu\[ja\]'\.$"):
        lab.system.train("s", train="train", dev="dev", preset="tiny")
    assert lab.runs.list()[-1].metrics == {}
