"""The limits of docs/limits.md, tried with real commands under a memory cap."""

import gzip
import json
import re
import subprocess
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from copylab import Lab
from copylab.corpus import files, reading
from copylab.corpus.records import Record, Rows
from copylab_schemas.params.corpus import ImportCorpus
from support import Outcome, column, rows, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's RLIMIT_DATA"),
]

CAP = 2**30
LONGEST = " ".join(f"Name{n % 700} of" for n in range(10_000))[:100_000]


@cache
def frame(piece):
    return pa.compress(piece.encode() * (2**22 // len(piece)), "zstd", asbytes=True)


def endless(start, piece="x"):
    """Four gigabytes, in a small file."""
    return pa.compress(start.encode(), "zstd", asbytes=True) + frame(piece) * 1024


def parquet(text):
    table, stream = pa.table({"en": [text], "de": ["b"]}), pa.BufferOutputStream()
    pq.write_table(table, stream, compression="zstd")
    return stream.getvalue().to_pybytes()


def entity_bomb(root, content):
    entities = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(10))
    return f"<!DOCTYPE {root} [<!ENTITY e0 'x'>{entities}]>\n<{root}>{content}</{root}>"


def unit(text):
    return (
        f"<tu><tuv xml:lang='en'><seg>{text}</seg></tuv><tuv xml:lang='de'><seg>b</seg></tuv></tu>"
    )


IMPORT = "corpus import refused {} --langs en-de"
SEGMENT, ROW = "a segment is over the limit of 100,000 ", "this row is over the limit of 1,000,000 "
LIST = "this file is held in memory, and is over the limit of 100,000 lines or 5,000,000 char"
BOMB = "its entities expand past the limit"

# A file's name, the command, what makes the file, and the message after the name.
PAST = {
    "line.gz": (
        "corpus import refused --source {} --langs en",
        lambda: gzip.compress(b"a\n") + gzip.compress(b"x" * 2**20) * 4096,
        f"line 2: {SEGMENT}",
    ),
    "returns.zst": ("translation import c {}", lambda: endless("a\nb", "\r"), f"line 2: {SEGMENT}"),
    "one-more.tsv": (IMPORT, lambda: f"a\tb\n{LONGEST}x\tb\n", f"line 2: {SEGMENT}"),
    "line.tsv.zst": (IMPORT, lambda: endless("a\tb\n"), f"line 2: {ROW}"),
    "wide.tsv.zst": (IMPORT, lambda: endless("", "\t" * 999_999 + "a\n"), "line 1: 1000000 col"),
    "line.csv.zst": (IMPORT, lambda: endless("en,de\n"), f"line 2: {ROW}"),
    "row.csv.zst": (IMPORT, lambda: endless("en,de\n", f'"{"x" * 99}\n",'), f"line 2: {ROW}"),
    "line.jsonl.zst": (IMPORT, lambda: endless('{"en": "'), f"line 1: {ROW}"),
    "keys.jsonl": (
        IMPORT,
        lambda: json.dumps({"k" * 500_000: dict.fromkeys(range(9_000), 0)}),
        "has the keys",
    ),
    "cell.parquet": (IMPORT, lambda: parquet("x" * 5_000_000), "line 1: .* 4,000,000 bytes a row"),
    "tags.tmx.zst": (IMPORT, lambda: endless(f"<tmx>\n{unit('a')}", "<a/>"), "line 2: no <tu>"),
    "deep.tmx": (
        IMPORT,
        lambda: "<a>" * 100_000,
        "line 1: its elements are nested deeper than the limit of 256 levels",
    ),
    "bomb.tmx": (IMPORT, lambda: entity_bomb("tmx", unit("&e10;")), rf"line \d: {BOMB}"),
    "line.xml.zst": (IMPORT, lambda: endless("<doc><seg>"), "line 1: no <seg> .* 4,000,000 bytes"),
    "many.xml.zst": (
        IMPORT,
        lambda: endless(f"<doc id='{'d' * 99_000}'><src>", f"<seg>{'x' * 999}</seg>"),
        "line 1: .* 2,000,000 segments or 200,000,000 characters",
    ),
    "line.sgm.zst": (IMPORT, lambda: endless("<srcset>\n<seg>"), f"line 2: {ROW}"),
    "open.sgm.zst": (IMPORT, lambda: endless("<srcset>\n<seg>", "\n"), f"line 2: {SEGMENT}"),
    "line.conllu.zst": ("corpus tag c --conllu {}", lambda: endless("1\t"), f"line 1: {SEGMENT}"),
    "phrases.zst": ("suite phrases out --list {}", lambda: endless("", "a\n"), f"100001: {LIST}"),
    "expected.zst": (
        "copies audit out --expect {}",
        lambda: endless("", f"{LONGEST}\n"),
        f"line 51: {LIST}",
    ),
    "scores.zst": (
        "metric import m out {}",
        lambda: endless("", "1\n"),
        "line 1000003: .* 1,000,002 lines",
    ),
    "json.zst": ("metric import m out {}", lambda: endless("{"), "line 1: .* 100,000,000 char"),
    "model.npz": (
        "system add s --langs en-de --marian {}",
        lambda: " " * 1_000_001,
        "is over the limit of 1,000,000 bytes",
    ),
}
AT = {
    "c.tsv": f"{LONGEST}\t{LONGEST}\nHe met Obama.\tEr traf Obama.\n",
    "c.csv": f"en,de,note\n{LONGEST},b,c\n",
    "c.jsonl": json.dumps({"en": LONGEST, "de": "b"}).ljust(1_000_000),
    "c.parquet": parquet(LONGEST),
    "c.tmx": f"<tmx><!--{' ' * 3_800_000}-->{unit(LONGEST)}</tmx>",
    "c.xml": f"<doc><src lang='en'><seg>{LONGEST}</seg></src></doc>",
    "c.sgm": f"<srcset><doc><seg>{LONGEST}</seg></doc></srcset>",
}
IMPORTS = [f"corpus import {name.removesuffix('.tsv')} {name} --langs en-de" for name in AT]
STUDY = {
    "translation": "translation import c out",
    "labels": "copies stats c --json",
    "score": "score out --json",
    "audit": "copies audit out --json",
    "phrases": "suite phrases out --list longest-list --json",
}


def under_the_cap(commands):
    script = Path(__file__).with_name("capped.py")
    ended = subprocess.run(
        [sys.executable, script, str(CAP), *commands], capture_output=True, timeout=600
    )
    assert ended.returncode == 0, ended.stderr.decode()
    return {command: Outcome(*end) for command, end in json.loads(ended.stdout).items()}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """The lab after all the commands, and how each ended."""
    with chdir(folder := tmp_path_factory.mktemp("capped")):
        for name, content in AT.items():
            write(name, content)
        for name, (_, make, _) in PAST.items():
            write(name, make())
        write("out", f"{LONGEST.replace('Name7 ', 'Name8 ')}\nEr traf Obama.\n")
        write("longest-list", f"{'Obama':50}\n" * 100_000)
        commands = [*IMPORTS, *STUDY.values(), *(c.format(n) for n, (c, *_) in PAST.items())]
        outcomes = under_the_cap(commands)
    with Lab(folder / "lab") as lab:
        yield lab, outcomes


@pytest.mark.slow
def test_input_at_the_limit_is_imported(capped):
    lab, outcomes = capped
    assert [outcomes[command] for command in IMPORTS if outcomes[command].status] == []
    assert column(lab, "SELECT source FROM pairs WHERE line = 1") == [LONGEST] * len(AT)


def test_the_longest_segment_is_labelled_scored_and_audited(capped):
    found = {name: capped[1][command] for name, command in STUDY.items()}
    assert found["labels"].json["source"]["copied"] > 9_000
    assert 0 < found["score"].json[0]["ter"] < 1
    assert 0.99 < found["audit"].json[0]["copy_recall"] < 1
    assert "'out' has 1 line of over 10,000 characters" in found["audit"].err
    assert found["phrases"].json[0]["f1"] == 1


@pytest.mark.parametrize("name", PAST)
def test_input_past_a_limit_is_refused(capped, name):
    command, _, message = PAST[name]
    outcome = capped[1][command.format(name)]
    assert outcome.status == 1
    assert re.search(f"Error: {re.escape(name)}.*{message}", outcome.err)


def test_nothing_of_it_is_stored(capped):
    lab, _ = capped
    assert rows(lab, "SELECT count(*) FROM store.segment") == [(len(AT) + 1,)]
    assert column(lab, "SELECT DISTINCT translation FROM outputs") == ["out"]
    assert rows(lab, "SELECT count(*) FROM store.imported_score") == [(0,)]
    assert [corpus.name for corpus in lab.corpus.list() if corpus.name == "refused"] == []


def test_a_corpus_of_documents_is_written_and_read_in_pieces():
    """In one piece, it needs more than the cap. benchmarks/memory.py has larger ones."""
    write("documents.zst", pa.compress(f"{LONGEST}\n".encode() * 500, "zstd", asbytes=True))
    commands = [
        "corpus import c --source documents.zst --target documents.zst --langs en-de --tokenized",
        "copies stats c --json",
    ]
    imported, labelled = under_the_cap(commands).values()
    assert imported.status == 0, imported.err
    assert labelled.json["source"]["tokens"] == 500 * len(LONGEST.split())


def test_a_batch_of_long_segments_has_fewer_lines():
    with files.opened(write("long.zst", endless("", f"{LONGEST}\n")), Path()) as file:
        text = reading.read_corpus(ImportCorpus("c", file.path, langs="en"), {"file": file})
        [lines] = next(text.batches(20_000)).columns
    [records] = next(Rows(lambda: iter([Record([LONGEST])] * 20_000)).batches(20_000)).columns
    assert len(lines) == len(records) == 320
