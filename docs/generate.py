"""Write the references that follow from the code. `make docs` runs it; a test checks them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from copylab_cli.main import app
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
    generated = {"commands.md": _commands(typer.main.get_command(app), ""), "sql.md": _views()}
    generated["experiments.md"] = _tables()
    paths = {Path(__file__).with_name(name): lines for name, lines in generated.items()}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
        for path, lines in paths.items()
    } | {SCHEMA: json.dumps(experiment.json_schema(), indent=1, ensure_ascii=False) + "\n"}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
