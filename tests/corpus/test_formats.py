"""CSV, TMX, WMT, JSON Lines and Parquet, in and out."""

import gzip
import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sacrebleu.dataset.wmt_xml import WMTXMLDataset

from copylab import LabError, UsageError
from copylab.corpus import files, reading
from copylab_schemas.params.corpus import ImportCorpus
from support import column, import_pairs, pairs_of, rows, write, write_lines

CLEAN = [("Hi, you", "Selam; sen"), ("NA", "007")]


def tmx(*units, doctype=""):
    body = "\n".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return (
        f'<?xml version="1.0"?>{doctype}\n<tmx version="1.4"><header/><body>\n{body}</body></tmx>'
    )


def jsonl(*objects):
    return "".join(json.dumps(row) + "\n" for row in objects)


def parquet(*objects):
    pq.write_table(pa.Table.from_pylist(objects), stream := pa.BufferOutputStream())
    return stream.getvalue().to_pybytes()


def wmt(*documents):
    def part(opening, texts):
        segments = "".join(f'<seg id="{n}">{text}</seg>' for n, text in enumerate(texts, 1))
        return f"<{opening}><p>{segments}</p></{opening.split()[0]}>"

    inner = (
        f'<doc id="{name}">{"".join(part(*p) for p in parts.items())}</doc>'
        for name, parts in documents
    )
    return "<dataset><collection>" + "\n".join(inner) + "</collection></dataset>"


def sgml(kind, *documents):
    lines = [f'<{kind} setid="s" srclang="any" trglang="tr">']
    for system, name, texts in documents:
        segments = (f'<seg id="{n}">{text}</seg>' for n, text in enumerate(texts, 1))
        lines += [f'<DOC sysid="{system}" docid="{name}">', *segments, "</DOC>"]
    return "\n".join([*lines, f"</{kind}>"])


UNITS = [{"EN-us": a, "tr": b} for a, b in CLEAN]
NESTED = [{"id": 1, "translation": {"tr": b, "en": a}} for a, b in CLEAN]
SRC, REF_A, REF_B = 'src lang="en"', 'ref lang="tr" translator="A"', 'ref lang="tr" translator="B"'
HYP_X, HYP_Y = 'hyp lang="tr" system="x"', 'hyp lang="tr" system="y"'
BOMB = (
    "<!DOCTYPE tmx [<!ENTITY e0 'aaaaaaaaaa'>"
    + "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(9))
    + "]>"
)


