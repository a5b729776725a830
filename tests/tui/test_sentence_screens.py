import asyncio
import csv
import itertools
import json
import re
from pathlib import Path

import pyarrow.parquet
import pytest
from sacrebleu import sentence_chrf

from copylab.store.database import Database
from piloting import LARGE, SMALL, browsing, run_of
from planted import NEWS
from support import import_pairs, rows, wait_for, write, write_lines


def chrf(line, column):
    return sentence_chrf(NEWS[line - 1][column], [NEWS[line - 1][1]]).score


def listed(screen):
    return [int(line) for line in re.findall(r"(?m)^[> ] *(\d+) src ", screen)]


@pytest.mark.slow
async def test_each_step_from_a_score_to_the_training_data_is_one_key(studied):
    score = max(
        run.run for run in studied.runs.list() if run.subject == "first" and run.step == "score"
    )
    async with browsing(studied, score) as user:
        await user.sees("first on news", f"{chrf(2, 2):.1f} ref", "in +Germany", "Mrs ~Merkel")
        await user.presses("j", "enter")
        await user.sees(
            "=Obama in +Germany today", "1.00", "wrong copy", "In train: seen 12 times, copied 0"
        )
        assert user.styled("reverse") == ["+Germany", "+Germany", "Germany", "Germany", "1.00"]
        await user.presses("enter")
        await user.sees("Evidence for Germany", "Not copied, Germany: 12", "deutschland 100%")
        await user.sees("Germany is today again", "Deutschland ist heute wieder")
        await user.presses("j", "enter")
        await user.sees("train, line", "Germany is today too", "Germany  PROPN")


@pytest.mark.parametrize(
    ("keys", "lines"),
    [
        ("m", [3, 4]),
        ("w", [2]),
        ("o8", [4]),
        ("o3", [3]),
        ("mt2", [3]),
        ("mt4", [4]),
        ("t2", [2, 3, 4]),
        ("/merk(le|ur)\r", [3]),
        ("/DANKE\r", []),
        ("/^they \\pL\r", [3]),
        ("fchrf < 100 AND missed = 0 -- why not\r", [2]),
        ("fline IN (SELECT line FROM audit_literals WHERE NOT found)\r", [4]),
        ("m/London\r", [4]),
        ("s2r", [2, 3, 1, 4, 5]),
    ],
)
async def test_filters_and_orders(studied, keys, lines):
    async with browsing(studied, run_of(studied, "first")) as user:
        await user.sees("1 of 5")
        await user.presses("z", *(key if key != "\r" else "enter" for key in keys))
        last = f" {lines[-1]} src" if lines else "No sentence matches"
        screen = await user.sees("] first on", last, without=["Searching", "Sorting", " …"])
        assert listed(screen) == lines


@pytest.mark.slow
async def test_a_filter_that_cannot_work_says_why_and_keeps_the_list(studied):
    async with browsing(studied, run_of(studied, "second")) as user:
        await user.sees("1 of 5")
        for keys, message in (
            (["o", "2"], "Run `copylab copies audit second`"),
            (["/", "(", "enter"], "missing )"),
            (["f", *"true); DROP TABLE store.run; SELECT (1", "enter"], "one condition"),
            (["f", "ctrl+u", *"EXISTS (FROM glob('*'))", "enter"], "disabled"),
            ([":", *"9", "enter"], "Give a line from 1 to 5"),
            (["f", "ctrl+u", *"chrff < 50", "enter"], '"chrff" not found'),
        ):
            await user.presses(*keys)
            await user.sees(message, "1 of 5")
        await user.presses("f", *["left"] * 5, "backspace", "enter")
        await user.sees("[chrf < 50]", "1 of 2")
        await user.presses(":", "3", "enter")
        await user.sees("Line 3 is filtered out")


@pytest.mark.slow
@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_a_comparison_starts_where_the_first_loses_most(studied, size):
    losses = {line: chrf(line, 3) - chrf(line, 2) for line in range(1, 6)}
    async with browsing(studied, run_of(studied, "first"), size) as user:
        await user.sees("1 of 5")
        await user.presses("c", "enter")
        screen = await user.sees("first vs second", "{Germany}", "{Deutschland}")
        assert re.search(r"A first +B second", screen)
        assert re.search(rf"> +{max(losses, key=losses.get)} ", screen)
        assert f"{max(losses.values()):.1f}" in screen
        await user.presses("a")
        await user.sees("second vs first", "{Etwas ganz anderes}", f"{-min(losses.values()):.1f}")
        await user.presses("d", "enter")
        await user.sees("second, line 5", "output B", "!SUM")
        await user.presses("down", "down", "down")
        await user.sees("first, line 5", without=["!SUM"])


