import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import copylab
from copylab.checks.checker import Checker, Line
from copylab.checks.interface import Settings
from copylab.languages import identifier
from copylab.languages.language import Language
from languages import codes

SOURCE = "We could not find the key, so we waited outside the house all evening."
SAID = {
    "de": "Wir konnten den Schlüssel nicht finden und warteten den ganzen Abend vor dem Haus.",
    "nl": "We konden de sleutel niet vinden, dus hebben we de hele avond buiten gewacht.",
    "es": "No pudimos encontrar la llave, así que esperamos fuera de la casa toda la noche.",
    "ru": "Мы не смогли найти ключ, поэтому весь вечер ждали возле дома.",
    "uk": "Ми не змогли знайти ключ, тому весь вечір чекали біля будинку.",
    "ja": "鍵が見つからなかったので、一晩中家の外で待っていました。",
    "ko": "우리는 열쇠를 찾지 못해서 저녁 내내 집 밖에서 기다렸다.",
    "zh_CN": "我们没有找到钥匙，所以整个晚上都在门外等着。",
    "zh_TW": "我們沒有找到鑰匙，所以整個晚上都在門外等著。",
    "sr_Latn": "Nismo mogli da nađemo ključ, pa smo celo veče čekali ispred kuće.",
    "sr_Cyrl": "Нисмо могли да нађемо кључ, па смо цело вече чекали испред куће.",
    "sw": "Hatukuweza kupata ufunguo, kwa hiyo tulisubiri nje ya nyumba jioni nzima.",
}


def messages(target, output, source=SOURCE, reference=None):
    references = [reference] if reference else None
    found = copylab.check([source], [output], f"en-{target}", references, kinds=["language"])
    return [finding.message for finding in found]


@pytest.mark.parametrize(
    ("target", "written", "message"),
    [
        ("de", "nl", "The output looks like Dutch, not German."),
        ("ru", "uk", "The output looks like Ukrainian, not Russian."),
        ("ru", "de", "The output looks like German, not Russian."),
        ("zh", "ja", "The output looks like Japanese, not Chinese."),
        ("ja", "zh_CN", "The output looks like Chinese, not Japanese."),
        ("ja", "ko", "The output looks like Korean, not Japanese."),
        ("sw", "es", "The output looks like Spanish, not Swahili."),
        ("de", "sw", "The output looks like Swahili, not German."),
        ("zh_TW", "zh_CN", "The output's script is Simplified Han, not Traditional Han."),
        ("zh_Hans", "zh_TW", "The output's script is Traditional Han, not Simplified Han."),
        ("sr_Latn", "sr_Cyrl", "The output's script is Cyrillic, not Latin."),
        ("sr_Cyrl", "sr_Latn", "The output's script is Latin, not Cyrillic."),
    ],
)
def test_another_language_or_script_is_named(target, written, message):
    assert messages(target, SAID[written]) == [message]


@pytest.mark.parametrize(
    ("target", "written"),
    [*zip(SAID, SAID, strict=True), ("zh", "zh_TW"), ("sr_RS", "sr_Latn"), ("bs", "sr_Latn")],
)
def test_the_right_language_passes_in_any_script_that_the_tag_allows(target, written):
    assert not messages(target, SAID[written])


@pytest.mark.parametrize("output", ["", SOURCE, "Giovanni Battista Della Rovere", "Ja, ja.", "42"])
def test_the_source_language_names_and_scraps_pass(output):
    assert not messages("de", output)


def test_a_third_language_may_stay_if_the_source_or_a_reference_is_in_it():
    assert not messages("de", SAID["es"], source=SAID["es"])
    assert not messages("de", SAID["es"], reference=SAID["es"])


@pytest.mark.parametrize("tag", ["ast", "arz", "yue", "mai", "hi_Latn", "vi_Hani"])
def test_a_target_that_the_identifier_lacks_is_skipped(tag):
    checker = Checker.of(Settings(Language.of("en"), Language.of(tag)), ["language"])
    assert checker.skipped == (("language", Language.of(tag)),)


@pytest.mark.slow
def test_every_language_of_flores_can_be_checked():
    for code in codes.FLORES_200:
        pair = Language.read(code), Language.of("en")
        for source, target in pair, pair[::-1]:
            checker = Checker.of(Settings(source, target), ["untranslated", "language"])
            assert not checker([Line(1, "A4", "A4")])[0].findings, code
        assert identifier.identify("12", pair[0]) is None, code


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(st.characters(categories=["Cc", "Cn", "Cs"], exclude_characters="\n\r"), max_size=3))
def test_characters_that_the_identifier_refuses_change_nothing(junk):
    checker = Checker.of(Settings(Language.of("en"), Language.of("de")), ["language"])
    assert len(checker([Line(1, SOURCE, f"{SAID['nl']} {junk}")])[0].findings) == 1
