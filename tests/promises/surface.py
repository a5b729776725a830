"""Everything that a user's program can depend on, as a list of lines.

A release's list is stored beside this file. To store one, check the release out and run:

    python tests/promises/surface.py > tests/promises/COMMIT.txt

It uses only the public interface, so the same file can describe any release.
"""

import dataclasses
import inspect
import io
import json
import os
import re
import shlex
import sys
import tarfile
import tempfile
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path

import typer

import copylab
from copylab_cli.main import app

TESTS = Path(__file__).resolve().parents[1]
FEW = "--min-seen 2 --min-types 2 --min-observed 2 --per-context 2 --budget 21"
PROBE = f"--system cat --train chosen --test test {FEW} --resamples 100"
PHRASE = "--train test --dev dev --engine phrase --iterations 2 --workers 1"
# They start from the stored lab of format 2, and between them print every kind of JSON.
SCENARIO = f"""
corpus import own own.tsv --langs en-de
corpus generate made --pairs 20
corpus merge merged own made
corpus reverse reversed made
corpus clean clean merged
corpus tag made --tagger shapes
corpus align made --workers 1
corpus list
corpus show own
corpus show chosen
corpus remove reversed
select decayed --pool pool --for test --words 99 --shards 2
select sampled --pool pool --method random --sentences 9
why decayed 1
coverage chosen test --bounds
coverage decayed sampled test
uncovered sampled test
copies label made
copies stats chosen
copies words chosen
copies tags chosen
copies contexts chosen --min-seen 2 --min-types 2
copies categories chosen test --min-observed 2
copies audit neural.test --train chosen
copies audit neural.test phrase.test
copies list neural.test
copies names neural.test
system add cat --langs en-de --command cat --trial Hello
system train statistical {PHRASE}
system tune tuned --system statistical --dev dev --iterations 2 --workers 1
system train small --train test --dev dev --preset tiny --updates 5 --no-guided-alignment
system add ext --langs en-de --marian lab/systems/6/decoder.yml --bpe lab/systems/6/bpe.codes
system list
system show neural
system remove tuned
translate cat test --reuse
translate phrase dev --nbest 2 --workers 1
translation import test output --name imported
translation list
translation show imported
score imported
score imported --baseline phrase.test
metric import other imported scores
rank imported neural.test --audit --differences --train chosen --group *t*
compare output scores --langs en-de --source scores --reference output
casing phrase dev --workers 1
suite phrases imported --list terms
suite untranslated cat.test --train chosen
rename imported renamed
translation remove renamed
probe contexts contexts {PROBE} --dry-run
probe contexts contexts {PROBE} --reuse
probe casing casing {PROBE} --words names --reuse
probe list
probe show contexts
probe sentences contexts
probe remove casing
run study.toml --dry-run
run study.toml
runs list
runs show decayed
runs diff decayed sampled
runs export decayed
report phrase.test --output page.html
sql 'SELECT 1 AS one'
doctor
""".strip().split("\n")
FILES = {
    "own.tsv": "Mr Keller came.\tHerr Keller kam.\n" * 2,
    "output": "Herr Keller kam im Juni .\n" * 6,
    "scores": "1\n2\n3\n4\n5\n6\n",
    "terms": "Herr\nMr\tHerr\n",
    "names": "Zorblat\nQuixley\n",
    "study.toml": """
        [select.drawn]
        pool = "pool"
        method = "random"
        sentences = 20
        seed = [1, 2]
        [coverage.drawn]
        test = "test"
        [score."neural.test"]""",
}
# The keys of these objects are data, such as words, and not names that a program can rely on.
DATA = ("translations", "became", "libraries", "versions", "metrics", "weights")


def unpack_lab(version=2):
    with tarfile.open(TESTS / "labs" / f"format-{version}.tar.xz") as archive:
        archive.extractall(filter="data")


def _child(group, name):
    return group.resolve_command(typer.Context(group), [name])[1]


def commands(command=None, path="copylab"):
    command = command or typer.main.get_command(app)
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    required = [p.opts[0] for p in command.params if p.required]
    yield f"{path} requires: {' '.join(required) or 'nothing'}"
    for parameter in command.params:
        place = [f"argument {arguments.index(parameter) + 1}"] if parameter in arguments else []
        for name in place or (*parameter.opts, *parameter.secondary_opts):
            kind = "flag" if getattr(parameter, "is_flag", False) else "value"
            many = "s" * (parameter.multiple or parameter.nargs == -1)
            default = f", default {parameter.default}" * bool(parameter.default)
            yield f"{path} {name}: {kind}{many}{default}"
            spelling, _ = parameter.get_help_record(typer.Context(command))
            for choices in re.findall(r"<(\S+\|\S+)>", spelling):
                yield from (f"{path} {name} accepts {choice}" for choice in choices.split("|"))
    for name in [*getattr(command, "commands", ())]:
        yield from commands(_child(command, name), f"{path} {name}")


def _signature(path, function):
    parameters = [*inspect.signature(function).parameters.values()]
    required = [p.name for p in parameters if p.default is p.empty]
    yield f"{path} requires: {' '.join(required) or 'nothing'}"
    for place, parameter in enumerate(parameters, 1):
        how = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"argument {place}"
        default = "" if callable(parameter.default) else f", default {parameter.default!r}"
        yield f"{path} {parameter.name}: {how}{default}"


def _members(path, owner):
    for name, member in inspect.getmembers(owner):
        if name.startswith("_"):
            continue
        if callable(member):
            yield from _signature(f"{path}.{name}", member)
        elif isinstance(member, Path):
            yield f"{path}.{name}"
        else:
            yield from _members(f"{path}.{name}", member)


def python():
    yield from (f"copylab.{name}" for name in copylab.__all__)
    yield from _signature("Lab", copylab.Lab)
    yield from _members("lab", copylab.Lab("lab"))
    for record, derived in ((copylab.Result, "langs"), (copylab.Run, "seconds")):
        names = [field.name for field in dataclasses.fields(record) if field.repr]
        names += [derived] * hasattr(record, derived)
        yield from (f"{record.__name__}.{name}" for name in names)
    for name in ("to_pandas", "to_table"):
        if hasattr(copylab.Result, name):
            yield from _signature(f"Result.{name}", getattr(copylab.Result, name))


def views():
    with copylab.Lab("new-lab") as lab:
        lab.corpus.generate("any", pairs=1)
        for view in (row["name"] for row in lab.sql("SHOW TABLES")):
            for place, column in enumerate(lab.sql(f"DESCRIBE {view}"), 1):
                yield f"view {view} column {place}: {column['column_name']} {column['column_type']}"


def _keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(DATA):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _keys(item, f"{path}.{key}")


def printed(line):
    """The JSON that a command prints."""
    with redirect_stdout(io.StringIO()) as out, suppress(SystemExit):
        app([*shlex.split(line), "--json"], prog_name="copylab")
    return json.loads(out.getvalue())


def json_keys():
    unpack_lab()
    for name, text in FILES.items():
        Path(name).write_text(text)
    for line in [*SCENARIO, "compact"]:
        words = line.split()
        command = (
            words[:2]
            if hasattr(_child(typer.main.get_command(app), words[0]), "commands")
            else words[:1]
        )
        yield from _keys(printed(line), f"copylab {' '.join(command)} --json: ")


PARTS = {"commands": commands, "python": python, "views": views, "json": json_keys}

if __name__ == "__main__":
    os.environ["COPYLAB_TRACKING"] = "off"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        found = [
            f"{part}\t{line}\n" for part, lines in PARTS.items() for line in sorted({*lines()})
        ]
    sys.stdout.writelines(found)
