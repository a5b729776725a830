import csv
from html.parser import HTMLParser
from pathlib import Path

import pytest

from copylab.reports import tables
from copylab.reports.document import Column, Figure, Point, Series, Table, columns
from copylab.reports.fitting import fitted
from copylab.reports.plots import plot
from support import import_pairs, scripted, write

HOSTILE = "=<script>$x_{1}$|\\&"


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


def test_a_probes_report_is_self_contained_and_names_stay_text(planted, cli):
    planted.system.add(HOSTILE, langs="en-de", command=scripted("titles"))
    planted.corpus.merge(f"{HOSTILE} pool", ["train"])
    probe = planted.probe.contexts(
        HOSTILE, system=HOSTILE, train=f"{HOSTILE} pool", test="test", budget=200
    )
    page = Page(cli(f"report {probe.run} --json").json["page"])
    assert "script" not in page.tags
    assert f"Context probe {HOSTILE}" in page.text
    assert [address[:22] for address in page.addresses] == ["data:image/png;base64,"]
    folder = Path(f"report-{probe.run}")
    assert (folder / "contexts-PROPN.pdf").read_bytes().startswith(b"%PDF")
    assert {path.suffix for path in folder.glob("slopes.*")} == {".csv", ".md", ".tex"}
    slopes = [float(row["slope"]) for row in csv.DictReader((folder / "slopes.csv").open())]
    assert slopes == [group["slope"] for group in probe.summary["categories"]]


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
    page = Page(lab.report(*(run.run for run in lab.runs.list()), output="all.html"))
    for words in (
        "Audit of 2 translations",
        "Scores",
        "SCOV",
        "Copies in a pair",
        "Nothing was stored",
    ):
        assert words in page.text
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


def test_a_terminal_figure_puts_points_and_intervals_where_they_belong():
    points = [Point(1, 1.0, [0.8, 1.0]), Point(2, 0.0, [0.0, 0.1])]
    lines = plot(
        Figure("f", "F", "Subwords", "", [Series("upper", points)] * 3, x_axis="count"), 80
    )
    assert max(map(len, lines)) <= 80
    first, second = (lines[13].index(tick) for tick in "12")
    assert "".join(line[first] for line in lines[1:12]) == "o||        "
    assert "".join(line[second] for line in lines[1:12]) == "         |o"


def test_a_table_too_wide_for_the_terminal_loses_no_column():
    figures = [Column(f"a long heading {n}", "count") for n in range(12)]
    table = Table("t", "T", [Column("method"), *figures], [["parfda", *range(10**6, 10**6 + 12)]])
    pieces = list(fitted(table, 80))
    assert {piece.rows[0][0] for piece in pieces} == {"parfda"}
    assert [cell for piece in pieces for cell in piece.rows[0][1:]] == table.cells()[0][1:]
    assert all(len("  ".join(piece.rows[0])) <= 80 for piece in pieces)
    assert [piece.headings for piece in fitted(table, 1_000)] == [table.headings]
