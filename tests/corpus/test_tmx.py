"""TMX: scripts and regions, missing references, and the limits of XML."""

import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copylab import LabError
from copylab.corpus import writing
from copylab.corpus.records import Record
from fuzzing import fuzzing
from support import write
from xml_reading import CASES, pairs


def tmx(*units, doctype=""):
    """Each unit is written as `en:Hello de:Hallo`."""
    body = "\n".join(
        "<tu>{}</tu>".format(
            "".join(
                '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format(*variant.split(":", 1))
                for variant in unit.split()
            )
        )
        for unit in units
    )
    return write("c.tmx", f"{doctype}<tmx><body>\n{body}</body></tmx>")


def test_text_outside_a_seg_is_refused(lab):
    with pytest.raises(LabError, match=r"no-seg\.tmx, line 3: this <tuv> has no <seg>"):
        lab.corpus.import_("c", CASES / "no-seg.tmx", langs="en-de")
    assert lab.corpus.list() == []


def test_two_scripts_are_not_mixed(caplog):
    file = CASES / "two-scripts.tmx"
    with pytest.raises(LabError, match=r"'zh-CN', 'zh-TW'\. Which .* zh_Hans or zh_Hant"):
        pairs(file, "en-zh")
    assert pairs(file, "en-zh_TW") == pairs(file, "en-zho_Hant") == [("Software", "軟體")]
    assert "left out 1 unit without en or zh_TW" in caplog.text
    assert pairs(file, "cmn_Hans-en") == [("网络", "Network")]
    assert pairs(file, "en-zh", columns="en,zh-CN") == [("Network", "网络")]


@pytest.mark.parametrize(
    ("units", "langs", "message"),
    [
        (["en:a zh-CN:b zh-TW:c"], "en-zh", "more than one script"),
        (["en:a sr:b", "en:c sr-Latn:d"], "en-sr", "sr_Cyrl or sr_Latn"),
        (["zh-CN:a en:b", "zh-HK:c en:d"], "zh", "more than one script"),
        (["en:a zh-CN:b"], "en-zh_TW", "no unit in en and zh_TW. Its languages are 'en', 'zh-cn'"),
    ],
)
def test_another_script_is_never_taken(units, langs, message):
    with pytest.raises(LabError, match=message):
        pairs(tmx(*units), langs)


@pytest.mark.parametrize(
    ("units", "langs", "expected", "warning"),
    [
        (["en:a zh-CN:b zh-TW:c"], "en-zh_TW", ["ac"], ""),
        (["zh-TW:b zh-CN:a"], "zh_CN-zh_TW", ["ab"], ""),
        (["zh-TW:b zh:a"], "zh-zh_TW", ["ab"], ""),
        (["en-GB:b en-US:a"], "en_US-en_GB", ["ab"], ""),
        (["en:a zh:b", "en:c zh-CN:d"], "en-zh", ["ab", "cd"], ""),
        (["en:a es-EM:b"], "en-es", ["ab"], ""),
        (["en:a zh:b", "en:c zh-TW:d"], "en-zh_Hant", ["cd"], "left out 1 unit"),
        (["en:a zh-TW:b"], "en-zh", ["ab"], "took 'zh-TW' as zh. Write zh_Hant in --langs"),
        (["en:a pt-BR:b", "en:c pt-PT:d"], "en-pt", ["ab", "cd"], "took 'pt-BR', 'pt-PT' as pt"),
        (["en:a pt-BR:b", "en:c pt-PT:d"], "en-pt_PT", ["cd"], "left out 1 unit"),
        (["en:a pt-PT:b pt-BR:c"], "en-pt", ["ab"], "several variants in 1 unit; took the first"),
        (["en:a pt-PT:b pt-BR:c"], "en-pt_BR", ["ac"], ""),
        (["en:a pt-PT:b"], "en-pt_BR", ["ab"], "The file has no pt-BR"),
    ],
)
def test_variants_are_chosen_by_their_whole_tags(caplog, units, langs, expected, warning):
    assert pairs(tmx(*units), langs) == list(map(tuple, expected))
    assert len(caplog.messages) == bool(warning)
    assert warning in caplog.text


def test_a_unit_without_its_second_reference_is_kept(caplog):
    file = tmx("en:a de:b de:c", "en:d de:e", "en:f")
    assert pairs(file, columns="en,de,de") == [("a", "b", "c"), ("d", "e", None)]
    assert "a reference is missing in 1 unit" in caplog.text
    assert "left out 1 unit without en or de." in caplog.text


FURTHER = st.sampled_from([None, "", "x", "y"])


@settings(fuzzing, max_examples=25)
@given(st.lists(st.tuples(st.just("a"), st.sampled_from(["", "b"]), FURTHER, FURTHER), min_size=1))
def test_missing_references_keep_their_places_through_an_export(rows):
    file = Path("out.tmx")
    writing.write_file(file, None, map(Record, rows), ["en", "zh_TW"])
    assert pairs(file, "en-zh_TW") == rows
    assert pairs(file, "en-zh", columns="en,zh_TW,zh-TW,zh-TW") == rows
    assert pairs(file, "en-zh", columns="en,zh-TW,zh-TW") == [row[:3] for row in rows]
    for unit, row in zip(ET.parse(file).iter("tu"), rows, strict=True):
        found = [(*one.attrib.values(), one.findtext("seg")) for one in unit.iter("tuv")]
        assert found == [("en", "a"), *(("zh-TW", text) for text in row[1:] if text is not None)]


def entities(depth, copies):
    inner = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * copies}'>" for n in range(depth))
    return f"<!DOCTYPE tmx [<!ENTITY e0 'x'>{inner}]>"


def nested(depth):
    """The <seg> is the fifth level."""
    return f"en:{'<hi>' * (depth - 5)}x{'</hi>' * (depth - 5)} de:b"


LIMITS = {
    "elements are nested deeper than the limit of 256 levels": (nested(257), ""),
    "entities are nested deeper than the limit of 19 levels": ("en:&e19; de:b", entities(19, 1)),
    "entities expand past the limit, which is 1,000,000 bytes": ("en:&e9; de:b", entities(9, 10)),
    "an entity contains itself": ("en:&e; de:b", "<!DOCTYPE tmx [<!ENTITY e '&e;'>]>"),
    "a name .* is over the limit of 50,000 bytes": (f"en:<{'x' * 50_001}/> de:b", ""),
    "DTD is nested deeper than the limit of 256 levels": (
        "en:a de:b",
        f"<!DOCTYPE tmx [<!ELEMENT a {'(' * 300}b{')' * 300}>]>",
    ),
}


@pytest.mark.parametrize("message", LIMITS)
def test_each_limit_of_xml_is_named(message):
    unit, doctype = LIMITS[message]
    with pytest.raises(LabError, match=rf"c\.tmx, line \d: .*{message}"):
        pairs(tmx(unit, doctype=doctype))


def test_xml_at_the_limits_is_read():
    file = tmx(nested(256), f"en:&e18;<{'x' * 50_000}/> de:b", doctype=entities(18, 1))
    assert pairs(file) == [("x", "b")] * 2


def test_tmx_that_is_named_as_xml_gets_the_option_that_reads_it():
    file = tmx("en:Hello de:Hallo").rename("c.xml")
    with pytest.raises(LabError, match=r"is TMX.*--format tmx"):
        pairs(file)
    assert pairs(file, format="tmx") == [("Hello", "Hallo")]
