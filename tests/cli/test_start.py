"""A command loads only what it needs. `benchmarks/starting.py` measures the time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from copylab_cli import main, tree
from copylab_cli.plain_values import skip_needless_checks
from support import import_pairs

ALWAYS = {"copylab", "copylab_cli", "copylab_schemas", "typer", "shellingham", "annotated_doc"}
QUERY = {"duckdb", "typing_extensions"}
TABLE = QUERY | {"rich"}
PARAMETERS = {"pydantic", "pydantic_core", "annotated_types"}
PARAMETERS |= {"typing_extensions", "typing_inspection"}
PROGRAM = """
import atexit, pathlib, sys
before = {*sys.modules}
atexit.register(lambda: pathlib.Path("loaded").write_text(" ".join({*sys.modules} - before)))
from copylab_cli.main import main
main()"""


def completing(line):
    words = f"copylab {line}"
    return {
        "_COPYLAB_COMPLETE": "complete_bash",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "variables", "prints", "libraries"),
    [
        (["--help"], {}, "Query the lab", set()),
        (["--version"], {}, "copylab 0.", set()),
        (["corpus", "--help"], {}, "List the corpora", set()),
        (["select", "--help"], {}, "--pool", PARAMETERS),
        (["sql", "SELECT count(*) AS n FROM pairs"], {}, "n\n4", TABLE),
        (["--lab", "lab", "sql", "SELECT 'a' AS b", "--json"], {}, '{"b": "a"}', QUERY),
        (["runs", "list"], {}, "corpus import", TABLE),
        (["corpus", "list"], {}, "news", TABLE),
        ([], completing("corpus g"), "generate", set()),
        ([], completing("runs show n"), "news", QUERY),
    ],
)
def test_light_commands_load_only_these_libraries(lab, arguments, variables, prints, libraries):
    import_pairs(lab, "news")
    command = [sys.executable, "-c", PROGRAM, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert prints in done.stdout, done.stderr
    loaded = Path("loaded").read_text().split()
    packages = {name.partition(".")[0] for name in loaded if not name.startswith("_")}
    assert packages - sys.stdlib_module_names - ALWAYS <= libraries
    assert not [name for name in loaded if name.startswith("copylab.steps")]


def commands(app):
    """Each command's path and context, found as a command line would find it."""

    def below(command, name, parent):
        context = command.make_context(name, [], parent, resilient_parsing=True)
        context.resilient_parsing = False
        yield context.command_path, context
        if hasattr(command, "commands"):
            for child in [*command.commands]:
                yield from below(command.resolve_command(context, [child])[1], child, context)

    return dict(below(typer.main.get_command(app), "copylab", None))


@pytest.mark.slow
def test_the_help_is_that_of_the_whole_tree():
    indexed, whole = (
        [(path, context.get_help()) for path, context in commands(app).items()]
        for app in (main.app, tree.app)
    )
    assert indexed == whole, "run `make docs`"


def outcome(context, parameter, value):
    try:
        return repr(parameter.process_value(context, value))
    except Exception as error:
        return repr(error)


@pytest.mark.slow
def test_every_value_is_taken_as_typer_would_take_it():
    def outcomes(context):
        return [
            (parameter.name, outcome(context, parameter, value))
            for parameter in context.command.params
            if not parameter.callback
            for value in (None, parameter.default, "", ".", "none", "-", "0", "ü\n", "\udcff")
        ]

    for context in commands(tree.app).values():
        expected = outcomes(context)
        skip_needless_checks(context.command, context)
        assert outcomes(context) == expected


def test_a_misspelt_command_gets_a_suggestion(cli):
    assert "Did you mean 'select'" in cli("selct").err
    assert "Did you mean 'list'" in cli("corpus lst").err
