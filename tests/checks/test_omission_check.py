import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import copylab
from copylab.languages.length import length
from copylab.languages.sentences import spans

# The same three sentences in each language.
TOLD = {
    "en": [
        "The old bridge will be closed for repairs until the end of spring.",
        "Drivers must take the ferry, which leaves the harbour every half hour.",
        "The town has promised that the tickets will be free for all residents.",
    ],
    "de": [
        "Die alte Brücke bleibt wegen Reparaturen bis zum Ende des Frühjahrs gesperrt.",
        "Autofahrer müssen die Fähre nehmen, die den Hafen jede halbe Stunde verlässt.",
        "Die Stadt hat versprochen, dass die Fahrkarten für alle Einwohner kostenlos sind.",
    ],
    "zh": [
        "旧桥因维修将关闭至春末。",
        "司机必须乘坐渡轮，渡轮每半小时从港口出发一次。",
        "镇政府承诺所有居民均可免费乘船。",
    ],
    "ko": [
        "오래된 다리는 보수 공사로 봄이 끝날 때까지 폐쇄됩니다.",
        "운전자는 30분마다 항구에서 출발하는 여객선을 타야 합니다.",
        "시는 모든 주민에게 승선권을 무료로 제공하겠다고 약속했습니다.",
    ],
    "ar": [
        "سيغلق الجسر القديم للإصلاح حتى نهاية الربيع.",
        "على السائقين ركوب العبارة التي تغادر الميناء كل نصف ساعة.",
        "وعدت البلدة بأن تكون التذاكر مجانية لجميع السكان.",
    ],
}
WHOLE = {code: " ".join(sentences) for code, sentences in TOLD.items()}
PAIRS = [(source, target) for source in TOLD for target in TOLD if source != target]


def found(source, output, langs="en-de", reference=None):
    return copylab.check([source], [output], langs, [reference], kinds=["omission"])


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_whole_paragraph_passes_and_a_third_of_it_does_not(source, target):
    langs = f"{source}-{target}"
    assert found(WHOLE[source], WHOLE[target], langs) == []
    [finding] = found(WHOLE[source], TOLD[target][0], langs)
    assert finding.message.startswith("3 sentences became 1, with ")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("", "The output is empty."),
        (" \u200b\u00a0", "The output is empty."),
        ("...", "The output has no words."),
        ("Gesperrt.", "The output has only 14% of the source's length."),
        (
            "Die alte Brücke bleibt wegen ",
            "The output breaks off after “Brücke bleibt wegen”, at 42% of the source's length.",
        ),
    ],
)
def test_the_message_says_what_is_wrong(output, message):
    assert [finding.message for finding in found(TOLD["en"][0], output)] == [message]


@pytest.mark.parametrize(
    ("langs", "source", "output"),
    [
        ("en-de", "", ""),
        ("en-de", "🎉", "🎉"),
        ("en-de", "Thank you very much.", "Danke."),
        ("en-de", TOLD["en"][0], TOLD["de"][0].rstrip(".")),
        ("en-de", "See https://example.org/" + "a" * 80, "Siehe"),  # that is for `literal`
        ("en-th", TOLD["en"][0], "สะพานเก่าจะปิดซ่อมจนถึงปลายฤดูใบไม้ผลิ"),
    ],
)
def test_what_is_short_for_a_reason_passes(langs, source, output):
    assert found(source, output, langs) == []


def test_a_reference_excuses_a_short_output_or_confirms_an_omission():
    assert found(TOLD["en"][0], "Brücke gesperrt.", reference="Die Brücke ist zu.") == []
    shorter = "Die alte Brücke ist gesperrt."
    assert found(TOLD["en"][0], shorter) == []
    assert found(TOLD["en"][0], shorter, reference=TOLD["de"][0])


@pytest.mark.parametrize("code", TOLD)
def test_length_is_alike_in_all_scripts_and_unicode_forms(code):
    assert 0.7 < length(WHOLE[code]) / len(WHOLE["en"]) < 1.25
    assert length(unicodedata.normalize("NFD", WHOLE[code])) == length(WHOLE[code])


@pytest.mark.parametrize(
    "sentences",
    [
        *TOLD.values(),
        ["Mr. Orlan came on 3. Mai, e.g. by train.", "“Why?” she asked.", "It cost 2.50!"],
        ["他说：“好。”", "我们走吧！"],
        ["यह पुल बंद है।", "नाव लीजिए।"],
    ],
)
def test_sentences_are_found_in_any_script(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in spans(text)] == sentences


@given(st.text(st.characters()), st.text(st.characters()), st.text())
def test_any_text_gets_at_most_one_finding_and_a_copy_gets_none(source, output, reference):
    assert len(found(source, output, reference=reference)) <= 1
    assert found(source, source) == []
