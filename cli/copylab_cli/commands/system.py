"""`copylab system`."""

from typing import TYPE_CHECKING, Annotated, get_type_hints

from copylab import Result
from copylab.reports.terminal import figure, percent
from copylab_cli import output
from copylab_cli.commands.named import systems
from copylab_cli.common import Output, command
from copylab_cli.completion import named
from copylab_cli.groups import group
from copylab_cli.steps import add_step
from copylab_schemas.params.systems import AddSystem, TrainSystem, TuneSystem
from copylab_schemas.summaries.systems import MixedCorpus, SystemSummary

if TYPE_CHECKING:
    from copylab import Lab

app = group("Train translation systems, or add ones from elsewhere.")

NameArgument = Annotated[str, named("system", "NAME")]


def _mixed(row: MixedCorpus) -> list[str]:
    weight, repeats = f"{row['weight']:g}", f"{row['repeats']:.2f}"
    return [row["corpus"], weight, f"{row['pairs']:,}", percent(row["share"]), repeats]


def _describe(system: Result) -> None:
    summary = system.summary_as(SystemSummary)
    output.say(f"{system.name}: {system.langs}, {summary['engine']} {output.provenance(system)}")
    facts = {
        label: value
        for key, hint in get_type_hints(SystemSummary, include_extras=True).items()
        for label in getattr(hint, "__metadata__", ())
        if (value := summary.get(key)) is not None
    }
    facts |= {f"option {key}": value for key, value in summary.get("options", {}).items()}
    if trial := summary.get("trial"):
        facts |= {"trial": trial["source"], "as the model reads it": " ".join(trial["subwords"])}
        facts |= {
            "unknown to the model": " ".join(trial["unknown"]),
            "translation": trial["output"],
        }
    shown = [label for label in facts if facts[label] != "" or label == "translation"]
    output.facts({label: figure(facts[label]) for label in shown})
    if mixture := summary.get("mixture"):
        output.say()
        output.table(
            ["mixed from", "weight", "pairs", "share", "repeats"],
            map(_mixed, mixture),
            right=range(1, 5),
        )


add_step(app, TrainSystem, _describe)
add_step(app, TuneSystem, _describe)
add_step(app, AddSystem, _describe)
app.registered_commands += systems.registered_commands


@command(app)
def show(lab: "Lab", name: NameArgument) -> Output:
    """Show how a system was made, and where its files are."""
    system, folder = lab.system.show(name), lab.system.folder(name)
    yield output.document(system) | {"folder": folder}
    _describe(system)
    output.say(f"Its files are in {folder}")
