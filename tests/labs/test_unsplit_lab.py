"""A lab from the release of format 2, which had no word breaks and dropped regions.

It holds the imports of the four files beside it.
"""

import tarfile
from pathlib import Path

import pytest

from copylab import Lab, LabError
from support import column

pytestmark = pytest.mark.slow

TARGET = (
    "SELECT token FROM tokens WHERE corpus = ? AND side = 'target' AND line = 2 ORDER BY position"
)
OUTPUT = "SELECT copied FROM output_tokens WHERE translation = ? AND token = 'iPhone'"


@pytest.fixture
def old():
    with tarfile.open(Path(__file__).with_name("unsplit.tar.xz")) as archive:
        archive.extractall(filter="data")
    with Lab("lab") as lab:
        yield lab


def test_its_commands_run_again_and_leave_it_as_it_is(old, caplog):
    runs = len(old.runs.list())
    assert old.corpus.import_("test", "test.tsv", langs="en-zh").reused
    assert "did not split its script into words" in caplog.text
    assert old.translation.import_("test", "out").reused
    assert old.corpus.import_("pt", "pt.tsv", langs="en-pt_BR").reused
    assert "'pt' is stored as en-pt, and stays so" in caplog.text
    assert len(old.runs.list()) == runs
    assert column(old, TARGET, "test") == ["他买了一部iPhone。"]


def test_outputs_are_split_as_their_corpus_is_until_it_is_replaced(old):
    old.corpus.reverse("back", "test")
    old.corpus.reverse("derived", "back")
    old.translation.import_("derived", "out", name="alike")
    assert column(old, OUTPUT, "alike") == [False]

    old.corpus.import_("test", "test.tsv", langs="en-zh", replace=True)
    old.translation.import_("test", "out", replace=True)
    assert column(old, TARGET, "test")[-2:] == ["iPhone", "。"]
    assert column(old, OUTPUT, "out") == [True]


def test_a_file_that_it_misread_is_not_reused(old, caplog):
    with pytest.raises(LabError, match="give --replace"):
        old.corpus.import_("mixed", "mixed-pairs.jsonl", langs="en-de")
    assert "read mixed-pairs.jsonl differently" in caplog.text
    assert old.corpus.import_("again", "mixed-pairs.jsonl", langs="en-de").lines == 2


def test_a_region_that_the_user_adds_is_another_import(old):
    old.corpus.import_("new", "pt.tsv", langs="en-pt")
    with pytest.raises(LabError, match=r"differs in langs"):
        old.corpus.import_("new", "pt.tsv", langs="en-pt_BR")
