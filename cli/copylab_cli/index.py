"""Loading a command only when it is named.

`index.json` has each group's commands, with the first line of their help and their `home`, which
is the Typer that defines them. The top level is the group "". `make docs` writes it from `tree.py`.
"""

import json
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from typer.core import TyperCommand
from typer.main import get_group

from copylab_cli.groups import Group, group
from copylab_cli.plain_values import skip_needless_checks

FILE = Path(__file__).with_suffix(".json")


@cache
def _index() -> Any:
    return json.loads(FILE.read_bytes())


class IndexedGroup(Group):
    """Its commands are stand-ins, which are enough to list them and to complete their names."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._entries = _index()[self.name or ""]
        for name, entry in self._entries.items():
            self.add_command(TyperCommand(name, help=entry["help"]))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        skip_needless_checks(self, ctx)  # by now, Typer has added its own options
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name = args[0]
        if entry := self._entries.get(name):
            if "home" in entry:
                self.add_command(get_group(resolve_name(entry["home"])).commands[name])
                skip_needless_checks(self.commands[name], ctx)
            else:
                self.add_command(get_group(group(entry["help"], IndexedGroup, name)))
        elif not ctx.resilient_parsing:  # it may be newer than the index
            whole: Any = get_group(resolve_name("copylab_cli.tree:app"))
            self.commands = (whole.commands[self.name] if self.name else whole).commands
        return super().resolve_command(ctx, args)
