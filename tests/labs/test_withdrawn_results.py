"""The upgrade to format 3 withdraws the results that earlier formats got wrong, and only those.

wrong-scores.tar.xz is a lab that release 3c39373 made with `fill`.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from copylab import Lab
from copylab.runtime.work import installed

pytestmark = pytest.mark.slow

CASES = Path(__file__).parents[1] / "cases"
MISSING = CASES / "second-reference-missing"
EXPERIMENT = """
[corpus.import.planned]
file = "null.jsonl"
langs = "en-de"
[translation.import.planned]
corpus = "planned"
file = "out"
[score.planned]
"""
REPAIRED = ["null", "first", "parquet", "tsv", "xml", "clean", "chosen"]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def write_files():
    for name in ("mandarin.en", "mandarin.ref", "mandarin.out"):
        shutil.copyfile(CASES / name, name)
    shutil.copyfile(MISSING.with_suffix(".jsonl"), "null.jsonl")
    shutil.copyfile(MISSING.with_suffix(".out"), "out")
    write("right", [f"a b c d {n}" for n in range(21)])
    write("wrong", ["z z z z z"] * 21)
    write("mixed", [f"a b c d {n}" if n % 2 else "a b z z z" for n in range(21)])
    Path("study.toml").write_text(EXPERIMENT)


def compare_mandarin(lab):
    files = {"source": "mandarin.en", "reference": ["mandarin.ref"], "scores_only": True}
    return lab.compare(["mandarin.out"], langs="eng_Latn-cmn_Hans", **files)


def compare_with_wrong(lab, output):
    files = {"source": "wrong", "reference": ["right"], "scores_only": True}
    return lab.compare([output, "wrong"], langs="en-de", **files)


def fill(lab):
    import pyarrow as pa
    import pyarrow.parquet as pq

    write_files()
    rows = [json.loads(line) for line in Path("null.jsonl").read_text().splitlines()]
    cells = [[row["en"], *(text or "" for text in row["de"])] for row in rows]
    pq.write_table(pa.Table.from_pylist(rows), "test.parquet")
    documents = [
        f'<doc id="{at}"><src lang="en"><seg id="1">{row["en"]}</seg></src>'
        + "".join(
            f'<ref lang="de" translator="{name}"><seg id="1">{text}</seg></ref>'
            for name, text in zip("AB", row["de"], strict=True)
            if text
        )
        + "</doc>"
        for at, row in enumerate(rows)
    ]
    swapped = (json.dumps(row | {"de": row["de"][::-1]}) for row in rows)
    files = {"null": "null.jsonl", "first": write("first.jsonl", swapped)}
    files |= {"parquet": "test.parquet", "xml": write("test.xml", ["<set>", *documents, "</set>"])}
    for name, file in files.items():
        lab.corpus.import_(name, file, langs="en-de")
    table = write("test.tsv", map("\t".join, cells))
    lab.corpus.import_("tsv", table, langs="en-de", columns="1,2,3")
    source, *targets = (write(str(at), texts) for at, texts in enumerate(zip(*cells, strict=True)))
    lab.corpus.import_("blank", langs="en-de", source=source, target=targets)
    lab.corpus.merge("merged", ["null", "blank"])
    lab.corpus.clean("clean", "parquet")
    lab.select("chosen", pool="null", method="random", sentences=2)
    for name in (*REPAIRED, "blank"):
        lab.score(lab.translation.import_(name, "out", name=name).name)
    lab.rank(["null"])
    lab.run("study.toml")
    compare_mandarin(lab)
    for output in ("right", "mixed"):
        compare_with_wrong(lab, output)
    lab.corpus.import_("yue", langs="yue-en", source="mandarin.ref", target=["mandarin.en"])
    lab.translation.import_("yue", "mandarin.en", name="english")
    lab.suite.phrases("english", list=write("terms", ["公园\tpark"]))


@pytest.fixture
def earlier():
    with tarfile.open(Path(__file__).with_name("wrong-scores.tar.xz")) as archive:
        archive.extractall(filter="data")
    write_files()
    with Lab("lab") as lab:
        yield lab


def test_the_views_keep_only_what_was_right(earlier, caplog):
    shown = {row["translation"] for row in earlier.sql("SELECT translation FROM scores")}
    assert shown == {"blank", "right", "wrong", "mixed"}
    assert "were wrong, and have left the views" in caplog.text
    assert earlier.sql("SELECT DISTINCT translation FROM comparisons") == [{"translation": "mixed"}]
    query = """SELECT other_references AS others FROM pairs
               WHERE corpus = 'merged' AND source LIKE 'The committee%' ORDER BY line"""
    assert [row["others"] for row in earlier.sql(query)] == [[None], [""]]
    noted = {run.step for run in earlier.runs.list() if "withdrawn" in (run.error or "")}
    assert noted == {"score", "rank", "run", "suite phrases"}
    assert earlier.doctor()["lab"]["problems"] == []


def test_its_commands_give_the_right_values(earlier, caplog):
    for name in REPAIRED:
        assert round(earlier.score(name).summary["bleu"], 2) == 67.03, name
    assert "In 'chosen', they are all taken as missing" in caplog.text
    assert earlier.score("blank").summary["bleu"] == pytest.approx(100)
    assert round(earlier.rank(["null"]).summary["systems"][0]["bleu"], 2) == 67.03
    [row] = earlier.run("study.toml").summary["rows"]
    assert round(row["figures"]["bleu"], 2) == 67.03
    assert round(compare_mandarin(earlier).summary["systems"][0]["bleu"], 2) == 82.22
    assert compare_with_wrong(earlier, "right").summary["pairs"][0]["p"] == 1 / 1001
    terms = write("terms", ["公园\tpark"])
    assert earlier.suite.phrases("english", list=terms).summary["f1"] == 1


def test_what_was_right_is_reused(earlier):
    runs = earlier.runs.list()
    used = {name: v for run in runs for name, v in run.libraries.items() if name != "copylab"}
    if any(installed(name) not in (None, version) for name, version in used.items()):
        pytest.skip("needs the library versions that made the lab")
    earlier.score("blank")
    earlier.rank(["mixed", "wrong"])
    assert len(earlier.runs.list()) == len(runs)
