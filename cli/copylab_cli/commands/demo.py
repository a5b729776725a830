"""`copylab demo`."""

import shlex
import shutil
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from copylab.errors import counted
from copylab.reports import proofs
from copylab.reports.terminal import percent
from copylab_cli import output
from copylab_cli.common import Output, command
from copylab_cli.groups import group

if TYPE_CHECKING:
    from copylab import Lab
    from copylab_cli.demo.study import Findings, Mending

app = group("")

_KINDS = {
    "after a title": "June, May, ... after a title",
    "elsewhere": "the same words elsewhere",
    "unseen names": "names not seen in training",
    "numbers": "numbers",
}
_SHOWN_CLASSES = 3


def _print_systems(found: "Findings") -> None:
    scores = " and ".join(
        f"{one['score']['bleu']:.1f} for {name}" for name, one in found["systems"].items()
    )
    output.say("\nThe corpus is synthetic: these figures show the tool, not real translation.")
    output.say(
        f"Feature decay took {found['selected_pairs']:,} of {found['pool_pairs']:,} pairs for the "
        f"test set, so scores are transductive. BLEU is {scores}."
    )


def _copied(counts: dict[str, int] | None) -> str:
    if counts is None:
        return "-"
    return f"{percent(counts['copied'] / counts['seen'])} of {counts['seen']:>5,}"


def _print_copying(found: "Findings") -> None:
    places = {"in training": found["in_training"]}
    places |= {name: one["in_output"] for name, one in found["systems"].items()}
    output.say()
    output.table(
        ["Tokens copied", *places],
        (
            [label, *(_copied(counts.get(kind)) for counts in places.values())]
            for kind, label in _KINDS.items()
        ),
        right=range(1, len(places) + 1),
    )
    output.say("Mending a fault needs Marian, so the demo leaves that out.")


def _print_fault(mending: "Mending") -> None:
    probe, diagnosis, example = mending["probe"], mending["diagnosis"], mending["example"]
    failed = sum(row["sentences"] - row["passed"] for row in probe["categories"])
    output.say()
    output.heading(
        f"1. Found: {probe['system']} loses {failed} of {probe['sentences']} numbers and dates."
    )
    if example:
        output.facts({"source": example["source"], "output": example["before"]})
    output.heading(f"2. Explained: what its {diagnosis['lines']:,} training pairs hold of these.")
    output.facts(
        {
            row["category"]: f"{row['failed']} of {row['tried']} failed; in "
            + counted(row["pairs"] or 0, "training pair")
            for row in diagnosis["classes"][:_SHOWN_CLASSES]
        }
    )


def _print_mend(mending: "Mending") -> None:
    proof, pair, example = mending["proof"], mending["new_pair"], mending["example"]
    [updates] = proof["arms"][0]["updates"]
    output.heading(
        f"3. Mended: {mending['new_pairs']:,} new pairs, mixed in for {updates} updates."
    )
    output.facts({"source": pair["source"], "target": pair["target"]})
    title = "4. Measured on unseen items. The control got as many updates on the old data."
    note = (
        "† Better, ‡ worse than the control. ± is a 95% confidence interval. It leaves out how "
        "much trainings vary, since the demo has one seed."
    )
    output.parts([replace(proofs.table(proof), title=title, note=note)], spaced=False)
    if example:
        output.say(f"The output in 1 is now: {example['after']}")


def _print_next_steps(found: "Findings", lab: "Lab") -> None:
    from copylab.lab.core import lab_folder
    from copylab_cli.demo.study import SELECTION

    words = ["copylab" if shutil.which("copylab") else sys.argv[0]]
    if sys.argv[0].endswith(".py") and words != ["copylab"]:
        words = [sys.executable, "-m", "copylab_cli"]
    if lab.path != lab_folder(None):
        words += ["--lab", str(lab.path)]
    commands = {
        f"browse {found['translation_run']}": "sentences and attention",
        f"copies words {SELECTION} June Church": "two words in the training data",
        f"report {found['run']}": "all findings, as a page",
        f"runs export {found['run']}": "this demo as an experiment file",
    }
    output.say()
    output.heading("Next")
    for arguments, purpose in commands.items():
        output.verbatim(f"  {shlex.join(words)} {arguments:<34} # {purpose}")


@command(app)
def demo(lab: "Lab") -> Output:
    """Train a system on a small synthetic corpus, then find, explain and mend one of its faults.

    It takes a few minutes and needs no network. The names of its results start with "demo-".
    """
    from copylab_cli.demo import study

    found = study.run(lab)
    yield found
    _print_systems(found)
    if mending := found["mending"]:
        _print_fault(mending)
        _print_mend(mending)
    else:
        _print_copying(found)
    _print_next_steps(found, lab)
