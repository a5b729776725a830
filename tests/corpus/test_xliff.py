"""XLIFF 1.2 and 2, as corpora and as outputs, and PO files."""

import gzip

import pytest

from copylab import LabError
from fuzzing import check_damaged_samples
from support import rows, write
from xml_reading import lines, outputs, pairs

TOOLS = (
    'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff" '
    'xmlns:m="http://www.memsource.com/mxlf/2.0"'
)


def unit(source, target=None, more="", attributes=""):
    target = "" if target is None else f"<target>{target}</target>"
    return f"<trans-unit {attributes}>{more}<source>{source}</source>{target}</trans-unit>\n"


def part(body, source="en-US", target="de-DE", name="d", header=""):
    languages = f'source-language="{source}"' + f' target-language="{target}"' * bool(target)
    return (
        f'<file original="{name}" {languages}><header>{header}</header><body>{body}</body></file>'
    )


def version_1(*parts):
    namespace = "urn:oasis:names:tc:xliff:document:1.2"
    return f'<xliff version="1.2" xmlns="{namespace}" {TOOLS}>\n{"".join(parts)}</xliff>'


def segment(source, target, attributes=""):
    return f"<segment><source>{source}</source><target {attributes}>{target}</target></segment>"


def version_2(body):
    return (
        '<xliff version="2.1" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" '
        'trgLang="de" xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0">'
        f'<file id="d">{body}</file></xliff>'
    )


def marked(**texts):
    return " ".join(f'<mrk mtype="seg" mid="{key}">{text}</mrk>' for key, text in texts.items())


def split(target):
    return unit(
        "One. Two.", target, f"<seg-source><g>{marked(a='One.', b='Two.')}</g></seg-source>"
    )


BOTH = [("One.", "Eins."), ("Two.", "Zwei.")]
PLAIN = version_1(part("".join(unit(*pair) for pair in BOTH)))
SUGGESTION = "<source>Won.</source><target>Gewonnen.</target>"
VERSION_2 = version_2(
    f'<group id="g"><unit id="1"><mtc:matches><mtc:match>{SUGGESTION}</mtc:match></mtc:matches>'
    + segment("One.", "Eins.", 'order="3"')
    + "<ignorable><source> - </source></ignorable>"
    + segment("Two.", "Zwei.", 'order="1"')
    + "</unit></group>"
)
PO_HEADER = 'restype="x-gettext-domain-header"'
SAME = {
    "c.xlf": PLAIN,
    "c.XLIFF.gz": gzip.compress(PLAIN.encode("utf-16")),
    "c.xml": PLAIN,
    "2.xlf": VERSION_2,
    "2.xml": VERSION_2,
    "no-namespace.xlf": PLAIN.replace(' xmlns="', ' x="'),
    "no-target-language.xlf": PLAIN.replace('target-language="de-DE"', ""),
    "opposite.xlf": version_1(part("".join(unit(b, a) for a, b in BOTH), "de", "en")),
    "groups.mqxliff": version_1(
        part(
            f"<group><group>{unit(*BOTH[0], f'<alt-trans>{SUGGESTION}</alt-trans>')}</group>"
            f"{unit(*BOTH[1], '<note>n</note><sdl:target>t</sdl:target>')}</group>"
        )
    ),
    "from-po.xlf": PLAIN.replace(
        "<body>", "<body>" + unit("Language: de", "Language: de", "", PO_HEADER)
    ),
    "split.sdlxliff": version_1(part(unit("<x/>") + split(marked(b="Zwei.", a="Eins.")))),
}


