import pytest

from copylab.model.shares import shown_recall
from copylab.reports import audits
from support import import_pairs, rows, write_lines

pytestmark = pytest.mark.slow

SOURCES = ["We met Judge Marlowe in Germany.", "Then the letter from Tesbury reached Vienna."]
GOOD = ["Мы встретились с судьёй Марлоу в Германии.", "Затем письмо от Тесбери дошло до Вены."]
BAD = ["Мы встретились с судьёй Смитом в Германии.", "Затем письмо от Tesbury дошло."]
NEW_KEYS = ("name_recall", "source_names", "names_lost", "most_lost")


@pytest.fixture
def russian(lab):
    import_pairs(lab, "c", [(source,) for source in SOURCES], langs="en-ru")
    lab.translation.import_("c", write_lines("good", GOOD))
    lab.translation.import_("c", write_lines("bad", BAD))
    return lab


def test_without_a_reference_the_recall_shown_accepts_transliterated_names(russian, cli):
    good, bad = (russian.copies.audit(name).summary for name in ("good", "bad"))
    assert (good["name_recall"], good["copy_recall"], good["source_names"]) == (1, 0, 4)
    assert (bad["name_recall"], bad["names_lost"]) == (0.5, 2)
    shown = cli("copies audit bad").out
    assert "50.00% of 4*" in shown
    assert "copy recall" not in shown
    assert "The names most often lost" in shown
    assert "name recall 50.0% of 4*" in cli("runs list").out
    assert [row["text"] for row in cli("copies list bad names-lost --json").json] == [
        "Marlowe",
        "Vienna",
    ]
    assert rows(russian, "SELECT count(*) FROM audit_literals") == [(0,)]
    assert rows(russian, "SELECT name_recall FROM audits ORDER BY 1") == [(0.5,), (1,)]
    # By exact copies, the translation that leaves a name in Latin letters would win.
    assert bad["copy_recall"] > good["copy_recall"]
    compare = "compare --langs en-ru --workers 1 --source", write_lines("news.en", SOURCES)
    ranking = cli(*compare, "bad", "good", "--json").json
    assert [system["name_recall"] for system in ranking["systems"]] == [1, 0.5]
    assert "name recall" in cli(*compare, "bad", "good").out

    earlier = {key: value for key, value in bad.items() if key not in NEW_KEYS}
    assert shown_recall(earlier) == bad["copy_recall"]
    measures = audits.audit("bad", earlier).parts[0]
    assert measures.columns[-1].heading == "copy recall"


def test_with_a_reference_copy_recall_still_leads(lab, cli):
    import_pairs(lab, "c", [("We met Marlowe there.", "Wir trafen Marlowe dort.")], langs="en-de")
    lab.translation.import_("c", write_lines("out", ["Wir trafen Marlowes Leute dort."]))
    summary = lab.copies.audit("out").summary
    assert (shown_recall(summary), summary["name_recall"]) == (0, 1)
    assert "  recall 0.0%" in cli("runs list").out
