"""What makes a key quick. `benchmarks/browser.py` measures the time."""

import asyncio

import pytest
from textual.screen import Screen

from copylab.lab.browsing import Browsing
from copylab_tui.screens.paced import PacedScreen
from piloting import LARGE, browsing
from support import import_pairs


@pytest.mark.slow
async def test_the_next_page_and_the_ends_are_fetched_before_their_keys(lab, monkeypatch):
    corpus = import_pairs(lab, "c", [(f"source{n}", f"target{n}") for n in range(1, 3001)])
    fetch, fetched = Browsing.sentences, []

    def noted(self, text, lines, *more):
        fetched.extend(lines)
        return fetch(self, text, lines, *more)

    monkeypatch.setattr(Browsing, "sentences", noted)
    async with browsing(lab, corpus.run, LARGE) as user:
        await user.sees("source1 ")
        async with asyncio.timeout(60):
            while 3000 not in fetched or user.app.screen._rows._asked:
                await asyncio.sleep(0.02)
        assert len(set(fetched)) == len(fetched) < 300
        monkeypatch.setattr(Browsing, "sentences", lambda *_: 1 / 0)
        for key, shown in (("pagedown", "source50 "), ("G", "source3000"), ("g", "source1 ")):
            await user.presses(key)
            await user.sees(shown, without=["…"])


@pytest.mark.slow
async def test_right_to_left_text_keeps_its_order_behind_a_dialog(lab):
    corpus = import_pairs(lab, "c", [("good tea", "תה טוב")], tokenized=True)
    async with browsing(lab, corpus.run) as user:
        await user.sees("תה טוב"[::-1])
        await user.presses(":")
        await user.sees("Go to line", "תה טוב"[::-1])


def test_textual_still_has_the_methods_that_pacing_overrides():
    for name in ("_compositor_refresh", "_screen_resized"):
        assert getattr(PacedScreen, name) is not getattr(Screen, name)
