"""Driving the browser as a user does: by keys, and by what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from copylab_tui.app import Browser

SMALL, LARGE = (80, 24), (200, 60)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.strips)

    def styled(self, attribute):
        """The stretches of text, between the title and the footer, that have this attribute."""
        segments = (segment for strip in self.strips[1:-1] for segment in strip)
        found = (s.text.strip() for s in segments if s.style and getattr(s.style, attribute))
        return list(filter(None, found))

    async def presses(self, *keys):
        """In one burst, as they come over a slow connection."""
        for key in keys:
            typed = len(key) == 1
            event = events.Key(_character_to_key(key), key) if typed else events.Key(key, None)
            self.app.post_message(event)
        handled = asyncio.Event()
        if self.app.call_later(handled.set):
            await asyncio.wait_for(handled.wait(), 60)

    async def sees(self, *texts, without=(), with_keys_waiting=False):
        """The screen, once it shows these texts and is at rest."""
        deadline, screen = time.monotonic() + 60, None
        while True:
            await self.pilot.pause(0.02)
            before, screen = screen, self.screen
            fits = all(text in screen for text in texts) and not any(t in screen for t in without)
            if fits and screen == before and bool(self.app._held) == with_keys_waiting:
                return screen
            assert time.monotonic() < deadline, f"wanted {texts} without {without}:\n{screen}"

    async def opens(self, section, name):
        """A row of one of the numbered sections."""
        await self.presses(section)
        await self.sees(name)
        await self.presses("/", *name, "enter", "enter")


@asynccontextmanager
async def browsing(lab, run=None, size=SMALL, ascii_only=False):
    async with Browser(lab, run, ascii_only).run_test(size=size) as pilot:
        yield User(pilot)


def run_of(lab, translation):
    return lab.translation.show(translation).run
