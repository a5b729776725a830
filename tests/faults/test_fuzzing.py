"""Any input to one of copylab's own parsers gives a result, or a LabError that names its place.

COPYLAB_FUZZ_EXAMPLES=5000 tries so many inputs on each, and new ones every time.
"""

import gzip
import io
import json
import logging
import lzma
import math
import os
import shlex
import tempfile
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from copylab import LabError
from copylab.copying import lists
from copylab.corpus import files, lining_up, objects, spreadsheet, tmx, tsv, writing
from copylab.corpus.columns import Choice
from copylab.corpus.records import Record
from copylab.scoring import imported, phrases
from copylab.systems.marian import adoption, logs, options, vocabulary
from copylab.systems.marian.system import parse_output
from copylab.systems.moses import adoption as moses_adoption
from copylab.systems.moses import text as moses_text
from copylab.systems.moses.config import Config
from copylab.text import subwords
from copylab.text.casing import Truecaser
from copylab.text.tagging import conllu, tagset
from copylab.text.tokenizing import Tokenizer
from support import write

EXAMPLES = int(os.environ.get("COPYLAB_FUZZ_EXAMPLES", 0))
fuzzing = settings(
    max_examples=EXAMPLES or 40,
    derandomize=not EXAMPLES,
    suppress_health_check=list(HealthCheck),
)

LANGUAGES = ["en", "tr"]
TOKENIZE = Tokenizer("en")
DIGITS = "9" * 5_000  # more than int() takes
ANYWHERE = [*"\n\r\t \0\"'\\-.,:=0²٣İ\u0301\u2028\ufeff😀", "\r\n", "inf", "nan", "1e999", DIGITS]


@pytest.fixture(autouse=True)
def _without_warnings(caplog):
    caplog.set_level(logging.ERROR, "copylab")


@contextmanager
def as_file(content, name="input"):
    with tempfile.TemporaryFile() as handle:
        handle.write(content if isinstance(content, bytes) else content.encode())
        handle.flush()
        yield files.InputFile(Path(name), handle, "")


def lines_of(content):
    with as_file(content) as file:
        return list(files.read_lines(file, "utf-8"))


# Each of these reads some bytes, and checks what later code relies on.


def storable(text):
    return "\n" not in text and len(text.encode().decode()) <= files.MAX_SEGMENT_CHARACTERS


def plain(content):
    found = lines_of(content)
    assert all(map(storable, found))
    return found


def corpus(kind, content, columns=None, header=None):
    with as_file(content, f"input.{kind}") as file:
        choice = Choice(LANGUAGES, columns, header)
        if kind == "tsv":
            found = tsv.reader(file, "utf-8", choice)()
        elif kind == "csv":
            found = spreadsheet.reader(file, "utf-8", choice, None)()
        elif kind == "tmx":
            found = tmx.reader(file, "utf-8", LANGUAGES, columns)()
        elif kind in ("xml", "sgml"):
            found = lining_up.records([(file, lining_up.texts_of(file, "utf-8"))], LANGUAGES, [])
        else:
            rows = partial(objects.json_lines, file, "utf-8")
            rows = partial(objects.parquet, file) if kind == "parquet" else rows
            found = objects.reader(file, rows, LANGUAGES, columns)()
        records = [(list(texts), document) for texts, document in found]
    assert len({len(texts) for texts, _ in records}) <= 1
    assert all(storable(text) for texts, _ in records for text in texts)
    return records


def submission(kind, content):
    with as_file(content, f"input.{kind}") as file:
        texts, sources = lining_up.texts_of(file, "utf-8"), [Record(["a"], "d"), Record(["b"], "d")]
        found = lining_up.outputs(file, texts, None, "tr", sources)
    assert len(found) == 2
    return found


def tags(content):
    words = conllu.words(lines_of(content), "input")
    [found] = conllu.matched([["zum", "Zoo", "."]], words, "input")
    assert len(found) == 3
    return found


def word_list(content):
    found = lists.probe_words(lines_of(content), "input", TOKENIZE)
    assert all(word.split() == [word] and pos in (None, *tagset.ALL) for word, pos, _ in found)
    return found


def expected_list(content):
    found = lists.expected_phrases(lines_of(content), "input", TOKENIZE)
    assert all(found)
    return found


