import re
from collections import defaultdict

import pytest
from matplotlib.image import imread

from copylab.lab.browsing import Browsing
from copylab.reports import attention
from piloting import browsing, run_of
from support import import_pairs, rows

pytestmark = pytest.mark.slow

CELL = """SELECT source_subword, output_subword, weight FROM attention
          WHERE translation = ? AND line = 1 AND output_position = ?"""


async def test_the_cursor_shows_the_stored_weights(trained):
    source, output, weight = rows(trained, f"{CELL} ORDER BY weight DESC", "out", 2)[0]
    first = rows(trained, f"{CELL} AND source_position = 1", "out", 2)[0]
    async with browsing(trained, run_of(trained, "out")) as user:
        await user.sees("1 of 200")
        await user.presses("enter", "a")
        await user.sees("guided attention; soft, by subword", "██")
        await user.presses("g", "tab")
        await user.sees(f"{source} → {output}  {weight:.2f}")
        await user.presses("home")
        await user.sees("{} → {}  {:.2f}".format(*first))
        await user.presses("s", "g", "tab")
        await user.sees("hard, by subword", f"{source} → {output}  linked", without=["░", "▒"])
        await user.presses("w", "n")
        await user.sees("line 2", "hard, by word", without=["@@"])
        await user.presses("e", "enter")
        await user.sees("Saved", "out-2.png")
    assert imread("out-2.png").std() > 0.05


def test_weights_by_word_are_sums_over_the_source_and_means_over_the_output(trained):
    browsing = Browsing(trained.path)
    text = browsing.contents().text(trained.translation.show("out"))
    merged_some = False
    for sentence in browsing.sentences(text, range(1, 21)):
        by_subword = browsing.attention(text.translations[0].result, sentence.line)
        merged = attention.by_word(by_subword, sentence.renderings[0])
        # Here a word is found by BPE's own marks.
        source, output = (
            [sum(not piece.endswith("@@") for piece in side[:at]) for at in range(len(side))]
            for side in (by_subword.source, by_subword.output)
        )
        expected = defaultdict(float)
        query = "SELECT source_position, output_position, weight FROM attention WHERE line = ?"
        for s, o, weight in rows(trained, query, sentence.line):
            expected[output[o - 1], source[s - 1]] += weight / output.count(output[o - 1])
        found = {(o, s): w for o, row in enumerate(merged.weights) for s, w in enumerate(row)}
        assert found == pytest.approx(dict(expected))
        assert merged.source[:-1] == [token.text for token in sentence.source.tokens]
        links = [(s, o) for s, linked in enumerate(sentence.renderings[0].links) for o in linked]
        assert sorted((s, o) for o, linked in enumerate(merged.links) for s in linked) == links
        merged_some |= len(merged.source) < len(by_subword.source)
    assert merged_some


async def test_a_sentence_of_200_tokens_scrolls(trained_copy):
    import_pairs(trained_copy, "long", [("the King praised the plan " * 40, "der König")])
    translation = trained_copy.translate("tiny", "long", name="long", max_length=400, beam=1)
    [(width,)] = rows(
        trained_copy, "SELECT max(source_position) FROM attention WHERE translation = 'long'"
    )
    async with browsing(trained_copy, translation.run) as user:
        await user.sees("1 of 1")
        await user.presses("enter")
        await user.sees("guided attention")
        await user.presses("a")
        await user.sees("by subword")
        await user.presses("g", "home")
        await user.sees("source 1-", f"of {width}", "praised")
        await user.presses("G", "end")
        screen = await user.sees(f"-{width} of {width}", "</s> → </s>")
        assert re.search(r"</s> .*\[\]", screen)
