"""Normalising in linear time, and caching functions of long texts."""

import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copylab.languages import normal_forms
from copylab.languages.caches import text_cache
from copylab.languages.normal_forms import nfc, normal

# Marks of several classes, those that decompose, letters that compose, and Hangul's jamo.
AWKWARD = "\u0301\u0316\u0323\u0327\u0344\u034f\u0f71\u0f73\u0f74\u09be\u09c7\uff9e\u2adc´ ."
LETTERS = ["a", "ế", "ｶ", "\u1100\u1161", "क़"]


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
@given(st.lists(st.tuples(st.sampled_from(LETTERS), st.text(AWKWARD, min_size=25)), max_size=3))
def test_it_gives_what_python_gives(form, runs):
    text = "x" * 500 + "".join(letter + marks for letter, marks in runs)
    assert normal(form, text) == unicodedata.normalize(form, text)


def test_every_character_that_python_would_sort_is_sorted_beforehand():
    characters = map(chr, range(sys.maxunicode + 1))
    marks = [c for c in characters if unicodedata.combining(unicodedata.normalize("NFKD", c)[0])]
    assert len(marks) > 900
    assert normal_forms._PERHAPS_MARKS.fullmatch("".join(marks))


def test_a_million_marks_in_the_worst_order():
    """Python alone would take an hour."""
    above, below = "\u0301" * 500_000, "\u0316" * 500_000
    assert nfc(f"a{above}{below}") == f"á{below}{above[1:]}"


def test_a_cache_forgets_long_texts_and_keeps_working():
    calls = []

    @text_cache(1_000, most=1_000)
    def size(text):
        calls.append(text)
        return len(text)

    assert [size("a"), size("a"), size("b" * 600), size("b" * 600)] == [1, 1, 600, 600]
    assert len(calls) == 2
    assert [size(letter * 600) for letter in "cde"] == [600] * 3
    assert size.cache_info().currsize == 1