@pytest.mark.slow
async def test_keys_typed_ahead_act_on_the_list_that_was_asked_for(studied):
    async with browsing(studied, "first") as user:
        await user.sees("1 of 5")
        keys = "m", "e", "ctrl+u", *"m.json", "enter", "G", "enter", "h", "h", "enter"
        with Database(studied.path).write():  # so that the filter must wait
            await user.presses(*keys)
            await user.sees("Waiting for", "1 of 5", with_keys_waiting=True)
            await user.presses("escape")  # which drops them, and the filter
            await user.sees("Cancelled", "1 of 5")
            await user.presses(*keys)
            await user.sees("Waiting for", "1 of 5", with_keys_waiting=True)
        await user.sees("Evidence for London")
        await asyncio.to_thread(wait_for, Path("m.json").exists)
    assert [row["line"] for row in json.loads(Path("m.json").read_text())] == [3, 4]


@pytest.mark.slow
async def test_a_sentence_keeps_its_own_number_until_the_next_is_read(studied):
    async with browsing(studied) as user:
        await user.presses(
            "5", *"FROM outputs WHERE line IN (2, 4) ORDER BY translation, line DESC"
        )
        await user.presses("enter", "tab", "enter")
        await user.sees("first, line 4", "listed: 1 of 2", "She flew")
        with Database(studied.path).write():
            await user.presses("n")
            await user.sees("line 4 (loading line 2)", "She flew")
        await user.sees("first, line 2 ", "We met")


@pytest.mark.slow
async def test_an_audits_counts_open_into_their_sentences(studied):
    moves = itertools.count()
    async with browsing(studied, studied.copies.audit("first", train="train").run) as user:
        for label, line in (
            ("numbers-missed", 4),
            ("missed Merkel", 3),
            ("missed, frequency 0", 4),
        ):
            await user.sees("Audit of first", without=["latest audit"])
            await user.presses("c")
            while not re.search(rf"(?m)^> [\d ] {label} \(1\)", await user.sees("latest audit")):
                assert next(moves) < 100
                await user.presses("j")
            await user.presses("enter")
            assert listed(await user.sees(f"[{label}]", "1 of 1", " src ")) == [line]
            await user.presses("escape")


@pytest.mark.slow
async def test_turkish_capitals_match_their_own_small_letters(lab):
    import_pairs(lab, "c", [("There", "İşte"), ("Light", "Işık"), ("No", "Yok")], "en-tr")
    async with browsing(lab, "c") as user:
        await user.presses("/", *"işte|ışık", "enter")
        assert listed(await user.sees("1 of 2", "Işık")) == [1, 2]


@pytest.mark.slow
async def test_marked_translations_are_compared(studied):
    async with browsing(studied) as user:
        await user.presses("2")
        await user.sees("first", "BLEU")
        await user.presses("c")
        await user.sees("Mark a translation")
        await user.presses(" ", "j", "c")
        await user.sees("[by loss ↓] second vs first")
        await user.presses("escape", "G", "i", "m")
        await user.sees("[missed] first on news", "1 of 2")


@pytest.mark.slow
async def test_what_is_listed_is_exported_in_its_order(studied):
    order = sorted(range(2, 6), key=lambda line: chrf(line, 2))
    kept = write("first.csv", "mine")
    async with browsing(studied, run_of(studied, "first")) as user:
        await user.sees("1 of 5")
        await user.presses("f", *"line > 1", "enter", "s", "5")
        await user.sees("[line > 1, by chrf ↑]")
        await user.presses("e", "enter")
        await user.sees("first.csv exists")
        await user.presses("enter")
        assert kept.read_text() == "mine"
        await user.presses("e", "enter", "2")
        await user.sees("Wrote 4 sentences")
        for name, answer in (
            ("a.json", "a.json"),
            ("a.parquet", "a.parquet"),
            ("no/a.csv", "no folder"),
        ):
            await user.presses("e", "ctrl+u", *name, "enter")
            await user.sees(answer, without=["chooses the format", "Writing"])
        await user.presses("e", "ctrl+u", *"a.xls", "enter")
        await user.sees("must end in .csv, .json or .parquet")
    exported = json.loads(Path("a.json").read_text())
    assert [(r["line"], r["source"], r["reference"], r["output"]) for r in exported] == [
        (line, *NEWS[line - 1][:3]) for line in order
    ]
    assert [row["chrf"] for row in exported] == pytest.approx([chrf(line, 2) for line in order])
    assert pyarrow.parquet.read_table("a.parquet").to_pylist() == exported
    assert list(csv.DictReader(kept.read_text().splitlines()))[-1]["source"] == "'=SUM(A1) is here."


