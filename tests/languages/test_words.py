"""Words in scripts without spaces, and every token's span in its text."""

import random
import unicodedata
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from copylab.copying.literals import Literals
from copylab.text.detokenizing import detokenize
from copylab.text.spans import spans
from copylab.text.tokenizing import Tokenizer
from support import import_pairs, rows

SENTENCES = [
    ("zh", "我们|明天|去|北京|买|iPhone|。"),
    ("zh_TW", "「|NASA|」|在|2024|年|發現|了|水|。"),
    ("yue", "香港|有|7,500,000|人|。"),
    ("ja", "私|は|東京|で|コーヒー|を|飲む|。"),
    ("th", "ฉัน|ชอบ|กิน|ข้าว"),
    ("lo", "ຂ້ອຍ|ຮັກ|ພາສາ|ລາວ"),
    ("km", "ខ្ញុំ|ស្រឡាញ់|អ្នក|។"),
    ("my", "ကျွန်တော်|မြန်မာ|စာ|ကို|ချစ်|တယ်|။"),
]
# Letters of each script, and what NFC composes, splits or replaces, and what tokenizers drop.
PARTS = [
    *"北京𠮷はカ。、ข้าวខ្ញុံက ab'.,1😀",
    *"\u0301\u3099\u0958\uf900\u1112\u1161\u11ab\u200b\xa0\x01",
]
texts = st.lists(st.sampled_from(PARTS), max_size=20).map("".join)
moses = cache(MosesTokenizer)


def visible(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if c not in " \xa0\u200b\x01")


def letters(text):
    """Without marks, which NFC may put in another order."""
    return [c for c in visible(text) if not unicodedata.combining(c)]


@pytest.mark.parametrize(("language", "sentence"), SENTENCES)
def test_a_sentence_is_split_into_its_words_and_joined_again(language, sentence):
    words = sentence.split("|")
    assert Tokenizer(language)("".join(words)) == words
    assert detokenize(words, language) == "".join(words)


def test_foreign_words_are_split_as_in_english_and_keep_their_spaces():
    assert Tokenizer("zh")("在McDonald's吃Big Mac") == "在 McDonald 's 吃 Big Mac".split()
    assert detokenize("在 McDonald 's 吃 Big Mac".split(), "zh") == "在McDonald's吃Big Mac"
    assert detokenize("ซื้อ iPhone 15 ใหม่ แล้ว".split(), "th") == "ซื้อ iPhone 15 ใหม่แล้ว"


def test_a_zero_width_space_ends_a_word_and_is_no_token():
    assert Tokenizer("km")("ខ្ញុំ\u200bស្រឡាញ់") == ["ខ្ញុំ", "ស្រឡាញ់"]


def test_a_url_ends_where_the_sentence_goes_on():
    source, output = "See https://a.org/x now", "请看https://a.org/x，然后"
    assert Literals("en", "zh")(source, output) == [("url", "https://a.org/x", True)]


@given(texts, st.sampled_from(["en_US", "ko", "ru_RU", "hi"]))
def test_a_language_with_spaces_has_the_tokens_of_moses(text, language):
    normal = unicodedata.normalize("NFC", text)
    assert Tokenizer(language)(text) == moses(language[:2]).tokenize(normal, escape=False)


@given(texts, st.sampled_from(["zh", "th", "en"]))
def test_no_character_is_lost_and_spans_hold_their_tokens(text, language):
    tokens = Tokenizer(language)(text)
    assert visible("".join(tokens)) == visible(text)
    for token, (start, end) in zip(tokens, spans(text, tokens), strict=True):
        assert letters(text[start:end]) == letters(token) or "\u0958" in text  # which NFC splits


def test_spans_count_code_points_of_the_text_as_written():
    text = "𠮷 Cafe\u0301,  か\u3099き"
    assert spans(text, ["𠮷", "Café", ",", "がき"]) == [(0, 1), (2, 7), (7, 8), (10, 13)]
    assert spans("a b", ["a", "c"]) is None


@pytest.mark.slow
def test_the_view_leaves_out_the_spans_of_a_text_with_a_very_long_run_of_marks(lab):
    marks = "\u0301" * 1_000 + "\u0316" * 1_000
    import_pairs(lab, "c", [(f"a{marks}", "e\u0301 " * 400)], tokenized=True)
    query = "SELECT side, count(*), max(span_end) FROM token_spans GROUP BY ALL ORDER BY ALL"
    assert rows(lab, query) == [("source", 1, None), ("target", 400, 1_199)]


@pytest.mark.slow
def test_the_view_has_the_same_spans(lab):
    chance = random.Random(1)
    lines = ["".join(chance.choices(PARTS, k=chance.randrange(25))) for _ in range(300)]
    import_pairs(lab, "c", [(line, line) for line in [*lines, "a DOTMULTI"]], "en-zh")
    query = """SELECT list([span_start, span_end] ORDER BY position) FROM token_spans
               WHERE corpus = 'c' AND side = ? GROUP BY line ORDER BY line"""
    for side, language in (("source", "en"), ("target", "zh")):
        *found, unplaced = (list(map(tuple, places)) for (places,) in rows(lab, query, side))
        assert found == list(filter(None, (spans(t, Tokenizer(language)(t)) for t in lines)))
        assert unplaced == [(None, None)] * 2
