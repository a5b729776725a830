import shlex
import sys
from pathlib import Path

import psutil
import pytest

from copylab import LabError, UsageError
from support import column, import_pairs, wait_for, write

PYTHON = shlex.quote(sys.executable)
UPPER = "import sys\nfor line in sys.stdin: print(line.upper(), end='')"


def add(lab, script, arguments="", **options):
    write("system.py", script)
    lab.system.add("s", langs="en-de", command=f"{PYTHON} system.py {arguments}", **options)


def outputs(lab, name="out"):
    return column(lab, "SELECT output FROM outputs WHERE translation = ? ORDER BY line", name)


@pytest.mark.slow
def test_lines_go_in_and_come_out_in_step(lab, monkeypatch):
    import_pairs(lab, "c", [("a\rb\u2028c", "x"), ("", "y"), ("ü ||| </s>", "z"), ("last", "w")])
    add(lab, UPPER, batch_size=2)
    monkeypatch.chdir("/")
    lab.translate("s", "c", name="out")
    assert outputs(lab) == ["A B C", "", "Ü ||| </S>", "LAST"]


@pytest.mark.slow
def test_no_shell_reads_the_command(lab, caplog):
    import_pairs(lab, "c", [("a", "b")])
    add(lab, "import sys; print(*sys.argv[1:], end='\\r\\n')", "'$(touch x)' > y")
    lab.translate("s", "c", name="out")
    assert outputs(lab) == ["$(touch x) > y"]
    assert "No shell runs the command" in caplog.text


@pytest.mark.slow
def test_its_output_is_not_reused_unasked_and_none_is_lost(lab):
    import_pairs(lab, "c", [("a", "b")])
    add(lab, "print(open('answer').read())")
    write("answer", "one")
    first = lab.translate("s", "c", name="out")
    write("answer", "two")
    assert lab.translate("s", "c", name="out", reuse=True).reused
    for _ in range(2):
        assert not lab.translate("s", "c", name="out").reused
    kept = {
        translation.name: outputs(lab, translation.name) for translation in lab.translation.list()
    }
    assert kept == {f"out~{first.run}": ["one"], "out": ["two"]}
    write("system.py", "print('edited')")
    lab.translate("s", "c", name="edited", reuse=True)
    assert outputs(lab, "edited") == ["edited"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("print('Sure!'); print(open(0).read(), end='')", "read 4 lines and wrote 5"),
        ("pass", "read 4 lines and wrote 0"),
        ("raise SystemExit('No API key')", "exit status 1: No API key. Its log is"),
        ("import os; os.write(1, b'\\xe4\\n' * 4)", "not UTF-8"),
        ("while True: print('x' * 1000)", "far too much"),
    ],
)
def test_a_command_that_misbehaves_is_a_failed_run(lab, script, message):
    import_pairs(lab, "c")
    add(lab, script)
    with pytest.raises(LabError, match=message):
        lab.translate("s", "c")
    assert lab.runs.list()[-1].status == "failed"
    assert lab.translation.list() == []


@pytest.mark.slow
def test_the_time_limit_ends_the_command_and_its_children(lab):
    import_pairs(lab, "c")
    add(lab, "import os; os.system('sleep 600 & echo $! > pid; wait')", timeout=600)
    with pytest.raises(LabError, match="time limit of 3 s"):
        lab.translate("s", "c", timeout=3)
    pid = int(Path("pid").read_text())
    assert wait_for(
        lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie", 10
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"command": "no-such-program"}, LabError, "There is no program 'no-such-program'"),
        ({"command": "cat 'open"}, UsageError, "no closing quotation"),
        ({"command": " "}, UsageError, "is empty"),
        ({"command": "cat", "hf": "x"}, UsageError, "Give one of"),
        ({"command": "cat", "prefix": "x"}, UsageError, "--prefix goes with --hf"),
        ({"command": "false", "trial": "Hello."}, LabError, "exit status 1"),
    ],
)
def test_a_wrong_command_is_refused(lab, options, error, message):
    with pytest.raises(error, match=message):
        lab.system.add("s", langs="en-de", **options)


@pytest.mark.slow
def test_an_edit_of_an_executable_script_is_noticed(lab):
    import_pairs(lab, "c", [("a", "b")])
    write("translate", "#!/bin/sh\necho one").chmod(0o755)
    lab.system.add("s", langs="en-de", command="./translate")
    lab.translate("s", "c")
    write("translate", "#!/bin/sh\necho two")
    lab.translate("s", "c", name="out", reuse=True)
    assert outputs(lab) == ["two"]
