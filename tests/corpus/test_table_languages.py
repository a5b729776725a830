"""Which columns and rows of a table are in the wanted languages."""

import json

import pytest

from copylab import LabError
from support import write
from table_files import CASES, KINDS, objects, pairs_in, table

each_kind = pytest.mark.parametrize("kind", KINDS)
CHINESE = [["en", "zh-Hans", "zh-Hant"], ["Book", "书", "書"]]
GERMAN = [("Good night.", "Gute Nacht."), ("Thanks.", "Danke.")]
INDONESIAN = [("Good morning.", "Selamat pagi."), ("Thank you.", "Terima kasih.")]


@pytest.mark.parametrize(
    ("header", "langs", "expected"),
    [
        (CHINESE[0], "en-zh_TW", "ac"),
        (CHINESE[0], "en-cmn_Hans", "ab"),
        (["English", "Chinese (Traditional)", "Simplified Chinese"], "en-zh_CN", "ac"),
        (["en", "zh_TW", "zh"], "en-zh", "ac"),
        (["pt-PT", "en", "pt-BR"], "pt_BR-pt_PT", "ca"),
        (["target", "en", "pt-BR"], "pt_BR-pt_PT", "ca"),
        (["Portuguese (Portugal)", "Portuguese (Brazil)", "en"], "en-pt_BR", "cb"),
        (["srp_Cyrl", "srp_Latn", "eng_Latn"], "en-sr_Latn", "cb"),
        (["src", "tgt", "en"], "en-sc", "ab"),
        (["src", "mt", "ref"], "en-mt", "ac"),
        (["source", "ref1", "ref2"], "en-de", "abc"),
    ],
)
def test_a_heading_is_a_whole_tag(header, langs, expected):
    assert pairs_in(table("tsv", header, "abc"), langs) == [tuple(expected)]


@each_kind
def test_two_scripts_get_a_question(kind):
    with pytest.raises(LabError, match="zh text under 'zh-hans' or 'zh-hant'"):
        pairs_in(table(kind, *CHINESE), "en-zh")


def test_a_header_in_another_script_is_not_a_pair():
    with pytest.raises(LabError, match="names en and zh-hans, but --langs is en-zh_TW"):
        pairs_in(table("tsv", ["en", "zh-Hans"], ["Book", "书"]), "en-zh_TW")
    assert pairs_in(table("tsv", ["cat", "fin"])) == [("cat", "fin")]


def test_a_header_that_names_only_one_side_gets_a_warning(caplog):
    pairs_in(table("tsv", *GERMAN))
    assert not caplog.text
    assert len(pairs_in(table("tsv", ["English", "Post-edit"], *GERMAN))) == 3
    assert "If it is a header, give --header" in caplog.text


@each_kind
@pytest.mark.parametrize(
    ("heading", "cells"), [("id", [0, 1]), ("id", ["doc-1", "doc-2"]), ("to", ["to", "to"])]
)
def test_ids_and_codes_are_not_text(kind, heading, cells):
    rows = [[cell, *pair] for cell, pair in zip(cells, INDONESIAN, strict=True)]
    assert pairs_in(table(kind, [heading, "en", "target"], *rows), f"en-{heading}") == INDONESIAN
    with pytest.raises(LabError, match="--columns"):
        pairs_in(table(kind, [heading, "en", "text"], *rows), f"en-{heading}")


def test_indonesian_beside_an_id():
    assert pairs_in(CASES / "id-beside-translation.jsonl", "en-id") == INDONESIAN
    with pytest.raises(LabError, match="--columns"):
        pairs_in(CASES / "id-column.jsonl", "en-id")
    assert pairs_in(CASES / "id-column.jsonl", "en-id", columns="en,text") == INDONESIAN
    assert pairs_in(CASES / "id-column.jsonl", "id") == [(text,) for _, text in INDONESIAN]
    words = [("cat", "kucing"), ("7", "7")]
    assert pairs_in(table("csv", ["en", "id"], *words), "en-id") == words


def test_rows_of_another_pair_are_left_out_and_counted(caplog):
    assert pairs_in(CASES / "mixed-pairs.jsonl") == GERMAN
    assert "left out 1 row in other languages: 'cs-uk_UA'" in caplog.text
    backwards = pairs_in(CASES / "mixed-pairs.jsonl", "de-en", columns="target,source")
    assert backwards == [pair[::-1] for pair in GERMAN]
    with pytest.raises(LabError, match=r"no row in de-en.* 'en-de_DE'.*corpus reverse"):
        pairs_in(CASES / "mixed-pairs.jsonl", "de-en")


@each_kind
@pytest.mark.parametrize(
    ("names", "ours", "other"),
    [
        (["Source language", "target_lang"], ["English", "deu_Latn"], ["de", "en"]),
        (["lp"], ["en-de_DE"], ["en-cs_CZ"]),
        (["langs"], ["en_de"], ["de_en"]),
        (["lang"], ["de"], ["fr"]),
    ],
)
def test_language_columns_choose_the_rows(kind, names, ours, other):
    rows = [[*other, "x", "y"], *([*ours, *pair] for pair in GERMAN)]
    assert pairs_in(table(kind, [*names, "source", "target"], *rows)) == GERMAN


