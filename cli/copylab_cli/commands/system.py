"""`copylab system`."""

from typing import Annotated

import typer

from copylab import Result
from copylab.reports.terminal import figure
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened
from copylab_cli.completion import named
from copylab_cli.named import add_list_and_remove
from copylab_cli.steps import add_step
from copylab_schemas.params.systems import AddSystem, TrainSystem, TuneSystem

app = group("Train translation systems, or add ones from elsewhere.")

NameArgument = Annotated[str, named("system", "NAME")]

_LABELS = {
    "command": "command",
    "runs_in": "runs in",
    "model": "model",
    "revision": "revision",
    "runtime": "run by",
    "precision": "precision",
    "prefix": "prefix",
    "source_code": "source code",
    "target_token": "target code",
    "architecture": "architecture",
    "preset": "preset",
    "preprocessing": "preprocessing",
    "links": "word links",
    "pairs_used": "training pairs",
    "phrase_pairs": "phrase pairs",
    "lm_words": "language model's words",
    "tuner": "tuner",
    "best_iteration": "kept the weights of iteration",
    "updates": "updates",
    "best_update": "kept the model of update",
    "best_valid_loss": "its validation loss",
    "best_valid_bleu": "its validation BLEU",
}


def _describe(system: Result) -> None:
    summary = system.summary
    output.say(f"{system.name}: {system.langs}, {summary['engine']} {output.provenance(system)}")
    facts = {
        label: summary[key] for key, label in _LABELS.items() if summary.get(key) not in (None, "")
    }
    if trial := summary.get("trial"):
        facts |= {"trial": trial["source"], "as the model reads it": " ".join(trial["subwords"])}
        facts |= {"unknown to it": " ".join(trial["unknown"]), "translation": trial["output"]}
    output.facts(
        {
            label: figure(value)
            for label, value in facts.items()
            if value != "" or label == "translation"
        }
    )


add_step(app, TrainSystem, _describe)
add_step(app, TuneSystem, _describe)
add_step(app, AddSystem, _describe)
add_list_and_remove(
    app, "system", "systems", lambda lab: lab.system, {"engine": "engine", "word links": "links"}
)


@app.command()
def show(
    context: typer.Context, name: NameArgument, lab: LabOption = None, as_json: JsonOption = False
) -> None:
    """Show how a system was made, and where its files are."""
    with opened(context, lab) as open_lab:
        system, folder = open_lab.system.show(name), open_lab.system.folder(name)
    if as_json:
        output.json(output.document(system) | {"folder": folder})
    else:
        _describe(system)
        output.say(f"Its files are in {folder}")
