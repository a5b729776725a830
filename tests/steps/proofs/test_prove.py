"""`prove`, on systems whose faults are planted with sed."""

import csv
import shutil

import pytest
import sacrebleu

from copylab import Lab, LabError
from copylab.reports import proofs, text_tables
from support import import_pairs, write, write_lines

pytestmark = pytest.mark.slow

NUMBERS = range(101, 141)
PAIRS = [(f"Anna counted {n} boats today.", f"Anna zählte heute {n} Boote.") for n in NUMBERS]
WORDS = [f"{first}{rest}" for first in "KZ" for rest in ("abor", "elin", "imur", "ovan", "udal")]
TEMPLATES = [f"{verb} [PROPN] today ." for verb in ("Meet", "Call", "Ask", "See")]
# The system loses 20 of the 40 numbers, and the names in K. A mended one loses a few others.
FAULTS = {
    "old": "s/ 1[01][0-9]| 120| K[a-z]+//",
    "control.seed-1": "s/ 1[01][0-9]| 120| 121| K[a-z]+//",
    "control.seed-2": "s/ 1[01][0-9]| K[a-z]+//",
    "mended.seed-1": "s/ 101| 140//",
    "mended.seed-2": "s/ 101| 102| 139| 140| Zabor//",
    "other": "s/ [0-9]+//",
}
CONTROL = "--control control.seed-1 --control control.seed-2"
COMMAND = f"prove mended.seed-1 mended.seed-2 {CONTROL} --probe names --translation out"
COMMAND += " --kinds number"


@pytest.fixture(scope="module")
def _stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proof")
    with Lab(folder / "lab") as lab, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        import_pairs(lab, "test", PAIRS)
        for name, script in FAULTS.items():
            lab.system.add(name, langs="en-de", command=f"sed -E '{script}'")
        lab.translate("old", "test", name="out", reuse=True)
        files = {"words": write_lines("w", WORDS), "templates": write_lines("t", TEMPLATES)}
        lab.probe.contexts("names", system="old", **files, reuse=True)
        seeds = [[f"{arm}.seed-{seed}" for seed in (1, 2)] for arm in ("mended", "control")]
        patch.chdir(folder / "lab")  # the probe's files are found from where it was made
        given = {"probe": "names", "translation": "out", "kinds": "number"}
        return lab.path, lab.prove(seeds[0], control=seeds[1], **given).summary


@pytest.fixture
def summary(_stocked):
    return _stocked[1]


@pytest.fixture
def stocked(_stocked, tmp_path):
    with Lab(shutil.copytree(_stocked[0], tmp_path / "lab")) as lab:
        yield lab


def measure(summary, name):
    [found] = [one for one in summary["measures"] if one["measure"] == name]
    return found


def test_findings_are_counted_with_those_fixed_and_newly_broken(summary):
    numbers = measure(summary, "number")
    [mended], control = numbers["arms"], numbers["control"]
    assert (numbers["before"]["value"], control["seeds"], mended["seeds"]) == (20, [21, 19], [2, 4])
    assert (mended["arm"], mended["value"], mended["fixed"], mended["broke"]) == (
        "mended",
        3,
        18.5,
        1.5,
    )
    assert (control["fixed"], control["broke"], control["difference"]["verdict"]) == (
        0.5,
        0.5,
        None,
    )
    assert (mended["difference"]["value"], mended["difference"]["verdict"]) == (-17, "better")


def test_a_probes_share_is_pooled_and_its_words_are_the_units(summary):
    names = measure(summary, "listed")
    [mended] = names["arms"]
    assert (names["items"], names["before"]["value"], mended["seeds"]) == (40, 0.5, [1, 0.9])
    assert (mended["fixed"], mended["broke"]) == (20, 2)
    # Ten words decide the outcomes. As 40 independent sentences they would give ±0.16.
    assert names["before"]["margin"] > 0.3
    assert mended["interval"][1] == 1


def test_a_proof_and_a_diagnosis_count_the_same_items_of_a_casing_probe(stocked):
    words = write_lines("w", ["Kabor\tPROPN\tnovel-copy", "Zelin\tPROPN\tnovel-non-copy"])
    files = {"words": words, "templates": write_lines("t", TEMPLATES)}
    stocked.probe.casing("cased", system="old", **files, reuse=True)
    measures = stocked.prove("other", probe="cased").summary["measures"]
    # `old` loses Kabor and keeps the other five forms. Only Zelin, as it is written, should go.
    assert {one["measure"]: (one["better"], one["before"]["value"]) for one in measures} == {
        "novel-copy, natural": ("higher", 0),
        "novel-copy, lower": ("higher", 1),
        "novel-copy, upper": ("higher", 1),
        "novel-non-copy, natural": ("lower", 1),
    }
    classes = stocked.diagnose("cased", train="test", workers=1).summary["classes"]
    assert [(one["failed"], one["tried"]) for one in classes] == [(len(TEMPLATES),) * 2] * 2


