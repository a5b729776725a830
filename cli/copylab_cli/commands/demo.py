"""`copylab demo`."""

import shlex
import shutil
import sys
from typing import TYPE_CHECKING

from copylab import Lab
from copylab.reports.probes import casing, contexts
from copylab.reports.terminal import percent
from copylab_cli import output
from copylab_cli.common import Output, command, group

if TYPE_CHECKING:
    from copylab_cli.demo.study import Findings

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


def _print_findings(found: "Findings") -> None:
    output.say("\nThe corpus is synthetic: these figures show the tool, not real translation.\n")
    output.heading("Selection")
    selected, random = (percent(shares[1]) for shares in found["tcov"].values() if shares)
    output.say(
        f"Feature decay took {found['selected_pairs']:,} of {found['pool_pairs']:,} pairs.\n"
        f"They cover {selected} of the test set's German bigrams; random pairs cover {random}.\n"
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
    output.note("The scores are transductive: the training data was selected for this test set.")
    for name, one in found["systems"].items():
        score = one["score"]
        output.say(f"{name}: BLEU {score['bleu']:.1f} and chrF {score['chrf']:.1f}")
        for example in one["examples"][:1]:
            output.say(f"  {example['source']}\n  > {example['output']}")


def _print_probes(found: "Findings") -> None:
    output.say(f"\nTwo probes test what makes {found['system']} copy a name.")
    reports = contexts.report("", found["context_probe"]), casing.report("", found["casing_probe"])
    shown = ("contexts-PROPN", "slopes", "copied-by-casing")
    output.parts(part for report in reports for part in report.parts if part.name in shown)


def _print_next_steps(found: "Findings", lab: Lab) -> None:
    from copylab_cli.demo.study import SELECTION

    words = ["copylab" if shutil.which("copylab") else sys.argv[0]]
    if sys.argv[0].endswith(".py") and words != ["copylab"]:
        words = [sys.executable, "-m", "copylab_cli"]
    if lab.path != Lab().path:
        words += ["--lab", str(lab.path)]
    commands = {
        f"browse {found['translation_run']}": "sentences and attention",
        f"copies words {SELECTION} June Church": "two words in the training data",
        "sql 'SHOW TABLES'": "everything, in SQL",
        "ui": "the runs, in MLflow",
        f"copies audit {found['translation']}": "the copies that were missed",
        f"report {found['context_probe']['run']}": "the context probe, as a page",
        f"runs export {found['run']}": "this demo as an experiment file",
    }
    output.say()
    output.heading("Next")
    for arguments, purpose in commands.items():
        output.verbatim(f"  {shlex.join(words)} {arguments:<34} # {purpose}")


@command(app)
def demo(lab: Lab) -> Output:
    """Select data, train, translate, score and probe, on a small synthetic corpus.

    It takes a few minutes and needs no network. The names of its results start with "demo-".
    """
    from copylab_cli.demo import study

    found = study.run(lab)
    yield found
    _print_findings(found)
    _print_probes(found)
    _print_next_steps(found, lab)
