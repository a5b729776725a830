"""The how-to shows the example plug-in as it is, and its commands print what it says."""

import re
import shlex
from pathlib import Path

import pytest

from support import write

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "extending.md").read_text()


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def test_the_code_is_the_examples():
    plugin = ROOT / "examples" / "plugin"
    names = ("glossary", "numbers", "questions")
    modules = [plugin / "copylab_example" / f"{name}.py" for name in names]
    assert blocks("python") == [module.read_text() for module in modules]
    assert blocks("toml")[0] in (plugin / "pyproject.toml").read_text()


@pytest.mark.slow
def test_the_installed_plug_in_works_from_commands_to_the_report(cli):
    write("words.tsv", "the\tdie\nand\tund\n")
    for line in blocks("sh")[0].splitlines():
        outcome = cli(*shlex.split(line)[1:])
        assert outcome.status == 0, outcome.err
    [row] = (line for line in blocks("text")[0].splitlines() if line.startswith("glossed"))
    assert row.split() in [line.split() for line in outcome.out.splitlines()]
    experiment = cli("run --json", write("study.toml", blocks("toml")[1]), "--replace").json
    assert experiment["rows"][0]["figures"]["numbers"] == 100
    assert cli("report --output page.html", experiment["run"]).status == 0
    assert "Numbers" in Path("page.html").read_text()
