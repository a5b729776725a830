import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import copylab
from copylab import Lab
from support import PAIRS, import_pairs, write, write_lines

HOSTILE = "[/] [b] :smile: \x1b[2J'; DROP TABLE x"


@pytest.fixture
def filled(lab):
    import_pairs(lab, "c")
    return lab


@pytest.mark.slow
def test_the_path_from_files_to_scores_gives_the_promised_json(cli):
    source, target = (
        write_lines(name, side) for name, side in zip("st", zip(*PAIRS, strict=True), strict=True)
    )
    imported = cli("corpus import c --langs en-de --json --source", source, "--target", target)
    assert imported.json.items() >= {"name": "c", "lines": 4, "run": 1, "reused": False}.items()
    assert cli("select s --pool c --for c --method fda --sentences 2 --json").json["lines"] == 2
    coverage = cli("coverage", "c", "s", "--json").json
    assert coverage["scov"] == coverage["tcov"] == [1, 1, 1, 1, 1]
    stats = cli("copies", "stats", "c", "--json").json
    assert stats["target"].items() >= {"tokens": 23, "eligible": 15, "copied": 5}.items()
    assert cli("translation", "import", "c", source, target).status == 0
    copied, perfect = cli("score", "s", "t", "--json").json
    assert (perfect["translation"], perfect["bleu"], perfect["chrf"]) == (
        "t",
        pytest.approx(100),
        100,
    )
    assert copied["bleu"] < 10
    assert "tok:13a" in perfect["signature"]
    assert cli("translation show t --json").json["lines"] == 4
    assert cli("translation", "export", "t").out == target.read_text()
    assert [run["step"] for run in cli("runs", "list", "--json").json][-2:] == ["score", "score"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("corpus list", "c     en-de  corpus      4"),
        ("corpus show c --first 4", "4  Thank you.  Danke."),
        ("corpus clean d c --min-length 3", "too short     1"),
        ("corpus clean d c", "No line was dropped."),
        ("corpus reverse r c", "r: de-en, 4 pairs, 23 and 21 tokens (run 2)"),
        ("corpus merge m c c", "8 pairs"),
        ("corpus remove c", "Removed c."),
        ("copies label c --exclude was", "Left out as homographs: was"),
        ("copies stats c", "source      21        14       5       35.7%*  23.8%*"),
        ("copies words c June --side target", "June      1       0  0.0%"),
        ("select s --pool c --for c --all", "transductive"),
        ("coverage c c", "SCOV  1.000"),
        ("system list", "no systems"),
        ("runs list", "4 lines"),
        ("runs show 1", "sacremoses"),
    ],
)
def test_each_command_prints_for_people_and_for_programs(filled, cli, command, expected):
    outcome = cli(command)
    assert (outcome.status, outcome.err) == (0, "")
    assert expected in outcome.out
    if "remove" in command:
        import_pairs(filled, "c")
    assert isinstance(cli(command, "--json").json, dict | list)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("corpus show nothing", 1, "no corpus named 'nothing'"),
        ("corpus import x missing.tsv --langs en-de", 1, "missing.tsv: No such file"),
        ("corpus import x . --langs en-de", 1, "Is a directory"),
        ("corpus export c no/folder.tsv", 1, "no folder no"),
        ("corpus export c lab/lab.duckdb", 1, "a lab's own database"),
        ("runs show 99", 1, "no run 99"),
        ("browse", 1, "ssh -t"),
        ("corpus export c", 2, "either one FILE"),
        ("select s --pool c --for c", 2, "one budget"),
        ("select s --pool c --for c --words 0", 2, "--words: should be greater"),
        ("select s --pool c --for c --all --decay nan", 2, "--decay"),
        ("select s --pool c --for c --all --method best", 2, "'fda', 'random'"),
        ("translation import c a/out b/out", 2, "would be named 'out'"),
    ],
)
def test_a_fault_gets_a_short_message_and_its_status(filled, cli, command, status, message):
    outcome = cli(command)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


@pytest.mark.slow
def test_the_lab_is_the_option_else_the_variable_else_the_default(cli, monkeypatch):
    importing = ["corpus", "import", "c", write("c.tsv", "a\tb\n"), "--langs", "en-de"]
    monkeypatch.setenv("COPYLAB_LAB", "variable")
    cli(*importing)
    cli("--lab", "before", *importing)
    cli(*importing, "--lab", "after")
    labs = sorted(path.parent.name for path in Path().glob("*/lab.duckdb"))
    assert labs == ["after", "before", "variable"]


def test_users_text_stays_text(lab, cli):
    name = "[b]x'; DROP--"
    import_pairs(lab, name, [(HOSTILE, "<script>")])
    for command in (["corpus", "show", name], ["sql", "SELECT corpus, source FROM pairs"]):
        printed = cli(*command).out
        assert name in printed
        assert HOSTILE.replace("\x1b", "␛") in printed
    assert "\x1b" not in cli("corpus", "import", "x", HOSTILE, "--langs", "en").err


def test_the_public_api():
    public = "Finding GateFailed Lab LabError Result Run UsageError check"
    assert copylab.__all__ == public.split()
    assert all(getattr(copylab, name) for name in copylab.__all__)
    parameters = inspect.signature(Lab().select).parameters
    assert list(parameters)[:3] == ["name", "pool", "for_"]
    assert parameters["decay"].default == 0.5


@pytest.mark.slow
def test_bash_completes_commands_options_and_names(filled):
    script = """eval "$(copylab --show-completion bash)"
        ask() { COMP_WORDS=(copylab "$@"); COMP_CWORD=$#
                _copylab_completion copylab; echo "${COMPREPLY[@]}"; }
        ask sel; ask corpus gen; ask run --dry
        ask coverage ""; ask coverage --lab none ""; ask runs show ""
    """
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment["_TYPER_COMPLETE_TEST_DISABLE_SHELL_DETECTION"] = "1"
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["select", "generate", "--dry-run", "c", "", "c"], (
        done.stderr
    )