@pytest.mark.slow
async def test_any_line_of_a_long_corpus_is_reached_and_few_are_loaded(lab):
    import_pairs(lab, "c", [(f"line {n}", f"Zeile {n}") for n in range(1, 3_001)], tokenized=True)
    async with browsing(lab, 1) as user:
        await user.sees("Corpus c", "Zeile 1")
        await user.presses("G")
        await user.sees("3000 src line 3000", "3,000 of 3,000")
        await user.presses(":", *"1,500", "enter", "k", "enter")
        await user.sees("c, line 1,499", "No copy labels yet")
        await user.presses("n", "n", "escape")
        await user.sees(">  1501 src line 1501")
        assert len(user.app.focused._items) < 200
        await user.presses("g", *["pagedown"] * 3, *["pageup"] * 3)
        await user.sees(">     1 src line 1")


@pytest.mark.slow
async def test_the_cursor_walks_the_tokens_and_lights_their_links(studied):
    async with browsing(studied, run_of(studied, "first")) as user:
        await user.sees("1 of 5")
        await user.presses("j", "j", "enter")
        await user.sees(
            "Merkel  PROPN  changed  → Merkle", "~Merkle", "links from the word aligner"
        )
        assert user.styled("underline") == ["=Merkel", "~Merkle"]
        await user.presses("h", "h")
        await user.sees("thank  VERB", "→ danken")
        await user.presses("j", "j", "end", "left")
        await user.sees("jetzt  ← now")
        assert user.styled("underline") == ["now"]
        await user.presses("n")
        await user.sees("=London in !2016", "2016  NUM  missed")
        await user.presses("tab")
        await user.sees("London  PROPN  copied")
        await user.presses("a")
        await user.sees("London → London  linked", "links from the word aligner", without=["Soft"])
        await user.presses("left", "enter")
        await user.sees("Evidence for to")


@pytest.mark.slow
async def test_a_context_has_the_rate_that_was_planted(studied):
    query = """SELECT seen, copied FROM context_copy_rates
               WHERE corpus = 'train' AND side = 'source'
                 AND context = 'thank Mrs' AND pos = 'PROPN'"""
    [(seen, copied)] = rows(studied, query)
    async with browsing(studied, run_of(studied, "first")) as user:
        await user.sees("1 of 5")
        await user.presses("j", "j", "enter")
        await user.sees("Merkel  PROPN")
        await user.presses("enter", "c")
        screen = await user.sees(f"Not copied, after thank Mrs: {seen - copied}", "They thank Mrs")
        assert re.search(r"after thank Mrs +seen 100 times, copied 90 \(90.0%\)", screen)
        assert re.search(rf"as PROPN +seen {seen} times, copied {copied} ", screen)
        await user.sees("train is not known to be the system's training data")
        await user.presses("tab", "G")
        await user.sees(f"{seen - copied} of {seen - copied}")
        await user.presses("t", "G", "enter")
        await user.sees("sample has no copy labels yet")


@pytest.mark.slow
async def test_an_audit_and_a_removal_are_picked_up(studied_copy):
    lab = studied_copy
    async with browsing(lab, run_of(lab, "second")) as user:
        await user.sees("1 of 5")
        await user.presses("G", "enter")
        await user.sees("no links: `copylab copies audit second` makes them")
        await user.presses("a")
        await user.sees("There are no links")
        await asyncio.to_thread(lab.copies.audit, "second", train="train")
        await user.sees("links from the word aligner")
        file = write_lines("new", ["Ersetzt"] * 5)
        await user.presses("escape")
        await asyncio.to_thread(lab.translation.import_, "news", file, name="second", replace=True)
        await user.sees("second, line 5", "Ersetzt")
        await asyncio.to_thread(lab.translation.remove, "second")
        await user.sees("[removed] second")
        await user.presses("escape", "m")
        await user.sees("'second' has been removed")
        await user.presses("escape", "enter")
        await user.sees("translation import second", "Inputs")


@pytest.mark.slow
async def test_without_a_reference_every_copy_is_marked(lab):
    lab.corpus.import_("c", langs="en-de", source=write_lines("c", ["Hi Obama", ""]))
    lab.translation.import_("c", write_lines("out", ["Hallo Obama", ""]))
    async with browsing(lab, 2) as user:
        await user.sees("out Hallo Obama")
        await user.presses("w")
        await user.sees("Without a reference")
        await user.presses("enter")
        await user.sees("Hi =Obama", "Hallo =Obama", without=["reference"])
        await user.presses("enter")
        await user.sees("No training data is known")
        await user.presses("escape", "n", "tab", "j", "l", "enter", "a", "e", "enter")
        await user.sees("The source or the output is empty")