def test_variants_of_a_language_are_never_mixed_in_silence(caplog):
    tags = ["en-zh_CN", "en-zh_TW", "en-pt_BR", "en-pt_PT", "pt_PT-pt_BR", "pt_BR-pt_PT"]
    file = table("csv", ["lp", "source", "target"], *([tag, "a", tag] for tag in tags))
    with pytest.raises(LabError, match="'en-zh_CN', 'en-zh_TW', which differ in script"):
        pairs_in(file, "en-zh")
    assert pairs_in(file, "en-zh_Hant") == [("a", "en-zh_TW")]
    assert pairs_in(file, "en-pt_PT") == [("a", "en-pt_PT")]
    assert pairs_in(file, "pt_BR-pt_PT") == [("a", "pt_BR-pt_PT")]
    assert len(pairs_in(file, "en-pt")) == 2
    assert "'en-pt_BR', 'en-pt_PT' are all taken as en-pt" in caplog.text


def test_the_language_of_the_original_chooses_no_rows():
    rows = [["en", *GERMAN[0]], ["de", *GERMAN[1]]]
    assert pairs_in(table("jsonl", ["src_lang", "en", "de"], *rows)) == GERMAN
    assert pairs_in(table("jsonl", ["lang", "source", "target"], *rows)) == GERMAN


@each_kind
def test_a_language_code_is_not_the_target(kind):
    with pytest.raises(LabError, match="--columns"):
        pairs_in(table(kind, ["src_lang", "tgt_lang", "src_text"], ["en", "de_DE", "Thanks."]))
    assert pairs_in(table(kind, ["Source language", "Target language"], *GERMAN)) == GERMAN


def test_text_in_one_language_is_chosen_by_its_rows():
    file = table("jsonl", ["id", "iso_639_3", "text"], [0, "ind", "a"], [0, "eng", "b"])
    assert pairs_in(file, "id") == [("a",)]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_lists_of_languages(kind, caplog):
    rows = list(map(json.loads, (CASES / "language-lists.jsonl").read_text().splitlines()))
    assert pairs_in(objects(kind, rows)) == GERMAN[::-1]
    assert "left out 1 row" in caplog.text
    rows.append({"translation": {"language": ["en", "de", "de"], "translation": list("abc")}})
    expected = [*((*pair, None) for pair in GERMAN[::-1]), ("a", "b", "c")]
    assert pairs_in(objects(kind, rows[1:] + rows[:1])) == expected[1:] + expected[:1]


def test_the_layout_of_wmt25(caplog):
    def row(language, text, **refs):
        held = {name: {"ref": ref} for name, ref in refs.items()}
        return {"src_lang": "en", "tgt_lang": language, "src_text": text, "refs": held}

    rows = [row("de_DE", "a"), row("cs_CZ", "b\n\nc", refA="d"), row("cs_CZ", "suite")]
    assert pairs_in(objects("jsonl", rows), "en-cs") == [("b c", "d")]
    assert "left out 1 row with no source or no reference" in caplog.text
    assert pairs_in(objects("jsonl", rows), "en-de") == [("a",)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'en,de\r"a,\rb",c\rd,e'),
        ("c.csv", 'en;de\r"a,\nb";c\r\rd;e\r'),
        ("c.csv", 'en,de\r\r\n"a, b",c\r\r\nd,e\r\r\n'),
        ("c.tsv", "en\tde\ra, b\tc\rd\te"),
        ("c.txt", "a, b\tc\rd\te\n"),
    ],
)
def test_cr_ends_a_row(name, content):
    assert pairs_in(write(name, content)) == [("a, b", "c"), ("d", "e")]


def test_cr_inside_a_row_of_tsv_is_text():
    assert pairs_in(write("c.tsv", "a\tb\rc\nd\re\tf\n")) == [("a", "b\rc"), ("d\re", "f")]


def test_a_file_from_excel_for_mac_gets_the_right_messages(caplog):
    file = write("c.csv", "en,de\ra,b\rc,Grüße\r".encode("mac-roman"))
    with pytest.raises(LabError, match=r"line 3: .* --encoding"):
        pairs_in(file)
    assert pairs_in(file, encoding="mac-roman") == [("a", "b"), ("c", "Grüße")]
    file = write("c.txt", 'en\tde\r"a, b"\tc\r')
    pairs_in(file)
    assert "line 2: these quotes are kept as text" in caplog.text
    assert pairs_in(file, format="csv") == [("a, b", "c")]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rival", ["text", "target"])
def test_ids_that_look_like_words_get_a_question(kind, rival):
    file = table(kind, ["id", "en", rival], ["intro", "Good.", "Bagus."], ["end", "No.", "Tidak."])
    with pytest.raises(LabError, match=f"under 'id' or '{rival}'"):
        pairs_in(file, "en-id")


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("tag", "langs", "warning"),
    [
        ("zh-TW", "en-zh", "took 'zh-TW' as zh. Write zh_Hant in --langs"),
        ("sr-Latn", "en-sr", "Write sr_Latn in --langs"),
        ("pt-PT", "en-pt_BR", "The file has no pt-BR"),
        ("zh-CN", "en-zh", None),
        ("de-DE", "en-de", None),
    ],
)
def test_another_variety_gets_a_warning(kind, tag, langs, warning, caplog):
    by_heading = ["en", tag], ["One.", "Two."]
    by_row = ["source", "target", "tgt_lang"], ["One.", "Two.", tag]
    for rows in (by_heading, by_row):
        caplog.clear()
        assert pairs_in(table(kind, *rows), langs) == [("One.", "Two.")]
        warnings = [record.message for record in caplog.records if record.levelname == "WARNING"]
        assert [warning in one for one in warnings] == ([True] if warning else [])
