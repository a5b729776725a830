"""Language tags: how they are typed, what they mean, and which fit each other."""

import langcodes
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copylab import LabError
from copylab.languages.language import Language, fits
from copylab_schemas.language_tags import standard_langs
from languages.codes import ALL, FLORES_200
from support import import_pairs, rows


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("EN-DE", "en-de"),
        ("eng_Latn-deu_Latn", "en-de"),
        ("en-zho_Hant", "en-zh_Hant"),
        ("en-zh-TW", "en-zh_TW"),
        ("zh-hant-en", "zh_Hant-en"),
        ("en-US-pt-BR", "en_US-pt_BR"),
        ("en-es-419", "en-es_419"),
        ("sr-Latn-RS", "sr_Latn_RS"),
        ("zh-Hans", "zh_Hans"),
        ("iw", "he"),
    ],
)
def test_a_tag_is_kept_whole(typed, stored):
    assert standard_langs(typed) == stored


@pytest.mark.parametrize("typed", ["en-pt-br", "en-de-fr", "ZH-HANT-DE", "english", "en-", "pt-BR"])
def test_what_is_doubtful_is_refused_with_an_example(typed):
    with pytest.raises(ValueError, match="such as en-de"):
        standard_langs(typed)


def test_every_code_of_flores_and_wmt_is_accepted_with_either_separator():
    for code in ALL:
        stored = standard_langs(f"en-{code}")
        assert standard_langs(stored) == stored == standard_langs(f"en-{code.replace('_', '-')}")


def test_flores_codes_keep_their_scripts_and_stay_distinct():
    languages = [Language.read(code) for code in FLORES_200]
    assert len(set(languages)) == len(FLORES_200) == 204
    for code, language in zip(FLORES_200, languages, strict=True):
        assert language.script == code[4:].replace("Hang", "Kore")


def test_the_languages_without_spaces():
    unspaced = {code for code in ALL if not Language.read(code).has_spaces}
    assert unspaced == set(
        "jpn_Jpan khm_Khmr lao_Laoo mya_Mymr shn_Mymr tha_Thai yue_Hant zho_Hans zho_Hant "
        "ja ja_JP th_TH zh zh_CN zh_TW".split()
    )
    assert not Language.of("cmn").has_spaces and Language.of("zh_Latn").has_spaces


def test_the_script_of_a_regional_code_is_the_one_that_langcodes_expects():
    for code in set(ALL) - set(FLORES_200):
        assert Language.read(code).script == langcodes.get(code).maximize().script, code


@pytest.mark.parametrize("code", ["acm", "acq", "ajp", "azb", "pbt"])
def test_a_bare_code_has_the_script_that_flores_gives_it(code):
    assert f"{code}_{Language.read(code).script}" in FLORES_200


def test_microsofts_tags_for_chinese():
    tags = [Language.read(text).tag for text in ("zh-CHS", "zh-CHT", "ZH_cht")]
    assert tags == ["zh_Hans", "zh_Hant", "zh_Hant"]


@pytest.mark.parametrize(
    ("one", "other", "fit"),
    [
        ("zh", "zh_Hans", True),
        ("zh", "zh_TW", True),
        ("zh_CN", "cmn_Hans", True),
        ("zh_Hant", "zh_HK", True),
        ("pt_BR", "pt_PT", True),
        ("ko_Hang", "ko_KR", True),
        ("no", "nb", True),
        ("ar", "arb_Arab", True),
        ("zh_Hans", "zh_TW", False),
        ("sr_Latn", "sr_Cyrl_RS", False),
        ("zh", "yue", False),
        ("nb", "nn", False),
        ("ar", "arz_Arab", False),
    ],
)
def test_which_languages_fit(one, other, fit):
    assert fits(one, other) == fits(other, one) == fit


@given(st.sampled_from(ALL), st.lists(st.sampled_from(ALL)))
def test_a_language_is_closest_to_itself(code, others):
    language = Language.read(code)
    assert language.closest([*map(Language.read, others), language]) == [language]


@pytest.mark.slow
def test_a_region_changes_no_token_and_two_scripts_are_not_mixed(lab, caplog):
    pairs = [("Mr. Can isn't in İzmir.", "Bay Can İzmir'de değil.")]
    for name, langs in (("bare", "en-tr"), ("whole", "en_GB-tr_TR")):
        import_pairs(lab, name, pairs, langs)
        lab.copies.label(name)
    query = "SELECT token, copied FROM tokens WHERE corpus = ? ORDER BY side, position"
    assert rows(lab, query, "whole") == rows(lab, query, "bare")
    assert ("İzmir'de", True) in rows(lab, query, "whole")
    assert lab.coverage("bare", "whole").summary["tcov"][0] == 1

    for name in ("zh", "zh_Hans", "zh_TW"):
        import_pairs(lab, name, [("Thanks", "谢谢")], f"en-{name}")
    lab.coverage("zh", "zh_Hans")
    assert "scripts may differ" not in caplog.text
    lab.coverage("zh", "zh_TW")
    assert "scripts may differ" in caplog.text
    with pytest.raises(LabError, match="do not fit"):
        lab.coverage("zh_Hans", "zh_TW")
