"""Write the reference pages that follow from the code. `make docs` runs it; a test checks them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from copylab_cli.main import app
from copylab_schemas.views import VIEWS

MARK = "<!-- `make docs` writes what follows. -->\n"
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


def pages() -> dict[Path, str]:
    """Each page as it should be: its own text up to the mark, then the generated part."""
    generated = {"commands.md": _commands(typer.main.get_command(app), ""), "sql.md": _views()}
    paths = {Path(__file__).with_name(name): lines for name, lines in generated.items()}
    return {
        path: path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
        for path, lines in paths.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