def read(name, content, **options):
    """The pairs that an import would store, without the time that storing takes."""
    params = ImportCorpus("c", write(name, content), **{"langs": "en-tr"} | options)
    with files.opened(params.file, Path()) as file:
        batches = reading.read_corpus(params, {"file": file}).batches(1_000)
        return [row for batch in batches for row in zip(*batch.columns, strict=True)]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("c.csv", '"Hi, you",Selam; sen\nNA,007\n', {}),
        ("c.csv", 'EN;Tr\r\nHi, you;"Selam; sen"\r\nNA;007', {}),
        (
            "c.csv",
            "\ufeffsep=;\nOur data;;\n;;\nid;Türkçe;English (US)\n"
            '1;"Selam; sen";Hi, you\n\n;;\n2;007;NA\n',
            {},
        ),
        (
            "c.csv",
            'source_text, target_text\n"Hi,\r\n you", Selam; sen\nNA, 007\n'.encode("utf-16"),
            {},
        ),
        ("c.csv", 'Title\nb,a\nSelam; sen,"Hi, you"\n007,NA\n', {"columns": "A,B"}),
        ("c.txt", '"Hi, you"\t"Selam; sen"\n"NA"\t"007"\n', {"format": "csv"}),
        ("c.tmx", tmx(*UNITS, {"en": "alone"}), {}),
        ("c.TMX.gz", gzip.compress(tmx(*UNITS).encode("utf-16")), {}),
        (
            "c.tmx",
            tmx(
                {
                    "tr": "Selam;\n\t sen",
                    "en": '<bpt i="1">&lt;b></bpt>Hi, <hi>you</hi><ph>x<sub>y</sub></ph>',
                },
                UNITS[1],
            ),
            {},
        ),
        ("c.tmx", tmx(*({"en-GB": "no"} | unit for unit in UNITS)), {"columns": "en_US,tr"}),
        ("c.xml", wmt(("d", {SRC: ["Hi,\n you", "NA"], REF_A: ["Selam; sen", "007"]})), {}),
        ("c.jsonl", jsonl(*NESTED) + "\n", {}),
        ("c.json", jsonl(*({"SRC": a, "tgt": b, "n": None} for a, b in CLEAN)), {}),
        ("c.jsonl", jsonl(*({"x": {"q": a}, "y": b} for a, b in CLEAN)), {"columns": "x.q,y"}),
        (
            "c.jsonl",
            jsonl(*({"src_lang": "en", "src": f"{a}\r", "tgt_text": b} for a, b in CLEAN)),
            {},
        ),
        ("c.csv", 'source,en,tr\nweb,"Hi, you",Selam; sen\nweb,NA,007\n', {}),
        ("c.csv", 'id,source,target\n1,"Hi, you",Selam; sen\n2,NA,007\n', {"langs": "id-en"}),
        ("c.tmx", tmx({"en": "Hi,<ph>&lt;br/></ph>you", "tr": "Selam; sen"}, UNITS[1]), {}),
        ("c.parquet", parquet(*NESTED), {}),
        ("c.parquet", parquet(*({"eng_Latn": a, "tur_Latn": b} for a, b in CLEAN)), {}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_it_reads_as_the_clean_file(name, content, options):
    assert read(name, content, **options) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "a, b;c\nd;e, f\n", "commas or semicolons .* --delimiter"),
        ("c.csv", "en,tr\na,b\nc, d,e\n", "line 3: 3 columns"),
        ("c.csv", 'en,tr\na,b\n"c,d\ne,f\n', "line 3: this is not CSV"),
        ("c.csv", "source,translation,reference\na,b,c\n", "'translation' or 'reference'"),
        ("c.jsonl", jsonl({"url": {"en": "u"}, "en": "a", "tr": "b"}), "'url.en' or 'en'"),
        ("c.csv", "a,b\nEnglish,Türkçe\nc,d\n", "line 2: .* rows above it look like text"),
        ("c.tsv", "en\tfr\na\tb\n", "names en and fr, but --langs is en-tr"),
        ("c.csv", "Title,\na,b\n", "line 1: this looks like a title"),
        ("c.csv", "en,tr\nş,b\n".encode("cp1254"), "line 2: .* --encoding"),
        ("c.csv", f"en,tr\n{'x' * 200_000},b\n", "line 2: .* 100,000 characters"),
        (
            "c.tmx",
            tmx({"en": "&e9;", "tr": "b"}, doctype=BOMB),
            r"line \d: .* limit, which is 1,000,000 bytes",
        ),
        ("c.tmx", tmx({"en": "x" * 100_001, "tr": "b"}), "line 3: .* 100,000 characters"),
        (
            "c.tmx",
            tmx({"en": "&x;", "tr": "b"}, doctype="<!DOCTYPE tmx [<!ENTITY x SYSTEM 'c.tmx'>]>"),
            "line 3: .* 'x' not defined",
        ),
        ("c.tmx", tmx(*UNITS)[:-20], "line 4: this is not well-formed"),
        (
            "c.tmx",
            tmx({"en": "a", "de-AT": "b"}),
            "no unit in en and tr. Its languages are 'de-at', 'en'",
        ),
        ("c.tmx", tmx({"en": "a", "tr": "ş"}).encode("cp1254"), "line 3: .* --encoding"),
        ("c.xml", "<html><p>Hello</p></html>", "no segment of a WMT test set"),
        ("c.xml", wmt(("d", {SRC: ["a"], 'ref lang="de"': ["b"]})), "no ref in tr, but ref in de"),
        (
            "c.sgm",
            sgml("srcset", ("r", "d", ["a", "b"])).replace("a</seg>", "a"),
            "line 3: this <seg> has no",
        ),
        ("c.json", json.dumps(NESTED), "line 1: this is not JSON Lines"),
        (
            "c.jsonl",
            jsonl(NESTED[0], {"translation": {"en": "a"}}),
            "line 2: there is no translation.tr",
        ),
        ("c.jsonl", jsonl({"a": "x", "b": "y"}), "the keys 'a', 'b'. .* --columns"),
        ("c.jsonl", jsonl({"en": "\ud800", "tr": "y"}), "line 1: en is not text"),
        ("c.jsonl", "[" * 100_000, "line 1: this is not JSON Lines"),
        ("c.parquet", parquet(*NESTED)[:-9], "not Parquet, or is damaged"),
        ("c.parquet", parquet({"en": "x" * 100_001, "tr": ""}), "line 1: .* 100,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_it_is_refused_with_its_cause(name, content, message):
    with pytest.raises(LabError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("c.tsv", 'a\tb\n"He said ""hi""."\tc\n', "line 2: these doubled quotes"),
        ("c.csv", "en,tr,note\na, b,c\nd,e\n", "line 2 has 3 columns, and line 3 has 2"),
    ],
)
def test_what_may_be_misread_gets_a_warning(caplog, name, content, warning):
    assert len(read(name, content)) == 2
    assert warning in caplog.text


