import unicodedata

import pytest

import copylab
from copylab.checks.checker import Checker, Line
from copylab.checks.interface import Settings
from copylab.languages.language import Language
from copylab.text import terminology

TERMS = {"disk": "Scheibe", "hard disk": "Festplatte", "US": "USA", "book*": ["Buch", "книга"]}


def missed(source, output, langs="en-de", terms=TERMS, **options):
    found = copylab.check([source], [output], langs, kinds=["term"], terms=terms, **options)
    return [finding.source_text for finding in found]


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Hard disk and disk", "Laufwerk und Scheibe", ["Hard disk"]),
        ("A hard disk", "Ein Festplattenlaufwerk", []),
        ("Tell us", "Sag es uns", []),
        ("The US agrees", "Amerika stimmt zu", ["US"]),
        ("Two books", "Zwei Bücher", []),
        ("Two books", "Две книги", []),
        ("Two books", "Zwei Bände", ["book"]),
        ("A diskette at a.org/disk", "Eine Diskette auf a.org/disk", []),
    ],
)
def test_a_source_term_needs_its_translation(source, output, expected):
    assert missed(source, output) == expected


def test_spans_are_in_the_text_as_stored():
    source = unicodedata.normalize("NFD", "İyi, çok güzel bir köprü var")
    assert missed(source, "A viaduct", "tr-en", {"köprü": "bridge"}) == [source[-11:-4]]
    assert missed("新しい橋です", "A new viaduct", "ja-en", {"橋": "bridge"}) == ["橋"]


def test_a_reference_that_ignores_the_term_shows_another_sense():
    assert missed("Book it", "Reserviere es", references=["Bestell es"]) == []
    assert missed("A book", "Ein Band", references=["Ein Buch"]) == ["book"]


def test_a_phrase_alone_is_expected_where_the_source_or_the_reference_has_it():
    terms = tuple(terminology.read(["Acme Cloud", "Festplatte"], "list"))
    checker = Checker.of(Settings(Language.of("en"), Language.of("de"), terms), ["term"])
    [line] = checker(
        [Line(1, "A disk in Acme Cloud", "Eine Acme-Wolke", ("Acme Cloud: Festplatte",))]
    )
    assert [finding.message for finding in line.findings] == [
        "The term “Acme Cloud” is missing.",
        "The term “Festplatte” is missing, but the reference has it.",
    ]
