"""The checks on the held-out half of other people's labels. docs/results.md has the figures."""

import importlib
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture(scope="module")
def benchmark():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(BENCHMARKS)
        return importlib.import_module("checking")


@pytest.fixture(scope="module")
def sets(benchmark, data):
    return benchmark.measure(data, held_out=True)


def test_few_professional_translations_are_flagged(benchmark, sets):
    rows = sets["ntrex"]
    assert len(benchmark.languages(rows)) == 8
    assert benchmark.flagged(rows) <= 0.03
    for langs in benchmark.languages(rows):
        assert benchmark.flagged(benchmark.having(rows, langs=langs)) <= 0.05, langs


@pytest.mark.parametrize("name", ["mqm", "demetr", "demetr+reference"])
def test_few_correct_outputs_are_flagged(benchmark, sets, name):
    assert benchmark.flagged([row for row in sets[name] if not row.get("fault")]) <= 0.05


@pytest.mark.parametrize(
    ("fault", "with_reference", "without"),
    [
        ("number changed", 0.95, 0.90),
        ("name replaced", 0.80, 0.50),
        ("name removed", 0.65, 0.40),
        ("source word left", 0.85, 0.60),
        ("word repeated", 0.99, 0.99),
    ],
)
def test_planted_faults_are_found_by_their_kind(benchmark, sets, fault, with_reference, without):
    for name, floor in (("demetr+reference", with_reference), ("demetr", without)):
        rows = benchmark.having(sets[name], fault=fault)
        assert benchmark.flagged(rows, benchmark.labelled.KIND_OF[fault]) >= floor, name
