import pytest
import wordfreq

from copylab.languages.language import Language
from copylab.languages.vocabulary import Vocabulary, fold


def vocabulary(tag):
    return Vocabulary.of(Language.of(tag))


@pytest.mark.parametrize("code", ["tr", "el", "hi"])
def test_frequencies_are_those_of_wordfreq(code):
    words = [word for word in wordfreq.top_n_list(code, 10**6)[::97] if word.isalpha()]
    expected = [wordfreq.zipf_frequency(word, code) for word in words]
    assert list(map(vocabulary(code).zipf, words)) == pytest.approx(expected, abs=0.011)
    assert vocabulary(code).zipf("qqxzq") == 0


def test_the_commonest_words_are_those_of_wordfreq():
    assert vocabulary("tr").commonest(3) == wordfreq.top_n_list("tr", 3)


@pytest.mark.parametrize(
    ("tag", "written", "listed"),
    [("zh_TW", "問題", "问题"), ("sr", "кућа", "kuća"), ("tr", fold("İstanbul"), "istanbul")],
)
def test_a_word_is_looked_up_as_the_list_spells_it(tag, written, listed):
    assert vocabulary(tag).zipf(written) == vocabulary(tag).zipf(listed) > 4


@pytest.mark.parametrize("tag", ["gsw", "lb", "nn", "af", "arz", "yue", "hi_Latn", "vi_Hani"])
def test_a_language_does_not_borrow_the_list_of_another(tag):
    assert vocabulary(tag) is None


@pytest.mark.parametrize(("tag", "code"), [("no", "nb"), ("hr", "sh"), ("pt_BR", "pt")])
def test_a_list_is_found_under_another_name(tag, code):
    assert vocabulary(tag).code == code
