"""A new format takes one module and one line in the registry."""

import gzip
from pathlib import Path

import pytest

from copylab import LabError, UsageError
from copylab.corpus import files
from copylab.corpus.formats import FORMATS, WRITABLE, installed
from copylab.corpus.formats.interface import Format
from copylab.corpus.records import Record, Rows
from copylab.runtime.saving import text_output
from support import column, pairs_of, write


def read(request):
    """Lines of `source ||| target`, as fast_align has them. A backslash is a line break."""

    def records():
        for line in files.read_lines(request.file, request.encoding, limit=10**6):
            yield Record(line.replace("\\", "\n").split(" ||| "))

    return Rows(records)


def write_records(path, records, languages):
    with text_output(path) as file:
        file.writelines(" ||| ".join(record.texts) + "\n" for record in records)


def read_outputs(request):
    lines = list(files.read_lines(request.file, request.encoding))
    return lambda: [line.partition(" ||| ")[2] for line in lines]


FORMAT = Format(
    "bars", endings=[".bars", ".docx"], read=read, write=write_records, read_outputs=read_outputs
)
TEXT = "Hello. ||| Hallo.\nBye. ||| Tschüss.\n"
PAIRS = [("Hello.", "Hallo."), ("Bye.", "Tschüss.")]


@pytest.fixture
def bars(monkeypatch):
    monkeypatch.setitem(FORMATS.built_in, "bars", f"{__name__}:FORMAT")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("c.bars", TEXT, {}),
        ("c.BARS.gz", gzip.compress(TEXT.encode("cp1252")), {"encoding": "cp1252"}),
        ("c.txt", TEXT, {"format": "bars"}),
        ("c.docx", TEXT, {}),  # an ending that is refused while no format claims it
    ],
    ids=["ending", "compressed", "named", "claimed"],
)
def test_a_new_format_is_imported(bars, lab, name, content, options):
    lab.corpus.import_("c", write(name, content), langs="en-de", tokenized=True, **options)
    assert pairs_of(lab, "c") == PAIRS


@pytest.mark.slow
def test_a_new_format_is_exported_and_holds_outputs(bars, lab):
    lab.corpus.import_("c", write("c.bars", TEXT), langs="en-de", tokenized=True)
    lab.corpus.export("c", "out.bars")
    assert Path("out.bars").read_text() == TEXT
    outputs = write("mt.bars", "Hello. ||| Servus.\nBye. ||| Ade.\n")
    lab.translation.import_("c", outputs, tokenized=True)
    assert column(lab, "SELECT output FROM outputs ORDER BY line") == ["Servus.", "Ade."]
    with pytest.raises(LabError, match=r"short\.bars has 1 line, but 'c' has 2 lines"):
        lab.translation.import_("c", write("short.bars", "a ||| b\n"))
    with pytest.raises(UsageError, match="--system is for WMT XML or WMT SGML files"):
        lab.translation.import_("c", outputs, system="x")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (f"a ||| b\nc ||| {'x' * 100_001}\n", {}, "c.bars, line 2: .* 100,000 characters"),
        ("a ||| b\nc\n", {}, "line 2: 1 segment, but the first has 2"),
        ("a\\b ||| c\n", {}, "line 1: a segment has a line break"),
        ("", {}, "has no lines"),
        (TEXT, {"header": True}, "--header does not apply to the format bars"),
    ],
    ids=["long", "uneven", "line break", "empty", "option"],
)
def test_the_core_checks_a_new_format(bars, lab, content, options, message):
    with pytest.raises(LabError, match=message):
        lab.corpus.import_("c", write("c.bars", content), langs="en-de", **options)
    assert lab.corpus.list() == []


def test_messages_name_a_new_format(bars, lab):
    with pytest.raises(LabError, match=r"It reads plain text, .*, bars\."):
        lab.corpus.import_("c", write("c.pdf", ""), langs="en-de")
    with pytest.raises(LabError, match="named as bars, but it must be plain text or WMT XML or"):
        lab.corpus.import_("c", source=write("c.bars", TEXT), langs="en")


def test_the_registry_agrees_with_the_formats():
    formats = installed()
    assert [name for name, format in formats.items() if format.write] == list(WRITABLE)
    endings = [ending for format in formats.values() for ending in format.endings]
    assert len(endings) == len(set(endings))


def test_help_lists_the_formats(cli):
    assert "text|csv|xlsx|xml|sgml|xliff|tsv|tmx|jsonl|parquet" in cli("corpus import --help").out
    assert "<tsv|tmx|jsonl|parquet>" in cli("corpus export --help").out


def test_an_unknown_format_is_refused_before_anything_runs(lab, cli):
    file = write("c.txt", "a\tb\n")
    assert cli("corpus import c c.txt --langs en-de --format xls").status == 2
    with pytest.raises(UsageError, match="--format: choose from text, csv"):
        lab.corpus.import_("c", file, langs="en-de", format="xls")
    table = '[corpus.import.{}]\nfile = "c.txt"\nlangs = "en-de"\nformat = "{}"\n'
    write("e.toml", table.format("good", "tsv") + table.format("bad", "xls"))
    with pytest.raises(LabError, match=r"corpus\.import\.bad.*--format: choose from"):
        lab.run("e.toml")
    assert lab.corpus.list() == []
