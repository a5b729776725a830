"""How a check's table and examples fit a terminal, and stay text everywhere."""

import wcwidth
from hypothesis import given
from hypothesis import strategies as st

from copylab.reports import checks, page, tables
from copylab.reports.document import Column, Highlighted, Report, Table
from copylab.reports.text_tables import table_lines

KINDS = """number unit name literal markup term untranslated language repetition omission
    addition""".split()


def shown(table, width=80):
    return ["".join(text for text, _ in line) for line in table_lines(table, width)]


def examples(message, *texts):
    headings = [*map(Column, ("translation", "line", "kind", "message", "source", "output"))]
    return Table("worst", "", headings, [["a.de", 7, "name", message, *texts]], is_examples=True)


def test_26_systems_and_11_kinds_fit_80_columns_with_a_line_for_each_system():
    kinds = dict.fromkeys(KINDS, 100) | {"language": None}
    counts = {"lines": 998, "flagged": 500, "kinds": kinds}
    rows = [(f"Some-Long-Name{n:02}.txt.gz", counts) for n in range(26)]
    lines = shown(checks.counts_table("", "", "translation", rows, [[0.47, 0.532]] * 26))
    assert max(map(wcwidth.width, lines)) <= 80
    steps, body = lines[: len(KINDS)], lines[len(KINDS) + 1 :]
    assert [line.split()[0] for line in steps] == KINDS[::-1]
    assert (
        body[-1].split()
        == ["Some-Long-Name25", "50.1%", "47.0-53.2", *["100"] * 7, "-"] + ["100"] * 3
    )
    assert len(body) == 26
    assert steps[3].index("┐") == body[0].rindex("-")


def test_a_kind_that_is_never_found_is_named_below_the_table():
    counts = {"lines": 2, "flagged": 1, "kinds": {"number": 1, "unit": 0, "name": None}}
    table = checks.counts_table("", "", "translation", [("a", counts)])
    assert [line.split() for line in shown(table)] == [
        ["translation", "flagged", "number", "name"],
        ["a", "50.0%", "1", "-"],
    ]
    assert table.note.startswith("None found: unit. A dash")


def test_an_example_keeps_its_span_in_view():
    source = Highlighted("word " * 20, "Okafor", " spoke")
    assert shown(examples("It is lost.", source, Highlighted("")), 40) == [
        "a.de:7 name: It is lost.",
        "  source  …word word word ⟦Okafor⟧ spoke",
        "  output  (empty)",
    ]


texts = st.text(st.sampled_from("a 漢é\x1b[]\n\u202e<>א"), max_size=150)


@given(texts, texts, texts, st.integers(30, 120))
def test_any_example_fits_and_has_no_control_character(before, span, after, width):
    text = Highlighted(before, span, after)
    lines = shown(examples(span, text, text), width)
    assert max(map(wcwidth.width, lines)) <= width
    assert not set("\x1b\n\u202e") & set("".join(lines))
    assert ("⟦" in lines[-1]) == bool(span)


def test_files_mark_the_span_and_escape_the_text():
    table = examples("<b>", Highlighted("<i>", "<b>", "&"), Highlighted("", "=1+1", ""))
    assert "&lt;i&gt;<mark>&lt;b&gt;</mark>&amp;" in page.page([Report("", parts=[table])], {})
    assert "⟦" not in tables.latex(table)
