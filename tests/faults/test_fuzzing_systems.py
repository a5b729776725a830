"""Fuzzing the parsers of the files and the output of Marian and Moses."""

import io
import logging
import math
import shlex
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copylab import LabError
from copylab.systems.marian import adoption, logs, options, vocabulary
from copylab.systems.marian.system import parse_output
from copylab.systems.moses import adoption as moses_adoption
from copylab.systems.moses import text as moses_text
from copylab.systems.moses.config import Config
from copylab.text import subwords
from copylab.text.casing import Truecaser
from fuzzing import (
    JSON,
    LANGUAGES,
    MANY,
    SEGMENTS,
    check_damaged_samples,
    fuzzing,
)
from support import write


@pytest.fixture(autouse=True)
def _without_warnings(caplog):
    caplog.set_level(logging.ERROR, "copylab")


def truecaser(content):
    [found] = Truecaser.load(write("input", content), "en", moses=True)(["The"])
    assert found.lower() == "the"
    return found


def bpe(content):
    found = subwords.Bpe(write("input", content))(["lower"])
    assert subwords.join(found) == ["lower"]
    return found


def marian_vocabulary(ending, content):
    found = vocabulary.read(write(f"input.{ending}", content))
    assert all(isinstance(entry, str) for entry in found)
    return found


def marian_config(content):
    write("m.npz", ""), write("v.yml", "a: 0")
    found = adoption.find(write("input", content), {"bpe": None})
    with tempfile.TemporaryDirectory(dir=".") as folder:
        setup = adoption.adopt(found, LANGUAGES, Path(folder, "s"), tokenize=None, escape=None)
    assert setup.models
    return setup


def marian_model(content):
    np.savez("input.npz", **{"special:model.yml": np.frombuffer(content, np.int8)})
    found = adoption._model_options(Path("input.npz"))
    assert isinstance(found, dict)
    return found


def marian_flags(content):
    found = options.parse(content.decode(errors="replace"))
    assert all(found)
    return found


def marian_log(content):
    found = [logs.parse(line) for line in content.decode(errors="replace").split("\n")]
    assert all(0 <= update < 2**63 for update, _ in filter(None, found))
    return found


def marian_output(content):
    try:
        found, weights = parse_output(content.decode(errors="replace"), columns=2)
    except ValueError as error:  # to which its caller adds the line and the log
        raise LabError(f"Marian: {error}") from None
    assert weights.shape == (len(found) + 1, 2)
    return found


def moses_config(content):
    config = moses_adoption._checked(write("input", content))
    weights = config.weights()
    assert all(map(math.isfinite, weights.values()))
    config.weighted(weights).relocated(lambda _, path: path).write(Path("input"))
    assert Config.read(Path("input")).weights() == pytest.approx(weights)
    return weights


def moses_output(read, content):
    found = [one for many in read(io.StringIO(content.decode(errors="replace"))) for one in many]
    assert all(len(one.links) == len(one.words) for one in found)
    return found


YAML = """{ } [ ] &a *a ? <<: !!int !!set !!binary ~ 1: true 2020-13-45 0x --- shortlist: type:
    models: |""".split()
DECODER = "models:\n  - m.npz\nvocabs: [v.yml, v.yml]\nbeam-size: 6\n"
INI = "[feature]\nKENLM name=LM0 path=lm # ours\nDistortion\n[weight]\nLM0= 0.5\nTM0= 1 -2\n"
UPDATE = "[t] Ep. 1 : Up. 20 : Sen. 9 : Cost 3.5 : Time 1s : 80.5 words/s : L.r. 1.0e-04\n"
VALIDATION = "[t] [valid] Ep. 1 : Up. 20 : bleu : 3.25 : new best"
NBEST = "0 ||| a <copied>b ||| LM0= -9 TM0= 1 2 ||| -3 ||| 0-0 1-1\n"