def template_list(content):
    found = list(lists.templates(lines_of(content), "input", TOKENIZE))
    assert all("Zed" in template.filled("Zed", "en") for _, template in found)
    return found


def phrase_list(content):
    found = phrases.read(lines_of(content), "input")
    counted = phrases.count(found, [("", "", "")], ("en", "tr"), ignore_case=True)
    assert counted["output"] == counted["expected"] == 0
    return found


def scores(content):
    found = imported.read(lines_of(content), Path("input"), None, "a")
    assert all(map(math.isfinite, found))
    return found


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


def parquet(table, **options):
    pq.write_table(pa.table(table), stream := io.BytesIO(), **options)
    return stream.getvalue()


TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx [<!ENTITY e "x">]><tmx><header/><body>
<tu><prop type="x-document">d</prop><tuv xml:lang="en"><seg>a<ph>&lt;br</ph>&e;</seg></tuv>
<tuv xml:lang="tr-TR"><seg><hi>b</hi></seg></tuv></tu>
</body></tmx>"""
XML = """<dataset><doc id="d">
<src lang="en"><p><seg id="1">a</seg><seg id="2">b</seg></p></src>
<ref lang="tr" translator="A"><p><seg id="1">c</seg><seg id="2">d</seg></p></ref>
<hyp lang="tr" system="x"><p><seg id="1">e</seg><seg id="2">f</seg></p></hyp>
</doc></dataset>"""
SGML = "".join(
    f'<{kind} srclang="en" trglang="tr">\n<doc sysid="x" docid="d">\n'
    f'<seg id="1">a & b</seg>\n<seg id="2">&#233;</seg>\n</doc></{kind}>\n'
    for kind in ("srcset", "refset")
)
SUBMITTED = SGML.partition("</srcset>")[2].replace("refset", "tstset")
MARKUP = """< > </ /> <! <![ <![x ]]> <![CDATA[ <!-- --> <? & &# &#0; &#xD800; &#10; &e; <tu> </tu>
    <tu/> <tuv/> <seg> </seg> <seg/> <doc> </doc> <doc/> <src/> <ref> <tstset> <bpt/> en tr any
    und x-y UTF-16 zh-yue i-klingon""".split()
CELLS = ["en", "tr", "source", "target", "document", "sep=", ";", '""', "x-y", "en-a", "und", "_"]
JSON = """{ } [ ] {} [] null true NaN \\ud800 \\n \\u0000 "en": "tr": "document": "COMET": "a":
    "translation": "other_references":""".split()
YAML = """{ } [ ] &a *a ? <<: !!int !!set !!binary ~ 1: true 2020-13-45 0x --- shortlist: type:
    models: |""".split()
CONLLU = "".join(
    f"{number}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n"
    for number, form, tag in map(
        str.split, ["1-2 zum _", "1 zu ADP", "2 dem DET", "3 Zoo NOUN", "3.1 x _", "4 . PUNCT"]
    )
)
DECODER = "models:\n  - m.npz\nvocabs: [v.yml, v.yml]\nbeam-size: 6\n"
INI = "[feature]\nKENLM name=LM0 path=lm # ours\nDistortion\n[weight]\nLM0= 0.5\nTM0= 1 -2\n"
UPDATE = "[t] Ep. 1 : Up. 20 : Sen. 9 : Cost 3.5 : Time 1s : 80.5 words/s : L.r. 1.0e-04\n"
VALIDATION = "[t] [valid] Ep. 1 : Up. 20 : bleu : 3.25 : new best"
NBEST = "0 ||| a <copied>b ||| LM0= -9 TM0= 1 2 ||| -3 ||| 0-0 1-1\n"
COMET = json.dumps({"a": [{"mt": "x", "COMET": 0.5}, {"COMET": -1}]}, indent=1)
NESTED = {"translation": [{"en": "a", "tr": "b"}] * 2, "document": ["d", None], "n": [[1], []]}

# A parser, a sample that it accepts, and pieces of its grammar.
PARSERS = {
    "lines": (plain, "a\r\n\nş", []),
    "utf-16": (plain, "a\r\n\nş".encode("utf-16"), []),
    "gzip": (plain, gzip.compress(b"a\nb\n", mtime=0), []),
    "xz": (plain, lzma.compress(b"a\nb\n"), []),
    "zstd": (plain, pa.compress(b"a\nb\n", "zstd", asbytes=True), []),
    "tsv": (partial(corpus, "tsv"), "document\ten\ttr\nd\ta\tb\n\nd\tc\t\n", CELLS),
    "csv": (partial(corpus, "csv"), 'Title,\nen,tr\n"a, ""b""\nc",d\n,\ne,f\n', CELLS),
    "columns": (lambda given: corpus("tsv", "x\ty\na\tb\n", given.decode("latin-1")), "2,x", CELLS),
    "tmx": (partial(corpus, "tmx"), TMX, MARKUP),
    "xml": (partial(corpus, "xml"), XML, MARKUP),
    "sgml": (partial(corpus, "sgml"), SGML, MARKUP),
    "xml outputs": (partial(submission, "xml"), XML, MARKUP),
    "sgml outputs": (partial(submission, "sgml"), SUBMITTED, MARKUP),
    "jsonl": (partial(corpus, "jsonl"), '{"translation": {"en": "a", "tr": ["b"]}}\n' * 2, JSON),
    "parquet": (partial(corpus, "parquet"), parquet(NESTED, store_schema=False), []),
    "conllu": (tags, f"# text\n{CONLLU}\n", ["#", "_", "1-", "NOUN", "0\tzum\t_\tX\n"]),
    "words": (word_list, "word\tpos\nLutreo\tPROPN\tinvented\nZed\n", ["NOUN", "word"]),
    "expected": (expected_list, "New York\nZed\tPROPN\n", ["NOUN", "word", "\x01"]),
    "templates": (template_list, "Mrs [PROPN], hi.\nAsk {}.\n", [*"[]{}", "Word", "[sic]"]),
    "phrases": (phrase_list, "Sözlü\nengine*\tMotor\tTriebwerk\n", [*"*|(["]),
    "numbers": (scores, "0.5\n-1e-3\n0,25\n", ["e", "+", "_"]),
    "comet": (scores, "a\tSegment 0\tscore: 0.5\na\tscore: 0.5\n", ["Segment 1", "/"]),
    "comet json": (scores, COMET, JSON),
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


def encoded(content):
    return content if isinstance(content, bytes) else content.encode()


@st.composite
def mutations(draw, sample, grammar):
    """The sample, with a few stretches replaced by pieces of grammar, of itself, or any bytes."""
    content, random = encoded(sample), draw(st.randoms(use_true_random=True))
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        start, other = (random.randint(0, len(content)) for _ in range(2))
        piece = random.choice(
            [
                b"",
                random.randbytes(1),
                content[other : other + random.randint(1, 40)],
                random.choice(ANYWHERE).encode(),
                *(random.choice(grammar or ANYWHERE).encode() for _ in range(2)),
            ]
        )
        cut = random.choice([0, 0, 1, 2, len(piece), len(piece), 10, len(content)])
        content = content[:start] + piece + content[start + cut :]
    return content


def names_its_place(error):
    return any(place in str(error) for place in ("input", "--", "Marian", "Moses", "This model"))


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_sample_is_read_or_refused(name):
    parse, sample, grammar = PARSERS[name]
    assert parse(encoded(sample))

    @fuzzing
    @given(mutations(sample, grammar))
    def read_or_refused(content):
        try:
            parse(content)
        except LabError as error:
            assert names_its_place(error)

    read_or_refused()


MANY = 99_000

# Each of these once raised another error, was misread, or took time with the square of its size.
REFUSED = [
    ("columns", f"1,{DIGITS}", "has no column"),
    ("sgml", "<srcset>\n<![x", "line 2: a tag is malformed"),
    ("sgml", f'<doc docid="&#{DIGITS};">', "line 1: a tag is malformed"),
    ("sgml", SGML.replace("<refset", "<!-- <refset"), "line 6: a tag is malformed or never closed"),
    ("sgml", "<seg>" + "\n" * MANY, "line 1: this <seg> has no </seg>"),
    ("sgml", "<a " + "b\n" * (MANY // 2), "line 1: a tag is malformed or never closed"),
    ("conllu", f"1-{DIGITS}\tzum\t_\t_", "line 1: this is not CoNLL-U"),
    ("conllu", "1-999999999\tzum\t_\t_", "line 1: .* up to 100 words"),
    (
        "xml",
        XML.replace(
            "<hyp", "".join(f"<ref translator='{n}'><seg/></ref>" for n in range(50)) + "<hyp"
        ),
        "has 51 references, which is over the limit of 50",
    ),
    ("words", "Zed\n\tPROPN", "line 2: there is no word before the tab"),
    ("words", "Zed\tPROPN\tmine\tchecked", "line 1: there is a fourth column"),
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
    ("sgml outputs", SUBMITTED.replace('id="1"', f'id="{DIGITS}"'), ["é", "a & b"]),
    (
        "conllu",
        "0\tzum\t_\tADP\n1\tZoo\t_\tNOUN\n2\t.\t_\tPUNCT",
        ["ADP", "NOUN", "PUNCT"],
    ),
    ("expected", "Zed\n\x01", {("Zed",)}),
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


def test_a_template_may_hold_any_stand_in_for_its_slot():
    [(_, template)] = template_list(f"Words Word{'s' * MANY} {{}}.")
    assert (template.before, template.after) == (f"Words Word{'s' * MANY}", ".")


def test_a_date_out_of_range_in_parquet_is_refused():
    with pytest.raises(LabError, match="not Parquet, or is damaged"):
        corpus("parquet", parquet({"en": pa.array([2**62], pa.timestamp("ms"))}))


@pytest.mark.parametrize(
    ("parse", "content", "warned"),
    [
        (phrase_list, "engine;Motor\nlight*;ışık\n", True),
        (phrase_list, '"engine"\t"Motor"\n', True),
        (expected_list, "New York,PROPN\nJune,PROPN\n", True),
        (phrase_list, '1,5\nYes, sir\n"Hi"\n', False),
    ],
)
def test_a_list_that_was_saved_as_csv_gets_a_warning(caplog, parse, content, warned):
    caplog.set_level(logging.WARNING, "copylab")
    parse(content)
    assert ("input looks like CSV" in caplog.text) == warned


CELL_VALUES = st.sampled_from(
    [
        *map(pa.array, (["a"], [None], [1], [1.5], [True], [b"\xff"], [["a", None]], [[["a"]]])),
        pa.array([{"en": "a", "tr": None}]),
        pa.array(["a"]).dictionary_encode(),
        pa.array([b"\xff"]).view(pa.string()),
        pa.array([2**62], pa.timestamp("ms")),
        pa.array([1], pa.timestamp("ns", "Nowhere/Land")),
        pa.array([2**31 - 1], pa.date32()),
        pa.array([[("en", "a"), ("en", "b")]], pa.map_(pa.string(), pa.string())),
        pa.array([[(1, "a")]], pa.map_(pa.int8(), pa.string())),
        pa.array([[([1], "a")]], pa.map_(pa.list_(pa.int8()), pa.string())),
    ]
)


@fuzzing
@given(st.dictionaries(st.sampled_from(["en", "tr", "translation", "document", ""]), CELL_VALUES))
def test_parquet_of_any_shape_is_read_or_refused(columns):
    try:
        assert len(corpus("parquet", parquet({"en": ["a"], "tr": ["b"]} | columns))) == 1
    except LabError as error:
        assert names_its_place(error)


# Round trips. A stored segment has no line feed or byte order mark, and does not end in CR.

SEGMENTS = st.text(st.characters(codec="utf-8", exclude_characters="\n\ufeff\0")).map(
    lambda text: text.rstrip("\r")
)
WORDS = SEGMENTS.map(lambda text: "".join(text.split())).filter(bool)


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "tmx", "tsv"])
@fuzzing
@given(st.lists(st.tuples(SEGMENTS, SEGMENTS), min_size=1, max_size=4))
def test_an_export_reads_as_it_was(kind, pairs):
    if kind in ("tmx", "tsv"):  # which refuse or change some white space and control characters
        pairs = [["".join(filter(str.isprintable, text)).strip() for text in p] for p in pairs]
    pairs = [["a.", "b."], *map(list, pairs)]
    writing.write_file(Path("out"), kind, map(Record, pairs), LANGUAGES)
    found = corpus(kind, Path("out").read_bytes(), header=False)
    assert found == [(pair, None) for pair in pairs]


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
