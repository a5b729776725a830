import pytest

from checked import KINDS, LINES
from copylab import LabError
from copylab.lab.scribe import Scribe
from copylab.store import verdicts
from copylab.store.database import Database
from support import column, rows, wait_for

MARKED = "SELECT translation, line, verdict FROM findings WHERE verdict NOT NULL ORDER BY ALL"


def test_pages_hold_the_rows_of_the_view_with_their_texts(checked_lab):
    pages = [checked_lab.finding.list("new", limit=3, offset=offset) for offset in (0, 3, 6)]
    assert [*map(len, pages)] == [3, 1, 0]
    listed = pages[0] + pages[1]
    assert listed == checked_lab.finding.list("new")
    assert [row["line"] for row in listed] == [2, 3, 3, 5]
    ids = column(checked_lab, "SELECT id FROM findings WHERE translation = 'new'")
    assert {row["id"] for row in listed} == set(ids)
    [lost] = checked_lab.finding.list("new", kind="literal")
    assert (lost["source"], lost["reference"], None, lost["output"]) == LINES[2]
    assert lost["source"][lost["source_start"] : lost["source_end"]] == "@harbour"


def test_a_verdict_holds_for_the_same_output_and_outlives_the_result(checked_lab):
    shared = checked_lab.finding.list("new")[0]["id"]
    checked_lab.finding.mark(shared, "real")
    checked_lab.finding.mark(shared, "false")
    assert rows(checked_lab, MARKED) == [("new", 2, "false"), ("old", 2, "false")]
    checked_lab.check(["new"], kinds=KINDS, ignore_references=True)
    checked_lab.compact(superseded=True)
    assert checked_lab.finding.list("new")[0]["verdict"] == "false"
    checked_lab.finding.mark({shared: None})
    assert rows(checked_lab, MARKED) == []


def test_a_mistake_is_named_and_stores_nothing(checked_lab):
    finding = checked_lab.finding
    known = finding.list("new")[0]["id"]
    for mistake, said in [
        (lambda: finding.mark({known: "real", "x'": "real"}), 'No finding has the id "x\'"'),
        (lambda: finding.mark(known, False), "'real', 'false' or None, not False"),
        (lambda: finding.mark(known), "'real', 'false' or None"),
        (lambda: finding.list("new", kind="numbr"), "number"),
        (lambda: finding.list(corpus="test"), "has not been checked"),
        (lambda: finding.list("new", offset=-1), "negative"),
        (finding.list, "either a translation or a corpus"),
    ]:
        with pytest.raises(LabError, match=said):
            mistake()
    assert rows(checked_lab, MARKED) == []


def test_verdicts_wait_for_a_writer_and_the_last_one_counts(checked_lab):
    first, second = (row["id"] for row in checked_lab.finding.list("old"))
    scribe = Scribe(checked_lab.path)
    with Database(checked_lab.path).write():
        for id, verdict in [(first, "false"), (second, "real"), (first, "real"), (second, None)]:
            scribe.mark(id, verdict)
        assert scribe.unsaved == {first: "real", second: None}
    scribe.finish()
    assert rows(checked_lab, MARKED) == [("old", 1, "real")]


def test_verdicts_that_cannot_be_stored_are_given_back_and_tried_again(checked_lab, monkeypatch):
    def full(*_):
        raise OSError("No space left on device.")

    first, scribe = checked_lab.finding.list("old")[0]["id"], Scribe(checked_lab.path)
    with monkeypatch.context() as patch:
        patch.setattr(verdicts, "write", full)
        scribe.mark(first, "real")
        wait_for(lambda: scribe.trouble)
        with pytest.raises(LabError, match="No space left") as failure:
            scribe.finish()
    assert str(failure.value).endswith(f".finding.mark({{'{first}': 'real'}})")
    scribe.finish()
    assert rows(checked_lab, MARKED) == [("old", 1, "real")]
