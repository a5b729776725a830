"""Redraw the README's picture of the attention view from the demo: python docs/screenshot.py [LAB].

Run `copylab demo` first.
"""

import asyncio
import re
import sys
from pathlib import Path

from rich.terminal_theme import DIMMED_MONOKAI

from copylab import Lab
from copylab_cli.demo.study import TRANSLATION
from copylab_tui.app import Browser

PICTURE = Path(__file__).with_name("figures") / "attention.svg"
# A name of several subwords shows best how a copy is made.
_EXAMPLE = """
    SELECT line FROM attention WHERE translation = ? GROUP BY line
    HAVING max(output_position) BETWEEN 14 AND 17 AND max(source_position) <= 17
    ORDER BY count(DISTINCT source_position) FILTER (source_subword LIKE '%@@') DESC, line
    LIMIT 1"""


async def draw(lab: Lab, translation: str = TRANSLATION) -> str:
    [example] = lab.sql(_EXAMPLE, translation)
    browser = Browser(lab, lab.translation.show(translation).run, ascii_only=False)
    async with browser.run_test(size=(100, 25)) as pilot:
        for keys in ([], [":", *str(example["line"]), "enter"], ["enter"], ["a"], ["tab"]):
            await pilot.press(*keys)
            await pilot.pause(1)
        browser.ansi_theme_dark = DIMMED_MONOKAI
        browser.ansi_color = False  # a picture has no terminal to take its colours from
        await pilot.pause(1)
        picture = browser.export_screenshot(title="copylab browse", simplify=True)
    # The reader's own font will do, and nothing is then fetched.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    return picture.replace("<svg ", '<svg xml:space="preserve" ', 1)


if __name__ == "__main__":
    PICTURE.write_text(asyncio.run(draw(Lab(*sys.argv[1:]))), encoding="utf-8")
