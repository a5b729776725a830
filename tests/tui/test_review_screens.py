import pytest

from checked import KINDS
from copylab.store.database import Database
from piloting import LARGE, browsing, run_of
from support import import_pairs, outside_client, rows, wait_for, write_lines

pytestmark = pytest.mark.slow

MARKED = """SELECT line, verdict FROM findings
            WHERE translation = 'new' AND verdict NOT NULL ORDER BY ALL"""


def last_run(lab):
    return [run.run for run in lab.runs.list() if run.step == "check"][-1]


def cells(screen, name):
    return next(line for line in screen.split("\n") if name in line).split(name)[1].split()


async def test_from_a_cell_to_its_findings_and_their_verdicts(checked_lab):
    async with browsing(checked_lab, last_run(checked_lab)) as user:
        screen = await user.sees("any kind: 2 of 5 lines, 40.0% (95% CI 11.8-76.9)")
        assert cells(screen, "old (baseline)") == ["2", "2", "0"]
        assert cells(screen, "new: new") == ["3", "2", "1"]
        await user.presses("l", "l", "enter")
        await user.sees("This cell has no findings.")
        await user.presses("j", "h")
        await user.sees("number: 3 of 5 lines")
        assert user.styled("reverse") == ["3"]
        await user.presses("enter")
        await user.sees("Number findings of new", "1 of 3", "Es hat 40 Zimmer.")
        assert user.styled("reverse")[2:] == ["40", "41"]

        await user.presses("r", "f")  # the long paragraph opens at its span
        await user.sees("Precision 50% (95% CI 9-91): 1 real of 2 reviewed", "77", without=["end."])
        assert user.styled("reverse")[2:] == ["77", "78"]
        await user.presses(*["space"] * 15)
        await user.sees("end.", "Ende.")
        await user.presses("u")
        await user.sees("2 of 3", "1 real of 1 reviewed", "Bitte um 52 Karten.")
        assert "@harbour" in user.styled("underline")
        await user.presses("r", "f")
        await user.sees("That was the last finding.", "2 real of 3 reviewed")
        await user.presses("g", "u", "G", "tab")
        await user.sees("1 of 3", "1 real of 2 reviewed")
        await user.presses("s")
        await user.sees("[shuffled]", "1 real of 2 reviewed")
        await user.presses("escape")
        await user.sees("number: 3 of 5 lines", "1 real of 2 reviewed")
        await user.presses("i")
        await user.sees("Changes since old")
        user.app.session.scribe.finish()
    assert rows(checked_lab, MARKED) == [(3, "real"), (5, "false")]


async def test_fixed_and_new_findings_show_both_outputs_and_lead_to_evidence(checked_lab):
    async with browsing(checked_lab, last_run(checked_lab), LARGE) as user:
        await user.sees("fixed: new")
        await user.presses("G", "enter")
        outputs = "old   Wir verkauften 13 Boote.", "out   Wir verkauften 12 Boote."
        await user.sees("Fixed findings in new since old", "1 of 1", *outputs)
        await user.presses("e")
        await user.sees("Evidence for 12", "No training data is known", "press t")
        import_pairs(checked_lab, "train", [("Only 12 came.", "Nur 12 kamen.")])
        checked_lab.copies.label("train")
        await user.sees("Evidence for 12 in train", "Nur 12 kamen")
        await user.presses("escape", "escape", "k", "enter")
        await user.sees("New findings in new since old", "1 of 3", "old   Bitte @harbour um 25")
        await user.presses("?")
        await user.sees("Mark the finding as real", "the span of this finding")


async def test_a_sentence_shows_its_findings_and_its_text_as_written(checked_lab):
    async with browsing(checked_lab, run_of(checked_lab, "new")) as user:
        await user.sees("new on test")
        await user.presses("j", "j", "enter")
        await user.sees("maps .", "literal: ", "number: ", "f Review", "v Text")
        await user.presses("v")
        await user.sees("Ask @harbour for 25 maps.", "literal: ")
        assert user.styled("underline") == ["@harbour", "25", "52"]
        await user.presses("f")
        await user.sees("Findings of new, line 3", "1 of 2")
        await user.presses("escape", "n", "v")
        await user.sees("Thank you .", without=["f Review"])
        await user.presses("f")
        await user.sees("This line has no findings.")


async def test_a_ranking_and_a_corpus_open_their_counts(checked_lab):
    ranking = checked_lab.rank(["old", "new"], metric="number")
    import_pairs(checked_lab, "web", [("I have 30.", "Ich habe 31."), ("Yes.", "Ja.")])
    import_pairs(checked_lab, "o'clock", [("Good.", "Gut."), ("It is 15.", "Es ist 19.")])
    checked_lab.corpus.merge("both", ["web", "o'clock"])
    corpus = checked_lab.check(corpus="both", kinds=KINDS)
    async with browsing(checked_lab, ranking.run) as user:
        await user.sees("f Findings")
        await user.presses("f")
        await user.sees("Lines with findings in test")
        await user.presses("enter")
        await user.sees("Findings of old", "1 of 2")
    async with browsing(checked_lab, corpus.run) as user:
        assert cells(await user.sees("origin"), "all") == ["2", "2"]
        await user.presses("/", *"clock", "enter", "enter")
        await user.sees("Findings of both, o'clock", "1 of 1", "tgt   Es ist 19.")


async def test_reviewing_goes_on_while_another_process_writes(checked_lab, monkeypatch):
    async with browsing(checked_lab, last_run(checked_lab)) as user:
        await user.sees("fixed: new")
        await user.presses("j", "enter")
        await user.sees("Es hat 41 Zimmer.", "None reviewed yet")
        await user.presses("j", "k")
        await user.sees("Es hat 41 Zimmer.")
        with monkeypatch.context() as patch:  # root could write to any file
            patch.setattr(Database, "writable", False)
            await user.presses("r")
            await user.sees("The verdict cannot be stored.", "read-only", "1 of 4")
        with outside_client(checked_lab):
            await user.presses("r", "f")
            await user.sees("3 of 4", "2 verdicts to store. Waiting for process")
        await user.sees("1 real of 2 reviewed")
        wait_for(lambda: rows(checked_lab, MARKED) == [(2, "real"), (3, "false")])


async def test_awkward_and_right_to_left_text_keeps_the_layout(lab):
    import_pairs(lab, "c", [("[b] 漢字 \x1b[H हिन्दी 15 👍🏽", "-")], langs="en-he")
    lab.translation.import_("c", write_lines("out", ["יש לי 16 ספרים.\u202e"]), name="[red]x")
    check = lab.check(["[red]x"], kinds=["number"], ignore_references=True)
    async with browsing(lab, check.run) as user:
        await user.sees("[red]x")
        await user.presses("enter")
        await user.sees("[b] 漢字 ␛[H हिन्दी 15", "\ufffd.םירפס 16 יל שי \n")
        assert user.styled("reverse")[2:] == ["15", "16"]
        assert {strip.cell_length for strip in user.strips} == {80}
        await user.presses("ctrl+r")
        await user.sees("יש לי 16 ספרים.\ufffd", "--terminal-bidi")
        await user.pilot.resize_terminal(12, 5)
        await user.presses("z", "space", "escape", "l")
        await user.pilot.resize_terminal(80, 24)
        await user.sees("number: 1 of 1 line")
