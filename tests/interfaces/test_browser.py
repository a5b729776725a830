"""The browser on real labs, at 80 by 24."""

import asyncio
import re

from copylab import Lab
from copylab.store.database import Database
from copylab_tui.app import Browser
from support import import_pairs, rows, write_lines

SIZE = (80, 24)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def sees(pilot, *texts):
    for _ in range(400):
        await pilot.pause()
        if all(text in screen_text(pilot.app) for text in texts):
            return screen_text(pilot.app)
        await asyncio.sleep(0.05)
    raise AssertionError(f"{texts} never appeared in:\n{screen_text(pilot.app)}")


async def test_from_a_score_to_a_sentence_with_its_copies_marked(lab):
    import_pairs(
        lab, "c", [("Thanks", "Danke"), ("Obama met Merkel in June", "Obama traf Merkel im Juni")]
    )
    lab.translation.import_("c", write_lines("out", ["Danke", "Obama traf Merkle im June"]))
    lab.score("out")
    async with Browser(lab).run_test(size=SIZE) as pilot:
        await sees(pilot, "score", "BLEU", "translation import")
        await pilot.press("enter")
        await sees(pilot, "Translation out", "out Obama traf Merkle")
        await pilot.press("j", "enter")
        await sees(
            pilot, "=Obama met !Merkel in +June", "=Obama traf Merkle im +June", "missed copy"
        )
        await pilot.press("p")
        await sees(pilot, "line 1 of 2")
        await pilot.press("escape")
        await sees(pilot, ">1 src Thanks")
        await pilot.press("escape", "i")
        await sees(pilot, "Run 4: score out", "chrf")


async def test_the_heat_map_shows_the_stored_attention(trained):
    query = """SELECT source_subword, output_subword, weight FROM attention
               WHERE line = 1 AND output_position = 2 ORDER BY weight DESC LIMIT 1"""
    [(source, output, weight)] = rows(trained, query)
    async with Browser(trained, trained.translation.show("out").run).run_test(size=SIZE) as pilot:
        await sees(pilot, "200 lines", "ref")
        await pilot.press("enter")
        await sees(pilot, "guided attention", "██")
        await pilot.press("down")
        await sees(pilot, f"{source} → {output}  {weight:.2f}")
        await pilot.press(*["j"] * 60)
        assert re.search(r"</s> .*\[\]", await sees(pilot, "</s> → </s>"))
        await pilot.press(*["h"] * 60)
        await sees(pilot, "source 1/")


async def test_any_line_of_a_long_corpus_is_reached_and_stays_text(lab):
    pairs = [(f"line {n}", f"Zeile {n}") for n in range(1, 3_001)]
    pairs[1_499] = ("[/] [b] :smile: \x1b[2J 漢字", "[sic]")
    import_pairs(lab, "[b]c", pairs, tokenized=True)
    async with Browser(lab, 1).run_test(size=SIZE) as pilot:
        await sees(pilot, "Corpus [b]c", "Zeile 1")
        await pilot.press("G")
        await sees(pilot, ">3000 src line 3000")
        await pilot.press("colon", *"1500", "enter")
        await sees(pilot, "[/] [b] :smile: ␛[2J 漢字")
        await pilot.press("enter")
        await sees(pilot, "line 1,500 of 3,000", "[/] [b] :smile: ␛[2J 漢字", "No copy labels yet")


async def test_it_says_what_to_do_first_and_picks_up_new_runs():
    async with Browser(Lab("new")).run_test(size=SIZE) as pilot:
        await sees(pilot, "There is no lab")
        await pilot.press("enter", "i")
        await asyncio.to_thread(import_pairs, Lab("new"), "arrival")
        assert "no lab" not in await sees(pilot, "arrival", "finished")


async def test_it_shows_that_it_waits_for_a_writer(lab):
    import_pairs(lab, "c")
    async with Browser(lab).run_test(size=SIZE) as pilot:
        await sees(pilot, "corpus import")
        with Database(lab.path).write():
            await pilot.press("enter")
            await sees(pilot, "Waiting for")
        await sees(pilot, "Thank you.")
