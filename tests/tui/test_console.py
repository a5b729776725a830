import asyncio
import json
from pathlib import Path

import pytest

from copylab_schemas.views import VIEWS
from piloting import LARGE, browsing
from support import import_pairs

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"


@pytest.fixture(autouse=True)
def _own_history(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "opened"),
    [
        ("FROM outputs WHERE translation = 'first' AND line = 3", ["first, line 3"]),
        ("FROM audit_tokens WHERE token = 'London'", ["first, line 4", "London  PROPN"]),
        ("FROM selected WHERE selection = 'chosen' AND rank = 7", ["chosen, line 7"]),
        ("FROM tokens WHERE corpus = 'news' AND token = 'danken'", ["news, line 3", "─\n danken"]),
        (
            "FROM probe_outcomes WHERE probe = 'by-titles' AND line = 9",
            ["by-titles: line 9", "src"],
        ),
        ("FROM runs WHERE step = 'probe casing'", ["Casing probe by-capitals"]),
        ("SELECT 'first' AS translation, 99 AS line", ["first on news"]),
        ("SELECT [1, 2] AS list, NULL AS line", ["Row 1 of 1", "[1, 2]"]),
    ],
)
async def test_a_row_opens_what_it_names(studied, query, opened):
    async with browsing(studied) as user:
        await user.sees("finished")
        await user.presses("5", *query, "enter")
        await user.sees("1 row in")
        await user.presses("tab", "enter")
        await user.sees(*opened)


async def test_the_views_are_listed_with_their_columns(studied):
    async with browsing(studied, size=LARGE) as user:
        await user.presses("5")
        await user.sees(*(view.name for view in VIEWS))
        await user.presses("shift+tab", "j")
        await user.sees(VIEWS[1].comment, *VIEWS[1].columns.values())
        await user.presses("enter")
        await user.sees("SELECT * FROM pairs LIMIT 100", "100 rows in", "other_references")


@pytest.mark.slow
async def test_errors_limits_history_and_export(studied):
    async with browsing(studied) as user:
        await user.presses("5", *"DELETE FROM store.run", "enter")
        await user.sees("The lab is read-only")
        await user.presses(
            "ctrl+l", *"SELECT range AS n", "ctrl+j", *"FROM range(1e9::INT)", "enter"
        )
        await user.sees("The first 100,000 rows")
        await user.presses("tab", "G")
        await user.sees("99999", "100,000 of 100,000")
        await user.presses("escape", "ctrl+l", *"SELECT 12x", "backspace", *"3 AS q", "enter")
        await user.sees("1 row in", "123")
        await user.presses("tab", "e", "ctrl+u", *"q.json", "enter")
        await user.sees("Wrote 1 row")
        await user.presses("escape", "ctrl+l", *"SELECT INTERVAL 1 DAY", "enter")
        await user.sees("P0M1D")
        await user.presses("tab", "e", "ctrl+u", *"q.parquet", "enter")
        await user.sees("Parquet cannot hold")
    assert json.loads(Path("q.json").read_text()) == [{"q": 123}]
    async with browsing(studied) as user:
        await user.presses("5", *"draft", "up", "up", "up")
        await user.sees("SELECT range AS n", "FROM range(1e9::INT)")
        await user.presses("up")
        await user.sees("DELETE FROM")
        await user.presses(*["down"] * 4)
        await user.sees("draft")
        await user.presses("f1")
        await user.sees("Help", "Run the query")
        await user.presses("escape", "escape")
        await user.sees("probe casing")


@pytest.mark.slow
async def test_a_long_query_gives_way_to_a_command_and_can_be_cancelled(lab):
    async with browsing(lab) as user:
        for cancel in ("ctrl+c", "escape"):
            await user.presses(*"5" * (cancel == "ctrl+c"), "ctrl+l", *ENDLESS, "enter")
            await user.sees("Running the query")
            if cancel == "escape":
                await asyncio.wait_for(asyncio.to_thread(import_pairs, lab, "meanwhile"), 60)
                await user.sees("to let a command write")
            await user.presses(cancel)
            await user.sees("Cancelled")
        await user.presses("ctrl+l", *"SELECT corpus FROM corpora", "enter")
        await user.sees("meanwhile")