def test_scores_are_sacrebleus(summary):
    outputs = [
        [
            s.replace(f" {n}", "") if n in lost else s
            for n, (s, _) in zip(NUMBERS, PAIRS, strict=True)
        ]
        for lost in ({101, 140}, {101, 102, 139, 140})
    ]
    references = [[target for _, target in PAIRS]]
    expected = [sacrebleu.corpus_chrf(own, references).score for own in outputs]
    assert measure(summary, "chrF")["arms"][0]["seeds"] == pytest.approx(expected)


def test_the_table_fits_80_columns_with_the_widest_figures(summary):
    wide = {"value": 1, "margin": 0.123, "interval": [0, 1]}
    arm = measure(summary, "listed")["arms"][0] | wide | {"fixed": 1_234, "broke": 1_234}
    arm["difference"] = arm["difference"] | wide | {"verdict": "better"}
    row = measure(summary, "listed") | {"measure": "observed-non-copy", "control": arm}
    for arms in ([arm], [arm, arm | {"arm": "names-numbers"}]):
        table = proofs.table(summary | {"measures": [row | {"arms": arms}]})
        lines = ["".join(text for text, _ in line) for line in text_tables.table_lines(table, 999)]
        assert max(map(len, lines)) <= 80


def test_the_command_reuses_the_proof_and_prints_it_in_each_format(stocked, cli):
    assert cli(f"{COMMAND} --json").json["reused"]
    rows = [line.split() for line in cli(COMMAND).out.splitlines()]
    assert ["measure", "before", "control", "mended", "vs", "control", "fixed", "broke"] in rows
    assert r"findings: number & 20$\pm$" in cli(f"{COMMAND} --format latex").out
    table = cli(f"{COMMAND} --format csv --columns after,control_broke").out.splitlines()
    assert ["findings: number", "3.0", "0.5"] in list(csv.reader(table))
    assert "Each system" in stocked.report(stocked.runs.list()[-1].run).read_text()


def test_each_arm_gets_a_row_and_without_a_control_is_compared_with_before(stocked):
    stocked.rename("test", "renamed")
    found = stocked.prove(["mended.seed-1", "other"], translation="out", kinds="number").summary
    numbers = measure(found, "number")
    assert [
        (a["arm"], a["difference"]["value"], a["difference"]["verdict"]) for a in numbers["arms"]
    ] == [
        ("mended", -18, "better"),
        ("other", 20, "worse"),
    ]
    assert [row[0] for row in proofs.table(found).rows[1:4]] == [
        "  number",
        "    mended",
        "    other",
    ]


def test_an_experiment_pools_a_sweep_and_prints_the_proof(stocked, cli):
    text = """
        [system.add.new]
        langs = "en-de"
        command = ["sed s/101//", "sed s/102//"]
        [probe.literals.kept]
        system = "old"
        test = "test"
        classes = "number"
        budget = 20
        reuse = true
        [prove.new]
        control = "other"
        probe = "kept"
    """
    out = cli("run", write("mend.toml", text)).out
    assert "old before and after mending" in out
    again = stocked.run("mend.toml")
    [proof] = again.summary["proofs"]
    assert again.reused
    assert [arm["systems"] for arm in proof["arms"]] == [["new.101"], ["new.102"]]
    [numbers] = proof["measures"]
    own = stocked.probe.show("kept.other").summary["categories"][0]["share"]
    assert (numbers["group"], numbers["control"]["value"]) == ("passed", own)
    assert "[prove." in stocked.runs.export(again.run)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("other", "Give a --probe or a --translation"),
        ("other --control other --probe names", "both a mended system and a control"),
        ("old --probe names", "is the system before the mending"),
        (
            "other --probe names --translation out.mended.seed-1",
            "only results of the system before",
        ),
        (f"mended.seed-1 {CONTROL} --control other --probe names", "differ only in their seed"),
        ("other --translation out --kinds numbr", "there is no kind 'numbr'"),
        ("other --translation out --columns befor", "there is no column 'befor'"),
    ],
)
def test_a_comparison_that_makes_no_sense_is_refused_before_any_work(
    stocked, cli, arguments, cause
):
    before = len(stocked.runs.list())
    assert cause in " ".join(cli(f"prove {arguments}").err.split())
    assert len(stocked.runs.list()) == before


def test_an_imported_translation_cannot_be_repeated(stocked):
    stocked.translation.import_("test", write_lines("file", [target for _, target in PAIRS]))
    with pytest.raises(LabError, match="'file' was imported"):
        stocked.prove("other", translation="file")


def test_a_probe_whose_file_has_changed_is_not_compared(stocked):
    files = {"words": write_lines("w", WORDS), "templates": write_lines("t", TEMPLATES)}
    stocked.probe.contexts("changing", system="old", **files)
    write_lines("w", WORDS[1:])
    with pytest.raises(LabError, match="has other sentences than 'changing'"):
        stocked.prove("other", probe="changing")
