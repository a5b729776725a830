"""The files of WMT, IWSLT and NIST: test suites, missing references and mteval XML."""

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.dataset.wmt_xml import WMTXMLDataset

from copylab import LabError, UsageError
from fuzzing import fuzzing
from support import column, write, write_lines
from xml_reading import CASES, lines, outputs, pairs

SRC, HYP = 'src lang="en"', 'hyp lang="de" system="x"'
A, B = 'ref lang="de" translator="A"', 'ref lang="de" translator="B"'
SHOP = ("The shop is closed today.", "Der Laden ist heute geschlossen.")
RAIN = ("It is raining cats and dogs.", "Es regnet in Strömen.")


def segs(texts):
    numbered = texts.items() if isinstance(texts, dict) else enumerate(texts, 1)
    return "".join(f'<seg id="{n}">{text}</seg>\n' for n, text in numbered if text is not None)


def wmt(name="c.xml", /, **documents):
    """A document whose name begins with `suite` is a test suite."""
    content = ""
    for document, parts in documents.items():
        suite = ' testsuite="s"' * document.startswith("suite")
        inner = "".join(f"<{tag}><p>{segs(texts)}</p></{tag[:3]}>" for tag, texts in parts.items())
        content += f'<doc id="{document}" origlang="en"{suite}>{inner}</doc>'
    return write(name, f"<dataset>{content}</dataset>")


def nist(tag, **documents):
    inner = "".join(f'<doc docid="{d}">\n{segs(texts)}</doc>\n' for d, texts in documents.items())
    return f"<{tag}>\n{inner}</{tag[:6]}>\n"


def mteval(name, *sets):
    return write(name, f'<!DOCTYPE mteval SYSTEM "mteval.dtd">\n<mteval>\n{"".join(sets)}</mteval>')


@pytest.mark.slow
def test_test_suites_are_left_out_unless_asked_for(lab, cli, caplog):
    file = CASES / "test-suite.xml"
    assert pairs(file) == [SHOP]
    assert "left out 1 segment of test suites, as sacrebleu does. --test-suites" in caplog.text
    assert pairs(file, "en") == [SHOP[:1]]
    assert pairs(file, "de-en") == [SHOP[::-1]]
    assert pairs(file, test_suites=True) == [SHOP, RAIN]
    lab.corpus.import_("c", file, langs="en-de")
    assert cli("corpus import all --langs en-de --test-suites", file).status == 0
    query = "SELECT output FROM outputs WHERE translation = ? ORDER BY line"
    assert column(lab, query, "c.S") == [SHOP[1]]
    assert column(lab, query, "all.S") == [SHOP[1], "Es regnet Katzen und Hunde."]
    with pytest.raises(UsageError, match=r"--test.suites does not apply to the format tmx"):
        pairs(CASES / "no-seg.tmx", test_suites=True)


TEXTS = st.lists(st.sampled_from(["x", "y", "", None]), min_size=3, max_size=3)
DOCUMENTS = st.dictionaries(
    st.sampled_from(["d", "e", "suite1", "suite2"]),
    st.fixed_dictionaries(
        {SRC: st.permutations([1, 2, 3]).map(lambda ids: {n: f"s{n}" for n in ids})},
        optional={A: TEXTS, B: TEXTS},
    ),
)


@settings(fuzzing, max_examples=40)
@given(DOCUMENTS)
def test_the_lines_are_those_that_sacrebleu_reads(documents):
    file = wmt(**documents, last={SRC: ["s"], A: ["a"], B: ["b"]})
    theirs = WMTXMLDataset._unwrap_wmt21_or_later(str(file))
    expected = zip(*(theirs[key] for key in ("docid", "src", "ref:A", "ref:B")), strict=True)
    assert lines(file, translator=["A", "B"]) == [
        (document, source, a or b, b if a and b else None) for document, source, a, b in expected
    ]


def test_plain_text_may_cover_the_test_suites_or_not():
    source = wmt(suite={SRC: ["a"]}, d={SRC: ["b", "c"]})
    assert pairs(source) == [("a",), ("b",), ("c",)]  # which is what participants translate
    for texts in ("ABC", "BC"):
        target = write_lines("ref.de", texts)
        assert lines(source=source, target=target) == [("d", "b", "B"), ("d", "c", "C")]
    with pytest.raises(LabError, match="1 segment, and the source has 3, or 2 without test suites"):
        pairs(source=source, target=write_lines("ref.de", "A"))


@pytest.mark.parametrize("document", ["d", None])
@pytest.mark.parametrize("source", [{SRC: ["a"]}, {}])
def test_a_submission_may_cover_the_test_suites(document, source):
    file = wmt(suite=source | {HYP: ["in the suite"]}, d=source | {HYP: ["right"]})
    assert outputs(file, [(document, "a")]) == ["right"]


