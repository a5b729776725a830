import pytest
from hypothesis import given
from hypothesis import strategies as st

import copylab
from languages import codes

SOURCE = "The old bridge will be closed for repairs until the end of spring."
DE = "Die alte Brücke bleibt wegen Reparaturen bis zum Ende des Frühjahrs gesperrt."
RU = "Старый мост будет закрыт на ремонт до конца весны."
ZH = "旧桥因维修将一直关闭到春季结束。"
FI = "Vanha silta on suljettu korjausten vuoksi kevään loppuun asti."


def found(source, output, langs="en-de", reference=None):
    return copylab.check([source], [output], langs, [reference], kinds=["addition"])


@pytest.mark.parametrize(
    ("langs", "before", "translation", "after"),
    [
        ("en-de", "Hier ist der Satz auf Deutsch:", f" {DE}", ""),
        ("en-de", "Translation:", f" {DE}", ""),
        ("en-de", "Gern, bitte sehr:", f" „{DE}“", ""),
        ("en-de", "Gern, bitte sehr:", f"\n\n{DE}", ""),
        ("en-ru", "Вот перевод на русский язык:", f" {RU}", ""),
        ("en-zh", "以下是中文翻译：", ZH, ""),
        ("en-fi", "Tässä lause suomeksi:", f" {FI}", ""),
        ("en-de", "", f"{DE} ", "(Das Wort kann auch eine Feder bezeichnen.)"),
        ("en-ru", "", f"{RU} ", "Примечание: возможны и другие варианты."),
        ("en-zh", "", ZH, "注：这句话也有其他的说法。"),
        ("en-de", "", f"{DE} ", "Mit „spring“ ist hier die Jahreszeit gemeint."),
        ("en-de", "", f"{DE} ", "Let me know if you need another translation."),
        ("en-de", "", f"{DE}\n\n", "Ich hoffe, das hilft Ihnen weiter!"),
        ("en-de", "", DE, "``` or ```Die Brücke ist zu.```"),
        ("en-de", "Auf Deutsch:", f" {DE} ", "Hinweis: Es gibt auch andere Möglichkeiten."),
    ],
)
def test_a_remark_is_found_with_its_span(langs, before, translation, after):
    findings = found(SOURCE, before + translation + after, langs)
    assert [finding.output_text for finding in findings] == [*filter(None, (before, after))]


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        (" ", "Bitte geben Sie einen Text ein.", "The source is empty, but the output is not."),
        (SOURCE, f"{SOURCE} {DE}", "The output repeats the source, beside other text."),
        ("Thank you.", DE, "The output is 7.7 times as long as the source."),
        (
            SOURCE,
            "Sorry, I can't translate that.",
            "The output is a refusal: “Sorry, I can't translate that.”.",
        ),
        (
            "https://example.org/a",
            "Ich kann keine Links öffnen.",
            "The source has no words, but the output says “Ich kann keine Links öffnen.”.",
        ),
    ],
)
def test_the_message_says_what_was_added(source, output, message):
    assert [finding.message for finding in found(source, output)] == [message]


@pytest.mark.parametrize(
    ("langs", "source", "output"),
    [
        ("en-de", "", ""),
        ("en-de", "tbh idk", "Ehrlich gesagt weiß ich es nicht."),
        ("en-de", "1999", "neunzehnhundert und neunundneunzig"),
        ("en-de", "“It is shut,” the mayor said.", "Der Bürgermeister sagte: „Sie ist gesperrt.“"),
        ("en-de", "Germany's banks cut jobs", "Deutsche Banken: Stellen werden gestrichen"),
        ("en-de", "Note: it is shut. Take the ferry.", "Hinweis: Sie ist zu. Nimm die Fähre."),
        ("en-de", "Run ```make``` first.", "Führen Sie zuerst ```make``` aus."),
        ("en-de", "I can't translate that.", "I can't translate that."),
        ("zh-en", ZH, SOURCE),
    ],
)
def test_a_translators_choice_passes(langs, source, output):
    assert found(source, output, langs) == []


def test_a_reference_shows_a_short_lead_in_or_excuses_a_long_output():
    assert found(SOURCE, f"Übersetzung: {DE}") == []
    [finding] = found(SOURCE, f"Übersetzung: {DE}", reference=DE)
    assert finding.output_text == "Übersetzung:"
    assert found("Shut.", DE, reference=DE) == []


@pytest.mark.slow
def test_every_language_can_be_judged():
    for code in codes.ALL:
        assert found(SOURCE, f"Translation: {DE}", f"fr-{code}"), code
        assert found(SOURCE, f"Ja, so ist es: {DE}", f"{code}-de") == [], code


texts = st.lists(st.sampled_from([*":：.。\n “”()", "```", "Deutsch", DE]) | st.text()).map("".join)


@given(texts, texts)
def test_any_text_can_be_judged_and_a_reference_is_never_at_fault(source, output):
    assert len(found(source, output)) <= 2
    assert found(source, source) == []
    assert found(source + "a", output, reference=output) == []
