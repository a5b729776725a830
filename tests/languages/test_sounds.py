import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copylab.languages.gazetteer import Gazetteer
from copylab.languages.language import Language
from copylab.languages.sounds import Sounds, distance, romanised

WASHINGTON = "Вашингтон Ουάσινγκτον ワシントン 华盛顿 워싱턴 วอชิงตัน واشنطن וושינגטון वॉशिंगटन"


@pytest.mark.parametrize("spelling", WASHINGTON.split())
def test_a_transliteration_is_nearer_to_its_name_than_to_others(spelling):
    word = Sounds([romanised(spelling)])
    others = [word.distance_to(romanised(name)) for name in ("Edinburgh", "Marlowe", "Kingsley")]
    assert word.distance_to(romanised("Washington")) <= 0.2 < min(others)


@settings(derandomize=True)
@given(st.text(), st.text())
def test_a_name_is_at_no_distance_from_a_word_that_starts_with_it(name, ending):
    name, ending = romanised(name), romanised(ending)
    assert distance(name, name + ending) == 0


@pytest.mark.parametrize(
    ("language", "words", "place"),
    [
        ("en", "south korea", "KR"),
        ("en", "u s", "US"),
        ("de", "wien", "Europe:Vienna"),
        ("ru", "франции", "FR"),
        ("zh_TW", "德國", "DE"),
        ("en", "children", None),
        ("tlh", "germany", None),
    ],
)
def test_places_are_known_by_their_local_names(language, words, place):
    found = Gazetteer.of(Language.of(language)).place_at(words.split(), 0, inflected=True)
    assert found == (place and (place, len(words.split())))


def test_an_adjective_points_to_its_country():
    assert "CH" in Gazetteer.of(Language.of("en")).places_of("swiss")


def test_only_some_languages_capitalise_nouns():
    codes = "de", "lb", "en", "nl", "ru", "tlh"
    assert [c for c in codes if Gazetteer.of(Language.of(c)).capitalises_nouns] == ["de", "lb"]