def test_without_document_ids_outputs_go_by_their_sources(caplog):
    file = wmt(e={SRC: ["b"], HYP: ["B"]}, d={SRC: ["a"], HYP: ["A"]})
    assert outputs(file, [(None, "a"), (None, "b")]) == ["A", "B"]
    assert not caplog.text
    assert outputs(file, [(None, "B ."), (None, "q")]) == ["B", "A"]
    assert "its source differs from the corpus's in 1 line" in caplog.text


def test_the_opposite_direction_leaves_out_what_nobody_translated(caplog):
    file = wmt(d={SRC: "abc", A: ["A", "", None]})
    assert pairs(file, "de-en") == [("A", "a")]
    assert "left out 2 segments without a reference" in caplog.text


def test_references_are_chosen_by_their_whole_tags():
    simplified, traditional = 'ref lang="zh-Hans"', 'ref lang="zh_TW"'
    file = wmt(d={SRC: "a", simplified: "软", traditional: "軟"})
    assert pairs(file, "en-zh_Hant") == [("a", "軟")]
    with pytest.raises(LabError, match="more than one script"):
        pairs(file, "en-zh")
    with pytest.raises(LabError, match="no ref in zh_TW, but ref in zh_Hans"):
        pairs(wmt(d={SRC: "a", simplified: "软"}), "en-zh_TW")
    file = wmt(d={SRC: "a", A: "b"}, e={'src lang="en-GB"': "c", A.replace("de", "de-DE"): "d"})
    assert pairs(file) == [("a", "b"), ("c", "d")]


@pytest.mark.slow
def test_a_missing_reference_does_not_hide_the_brevity_penalty(lab):
    first = ["one two three four five six", "a b c d e f g h i j k l"]
    found, second = [first[0], "a b c d e"], ["eins zwei drei vier fünf sechs", None]
    lab.corpus.import_("c", wmt(d={SRC: "st", A: first, B: second, HYP: found}), langs="en-de")
    lab.score("c.x")
    [score] = column(lab, "SELECT bleu FROM scores")
    assert score == pytest.approx(sacrebleu.corpus_bleu(found, [first, second]).score)
    assert score < 60


def test_an_sgml_reference_may_lack_what_another_has(caplog):
    source = write("src.sgm", nist("srcset", d="a", e="b"))
    both = nist('refset refid="p"', d="P") + nist('refset refid="q"', d="Q", e="R")
    assert pairs(source=source, target=write("ref.sgm", both)) == [
        ("a", "Q", "P"),
        ("b", "R", None),
    ]
    assert "the reference by p is missing in 1 segment" in caplog.text


def test_iwslts_files_are_read():
    source, target = CASES / "mteval.en.xml", CASES / "mteval.de.xml"
    expected = [("7", "Good morning.", "Guten Morgen."), ("7", "See you soon.", "Bis bald.")]
    assert lines(source=source, target=target) == expected
    assert outputs(target, expected) == ["Guten Morgen.", "Bis bald."]
    assert pairs(langs="de-en", source=target, target=source)[1] == ("Bis bald.", "See you soon.")
    with pytest.raises(LabError, match="no ref in fr, but ref in de"):
        pairs(langs="en-fr", source=source, target=target)


@pytest.mark.parametrize("ampersand", ["&", "&amp;"])
def test_a_talks_metadata_and_bare_ampersands(ampersand):
    texts = [f" Q{ampersand}A &lt;3 ", "<![CDATA[a &amp; b]]>"]
    about = (
        f"<url>x?a{ampersand}b</url><title>R{ampersand}D</title><translator href='y'>Z</translator>"
    )
    content = nist('srcset srclang="English"', d=texts).replace("<seg", f"{about}\n<seg", 1)
    file = mteval("c.xml", content)
    assert lines(file, "en") == [("d", "Q&A <3"), ("d", "a &amp; b")]
    with pytest.raises(LabError, match="does not end with </mteval>"):
        lines(write("cut.xml", file.read_text().partition('<seg id="2"')[0]), "en")


def test_nists_files_have_several_references_and_systems():
    def sets(opening, *names):
        return (nist(opening.format(n), e=[f"{n}3"], d=[f"{n}1", f"{n}2"]) for n in names)

    source = mteval("src.xml", nist('srcset srclang="Arabic"', d="ab", e="c"))
    target = mteval("ref.xml", *sets('refset trglang="English" sysid="s" refid="{}"', "p", "q"))
    corpus = lines(langs="ar-en", source=source, target=target)
    assert corpus == [("d", "a", "p1", "q1"), ("d", "b", "p2", "q2"), ("e", "c", "p3", "q3")]
    submitted = mteval("tst.xml", *sets('tstset trglang="English" sysid="{}"', "x", "y"))
    assert outputs(submitted, corpus, "en", "y") == ["y1", "y2", "y3"]
    with pytest.raises(LabError, match="has the systems 'x', 'y'"):
        outputs(submitted, corpus, "en")
    with pytest.raises(LabError, match="lacks segment 1 of document 'e'"):
        lines(langs="ar-en", source=source, target=mteval("few.xml", nist("refset", d="AB")))
