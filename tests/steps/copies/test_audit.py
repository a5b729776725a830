import pytest

from copylab import UsageError
from support import column, import_pairs, rows, write, write_lines

pytestmark = pytest.mark.slow

LINES = [  # source, reference, output
    (
        "We met Mr Bishnu today again.",
        "Wir trafen Herrn Bishnu heute wieder.",
        "Wir trafen Herrn Bischnu heute wieder.",
    ),
    (
        "We met Mr Obama here too.",
        "Wir trafen Herrn Obama hier auch.",
        "Wir trafen Herrn Merkel hier auch.",
    ),
    ("She flew to London now.", "Sie flog nach London jetzt.", "Sie flog jetzt."),
    ("It lies in Germany too.", "Es liegt in Deutschland auch.", "Es liegt in Germany auch."),
    (
        "He comes from Berlin with 1,000.5 tons.",
        "Er kommt aus Berlin mit 1.000,5 Tonnen.",
        "Er kommt aus Berlin mit 1.000,5 Tonnen.",
    ),
    ("See www.a.example for 25 more.", "Siehe dort für mehr.", "See www.b.example for 52 more."),
    ("Yes.", "Ja.", "Sure! Here is the translation: Ja."),
    ("Thank you.", "Danke.", ""),
]
LISTS = {
    "copied": "copied",
    "wrong": "wrong",
    "expected": "expected",
    "missed": "missed",
    "empty": "empty",
    "long": "long",
}
LISTS |= {
    "short": "short",
    "sentence_copies": "sentence-copies",
    "numbers": "numbers",
    "urls": "urls",
}
LISTS |= {"numbers_missed": "numbers-missed", "urls_missed": "urls-missed"}


def imported(lab, with_reference=True):
    import_pairs(lab, "c", [line[: 1 + with_reference] for line in LINES], langs="en-de")
    lab.translation.import_("c", write_lines("out", (line[2] for line in LINES)))


def test_an_audit_with_training_data(planted, cli):
    imported(planted)
    [summary] = cli("copies audit out --train train --json").json
    # Copied: in, Germany, Berlin, See, for, more. The reference has in and Berlin.
    assert summary["copy_ratio"] == 6 / 38
    assert summary["copy_error_rate"] == 4 / 6
    assert summary["copy_recall"] == 1 / 4
    assert [summary[key] for key in ("numbers", "numbers_missed", "urls_missed")] == [2, 1, 1]
    assert rows(planted, "SELECT line, flags FROM audit_lines WHERE flags != [] ORDER BY line") == [
        (6, ["sentence copy"]),
        (7, ["long"]),
        (8, ["empty"]),
    ]
    fates = """SELECT token, outcome, detail, aligned_to FROM output_tokens
               WHERE should_copy ORDER BY line"""
    assert rows(planted, fates) == [
        ("Bishnu", "change", None, "Bischnu"),
        ("Obama", "other", "substitution", "Merkel"),
        ("London", "drop", None, None),
        ("Berlin", "copied", None, "Berlin"),
    ]
    assert rows(
        planted, "SELECT detail FROM output_tokens WHERE token IN ('met', '1,000.5') ORDER BY line"
    ) == [
        ("translation",),
        ("translation",),
        ("reformatted",),
    ]

    for key, name in LISTS.items():
        assert len(planted.copies.list("out", name)) == summary[key], key
    for name, values in summary["slices"].items():
        for row in values:
            assert (
                len(planted.copies.list("out", "missed", where={name: row["value"]}))
                == row["missed"]
            )
    missed = {
        name: {row["value"]: row["missed"] for row in values if row["missed"]}
        for name, values in summary["slices"].items()
    }
    assert missed["novelty"] == {"novel": 1, "observed": 2}
    assert missed["context_band"] == {"middle": 1, "high": 2}

    germany = next(row for row in summary["worst"] if row["word"] == "Germany")["training"]
    assert (germany["seen"], germany["copied"], germany["translations"]) == (
        12,
        0,
        {"deutschland": 1},
    )
    assert germany["not_copied_in"]["target"].startswith("Deutschland ist")
    shown = cli("copies audit out --train train").out
    assert "absent from train" in shown
    assert len(cli("copies list out --json --where", "novelty=absent from train").json) == 1
    assert planted.copies.list("out", where={"frequency": "1000+"}) == []
    assert "the word aligner, trained on train" in shown
    assert "Bishnu → Bischnu (change)" in cli("copies list out").out