@pytest.mark.parametrize("name", SAME)
def test_it_reads_as_the_plain_file(caplog, name):
    assert lines(write(name, SAME[name])) == [("d", *pair) for pair in BOTH]
    assert not caplog.text


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (marked(a="Eins.", b=""), BOTH[:1]),
        ("Eins, zwei.", [("One. Two.", "Eins, zwei.")]),
        (marked(a="Eins.") + " Zwei.", [("One. Two.", "Eins. Zwei.")]),
        (marked(a="Eins.", z="Zwei."), [("One. Two.", "Eins. Zwei.")]),
    ],
)
def test_a_target_that_is_split_differently_is_not_misaligned(target, expected):
    assert pairs(write("c.xlf", version_1(part(split(target))))) == expected


@pytest.mark.parametrize(
    "text",
    [
        '<g id="1">a</g><x id="2"/> <bpt>&lt;b></bpt><mrk mtype="term">b</mrk><ept>&lt;/b></ept>',
        "a <ph>&lt;img alt='<sub>c</sub>'></ph><it>&lt;i></it><![CDATA[b]]>",
        'a<x ctype="lb"/>b',
        'a<x equiv-text=" "/>b',
        "a<ph>&lt;br/></ph>b",
        'a<ph>&lt;mq:ch val="&#10;" /></ph>b',
        'a<x id="7"/>b',
        'a <mrk mtype="x-sdl-deleted">c</mrk><mrk mtype="x-sdl-added">b</mrk>',
        'a <mrk mtype="x-mq-tc" mq:tctype="del">c</mrk>b',
    ],
)
def test_inline_codes_are_left_out(text):
    header = '<sdl:tag-defs><sdl:tag id="7"><sdl:ph>&lt;br/></sdl:ph></sdl:tag></sdl:tag-defs>'
    assert pairs(write("c.xlf", version_1(part(unit(text, text), header=header)))) == [("a b",) * 2]


def test_the_inline_codes_of_version_2():
    data = '<originalData><data id="n">&lt;br/></data><data id="b">&lt;b></data></originalData>'
    source = '<pc dataRefStart="b">a</pc><ph dataRef="n"/><sc/>b<ec/><sm/><cp hex="0003"/><em/>'
    target = 'c<ph type="fmt" subType="xlf:lb"/><mrk translate="no">d</mrk><ph dataRef="b"/>e'
    file = write("c.xlf", version_2(f"<unit>{data}{segment(source, target)}</unit>"))
    assert pairs(file) == [("a b\x03", "c de")]


def test_braces_are_codes_only_in_phrases_files():
    text = "{1&gt;a&lt;1}{2}{b&gt;b&lt;b}"
    marks = '<m:mark id="2"><m:content>&lt;w:tab/></m:content></m:mark>'
    own = unit(text, "c", f"<m:tunit-metadata>{marks}</m:tunit-metadata>", 'm:confirmed="1"')
    file = write("c.mxliff", version_1(part(own + unit("{1} files", "d"))))
    assert pairs(file) == [("a b", "c"), ("{1} files", "d")]


def test_what_is_no_translation_is_counted(caplog):
    def new(source, target):
        return unit(source, target).replace("<target", '<target state="needs-translation"')

    body = unit("a") + unit("b", " ") + new("c", "c") + new("d", "D") + unit("OK", "OK")
    locked = unit("e", "E") + unit("f", "F", attributes='translate="yes"')
    file = write("c.xlf", version_1(part(f'{body}<group translate="no">{locked}</group>')))
    assert pairs(file) == [("d", "D"), ("OK", "OK"), ("f", "F")]
    assert caplog.messages == [
        'c.xlf: left out 1 segment marked translate="no".',
        "c.xlf: left out 3 segments without a translation.",
        "c.xlf: took 1 segment whose state says that the translation is not done yet.",
    ]
    assert pairs(file, "en") == [(text,) for text in ("a", "b", "c", "d", "OK", "f")]
    assert pairs(file, "de") == [("D",), ("OK",), ("F",)]


def test_a_file_without_targets_is_a_source_without_a_reference(caplog):
    file = write("c.xlf", version_1(part(unit("a") + unit("b", ""))))
    assert pairs(file) == [("a",), ("b",)]
    assert "has no translations, so the corpus has no reference" in caplog.text
    with pytest.raises(LabError, match="has no text in de"):
        pairs(file, "de-en")
    with pytest.raises(LabError, match="has no outputs"):
        outputs(file, [("d", "a"), ("d", "b")])


