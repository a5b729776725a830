import itertools
import random
import subprocess
import sys
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from copylab import LabError
from copylab.arrays import arrow
from copylab.runtime.work import no_progress
from copylab.text import alignment, pieces, splitting, subwords
from copylab.text.casing import Truecaser, detruecase
from copylab.text.tokenizing import Tokenizer
from support import write, write_lines

moses = cache(MosesTokenizer)
# Pieces that Moses has rules for, joined with and without spaces.
pieces_of_text = st.sampled_from(
    [
        *"Dr No Art z.B U.S it s l Über über é e\u0301 5 1990 ٣ 漢 DOTMULTI".split(),
        *".,'.,'\"&-`)$",
        *("...", " ", " ", " ", "  ", "\u00a0", "\t", "\x01", "\x1c", "\u200b"),
    ]
)
awkward_texts = st.lists(pieces_of_text | st.text(max_size=1), max_size=12).map("".join)


@pytest.mark.slow
@settings(max_examples=600)
@given(st.lists(awkward_texts, max_size=4), st.sampled_from(["en", "de", "fr", "cs", "zh"]))
def test_tokens_are_those_of_sacremoses(texts, language):
    for text in (*texts, " ".join(texts)):
        expected = moses(language).tokenize(unicodedata.normalize("NFC", text), escape=False)
        assert Tokenizer(language, breaks_words=language != "zh")(text) == expected


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_every_short_run_of_ruled_characters_has_the_tokens_of_sacremoses(language):
    for length in range(1, 6):
        for text in map("".join, itertools.product(["a", "No", "5", *".,' )"], repeat=length)):
            assert Tokenizer(language)(text) == moses(language).tokenize(text, escape=False), text


@pytest.mark.slow
@given(st.lists(awkward_texts | st.text("ab ", max_size=24), min_size=1))
def test_much_tokenised_text_is_split_as_a_little_is(texts):
    ids, vocabulary = splitting.split(arrow.texts(texts))
    little = Tokenizer("en", tokenized=True).side(texts)
    assert vocabulary == little.vocabulary
    assert [row.tolist() for row in ids] == [row.tolist() for row in little.ids]


@pytest.mark.parametrize("form", ["{}", "word-number-{}", "the-same-head-{}-and-the-same-tail"])
def test_the_table_of_chunks_grows_and_tells_them_apart(monkeypatch, form):
    monkeypatch.setattr(splitting, "_FIRST_ROOM", 4)
    words = [form.format(n) + "\0" * zeros for n in range(2_000) for zeros in (0, 1)]
    ids, vocabulary = splitting.split(arrow.texts([" ".join(words)] * 2))
    assert (vocabulary, ids.values.tolist()) == (words, [*range(4_000)] * 2)


CASED = [line.split() for line in ("We met in May .", "So we may go , we may .", "A baker came .")]


@pytest.mark.parametrize(
    ("moses_style", "given_text", "expected"),
    [
        (False, "We met in May", "we met in May"),
        (False, '" We met Mr Baker . We left', '" we met Mr Baker . We left'),
        (False, "WE came", "WE came"),
        (False, "Obama came", "Obama came"),
        (True, "We met Mr Baker . We left", "we met Mr baker . we left"),
    ],
)
def test_truecasing_survives_a_file(moses_style, given_text, expected):
    Truecaser.learn(CASED, "en").save(Path("model"))
    assert Truecaser.load(Path("model"), "en", moses_style)(given_text.split()) == expected.split()


def test_the_truecasing_model_is_in_the_format_of_moses():
    Truecaser.learn(CASED, "en").save(Path("model"))
    assert "may (2/3) May (1)\n" in Path("model").read_text()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "„ das ist : gut", "„ Das ist : gut"),
        ("en", "iPhone sales", "iPhone sales"),
        ("tr", "iyi günler", "İyi günler"),
    ],
)
def test_detruecasing(language, text, expected):
    assert detruecase(text.split(), language) == expected.split()


hostile = st.sampled_from(["x@@", "@@", "</s>", "<unk>", "</w>", "|||", "&amp;", "<", "a@@b"])


@given(st.lists(hostile | st.text("ab@</>", min_size=1, max_size=6), min_size=1, max_size=8))
def test_any_tokens_survive_subwords(tokens):
    shielded = [subwords.shield(token) for token in tokens]
    subwords.learn_codes(Counter(shielded * 2), 20, Path("codes"))
    split = subwords.Bpe(Path("codes"))(shielded)
    assert not {"</s>", "<unk>"} & set(split)
    assert [subwords.unshield(word) for word in subwords.join(split)] == tokens


def test_subwords_are_those_of_subword_nmt():
    text = "the lowest newer widest lower the newest low wide"
    write("text", text + "\n")
    program = [str(Path(sys.executable).with_name("subword-nmt"))]
    subprocess.run([*program, "learn-bpe", "-s", "8", "-i", "text", "-o", "theirs"], check=True)
    subprocess.run([*program, "apply-bpe", "-c", "theirs", "-i", "text", "-o", "out"], check=True)
    subwords.learn_codes(Counter(text.split()), 8, Path("ours"))
    assert Path("ours").read_text() == Path("theirs").read_text()
    assert subwords.Bpe(Path("ours"))(text.split()) == Path("out").read_text().split()


def test_codes_without_merges_split_into_characters():
    assert subwords.Bpe(write("codes", "#version: 0.2\n"))(["ab"]) == ["a@@", "b"]


@pytest.mark.parametrize(
    ("load", "kind"),
    [
        (subwords.Bpe, "BPE"),
        (lambda path: Truecaser.load(path, "en"), "truecasing"),
        (pieces.SentencePiece, "SentencePiece"),
    ],
)
def test_a_wrong_model_file_is_named(load, kind):
    with pytest.raises(LabError, match=f"wrong is not .*{kind}"):
        load(write("wrong", "three words here\n"))


def test_pieces_are_joined_with_their_bytes():
    assert pieces.join(["▁g", "<0xC3>", "<0xBC>", "n", "▁", "a"]) == ["gün", "a"]


@pytest.mark.slow
def test_the_aligner_finds_a_planted_reordering():
    draw = random.Random(1).sample
    triples = [draw(range(100), 3) for _ in range(1_000)]
    source = write_lines("source", (f"s{a} s{b} s{c}" for a, b, c in triples))
    target = write_lines("target", (f"t{c} t{a} t{b}" for a, b, c in triples))
    alignment.align([(source, target, Path("links"))], pairs=1_000, seed=1, progress=no_progress)
    lines = Path("links").read_text().splitlines()
    assert len(lines) == 1_000
    assert lines.count("0-1 1-2 2-0") > 900