def test_names_are_listed_with_what_they_became(lab):
    imported(lab)
    names = {row["name"]: row for row in lab.copies.names("out")}
    assert names["Bishnu"]["became"] == [
        {"text": "Bischnu", "outcome": "change", "detail": None, "count": 1}
    ]
    assert (names["Berlin"]["copied"], names["Berlin"]["became"]) == (1, [])
    with pytest.raises(UsageError, match="Choose from line, position, token"):
        lab.copies.list("out", where={"x'; DROP": 1})


def test_without_a_reference_recall_is_an_estimate(planted, cli):
    imported(planted, with_reference=False)
    expected = "SELECT token FROM audit_tokens WHERE expected AND token != 'Mr' ORDER BY line"
    summary = planted.copies.audit("out").summary
    assert (summary["estimate"], summary["copy_error_rate"], summary["copy_ratio"]) == (
        True,
        None,
        6 / 38,
    )
    assert column(planted, expected) == ["Bishnu", "Obama", "London", "Germany", "Berlin"]
    assert "estimate" in cli("copies audit out --train train").out
    assert column(planted, expected) == ["Bishnu", "Obama", "London", "Berlin"]
    listed = planted.copies.audit(
        "out", expect=write("names", "\ufeffBerlin\r\n\r\nto London\r\nBarack Obama")
    ).summary
    assert (listed["estimate"], listed["copy_recall"]) == (False, 1 / 3)


def test_an_audit_goes_with_its_labels_and_its_translation(lab):
    imported(lab)
    assert lab.copies.audit("out").summary["expected"] == 4
    assert lab.copies.audit("out").reused
    lab.copies.label("c", exclude="Obama")
    assert lab.sql("FROM audits") == []
    assert lab.copies.audit("out").summary["expected"] == 3
    lab.translation.remove("out")
    lab.corpus.remove("c")
    for table in ("audit_token", "audit_line", "audit_literal", "tag", "lexicon", "result"):
        assert lab.sql(f"FROM store.{table}") == []


def test_turkish_suffixes_are_no_misses(lab):
    import_pairs(lab, "c", [("in İzmir", "İzmir'de")], langs="en-tr", tokenized=True)
    lab.translation.import_("c", write("out", "İzmir'e\n"), tokenized=True)
    summary = lab.copies.audit("out").summary
    assert [summary[f"copy_{name}"] for name in ("ratio", "error_rate", "recall")] == [1, 0, 1]


def test_repeats_are_clipped_in_the_audit_and_not_in_output_tokens(lab):
    import_pairs(lab, "c", [("Obama likes Obama", "Obama mag Obama")])
    lab.translation.import_("c", write("out", "Obama mag sich\n"))
    assert lab.copies.audit("out").summary["copy_recall"] == 0.5
    assert column(lab, "SELECT copied FROM audit_tokens ORDER BY position") == [True, False]
    assert set(rows(lab, "SELECT copied, outcome FROM output_tokens WHERE should_copy")) == {
        (True, "copied")
    }


def test_a_question_that_an_audit_cannot_answer_is_not_answered_with_none(lab, cli):
    imported(lab, with_reference=False)
    outcome = cli("copies audit out --expect", write_lines("names", ["Obama", "london"]))
    assert "lines of --expect do not occur in the source: 'london'" in outcome.err
    assert "That needs an audit with --train" in cli("copies list out --where novelty=novel").err
    assert "no reference" in cli("copies list out wrong").err
    assert "Choose from" in cli("copies list out --where outcome=lost").err
    assert len(lab.copies.list("out", where={"pos": "propn"})) == 1
    assert (
        "'München' is not a tag"
        in cli("copies audit out --expect", write("two", "Munich\tMünchen")).err
    )
