"""Wide and right-to-left text: its order, its cells and its highlights."""

import ctypes
import locale
import shutil
import subprocess
import unicodedata
from itertools import pairwise

import icu
import pyte
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.text import Text

from copylab.model.sentences import Passage, Sentence, Token
from copylab_tui.looks import CONSOLE, beside, plain
from copylab_tui.terminal.bidi import VisualOrder, as_passage
from copylab_tui.terminal.widths import count_spacing_marks, pinned
from copylab_tui.widgets import concordance
from copylab_tui.widgets.written import line_starts, shares, whole_clusters
from support import wait_for

WORDS = [
    "tea",
    "12",
    "(a)",
    "שלום",
    "(תה)",
    "سلام",
    "مَرْحَبًا",
    "漢字",
    "हिन्दी",
    "👩\u200d💻",
    "e\u0301",
]
texts = st.lists(st.sampled_from([*WORDS, " ", " ", ", "]), min_size=1, max_size=30).map("".join)


@pytest.fixture(autouse=True)
def _widths():
    count_spacing_marks()


def drawn(line):
    return VisualOrder().apply(list(Text.assemble(line).render(CONSOLE)), None)


def shown(line):
    return "".join(segment.text for segment in drawn(line))


@given(st.lists(st.sampled_from(["tea", "12", "3.5%", "(a)", "שלום", "(תה)", "😀"])), st.booleans())
def test_a_passage_is_in_the_order_that_icu_writes(words, right_to_left):
    text, bidi = " ".join([*words, "אב."]), icu.Bidi()
    bidi.setPara(icu.UnicodeString(text), int(right_to_left))
    expected = str(bidi.writeReordered(icu.Bidi.DO_MIRRORING))
    assert shown(as_passage(plain(text), right_to_left)) == expected


def test_arabic_letters_are_joined_and_each_keeps_its_cell_and_its_marks():
    names = [unicodedata.name(c) for c in shown(as_passage(plain("سَلام")))]
    assert [name.removeprefix("ARABIC ").removeprefix("LETTER ") for name in names] == [
        "MEEM ISOLATED FORM",
        "ALEF FINAL FORM",
        "LAM MEDIAL FORM",
        "SEEN INITIAL FORM",
        "FATHA",
    ]


def test_a_highlight_moves_with_its_letters():
    line = as_passage(plain("אב גד 12 הו"))
    line.stylize("reverse", 3, 5)
    assert shown(line) == "וה 12 דג בא"
    assert [segment.text for segment in drawn(line) if segment.style.reverse] == ["דג"]


def test_no_text_leaves_its_column():
    cells = [[as_passage(plain(text))] for text in ("אב 1", "\u202eabc", "2 גד\u200f")]
    assert shown(beside(cells, [4, 4, 4], " ")[0]) == "1 בא \ufffdabc דג 2"
    assert shown(plain("7  אב גד  הו  8")) == "7  דג בא  וה  8"


def test_a_concordance_puts_a_right_to_left_word_under_its_source():
    def passage(text):
        return Passage(
            text, [Token(word, "copied" * (word == "70") or None) for word in text.split()]
        )

    sentence = Sentence(
        1, passage("I saw 70 birds"), passage("ראיתי 70 ציפורים"), [], "", None, None
    )
    source, target = map(shown, concordance.lines(sentence, "source", 2, [], 3, 60))
    assert source.index("70") == target.index("70")
    assert target.strip() == "םירופיצ 70 יתיאר"


@pytest.mark.parametrize(
    ("span", "word"), [((0, 8), "Li"), ((9, 12), "$"), ((9, 15), "500"), ((8, 9), None)]
)
def test_the_word_under_a_span_is_its_missed_copy_or_else_its_first_word(span, word):
    places = {"“": 0, "Mr": 1, "Li": 5, "$": 11, "500": 12}
    tokens = [
        Token(text, "missed" if text == "Li" else None, span=(at, at + len(text)))
        for text, at in places.items()
    ]
    at = Passage("“Mr  Li    $500", tokens).token_under(span)
    assert (None if at is None else tokens[at].text) == word


@given(texts)
def test_reordering_keeps_the_width(text):
    line = as_passage(plain(text))
    assert cell_len(shown(line)) == line.cell_len


@given(texts, st.integers(6, 30))
def test_wrapped_lines_fit_and_split_no_cluster(text, width):
    edges = [*line_starts(text, width), len(text)]
    assert all(cell_len(text[start:end].rstrip()) <= width for start, end in pairwise(edges))
    assert set(edges) <= {0, *(cluster.end() for cluster in regex.finditer(r"\X", text))}


@pytest.mark.parametrize(
    ("text", "span", "covered"),
    [
        ("a किताब", (2, 3), "कि"),
        ("go 👩\u200d💻!", (5, 6), "👩\u200d💻"),
        ("cafe\u0301s", (0, 4), "cafe\u0301"),
        ("cut of", (6, 6), "f"),
    ],
)
def test_a_highlight_covers_whole_clusters(text, span, covered):
    assert text[slice(*whole_clusters(text, span))] == covered


def test_a_short_side_leaves_its_room_to_the_long_ones():
    assert shares([40, 1, 9], 11) == [5, 1, 5]


@pytest.mark.parametrize("word", ["हिन्दी", "கொடு", "বাংলা", "ශ්\u200dරී", "ที่นี่", "مَرْحَبًا", "漢字"])
def test_a_word_has_as_many_cells_as_the_c_library_gives_it(word):
    if locale.getencoding() != "UTF-8":
        pytest.skip("needs a UTF-8 locale")
    assert plain(word).cell_len == sum(ctypes.CDLL(None).wcwidth(ord(c)) for c in word)


def test_escape_sequences_and_undisputed_words_pass_unchanged():
    output = "\x1b[1;31mgüneş 漢字\x1b[0m"
    assert pinned(output) == output
    screen = pyte.Screen(10, 1)
    pyte.Stream(screen).feed(pinned("\x1b[31m😀\x1b[0m|"))
    assert [screen.buffer[0][x][:2] for x in (0, 2)] == [("😀", "red"), ("|", "default")]


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_in_tmux_the_cursor_ends_where_the_layout_expects_it(tmp_path):
    line = plain("हिन्दी ශ්\u200dරී 👍🏽 👋🏿 ❤\ufe0f 👩\u200d💻 🇩🇪 漢 end")
    (tmp_path / "line").write_text(pinned(line.plain))

    def tmux(*arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "socket", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    tmux("new-session", "-d", "cat line -")
    try:
        wait_for(lambda: "end" in tmux("capture-pane", "-p"))
        assert int(tmux("display-message", "-p", "#{cursor_x}")) == line.cell_len
    finally:
        tmux("kill-server")
