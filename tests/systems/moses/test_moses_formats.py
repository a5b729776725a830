"""What copylab reads from Moses and writes for it, which needs no Moses."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from copylab import LabError, UsageError
from copylab.systems.interface import Hypothesis
from copylab.systems.moses import adoption, programs, text
from copylab.systems.moses.config import Config
from copylab.systems.moses.system import MosesSystem
from copylab.systems.phrase.setup import Setup
from support import import_pairs

INI = """\
# made elsewhere
[input-factors]
0
[threads]
16
[feature]
UnknownWordPenalty
WordPenalty name=Words tuneable=false
PhraseDictionaryMemory name=TM0 num-features=2 path=/gone/table input-factor=0 output-factor=0
LexicalReordering name=LR0 num-features=1 path=orders/table
KENLM name=LM0 factor=0 path=lm.bin order=3 # of news

[weight]
UnknownWordPenalty0= 1
Words= -1
TM0= 0.2 3e-05
LR0= 0.3
LM0= 0.5
"""


def saved(ini=INI, **how):
    Path("orders").mkdir(exist_ok=True)
    for name in ("table.gz", "orders/table.minlexr", "lm.bin"):
        Path(name).touch()
    Path("moses.ini").write_text(ini, **how)
    return Path("moses.ini")


def test_the_best_translations_are_read_with_their_links():
    lines = ["ein <copied>A&amp;B ja &#124; doch ||| 0-0 2-1 1-1 3-3 \n", "||| \n"]
    assert list(text.best(lines)) == [
        [Hypothesis(["ein", "A&B", "ja", "|", "doch"], [], [0, 1, 3, 3, 3], [1])],
        [Hypothesis([], [], [], [])],
    ]
    for unaligned in ("ein Haus ||| \n", "ein <copied>Qx ||| 1-1 \n"):
        with pytest.raises(LabError, match="must have word alignments"):
            list(text.best([unaligned]))


def test_lists_are_read_by_sentence_and_features_by_name():
    lines = [
        "0 ||| a = b  ||| LM0= -9.5 Words= -3 TM0= -1 -2e-05 ||| -4.1 ||| 0-0 1-1 2-2 \n",
        "0 ||| a  ||| LM0= -3 Words= -1 TM0= -7 -8 ||| -5 ||| 2-0 \n",
        "1 ||| <copied>c  ||| LM0= -1 Words= -1 TM0= 0 0 ||| -101 ||| 0-0 \n",
    ]
    assert list(text.lists(lines, ["TM0.2", "LM0"])) == [
        [
            Hypothesis(["a", "=", "b"], [-2e-05, -9.5], [0, 1, 2], []),
            Hypothesis(["a"], [-8, -3], [2], []),
        ],
        [Hypothesis(["c"], [0, -1], [0], [0])],
    ]


@given(st.text("a&#;1|[]<>'\" \x00", min_size=1) | st.sampled_from(["NULL", "*EPS*", "&amp;"]))
def test_an_escaped_word_is_no_markup_and_comes_back(word):
    for usual in (True, False):
        escaped = text.escape(word, usual)
        assert text.unescape(escaped) == word
        assert not set(escaped) & set("|[]<> \x00") and escaped != "*EPS*"


def test_the_escapes_are_those_of_the_moses_tokeniser():
    word = "a&|[]<>'\"é&lt;"
    assert text.escape(word) == MosesTokenizer().escape_xml(word)
    assert text.escape("R&D's", usual=False) == "R&D's"


def test_only_the_weights_that_may_be_tuned_are_changed():
    config = Config.parse(INI)
    assert config.weights() == {"TM0.1": 0.2, "TM0.2": 3e-05, "LR0": 0.3, "LM0": 0.5}
    config.weighted({"TM0.2": -0.25, "LM0": 2}).write(Path("new.ini"))
    written = Path("new.ini").read_text().split("[weight]\n")[1]
    assert written == "UnknownWordPenalty0= 1\nWords= -1\nTM0= 0.2 -0.25\nLR0= 0.3\nLM0= 2\n"


@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_a_moved_systems_files_are_found(how):
    found = adoption.find(saved(**how), (None, None))
    assert {name: str(path) for name, path in found.files.items()} == {
        "model-1/table.gz": "table.gz",
        "model-2/table.minlexr": "orders/table.minlexr",
        "model-3/lm.bin": "lm.bin",
    }
    paths = [line.split("path=")[1].split()[0] for line in found.config.sections["feature"][2:]]
    assert paths == ["model-1/table.gz", "model-2/table", "model-3/lm.bin"]
    assert list(found.config.sections) == ["input-factors", "feature", "weight"]


@pytest.mark.parametrize(
    ("ini", "message"),
    [
        ("[ttable-file]\n0 0 0 5 table", "convert-moses-ini"),
        (INI + "[search-algorithm]\n3", r"\[search-algorithm\] .* not supported"),
        (INI + "[input-factors]\n1", r"\[input-factors\] .* not supported"),
        (INI + "LM1= much", "must be numbers"),
        (INI.replace("lm.bin", "lost.bin"), "names lost.bin, which is neither"),
    ],
)
def test_what_cannot_be_run_is_refused(ini, message):
    with pytest.raises(LabError, match=message):
        adoption.find(saved(ini), (None, None))


def test_what_tuning_would_spoil_is_refused():
    Path("own.truecaser").write_text("the (2/2)\n")
    setup = Setup(("en", "de"), "tc", foreign=True)
    for ini, message in [(INI, "fixes Words"), (INI.replace("=false", "=1"), "--target-truecaser")]:
        folder = Path(message)
        adoption.adopt(adoption.find(saved(ini), (Path("own.truecaser"), None)), setup, folder)
        with pytest.raises(LabError, match=message):
            MosesSystem(folder).require_tunable()


def test_a_scripts_children_end_when_copylab_is_killed():
    program = """
from copylab.runtime.processes import child
with child(["sh", "-c", "sleep 60 & echo $!; wait"], forks=True) as script:
    script.wait()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert psutil.Process(int(parent.stdout.readline())).is_running()
        parent.kill()
        parent.communicate(timeout=20)  # which lasts while any process holds the pipe


@pytest.mark.slow
def test_missing_programs_are_named_before_any_work(lab, cli, monkeypatch):
    for name in ("moses", "lmplz", "build_binary", "mgiza", "snt2cooc"):
        Path("own/bin").mkdir(parents=True, exist_ok=True)
        Path("own/bin", name).touch(0o755)
    import_pairs(lab, "pairs", [("a", "b")])
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv(programs.SETTING, "own")
    with pytest.raises(LabError, match=r"needs train-model\.perl, symal, .* mkcls, merge"):
        lab.system.train("x", engine="moses", train="pairs", dev="pairs")
    found = {e["command"]: e for e in json.loads(cli("doctor", "--json").out)["engines"]}
    assert found["system add --moses"]["ready"] and found["system train --engine phrase"]["ready"]
    assert "mkcls" in found["system train --engine moses"]["detail"]
    assert "mkcls" in cli("doctor").out
    monkeypatch.setenv(programs.SETTING, "mistyped")
    with pytest.raises(LabError, match="COPYLAB_MOSES names mistyped, which is no folder"):
        lab.system.add("x", langs="en-de", moses=saved())
    with pytest.raises(UsageError, match="--pop-limit goes with --engine moses"):
        lab.system.train("x", engine="phrase", train="pairs", dev="pairs", pop_limit=9)
