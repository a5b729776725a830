"""--expect looks for symbols, and for text in a script without spaces."""

import pytest

from copylab.copying import lists
from copylab.copying.terms import divided
from copylab.text.tokenizing import Tokenizer
from support import import_pairs, write_lines

FAMILY, COUPLE = "👨\u200d👩\u200d👧", "👨\u200d👩"


@pytest.mark.parametrize(
    ("language", "listed", "source", "output", "kept"),
    [
        ("en", "😀", "Hi😀 😀", "Hallo😀", [True, False]),
        ("en", FAMILY, f"We {FAMILY}", f"Wir {COUPLE} 👧", [False]),
        ("en", "👨", f"We {FAMILY}", "Wir", []),
        ("en", "👍", "Good 👍", "Gut 👍🏽", [False]),
        ("en", "❤\ufe0f", "I❤\ufe0fNY", "Ich ❤ NY", [True]),
        ("en", "🇩🇪", "Go 🇩🇪", "Los 🇸🇩🇪🇸", [False]),
        ("en", "1\ufe0f\u20e3", "Step1\ufe0f\u20e3", "Schritt 1", [False]),
        ("en", "?!", "What?!", "Was?!", [True]),
        ("en", "€", "5€ or 6 €", "5 Euro oder 6€", [True, False]),
        ("en", "C++", "C++ is old", "C ist alt", [False]),
        ("en", "AT&T", "AT&T's phone", "AT & T-Telefon", [True]),
        ("ja", "京都", "東京都と京都大学", "京都大学", [True, False]),
        ("th", "กรุงเทพ", "ไปกรุงเทพมหานคร", "to กรุงเทพ", [True]),
    ],
)
def test_a_term_is_sought_as_a_whole(language, listed, source, output, kept):
    tokenize = Tokenizer(language)
    phrases, terms = divided(lists.expected_phrases([listed], "list", tokenize))
    found = terms(source, tokenize(source), output)
    assert ([one.kept for one in found.values()], phrases) == (kept, set())
    assert terms.unseen == (set() if kept else {listed})


@pytest.mark.slow
def test_an_audit_counts_them_and_names_those_that_never_occur(lab, caplog):
    import_pairs(lab, "test", [("Obama is here 😀",), (f"We {FAMILY} win",)], langs="en")
    lab.translation.import_("test", write_lines("out", ["Obama ist hier 😀", "Wir gewinnen"]))
    listed = write_lines("list", ["Obama", "😀", FAMILY, "🇹🇷"])
    found = lab.copies.audit("out", expect=listed).summary
    assert (found["expected"], found["missed"], found["copy_recall"]) == (3, 1, 2 / 3)
    assert (found["copied"], found["output_tokens"]) == (2, 6)
    assert [row["word"] for row in found["worst"]] == [FAMILY]
    assert "do not occur in the source: '🇹🇷'" in caplog.text
