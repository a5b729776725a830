"""Steps on Chinese and Japanese."""

import re
import shutil
from contextlib import chdir

import pytest
from xopen import xopen

from copylab import Lab
from copylab.model.shares import few_tokens
from piloting import browsing, run_of
from support import column, import_pairs, write, write_lines

pytestmark = pytest.mark.slow

PAIRS = [
    ("星野さんはＮＨＫで働く。", "星野先生在NHK工作。"),
    ("日本で地震が起きた。", "日本发生了地震。"),
]


def audited(lab, corpus, outputs, name="out", **options):
    lab.translation.import_(corpus, write_lines(name, outputs))
    return lab.copies.audit(name, **options).summary


@pytest.fixture(scope="module")
def _small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    with Lab(folder / "lab") as lab, chdir(folder):
        import_pairs(lab, "test", PAIRS, "ja-zh")
        audited(lab, "test", ["星野先生在 NHK 工作。", "中国发生了地震。"])
    return lab.path


@pytest.fixture
def small(_small):
    with Lab(shutil.copytree(_small, "lab")) as lab:
        yield lab


def test_names_of_two_characters_and_full_width_letters_are_copies(small):
    query = "SELECT token FROM tokens WHERE side = 'source' AND copied ORDER BY line, position"
    assert column(small, query) == ["星野", "ＮＨＫ", "日本", "地震"]
    summary = small.copies.audit("out").summary
    assert (summary["expected"], summary["missed"], summary["copy_recall"]) == (4, 1, 0.75)
    assert summary["sentence_copies"] == 0
    assert audited(small, "test", [source for source, _ in PAIRS], "left")["sentence_copies"] == 2


def test_a_share_of_few_tokens_has_its_count_and_a_mark_wherever_it_is_shown(small, cli):
    summary = small.copies.audit("out").summary
    assert summary["few_tokens"]["copy_recall"] == 4
    assert "copy_recall" not in few_tokens(summary | {"expected": 100})
    shown = cli("copies audit out").out
    assert "75.00% of 4*" in shown and "fewer than 100 tokens" in " ".join(shown.split())
    assert "75.0% of 4*" in cli("runs list").out


def test_a_ranking_marks_a_share_of_few_tokens(small, cli):
    audited(small, "test", [target for _, target in PAIRS], "perfect")
    shown = " ".join(cli("rank out perfect --audit").out.split())
    assert "75.0% of 4*" in shown and "100.0% of 4*" in shown and "fewer than 100 tokens" in shown


@pytest.mark.parametrize(
    "table",
    ['[copies.audit.a]\ntranslation = "out"', '[rank.r]\ntranslations = ["out"]\naudit = true'],
    ids=["audit", "rank"],
)
def test_an_experiment_marks_a_share_of_few_tokens(small, cli, table):
    shown = " ".join(cli("run", write("study.toml", table)).out.split())
    assert "75.0% of 4*" in shown and "fewer than 100 tokens" in shown
    [row] = small.run("study.toml").summary["rows"]
    assert (row["figures"]["copy_recall"], row["few_tokens"]["copy_recall"]) == (0.75, 4)


def test_a_mean_over_seeds_is_marked_if_its_shares_are(small, cli):
    study = """[select.some]\npool = "test"\nmethod = "random"\nsentences = 2\nseed = [1, 2]
        [translation.import.again]\ncorpus = "some"\nfile = "out"
        [copies.audit.again]"""
    write_lines("out", ["星野先生在 NHK 工作。", "中国发生了地震。"])
    shown = cli("run", write("study.toml", study)).out
    [mean] = (m for m in small.run("study.toml").summary["means"] if m["kind"] == "translation")
    assert mean["few_tokens"]["copy_recall"] == 4
    assert re.search(r"%±[\d.]+%\*", shown) and " ".join(shown.split()).count("fewer than") == 2


def test_an_estimate_across_scripts_says_what_it_cannot_see(lab, cli):
    import_pairs(lab, "test", [("We met Obama and Siso there.",)], "en-zh")
    lab.corpus.tag("test", tagger="shapes")
    assert audited(lab, "test", ["我们在那里见了奥巴马和Siso。"])["copy_recall"] == 0.5
    assert "different scripts" in " ".join(cli("copies audit out").out.split())


async def test_the_browser_marks_words_inside_the_running_text(small):
    async with browsing(small, run_of(small, "out")) as user:
        await user.sees("星野さんはＮＨＫで働く。", "星野先生在 NHK 工作。")
        assert any(text.endswith("日本") for text in user.styled("color"))
        await user.presses("enter")
        await user.sees("=ＮＨＫ", "=NHK 工作")


@pytest.mark.parametrize(("langs", "least_expected"), [("en-zh", 500), ("ja-zh", 1_000)])
def test_raw_wmt24_text(lab, data, langs, least_expected):
    folder = data / "wmt24" / langs
    source, reference = folder / "source.txt.gz", folder / "refA.txt.gz"
    lab.corpus.import_("test", langs=langs, source=source, target=reference, workers=1)
    with xopen(reference, encoding="utf-8", newline="\n") as file:
        lines = [line.replace("\u200b", "") for line in file]
    query = """SELECT list(target[span_start + 1:span_end] ORDER BY position)
               FROM token_spans JOIN pairs USING (corpus, line)
               WHERE side = 'target' GROUP BY line ORDER BY line"""
    words = column(lab, query)
    assert ["".join(line) for line in words] == ["".join(line.split()) for line in lines]
    characters = sum(len(word) for line in words for word in line)
    assert 1.3 < characters / sum(map(len, words)) < 2  # the usual length of a Chinese word
    assert lab.copies.label("test").summary["source"]["copied"] > least_expected

    lab.select("half", pool="test", for_="test", sentences=len(lines) // 2)
    lab.select("any", pool="test", method="random", sentences=len(lines) // 2)
    chosen, random = (lab.coverage(name, "test").summary for name in ("half", "any"))
    assert chosen["scov"][1] > random["scov"][1] and chosen["tcov"][0] > 0.6