# A parser, a sample that it accepts, and pieces of its grammar.
PARSERS = {
    "truecaser": (truecaser, "the (9/10) The (1)\nBerlin (2/2)\n", [*"()/"]),
    "bpe": (bpe, "#version: 0.2\nl o\nlo w\ne r</w>\n", ["#version", "</w>", "1"]),
    "vocabulary": (partial(marian_vocabulary, "yml"), '</s>: 0\nno: 1\n"\\"": 2\n', YAML),
    "json vocabulary": (partial(marian_vocabulary, "json"), '{"a": 0, "b": 1}', JSON),
    "decoder.yml": (marian_config, DECODER, YAML),
    "model.yml": (marian_model, "type: transformer\ndim-vocabs: [5, 5]\n\0", YAML),
    "flags": (marian_flags, "--dim-emb 8 -w 1 --x='a b' -b 2", ["--", "-z"]),
    "log": (marian_log, UPDATE + VALIDATION, ["e", "e+", " : "]),
    "attention": (marian_output, "a b ||| 1,0 0.5,0.5 0,1\n", [" ||| "]),
    "moses.ini": (moses_config, INI, [*"[]#", "[weight]", "name=", "tuneable=false"]),
    "best": (partial(moses_output, moses_text.best), "a &amp; ||| 0-0 1-1\n", ["|||", "&#999;"]),
    "n-best": (
        partial(moses_output, partial(moses_text.lists, features=["LM0"])),
        NBEST * 2,
        [" ||| ", "<copied>"],
    ),
}


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_sample_is_read_or_refused(name):
    check_damaged_samples(*PARSERS[name])


# Each of these once raised another error, was misread, or took time with the square of its size.
REFUSED = [
    ("truecaser", "the (inf/1)", "not a Moses truecasing model"),
    ("bpe", "#version: 0.x\nl o", "line 1: .* version 0.1 or 0.2"),
    ("bpe", "#version: 3\nl o", "line 1: .* version 0.1 or 0.2"),
    ("json vocabulary", "null", "not a Marian vocabulary"),
    ("json vocabulary", "[" * MANY, "not a Marian vocabulary"),
    ("decoder.yml", f"{DECODER}date: 2020-13-45", "not a decoder configuration"),
    ("decoder.yml", "- " * 1_000, "not a decoder configuration"),
    ("decoder.yml", f"{DECODER}shortlist: 5", "`shortlist` .* must be a list"),
    ("decoder.yml", DECODER.replace("m.npz", "m" * 300), "neither there nor beside it"),
    ("moses.ini", f"{INI}TM1=TM2= 1", "numbers after a name"),
    ("moses.ini", f"{INI}TM 1= 1", "numbers after a name"),
    ("moses.ini", f"{INI}TM1= nan", "numbers after a name"),
    ("moses.ini", INI + "a" * MANY, "numbers after a name"),
    ("best", "a ||| 0", "Moses wrote a line that is no translation"),
    ("n-best", "0 ||| a", "Moses wrote a line that is no translation"),
]
READ = [
    ("model.yml", "type: a: b", {}),
    ("log", UPDATE.replace("3.5", ".").partition(" : Time")[0], [(20, {"epoch": 1})]),
    ("log", VALIDATION.replace("3.25", "3..25"), [(20, {"valid_subword_bleu": 3})]),
    ("log", "] Ep. 1 : Up. 2 : " + "1" * MANY, [(2, {"epoch": 1})]),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[r[0] for r in REFUSED])
def test_what_once_failed_is_refused(name, content, message):
    with pytest.raises(LabError, match=message):
        PARSERS[name][0](content.encode())


@pytest.mark.parametrize(("name", "content", "expected"), READ, ids=[r[0] for r in READ])
def test_what_once_failed_is_read(name, content, expected):
    assert PARSERS[name][0](content.encode()) == expected


WORDS = SEGMENTS.map(lambda text: "".join(text.split())).filter(bool)


@fuzzing
@given(st.dictionaries(WORDS, st.integers(1, 10**9)))
def test_a_truecaser_and_a_vocabulary_read_as_they_were(counts):
    Truecaser(Counter(counts), "tr").save(Path("model"))
    assert Truecaser.load(Path("model"), "tr")._counts == counts
    vocabulary.write(Path("v.txt"), counts)
    vocabulary.write_numbered(Path("v.json"), ["</s>", "<unk>", *counts])
    for name in ("v.txt", "v.json"):
        assert vocabulary.read(Path(name)) == {"</s>", "<unk>", *counts}


@fuzzing
@given(st.lists(st.sampled_from([*"ab@<>/w#&;|[ş", "</w>", "&amp;", "&#91;", "NULL"]), min_size=1))
def test_a_word_comes_back_from_each_engines_spelling(pieces):
    word = "".join(pieces)
    for usual in (True, False):
        assert moses_text.unescape(moses_text.escape(word, usual)) == word
    subwords.learn_codes({subwords.shield(word): 2}, 5, Path("codes"))
    [joined] = subwords.join(subwords.Bpe(Path("codes"))([subwords.shield(word)]))
    assert subwords.unshield(joined) == word


@fuzzing
@given(st.dictionaries(st.sampled_from(["a", "dim-emb"]), st.lists(SEGMENTS.map("v{}".format))))
def test_flags_read_as_they_were(flags):
    assert options.parse(shlex.join(options.to_flags(flags))) == flags