def test_each_file_has_its_own_languages(caplog):
    parts = [part(unit("a", tag), "en", tag, f"{tag}.docx") for tag in ("de", "zh-CN", "zh-TW")]
    file = write("c.xlf", version_1(*parts, part(unit("B", "b"), "de", "en")))
    assert lines(file) == [("de.docx", "a", "de"), ("d", "b", "B")]
    assert "left out 2 segments in other languages" in caplog.text
    assert pairs(file, "zh_Hant-en") == [("zh-TW", "a")]
    assert outputs(file, [(None, "a")], "zh_Hans") == ["zh-CN"]
    with pytest.raises(LabError, match="more than one script"):
        pairs(file, "en-zh")
    with pytest.raises(
        LabError, match=r"no segment in en and fr\. It translates 'de to en', 'en to"
    ):
        pairs(file, "en-fr")
    with pytest.raises(LabError, match="no segment with a target in fr"):
        outputs(file, [(None, "a")], "fr")


def test_a_large_embedded_document_is_passed_over():
    header = (
        f"<reference><internal-file>{('QUJD' * 19 + chr(10)) * 160_000}</internal-file></reference>"
    )
    assert pairs(write("c.sdlxliff", version_1(part(unit("a", "b"), header=header)))) == [
        ("a", "b")
    ]


def test_outputs_go_to_the_lines_with_their_sources(caplog):
    first, second = unit("Two.", "2") + unit("extra", "x") + unit("One."), unit("Two.", "II")
    file = write("mt.xml", version_1(part(second, name="e"), part(first)))
    assert outputs(file, [("d", "One."), ("d", "Two."), ("e", "Two.")]) == ["", "2", "II"]
    assert "has no translation for 1 line" in caplog.text
    file = write("mt.xlf", PLAIN)
    assert outputs(file, [("renamed", "Two."), ("renamed", "One.")]) == ["Zwei.", "Eins."]
    assert outputs(file, [(None, "one ."), (None, "two .")]) == ["Eins.", "Zwei."]
    with pytest.raises(LabError, match="no output for line 2 of the corpus"):
        outputs(file, [(None, "One."), (None, "Three.")])


@pytest.mark.slow
def test_a_corpus_and_its_translation_are_stored(lab):
    lab.corpus.import_("c", write("c.sdlxliff", SAME["split.sdlxliff"]), langs="en-de")
    lab.translation.import_("c", write("mt.xlf", VERSION_2.replace("Zwei", "Zwo")))
    assert rows(lab, "SELECT document, source, target FROM pairs ORDER BY line") == [
        ("d", *pair) for pair in BOTH
    ]
    assert rows(lab, "SELECT output FROM outputs ORDER BY line") == [("Eins.",), ("Zwo.",)]


@pytest.mark.parametrize("sample", ["split.sdlxliff", "2.xlf"])
def test_a_damaged_sample_is_read_or_refused(sample):
    pieces = """<unit/> <trans-unit/> <segment/> <source/> <target/> <seg-source/> <file/> <cp/>
        <mrk/> <sdl:tag/> <skeleton>x</skeleton> <internal-file/> und x-y zh""".split()
    check_damaged_samples(lambda content: lines(write("input.xlf", content)), SAME[sample], pieces)


PO = '# German\n#, fuzzy\nmsgid ""\nmsgstr ""\n"Language: de\\n"\n\nmsgid "a"\nmsgstr "b"\n'


@pytest.mark.parametrize("name", ["de.po", "de.POT.gz", "de.txt"])
def test_a_po_file_is_named(name):
    with pytest.raises(LabError, match=r"is a gettext PO file, .* `po2tmx"):
        pairs(write(name, PO))
