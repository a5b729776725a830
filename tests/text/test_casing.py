"""Turkish, detokenising, and the ways of casing."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import corpus_bleu

from copylab.text.casing import Truecaser
from copylab.text.detokenizing import detokenize
from copylab.text.moses import Moses
from copylab.text.recasing import Variant, cased_like
from copylab.text.tokenizing import Tokenizer


def test_turkish_suffixes_and_ordinals_stay_in_their_tokens():
    text = "İzmir'de 2019’da A.Ş.'nin 'evet' dediği 134. madde %50."
    expected = "İzmir'de 2019’da A.Ş.'nin ' evet ' dediği 134. madde % 50 ."
    assert Tokenizer("tr")(text) == expected.split()


TURKISH = Moses("tr")
PIECES = st.sampled_from([*"'’.,%)\"“ İ5_", "de", "Ş", "  "])


@given(st.lists(PIECES, max_size=10).map("".join))
def test_caching_chunks_changes_no_turkish_token(text):
    assert Tokenizer("tr")(text) == TURKISH.tokenize(text, escape=False)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("tr", "İzmir'de 2. Dünya Savaşı’nın %50'si, 134. madde (ABD)'de “Ankara”'ya gitti."),
        ("en", "“It’s O’Neill’s,” she said, ‘not the boys’ at 10:30, and I don’t care…"),
        ("en", "He said: \"It's the girls' turn\" at 5% or $3."),
        ("de", "„Wie geht's?“, fragte er. »Gut«, sagte sie ‚leise‘ zu O'Brien, 3:0 bei 50 km/h."),
        ("en", 'That was all," he said of the 5 € fee.'),
        ("en", "Ask jo@b.com at AT&T: is https://a.com/my_page?x=1&y=a%20b#top down? Yes & no."),
        ("fr", "Il a dit « l’homme » et qu'il part."),
    ],
)
def test_text_survives_a_round_trip(language, text):
    assert detokenize(Tokenizer(language)(text), language) == text


@given(
    st.lists(st.sampled_from([*"“”„‘’«»'\"%:/(s…5", "'de", "word", "漢"])),
    st.sampled_from(["en", "de", "tr", "fr"]),
)
def test_detokenising_only_places_spaces(tokens, language):
    assert detokenize(tokens, language).replace(" ", "") == "".join(tokens)


@pytest.mark.parametrize(
    "name",
    [
        "en-tr/test/newstest2018.tr",
        "en-tr/test/newstest2018.en",
        "en-de/test/newstest2018.en",
        "en-de/test/newstest2018.de",
        "en-de/test/newstest2016.de",
    ],
)
def test_a_round_trip_of_real_news_is_nearly_perfect(data, name):
    texts, language = unicodedata.normalize("NFC", (data / name).read_text()).split("\n"), name[-2:]
    again = [detokenize(Tokenizer(language)(text), language) for text in texts]
    assert corpus_bleu(again, [texts]).score >= 99.5


def truecaser(text, language):
    return Truecaser.learn([["-", "x", *text.split()]], language)


def test_turkish_is_truecased_by_its_own_pairs_of_letters():
    learnt = truecaser("ışık iyi İzmir", "tr")
    assert [learnt([word])[0] for word in ("Işık", "İyi", "Iyi")] == ["ışık", "iyi", "Iyi"]
    assert learnt.from_lower_case("İZMİR IŞIK ISPARTA".split()) == ["İzmir", "ışık", "ısparta"]


def test_input_is_recased_only_where_its_form_is_unknown():
    learnt = truecaser("the baker baker Baker Paris", "en")
    words = "The Baker of PARIS met Xylo".split()
    assert " ".join(learnt(words)) == "the Baker of PARIS met Xylo"
    assert " ".join(learnt.known(words)) == "the Baker of Paris met Xylo"
    assert " ".join(learnt.from_lower_case(words)) == "the baker of Paris met xylo"


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        (Variant(0), "Das haus von mccain . Es Steht"),
        (Variant(1), "das Haus von mccain . es steht"),
        (Variant(2), "Das Haus von mccain . es steht"),
        (Variant(1, align=True), "Das haus VON McCain . es steht"),
    ],
)
def test_output_variants(variant, expected):
    sources = ["The", "house", "OF", "McCain", ".", None, "5"]
    words = "das haus von mccain . Es Steht".split()
    assert " ".join(variant(words, sources, truecaser("das Haus es steht", "de"))) == expected


def test_casing_by_alignment_follows_the_targets_language():
    assert [cased_like("iyi", source, "tr") for source in ("Good", "GOOD", "I")] == [
        "İyi",
        "İYİ",
        "İyi",
    ]
