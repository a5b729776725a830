"""The faster searches for a word's and a sentence's tags, against HanTa's own."""

import pytest
from HanTa.HanoverTagger import HanoverTagger
from hypothesis import given, settings
from hypothesis import strategies as st

from copylab.text.tagging import hanta

PIECES = "ver un haus arbeit s ung en lich ge t ing ed over walk er ly x 7 - ö".split()
WORDS = (
    "Die die der Sie sein zu als The that can saw to her Obama Zwölfeck blorks 7 , . § 日".split()
)


@pytest.mark.slow
@pytest.mark.parametrize("language", hanta.LANGUAGES)
@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=4).map("".join))
def test_tags_and_probabilities_are_hantas(language, word):
    tagger = hanta._tagger(language)
    expected = dict(HanoverTagger.analyze_forward(tagger, word))
    assert dict(tagger.analyze_forward(word)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("language", hanta.LANGUAGES)
@settings(max_examples=40)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12))
def test_a_sentences_tags_are_hantas(language, words):
    tagger = hanta._tagger(language)
    assert tagger.tags(words) == tagger.tag_sent(words, taglevel=0)


@pytest.mark.slow
def test_a_text_may_be_less_likely_than_what_hanta_takes_for_impossible(monkeypatch):
    """The longest segments are. With the bound raised, a sentence is too."""
    words = "He met the new president in Berlin .".split()
    usual = hanta.tag(words, "en")
    monkeypatch.setattr("copylab.text.tagging.morphemes._IMPOSSIBLE", -1)
    assert hanta.tag(words, "en") == usual
