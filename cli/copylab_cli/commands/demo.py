"""`copylab demo`."""

import shlex
import shutil
import sys
from typing import Any

import typer

from copylab import Lab
from copylab.reports.terminal import percent
from copylab.runs import catalogue
from copylab_cli import output
from copylab_cli.common import JsonOption, LabOption, group, opened

app = group("")

_KINDS = {
    "after a title": "June, May, ... after a title",
    "elsewhere": "the same words elsewhere",
    "unseen names": "names not seen in training",
    "numbers": "numbers",
}


def _copied(counts: dict[str, int] | None) -> str:
    if counts is None:
        return "-"
    return f"{percent(counts['copied'] / counts['seen'])} of {counts['seen']:>5,}"


def _print_findings(found: dict[str, Any]) -> None:
    output.say("\nThe corpus is synthetic: these figures show the tool, not real translation.\n")
    output.heading("Selection")
    selected, random = (percent(shares[1]) for shares in found["tcov"].values())
    output.say(
        f"Feature decay took {found['selected_pairs']:,} of {found['pool_pairs']:,} pairs.\n"
        f"They hold {selected} of the test set's German bigrams; a random sample holds {random}.\n"
    )
    output.heading("Copying")
    places = {"in training": found["in_training"]}
    places |= {name: one["in_output"] for name, one in found["systems"].items()}
    output.table(
        ["Tokens copied", *places],
        (
            [label, *(_copied(counts.get(kind)) for counts in places.values())]
            for kind, label in _KINDS.items()
        ),
        right=range(1, len(places) + 1),
    )
    output.say()
    output.heading("Translation")
    for name, one in found["systems"].items():
        score = one["score"]
        output.say(f"{name}: BLEU {score['bleu']:.1f} and chrF {score['chrf']:.1f}, transductive.")
        for example in one["examples"][:1]:
            output.say(f"  {example['source']}\n  > {example['output']}")


def _print_probes(found: dict[str, Any]) -> None:
    output.say(f"\nThe probes are of {found['system']}.")
    for step, wanted in (
        ("contexts", ("contexts-PROPN", "slopes")),
        ("casing", ("copied-by-casing",)),
    ):
        report = catalogue.of_step(f"probe {step}", "", found[f"{step.removesuffix('s')}_probe"])
        assert report is not None
        output.parts([part for part in report.parts if part.name in wanted])


def _print_next_steps(found: dict[str, Any], lab: Lab) -> None:
    from copylab_cli.demo.study import SELECTION

    words = ["copylab" if shutil.which("copylab") else sys.argv[0]]
    if sys.argv[0].endswith(".py") and words != ["copylab"]:
        words = [sys.executable, "-m", "copylab_cli"]
    if lab.path != Lab().path:
        words += ["--lab", str(lab.path)]
    commands = {
        f"browse {found['translation_run']}": "sentences and attention",
        f"copies words {SELECTION} June Church": "what training shows",
        "sql 'SHOW TABLES'": "everything, in SQL",
        "ui": "the runs, in MLflow",
        f"copies audit {found['translation']}": "what it missed",
        f"report {found['context_probe']['run']}": "the context probe, as a page",
        f"runs export {found['run']}": "all this as a file to edit",
    }
    output.say()
    output.heading("Next")
    for command, purpose in commands.items():
        output.verbatim(f"  {shlex.join(words)} {command:<34} # {purpose}")


@app.command()
def demo(context: typer.Context, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Run the whole path on a small synthetic corpus.

    It takes a few minutes and needs no network. What it adds to the lab is named demo-something.
    """
    from copylab_cli.demo import study

    with opened(context, lab) as open_lab:
        found = study.run(open_lab)
    if as_json:
        output.json(found)
    else:
        _print_findings(found)
        _print_probes(found)
        _print_next_steps(found, open_lab)
