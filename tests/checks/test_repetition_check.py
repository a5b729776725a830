import pytest
from hypothesis import given
from hypothesis import strategies as st

import copylab

SOURCE = "The old bridge will be closed for repairs until the end of spring."
OUTPUT = "Die alte Brücke bleibt wegen Reparaturen bis zum Ende des Frühjahrs gesperrt".split()


def found(source, output, langs="en-de"):
    return copylab.check([source], [output], langs, kinds=["repetition"])


@pytest.mark.parametrize(
    ("langs", "source", "output"),
    [
        ("en-de", "Those who read it know.", "Die, die die Zeitung lesen, wissen es."),
        ("en-de", "No, no, no, no, no!", "Nein, nein, nein, nein, nein, nein!"),
        ("en-ru", "hahahaha good one", "ха-ха-ха-ха, хорошо"),
        ("en-zh", "lol", "哈哈哈哈"),
        ("en-fr", "It cost a trillion.", "Cela a coûté 1 000 000 000 000."),
        (
            "en-de",
            "We met at the old mill. It is shut.",
            "Wir waren an der Mühle. An der Mühle ist zu.",
        ),
        ("en-de", "-" * 40, "-" * 44),
    ],
)
def test_a_natural_repeat_is_no_loop(langs, source, output):
    assert found(source, output, langs) == []


@pytest.mark.parametrize(
    ("langs", "output", "message"),
    [
        ("en-de", "Es ist zu. Es ist zu.", "“Es ist zu” is written twice in a row."),
        ("en-zh", "旧桥将关闭关闭关闭关闭到春末。", "“关闭” is written 4 times in a row."),
        ("en-th", "สะพานปิดซ่อมปิดซ่อมปิดซ่อมปิดซ่อม", "“ปิดซ่อม” is written 4 times in a row."),
        ("en-de", "Sperr" + "ung" * 12, "“ung” is written 12 times in a row."),
        (
            "en-de",
            "Bis zum Ende und bis zum Ende oder so bis zum Ende bis zum Ende.",
            "“Bis zum Ende” is written 4 times.",
        ),
    ],
)
def test_a_loop_is_named(langs, output, message):
    assert [finding.message for finding in found(SOURCE, output, langs)] == [message]


@given(st.integers(0, len(OUTPUT) - 1), st.integers(1, 4), st.integers(4, 30))
def test_a_planted_loop_is_found_with_its_span(start, size, times):
    loop = OUTPUT[start : start + size] * times
    [finding] = found(SOURCE, " ".join([*OUTPUT[:start], *loop, *OUTPUT[start + size :]]))
    assert finding.output_text == " ".join(loop)
