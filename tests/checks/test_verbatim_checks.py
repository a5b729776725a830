"""The kinds `literal` and `markup`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import copylab
from copylab.checks import literal

FAMILY, COUPLE = "👨\u200d👩\u200d👧", "👨\u200d👩"


def messages(source, output, langs="en-de", **options):
    found = copylab.check([source], [output], langs, kinds=["literal", "markup"], **options)
    return [finding.message for finding in found]


@pytest.mark.parametrize(
    ("langs", "source", "output"),
    [
        ("en-de", "See https://a.org/x.", "Siehe (https://a.org/x)!"),
        ("en-de", "See www.a.org/Q_(b)", "Siehe „www.a.org/Q_(b)“"),
        ("en-de", "The a.org page", "Die a.org-Seite"),
        ("en-de", "The a.org/help page", "Die a.org/help-Seite"),
        ("en-tr", "It is on www.a.org/x now", "Artık www.a.org/x'te"),
        ("en-ja", "Ask @ann_b or ann@a.org.", "@ann_bまたはann@a.orgに聞いて。"),
        ("en-ko", "Open https://a.org/ now", "https://a.org/를 여세요"),
        ("en-ar", "Thanks @ann and @bob", "شكرًا @ann و@bob"),
        ("en-zh", "Go #Owls #final", "加油#owls#Final啊"),
        ("en-de", "I ❤\ufe0f it", "Ich ❤ es"),
        ("en-de", "We are #1 © Acme™", "Wir sind Nummer 1"),
        ("en-es", "Hello friends", "Hola amig@s"),
        ("en-de", "Nice :)", "Schön 🙂"),
        ("en-de", '<a href="x" title="Go">Go</a><br>', "<br /><a title='Los' href='x'>Los</a>"),
        ("en-de", "%s has %d files", "%2$d Dateien hat %1$s"),
        ("en-de", "Press <Enter> now", "Drücken Sie <Eingabe>"),
        ("en-de", r"Write \section{title}", r"Schreibe \section{Titel}"),
        ("en-de", "If a < b and c > d", "Wenn a <b und c> d"),
        ("en-tr", "Prices rose 1% or 5%", "Fiyatlar %1 veya %5 arttı"),
        ("tr-en", "Fiyatlar %1 arttı", "Prices rose 1%"),
        ("en-fr", "50% of them", "50 % d'entre eux"),
        ("en-de", "Tom &amp; Ann", "Tom und Ann"),
    ],
)
def test_a_right_translation_has_no_finding(langs, source, output):
    assert messages(source, output, langs) == []


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("At a.org/Help", "Auf a.org/help", "The URL “a.org/Help” became “a.org/help”."),
        ("Hello", "Hallo www.b.org", "The URL “www.b.org” is not in the source."),
        ("Mail jo@a.org", "Mail an jo@a.de", "The address “jo@a.org” became “jo@a.de”."),
        ("Hi @user1", "Hallo @user12", "The handle “@user1” became “@user12”."),
        ("Hi @user1", "Hallo @ user1", "The handle “@user1” was split by spaces."),
        ("Go #owls", "Los #Eulen", "The hashtag “#owls” became “#Eulen”."),
        (f"We {FAMILY}", f"Wir {COUPLE}", f"The emoji “{FAMILY}” became “{COUPLE}”."),
        ("Go 🇩🇪 1\ufe0f\u20e3", "Los 1\ufe0f\u20e3", "The emoji “🇩🇪” is missing."),
        ("Hi {{user}}", "Hallo {{Nutzer}}", "The placeholder “{{user}}” became “{{Nutzer}}”."),
        ("Move %1 to %2", "%1 verschieben", "The placeholder “%2” is missing."),
        ("%s has %d", "%d hat %s", "The placeholders “%s” and “%d” changed places."),
        ("<a id=x>Go</a>", "<a id=y>Los</a>", "The tag “<a id=x>” became “<a id=y>”."),
        ("A rare word", "Ein <unk> Wort", "The tag “<unk>” is not in the source."),
        ('Say "no"', "Sag &quot;nein&quot;", "The entity “&quot;” is not in the source."),
        (
            "<b>A <i>cat</i></b>",
            "<b>Eine <i>Katze</b></i>",
            "The tag “</b>” does not close the last tag that was opened.",
        ),
    ],
)
def test_a_fault_gets_one_sentence(source, output, message):
    assert messages(source, output) == [message]


def test_a_hashtag_that_the_reference_translates_may_be_translated():
    assert messages("Go #owls", "Los #Eulen", references=["Los #Uhus"]) == []
    assert len(messages("Go #owls", "Los #Eulen", references=["Los #owls"])) == 1


def test_a_pattern_of_the_user_is_kept_like_a_literal():
    patterns = {"ticket": r"\b[A-Z]+-\d+\b"}
    assert messages("Fix AB-12", "Behebe AB-13", patterns=patterns) == [
        "The ticket “AB-12” became “AB-13”."
    ]
    assert messages("Fix AB-12", "请修复AB-12吧", "en-zh", patterns=patterns) == []
    with pytest.raises(copylab.UsageError, match="'ticket' is not a regular expression"):
        messages("a", "b", patterns={"ticket": "("})


def test_a_pattern_that_backtracks_is_stopped(monkeypatch):
    monkeypatch.setattr(literal, "PATTERN_SECONDS", 0.05)
    with pytest.raises(copylab.LabError, match=r"'slow' was stopped .* It backtracks"):
        messages("a" * 200 + "!", "a", patterns={"slow": "(a|aa)+$"})


ITEMS = ["https://a.org/b?c=1", "jo@a.org", "@ann", "#owls", "🎉", "<br>", "{n}", "%(name)s"]


@given(st.permutations(ITEMS), st.sampled_from([" und ", "，和", " و "]))
def test_items_may_move_and_a_lost_one_is_found_at_its_place(order, gap):
    source, (lost, *kept) = " and ".join(ITEMS), order
    kinds = ["literal", "markup"]
    assert copylab.check([source], [gap.join(order)], kinds=kinds) == []
    [found] = copylab.check([source], [gap.join(kept)], kinds=kinds)
    assert (found.source_start, found.source_text) == (source.index(lost), lost)
