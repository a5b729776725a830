"""The commands of the page on `check` print the tables that it shows."""

import re
import shlex
from pathlib import Path

import pytest

from support import write_lines

PAGE = (Path(__file__).parents[2] / "docs" / "checking.md").read_text()


@pytest.mark.slow
def test_the_examples(cli):
    table = re.search(r"(?m)^\| `src.en`.*\n.*\n((?:\|.*\n)+)", PAGE)[1]
    columns = zip(*(row.strip("| ").split(" | ") for row in table.splitlines()), strict=True)
    for name, lines in zip(("src.en", "old.de", "new.de"), columns, strict=True):
        write_lines(name, lines)
    examples = re.findall(r"(?s)```sh\ncopylab (check [^\n]*)\n```\n\n```text\n(.*?)```", PAGE)
    assert len(examples) >= 2
    for command, shown in examples[:2]:
        printed = " ".join(cli(*shlex.split(command)).out.split())
        for part in shown.split("[...]"):
            assert " ".join(part.split()) in printed
    command, failure = re.search(r"\$ copylab (.*)\n.*\n(Failed: .*\n)", PAGE).groups()
    assert cli(command)[::2] == (3, failure)