def test_text_in_one_language_is_not_its_provenance():
    assert read("c.jsonl", jsonl({"source": "web", "text": "a"}), langs="tr") == [("a",)]


def test_the_fullest_reference_comes_first(caplog):
    content = wmt(
        ("d", {SRC: ["a"], REF_A: ["b"], REF_B: ["c"]}), ("e", {SRC: ["d"], REF_B: ["e"]})
    )
    assert read("c.xml", content) == [("a", "c", "b"), ("d", "e", None)]
    assert "the reference by A is missing in 1 segment" in caplog.text


@pytest.mark.slow
def test_a_submissions_segments_go_by_their_numbers(lab, caplog):
    import_pairs(lab, "c", [("a", "b"), ("c", "d")], langs="en-tr")
    content = sgml("tstset", ("x", "d", ["zw&#233;i", "eins"])).replace('id="1"', 'id="10"')
    lab.translation.import_("c", write("x.sgm", content))
    assert column(lab, "SELECT output FROM outputs ORDER BY line") == ["eins", "zwéi"]
    assert "is taken in its own order" in caplog.text


def test_an_option_of_another_format_is_refused():
    with pytest.raises(UsageError, match="--header does not apply to the format tmx"):
        read("c.tmx", tmx(*UNITS), header=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.jsonl.gz", "out.parquet", "out.tmx"])
def test_an_export_imports_as_it_was(lab, name):
    texts = ["=SUM(A1) <script> &amp; '; DROP", 'x@@ y ||| </s> "null"', "a\u2028b\x85c 😀", ""]
    lines = [(text, text[::-1], f"second {at}") for at, text in enumerate(texts)]
    import_pairs(lab, "c", lines, documents=write_lines("ids", ["one", "one", "", "two"]))
    lab.corpus.export("c", name)
    lab.corpus.import_("again", name, langs="en-de", columns="en,de,de" if "tmx" in name else None)
    query = """SELECT source, target, other_references[1], document FROM pairs
               WHERE corpus = 'again' ORDER BY line"""
    documents = ["one", "one", None, "two"]
    assert rows(lab, query) == [(*line, d) for line, d in zip(lines, documents, strict=True)]


@pytest.mark.slow
def test_other_programs_read_the_exports(lab):
    import_pairs(lab, "c", CLEAN, "en-tr")
    for name in ("c.tmx", "c.jsonl", "c.parquet"):
        lab.corpus.export("c", name)
    assert [seg.text for seg in ET.parse("c.tmx").iter("seg")] == [
        text for pair in CLEAN for text in pair
    ]
    for objects in (
        map(json.loads, Path("c.jsonl").read_text().splitlines()),
        pq.read_table("c.parquet").to_pylist(),
    ):
        assert [row["translation"] for row in objects] == [{"en": a, "tr": b} for a, b in CLEAN]
    import_pairs(lab, "odd", [("a", "b"), ("\x01", "c")])
    with pytest.raises(LabError, match="Line 2 holds a control character"):
        lab.corpus.export("odd", "odd.tmx")
    assert not Path("odd.tmx").exists()


@pytest.mark.slow
def test_wmt_xml_brings_references_systems_and_documents(lab, caplog):
    news = {
        SRC: ["a", "b"],
        REF_B: ["B1", "B2"],
        REF_A: ["A1", "A2"],
        HYP_X: ["x1", "x2"],
        HYP_Y: ["y1", "y2"],
    }
    suite = {SRC: ["c"], HYP_X: ["x3"], HYP_Y: ["y3"]}
    more = {SRC: ["a"], REF_A: ["A4"], HYP_X: ["x4"], HYP_Y: ["y4"]}
    file = write("set.xml", wmt(("news", news), ("suite", suite), ("more", more)))
    lab.corpus.import_("c", file, langs="en-tr")
    assert "left out 1 segment without a reference" in caplog.text
    query = """SELECT document, source, target, other_references FROM pairs
               WHERE corpus = ? ORDER BY line"""
    assert rows(lab, query, "c") == [
        ("news", "a", "A1", ["B1"]),
        ("news", "b", "A2", ["B2"]),
        ("more", "a", "A4", [None]),
    ]
    assert column(lab, "SELECT output FROM outputs WHERE translation = 'c.y' ORDER BY line") == [
        "y1",
        "y2",
        "y4",
    ]
    assert read("set.xml", file.read_text(), translator="B") == [("a", "B1"), ("b", "B2")]
    with pytest.raises(LabError, match=r"the systems 'x', 'y'. Choose one with --system"):
        lab.translation.import_("c", file)
    lab.corpus.reverse("back", "c")
    lab.corpus.clean("cleaned", "back", keep_untranslated=True)
    assert [row[0] for row in rows(lab, query, "cleaned")] == ["news", "news", "more"]


@pytest.mark.slow
def test_sgml_is_lined_up_by_document(lab):
    source = write(
        "src.sgm", sgml("srcset", ("r", "one", ["AT&T <b> &amp; 1 < 2", "b"]), ("r", "two", ["c"]))
    )
    first, second = (
        ((who, "two", [f"{who}3"]), (who, "one", [f"{who}1", f"{who}2"])) for who in "pq"
    )
    lab.corpus.import_(
        "c", langs="en-tr", source=source, target=write("ref.sgm", sgml("refset", *first, *second))
    )
    assert pairs_of(lab, "c") == [("AT&T <b> & 1 < 2", "p1"), ("b", "p2"), ("c", "p3")]
    assert column(lab, "SELECT other_references FROM pairs ORDER BY line") == [
        ["q1"],
        ["q2"],
        ["q3"],
    ]
    lab.translation.import_("c", write("out.sgm", sgml("tstset", *second)))
    assert column(lab, "SELECT output FROM outputs ORDER BY line") == ["q1", "q2", "q3"]
    with pytest.raises(LabError, match="lacks segment 1 of document 'two'"):
        lab.corpus.import_(
            "d", langs="en-tr", source=source, target=write("ref.sgm", sgml("refset", first[1]))
        )


def test_real_sgml_is_the_plain_test_set(lab, data):
    source, target = (
        data / "formats" / f"newstest2016-deen-{side}.sgm" for side in ("src.de", "ref.en")
    )
    lab.corpus.import_("c", langs="de-en", source=source, target=target)
    expected = (
        re.findall(r"<seg id=\S+?>(.*)</seg>", path.read_text()) for path in (source, target)
    )
    assert pairs_of(lab, "c") == [
        (a.strip(" "), b.strip(" ")) for a, b in zip(*expected, strict=True)
    ]
    documents = re.findall(r'docid="(.*?)"', source.read_text())
    assert list(dict.fromkeys(column(lab, "SELECT document FROM pairs ORDER BY line"))) == documents


def test_real_xml_is_what_sacrebleu_reads(lab, data):
    for name, keys in (("src-ref", ["ref:A"]), ("src-multirefs", ["ref:A", "ref:B"])):
        path = data / "formats" / f"sample-{name}.xml"
        theirs = WMTXMLDataset._unwrap_wmt21_or_later(str(path))
        lab.corpus.import_(name, path, langs="en-ha")
        query = """SELECT [document, source, target] || other_references FROM pairs
                   WHERE corpus = ? ORDER BY line"""
        expected = zip(*(theirs[key] for key in ("docid", "src", *keys)), strict=True)
        assert column(lab, query, name) == [[text.strip() for text in row] for row in expected]
    path = data / "formats" / "sample-hyp.xml"
    lab.translation.import_("src-ref", path, name="team")
    lab.corpus.import_("hyp", path, langs="en-ha")
    expected = [
        seg.text.strip()
        for seg in ET.parse(path, ET.XMLParser(encoding="utf-8")).iterfind(".//hyp//seg")
    ]
    for name in ("team", "hyp.test-team"):
        assert (
            column(lab, "SELECT output FROM outputs WHERE translation = ? ORDER BY line", name)
            == expected
        )


def test_real_tmx(data):
    found = read("c.tmx", (data / "formats" / "ImportTest2A.tmx").read_bytes(), langs="en-fr")
    assert len(found) == 7
    assert found[0] == ("The big black cat sleeps.", "Le gros chat noir dors.")
    assert found[1][0] == 'Test for special characters = <=lt, >=gt, &=amp, "=quot.'
    assert found[-1] == (
        "Some text with a part highlighted.",
        "Du texte avec une portion délimitée.",
    )
    path = data / "formats" / "omegat-l10n.en-tr.tmx"
    expected = [
        ["".join(seg.itertext()).split() for seg in unit.iter("seg")]
        for unit in ET.parse(path).iter("tu")
    ]
    assert [
        [text.split() for text in pair] for pair in read("c.tmx", path.read_bytes())
    ] == expected
