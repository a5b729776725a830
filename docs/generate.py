"""Write the references that follow from the code. `make docs` runs it; a test checks them."""

import json
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import typer

from copylab_cli import commands, index, tree
from copylab_cli.groups import summary
from copylab_schemas import experiment
from copylab_schemas.views import VIEWS

MARK = "<!-- `make docs` writes what follows. -->\n"
SCHEMA = Path(__file__).parents[1] / "schemas" / "experiment.schema.json"
_EVERYWHERE = {"--lab", "--json"}


def _cell(text: str) -> str:
    return text.replace("|", "\\|").replace("&", "&amp;")


def _parameter(parameter: Any, context: typer.Context) -> str:
    spelling, meaning = parameter.get_help_record(context)
    if parameter.param_type_name == "argument":
        spelling = parameter.metavar + "..." * (parameter.nargs == -1)
    return f"| `{_cell(spelling)}` | {_cell(' '.join(meaning.split()))} |"


def _commands(command: Any, path: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for name, child in command.commands.items():
            yield from _commands(child, f"{path} {name}".strip())
        return
    yield f"\n## {path}\n"
    yield "\n\n".join(" ".join(part.split()) for part in command.help.split("\n\n"))
    if own := [p for p in command.params if not _EVERYWHERE.intersection(p.opts)]:
        yield "\n| Parameter | Meaning |\n|---|---|"
        yield from (_parameter(parameter, typer.Context(command)) for parameter in own)


def _homes() -> dict[object, str]:
    """Where each command's function is registered. The lightest of several homes comes first."""
    names = sorted((one.name for one in iter_modules(commands.__path__)), key="named".__ne__)
    homes: dict[object, str] = {}
    for module in [*(import_module(f"{commands.__name__}.{name}") for name in names), tree]:
        for attribute, app in vars(module).items():
            for info in app.registered_commands if isinstance(app, typer.Typer) else ():
                homes.setdefault(info.callback, f"{module.__name__}:{attribute}")
    return homes


def _index() -> dict[str, Any]:
    top: Any = typer.main.get_command(tree.app)
    groups = {"": top} | {n: one for n, one in top.commands.items() if hasattr(one, "commands")}
    homes = _homes()

    def entry(command: Any) -> dict[str, str]:
        if hasattr(command, "commands"):
            return {"help": command.help}
        return {"help": summary(command), "home": homes[command.callback.__wrapped__]}

    return {
        path: {name: entry(command) for name, command in group.commands.items()}
        for path, group in groups.items()
    }


def _json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def _views() -> Iterator[str]:
    for view in VIEWS:
        yield f"\n### {view.name}\n\n{_cell(view.comment).replace('<', '&lt;')}.\n"
        yield "| Column | Meaning |\n|---|---|"
        yield from (f"| `{name}` | {_cell(comment)} |" for name, comment in view.columns.items())


def _tables() -> Iterator[str]:
    yield "\n| Table | Its label is | It needs | It may have |\n|---|---|---|---|"
    for path, model in sorted(experiment.STEPS.items()):
        label, needed = experiment.labelled_key(model), experiment.required(model)
        spelt = {key: f"`{key}`" + "…" * o.is_list for key, o in experiment.keys(model).items()}
        cells = [
            f"[`{path}`](commands.md#{path.replace('.', '-')})",
            spelt.get(label, "the name"),
            " ".join(spelt[key] for key in needed),
            " ".join(text for key, text in spelt.items() if key not in (label, *needed)),
        ]
        yield f"| {' | '.join(cells)} |"


def pages() -> dict[Path, str]:
    """Each page as it should be: its own text up to the mark, then the generated part."""
    generated = {"commands.md": _commands(typer.main.get_command(tree.app), ""), "sql.md": _views()}
    generated["experiments.md"] = _tables()
    paths = {Path(__file__).with_name(name): lines for name, lines in generated.items()}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
        for path, lines in paths.items()
    } | {SCHEMA: _json(experiment.json_schema()), index.FILE: _json(_index())}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
