import re

import pytest

from piloting import LARGE, SMALL, browsing
from support import column, rows


@pytest.mark.slow
@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_a_point_of_the_context_plot_opens_into_its_sentences(studied, size):
    groups = studied.probe.show("by-titles").summary["categories"]
    group, point = groups[1], groups[1]["points"][-1]
    query = (
        "SELECT word FROM probe_outcomes WHERE probe = 'by-titles' AND context = ? AND category = ?"
    )
    words = column(studied, f"{query} ORDER BY line", point["context"], group["category"])
    async with browsing(studied, size=size) as user:
        await user.opens("4", "by-titles")
        plot = await user.sees(f"slope {groups[0]['slope']:+.2f}", "copy rate in train", "@")
        # The system copies after titles, which are the most copy-prone contexts.
        assert re.search(r"@ 75-100% +#+ +100\.0%", plot)
        await user.presses("right", "G")
        assert re.search(
            r"@ 0-25% +\.+ +0\.0%", await user.sees("group 2 of 4", f"> {point['context']}")
        )
        await user.presses("enter")
        await user.sees(f"1 of {len(words)}", f"{point['context']} ", words[0], "out z")
        await user.presses("enter")
        await user.sees(f"Evidence for {words[0]}", f"Copied, after {point['context']}: ")
        await user.presses("escape", "escape", "i")
        await user.sees("Copying by category")


async def test_a_row_of_the_casing_table_opens_into_its_sentences(studied):
    query = "SELECT count(*) FROM probe_outcomes WHERE probe = 'by-capitals' AND casing = 'upper'"
    [count] = column(studied, query)
    async with browsing(studied) as user:
        await user.opens("4", "by-capitals")
        await user.sees("lower 0.0%, natural 0.0%, upper 100.0%", "@")
        await user.presses("G", "enter")
        assert re.search(r"=[A-Z]{3,}", await user.sees("PROPN, upper", f"1 of {count}", "src"))
        await user.presses("m")
        await user.sees("There are none")


@pytest.mark.slow
async def test_a_selection_shows_its_ranks_and_its_coverage(studied_copy):
    lab = studied_copy
    query = """SELECT line, log_score, source FROM selected JOIN pairs USING (corpus, line)
               WHERE selection = 'chosen' AND rank = 2"""
    [(line, score, source)] = rows(lab, query)
    measured = {name: lab.coverage(name, "news") for name in ("chosen", "sample")}

    def ends(name, side):
        return rf"{name} +150 +[\d,]+ +" + " +".join(
            f"{s:.1%}" for s in measured[name].summary[side]
        )

    async with browsing(lab, lab.corpus.show("chosen").run) as user:
        await user.sees("Selection chosen", f"2 src {source}", f"{score:.4g}")
        await user.presses("j", "enter")
        await user.sees(f"line {line} of the pool; log score {score:.4f}")
        await user.presses("y")
        await user.sees("Rank 2 of chosen", lab.why("chosen", 2)["features"][0]["feature"])
        await user.presses("escape", "escape", "v")
        screen = await user.sees("Coverage of news by chosen", "SCOV, n = 2", "Transductive")
        assert re.search(ends("chosen", "scov"), screen)
        await user.presses("c", "enter", "s", "left")
        screen = await user.sees("TCOV, n = 1", "o sample", "\n sample ")
        assert re.search(ends("sample", "tcov"), screen)
    async with browsing(lab, measured["sample"].run) as user:
        await user.sees("Coverage of news by sample", "source words taken")


@pytest.mark.slow
async def test_a_corpus_shows_its_copy_statistics(studied):
    [(copied, rate)] = rows(
        studied, "SELECT copied, rate FROM copy_rates WHERE corpus = 'train' AND side = 'source'"
    )
    async with browsing(studied) as user:
        await user.presses("3")
        await user.sees("fda from train", f"{rate:.1%}")
        await user.presses("G", "i")
        assert re.search(rf"source .* {copied} +{rate:.1%}", await user.sees("Copies in train"))
        await user.presses("G")
        await user.sees("copylab copies tags train")
        await user.presses("enter", "v")
        await user.sees("Press t to choose the test set")
        await user.presses("t", "enter")
        await user.sees("Coverage of news by train", "n = 5")
