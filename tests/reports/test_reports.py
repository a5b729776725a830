import csv
from html.parser import HTMLParser
from pathlib import Path

import pytest

from copylab.reports import page, tables
from copylab.reports.document import Column, Report, Table, columns
from copylab.reports.text_tables import table_lines
from support import import_pairs, scripted, write

HOSTILE = "=<script>$x_{1}$|\\&"


def text(lines):
    return ["".join(part for part, _ in line) for line in lines]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.slow
def test_a_probes_report_is_self_contained_and_names_stay_text(planted, cli):
    planted.system.add(HOSTILE, langs="en-de", command=scripted("titles"))
    planted.corpus.merge(f"{HOSTILE} pool", ["train"])
    probe = planted.probe.contexts(
        HOSTILE, system=HOSTILE, train=f"{HOSTILE} pool", test="test", budget=200
    )
    html = Page(cli(f"report {probe.run} --json").json["page"])
    assert "script" not in html.tags
    assert f"Context probe {HOSTILE}" in html.text
    assert [address[:22] for address in html.addresses] == ["data:image/png;base64,"]
    folder = Path(f"report-{probe.run}")
    assert (folder / "contexts-PROPN.pdf").read_bytes().startswith(b"%PDF")
    assert {path.suffix for path in folder.glob("slopes.*")} == {".csv", ".md", ".tex"}
    slopes = [float(row["slope"]) for row in csv.DictReader((folder / "slopes.csv").open())]
    assert slopes == [group["slope"] for group in probe.summary["categories"]]


@pytest.mark.slow
def test_every_run_has_a_report_and_audits_are_compared(lab, cli):
    import_pairs(lab, "c")
    for name, text in (("good", "Obama\nUnion\nBerlin\nDanke\n"), ("bad", "a\nb\nc\nd\n")):
        lab.translation.import_("c", write(name, text))
        lab.score(name)
    shown = cli("copies audit bad good").out
    assert shown.index("good") < shown.index("bad")
    lab.coverage("c", "c")
    lab.copies.contexts("c", min_seen=1, min_types=1)
    lab.copies.categories("c", "c")
    assert cli("translation import c", write("short", "a\n")).status == 1
    html = Page(lab.report(*(run.run for run in lab.runs.list()), output="all.html"))
    for words in (
        "Audit of 2 translations",
        "Scores",
        "SCOV",
        "Sentence pairs by their number of copied tokens",
        "Nothing was stored",
    ):
        assert words in html.text
    assert "no run 99" in cli("report 99").err


@pytest.mark.parametrize(
    ("render", "row"),
    [
        (tables.markdown, r"| =\<script\>\$x\_{1}\$\|\\\& | 12.3% | 10.0 to 20.0 |"),
        (
            tables.latex,
            r"=\textless{}script\textgreater{}\$x\_\{1\}\$\textbar{}\textbackslash{}\&"
            r" & 12.3\% & 10.0 to 20.0 \\",
        ),
        (tables.comma_separated, f"'{HOSTILE},0.1234,0.1,0.2"),
    ],
)
def test_tables(render, row):
    table = Table(
        "t",
        "T",
        columns(word="text", copied="share", interval="shares"),
        [[HOSTILE, 0.1234, [0.1, 0.2]]],
    )
    assert row in render(table).splitlines()


def test_a_table_too_wide_for_the_terminal_loses_no_column():
    figures = [Column(f"a long heading {n}", "count") for n in range(12)]
    table = Table("t", "T", [Column("method"), *figures], [["parfda", *range(10**6, 10**6 + 12)]])
    lines = text(table_lines(table, 80))
    rows = [line.split() for line in lines if line.startswith("parfda")]
    assert len(rows) == 2
    assert [cell for row in rows for cell in row[1:]] == table.cells()[0][1:]
    assert max(map(len, lines)) <= 80
    assert len(text(table_lines(table, 1_000))) == 2


def test_long_texts_wrap_and_wide_characters_keep_the_columns_in_line():
    rows = [["東京", 1], ["one two three four five", 22]]
    assert text(table_lines(Table("t", "T", columns(name="text", n="count"), rows), 18)) == [
        "name             n",
        "東京             1",
        "one two three   22",
        "four five",
    ]


GROUPED = Table(
    "t",
    "T",
    [
        *columns(words="text", drop="count"),
        *(Column(heading, "count", "change & co") for heading in ("total", "embedded", "case")),
    ],
    [["names", 1, 5, 3, 2]],
)


def test_a_header_of_two_levels():
    assert text(table_lines(GROUPED, 80)) == [
        "             ---- change & co ----",
        "words  drop  total  embedded  case",
        "names     1      5         3     2",
    ]
    assert text(table_lines(GROUPED, 30)) == [
        "words  drop",
        "names     1",
        "",
        "       ---- change & co ----",
        "words  total  embedded  case",
        "names      5         3     2",
    ]
    assert tables.latex(GROUPED).splitlines()[4:7] == [
        r"\multicolumn{2}{c}{} & \multicolumn{3}{c}{change \& co} \\",
        r"\cmidrule(lr){3-5}",
        r"words & drop & total & embedded & case \\",
    ]
    html = page.page([Report("R", parts=[GROUPED])], {})
    assert '<th colspan="3" class="group">change &amp; co</th>' in html
    flat = ["words", "drop", "change & co: total", "change & co: embedded", "change & co: case"]
    assert tables.comma_separated(GROUPED).splitlines()[0] == ",".join(flat)
    assert r"| drop | change \& co: total |" in tables.markdown(GROUPED)
