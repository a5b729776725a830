"""`copylab.check`, with every kind."""

import csv
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import copylab

with Path(__file__).parents[1].joinpath("cases", "checks.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("case", CASES, ids=range(2, len(CASES) + 2))
def test_each_case_has_its_kind_and_no_other(case, form):
    source, output = (unicodedata.normalize(form, case[side]) for side in ("source", "output"))
    found = copylab.check([source], [output], case["langs"])
    assert {finding.kind for finding in found} == {case["finding"]} - {""}


def test_findings_have_their_line_and_spans():
    [found] = copylab.check(
        iter(["Hi", "🎉 Hi @ann"]), ("Hallo", "🎉 Hallo @Anna"), references=[None] * 2
    )
    message = "The handle “@ann” became “@Anna”."
    assert found == copylab.Finding(2, "literal", message, 5, 9, "@ann", 8, 13, "@Anna")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "b"), r"sources must be a list of strings. For one line, write \[text\]"),
        ((["a", "b"], ["c"]), "sources has 2 lines, outputs has 1 line"),
        ((["a"], [float("nan")]), "outputs, line 1: nan is not a string"),
        ((["a"], ["b"], "en"), "must be a pair"),
        ((["a"], ["b"], "english-german"), "not a language code"),
        ((["a" * 100_001], ["b"]), "limit of 100,000 characters"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(copylab.UsageError, match=message):
        copylab.check(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": "term"}, "It needs a list of terms"),
        ({"kinds": "untranslated", "langs": "en-en"}, "nothing to look for in these lines.$"),
        ({"kinds": "number, unit", "terms": {"a": "b"}}, "which kinds leaves out"),
        ({"kinds": ["number"], "patterns": {"a": "b"}}, "which kinds leaves out"),
    ],
)
def test_nothing_that_is_asked_for_is_ignored(options, message):
    with pytest.raises(copylab.UsageError, match=message):
        copylab.check(["a"], ["b"], **options)


def test_a_plug_in_that_fails_is_named(monkeypatch):
    monkeypatch.setattr("copylab_example.questions.MARKS", None)
    with pytest.raises(copylab.LabError, match=r"'question' \(copylab_example.*with TypeError"):
        copylab.check(["a?"], ["b"], kinds="question")


PIECES = [
    "7,200",
    "3:05",
    "$",
    "Ann",
    " ",
    ".",
    "<b>",
    "@",
    "#",
    "万",
    "٣",
    "\u0301",
    "\u200f",
    "“",
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join)


@given(TEXT, TEXT, st.none() | TEXT, st.sampled_from(["en-de", "zh-en", "en-ar"]))
def test_any_text_gives_sentences_with_spans_inside_it(source, output, reference, langs):
    for found in copylab.check([source], [output], langs, [reference]):
        assert found.message.endswith(".")
        assert found.source_text in (None, source[found.source_start : found.source_end])
        assert found.output_text in (None, output[found.output_start : found.output_end])


@pytest.mark.slow
def test_it_needs_no_lab(tmp_path):
    program = (
        "import copylab, sys; copylab.check(['a 5'], ['b 6']);"
        "print({'duckdb', 'mlflow', 'torch'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert (printed, list(tmp_path.iterdir())) == ("set()\n", [])
