"""The browser's queries, against plain twins and the public views."""

import random
from collections import Counter

import pytest

import plain
from copylab.lab.browsing import Browsing
from copylab.model.sentences import Choice
from copylab.store import concordance, corpora, listings
from support import import_pairs, rows, write_lines

WORDS = "Obama Merkel Berlin in die was Haus house 2016 ... ,".split()


def generated(seed, count=80):
    chance = random.Random(seed)
    return [[chance.choices(WORDS, k=chance.randint(1, 8)) for _ in "sro"] for _ in range(count)]


@pytest.fixture(autouse=True)
def _small_ranges(monkeypatch):
    for module, name in (
        (listings, "_SCAN_LINES"),
        (concordance, "_SCAN_LINES"),
        (corpora, "READ_LINES"),
    ):
        monkeypatch.setattr(module, name, 30)


def imported(lab, lines):
    import_pairs(lab, "c", [(" ".join(s), " ".join(r)) for s, r, _ in lines], tokenized=True)
    lab.translation.import_(
        "c", write_lines("out", (" ".join(o) for *_, o in lines)), tokenized=True
    )
    return Browsing(lab.path)


def faults(source, reference, output):
    """The numbers of missed and of wrong copies."""
    source, reference, output = (
        Counter(filter(str.isalnum, side)) for side in (source, reference, output)
    )
    expected = Counter({w: n for w, n in source.items() if len(w) > 2 and n == reference[w]})
    return (expected - output).total(), ((source & output) - reference).total()


@pytest.mark.slow
@pytest.mark.parametrize("audited", [False, True])
def test_marks_filters_and_exports_count_what_an_audit_does(lab, audited):
    lines = generated(1)
    browsing, expected = imported(lab, lines), [faults(*line) for line in lines]
    if audited:
        summary = lab.copies.audit("out").summary
        assert [summary["missed"], summary["wrong"]] == [*map(sum, zip(*expected, strict=True))]
    text, numbers = browsing.contents().text(lab.translation.show("out")), range(1, len(lines) + 1)
    marks = [
        Counter(t.mark for t in s.renderings[0].source.tokens)
        for s in browsing.sentences(text, numbers)
    ]
    assert [(m["missed"] + m["dropped"] + m["changed"], m["wrong"]) for m in marks] == expected
    for at, fault in enumerate(("missed", "wrong")):
        kept = [n for n in numbers if expected[n - 1][at]]
        assert 0 < len(kept) < len(lines)
        assert list(browsing.lines(text, Choice(fault))) == kept
        ranked = browsing.lines(text, Choice(fault, order=fault, descending=True))
        assert list(ranked) == sorted(kept, key=lambda n: -expected[n - 1][at])
        exported = browsing.exported(text, ranked).read_all().to_pylist()
        assert [(r["line"], r[fault]) for r in exported] == [
            (n, expected[n - 1][at]) for n in ranked
        ]


@pytest.mark.slow
def test_every_column_sorts_as_its_export_does(studied):
    browsing = Browsing(studied.path)
    contents, show = browsing.contents(), studied.translation.show
    for text in (
        contents.text(show("first"), show("second")),
        contents.text(studied.corpus.show("chosen")),
    ):
        table = browsing.exported(text, range(1, text.corpus.lines + 1)).read_all()
        for name, values in zip(text.columns, table.columns, strict=True):
            keys = [
                value.lower() if isinstance(value, str) else value for value in values.to_pylist()
            ]
            expected = sorted(range(1, len(keys) + 1), key=lambda line: keys[line - 1])
            assert list(browsing.lines(text, Choice(order=name))) == expected, name


@pytest.mark.slow
@pytest.mark.parametrize("side", ["source", "target"])
def test_evidence_is_what_the_views_hold(lab, side):
    browsing = imported(lab, generated(2, 200))
    chosen = lab.select("chosen", pool="c", method="random", sentences=150)
    lab.copies.label("chosen")
    training = browsing.contents().training(chosen)
    tokens = rows(
        lab,
        """SELECT line, position - 1, token, copied FROM tokens
           WHERE corpus = 'chosen' AND side = ? ORDER BY ALL""",
        side,
    )
    for word, known in browsing.words(training, side, ["Obama", "in", "absent"]).items():
        found = browsing.concordance(training, side, word, known.rate)
        for listed, label in ((found.copied, True), (found.not_copied, False)):
            assert listed == [(line, at) for line, at, *token in tokens if token == [word, label]]
        assert known.rate == (len(found.copied) + len(found.not_copied), len(found.copied))
    query = """SELECT context, seen, copied FROM context_copy_rates
               WHERE corpus = 'chosen' AND side = ? ORDER BY copied DESC, context LIMIT 4"""
    for context, *rate in rows(lab, query, side):
        any_tag, this_tag = browsing.context(training, side, context.split(), "PROPN")
        assert (list(any_tag.rate), this_tag) == (rate, None)


@pytest.mark.slow
def test_the_coverage_curve_is_that_of_each_prefix(lab):
    lines, test = generated(3, 130), generated(4, 10)
    browsing = imported(lab, lines)
    tested = import_pairs(
        lab, "test", [(" ".join(s), " ".join(r)) for s, r, _ in test], tokenized=True
    )
    growth = browsing.growth(lab.corpus.show("c"), tested)
    assert growth.lines[-1] == 130
    assert growth.words == [sum(len(s) for s, *_ in lines[:size]) for size in growth.lines]
    for side, name in enumerate(("SCOV", "TCOV")):
        for order, shares in enumerate(growth.shares[name], 1):
            trains = ([line[side] for line in lines[:size]] for size in growth.lines)
            expected = [plain.coverage(t, [line[side] for line in test], order) for t in trains]
            assert shares == pytest.approx(expected)


def test_a_pattern_is_found_where_the_filter_finds_it(lab):
    import_pairs(lab, "c", [("Über über Berlin in", "漢字 in")])
    browsing = Browsing(lab.path)
    [sentence] = browsing.sentences(
        browsing.contents().text(lab.corpus.show("c")), [1], r"(?i)üb\pL+|\bin\b"
    )
    assert (sentence.source.found, sentence.target.found) == ([(0, 4), (5, 9), (17, 19)], [(3, 5)])
